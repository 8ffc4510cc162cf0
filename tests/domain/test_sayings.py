"""When something counts as said, and what is the same saying."""

from datetime import date, timedelta, timezone

import pytest

from stilltrue import Epistemic, InvalidInput, Stance
from stilltrue.domain import sayings
from stilltrue.domain.values import TICK, Tier
from tests.domain.records import judged, said
from tests.world import day

NOW = day(10.75)


@pytest.mark.parametrize(
    ("at", "expected"),
    [
        (None, (NOW, False)),
        (day(3.5), (day(3.5), False)),
        (day(10.25), (day(10.25), False)),
        (day(11.75), (NOW, False)),
        (day(9).date(), (day(9), True)),
        (day(10).date(), (NOW, False)),
        (day(11).date(), (NOW, False)),
    ],
)
def test_today_and_the_near_future_are_now(at, expected):
    assert sayings.dated(at, NOW) == expected


def test_yesterday_is_not_today_even_at_midnight():
    assert sayings.dated(day(9).date(), day(10)) == (day(9), True)


def test_a_time_in_any_offset_is_kept_in_utc():
    at, _ = sayings.dated(day(3).astimezone(timezone(timedelta(hours=9))), NOW)
    assert at.isoformat() == day(3).isoformat()


@pytest.mark.parametrize("at", [day(11.75) + TICK, day(12).date(), date(2062, 1, 1)])
def test_more_than_a_day_ahead_is_refused(at):
    with pytest.raises(InvalidInput, match="in the future"):
        sayings.dated(at, NOW)


@pytest.mark.parametrize(
    ("at", "expected"), [(None, None), (day(3), day(3)), (NOW, NOW), (day(9000), None)]
)
def test_a_date_that_its_caller_cannot_mend_is_never_refused(at, expected):
    assert sayings.unless_future(at, NOW) == expected


@pytest.mark.parametrize(
    ("saying", "evidence", "expected"),
    [
        (said(1), judged(2), False),
        (said(1), judged(1), False),
        (said(1), judged(1, tier=Tier.MEMORY), True),
        (said(1, whole_day=True), judged(1, whole_day=True), False),
        (said(1, whole_day=True), judged(1.99), True),
        (said(1, whole_day=True), judged(2), False),
        (said(1.99), judged(1, whole_day=True), True),
        (said(2), judged(1, whole_day=True), False),
        (said(0.99), judged(1, whole_day=True), False),
    ],
)
def test_the_order_is_open_only_within_a_bare_date_or_between_twins(saying, evidence, expected):
    assert sayings.unordered(saying, evidence) == expected


PLAIN = "The door is red."


def mark(origin=None, **texts):
    return sayings.fingerprint(origin or said(), {"text": PLAIN, **texts})


def test_a_repeat_is_the_same_words_by_the_same_speaker_in_the_same_sense():
    hedged = said(stance=Stance.HEDGED)
    alike = [mark(), mark(said(5, ttl=1)), mark(text=f" {PLAIN}\n"), mark(source="x", excerpt="x")]
    assert len(set(alike)) == 1
    unlike = [
        *(mark(), mark(text=PLAIN.lower()), mark(speaker="x")),
        *(mark(said(epistemic=Epistemic.OPINION)), mark(hedged), mark(hedged, excerpt="x")),
        *(mark(document="x"), mark(document="x", excerpt="x")),
    ]
    assert len(set(unlike)) == len(unlike)
