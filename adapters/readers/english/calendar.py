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
_LENGTH = rf"(?:\d{{1,3}}|an?|{'|'.join(COUNTS)}) (?:more )?(?:day|week|fortnight|month)s?"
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
    rf"|(?P<length>for (?:the next|another) (?:{_LENGTH}|week|fortnight|month))"
    r"|(?P<period>(?:this|next|(?:the )?(?:end|rest) of (?:the|this|next)) "
    r"(?:weekend|week|month|year))"
    rf"|(?P<month>(?:the end of )?(?:(?<=[a-z] ){MONTH}|(?-i:(?=[A-Z])){MONTH})(?: \d{{4}})?)"
    r"|(?P<nth>the \d\d?(?:st|nd|rd|th)(?= at | ?[.,!]|$))"
    r"|(?P<year>(?:19|20)\d\d(?=[.,;!]|$| (?:on|and|but|or|to|until|i|we)\b))"
    r"|\d\d?/\d\d?(?:/\d\d)?|last (?:weekend|week|month|year)|in \w+ years?|spring|summer|autumn"
    r"|winter"
    r")(?![\w/@-]|\.\w)"
)
_CLOCK = r"(?i)(?<![\w:.])(?:\d\d?(?:[:.]\d\d)? ?[ap]\.?m\b|\d\d?:\d\d(?![\d:])|noon\b|midday\b)"
_FARTHEST = timedelta(days=275)  # A yearless date that is further off was lately here, or soon is.


def mentions(sentence: str) -> list[re.Match[str]]:
    """Each date, clear or not. The match's `lastgroup` is its kind."""
    return [
        found
        for found in re.finditer(_DATE, sentence)
        if found[0] not in ("may", "march", "mar", "jan", "sep", "dec", "august")
        or re.search(r"(?:until|till?|from|in) $", sentence[: found.start()][-6:])
    ]


def days_of(mention: re.Match[str], today: date, *, past: bool) -> Days | None:
    """The days that it covers, if there is one reading. `past` is the sentence's tense."""
    try:
        found = _reckon(mention.lastgroup, mention[mention.lastgroup or 0].lower(), today, past)
    except (ValueError, OverflowError):  # No such day.
        return None
    days = Days(found, found) if isinstance(found, date) else found
    if days and (named := (mention["checked"] or "").lower()[:3]):
        offset = {"tod": 0, "tom": 1}.get(named)
        agrees = named == WEEKDAYS[days.first.weekday()] or offset == (days.first - today).days
        return days if agrees else None
    return days


def clock_of(sentence: str) -> time | None:
    """The first time of day. "3:30" could be night or afternoon, unless the words say which."""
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
            ahead = bool(re.search("tom|tmrw", said)) - bool(re.search("yester|last", said))
            return today + ahead * DAY * (2 if "day " in said else 1)
        case "weekday":
            return _weekday(said, today, monday, past)
        case "distance" | "length":
            number = next((x for x in said.split() if x.isdigit() or x in COUNTS), "1")
            count = int(number) if number.isdigit() else COUNTS.index(number)
            days = 14 if "fortnight" in said else 7 if "week" in said else 1
            step = (
                relativedelta(months=count) if "month" in said else relativedelta(days=count * days)
            )
            if kind == "length":
                return Days(today, today + step)
            return today - step if "ago" in said else today + step
        case "period":
            ahead = int("next" in said)
            if "week" not in said:
                step = relativedelta(months=1) if "month" in said else relativedelta(years=1)
                first = today.replace(day=1, month=today.month if step.months else 1) + step * ahead
                return Days(first, first + step - DAY)
            if today.weekday() == 6 and "weekend" not in said:  # Some weeks start on Sunday.
                return None if ahead else Days(today, today + 7 * DAY)
            monday += 7 * DAY * ahead
            return Days(monday + 5 * DAY * ("weekend" in said), monday + 6 * DAY)
        case "year":
            return Days(date(int(said), 1, 1), date(int(said), 12, 31))
        case "nth":
            day = int(said[4:-2])
            months = -(day > today.day) if past else int(day < today.day)
            return (today + relativedelta(months=months)).replace(day=day)
        case "calendar" | "month":
            return _on_the_calendar(said.removeprefix("the end of "), kind == "month", today, past)
    return None


def _weekday(said: str, today: date, monday: date, past: bool) -> date | None:
    """On a Monday, people differ on which day "next Friday" is. On a Saturday they agree."""
    number = next(at for at, name in enumerate(WEEKDAYS) if re.search(rf"\b{name}", said))
    day = monday + number * DAY
    if said.endswith("week"):
        return day + 7 * DAY * ("next" in said) if today.weekday() < 6 else None
    if said.startswith("next"):
        return day + 7 * DAY if day <= today else None
    if said.startswith("last"):
        return day - 7 * DAY if day >= today else None
    if day == today:
        return None
    if "past" in said or (past and "coming" not in said):
        return day - 7 * DAY * (day > today)
    return day + 7 * DAY * (day < today)


def _on_the_calendar(said: str, whole_month: bool, today: date, past: bool) -> Days | None:
    from dateutil.parser import parse
    from dateutil.relativedelta import relativedelta

    said, found = re.sub(r"\bthe ", "", said), []
    for year in (today.year, today.year + (-1 if past else 1)):
        first = parse(said, default=datetime.combine(date(year, 1, 1), time())).date()
        if "/" in said and first.month != first.day <= 12:
            return None
        found.append(Days(first, first + relativedelta(day=31) if whole_month else first))
        if re.search(r"\d{4}", said):
            return found[0]
        if first <= today if past else found[-1].last >= today:
            return found[-1] if abs(first - today) <= _FARTHEST else None
    return None
