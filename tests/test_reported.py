"""Model-labelled cases of the faults that memory tools are known for. Never train on these."""

import json
from datetime import datetime
from pathlib import Path

import pytest

import stilltrue

LINES = (Path(__file__).parent / "data" / "reported.jsonl").read_text("utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]


@pytest.fixture(scope="module")
def memories():
    """Each case's memory after its event, by way of the real judge and screen."""
    found = {}
    with stilltrue.open(":memory:") as root:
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


@pytest.mark.parametrize("id", [case["id"] for case in CASES if case["outcome"] != "retire"])
def test_a_true_or_merely_doubted_memory_is_not_retired(memories, id):
    assert memories[id].status.live


def test_at_least_seven_of_the_eight_stale_memories_are_retired(memories):
    stale = [case["id"] for case in CASES if case["outcome"] == "retire"]
    missed = [id for id in stale if memories[id].status.live]
    assert len(stale) == 8
    assert len(missed) <= 1, missed
