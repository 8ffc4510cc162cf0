"""A pasted chat as turns that a person can check, and then as messages for `listen`."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime
from itertools import pairwise
from unicodedata import normalize

from attrs import frozen
from dateutil.parser import parse

from stilltrue.adapters.files.text import with_plain_newlines
from stilltrue.adapters.readers.english.transcripts import find_transcript, names
from stilltrue.adapters.readers.english.transcripts.labels import Label, Transcript
from stilltrue.application.messages import Message, messages_of
from stilltrue.domain.errors import InvalidInput

UNLABELLED = "unlabelled"
"""The speaker of text that stands under no label."""
UNRECOGNISED = (
    "The layout isn't recognised, so there is no telling who said what. "
    'Start each turn with "User:" or "Assistant:".'
)
_DATE = re.compile(r"(?<![\d:.])(\d{1,4})([./-])(\d\d?)\2(\d{1,4})\.?(?=,|\s|$)")
_JSON = re.compile(r'\s*(?:```\w*\s*)?(?:\{|\[\s*[]["{]|\Z)')
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # A terminal's log has these around its labels.
_SHOWN = 10
_TITLE = 30
"""The most words that may stand above a chat whose labels are only names."""


@frozen
class Turn:
    """What one speaker says. `name` is set unless the speaker is only "You" or "User"."""

    speaker: str
    text: str
    is_users: bool
    name: str | None = None
    at: datetime | date | None = None
    id: str | None = None


@frozen
class Chat:
    """How a text was read. With no `layout`, it wasn't recognised, and is one unlabelled turn.

    `notices` say what a person should check. `unclear_date` is a date that may have its day or its
    month first, and while there is one, no turn has a time.
    """

    layout: str | None
    turns: tuple[Turn, ...]
    notices: tuple[str, ...] = ()
    unclear_date: str | None = None

    def messages(self) -> list[Message]:
        """The turns for `listen`. Anyone else's only show what the user replies to."""
        if not any(turn.is_users for turn in self.turns):
            if not self.layout:
                hint = f'If it is all the user\'s own words, name "{UNLABELLED}" as the user.'
                raise InvalidInput(f"{UNRECOGNISED} {hint}")
            raise InvalidInput(f"Name the user: the speakers are {_listed(self.turns)}.")
        if self.unclear_date:
            raise InvalidInput(
                f"Has {self.unclear_date} its day or its month first? "
                "A command takes --day-first or --month-first."
            )
        return messages_of(
            Message("user" if x.is_users else "assistant", x.text, x.name, x.at, x.id)
            for x in self.turns
        )


def read_chat(text: str, *, users: Iterable[str] = (), day_first: bool | None = None) -> Chat:
    """Read a chat that is plain text, such as a copy of ChatGPT's page or WhatsApp's export.

    `users` are the speakers whose turns are heard. By default that is whoever is labelled as the
    user, or the only person who speaks. Among several people, nobody is.
    """
    text = _COLOUR.sub("", with_plain_newlines(text).lstrip("\ufeff"))
    text = "\n".join(line.rstrip() for line in text.split("\n"))
    found = find_transcript(text)
    if not found or _is_prose(text, found):
        found = Transcript("", [])
    labels = list(found.labels)
    if not labels or labels[0].start:
        labels.insert(0, Label(UNLABELLED, "nobody", 0, 0))
    ends = [*(label.start for label in labels[1:]), len(text)]
    said = [
        (label, words)
        for label, end in zip(labels, ends, strict=True)
        if label.speaker and (words := found.tidy(text[label.end : end]))
    ]
    labels = [label for label, _ in said]
    named = {_folded(name) for name in ([users] if isinstance(users, str) else users)}
    heard = named or _default_users(labels)
    times, unclear = _times([label.time for label in labels], day_first)
    turns = tuple(
        Turn(
            speaker=label.speaker,
            text=words,
            is_users=_folded(label.speaker) in heard,
            name=label.speaker if label.side in ("person", "assistant") else None,
            at=at,
        )
        for (label, words), at in zip(said, times, strict=True)
    )
    if unknown := named - {_folded(turn.speaker) for turn in turns}:
        raise InvalidInput(f"Nobody is called {min(unknown)!r}: the speakers are {_listed(turns)}.")
    return Chat(found.layout or None, turns, _notices(text, found, turns), unclear)


def is_json(text: str, name: str) -> bool:
    """Whether a text is meant as JSON, going by its start or by its file's name."""
    return bool(_JSON.match(text)) or name.lower().endswith((".json", ".jsonl", ".ndjson"))


def chat_of(messages: Sequence[Message]) -> Chat:
    """The chat that some messages hold, whose roles say who the user is."""
    turns = (
        Turn(x.name or x.role, x.text, x.role == "user", x.name, x.at, x.id)
        for x in messages
        if x.text.strip()
    )
    unknown = sum(message.role == "unknown" for message in messages)
    notices = [f"Messages of an unknown kind are left out: {unknown:,}."] if unknown else []
    return Chat("JSON", tuple(turns), tuple(notices))


def _is_prose(text: str, found: Transcript) -> bool:
    """Whether some lines of `Name: words` only lie within a text, which they don't divide."""
    if found.layout != names.LAYOUT:
        return False
    return len(text[: found.labels[0].start].split()) > _TITLE


def _folded(name: str) -> str:
    return " ".join(normalize("NFKC", name).casefold().split())


def _listed(turns: Sequence[Turn]) -> str:
    each = [f'"{name}"' for name in dict.fromkeys(turn.speaker for turn in turns)]
    more = f" and {len(each) - _SHOWN:,} more" if len(each) > _SHOWN else ""
    return (", ".join(each[:_SHOWN]) or "none") + more


def _default_users(labels: Sequence[Label]) -> set[str]:
    people = {_folded(x.speaker) for x in labels if x.side in ("user", "person")}
    if len(people) == 1:
        return people
    # Where an assistant talks with several people, "You" may be a part in a script that it wrote.
    assisted = any(label.side == "assistant" for label in labels)
    return set() if assisted else {_folded(x.speaker) for x in labels if x.side == "user"}


def _notices(text: str, found: Transcript, turns: Sequence[Turn]) -> tuple[str, ...]:
    if not found.layout:
        return (UNRECOGNISED,)
    notices = []
    for label in found.doubts[:_SHOWN]:
        number = text.count("\n", 0, label.start) + 1
        notices.append(
            f'"{label.speaker}" on line {number:,} is taken to be inside the assistant\'s turn.'
        )
    sides = [label.side for label in found.labels]
    if "person" not in sides and (gaps := sum(a == b == "assistant" for a, b in pairwise(sides))):
        notices.append(
            f"Replies that follow no turn of the user's: {gaps:,}. "
            "If the copy lost a label, add it, or those words are not heard."
        )
    if turns and turns[0].speaker == UNLABELLED and not turns[0].is_users:
        notices.append("The text before the first label is not taken to be the user's.")
    return tuple(notices)


def _times(
    stamps: Sequence[str], day_first: bool | None
) -> tuple[list[datetime | None], str | None]:
    """The time of each stamp that has a year, in UTC, or else a date whose order is unclear.

    One chat writes all its dates alike, so any that can be read in only one way settles the rest.
    Dates with points have the day first wherever they are used.
    """
    dates = [_DATE.search(stamp) for stamp in stamps]
    year_last = [x for x in dates if x and len(x[1]) <= 2]
    if day_first is None:
        if any(int(x[1]) > 12 or x[2] == "." for x in year_last):
            day_first = True
        elif not any(int(x[3]) > 12 for x in year_last):
            for x in year_last:
                if int(x[1]) != int(x[3]):
                    return [None] * len(stamps), x[0]
    now = datetime.now(UTC)
    # A stamp names no zone, so one from the last few hours may seem to be in the future.
    times = (x and _time(x, day_first=bool(day_first)) for x in dates)
    return [at and min(at, now) for at in times], None


def _time(found: re.Match[str], *, day_first: bool) -> datetime:
    first, second, third = int(found[1]), int(found[3]), int(found[4])
    if len(found[1]) > 2:
        year, month, day = first, second, third
    else:
        year = third if third > 99 else 2000 + third
        month, day = (second, first) if day_first else (first, second)
    clock = re.sub(r"(?<=\d)\.(?=\d)", ":", found.string.replace(found[0], "", 1))
    try:
        midnight = datetime(year, month, day, tzinfo=UTC)
        return parse(re.sub(r"[\s.,]", "", clock), default=midnight)
    except ValueError as error:
        order = "day" if day_first else "month"
        raise InvalidInput(f"Can't read {found.string!r} as a time, {order} first.") from error
