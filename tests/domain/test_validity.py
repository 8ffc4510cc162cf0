"""Whether a memory is served, and with which marks."""

import pytest
from attrs import evolve

from stilltrue import Rule, Stance, Status
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import Checkpoint
from stilltrue.domain.rules.validity import (
    absent_since,
    folded_before,
    rivals,
    stance_of,
    standing,
    untouched,
)
from tests.domain.records import (
    dated,
    decided,
    judged,
    linked,
    memory,
    repeated,
    reviews,
    said,
    status,
    then,
)
from tests.world import day

FREEZE, THAW = decided(e.Frozen, 1), decided(e.Unfrozen, 3)
GUESS = judged(1, stance=Stance.HEDGED)
PLAN = judged(1, due=day(3))
ROOF = e.Survivor("roof", (0, 4))
TWO_TOPICS = [said(derived=True), linked(0, "a"), linked(0, "b")]
ENDS_IN_PART = said(dates=dated(ends=2, whole=False))
_LETTERS = dict(zip("arsxef", Status, strict=True))


def overruled(when, replaced):
    return decided(e.Overruled, when, rival_id="rival", replaced=replaced)


def dismissed(when, evidence_id):
    return decided(e.Dismissed, when, evidence_ids=(evidence_id,))


COURSES = {
    # Days 0 to 5: active, in review, superseded, x for refuted, expired, or forgotten.
    "said late": ([said(2)], "ffaaaa"),
    "superseded": ([judged(2)], "aassss"),
    "refuted": ([judged(2, "contradicted")], "aaxxxx"),
    "disputed": ([GUESS], "aaaaaa"),
    "said again": ([judged(2), repeated(4)], "aassaa"),
    "said earlier too": ([said(3), repeated(1), judged(2)], "fasaaa"),
    "a ttl": ([said(ttl=2)], "aaeeee"),
    "a repeat lengthens it": ([said(ttl=2), repeated(1, ttl=3)], "aaaaee"),
    "a repeat never shortens it": ([said(ttl=4), repeated(1, ttl=1)], "aaaaee"),
    "nor gives it one": ([repeated(1, ttl=1)], "aaaaaa"),
    "a repeat lifts it": ([said(ttl=2), repeated(1)], "aaaaaa"),
    "a new life has its own": ([judged(1), repeated(2, ttl=2)], "asaaee"),
    "retired before its ttl": ([said(ttl=3), judged(1)], "asssss"),
    "a keep leaves the ttl": ([said(ttl=3), decided(e.Kept, 1)], "aaaeee"),
    "a restore lifts it": ([said(ttl=1), decided(e.Restored, 3)], "aeeaaa"),
    "frozen past its ttl": ([said(ttl=2), FREEZE], "aarrrr"),
    "and thawed": ([said(ttl=2), FREEZE, THAW], "aarrrr"),
    "and then confirmed": ([said(ttl=2), FREEZE, THAW, judged(4, "confirmed")], "aarrrr"),
    "and kept": ([said(ttl=2), FREEZE, decided(e.Kept, 3)], "aaraaa"),
    "and said again": ([said(ttl=2), FREEZE, repeated(3)], "aaraaa"),
    "thawed in time": ([said(ttl=4), FREEZE, THAW], "aaaaee"),
    "it names its end": ([said(dates=dated(ends=2))], "aaeeee"),
    "only a part of it ends": ([ENDS_IN_PART], "aarrrr"),
    "even after a keep": ([ENDS_IN_PART, decided(e.Kept, 1)], "aarrrr"),
    "a plan": ([PLAN], "aaasss"),
    "a plan outlasts a keep": ([PLAN, decided(e.Kept, 2)], "aaasss"),
    "and a repeat": ([PLAN, repeated(2)], "aaasss"),
    "the earlier of two plans": ([judged(1, due=day(5)), judged(2, due=day(3))], "aaasss"),
    "whichever was said first": ([PLAN, judged(2, due=day(5))], "aaasss"),
    "a plan before its ttl": ([said(ttl=5), PLAN], "aaasss"),
    "a ttl before its plan": ([said(ttl=2), PLAN], "aaeeee"),
    "a dismissal revives nothing": ([decided(e.Retired, 2), dismissed(3, "o1")], "aaxxxx"),
    "a doubt": ([judged(1, "uncertain")], "arrrrr"),
    "a doubt answered": ([judged(1, "uncertain"), judged(3, "confirmed")], "arraaa"),
    "a doubt quoted at": ([judged(1, "uncertain"), judged(3, "confirmed", quotes=True)], "arrrrr"),
    "a doubt repeated at": ([judged(1, "uncertain"), repeated(3)], "arrrrr"),
    "a doubt and its answer at once": (
        [judged(1, "uncertain", "a"), judged(1, "confirmed", "b")],
        "arrrrr",
    ),
    "a changed part stays changed": ([judged(1, "partial"), judged(3, "confirmed")], "arrrrr"),
    "a review kept": ([judged(1, "partial"), decided(e.Kept, 3)], "arraaa"),
    "a change and a denial at once": (
        [judged(1, id="b"), judged(1, "contradicted", "a")],
        "asssss",
    ),
    "retired": ([decided(e.Retired, 2)], "aaxxxx"),
    "forgotten": ([decided(e.Forgotten, 2)], "aaffff"),
    "retired, then forgotten": ([judged(1), decided(e.Forgotten, 3)], "assfff"),
    "forgotten, then restored": ([decided(e.Forgotten, 1), decided(e.Restored, 3)], "affaaa"),
    "a newer rival kept": ([overruled(2, True)], "aassss"),
    "an older rival kept": ([overruled(2, False)], "aaxxxx"),
    "its sentence gone": ([decided(e.Expired, 2)], "aaeeee"),
    "flagged": ([decided(e.Flagged, 2, rule=Rule.DOCUMENT)], "aarrrr"),
    "flagged when retired": ([judged(1), decided(e.Flagged, 2, rule=Rule.DOCUMENT)], "asssss"),
    "erased": ([e.Erased()], "ffffff"),
    "retracted": ([e.Unsaid(number=1)], "ffffff"),
    "its first saying retracted": ([repeated(2), e.Unsaid(number=1)], "ffaaaa"),
}


@pytest.mark.parametrize(("history", "expected"), COURSES.values(), ids=COURSES)
def test_each_day_has_the_status_that_was_true_then(history, expected):
    state = memory(*history)
    assert [status(state, when) for when in range(6)] == [_LETTERS[x] for x in expected]


def test_with_no_time_given_a_ttl_is_left_running():
    now = standing(memory(said(ttl=2)))
    assert (now.status, now.expires_at, now.aged(day(9)).closed_at) == ("active", day(2), day(2))


def test_a_retirement_keeps_its_date_its_cause_and_its_successor():
    now = standing(state := memory(judged(1, "confirmed"), judged(2)))
    assert (now.closed_at, now.closed_by, now.successor_id) == (day(2), state.effects[1], "c2")
    assert now.confirmed_at == day(1)
    assert standing(then(state, decided(e.Forgotten, 3))).closed_at == day(2)
    assert standing(memory(overruled(1, True))).successor_id == "rival"
    assert standing(memory(overruled(1, False))).successor_id is None
    assert standing(memory(said(3), e.Erased())).closed_at == day(3)


@pytest.mark.parametrize(
    "since",
    [[repeated(3)], [decided(e.Kept, 3)], [decided(e.Retired, 3), decided(e.Restored, 4)]],
)
def test_a_freeze_and_a_confirmation_outlast_all_but_a_thaw(since):
    state = memory(FREEZE, judged(2, "confirmed"), *since, judged(9))
    assert (reviews(state), standing(state).confirmed_at) == ([Rule.FROZEN], day(2))


def test_after_a_thaw_no_reason_says_frozen_and_each_still_needs_a_person():
    state = memory(FREEZE, judged(2), judged(2.5, "partial"), THAW, judged(4, "confirmed"))
    assert reviews(state, 2) == [Rule.FROZEN]
    assert reviews(state) == [Rule.UNDECIDED, Rule.PARTIAL]


@pytest.mark.parametrize(
    "history",
    [
        [FREEZE, judged(2)],
        [said(ttl=2), FREEZE],
        [decided(e.Flagged, 2, rule=Rule.DOCUMENT)],
        [decided(e.Flagged, 2, rule=Rule.RETRACTED)],
    ],
)
def test_a_review_in_place_of_a_retirement_is_cleared_by_no_confirmation(history):
    assert status(memory(*history, judged(3, "confirmed"))) is Status.NEEDS_REVIEW


def test_a_changed_topic_stays_in_review_when_another_is_confirmed():
    both = [said(derived=True), linked(0, "a"), linked(0, "b")]
    state = memory(*both, judged(1, topic="a"), judged(2, "confirmed", topic="b"))
    assert reviews(state) == [Rule.ONE_OF_SEVERAL]


def test_reviews_of_one_observation_are_in_one_order_however_they_came():
    both = [said(derived=True), linked(0, "a"), linked(0, "b")]
    votes = [judged(1, "partial", topic="a"), judged(1, "uncertain", topic="b")]
    assert reviews(memory(*both, *votes)) == reviews(memory(*both, *votes[::-1]))


def test_with_no_saying_left_not_even_a_keep_serves_it():
    assert status(memory(decided(e.Kept, 1), e.Unsaid(number=1))) is Status.FORGOTTEN


def test_a_retired_memory_has_no_rivals():
    state = memory(decided(e.Retired, 2))
    assert (
        rivals(
            state,
            standing(state),
            {"x": standing(memory(judged(3, stance=Stance.HEDGED, claim_id="m"), id="x"))},
        )
        == []
    )


def test_a_lapse_is_flagged_once_however_much_follows():
    state = memory(said(ttl=2), FREEZE, judged(3, "confirmed"), judged(4, "uncertain"))
    assert reviews(state) == [Rule.LAPSED, Rule.UNCERTAIN]


@pytest.mark.parametrize(
    ("history", "live"),
    [
        ([], False),
        ([linked(0)], True),
        ([linked(0), e.Unlinked(link=linked(0))], False),
        *(([decided(verb, 1)], True) for verb in (e.Kept, e.Restored, e.Frozen)),
        ([decided(e.Reconciled, 1, rival_id="x")], True),
        ([decided(e.Challenged, 1, rival_ids=("x",))], False),
    ],
)
def test_a_successor_needs_a_link_or_a_backer(history, live):
    assert status(memory(said(derived=True), *history)).live == live


def test_a_memory_is_absent_from_when_its_last_item_went():
    one_gone = memory(said(item="a"), repeated(1, item="b"), e.Absent(item="b", since=day(2)))
    assert (absent_since(one_gone), status(one_gone)) == (None, Status.ACTIVE)
    both = then(one_gone, e.Absent(item="a", since=day(3)))
    assert (absent_since(both), status(both)) == (day(3), Status.FORGOTTEN)


def challenged(when, rival):
    return decided(e.Challenged, when, rival_ids=(rival,))


@pytest.mark.parametrize(
    ("ours", "theirs", "open"),
    [
        ([], [], False),
        ([GUESS], [], True),
        ([GUESS, repeated(2), judged(3, "confirmed")], [repeated(2)], True),
        ([GUESS, judged(2, stance=Stance.HEDGED, claim_id="c1")], [], True),
        ([GUESS, judged(2)], [], False),
        ([GUESS], [judged(2)], False),
        ([GUESS], [e.Erased()], False),
        ([GUESS], [judged(2), repeated(3)], False),
        ([GUESS], [decided(e.Kept, 2)], False),
        ([GUESS], [decided(e.Kept, 0.5)], True),
        ([GUESS, e.Disregarded(observation_id="o1")], [], False),
        ([judged(1, stance=Stance.HEDGED, claim_id="third")], [], False),
        ([challenged(2, "c1")], [challenged(2, "m")], True),
        ([challenged(2, "c1"), repeated(3)], [challenged(2, "m")], True),
        ([challenged(2, "c1")], [challenged(2, "m"), judged(3)], False),
        (
            [challenged(2, "c1"), decided(e.Reconciled, 3, rival_id="c1")],
            [challenged(2, "m")],
            False,
        ),
    ],
)
def test_a_dispute_is_open_on_both_sides_or_on_neither(ours, theirs, open):
    one, other = memory(*ours), memory(*theirs, id="c1")
    third = {"third": standing(memory(e.Erased()))}
    assert rivals(one, standing(one), {"c1": standing(other), **third}) == ["c1"] * open
    assert rivals(other, standing(other), {"m": standing(one)}) == ["m"] * open


@pytest.mark.parametrize(
    ("history", "disputed", "expected"),
    [
        ([], False, "settled"),
        ([], True, "disputed"),
        ([said(stance=Stance.HEDGED), judged(1, "confirmed")], False, "hedged"),
        ([said(stance=Stance.REFUTED)], True, "refuted"),
        ([judged(1, "contradicted")], False, "refuted"),
        ([judged(1)], False, "settled"),
    ],
)
def test_a_memory_never_reads_as_more_settled_than_it_was_said(history, disputed, expected):
    state = memory(*history)
    assert stance_of(state, standing(state), disputed=disputed) == expected


def test_on_its_day_a_change_retires_the_memory_with_its_cause_and_its_successor():
    state = memory(PLAN)
    assert standing(state).live
    end = standing(state).in_the_end()
    assert (end.closed_at, end.closed_by, end.successor_id) == (day(3), state.effects[0], "c1")


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        ([FREEZE, judged(2, due=day(3))], [Rule.FROZEN]),
        ([judged(1, due=day(3), survivors=(ROOF,))], [Rule.PARTIAL]),
        ([FREEZE, judged(1, "uncertain"), judged(2, due=day(3))], [Rule.UNCERTAIN, Rule.FROZEN]),
        ([FREEZE, judged(1, due=day(3)), judged(2, due=day(4))], [Rule.FROZEN] * 2),
    ],
)
def test_a_change_that_may_not_retire_the_memory_adds_one_review_on_its_day(history, expected):
    assert reviews(memory(*history)) == expected


def test_the_review_of_a_change_that_fell_due_names_its_evidence_and_its_topic():
    state = memory(*TWO_TOPICS[:2], FREEZE, judged(2, due=day(3), topic="a"))
    (review,) = standing(state, day(9)).reviews
    assert (review.at, review.key) == (day(3), ("o2", "a"))


def test_a_pause_lasts_until_the_memory_is_said_to_be_true_again():
    paused = memory(judged(1, temporary=True), judged(2, temporary=True))
    assert (status(paused), standing(paused).pauses) == (Status.ACTIVE, paused.effects)
    assert standing(then(paused, judged(3, "confirmed"))).pauses == ()


def test_with_no_new_value_the_clause_that_stays_true_is_the_successor():
    assert standing(memory(judged(1, "contradicted", survivors=(ROOF,)))).successor_id == "roof"


def test_a_claim_that_a_higher_memory_withstood_is_in_dispute_with_it():
    state = memory(said(authority=1), judged(1))
    assert rivals(state, standing(state), {"c1": standing(memory(id="c1"))}) == ["c1"]
    assert standing(state).disputes[0].moment == state.findings[0].moment


def test_a_dismissal_ends_only_the_reviews_of_its_evidence():
    state = memory(judged(1, "uncertain"), judged(2, "partial"), dismissed(3, "o1"))
    assert reviews(state) == [Rule.PARTIAL]


def test_a_topic_that_dismissed_evidence_had_ended_is_true_again():
    state = memory(*TWO_TOPICS, judged(1, topic="a"), dismissed(2, "o1"), judged(3, topic="b"))
    assert reviews(state) == [Rule.ONE_OF_SEVERAL]


@pytest.mark.parametrize("since", [decided(e.Kept, 2), decided(e.Retired, 2)])
def test_a_decision_leaves_the_latest_saying_as_it_was(since):
    assert standing(memory(repeated(1), since)).said == repeated(1)


def test_a_memory_is_absent_when_its_copy_is_deleted_from_the_host():
    assert absent_since(memory(e.WrittenBack(), e.Absent(item=e.COPY, since=day(2)))) == day(2)


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        ([], True),
        ([judged(1, "confirmed")], False),
        ([said(ttl=1)], False),
        ([said(dates=dated(ends=1))], False),
        ([said(derived=True)], False),
    ],
)
def test_the_fold_is_skipped_only_for_a_memory_that_is_sure_to_be_active(history, expected):
    assert untouched(memory(*history)) is expected


@pytest.mark.parametrize("since", [1, 2, 3])
def test_a_fold_from_a_checkpoint_comes_to_the_same_as_a_fold_of_the_whole(since):
    whole = memory(judged(1, "uncertain"), judged(2, "partial"))
    checkpoint = Checkpoint(day(since), folded_before(whole, day(since)), frozenset())
    assert standing(evolve(whole, checkpoint=checkpoint)) == standing(whole)
