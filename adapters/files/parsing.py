"""Times and durations as people write them, in files and in flags."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone

from stilltrue.domain.errors import InvalidInput

_LONGEST = 100
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_WEEKDAY = re.compile(r"^(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b[., ]*")
_CLOCK = re.compile(
    r"(?:,? (?:at )?|(?<=\d)t)(?P<hour>\d\d?)(?=:| ?[ap]\.?m)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?)?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)? ?(?P<zone>.*)"
)
_ZONE = re.compile(r"(?:z|utc|gmt)? ?(?:([+-])(\d\d?)(?::?([0-5]\d))?)?")
_SECONDS = {
    name: seconds
    for seconds, names in {
        1: ("s", "sec", "secs", "second", "seconds"),
        60: ("m", "min", "mins", "minute", "minutes"),
        3600: ("h", "hr", "hrs", "hour", "hours"),
        86400: ("d", "day", "days"),
        604800: ("w", "wk", "wks", "week", "weeks"),
    }.items()
    for name in names
}
_AMOUNT = re.compile(r"(\d+(?:\.\d+)?) ?([a-z]+)(?:,? and |,? )?")
_TIME_HINT = "write it like 2026-03-31 or 2026-03-31T14:00+01:00"


def parse_time(text: str) -> datetime:
    """The moment that the text names, in UTC. A date alone is its midnight."""
    said = parse_said(text)
    return (
        said.astimezone(UTC) if isinstance(said, datetime) else datetime.combine(said, time(), UTC)
    )


def parse_said(text: str) -> date | datetime:
    """When something was said: a date alone, or a time in its own offset, which defaults to UTC."""
    try:
        said = _moment(_tidy(text))
        if isinstance(said, datetime):
            said.astimezone(UTC)  # Overflows at the ends of the calendar.
        return said
    except (ValueError, OverflowError) as error:
        raise InvalidInput(f"Can't read {text!r:.60} as a time ({error}): {_TIME_HINT}.") from error


def parse_duration(text: str) -> timedelta:
    """A length of time above zero, such as "30d", "1h30m" or "90 minutes"."""
    try:
        if re.search(r"\d ?M\b", text) and len(re.findall(r"\d+", text)) == 1:
            raise ValueError("M could be months or minutes")
        return _length(_tidy(text))
    except (ValueError, OverflowError) as error:
        raise InvalidInput(
            f"Can't read {text!r:.60} as a duration ({error}): "
            "write it like 30d, 12h or 90 minutes."
        ) from error


def _tidy(text: str) -> str:
    if len(text) > _LONGEST:
        raise ValueError(f"it is over {_LONGEST} characters long")
    return " ".join(text.lower().split())


def _length(text: str) -> timedelta:
    amounts = _AMOUNT.findall(text)
    if not amounts or _AMOUNT.sub("", text):
        raise ValueError("it needs a positive number and a unit")
    for _, unit in amounts:
        if unit not in _SECONDS:
            raise ValueError("the units are seconds, minutes, hours, days and weeks")
    length = timedelta(seconds=sum(float(number) * _SECONDS[unit] for number, unit in amounts))
    if not length:
        raise ValueError("it must be more than zero")
    return length


def _moment(text: str) -> date | datetime:
    if re.fullmatch(r"\d{10}(?:\.\d+)?", text):
        return datetime.fromtimestamp(float(text), UTC)
    if re.fullmatch(r"\d{13}", text):
        return datetime.fromtimestamp(int(text) / 1000, UTC)
    if re.fullmatch(r"\d{8}", text):
        return date.fromisoformat(text)
    if re.fullmatch(r"\d{8}t\d.*|\d{4}-\d\d-\d\dt\d\d(?:[z+-].*)?", text):
        moment = datetime.fromisoformat(text.upper())
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    text = _WEEKDAY.sub("", text)
    clock = _CLOCK.search(text)
    if clock is None:
        return _day(text)
    return datetime.combine(_day(text[: clock.start()]), _clock(clock), _zone(clock["zone"]))


def _day(text: str) -> date:
    parts = re.findall(r"[^\s,./-]+", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b(?: of\b)?", "", text))
    numbers = [part for part in parts if part.isdecimal()]
    months = [
        number
        for part in parts
        for number, name in enumerate(_MONTHS, 1)
        if len(part) >= 3 and name.startswith(part)
    ]
    if len(parts) != 3 or len(numbers) < 2 or len(numbers) + len(months) != 3:
        raise ValueError("it needs a year, a month and a day")
    if len(numbers[0]) == 4:
        year, *rest = map(int, numbers)
        month, day = *months, *rest
        return date(year, month, day)
    if len(numbers[-1]) != 4:
        raise ValueError("the year needs four digits")
    *rest, year = map(int, numbers)
    if months:
        return date(year, months[0], rest[0])
    month, day = sorted(rest)
    if month != day and day <= 12:
        raise ValueError("the order of day and month is ambiguous")
    return date(year, month, day)


def _clock(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        if not 1 <= hour <= 12:
            raise ValueError("with am or pm, the hour must be from 1 to 12")
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    microsecond = int((clock["fraction"] or "").ljust(6, "0")[:6])
    return time(hour, int(clock["minute"] or 0), int(clock["second"] or 0), microsecond)


def _zone(text: str) -> timezone:
    zone = _ZONE.fullmatch(text)
    if zone is None or int(zone[2] or 0) > 23:
        raise ValueError("the time zone must be UTC or an offset")
    offset = timedelta(hours=int(zone[2] or 0), minutes=int(zone[3] or 0))
    return timezone(-offset if zone[1] == "-" else offset)
