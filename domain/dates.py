"""What the dates in a text do: end a memory, or put a change off until it falls due.

A date is resolved once, on writing, and kept in an event. One that is unclear does nothing.
"""

import re
from collections.abc import Sequence
from datetime import date, datetime

from attrs import evolve

from stilltrue.domain import events as e
from stilltrue.domain.values import DAY, Span


def within(text: str, dates: Sequence[e.Dating], span: Span) -> tuple[e.Dating, ...]:
    """The dates of a text, as they lie in a part of it that is cut out."""
    start, end = span
    return tuple(
        evolve(
            each,
            span=(max(each.span[0], start) - start, min(each.span[1], end) - start),
            whole=not re.search(r"\w", text[start : each.span[0]] + text[each.span[1] : end]),
        )
        for each in dates
        if each.span[0] < end and each.span[1] > start
    )


def due_in(dates: Sequence[e.Dating], span: Span | None = None) -> e.Dating | None:
    """The one future date of a text, or of a part of it. Two are unclear."""
    ahead = {each.timing.due: each for each in _inside(dates, span) if each.timing.due}
    return ahead.popitem()[1] if len(ahead) == 1 else None


def temporary(dates: Sequence[e.Dating], span: Span) -> bool:
    """Whether all that a part of a text says comes to an end, as a stay or an appointment does."""
    inside = _inside(dates, span)
    return any(x.timing.ends and x.span[0] <= span[0] and x.span[1] >= span[1] for x in inside)


def day_of(saying: e.Saying) -> date | None:
    """The one day that the words mean by "tomorrow" or "20 April"."""
    days = {each.timing.on for each in saying.dates if each.timing.on}
    return days.pop() if len(days) == 1 else None


def has_come(saying: e.Saying, now: datetime) -> bool:
    """Whether the one day that was ahead when it was said is over, in every zone."""
    day = day_of(saying)
    return day is not None and saying.at.date() < day < (now - DAY / 2).date()


def end_of(saying: e.Saying) -> tuple[datetime | None, bool]:
    """When a memory ends, by its time to live or its own words, and whether only a part does."""
    ends = [(each.timing.ends, not each.whole) for each in saying.dates if each.timing.ends]
    ends += [(saying.expires_at, False)] if saying.expires_at else []
    return min(ends, default=(None, False))


def _inside(dates: Sequence[e.Dating], span: Span | None) -> list[e.Dating]:
    return [x for x in dates if span is None or (x.span[0] < span[1] and x.span[1] > span[0])]
