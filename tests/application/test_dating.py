"""Nothing was said in the future, and a date with no time leaves some orders open."""

from datetime import timedelta

import pytest

from stilltrue import InvalidInput, Rule
from tests.world import day, live, open_world

RED, BLUE = "The door is red.", "The door is blue."
NOON = day(10) + timedelta(hours=12)


@pytest.fixture
def store():
    with open_world(clock=lambda: NOON) as opened:
        yield opened
        assert opened.verify() == []


@pytest.mark.parametrize("at", [day(12), day(12).date(), day(15_000)])
@pytest.mark.parametrize("use", ["remember", "observe"])
def test_a_date_more_than_a_day_ahead_is_refused(store, use, at):
    with pytest.raises(InvalidInput, match="in the future"):
        getattr(store, use)(RED, at=at)
    assert store.log() == []


@pytest.mark.parametrize("at", [day(11), day(11).date(), day(10).date()])
def test_a_nearer_future_and_todays_date_mean_now(store, at):
    store.remember(RED)
    store.observe(BLUE, at=at)
    assert live(store) == [BLUE]
    store.observe("The door is green.")
    assert live(store) == ["The door is green."]


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize(
    ("said", "seen"),
    [(day(5) + timedelta(hours=9), day(5).date()), (day(5).date(), day(5) + timedelta(hours=9))],
)
def test_a_conflict_within_a_day_that_has_no_time_goes_to_review(store, said, seen, late):
    steps = [lambda: store.remember(RED, at=said), lambda: store.observe(BLUE, at=seen)]
    for step in steps[:: -1 if late else 1]:
        step()
    assert [(m.text, c.rule) for m in store.review() for c in m.concerns] == [
        (RED, Rule.SIMULTANEOUS)
    ]


@pytest.mark.parametrize(
    ("said", "expected"),
    [(day(5).date(), BLUE), (day(5) - timedelta(seconds=1), BLUE), (day(6), RED)],
)
def test_a_date_alone_still_orders_what_lies_outside_its_day(store, said, expected):
    store.remember(RED, at=said)
    store.observe(BLUE, at=day(5).date())
    assert (live(store), store.review()) == ([expected], [])


def test_two_changes_of_one_moment_are_both_kept_for_a_person(store):
    store.remember(RED, at=day(1))
    store.observe(BLUE, at=day(2))
    store.observe("The door is green.", at=day(2))
    assert sorted(memory.text for memory in store.review()) == live(store)
    assert live(store) == [BLUE, "The door is green."]
