"""The check of a story's outcome can tell a right one from each near miss."""

import stilltrue
from tests.stories import STORIES, faults, tell

RED = "The door is red."


def outcome(store, news, **expected):
    steps = [
        {"op": "remember", "text": RED, "at": "2020-01-01", "speaker": "Ana"},
        {"op": "observe", "text": news, "at": "2020-02-01"},
    ]
    story = {"steps": steps, "query": "door", **expected}
    tell(store, story)
    return faults(store, story)


def test_a_retirement_meets_every_field_that_describes_it(store):
    new = dict.fromkeys(("live", "served", "shown", "kept"), ("blue",))
    old = dict.fromkeys(("gone", "retired", "ended"), ("red",))
    assert outcome(store, "The door is blue.", first="blue", absent=["green"], **new, **old) == []


def test_a_review_is_neither_a_retirement_nor_a_plain_line(store):
    expected = dict.fromkeys(("live", "gone", "served", "retired", "ended"), (RED,))
    found = outcome(store, "The door is odd.", **expected)
    assert found == [(field, RED) for field in ("live", "retired", "ended", "wrongly flagged")]


def test_a_retirement_that_the_story_does_not_name_is_a_fault(store):
    assert outcome(store, "The door is blue.", live=["blue"]) == [("wrongly retired", RED)]


def test_a_speaker_and_dates_leave_a_line_plain_and_count_as_shown(store):
    shown = [f"[Ana] {RED}", "said 2020-01-01"]
    found = outcome(store, "The roof is flat.", live=[RED], shown=shown, absent=["2020-01-01"])
    assert found == [("absent", "2020-01-01")]


def test_no_story_passes_with_an_empty_recall(store, monkeypatch):
    monkeypatch.setattr(stilltrue.Store, "recall", lambda *_, **__: stilltrue.Recall(memories=()))
    unmet = {story["id"]: {field for field, _ in faults(store, story)} for story in STORIES}
    assert [id for id, fields in unmet.items() if fields <= {"ended"}] == []
