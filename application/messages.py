"""A conversation's messages, from the shapes in which chat clients hold them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, date, datetime
from itertools import islice
from typing import Any, Literal
from uuid import UUID

from attrs import asdict, frozen

from stilltrue.application.inputs import checked_name, checked_said, checked_text
from stilltrue.domain.errors import InvalidInput

MAX_MESSAGES = 100_000
MAX_MESSAGE = 1_000_000

Role = Literal["user", "assistant", "other", "unknown"]

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model"), "assistant"),
    **dict.fromkeys(("system", "developer", "tool", "function", "remove", "other"), "other"),
}
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_TEXT_PARTS = ("text", "input_text", "output_text")
TIMES = ("at", "time", "timestamp", "created_at")
_MILLISECONDS = 10**11  # As seconds, this is past the year 5000.


@frozen
class Message:
    """One turn. Only the user's and the assistant's have text, which may be empty.

    The role is "unknown" for an item of a kind that we don't know, if it seems to hold words.
    """

    role: Role
    text: str
    name: str | None = None
    at: date | datetime | None = None
    id: str | None = None


def messages_of(messages: object) -> list[Message]:
    """Read a list of messages, or a lone one. A bad message of the user's refuses them all."""
    if isinstance(messages, Iterator):
        messages = list(islice(messages, MAX_MESSAGES + 1))
    if not isinstance(messages, Sequence) or isinstance(messages, str | bytes) or _pair(messages):
        messages = [messages]
    if len(messages) > MAX_MESSAGES:
        raise InvalidInput(f"There are too many messages; the limit is {MAX_MESSAGES:,}.")
    found: list[Message] = []
    try:
        for message in messages:
            found.append(_message(message))
    except InvalidInput as error:
        raise InvalidInput(f"Message {len(found) + 1}: {error}") from error
    return found


def _pair(value: object) -> bool:
    return isinstance(value, tuple | list) and len(value) == 2 and isinstance(value[0], str)


def _fields(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else getattr(value, "__dict__", {})


def _message(message: Any) -> Message:
    if isinstance(message, Message):
        if message.role == "unknown":
            return message
        fields: Mapping[str, Any] = {**asdict(message, recurse=False), "content": message.text}
    elif _pair(message):
        fields = {"role": message[0], "content": message[1]}
    else:
        fields = _fields(message)
    if "content" not in fields:  # LangChain's two stored forms keep the message one level down.
        fields = {**fields, **_fields(fields.get("data") or fields.get("kwargs"))}
    role = _role(fields, message)
    if role == "user":
        return _users(fields)
    return Message(role, _as_context(fields.get("content")) if role == "assistant" else "")


def _users(fields: Mapping[str, Any]) -> Message:
    if "content" not in fields:
        raise InvalidInput('It has no "content".')
    content, name, id = fields["content"], fields.get("name"), fields.get("id")
    text = "" if content is None else _text(content)
    if not text and isinstance(content, list) and "tool_result" in map(_kind, content):
        return Message("other", "")
    if text.strip() or len(text) > MAX_MESSAGE:
        checked_text("content", text, MAX_MESSAGE)
    at = next((fields[key] for key in TIMES if fields.get(key) not in (None, "")), None)
    named = isinstance(id, str | int | UUID) and str(id).strip()
    return Message(
        role="user",
        text=text,
        name=checked_name("name", name) if name else None,
        at=_time(at),
        id=checked_name("id", str(id)) if named else None,
    )


def _as_context(content: object) -> str:
    """The text of an assistant's message, or "" if it is malformed.

    It only helps to read the user's words, so no fault in it may refuse a whole history.
    """
    try:
        text = "" if content is None else _text(content)
    except InvalidInput:
        return ""
    return _UNSTORABLE.sub("\ufffd", text[-MAX_MESSAGE:])


def _role(fields: Mapping[str, Any], message: object) -> Role:
    said = fields.get("role") or fields.get("type")
    if not isinstance(said, str) or said == "message":
        what = 'It has no "role"' if fields else f"This {type(message).__name__} is no message"
        raise InvalidInput(f'{what}. Write it like {{"role": "user", "content": "Hello"}}.')
    if role := _ROLES.get(said.strip().lower().removesuffix("messagechunk")):
        return role
    has_words = "text" in fields or isinstance(fields.get("content"), str)
    if fields.get("role") or (has_words and re.search("user|human", said, re.IGNORECASE)):
        raise InvalidInput(f"Unknown role {said!r:.40}; use user, assistant, system or tool.")
    # Clients keep adding kinds of item, such as `function_call`. None is the user's own turn.
    return "unknown" if has_words else "other"


def _kind(part: object) -> object:
    fields = _fields(part)
    return fields.get("type", "text" if "text" in fields else None)


def _text(content: object) -> str:
    if isinstance(content, str):
        return content
    if not isinstance(content, list | tuple):
        kind = type(content).__name__
        raise InvalidInput(f"The content must be text or a list of parts, not {kind}.")
    texts = []
    for number, part in enumerate(content, 1):
        if isinstance(part, str):
            texts.append(part)
        elif not _fields(part):
            raise InvalidInput(f"Part {number} of the content is neither text nor an object.")
        elif _kind(part) in _TEXT_PARTS:
            if not isinstance(text := _fields(part).get("text"), str):
                raise InvalidInput(f'Part {number} of the content has no "text".')
            texts.append(text)
    return "\n\n".join(filter(None, texts))


def _time(value: Any) -> date | None:
    """Parse a message's time, from ISO 8601 or a Unix time. A string with no offset is in UTC."""
    try:
        if isinstance(value, str):
            value = value.strip()
            if re.fullmatch(r"\d{9,13}(?:\.\d+)?", value):  # Unix seconds or milliseconds.
                value = float(value)
        if isinstance(value, str) and len(value) <= len("2026-03-31"):
            value = date.fromisoformat(value)
        elif isinstance(value, str):
            value = datetime.fromisoformat(value)
            value = value.replace(tzinfo=value.tzinfo or UTC)
        elif isinstance(value, int | float) and not isinstance(value, bool):
            value = datetime.fromtimestamp(value / 1000 if value > _MILLISECONDS else value, UTC)
    except (ValueError, OverflowError, OSError) as error:
        hint = "write it like 2026-03-31 or 2026-03-31T14:00+01:00, or in Unix seconds"
        raise InvalidInput(f"Can't read {value!r:.60} as a time: {hint}.") from error
    return checked_said(value)
