"""A change that is announced for a later day, and what becomes of it until then."""

import pytest

from stilltrue import Rule, Stance, Status
from stilltrue.domain import events as e
from stilltrue.domain.rules import plans
from stilltrue.domain.rules.validity import standing
from tests.domain.records import (
    dated,
    decided,
    judged,
    memory,
    repeated,
    reviews,
    said,
    status,
    then,
)
from tests.world import day

ANNOUNCED = judged(1, due=day(5))
"""On day 1 the plan `c1` was said. It is to replace the memory on day 5."""


def plan(*history, id="c1", due=5):
    return memory(said(1, dates=dated(due=due)), *history, id=id)


def following(*others, state=None):
    """The memory once it follows its plan. To follow it again must record nothing more."""
    find = {other.id: other for other in others}.__getitem__
    state = state or memory(ANNOUNCED)
    state = then(state, *plans.reschedulings(state, find))
    assert plans.reschedulings(state, find) == []
    return state


def retired_on(state):
    return standing(state).in_the_end().closed_at


@pytest.mark.parametrize(
    "history",
    [[], [decided(e.Forgotten, 2)], [judged(5)]],
    ids=["as said", "forgotten", "too late"],
)
def test_a_plan_holds_unless_it_is_found_false_before_its_day(history):
    state = following(plan(*history))
    assert (retired_on(state), state.reschedulings) == (day(5), {})


@pytest.mark.parametrize(
    "others",
    [
        [plan(judged(2, "contradicted"))],
        [plan(decided(e.Retired, 2))],
        [plan(judged(2)), memory(said(2), id="c2")],
        [plan(judged(2)), plan(judged(3, claim_id="c1"), id="c2")],
    ],
    ids=["denied", "retired", "replaced with no date", "replaced in a circle"],
)
def test_a_plan_that_is_called_off_retires_nothing(others):
    assert status(following(*others)) is Status.ACTIVE


@pytest.mark.parametrize("due", [3, 9])
def test_a_change_moves_with_its_plan(due):
    assert retired_on(following(plan(judged(2)), plan(id="c2", due=due))) == day(due)


def test_a_plan_that_comes_back_counts_again():
    off = following(plan(judged(2, "contradicted")))
    assert retired_on(following(plan(), state=off)) == day(5)


@pytest.mark.parametrize("doubt", [judged(2, "uncertain"), judged(2, stance=Stance.HEDGED)])
def test_a_plan_in_doubt_leads_only_to_a_review_on_its_day(doubt):
    state = following(plan(doubt))
    assert (reviews(state, 4), reviews(state, 5)) == ([], [Rule.PLAN])


def test_a_change_that_counts_at_once_follows_no_plan():
    assert following(state=memory(judged(1))).reschedulings == {}


def test_a_memory_is_a_plan_if_any_saying_names_a_day_to_come():
    assert plans.is_plan(memory(repeated(1, dates=dated(due=5))))
    assert not plans.is_plan(memory(repeated(1, dates=dated(ends=5))))


def test_calling_off_a_plan_leaves_what_its_evidence_did_at_once():
    state = memory(judged(1, "uncertain"), e.Rescheduled(observation_id="o1", due=None))
    assert reviews(state) == [Rule.UNCERTAIN]
