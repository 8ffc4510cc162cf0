"""The times of a chat's messages, whose dates don't say whether the day or the month is first."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise

from stilltrue.adapters.readers.english.transcripts.labels import Label
from stilltrue.domain.errors import InvalidInput

_ORDERS = {"day": (2, 1, 0), "month": (2, 0, 1), "year": (0, 1, 2)}
"""By what comes first in a date, the places of its year, month and day."""


def times_of(
    labels: Sequence[Label], text: str, day_first: bool | None
) -> tuple[list[datetime | None], str | None]:
    """The time of each label that has one, or else no times and a date whose order is unclear.

    One chat writes all its dates alike, and lists its messages from the oldest on.
    """
    readings, failures = list[list[datetime | None]](), list[InvalidInput]()
    for order in ["day", "month"] if day_first is None else ["day" if day_first else "month"]:
        try:
            readings.append([_time(label, text, order) for label in labels])
        except InvalidInput as error:
            failures.append(error)
    if not readings:
        raise failures[0]
    first, *others = [each for each in readings if _is_in_order(each)] or readings
    for label, one, other in zip(labels, first, others[0] if others else first, strict=True):
        if label.stamp and one != other:
            return [None] * len(labels), label.stamp.date
    return first, None


def _is_in_order(times: Sequence[datetime | None]) -> bool:
    return all(a.date() <= b.date() for a, b in pairwise(filter(None, times)))


def _time(label: Label, text: str, order: str) -> datetime | None:
    """A phone writes its local time with no zone, so it is taken to be in this machine's."""
    if not (stamp := label.stamp):
        return None
    numbers = re.findall(r"\d+", stamp.date)
    order = "year" if len(numbers[0]) > 2 else order
    year, month, day = (int(numbers[place]) for place in _ORDERS[order])
    try:
        year += 2000 if year < 100 else 0
        return datetime(year, month, day, stamp.hour, stamp.minute, stamp.second).astimezone()
    except (ValueError, OverflowError, OSError) as error:
        line = text.count("\n", 0, label.start) + 1
        written = f"{stamp.date}, {stamp.hour}:{stamp.minute:02}"
        raise InvalidInput(f"Line {line}: {written} is no time, with the {order} first.") from error
