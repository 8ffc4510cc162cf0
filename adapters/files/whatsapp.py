"""The text file that WhatsApp's "Export chat" makes, on Android or an iPhone.

The maintained libraries for it bring pandas and a plotting library, for this one pattern.
"""

import re
from datetime import datetime
from itertools import pairwise

from stilltrue.adapters.files.people import Post, Thread
from stilltrue.adapters.files.text import with_plain_newlines
from stilltrue.domain.errors import InvalidInput

_MARKS = "\u200e\u200f\u202a\u202b\u202c\ufeff"
_HEADER = re.compile(
    rf"^[{_MARKS}]*(?P<bracket>\[)?(?P<date>\d{{1,4}}[./-] ?\d\d?[./-] ?\d{{1,4}})"
    r"\.?,? (?:[^\W\d]{1,3} )?"
    r"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))?"
    r"(?:[^\S\n]?(?P<half>[ap])\.?[^\S\n]?m\.?)?(?(bracket)\] | [-–] )",
    re.MULTILINE | re.IGNORECASE,
)
_WRITER = re.compile(r"([^:\n]{1,100}):(?: |$)", re.MULTILINE)
# An iPhone puts U+200E before whatever WhatsApp wrote, in any language. Android's words are known
# only by their brackets, or in English.
_NOT_TYPED = re.compile(
    r"^\u200e(?![@\u2068]).*|\u200e(?:<[^<>\n]*>|\w+ omitted$)"
    r"|^<[^<>\n]{1,60}>$|<This message was edited>$|^\S+\.\w{2,4} \(.{1,30}\)$"
    r"|^.* \(file attached\)$"
    r"|\A(?:null|You deleted this message|This message was deleted|Missed \w+ call)\.?\Z",
    re.MULTILINE,
)
_ORDERS = {"day": (2, 1, 0), "month": (2, 0, 1), "year": (0, 1, 2)}
"""By what comes first in a date, the places of its year, month and day."""


def is_whatsapp(opening: str) -> bool:
    """Whether a text starts as an exported chat does."""
    return _HEADER.match(_tidy(opening)) is not None


def whatsapp(text: str, name: str, day_first: bool | None) -> Thread:
    """The messages of one chat. It has no key, since the file holds no id."""
    text = _tidy(text)
    headers = list(_HEADER.finditer(text))
    # A line in another phone's form was pasted into a message.
    headers = [each for each in headers if each["bracket"] == headers[0]["bracket"]]
    ends = [*(each.start() for each in headers[1:]), len(text)]
    posts = []
    for header, end, at in zip(headers, ends, _times(headers, name, day_first), strict=False):
        if writer := _WRITER.match(text, header.end(), end):  # A notice has no writer.
            typed = _NOT_TYPED.sub("", text[writer.end() : end].strip())
            typed = re.sub("[\u200e\u2068\u2069]", "", typed).strip()
            posts.append(Post((writer[1].strip(f"{_MARKS} "),), typed, at))
    return Thread(None, posts)


def _tidy(text: str) -> str:
    return with_plain_newlines(text).replace("\xa0", " ").lstrip()


def _times(headers: list[re.Match[str]], name: str, day_first: bool | None) -> list[datetime]:
    """Each message's time. All have one order of day and month, which the file doesn't state."""
    orders = ["day", "month"] if day_first is None else ["day" if day_first else "month"]
    if headers and headers[0]["date"][:4].isdigit():
        orders = ["year"]
    readings, failure = list[list[datetime]](), ""
    for order in orders:
        try:
            readings.append([_time(header, order) for header in headers])
        except InvalidInput as error:
            failure = failure or f"{name}, {error}"
    if not readings:
        raise InvalidInput(failure)
    in_order = [x for x in readings if all(a.date() <= b.date() for a, b in pairwise(x))]
    first, *others = in_order or readings
    if others and others[0] != first:
        raise InvalidInput(
            f"{name} has dates such as {headers[0]['date']}, in which the day or the month may "
            "come first. Pass --day-first or --month-first."
        )
    return first


def _time(header: re.Match[str], order: str) -> datetime:
    """A phone writes its local time with no zone, so it is taken to be in this machine's."""
    numbers = [int(each) for each in re.findall(r"\d+", header["date"])]
    year, month, day = (numbers[place] for place in _ORDERS[order])
    hour, minute, second = (int(header[part] or 0) for part in ("hour", "minute", "second"))
    if header["half"]:
        hour = hour % 12 + (12 if header["half"].lower() == "p" else 0)
    try:
        year += 2000 if year < 100 else 0
        return datetime(year, month, day, hour, minute, second).astimezone()
    except (ValueError, OverflowError, OSError) as error:
        line = header.string.count("\n", 0, header.start()) + 1
        stamp = header[0].strip(f"{_MARKS}[] -")
        raise InvalidInput(f"line {line}: {stamp} is no time, with the {order} first.") from error
