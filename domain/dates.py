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
    """The dates in a span of a text, as they would be if that span were a text of its own."""
    start, end = span
    found = []
    for dating in _overlapping(dates, span):
        clause_start, clause_end = dating.span
        moved = max(clause_start, start) - start, min(clause_end, end) - start
        other_words = text[start:clause_start] + text[clause_end:end]
        found.append(evolve(dating, span=moved, whole=not re.search(r"\w", other_words)))
    return tuple(found)


def due_in(dates: Sequence[e.Dating], span: Span | None = None) -> e.Dating | None:
    """The dating that gives a text, or a span of it, a future date. `None` if none or several."""
    ahead = {each.timing.due: each for each in _overlapping(dates, span) if each.timing.due}
    return ahead.popitem()[1] if len(ahead) == 1 else None


def temporary(dates: Sequence[e.Dating], span: Span) -> bool:
    """Whether all that a part of a text says comes to an end, as a stay or an appointment does."""
    inside = _overlapping(dates, span)
    return any(x.timing.ends and x.span[0] <= span[0] and x.span[1] >= span[1] for x in inside)


def day_of(saying: e.Saying) -> date | None:
    """The day that a saying means by "tomorrow" or "20 April". `None` if none or several."""
    days = {each.timing.on for each in saying.dates if each.timing.on}
    return days.pop() if len(days) == 1 else None


def has_passed(saying: e.Saying, now: datetime, *, plan: bool) -> bool:
    """Whether the saying spoke of a time to come that is now over in every zone.

    The day of a `plan` doesn't count, since what it announces holds from then on.
    """
    days = [each.timing.passes for each in saying.dates if each.timing.passes]
    if not plan and (day := day_of(saying)) and day > saying.at.date():
        days.append(day)
    return bool(days) and max(days) < (now - DAY / 2).date()


def end_of(saying: e.Saying) -> tuple[datetime | None, bool]:
    """When a memory ends, by its time to live or its own words, and whether only a part does."""
    ends = [(each.timing.ends, not each.whole) for each in saying.dates if each.timing.ends]
    if saying.expires_at:
        ends.append((saying.expires_at, False))
    return min(ends, default=(None, False))


def _overlapping(dates: Sequence[e.Dating], span: Span | None) -> list[e.Dating]:
    return [x for x in dates if span is None or (x.span[0] < span[1] and x.span[1] > span[0])]
