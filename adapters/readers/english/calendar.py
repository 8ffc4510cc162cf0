"""Finds the dates that a sentence names, and reckons which days they are."""

import re
from datetime import date, datetime, time, timedelta

from stilltrue.domain.values import DAY, Days

WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
COUNTS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?-i:Mon|Tues?|Wed|Thu(?:rs?)?|Fri))"
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
NTH = r"\d\d?(?:st|nd|rd|th)?"
_COUNT = rf"(?:\d{{1,3}}|an?|{'|'.join(COUNTS)})"
_UNIT = r"(?:day|week|fortnight|month|year)s?"
_LENGTH = rf"{_COUNT} (?:more )?(?:day|week|fortnight|month)s?"
_DATE = (
    r"(?i)(?<![\w./:#=@$-])(?:"
    rf"(?:(?:this |next )?(?P<checked>{_WEEKDAY}|tomorrow|today|sat|sun),? )?(?P<calendar>"
    rf"(?:(?:the )?{NTH} (?:of )?{MONTH}(?! (?:be|have|not)\b)|{MONTH}\.? (?:the )?{NTH}(?!:))"
    r"(?:,? \d{4})?|\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4})"
    r"|(?P<near>(?:the )?day (?:after tomorrow|before yesterday)|tomorrow|tmrw|yesterday|today"
    r"|tonight|last night|this (?:morning|afternoon|evening))"
    rf"|(?P<weekday>(?:(?:this coming|this past|this|next|last) )?{_WEEKDAY}"
    r"(?: (?:this|next) week)?)"
    rf"|(?P<distance>in {_LENGTH}(?:['’]? time)?|{_LENGTH} (?:ago|from now))"
    rf"|(?P<length>(?:for another|(?:for|over|during|in|within) the (?:next|coming)) "
    rf"(?:(?:{_COUNT}|few|couple(?: of)?) )?(?:more )?{_UNIT}|for {_COUNT} more {_UNIT})"
    r"|(?P<period>(?:this|next|(?:the )?(?:end|rest|middle|start|beginning) of (?:the|this|next)) "
    r"(?:weekend|week|month|year))"
    rf"|(?P<month>(?:the end of )?(?:(?<=[a-z] ){MONTH}|(?-i:(?=[A-Z])){MONTH})(?: \d{{4}})?)"
    r"|(?P<nth>the \d\d?(?:st|nd|rd|th)(?= at | ?[.,!]|$))"
    r"|(?P<year>(?:19|20)\d\d(?=[.,;!]|$| (?:on|and|but|or|to|until|i|we)\b))"
    r"|\d\d?/\d\d?(?:/\d\d)?|last (?:weekend|week|month|year)|in \w+ years?|spring|summer|autumn"
    r"|winter"
    r")(?![\w/@-]|\.\w)"
)
_CLOCK = r"(?i)(?<![\w:.])(?:\d\d?(?:[:.]\d\d)? ?[ap]\.?m\b|\d\d?:\d\d(?![\d:])|noon\b|midday\b)"
_FARTHEST = timedelta(days=275)
"""A date with no year is left unread if its tense would put it further away than this.

"On 1 March", said in April, is more likely a slip of tense than a day eleven months ahead.
"""
_WEEK = 7 * DAY


def mentions(sentence: str) -> list[re.Match[str]]:
    """Return a match for each date in the sentence, even an ambiguous one.

    Its `lastgroup` names the form of the date, such as "weekday", or is `None` for a vague one.
    """
    return [
        found
        for found in re.finditer(_DATE, sentence)
        if found[0] not in ("may", "march", "mar", "jan", "sep", "dec", "august")
        or re.search(r"(?:until|till?|from|in|mid|early|late) $", sentence[: found.start()][-6:])
    ]


def days_of(mention: re.Match[str], today: date, *, past: bool) -> Days | None:
    """Return the days that a date from `mentions` covers, or `None` if it is unclear or invalid.

    `past` says whether the sentence is in the past tense, which decides which "Friday" is meant.
    """
    try:
        found = _reckon(mention.lastgroup, mention[mention.lastgroup or 0].lower(), today, past)
    except (ValueError, OverflowError):  # No such day.
        return None
    days = Days(found, found) if isinstance(found, date) else found
    if days and (named := (mention["checked"] or "").lower()[:3]):
        # In "Friday 3 May" or "tomorrow, 3 May", the two ways of naming the day must agree.
        offset = {"tod": 0, "tom": 1}.get(named)
        agrees = named == WEEKDAYS[days.first.weekday()] or offset == (days.first - today).days
        return days if agrees else None
    return days


def clock_of(sentence: str) -> time | None:
    """Return the sentence's first time of day, or `None` if there is none or it is unclear.

    "3:30" could be night or afternoon, unless a word such as "afternoon" says which.
    """
    from dateutil.parser import parse

    if not (found := re.search(_CLOCK, sentence)):
        return None
    said = re.sub(r"(?<=\d)\.(?=\d)", ":", re.sub("noon|midday", "12pm", found[0].lower()))
    try:
        clock = parse(said).time()
    except ValueError:
        return None
    if "m" in said or said[0] == "0" or clock.hour > 11:
        return clock
    if re.search(r"(?i)night|evening|afternoon", sentence):
        return clock.replace(hour=clock.hour + 12)
    return clock if clock.hour > 6 or "morning" in sentence else None


def _reckon(kind: str | None, said: str, today: date, past: bool) -> date | Days | None:
    from dateutil.relativedelta import relativedelta

    monday = today - today.weekday() * DAY
    match kind:
        case "near":
            away = 2 * DAY if "day " in said else DAY  # As in "the day after tomorrow".
            if re.search("tom|tmrw", said):
                return today + away
            return today - away if re.search("yester|last", said) else today
        case "weekday":
            return _weekday(said, today, monday, past)
        case "distance" | "length":
            number = next((x for x in said.split() if x.isdigit() or x in COUNTS), "1")
            count = int(number) if number.isdigit() else COUNTS.index(number)
            count = 5 if "few" in said else 3 if "couple" in said else count  # The most they mean.
            days = 14 if "fortnight" in said else 7 if "week" in said else 1
            months = 12 if "year" in said else 1 if "month" in said else 0
            step = relativedelta(months=count * months, days=0 if months else count * days)
            if kind == "length":
                return Days(today, today + step)
            return today - step if "ago" in said else today + step
        case "period":
            return _period(said, today, monday)
        case "year":
            return Days(date(int(said), 1, 1), date(int(said), 12, 31))
        case "nth":
            day = int(said[4:-2])
            months = 0
            if past and day > today.day:
                months = -1
            elif not past and day < today.day:
                months = 1
            return (today + relativedelta(months=months)).replace(day=day)
        case "calendar" | "month":
            return _on_the_calendar(said.removeprefix("the end of "), kind == "month", today, past)
    return None


def _period(said: str, today: date, monday: date) -> Days | None:
    """The days of this or the next weekend, week, month or year."""
    from dateutil.relativedelta import relativedelta

    is_next = "next" in said
    if "week" not in said:
        if "month" in said:
            first, length = today.replace(day=1), relativedelta(months=1)
        else:
            first, length = today.replace(month=1, day=1), relativedelta(years=1)
        if is_next:
            first += length
        return Days(first, first + length - DAY)
    if today.weekday() == 6 and "weekend" not in said:
        # Some people's weeks start on Sunday, so on that day it is unclear which week is meant.
        return None if is_next else Days(today, today + _WEEK)
    if is_next:
        monday += _WEEK
    saturday, sunday = monday + 5 * DAY, monday + 6 * DAY
    return Days(saturday if "weekend" in said else monday, sunday)


def _weekday(said: str, today: date, monday: date, past: bool) -> date | None:
    """The date that a weekday's name means, or `None` where people would disagree.

    On a Monday, "next Friday" may be in this week or the next. On a Saturday it can only be one.
    """
    number = next(at for at, name in enumerate(WEEKDAYS) if re.search(rf"\b{name}", said))
    day = monday + number * DAY
    if said.endswith("week"):
        if today.weekday() == 6:
            return None
        return day + _WEEK if "next" in said else day
    if said.startswith("next"):
        return day + _WEEK if day <= today else None
    if said.startswith("last"):
        return day - _WEEK if day >= today else None
    if day == today:
        return None
    if "past" in said or (past and "coming" not in said):
        return day - _WEEK if day > today else day
    return day + _WEEK if day < today else day


def _on_the_calendar(said: str, whole_month: bool, today: date, past: bool) -> Days | None:
    from dateutil.parser import parse
    from dateutil.relativedelta import relativedelta

    said = re.sub(r"\bthe ", "", said)
    for year in (today.year, today.year + (-1 if past else 1)):
        first = parse(said, default=datetime.combine(date(year, 1, 1), time())).date()
        if "/" in said and first.day <= 12 and first.day != first.month:
            return None  # 3/4/2025 is in March in some countries, and in April in others.
        days = Days(first, first + relativedelta(day=31) if whole_month else first)
        if re.search(r"\d{4}", said):
            return days
        fits_the_tense = days.first <= today if past else days.last >= today
        if fits_the_tense:
            return days if abs(first - today) <= _FARTHEST else None
    return None
