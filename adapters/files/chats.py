"""A pasted chat as turns that a person can check, and then as messages for `listen`."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from itertools import pairwise
from typing import Any

from attrs import evolve, frozen

from stilltrue.adapters.files.exported import Conversation, Notes
from stilltrue.adapters.files.people import (
    UNSEEN_QUESTION,
    Post,
    is_possible,
    own_messages,
    plain_name,
)
from stilltrue.adapters.files.stamps import times_of
from stilltrue.adapters.files.text import with_plain_newlines
from stilltrue.adapters.readers.english.transcripts import find_transcript, messengers, names
from stilltrue.adapters.readers.english.transcripts.labels import Label, Transcript
from stilltrue.application.messages import Message, messages_of
from stilltrue.domain.errors import InvalidInput

UNLABELLED = "unlabelled"
"""The speaker of text that stands under no label."""
UNRECOGNISED = (
    "The layout isn't recognised, so there is no telling who said what. "
    'Start each turn with "User:" or "Assistant:".'
)
_JSON = re.compile(r'\s*(?:```\w*\s*)?(?:\{|\[\s*[]["{]|\Z)')
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # A terminal's log has these around its labels.
_SHOWN = 10
_TITLE = 30
"""The most words that may stand above a chat whose labels are only names."""


@frozen
class Turn:
    """What one speaker says. With a `name`, its memories have that as their speaker."""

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
    month first, and while there is one, no turn has a time. A chat that is `among_people` was not
    with an assistant, so it gives an assistant no orders.
    """

    layout: str | None
    turns: tuple[Turn, ...]
    notices: tuple[str, ...] = ()
    unclear_date: str | None = None
    among_people: bool = False

    def arguments(self) -> dict[str, Any]:
        """The arguments with which `listen` hears this chat."""
        orders = not self.among_people
        return {"messages": self.messages(), "forget": orders, "instructions": orders}

    def messages(self, notes: Notes | None = None) -> list[Message]:
        """The user's turns, and an assistant's as context. `notes` counts what is left out."""
        if not any(turn.is_users for turn in self.turns):
            if not self.layout:
                hint = f'If it is all the user\'s own words, name "{UNLABELLED}" as the user.'
                raise InvalidInput(f"{UNRECOGNISED} {hint}")
            raise InvalidInput(
                f"Name the user: the speakers are {_listed(self.turns)}. "
                "A command takes --user NAME."
            )
        if self.unclear_date:
            raise InvalidInput(
                f"Has {self.unclear_date} its day or its month first? "
                "A command takes --day-first or --month-first."
            )
        if self.among_people:
            posts = (
                (Post((x.speaker,), x.text, x.at, x.id, x.name), x.is_users) for x in self.turns
            )
            dated = any(turn.at for turn in self.turns)
            return own_messages(posts, Notes() if notes is None else notes, dated=dated)
        return messages_of(
            Message("user" if x.is_users else "assistant", x.text, x.name, x.at, x.id)
            for x in self.turns
        )


def read_chat(text: str, *, users: Iterable[str] = (), day_first: bool | None = None) -> Chat:
    """Read a chat that is plain text, such as a copy of ChatGPT's page or WhatsApp's export.

    `users` are the speakers whose turns are heard. By default that is whoever is labelled as the
    user, or the only person who speaks. In WhatsApp and Slack, nobody is.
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
    # A messenger's only writer may be the other person. Whoever is named there is the user.
    is_messenger = found.layout in (messengers.WHATSAPP, messengers.SLACK)
    heard = set() if is_messenger else _default_users(labels)
    times, unclear = times_of(labels, text, day_first)
    turns = tuple(
        Turn(
            speaker=label.speaker,
            text=words,
            is_users=plain_name(label.speaker) in heard,
            name=label.speaker
            if label.side in ("person", "assistant") and not is_messenger
            else None,
            at=at,
        )
        for (label, words), at in zip(said, times, strict=True)
    )
    has_names = found.layout == names.LAYOUT and any(x.side == "person" for x in labels)
    notices = _notices(text, found, turns)
    chat = Chat(found.layout or None, turns, notices, unclear, is_messenger or has_names)
    return with_users([chat], [users] if isinstance(users, str) else list(users))[0]


def with_users(chats: Sequence[Chat], users: Sequence[str]) -> list[Chat]:
    """The chats with only these speakers heard, if any are named. Each must speak in some chat."""
    if not users:
        return list(chats)
    turns = [turn for chat in chats for turn in chat.turns]
    speakers = {turn.speaker for turn in turns}
    for user in users:
        if plain_name(user) not in map(plain_name, speakers):
            raise InvalidInput(f"Nobody is called {user!r:.60}: the speakers are {_listed(turns)}.")
    named = set(map(plain_name, users))
    heard = {speaker for speaker in speakers if plain_name(speaker) in named}
    return [
        with_turns(chat, [number for number, x in enumerate(chat.turns) if x.speaker in heard])
        for chat in chats
    ]


def with_turns(chat: Chat, numbers: Iterable[int]) -> Chat:
    """The chat with only these turns heard. The first turn is number 0."""
    heard = set(numbers)
    if unknown := heard.difference(range(len(chat.turns))):
        raise InvalidInput(f"The chat has no turn {min(unknown)}. Its first turn is number 0.")
    turns = (evolve(turn, is_users=number in heard) for number, turn in enumerate(chat.turns))
    return evolve(chat, turns=tuple(turns))


def is_json(text: str, name: str) -> bool:
    """Whether a text is meant as JSON, going by its start or by its file's name."""
    return bool(_JSON.match(text)) or name.lower().endswith((".json", ".jsonl", ".ndjson"))


def chat_of(conversation: Conversation) -> Chat:
    """The chat that a conversation holds, whose roles say who the user is."""
    messages = conversation.messages
    turns = (
        Turn(x.name or x.role, x.text, x.role == "user", x.name, x.at, x.id)
        for x in messages
        if x.text.strip() and x.text != UNSEEN_QUESTION
    )
    unknown = sum(message.role == "unknown" for message in messages)
    notices = [f"Messages of an unknown kind are left out: {unknown:,}."] if unknown else []
    layout = "An export among people" if conversation.among_people else "JSON"
    return Chat(layout, tuple(turns), tuple(notices), among_people=conversation.among_people)


def _is_prose(text: str, found: Transcript) -> bool:
    """Whether some lines of `Name: words` only lie within a text, which they don't divide."""
    if found.layout != names.LAYOUT:
        return False
    return len(text[: found.labels[0].start].split()) > _TITLE


def _listed(turns: Sequence[Turn]) -> str:
    each = [f'"{name}"' for name in dict.fromkeys(turn.speaker for turn in turns)]
    more = f" and {len(each) - _SHOWN:,} more" if len(each) > _SHOWN else ""
    return (", ".join(each[:_SHOWN]) or "none") + more


def _default_users(labels: Sequence[Label]) -> set[str]:
    people = {plain_name(x.speaker) for x in labels if x.side in ("user", "person")}
    if len(people) == 1:
        return people
    # Where an assistant talks with several people, "You" may be a part in a script that it wrote.
    assisted = any(label.side == "assistant" for label in labels)
    return set() if assisted else {plain_name(x.speaker) for x in labels if x.side == "user"}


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
    if turns and turns[0].speaker == UNLABELLED:
        notices.append(
            f'The text before the first label is heard only if "{UNLABELLED}" is the user.'
        )
    if any(turn.at for turn in turns) and (
        lost := sum(x.speaker != UNLABELLED and not is_possible(x.at) for x in turns)
    ):
        notices.append(f"Turns that are never heard, as undated or dated in the future: {lost:,}.")
    return tuple(notices)
