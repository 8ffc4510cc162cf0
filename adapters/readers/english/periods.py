"""The days and periods that a text names, for ranking.

A wrong date here costs only a place in a ranking. So where `calendar` finds no single reading, this
guesses, and it knows rougher ways of naming a time.
"""

import re
from datetime import date, datetime, timedelta

from stilltrue.adapters.readers.english.calendar import (
    COUNTS,
    MONTH,
    NTH,
    WEEKDAYS,
    days_of,
    mentions,
)
from stilltrue.adapters.readers.english.sentences import split_sentences
from stilltrue.adapters.readers.english.tenses import Tense, tense_of
from stilltrue.domain.values import DAY, Days

_MAY_NAME_A_TIME = re.compile(
    rf"\d|day|week|night|month|year|\b(?:{MONTH}|tomorrow|tmrw|morning|afternoon|evening|spring"
    r"|summer|autumn|fall|winter|mon|tues?|wed|thu|thurs?|fri)\b"
)
_LENGTHS = {"day": 1, "week": 7, "weekend": 7, "fortnight": 14, "month": 30, "year": 365}
_UNIT = "|".join(_LENGTHS)
_VAGUE_COUNTS = {"couple": (2, 3), "few": (2, 5), "several": (3, 7), "some": (2, 7)}
_COUNT = rf"\d{{1,3}}|(?:a )?(?:{'|'.join(_VAGUE_COUNTS)})(?: of)?|an?|{'|'.join(COUNTS)}"
_SEASON_STARTS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
"""The first month of each season, in the northern hemisphere."""
_YEAR = r"(?:19|20)\d\d"
_AFTER_A_PREPOSITION = "|".join(
    rf"(?<=\b{word} )"
    for word in ("in", "of", "during", "since", "from", "between", "around", "early", "mid", "late")
)
_ROUGH = re.compile(
    r"(?<![\w./:#=@$])(?:"
    rf"(?P<ago>(?P<count>{_COUNT}) (?P<unit>{_UNIT})s? (?:ago|back))"
    rf"|(?P<stretch>(?:the (?:last|past|next|coming)|(?:this )?past"
    rf"|(?:last|next)(?= (?:{_COUNT}) ))"
    rf" (?:(?P<many>{_COUNT}) )?(?P<units>(?!weekend)(?:{_UNIT}))s?(?! (?:of|before|in)\b))"
    r"|(?P<period>(?<!\bthe )(?:last|next|this) (?:week|month|year)|(?:last|next|past) weekend"
    r"|(?:(?<=over )|(?<=at )|(?<=on )|(?<=during ))the weekend(?! (?:of|before|after)\b))"
    r"|(?P<season>(?:(?:last|next|this|past) |(?<!about )(?<!with )the (?!fall)"
    rf"|{_AFTER_A_PREPOSITION}|(?=\w+ (?:of )?{_YEAR})|(?<=in the ))"
    rf"(?P<name>(?-i:spring|Spring(?! [A-Z])|Summer(?= \d)|summer|autumn|fall|[Ww]inter)"
    rf"|(?:(?<=last )|(?<=next ))(?:summer|autumn|fall))(?:(?: of)? (?P<of>{_YEAR}))?)"
    rf"|(?P<month>(?:(?:last|next) |(?=\w+,? (?:of )?{_YEAR})|{_AFTER_A_PREPOSITION}|(?<=mid-))"
    rf"{MONTH}(?!\.? (?:the )?{NTH}\b)(?:,? (?:of )?{_YEAR}| (?:last|this|next) year)?)"
    rf"|(?P<year>(?:{_AFTER_A_PREPOSITION}){_YEAR}(?!-\d| (?!and\b|was\b|does\b)\w+s\b))"
    rf"|(?P<dotted>\d\d?\.\d\d?\.{_YEAR}|{_YEAR}/\d\d?/\d\d?)"
    r"|(?P<lately>the other (?:day|night))"
    r")(?![\w/@'’]|\.\w)",
    re.IGNORECASE,
)

# Words that show a bare month or year after them to be a date: "in May", "since 2019".
_LEADS_TO_A_TIME = re.compile(
    r"\b(?:in|on|of|during|since|from|between|and|to|until|till|through|by|before|after|around"
    r"|this|early|mid|late)[ -]$"
)
_VERSION = re.compile(r"\b(?:version|release|build|v)\.? $")
_FIRST_OF_A_RANGE = re.compile(rf"(?:between (?:the )?({NTH}) and|\b({NTH}) (?:to|until|[-–])) $")
_SHIFT = re.compile(
    rf"\b(?:(?P<count>{_COUNT}) )?(?P<unit>{_UNIT}|night|\w{{3,6}}day)s? (?P<way>before|after) $"
)
_PART = re.compile(
    r"\b(?:(?P<nth>first|second|third|fourth|last) (?P<unit>week|weekend|half)"
    r"|(?P<third>early|beginning|start|mid|middle|late|end)|(?P<around>week|weekend))"
    r"(?: of| in)?[ -]$"
)
_THIRDS = {"early": 0, "beginning": 0, "start": 0, "mid": 1, "middle": 1, "late": 2, "end": 2}
_PLACES = {"first": 0, "second": 1, "third": 2, "fourth": 3, "last": -1}
_DAYS_OF_ONE_MONTH = re.compile(
    rf"\b(?:({MONTH}) ({NTH}) ?(?:[-–]|to|and) ?({NTH})\b(?![:/]| ?[ap]m| {MONTH}\b)"
    rf"|(?<![\d-])({NTH})[-–](?={NTH} {MONTH}\b))",
    re.IGNORECASE,
)
_LOOKS_AHEAD = re.compile(
    r"\b(?:will|won['’]t|shall|gonna|plans?|planning|upcoming|coming|due|tomorrow|next)\b|['’]ll\b"
)
_ASKS_ABOUT_THE_PAST = re.compile(r"\b(?:did|was|were|had)\b")


def days_named(text: str, today: date) -> list[Days]:
    """Each day or period that the text names: a past one, unless its sentence looks ahead."""
    if not _MAY_NAME_A_TIME.search(text.lower()):
        return []
    sentences = (" ".join(text[slice(*span)].split()) for span in split_sentences(text))
    return list(dict.fromkeys(days for one in sentences for days in _in_sentence(one, today)))


def _in_sentence(sentence: str, today: date) -> list[Days]:
    sentence = _DAYS_OF_ONE_MONTH.sub(_spelled_out, sentence)
    if not (all_mentions := _mentions(sentence)):
        return []
    past = not _looks_ahead(sentence)
    found: list[Days] = []
    following: re.Match[str] | None = None
    # From the right, since the end of a range gives its year to the start.
    for mention in reversed(all_mentions):
        before = sentence[max(0, mention.start() - 60) : mention.start()].lower()
        link = sentence[mention.end() : following.start()].strip() if following else ""
        if link in ("before", "after"):  # "The Friday before 15 July" was read with its date.
            continue
        opens_range = link in ("to", "until", "till", "through", "-", "–") or (
            link == "and" and before.endswith("between ")
        )
        try:
            if opens_range and mention.lastgroup in ("calendar", "month", "weekday"):
                days = _read(mention, before, found[-1].last, past=True)
            else:
                days = _read(mention, before, today, past=past)
            if days and opens_range and days.first <= found[-1].last:
                found[-1] = Days(days.first, found[-1].last)
            elif days:
                found.append(_adjusted(days, before, today))
        except (ValueError, OverflowError):  # There is no such day.
            continue
        following = mention if days else following
    return found[::-1]


def _mentions(sentence: str) -> list[re.Match[str]]:
    """Return the sentence's dates, in order.

    Where two overlap, a full date such as "3 May" wins, and otherwise the match of `_ROUGH`.
    """
    exact = mentions(sentence)
    kept = [one for one in exact if one.lastgroup == "calendar"]
    for one in [*_ROUGH.finditer(sentence), *exact]:
        if not any(one.start() < other.end() and other.start() < one.end() for other in kept):
            kept.append(one)
    return sorted(kept, key=re.Match.start)


def _spelled_out(found: re.Match[str]) -> str:
    """Turn "May 3-9" into "May 3 to May 9", and the "3-" of "3-9 May" into "3 to "."""
    month, first, last, bare_first = found.groups()
    return f"{month} {first} to {month} {last}" if month else f"{bare_first} to "


def _looks_ahead(sentence: str) -> bool:
    if _ASKS_ABOUT_THE_PAST.search(lower := sentence.lower()):
        return False
    tense = tense_of(sentence)
    return tense is Tense.FUTURE or (tense is Tense.PRESENT and bool(_LOOKS_AHEAD.search(lower)))


def _read(mention: re.Match[str], before: str, today: date, *, past: bool) -> Days | None:
    if _VERSION.search(before):
        return None
    if mention.re is _ROUGH:
        return _rough(mention, today, past)
    kind, said = mention.lastgroup, mention[0].lower()
    if kind in ("month", "year") and not _LEADS_TO_A_TIME.search(before) and " " not in said:
        return None  # "May I ask?", "April is my sister", "It costs 2000."
    if kind == "distance" and said.startswith("in ") and past:
        return None  # "I read it in two days."
    if kind == "month":
        return _month(said, today, past)
    if days := days_of(mention, today, past=past):
        return days
    if kind == "weekday":
        return _weekday(said, today, past)
    if kind == "calendar":
        return _day(mention["calendar"], today, past)
    if re.fullmatch(r"\d+/\d+(?:/\d+)?", said) and (said.count("/") == 2 or before[-3:] == "on "):
        return _day(said, today, past)
    return None


def _rough(mention: re.Match[str], today: date, past: bool) -> Days:
    said = mention[0].lower()
    match mention.lastgroup:
        case "ago":
            return _away(today, mention["count"], mention["unit"].lower(), -1)
        case "stretch":
            length = _counted(mention["many"])[1] * _LENGTHS[mention["units"].lower()] * DAY
            ahead = "next" in said or "coming" in said
            return Days(today, today + length) if ahead else Days(today - length, today)
        case "period":
            which, unit = said.split()
            steps = {"next": 1, "this": 0, "the": -1 if past else 0}.get(which, -1)
            if steps == 0:
                return _whole(unit, today)
            this = _whole("week" if unit == "weekend" else unit, today)
            return _whole(unit, this.last + DAY if steps > 0 else this.first - DAY)
        case "season":
            start = _SEASON_STARTS[mention["name"].lower()]
            years = [int(mention["of"])] if mention["of"] else range(today.year - 2, today.year + 2)
            return _pick([_months(year, start, 3) for year in years], said, today, past)
        case "month":
            return _month(said, today, past)
        case "year":
            return _months(int(said), 1, 12)
        case "dotted":
            return _day(said, today, past)
        case _:
            return Days(today - 7 * DAY, today - DAY)


def _pick(choices: list[Days], said: str, today: date, past: bool) -> Days:
    """Choose which occurrence of a recurring time, such as "May" or "last Friday", is meant.

    `choices` are in date order. "Last" or "next" in `said` decides, or else the tense, `past`.
    """
    words = said.split()
    if "last" in words or "past" in words:
        fitting = [days for days in reversed(choices) if days.last < today]
    elif "next" in words:
        fitting = [days for days in choices if days.first > today]
    elif past:
        fitting = [days for days in reversed(choices) if days.first <= today]
    else:
        fitting = [days for days in choices if days.last >= today]
    return (fitting or choices)[0]


def _month(said: str, today: date, past: bool) -> Days:
    from dateutil.parser import parserinfo

    number = next(filter(None, map(parserinfo().month, re.findall(r"[a-z]+", said))))
    years = list(range(today.year - 1, today.year + 2))
    if year := re.search(r"\d{4}", said):
        years = [int(year[0])]
    elif said.endswith("year"):
        years = [today.year + ("next" in said) - ("last" in said)]
    days = _pick([_months(year, number, 1) for year in years], said, today, past)
    return _part(days, 2, 3) if said.startswith("the end") else days


def _weekday(said: str, today: date, past: bool) -> Days:
    near = (today + offset * DAY for offset in range(-7, 8))
    choices = [Days(day, day) for day in near if re.search(rf"\b{WEEKDAYS[day.weekday()]}", said)]
    return _pick(choices, said, today, past)


def _day(said: str, today: date, past: bool) -> Days:
    """Parse a single day's date. If ambiguous, "3/4" has the month first and "3.4.2023" the day."""
    from dateutil.parser import parse

    said = re.sub(r"(?i)\bthe ", "", said)
    starts = (datetime(today.year + offset, 1, 1) for offset in (-1, 0, 1))  # noqa: DTZ001
    choices = [parse(said, default=start, dayfirst="." in said).date() for start in starts]
    return _pick([Days(day, day) for day in choices], "", today, past)


def _adjusted(days: Days, before: str, today: date) -> Days:
    """Apply the words before a date: "between 3 and", "the week before", "early", "since"."""
    if days.first == days.last and (found := _FIRST_OF_A_RANGE.search(before)):
        day = int((found[1] or found[2]).rstrip("stndrh"))
        if 0 < day < days.first.day:
            return Days(days.first.replace(day=day), days.last)
    if found := _SHIFT.search(before):
        return _shifted(days, found["count"], found["unit"], -1 if found["way"] == "before" else 1)
    if found := _PART.search(before):
        if found["around"]:
            return _whole(found["around"], days.first) if days.first == days.last else days
        if found["third"]:
            return _part(days, _THIRDS[found["third"]], 3)
        return _nth(days, _PLACES[found["nth"]], found["unit"])
    if before.endswith("since ") and days.last < today:
        return Days(days.first, today)
    return days


def _shifted(days: Days, count: str | None, unit: str, way: int) -> Days:
    """The time just before these days (`way` is -1), or just after them (1)."""
    edge = days.first if way < 0 else days.last
    if unit == "weekend":
        saturday = _weekday("last sat" if way < 0 else "next sat", edge, past=True).first
        return _whole(unit, saturday)
    if unit[:3] in WEEKDAYS and unit.endswith("day"):
        return _weekday(f"{'last' if way < 0 else 'next'} {unit}", edge, past=True)
    unit = unit if unit in _LENGTHS else "day"
    if count:
        return _away(edge, count, unit, way)
    return Days(*sorted((edge + way * DAY, edge + way * _LENGTHS[unit] * DAY)))


def _away(start: date, count: str, unit: str, way: int) -> Days:
    """Return the days `count` units before (`way` is -1) or after (1) `start`.

    The range is half a unit wider each way, since "two weeks ago" is seldom exactly 14 days.
    """
    if unit == "weekend":
        return _whole(unit, start + way * _counted(count)[0] * 7 * DAY)
    length = _LENGTHS[unit]
    least, most = _counted(count)
    offsets = (least * length - length // 2, most * length + length // 2)
    return Days(*sorted(start + way * offset * DAY for offset in offsets))


def _counted(count: str | None) -> tuple[int, int]:
    """Return the least and the most that a count may mean: (2, 5) for "a few"."""
    for word in (count or "").lower().split():
        if word in _VAGUE_COUNTS:
            return _VAGUE_COUNTS[word]
        if word.isdigit() or word in COUNTS:
            number = int(word) if word.isdigit() else COUNTS.index(word)
            return number, number
    return 1, 1


def _nth(days: Days, place: int, unit: str) -> Days:
    """One half, week or weekend of a period. Place -1 is the last."""
    if unit == "half":
        return _part(days, int(place != 0), 2)
    first = days.last - 6 * DAY if place < 0 else days.first + 7 * place * DAY
    if unit == "week":
        return Days(first, first + 6 * DAY)
    return _whole(unit, _weekday("sat", first, past=False).first)


def _part(days: Days, place: int, parts: int) -> Days:
    """Cut `days` into `parts` equal parts, and return the one at index `place`."""
    length = (days.last - days.first).days + 1
    if length < parts:
        return days
    start, end = (timedelta(days=length * at // parts) for at in (place, place + 1))
    return Days(days.first + start, days.first + end - DAY)


def _whole(unit: str, day: date) -> Days:
    """The year, month or week that a day is in, or that week's weekend."""
    if unit == "year":
        return _months(day.year, 1, 12)
    if unit == "month":
        return _months(day.year, day.month, 1)
    monday = day - day.weekday() * DAY
    return Days(monday + (5 if unit == "weekend" else 0) * DAY, monday + 6 * DAY)


def _months(year: int, month: int, count: int) -> Days:
    years, next_month = divmod(month - 1 + count, 12)
    return Days(date(year, month, 1), date(year + years, next_month + 1, 1) - DAY)
