"""What dates in a text do: end a memory, pause another, or put a change off until its day."""

from datetime import UTC, date, datetime, timedelta, timezone

import pytest

from stilltrue.testing import ScriptedJudge
from tests.world import Clock, day, live, open_world

LEEDS, MOVE = "I live in Leeds.", "I'm moving to Bristol on 1 July."
OFF, LATER = "The move is off.", "I'm moving to Bristol on 1 August."
JUNE, JULY, AUGUST = (datetime(2020, month, 20, tzinfo=UTC) for month in (6, 7, 8))


def moving(pair):
    if pair.memory == LEEDS and "moving" in pair.evidence:
        return "superseded" if pair.due else "hypothetical"
    if "moving" in pair.memory:
        return {OFF: "contradicted", LATER: "superseded"}.get(
            pair.evidence.replace("may be", "is"), "unrelated"
        )
    return "unrelated"


@pytest.fixture
def planned():
    with open_world(judge=ScriptedJudge(moving)) as store:
        store.remember(LEEDS, at=day(0))
        store.observe(MOVE, at=datetime(2020, 6, 9, tzinfo=UTC), source="call")
        yield store


def june(number):
    return datetime(2020, 6, number, tzinfo=UTC)


def test_a_memory_ends_when_it_says_and_is_then_served_as_ended(store):
    memory = store.remember("I'm on crutches until 20 April.", at=day(60))
    last = datetime(2020, 4, 20, 23, tzinfo=UTC)
    assert store.recall("crutches", as_of=last).render(dates=False).startswith("- I'm on crutches")
    found = store.recall("crutches")
    assert (found.memories, store.get(memory.id).status) == ((), "expired")
    assert found.render(dates=False).startswith("- [ended 2020-04-20] I'm on crutches")


def test_a_relative_day_is_served_with_its_date_in_the_speakers_zone(store):
    evening = datetime(2020, 3, 3, 20, tzinfo=timezone(timedelta(hours=-8)))
    store.listen([{"role": "user", "content": "Dentist tomorrow at 9:30."}], at=evening)
    assert store.recall("dentist", as_of=evening).render().endswith("\n  date: 2020-03-04")
    assert store.recall("dentist", as_of=JUNE).memories == ()


def test_the_same_relative_words_mean_a_new_day_when_they_are_said_again(store):
    for number in (0, 9):
        store.remember("Dentist tomorrow at 9:30.", at=day(number))
    days = [[x.on for x in store.memories(as_of=day(number))] for number in (0, 5, 9)]
    assert days == [[date(2020, 1, 2)], [], [date(2020, 1, 11)]]


@pytest.mark.parametrize(
    "text",
    ["I'm on crutches for a while.", "I'm on crutches until the spring.", "I moved on 3 May."],
)
def test_an_unclear_or_past_date_ends_nothing(store, text):
    store.remember(text, at=JUNE)
    assert live(store) == [text]


def test_a_lasting_fact_does_not_lapse_with_a_dated_one_beside_it(store):
    store.remember("I'm allergic to peanuts and I'm on crutches until 20 April.", at=day(60))
    assert "allergic" in live(store)[0]


def test_what_holds_for_a_time_pauses_a_memory_and_never_retires_it(store):
    door = store.remember("The door is red.", at=day(0))
    (verdict,) = store.observe("The door is blue until 20 April.", at=day(60)).verdicts
    during = store.recall("door", as_of=day(70)).render(dates=False)
    assert '- [paused] The door is red.\n  for now: "The door is blue until 20 April."' in during
    assert "- The door is blue until 20 April." in during
    assert (verdict.action, store.review(), store.get(door.id).paused_by) == ("pause", [], ())
    assert store.recall("door").render(dates=False).startswith("- The door is red.")


def test_a_new_end_replaces_an_old_one(store):
    store.remember("The door is red until 20 April.", at=day(0))
    store.observe("The door is blue until 20 May.", at=day(60))
    assert live(store, as_of=day(70)) == ["The door is blue until 20 May."]


def test_an_announced_change_is_a_marked_plan_until_its_day(planned):
    lines = planned.recall("live moving", as_of=JUNE).render(dates=False).splitlines()
    assert sorted(x for x in lines if x.startswith("- ")) == [
        f"- {LEEDS}",
        f"- [planned for 2020-07-01] {MOVE}",
    ]
    assert (live(planned, as_of=JULY), live(planned), planned.review()) == ([MOVE], [MOVE], [])
    assert planned.recall("live").render(dates=False).startswith(f"- {MOVE}\n  date: 2020-07-01")


def test_a_judge_with_no_calendar_retires_nothing_before_the_day():
    with open_world(clock=Clock(june(9))) as store:
        store.remember("The price is 20.")
        store.observe("From 1 July the price is 30.")
        assert "The price is 20." in live(store)
        assert live(store, as_of=JULY) == ["From 1 July the price is 30."]


@pytest.mark.parametrize("undo", ["call off", "retract", "retire"])
def test_a_change_that_is_off_never_counts(planned, undo):
    if undo == "call off":
        planned.observe(OFF, at=june(15))
    elif undo == "retract":
        planned.retract_source("call")
    else:
        planned.restore(planned.memories("superseded")[0].id)
    assert (live(planned), planned.verify()) == ([LEEDS], [])


def test_taking_back_the_cancellation_lets_the_change_count_again(planned):
    planned.retract(planned.observe(OFF, at=june(15)).observation_id)
    assert live(planned) == [MOVE]


def test_a_change_that_is_moved_counts_from_its_new_day(planned):
    planned.observe(LATER, at=june(15))
    assert (live(planned, as_of=JULY), live(planned, as_of=AUGUST)) == ([LEEDS, LATER], [LATER])


def test_a_change_in_doubt_goes_to_review_on_its_day(planned):
    planned.observe("The move may be off.", at=june(15))
    leeds = next(memory for memory in planned.memories() if memory.text == LEEDS)
    assert (leeds.status, planned.get(leeds.id, as_of=JUNE).status) == ("needs_review", "active")


def test_a_hedged_plan_changes_nothing():
    with open_world(judge=ScriptedJudge(moving)) as store:
        store.remember(LEEDS, at=day(0))
        store.observe("Maybe I'm moving to Bristol on 1 July.", at=date(2020, 6, 9))
        assert (live(store), store.review()) == ([LEEDS], [])


def test_a_frozen_memory_goes_to_review_when_a_change_falls_due():
    clock = Clock(june(9))
    with open_world(judge=ScriptedJudge(moving), clock=clock) as store:
        leeds = store.freeze(store.remember(LEEDS).id)
        store.observe(MOVE)
        assert store.review() == []
        clock.now = JULY
        assert [memory.id for memory in store.review()] == [leeds.id]


def test_a_day_that_has_come_is_marked_where_nothing_says_that_the_memory_ends(store):
    store.remember("The car goes in for tyres on 3 March.", at=day(50))
    then, now = (store.recall("car", as_of=at).render(dates=False) for at in (day(55), JUNE))
    assert (then[:9], now[:19]) == ("- The car", "- [date passed] The")


@pytest.mark.parametrize(
    "text",
    [
        "I'm painting the kitchen next week.",
        "I have an exam in two weeks.",
        "I broke my wrist, so no climbing until the end of June.",
    ],
)
def test_what_may_outlast_a_loose_time_is_marked_after_it_and_stays_live(store, text):
    memory = store.remember(text, at=june(9))
    during, after = (store.get(memory.id, as_of=when) for when in (JUNE, JULY))
    assert (during.date_passed, after.date_passed, after.status) == (False, True, "active")


def test_a_range_ends_after_its_last_day(store):
    memory = store.remember("I'm away from 15 June to 22 June.", at=june(9))
    assert [store.get(memory.id, as_of=june(day)).status for day in (22, 24)] == [
        "active",
        "expired",
    ]
