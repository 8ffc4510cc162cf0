"""What the readers of exports share: a conversation, and a count of what was left out."""

import re
from collections import Counter
from typing import Any

from attrs import frozen

from stilltrue.application.messages import Message, messages_of

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")

Notes = Counter[str]
"""How often each thing happened that the user should be told of, by its description."""

Turn = tuple[Any, list[Any], Any]
"""A turn as an assistant's export has it: a role, some texts and a time."""


@frozen
class Conversation:
    """One conversation from a file. `key` is the id that the file gives it, if any.

    One that is `among_people` was not with an assistant, so it gives an assistant no orders.
    """

    key: str | None
    messages: list[Message]
    among_people: bool = False


def storable(text: str) -> str:
    """Nobody can mend an export, so a NUL or half a character in one is replaced, not refused."""
    return _UNSTORABLE.sub("\ufffd", text)


def messages_from(turns: list[Turn], at: object) -> list[Message]:
    """The user's and the assistant's messages, of a conversation that began `at`."""
    found = []
    for role, texts, said in turns:
        text = "\n\n".join(filter(None, texts))
        at = said or at  # A turn with no time has that of the one before.
        if role in ("user", "human", "assistant") and text.strip():
            found.append({"role": role, "content": storable(text), "at": at})
    return messages_of(found)
