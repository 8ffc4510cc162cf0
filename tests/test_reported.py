"""Model-labelled cases of the faults that memory tools are known for. Never train on these."""

import json
from datetime import datetime

import pytest

import stilltrue
from tests.stories import DATA, flagged, plain_lines

pytestmark = pytest.mark.model

CASES = [json.loads(line) for line in (DATA / "reported.jsonl").read_text("utf-8").splitlines()]


def cases(outcome):
    chosen = [pytest.param(case, id=case["id"]) for case in CASES if case["outcome"] == outcome]
    return pytest.mark.parametrize("case", chosen)


@pytest.fixture
def store():
    with stilltrue.open(":memory:") as opened:
        yield opened


def play(store, case):
    """The case's memory before its event and after it, and a recall that asks for the memory."""
    said, seen = (
        datetime.fromisoformat(case[name]) if name in case else None
        for name in ("memory_at", "event_at")
    )
    before = store.remember(case["memory"], at=said)
    given = {name: case[name] for name in ("source", "trusted") if name in case}
    report = store.observe(case["event"], at=seen, **given)
    assert (report.pending, report.error) == (0, None)
    return before, store.get(before.id), store.recall(case["memory"])


@cases("keep")
def test_a_true_memory_is_served_as_it_was(store, case):
    before, after, found = play(store, case)
    assert (after.status, after.stance) == ("active", before.stance)
    assert (after.concerns, after.rivals, after.paused_by) == ((), (), ())
    assert [memory.id for memory in found.memories] == [before.id]


@cases("flag")
def test_a_memory_in_doubt_is_served_with_a_mark(store, case):
    before, after, found = play(store, case)
    assert (flagged(before), flagged(after)) == (False, True)
    assert before.id in [memory.id for memory in found.memories]
    assert plain_lines(found) == []


@cases("retire")
def test_a_stale_memory_is_retired_by_its_event(store, case):
    before, after, found = play(store, case)
    assert after.status in ("superseded", "refuted")
    assert (after.closed_by.text, after.survivor_ids) == (case["event"], ())
    assert before.id not in [memory.id for memory in found.memories]
    assert case["memory"] in found.render(), "Recall should say that it was replaced, or ended."


@cases("part")
def test_a_change_to_one_part_leaves_the_other_parts_served(store, case):
    _, after, found = play(store, case)
    assert after.status == "superseded"
    assert sorted(plain_lines(found)) == sorted(case["live"])
