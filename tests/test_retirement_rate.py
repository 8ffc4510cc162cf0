"""The real models still retire most stale memories of the development pairs.

The stories hold only a few plain changes, so weaker weights or thresholds could pass them all.
Never point this at a test set: whoever mends a failure here would be tuning on it.
"""

import pytest

import stilltrue
from benchmarks.corpus import cases

pytestmark = pytest.mark.model

# The shipped weights retire 59 of the 69 pairs. The floor leaves room for votes that differ a
# little between CPUs, and is missed if retirements fall by a tenth. Raise it with the rate.
FLOOR = 54


def retires(store, pair):
    memory = store.remember(pair["memory"])
    assert store.observe(pair["event"]).error is None
    after = store.get(memory.id)
    return not after.status.live and not after.survivor_ids


def test_most_stale_memories_of_the_development_pairs_are_retired():
    stale = [
        pair
        for pair in cases("judge-dev")
        if pair["label"] in ("superseded", "contradicted") and pair["kind"] != "hedged"
    ]
    sample = stale[::2]
    assert len(sample) == 69, "The pairs have changed, so measure the floor again."
    with stilltrue.open(":memory:") as root:
        retired = [retires(root.within(str(number)), pair) for number, pair in enumerate(sample)]
    assert sum(retired) >= FLOOR
