"""Every line says on which day it was said, by its speaker's calendar."""

from datetime import date, datetime, timedelta, timezone

import pytest

from tests.world import day

RED, BLUE = "The door is red.", "The door is blue."
PACIFIC, TOKYO = timezone(timedelta(hours=-8)), timezone(timedelta(hours=9))


def evening(number):
    """A time that is the next day in UTC."""
    return datetime(2020, 3, number, 21, tzinfo=PACIFIC)


def heads(store, query="door", **options):
    lines = store.recall(query, **options).render().splitlines()
    return [line for line in lines if line.startswith("- ")]


@pytest.mark.parametrize(
    "at", [evening(4), datetime(2020, 3, 4, 1, tzinfo=TOKYO), date(2020, 3, 4)]
)
@pytest.mark.parametrize("how", ["remember", "listen", "observe", "slot"])
def test_the_day_is_the_speakers(store, at, how):
    store.remember(RED, at=day(0), slot="door" if how == "slot" else None)
    if how == "listen":
        store.listen([{"role": "user", "content": BLUE}], at=at)
    elif how == "slot":
        store.remember(BLUE, at=at, slot="door")
    else:
        getattr(store, how)(BLUE, at=at)
    assert heads(store) == [f"- [said 2020-03-04] {BLUE}"]
    assert store.memories(["superseded"])[0].ended_on == date(2020, 3, 4)


def test_a_value_that_came_back_shows_when_it_was_last_said(store):
    for number, text in enumerate([RED, BLUE, RED], start=1):
        store.remember(text, at=evening(number))
    assert heads(store) == [f"- [said 2020-03-01, said 2020-03-03] {RED}"]
    assert heads(store, as_of=evening(1)) == [f"- [said 2020-03-01] {RED}"]


def test_two_sayings_on_one_day_have_one_date(store):
    store.remember(RED, at=evening(1) - timedelta(hours=12))
    assert store.remember(RED, at=evening(1)).said_again_on is None


def test_a_confirmation_and_an_end_have_the_day_of_their_own_speaker(store):
    text = store.remember("The door is red outside.", at=date(2020, 3, 1)).text
    store.observe("Yes, the door is red all right.", at=evening(2))
    store.observe("The door is gone.", at=evening(3))
    assert heads(store) == [f"- [ended 2020-03-03, said 2020-03-01, confirmed 2020-03-02] {text}"]


def test_what_lasts_until_a_day_ends_on_that_day_in_the_speakers_zone(store):
    store.remember("I'm on crutches until 20 April.", at=evening(1))
    assert heads(store, "crutches")[0].startswith("- [ended 2020-04-20, said 2020-03-01] ")


def test_a_surviving_clause_keeps_the_day_on_which_its_words_were_said(store):
    store.remember("The door is red and the roof is flat.", at=evening(1))
    store.observe(BLUE, at=evening(9))
    assert heads(store, "roof", limit=1) == ["- [said 2020-03-01] the roof is flat."]
