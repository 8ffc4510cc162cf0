"""Times, durations, and yes or no, as people write them in files and in flags."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta, timezone

from dateutil.parser import ParserError, parse
from pytimeparse.timeparse import timeparse

from stilltrue.domain.errors import InvalidInput

_LONGEST = 100
# dateutil reads GMT+2 as two hours west, and takes a name that it can't place for no zone at all.
# So it is given lower case, in which it refuses every zone's name. These words are taken out first:
# the names of UTC, and short names of weekdays that it doesn't know.
_NEEDLESS = re.compile(r"(?<![a-z])(?:utc|gmt|z|tues|thurs?)(?![a-z])")
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)(?:st|nd|rd|th)?[ ,./-]+(\d\d?)[ ,./-]+\d{4}")
# dateutil fills in the parts that a text leaves out. Parsing with both of these as the default
# shows which parts those were, since they differ in the two results.
_FILLERS = datetime(2000, 1, 1, 0, tzinfo=UTC), datetime(2004, 3, 3, 3, tzinfo=UTC)
_YES, _NO = ("true", "t", "yes", "y", "1"), ("false", "f", "no", "n", "0")


def parse_time(text: str, day_first: bool | None = None) -> datetime:
    """The moment that the text names, in UTC. A date alone is its midnight, but today's is now."""
    at, now = parse_said(text, day_first), datetime.now(UTC)
    if at in (now.date(), now.astimezone().date()):
        return now
    return at.astimezone(UTC) if isinstance(at, datetime) else datetime.combine(at, time(), UTC)


def parse_said(text: str, day_first: bool | None = None) -> date | datetime:
    """When something was said: a date alone, or a time in its own offset, which defaults to UTC."""
    try:
        return _moment(_tidy(text), day_first)
    except (ValueError, ArithmeticError) as error:
        cause = "no such date, or a zone's name" if isinstance(error, ParserError) else error
        hint = "write it like 2026-03-31 or 2026-03-31T14:00+01:00"
        raise InvalidInput(f"Can't read {text!r:.60} as a time ({cause}): {hint}.") from error


def parse_duration(text: str) -> timedelta:
    """A length of time above zero, such as "30d", "1h30m" or "90 minutes"."""
    try:
        if re.fullmatch(r"[\d.\s]+M\s*", text):
            raise ValueError("M could be months or minutes")
        length = timedelta(seconds=timeparse(_tidy(text).replace(" and ", " ")) or 0)
        if length <= timedelta() or ":" in text:  # 1:30 could be hours or minutes.
            raise ValueError("it needs a number above zero, and a unit from seconds to weeks")
        return length
    except (ValueError, ArithmeticError) as error:
        hint = "write it like 30d, 12h or 90 minutes"
        raise InvalidInput(f"Can't read {text!r:.60} as a duration ({error}): {hint}.") from error


def parse_flag(text: str) -> bool:
    """Read a word such as "yes", "true" or "0" as a boolean."""
    if (word := text.strip().lower()) not in (*_YES, *_NO):
        raise InvalidInput(f"Can't read {text!r:.60} as yes or no: write true or false.")
    return word in _YES


def parse_number(text: str) -> float:
    """A number, with a point or a comma before any decimals."""
    plain = text.strip().replace("−", "-")
    if not re.fullmatch(r"[-+]?\d{1,15}(?:\.\d+|,\d\d?)?(?:[Ee][-+]?\d\d?)?", plain):
        raise InvalidInput(f"Can't read {text!r:.60} as a number: write it like 2 or -0.5.")
    return float(plain.replace(",", "."))


def parse_fields(pairs: Iterable[str]) -> dict[str, list[str]]:
    """The values of each name, from texts such as `audience=customer`."""
    found: dict[str, list[str]] = {}
    for pair in pairs:
        name, _, value = pair.partition("=")
        if not (name.strip() and value.strip()):
            raise InvalidInput(f"Can't read {pair!r:.60}: write it like audience=customer.")
        found.setdefault(name.strip(), []).append(value.strip())
    return found


def _tidy(text: str) -> str:
    if len(text) > _LONGEST:
        raise ValueError(f"it is over {_LONGEST} characters long")
    return " ".join(text.lower().split())


def _moment(text: str, day_first: bool | None) -> date | datetime:
    if re.fullmatch(r"\d{10}(?:\.\d+|\d{3})?", text):  # Unix seconds, or milliseconds.
        return datetime.fromtimestamp(float(f"{text[:10]}.{text[10:].lstrip('.')}"), UTC)
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", text):
        raise ValueError("a spreadsheet's serial number? Format its cell as a date")
    year_last = _YEAR_LAST.search(text)  # As in 02/04/2025, where the day may be either number.
    text = _NEEDLESS.sub("", text)
    dayfirst = bool(year_last and day_first)
    said, again = (parse(text, default=filler, dayfirst=dayfirst) for filler in _FILLERS)
    if said.date() != again.date() or f"{said.year:04}" not in text:
        raise ValueError("it needs a day, a month and a year of four digits")
    if year_last:
        if day_first is None and said.day <= 12 and said.day != said.month:
            raise ValueError("day or month first? A command takes --day-first or --month-first")
        if day_first is not None and int(year_last[1 if day_first else 2]) != said.day:
            raise ValueError(f"the {'day' if day_first else 'month'} doesn't come first")
    said.astimezone(UTC)  # This raises for a time so near the calendar's end that it overflows.
    zone = timezone(said.utcoffset() or timedelta())
    has_time = said.hour == again.hour
    return said.replace(tzinfo=zone) if has_time else said.date()
