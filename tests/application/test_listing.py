from datetime import timedelta
from itertools import product

from stilltrue import Stance, Status
from tests.world import day


def test_a_filter_lists_exactly_the_memories_that_read_that_way_at_any_time(store):
    texts = ["The door is red.", "The roof is slate.", "The lawn is short.", "The gate is shut."]
    for text in [*texts, "The well is deep.", "The path may be wet."]:
        store.remember(text, at=day(1), check=False)
    store.remember("The bin is full.", at=day(1), ttl=timedelta(days=9), check=False)
    early = store.log()[-1].recorded_at
    later = ["The door is blue.", "The roof is odd.", "The lawn may be long.", "The gate is gone."]
    for text in later:
        store.observe(text, at=day(5))
    store.observe("The lawn is long.", at=day(15))
    for as_of, known_at in product([None, day(0), day(1), day(7), day(20)], [None, early]):
        when = {"as_of": as_of, "known_at": known_at}
        every = store.memories(list(Status), **when)
        assert bool(every) == (as_of != day(0))
        for status, stance in product(Status, [None, *Stance]):
            wanted = [m for m in every if m.status is status and stance in (None, m.stance)]
            assert store.memories(status, stance=stance, **when) == wanted
