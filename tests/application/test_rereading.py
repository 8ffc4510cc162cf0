"""A reader goes through the review queue."""

import pytest

from stilltrue import Status, events
from stilltrue.readers import Finding, Opinion, Reading
from stilltrue.testing import ScriptedJudge
from tests.adapters.readers.whole_turn import WholeTurnReader
from tests.world import day, live, open_world, read

RED, BLUE = "The door is red.", "The door is blue."


class Says:
    """A reader with one opinion of everything."""

    name = "says"

    def __init__(self, first, second=None):
        self.opinions = {"opinion": Opinion(first), "second_opinion": second and Opinion(second)}

    def read(self, request):
        return Reading(
            findings=[Finding(candidate=x, **self.opinions) for x in request.candidates.closest()]
        )


def unsure_store():
    """A store whose own judge lacks the second opinion to retire anything."""
    store = open_world(judge=ScriptedJudge(read, second_opinion=lambda _: "confirmed"))
    id = store.remember(RED, at=day(0)).id
    store.observe(f"Hello there. {BLUE}", at=day(1))
    assert store.get(id).status is Status.NEEDS_REVIEW
    return store, id


def outcomes(found):
    return [each.outcome for each in found]


def test_a_false_memory_is_retired_as_the_readers_finding_and_that_can_be_undone():
    store, id = unsure_store()
    store.remember("The gate is tall.", at=day(0))
    reader, log = WholeTurnReader(), store.log()
    assert outcomes(store.review_with(reader, dry_run=True)) == ["retired"] and store.log() == log
    assert outcomes(store.review_with(reader)) == ["retired"]
    assert [x.text for x in reader.requests[-1].candidates.offered] == [RED]
    assert store.get(store.get(id).successor_id).text == BLUE and not store.review()
    steps = store.why(id).steps
    assert "whole turn" in [x.judge for x in steps] and "whole turn" in [x.by for x in steps]
    judged = [x.event for x in store.log() if isinstance(x.event, events.Judged)]
    assert judged[-1].found_by == "whole turn" and not store.verify()

    assert store.undo(id).status is Status.NEEDS_REVIEW
    assert BLUE not in live(store) and not store.verify()
    assert outcomes(store.review_with(reader)) == ["retired"] and BLUE in live(store)


@pytest.mark.parametrize("finding", ["confirmed", "unrelated", "hypothetical"])
def test_a_needless_review_ends_and_the_memory_gains_no_protection(finding):
    store, id = unsure_store()
    assert outcomes(store.review_with(Says(finding))) == ["cleared"] and not store.review()
    assert store.undo(id).status is Status.NEEDS_REVIEW
    store.review_with(Says(finding))
    store.judge.second_opinion = None
    store.observe("The door is green.", at=day(2))  # This was said before the second reading.
    assert store.get(id).status is Status.SUPERSEDED and not store.verify()


@pytest.mark.parametrize(
    "opinions",
    [("uncertain",), ("possible",), ("partial",), ("superseded",), ("superseded", "confirmed")],
)
def test_an_unsure_reader_changes_nothing(opinions):
    store, _ = unsure_store()
    log = store.log()
    assert outcomes(store.review_with(Says(*opinions))) == ["unsure"] and store.log() == log


@pytest.mark.parametrize("cause", ["trust", "authority", "freeze", "hedge", "date"])
def test_a_doubt_that_no_reading_can_settle_is_left(cause):
    store, reader = open_world(), WholeTurnReader()
    id = store.remember(RED, at=day(0).date(), authority=5 * (cause == "authority")).id
    if cause == "freeze":
        store.freeze(id)
    text = "The door may be blue." if cause == "hedge" else BLUE
    if cause == "date":
        store.remember(text, at=day(0).date())
    else:
        store.observe(text, trusted=cause != "trust", at=day(1))
    assert set(outcomes(store.review_with(reader))) == {"left"} and not reader.requests


def test_a_reading_neither_passes_a_freeze_nor_ends_another_sources_doubt():
    store, id = unsure_store()
    store.observe("The door is pink.", trusted=False, at=day(0.5))
    store.freeze(id)
    store.observe("The door is odd.")
    assert "retired" not in outcomes(store.review_with(WholeTurnReader(), dry_run=True))
    store.review_with(Says("confirmed"))
    assert [x.rule for x in store.get(id).concerns] == ["untrusted", "frozen"]


def test_a_failure_is_reported_and_the_next_doubt_is_still_read():
    class Flaky(WholeTurnReader):
        def read(self, request):
            if "door" in request.text:
                raise TimeoutError
            return super().read(request)

    store, id = unsure_store()
    store.remember("The gate is tall.", at=day(2))
    store.observe("The gate is low.", at=day(3))
    failed, done = store.review_with(Flaky())
    assert (failed.outcome, done.outcome) == ("failed", "retired") and "Timeout" in failed.reason
    assert [memory.id for memory in store.review()] == [id]


def test_a_decision_made_during_the_reading_stands():
    class Slow(WholeTurnReader):
        def read(self, request):
            store.keep(id)
            return super().read(request)

    store, id = unsure_store()
    assert outcomes(store.review_with(Slow())) == ["left"] and live(store) == [RED]


def test_retracting_the_evidence_takes_the_second_finding_with_it():
    store, id = unsure_store()
    (found,) = store.review_with(WholeTurnReader())
    store.retract(found.evidence.observation_id)
    assert live(store) == [RED] and store.undo(id).status is Status.ACTIVE and not store.verify()


def test_a_long_record_can_be_read_again_and_undone():
    store, id = unsure_store()
    for number in range(20):
        store.remember(RED, at=day(-1 - number))
    store.review_with(WholeTurnReader())
    assert live(store) == [BLUE] and not store.verify()
    assert store.undo(id).status is Status.NEEDS_REVIEW and not store.verify()
