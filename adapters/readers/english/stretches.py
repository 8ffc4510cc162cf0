"""Finds the stretch of time that a sentence is about: a date, a loose part of one, or a range.

Where the words are loose, the last day is the latest that they could mean.
"""

import re
from datetime import date
from math import ceil
from typing import NamedTuple

from stilltrue.adapters.readers.english.calendar import MONTH, NTH, days_of, mentions
from stilltrue.domain.values import DAY, Days, Span

_TO = r"(?: (?:to|until|till?|through|thru) | ?[-–] ?)"
_UNTIL = r"\b(until|till?)"
_HOLIDAYS = {
    "christmas|christmas day|xmas": "25 December",
    "christmas eve": "24 December",
    "new year's eve": "31 December",
    "new year's day": "1 January",
    "halloween": "31 October",
}
"""Holidays with a fixed day. Easter moves, Thanksgiving varies by country, and both are left."""
_REWORDINGS = (
    (rf"\bmid-?(?={MONTH}\b|\d{{4}}\b|next\b)", "mid "),
    (r"\b(?:the )?(month|year)[- ]end\b(?=[.,;!]|$)", r"the end of the \1"),
    (r"\bend of (week|month|year)\b(?=[.,;!]|$)", r"end of the \1"),
    (rf"{_UNTIL} the weekend\b(?! (?:of|before|after)\b)", r"\1 this weekend"),
    (rf"\bbetween ((?:the )?{NTH}|{MONTH} {NTH}|{NTH} {MONTH}) and ", r"between \1 to "),
    (
        rf"(?<![\w:./-])({NTH}(?: {MONTH})?|{MONTH} {NTH})[-–](?={NTH} {MONTH}\b|{MONTH} \d)",
        r"\1 to ",
    ),
    (
        rf"\b({MONTH}) ({NTH}){_TO}(?:the )?({NTH})\b(?![:/]|\.\d| ?[ap]m| (?:of )?{MONTH}\b)",
        r"\1 \2 to \1 \3",
    ),
    *(
        (rf"{_UNTIL} (?:{names})(?=[.,;!]|$| (?:and|but|so|because)\b)", rf"\1 {day}")
        for names, day in _HOLIDAYS.items()
    ),
)
_PART = re.compile(
    r"(?i)\b(?:the )?(?:very )?(?:(?P<early>early(?: in)?|(?:start|beginning) of)"
    r"|(?P<middle>mid|middle of|first half of|(?:first|second) week (?:of|in))"
    r"|late(?: in)?|end of|rest of|second half of|last week (?:of|in)) $"
)
_OWN_PART = re.compile(r"(?i)(?:the )?(?:(?P<early>start|beginning)|(?P<middle>middle)) of ")
_FIRST_DAY = re.compile(rf"(?i)(?<![\w:./-])(?:the )?(?P<day>{NTH}){_TO}$")


class Stretch(NamedTuple):
    """The words at `span`, which end in the date `mention`.

    `share` is how much of that date they reach through: a third, for "early July". `opening` is the
    first date of a range, or only its day of the month. `only` is whether no other date is named.
    """

    span: Span
    mention: re.Match[str]
    share: float
    opening: re.Match[str] | int | None
    only: bool

    def days(self, today: date, *, past: bool) -> Days | None:
        """The days that it covers, or `None` if they are unclear."""
        if not (days := days_of(self.mention, today, past=past)):
            return None
        length = (days.last - days.first).days + 1
        last = days.first + (ceil(length * self.share) - 1) * DAY
        if self.opening is None:
            return Days(days.first, last)
        if isinstance(self.opening, int):
            return (
                Days(last.replace(day=self.opening), last) if 0 < self.opening < last.day else None
            )
        if self.opening.lastgroup in ("calendar", "month"):
            start = days_of(self.opening, last, past=True)  # The end gives its year to the start.
        else:
            start = days_of(self.opening, today, past=past)
        return Days(start.first, last) if start and start.first <= last else None


def reworded(text: str) -> str:
    """The text with short forms of dates spelled out: "May 3-9" becomes "May 3 to May 9"."""
    for pattern, replacement in _REWORDINGS:
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return text


def last_stretch(text: str) -> Stretch | None:
    """The last stretch of time that a reworded text names."""
    if not (found := mentions(text)):
        return None
    *earlier, mention = found
    start, share = _with_part(text, mention)
    opening: re.Match[str] | int | None = None
    if earlier and re.fullmatch(_TO, text[earlier[-1].end() : start], re.IGNORECASE):
        opening = earlier.pop()
        start = _with_part(text, opening)[0]
    elif mention.lastgroup == "calendar" and (first := _FIRST_DAY.search(text, 0, start)):
        opening, start = int(first["day"].lower().rstrip("stndrh")), first.start()
    return Stretch((start, mention.end()), mention, share, opening, not earlier)


def _with_part(text: str, mention: re.Match[str]) -> tuple[int, float]:
    """Where a date starts, with any words such as "the middle of", and its `share`."""
    start, part = mention.start(), _OWN_PART.match(mention[0])
    if mention.lastgroup in ("month", "year", "period") and (lead := _PART.search(text, 0, start)):
        start, part = lead.start(), lead
    return start, 1 / 3 if part and part["early"] else 2 / 3 if part and part["middle"] else 1
