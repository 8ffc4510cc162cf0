"""Reads from a sentence's date when what it says starts to hold (is due), and when it ends.

A wrong end would retire a true memory, so wherever the words leave doubt, none is given. The
sentence may then still get the day on which its time passes, which only marks it.
"""

import re
from datetime import date, datetime, time

from stilltrue.adapters.readers.english import tenses
from stilltrue.adapters.readers.english.calendar import clock_of
from stilltrue.adapters.readers.english.clauses import clauses
from stilltrue.adapters.readers.english.stretches import last_stretch, reworded
from stilltrue.adapters.readers.english.tenses import Kind, Tense
from stilltrue.domain.values import DAY, Days, Span, Timing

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
_FLOATING = r"\bof the (?:week|month|year)|^(?:in|within) the next"
_LONGEST_STAY = 45
"""A range of more days, with no year, may be a season."""
_ZONE = r"\b(?:UTC|GMT|[ECMP][SD]?T|BST|CES?T|IST|JST|AE[SD]T)\b"


def timing(sentence: str, at: datetime) -> Timing:
    """Return the day, start and end that a sentence gives, if it has one clear date or range.

    `at` is when it was said, which fixes what "tomorrow" means and the time zone.
    """
    if len(sentence) > MAX_LENGTH:
        return Timing()
    text = " ".join(sentence.replace("’", "'").replace("@", " at ").split())
    text = reworded(re.sub(_EVERY_WEEK, "weekly", re.sub(_NOT_SAID, "it", text)))
    if not (stretch := last_stretch(text)):
        return Timing()
    own, others = _clauses(text, stretch.span)
    said, kind = text[slice(*stretch.span)].lower(), stretch.mention.lastgroup
    ranged = stretch.opening is not None
    lasting = said.startswith("for ") or "rest of" in said
    limited = ranged or lasting or bool(re.search(_UNTIL, own))
    tense = tenses.tense_of_limit(own) if limited else tenses.tense_of(own)
    # An anchored date, such as "tomorrow", means the same day in any tense. "On Friday" doesn't.
    relative = kind in ("near", "period", "distance", "length")
    anchored = relative or bool(re.search(r"\d{4}|\b(?:this|next|last(?! week ))\b", said))
    blurred = re.search(_BLURRED, re.sub(r"(?i)\bbetween @", "@", own) if ranged else own)
    if blurred or (tense is Tense.UNCLEAR and not anchored) or not (stretch.only or limited):
        return Timing()
    if tenses.recurs(text, limited=limited, weekday=kind == "weekday"):
        return Timing()
    if not (days := stretch.days(at.date(), past=tense is Tense.PAST)):
        return Timing()
    if kind == "distance" and days.last > at.date() and not tenses.announces(own):
        return Timing()  # It is how long something takes, as in "I can read it in two days."
    rough = kind == "distance" and "day" not in said
    one_day = days.first == days.last and not rough and not re.search(r"\d{4}", said)
    on = days.first if one_day and stretch.only else None
    if days.last < at.date() or own.endswith("?"):
        return Timing(on)
    # "The next week" and "the end of the month" may be counted from some other day than today.
    floating = bool(re.search(_FLOATING, said) or re.search(r"(?i)\bthe @", own))
    last = None if on and on > at.date() else days.last
    if tense in (Tense.PAST, Tense.UNCLEAR):
        ahead = kind == "period" and "next" in said and not floating
        return Timing(on, passes=last if ahead else None)
    if floating and not (tenses.is_occasion(own) or (limited and tenses.is_personal(own))):
        return Timing(on)  # A rule, such as "Credits are valid until the end of the month."
    alone = stretch.only and tenses.says_no_more(own, others)
    ends = _start(days.last + DAY, at) if alone and not re.search("few|couple", said) else None
    if ranged:
        return _of_a_range(own, days, at, ends, anchored=anchored, weekdays=kind == "weekday")
    if limited:
        ends = ends if tenses.holds_until(own) else None
        return Timing(on, ends=ends, passes=None if ends else last)
    if re.search(_FROM, own):
        return Timing(
            on, None if stretch.span[0] < stretch.mention.start() else _due(days, text, at)
        )
    once = anchored or tense is Tense.FUTURE
    due = _due(days, text, at) if days.first == days.last else None
    if rough or kind in ("month", "year", "length") or (days.last - days.first).days > 31:
        ends = None
    # A bare month may come round each year, as in "The pool closes in October."
    loose = days.first < days.last and (
        once or (tenses.is_occasion(own) and tenses.is_personal(own))
    )
    passes = days.last if loose else None
    # What happens "in three weeks" may be some days late.
    latest = days.last + (15 if "month" in said else 4) * DAY if rough else passes
    match tenses.kind_of(own, once=once, monthly=kind == "nth"):
        case Kind.PASSING if alone:
            ends = None if re.search(_ZONE, own) or stretch.share < 1 else ends
            return Timing(on, due, ends, None if ends else latest)
        case Kind.PLAN if alone:
            return Timing(on, due, passes=latest)
        case Kind.CHANGE:
            return Timing(on, due, passes=passes)
        case Kind.DEADLINE | Kind.PASSING:
            return Timing(on, passes=latest)
    # "Christmas is on 25 December" is true of every year, and so means no one day.
    yearly = re.search(r"(?i)(?:\b(?:is|are|falls)|'s) (?:on )?@|@ is\b", own)
    return Timing(on if once or (kind == "calendar" and not yearly) else None, passes=latest)


def _of_a_range(
    own: str, days: Days, at: datetime, ends: datetime | None, *, anchored: bool, weekdays: bool
) -> Timing:
    """The timing of a clause with a range of dates, given when it `ends` if it may.

    A range with no year may recur, as "from Monday to Friday" and "from May to September" do.
    """
    once = anchored or bool(re.search(r"(?i)\bwill\b|'ll\b", own))
    occasion = tenses.is_occasion(own)
    short = (days.last - days.first).days <= _LONGEST_STAY
    if not once and (weekdays or not occasion or not (short or tenses.is_personal(own))):
        return Timing()
    passing = tenses.kind_of(own.replace("from @", "@"), once=True, monthly=False) is Kind.PASSING
    if ends and passing and (once or (short and tenses.is_personal(own))):
        return Timing(due=_due(days, "", at), ends=ends)
    return Timing(passes=days.last)


def _clauses(text: str, dated: Span) -> tuple[str, list[str]]:
    """Return the clause that has the date, with "@" in place of the date, and the other clauses."""
    text = f"{text[: dated[0]]}@{text[dated[1] :]}"
    found = clauses(text.replace("@", "x"), (0, len(text)))
    said = [f"{text[slice(*(x.lead or (0, 0)))]} {text[slice(*x.span)]}".strip() for x in found]
    own = next(clause for clause in said if "@" in clause)
    return own, [clause for clause in said if clause is not own]


def _due(days: Days, text: str, at: datetime) -> datetime | None:
    due = _start(days.first, at, clock_of(text))
    return due if due > at and not re.search(_ZONE, text) else None


def _start(day: date, at: datetime, clock: time | None = None) -> datetime:
    return datetime.combine(day, clock or time(), at.tzinfo)
