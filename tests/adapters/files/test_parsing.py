"""Times and durations as people write them."""

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stilltrue.adapters.files.parsing import parse_duration, parse_flag, parse_said, parse_time
from stilltrue.domain.errors import InvalidInput


@pytest.mark.parametrize(
    "text",
    [
        *("2026-03-14", " 2026/3/14 ", "20260314", "14/03/2026", "3/14/2026", "14.03.2026"),
        *("14 March 2026", "Mar. 14, 2026", "14-MAR-2026", "Saturday, 14th of March 2026"),
        *("2026-03-14 12:00 AM", "1773446400", "1773446400000", "2026-03-14T00:00"),
    ],
)
def test_a_day_is_its_midnight_in_utc(text):
    assert parse_time(text) == datetime(2026, 3, 14, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        *("2026-08-15T14:00", "2026-08-15T14:00:00.000Z", "2026-08-15 19:30:00+05:30"),
        *("20260815T140000Z", "8/15/2026 2:00 PM", "August 15, 2026 at 2pm"),
        *("Sat, 15 Aug 2026 09:00:00 -0500", "2026-08-15 14:00 UTC", "2026-08-15 16:00 GMT+2"),
        *("15 Aug 2026 2:00\u202fP.M.", "2026-08-15 08:30 UTC-05:30", "2026-08-15T15:00+0100"),
    ],
)
def test_a_time_honours_its_offset_and_is_utc_without_one(text):
    assert parse_time(text) == datetime(2026, 8, 15, 14, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2026", "--day-first or --month-first"),
        ("Mon, 1.2.2026 10:00", "--day-first or --month-first"),
        ("14/03/26", "four digits"),
        ("March 2026", "a day, a month and a year"),
        ("3 March", "a day, a month and a year"),
        ("10:30", "a day, a month and a year"),
        ("46095", "serial number"),
        ("2026-02-30", "no such date"),
        ("2026-14-03", "no such date"),
        ("2026-03-14 10:00 CST", "a zone's name"),
        ("2026-03-14 10:00+25:00", "offset"),
        ("2026-03-14 14:00 pm", "no such date"),
        ("0001-01-01T00:00+05:00", "range"),
    ],
)
def test_an_unclear_time_is_refused_with_its_cause(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        parse_time(text)


@pytest.mark.parametrize(
    ("text", "day_first", "day"),
    [
        ("02/04/2025", True, date(2025, 4, 2)),
        ("02/04/2025", False, date(2025, 2, 4)),
        ("2.4.2025", True, date(2025, 4, 2)),
        ("04/04/2025", None, date(2025, 4, 4)),
        ("2025-02-04", True, date(2025, 2, 4)),
        ("Tues, Feb 4, 2025", True, date(2025, 2, 4)),
        ("4 Feb 2025", False, date(2025, 2, 4)),
    ],
)
def test_the_order_settles_only_a_date_in_numbers_whose_year_is_last(text, day_first, day):
    assert parse_said(text, day_first) == day


@pytest.mark.parametrize(("text", "day_first"), [("3/14/2026", True), ("14/3/2026", False)])
def test_a_date_that_belies_the_order_is_refused(text, day_first):
    with pytest.raises(InvalidInput, match="doesn't come first"):
        parse_said(text, day_first)


@pytest.mark.parametrize("text", ["2026-03-14T00:00:00+00:00", "2026-03-14T03:00:00-05:30"])
def test_a_time_keeps_its_offset_and_is_never_taken_for_a_date(text):
    assert parse_said(text).isoformat() == text


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*"019 :.-/+tzhm,", "2026", "31", "mar", "pm", "e9", "²", "inf"])))
def test_any_text_is_read_or_refused(parts):
    for parse in (parse_time, parse_duration):
        with suppress(InvalidInput):
            assert isinstance(parse("".join(parts)), datetime | timedelta)


def test_yes_or_no_is_never_guessed():
    assert [parse_flag(word) for word in (" NO ", "True", "y", "0")] == [False, True, True, False]
    with pytest.raises(InvalidInput, match="yes or no"):
        parse_flag("maybe")


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.datetimes(timezones=st.just(UTC)))
def test_every_iso_time_comes_back(moment):
    assert parse_time(moment.isoformat()) == moment


@pytest.mark.parametrize(
    ("text", "hours"),
    [
        ("30d", 720),
        ("12H", 12),
        ("90 minutes", 1.5),
        ("1h30m", 1.5),
        ("0.5 Weeks", 84),
        ("1 day and 2 hours", 26),
    ],
)
def test_a_duration_is_numbers_with_units(text, hours):
    assert parse_duration(text) == timedelta(hours=hours)


@pytest.mark.parametrize(
    "text", ["", "30", "-1d", "0s", "6M", "2 months", "1,5h", "1:30", "9" * 30 + "d"]
)
def test_an_unclear_duration_is_refused(text):
    with pytest.raises(InvalidInput, match="as a duration"):
        parse_duration(text)
