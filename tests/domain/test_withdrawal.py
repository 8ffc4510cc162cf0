"""What becomes of a memory that loses a saying, its evidence, its sentence or its host's item."""

import pytest

from stilltrue import Rule, Status
from stilltrue.domain import events as e
from stilltrue.domain import hosting
from stilltrue.domain.hosting import Listed
from stilltrue.domain.rules import withdrawal
from tests.domain.records import decided, judged, memory, repeated, reviews, said, status, then
from tests.world import day

FREEZE = decided(e.Frozen, 1)
RETRACTED, DOCUMENT = ("needs_review", [Rule.RETRACTED]), ("needs_review", [Rule.DOCUMENT])


def twice(history, rule):
    """The status and the reviews after a rule, which must do nothing more if it is run again."""
    state = memory(*history)
    state = then(state, *rule(state, day(9)))
    assert rule(state, day(10)) == []
    return status(state), reviews(state)


@pytest.mark.parametrize(
    ("history", "numbers", "expected"),
    [
        ([], {1}, ("forgotten", [])),
        ([repeated(2)], {1}, ("active", [])),
        ([repeated(2)], {1, 2}, ("forgotten", [])),
        ([judged(1), repeated(2)], {2}, ("superseded", [])),
        ([FREEZE], {1}, RETRACTED),
        ([FREEZE, repeated(2)], {2}, ("active", [])),
        ([FREEZE, repeated(2)], {1, 2}, RETRACTED),
        ([FREEZE, judged(2, "uncertain")], {1}, ("needs_review", [Rule.UNCERTAIN, Rule.RETRACTED])),
        ([FREEZE, decided(e.Retired, 2)], {1}, ("forgotten", [])),
    ],
)
def test_a_retraction_takes_its_sayings_but_never_a_frozen_memory(history, numbers, expected):
    assert twice(history, lambda state, now: withdrawal.unsay(state, numbers, now)) == expected


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        ([], ("forgotten", [])),
        ([decided(e.Kept, 1)], RETRACTED),
        ([decided(e.Kept, 1), decided(e.Retired, 2)], ("refuted", [])),
    ],
)
def test_a_claim_without_its_evidence_goes_to_whoever_backed_it(history, expected):
    assert twice([said(derived=True), *history], withdrawal.orphaned) == expected


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        ([], ("expired", [])),
        ([judged(1, "uncertain")], ("expired", [])),
        ([judged(20, "confirmed")], ("expired", [])),
        ([judged(1)], ("superseded", [])),
        ([FREEZE], DOCUMENT),
        ([FREEZE, decided(e.Flagged, 2, rule=Rule.DOCUMENT), decided(e.Unfrozen, 3)], DOCUMENT),
    ],
)
def test_a_lost_sentence_expires_a_memory_unless_a_person_is_to_decide(history, expected):
    assert twice(history, withdrawal.unsourced) == expected


def test_what_has_expired_already_is_left_alone():
    lapsed = memory(said(ttl=1))
    assert withdrawal.unsourced(lapsed, day(9)) == withdrawal.orphaned(lapsed, day(9)) == []


@pytest.mark.parametrize(
    ("state", "stored", "text", "expected"),
    [
        (None, "", "red", Listed.NEW),
        (memory(), "red\n", " red", Listed.SAME),
        (memory(), "red", "Red", Listed.EDITED),
        (memory(e.Erased(length=3)), "", " red ", Listed.SAME),
        (memory(e.Erased(length=3)), "", "something else", Listed.EDITED),
        (memory(e.Erased(gone=True)), "", "red", Listed.NEW),
    ],
)
def test_a_listed_item_is_new_the_same_or_edited(state, stored, text, expected):
    assert hosting.listed(state, stored, text) is expected


@pytest.mark.parametrize(
    ("at", "expected"), [(None, None), (day(1), None), (day(2), None), (day(3), day(3))]
)
def test_an_edit_is_never_dated_at_or_before_what_it_edits(at, expected):
    assert hosting.edited_at(at, said(2)) == expected


def test_an_absent_item_is_hidden_at_once_and_erased_after_thirty_days():
    away = memory(said(item="k"), e.Absent(item="k", since=day(5)))
    assert (status(away), hosting.erased_from(away)) == (Status.FORGOTTEN, day(35))
    assert hosting.erased_from(then(away, e.Returned(item="k"))) is None
    assert hosting.erased_from(then(away, e.Erased())) is None
