"""Times and durations as people write them."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stilltrue.adapters.files.parsing import parse_duration, parse_time
from stilltrue.domain.errors import InvalidInput


@pytest.mark.parametrize(
    "text",
    [
        *("2026-03-14", " 2026/3/14 ", "20260314", "14/03/2026", "3/14/2026", "14.03.2026"),
        *("14 March 2026", "Mar. 14, 2026", "14-MAR-2026", "Saturday, 14th of March 2026"),
        *("2026-03-14 12:00 AM", "1773446400", "1773446400000"),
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
    ],
)
def test_a_time_honours_its_offset_and_is_utc_without_one(text):
    assert parse_time(text) == datetime(2026, 8, 15, 14, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("01/02/2026", "order of day and month is ambiguous"),
        ("14/03/26", "four digits"),
        ("March 2026", "a year, a month and a day"),
        ("46095", "a year, a month and a day"),
        ("2026-02-30", "range"),
        ("2026-03-14 10:00 CST", "time zone"),
        ("2026-03-14 14:00 pm", "1 to 12"),
        ("0001-01-01T00:00+05:00", "range"),
    ],
)
def test_an_unclear_time_is_refused_with_its_cause(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        parse_time(text)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.datetimes(timezones=st.just(UTC)))
def test_every_iso_time_comes_back(moment):
    assert parse_time(moment.isoformat()) == moment


@pytest.mark.parametrize(
    ("text", "hours"),
    [("30d", 720), ("12H", 12), ("90 minutes", 1.5), ("1h30m", 1.5), ("0.5 Weeks", 84)],
)
def test_a_duration_is_numbers_with_units(text, hours):
    assert parse_duration(text) == timedelta(hours=hours)


@pytest.mark.parametrize("text", ["", "30", "-1d", "0s", "6M", "2 months", "1,5h", "9" * 30 + "d"])
def test_an_unclear_duration_is_refused(text):
    with pytest.raises(InvalidInput, match="as a duration"):
        parse_duration(text)
