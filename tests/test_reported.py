"""Model-labelled cases of the faults that memory tools are known for. Never train on these."""

import json
from datetime import datetime
from pathlib import Path

import pytest

import stilltrue

LINES = (Path(__file__).parent / "data" / "reported.jsonl").read_text("utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]


@pytest.fixture(scope="module")
def root():
    with stilltrue.open(":memory:") as store:
        yield store


@pytest.fixture(scope="module")
def memories(root):
    """Each case's memory after its event, by way of the real judge and screen."""
    found = {}
    for case in CASES:
        said, seen = (
            datetime.fromisoformat(case[name]) if name in case else None
            for name in ("memory_at", "event_at")
        )
        store = root.within(case["id"])
        memory = store.remember(case["memory"], at=said)
        given = {name: case[name] for name in ("source", "trusted") if name in case}
        report = store.observe(case["event"], at=seen, **given)
        assert (report.pending, report.error) == (0, None)
        found[case["id"]] = store.get(memory.id)
    return found


@pytest.mark.parametrize("id", [x["id"] for x in CASES if x["outcome"] not in ("retire", "part")])
def test_a_true_or_merely_doubted_memory_is_not_retired(memories, id):
    assert memories[id].status.live


def test_a_change_to_one_part_leaves_the_other_parts_served(root, memories):
    assert memories["r15a"].status == "superseded"
    assert {memory.text for memory in root.within("r15a").memories("active")} == {
        "The book club meets on Tuesdays at the Corner Cafe",
        "is chaired by Noor",
        "The book club's yearly fee has gone up to 15 euros.",
    }


def test_at_least_seven_of_the_eight_stale_memories_are_retired(memories):
    stale = [case["id"] for case in CASES if case["outcome"] == "retire"]
    missed = [id for id in stale if memories[id].status.live]
    assert len(stale) == 8
    assert len(missed) <= 1, missed
