"""A conversation as raw turns, with the questions that should be answered from it."""

from datetime import datetime, timedelta
from typing import NamedTuple

TURN_GAP = timedelta(seconds=1)
"""The sources date only their sessions. Turns are this far apart, so that they have an order."""
ASKED_AFTER = timedelta(days=1)
"""How long after the last turn a question is asked, where the source gives no time."""


class Turn(NamedTuple):
    """`speaker` is a name where several people talk, and `role` is "user" or "assistant"."""

    id: str
    session: str
    speaker: str | None
    role: str
    text: str
    at: datetime


class Change(NamedTuple):
    """The turn `told` gives one of the `old` numbers, and the turn `updated` one of the `new`."""

    told: str
    updated: str
    old: frozenset[str]
    new: frozenset[str]


class Question(NamedTuple):
    """`answering` has the ids of the turns that hold the answer. A few questions name none."""

    text: str
    kind: str
    answer: str
    answering: tuple[str, ...]
    asked: datetime
    change: Change | None = None


class Conversation(NamedTuple):
    """`name` is unique among all the sets, and can be a file's name."""

    name: str
    turns: list[Turn]
    questions: list[Question]


def time_asked(turns: list[Turn]) -> datetime:
    """When a question is asked that has no time of its own."""
    return max(turn.at for turn in turns) + ASKED_AFTER
