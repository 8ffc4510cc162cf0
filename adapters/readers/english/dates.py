"""Reads from a sentence's date when what it says starts to hold (is due), and when it ends.

A wrong end would retire a true memory, so wherever the words leave doubt, no date is given.
"""

import re
from datetime import date, datetime, time

from stilltrue.adapters.readers.english import tenses
from stilltrue.adapters.readers.english.calendar import clock_of, days_of, mentions
from stilltrue.adapters.readers.english.clauses import clauses
from stilltrue.adapters.readers.english.tenses import Kind, Tense
from stilltrue.domain.values import DAY, Days, Timing

MAX_LENGTH = 600
"""A longer sentence is not dated."""

_NOT_SAID = r"`[^`]*`|\"[^\"]*\"|“[^“”]*”|(?<!\S)[^\s:]*://\S+"
_EVERY_WEEK = r"(?i)\b(?:every|each) \w{3,6}day\b"
_BLURRED = (
    r"(?i)(?:\b(?:or|and|between|around|about|early|mid|late|(?<!as )of|a|that|my|our|first"
    r"|second|third"
    r"|black|good|(?:week|fortnight)s?(?: on| from)?|least(?: until| till)?)|\d ?(?:[-–&,]|to)"
    r"|~) ?@"
    r"|@(?:'s| ?(?:[-–&]|or|and|to|through) ?(?:the )?\d(?!\d?[:.]\d|\d? ?[ap]m)"
    r"| ?(?:or|ish|week|weekend|after|at the earliest|at least)\b)"
)
_CLOCK = r"(?: [\d:]+ ?(?:[ap]m)?(?: on)?)?"
_UNTIL = rf"(?i)\b(?:until|till?|through|thru)(?: and including)?{_CLOCK} @"
_FROM = (
    r"(?i)\b(?:as (?:of|from)|effective|starting|beginning)(?: on| from| in)? @|^\W*from @"
    r"|\bfrom @(?: on\b| onwards?| at \d|\W*$|,)"
)
_ZONE = r"\b(?:UTC|GMT|[ECMP][SD]?T|BST|CES?T|IST|JST|AE[SD]T)\b"


def timing(sentence: str, at: datetime) -> Timing:
    """Return the day, start and end that a sentence gives, if it has exactly one clear date.

    `at` is when it was said, which fixes what "tomorrow" means and the time zone.
    """
    if len(sentence) > MAX_LENGTH:
        return Timing()
    text = " ".join(sentence.replace("’", "'").replace("@", " at ").split())
    text = re.sub(_EVERY_WEEK, "weekly", re.sub(_NOT_SAID, "it", text))
    if len(found := mentions(text)) != 1:
        return Timing()
    mention = found[0]
    own, others = _clauses(text, mention)
    tense, kind = tenses.tense_of(own), mention.lastgroup
    limited = bool(re.search(_UNTIL, own) or kind == "length" or "rest of" in mention[0])
    # An anchored date, such as "tomorrow", means the same day in any tense. "On Friday" doesn't.
    relative = kind in ("near", "period", "distance", "length")
    anchored = relative or bool(re.search(r"(?i)\d{4}|\b(?:this|next|last)\b", mention[0]))
    if re.search(_BLURRED, own) or (tense is Tense.UNCLEAR and not anchored):
        return Timing()
    if tenses.recurs(text, limited=limited, weekday=kind == "weekday"):
        return Timing()
    if not (days := days_of(mention, at.date(), past=tense is Tense.PAST)):
        return Timing()
    if kind == "distance" and days.last > at.date() and not tenses.announces(own):
        return Timing()  # It is how long something takes, as in "I can read it in two days."
    rough = kind == "distance" and "day" not in mention[0]
    one_day = days.first == days.last and not rough and not re.search(r"\d{4}", mention[0])
    on = days.first if one_day else None
    if days.last < at.date() or tense in (Tense.PAST, Tense.UNCLEAR) or own.endswith("?"):
        return Timing(on)
    alone = tenses.says_no_more(own, others)
    ends = _start(days.last + DAY, at) if alone else None
    if limited:
        return Timing(on, ends=ends if tenses.holds_until(own) else None)
    if re.search(_FROM, own):
        return Timing(on, _due(days, text, at))
    once = anchored or tense is Tense.FUTURE
    due = _due(days, text, at) if days.first == days.last else None
    if rough or kind in ("month", "year") or (days.last - days.first).days > 31:
        ends = None
    match tenses.kind_of(own, once=once, monthly=kind == "nth"):
        case Kind.PASSING if alone:
            return Timing(on, due, None if re.search(_ZONE, own) else ends)
        case Kind.PLAN if alone:
            return Timing(on, due)
        case Kind.CHANGE:
            return Timing(on, due)
        case Kind.DEADLINE | Kind.PASSING:
            return Timing(on)
    # "Christmas is on 25 December" is true of every year, and so means no one day.
    yearly = re.search(r"(?i)(?:\b(?:is|are|falls)|'s) (?:on )?@|@ is\b", own)
    return Timing(on if once or (kind == "calendar" and not yearly) else None)


def _clauses(text: str, mention: re.Match[str]) -> tuple[str, list[str]]:
    """Return the clause that has the date, with "@" in place of the date, and the other clauses."""
    text = f"{text[: mention.start()]}@{text[mention.end() :]}"
    found = clauses(text.replace("@", "x"), (0, len(text)))
    said = [f"{text[slice(*(x.lead or (0, 0)))]} {text[slice(*x.span)]}".strip() for x in found]
    own = next(clause for clause in said if "@" in clause)
    return own, [clause for clause in said if clause is not own]


def _due(days: Days, text: str, at: datetime) -> datetime | None:
    due = _start(days.first, at, clock_of(text))
    return due if due > at and not re.search(_ZONE, text) else None


def _start(day: date, at: datetime, clock: time | None = None) -> datetime:
    return datetime.combine(day, clock or time(), at.tzinfo)
