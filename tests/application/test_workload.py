from datetime import timedelta

import pytest

from stilltrue import Workload
from tests.adapters.storage.support import SHARED, fresh_database
from tests.world import Clock, day, open_world


@pytest.mark.parametrize("backend", SHARED)
def test_status_counts_what_waits_and_since_it_was_stored(backend, tmp_path):
    clock, week = Clock(day(10)), timedelta(days=7)
    with fresh_database(backend, tmp_path) as db, open_world(db, clock=clock) as store:
        assert store.status() == Workload(
            namespace="default", pending=0, pending_since=None, reviews=0
        )
        store.freeze(store.remember("The door is red.", ttl=week).id)
        store.remember("The gate is shut.", ttl=week)
        store.remember("The lawn is short.")
        store.observe("The gate is odd. The lawn may be long.")
        assert store.status().reviews == len(store.review()) == 3
        for number in (20, 21):
            clock.now = day(number)
            store.observe("The roof is flat.", at=day(30 - number), defer=True)
        status = store.status()
        assert (status.pending, status.pending_since.date()) == (2, day(20).date())
        assert {x.text[4:8] for x in store.review()} == {"door", "lawn"} and status.reviews == 3
