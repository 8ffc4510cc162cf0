"""The conversations in a file of messages, or in an export of ChatGPT's or Claude's."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, date, datetime, time
from io import BytesIO
from typing import Any

from attrs import frozen

from stilltrue.adapters.files.chats import Chat, chat_of, is_json, read_chat
from stilltrue.adapters.files.parsing import parse_said
from stilltrue.adapters.files.rows import MAX_BYTES
from stilltrue.adapters.files.text import (
    MIB,
    decode,
    name_of,
    parse_json,
    read_bytes,
    with_plain_newlines,
)
from stilltrue.application.inputs import checked_name
from stilltrue.application.messages import TIMES, Message, messages_of
from stilltrue.domain.errors import InvalidInput

_MEMBER = re.compile(r"(?:.*/)?conversations(?:-\d+)?\.json")  # A large export comes in parts.
_FENCED = re.compile(r"(\s*)```\w* *(\n.*\n)```\s*", re.S)
_SECOND_LINE = re.compile(r"\s*(?:\{.*\}|\[.*\])[ \t]*\n\s*[{\[]")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:.]+(?:Z|[-+][\d:]+)?)?|")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")

_Object = dict[str, Any]


@frozen
class Conversation:
    """One conversation from a file. `key` is the id that the file gives it, if any."""

    key: str | None
    messages: list[Message]


def read_conversations(
    path: str,
    encoding: str = "utf-8",
    *,
    users: Sequence[str] = (),
    day_first: bool | None = None,
    tell: Callable[[str], object] = lambda notice: None,
) -> list[Conversation]:
    """Every conversation, oldest first. One bad message refuses them all.

    The last three arguments are for a chat in plain text. `tell` gets its notices.
    """
    found: list[Conversation] = []
    for name, data in _files(path):
        text, _ = decode(data, name, encoding)
        if not is_json(text, name):
            chat = read_chat(text, users=users, day_first=day_first)
            found.append(Conversation(None, chat.messages()))
            for notice in chat.notices:
                tell(notice)
            continue
        found += [each for each in _conversations(_items(text, name), name) if each.messages]
    if not found:
        raise InvalidInput(f"{name_of(path)} has no messages.")
    return sorted(found, key=_began)


def read_chats(
    path: str, encoding: str, *, users: Sequence[str], day_first: bool | None
) -> list[Chat]:
    """How each conversation in a file is read, for a person to check."""
    texts = ((decode(data, name, encoding)[0], name) for name, data in _files(path))
    return [x for text, name in texts for x in chats_in(text, name, users, day_first)]


def chats_in(text: str, name: str, users: Sequence[str], day_first: bool | None) -> list[Chat]:
    """How each conversation in a text is read, whether it is JSON or plain."""
    if is_json(text, name):
        return [chat_of(each.messages) for each in _conversations(_items(text, name), name)]
    return [read_chat(text, users=users, day_first=day_first)]


def _files(path: str) -> Iterator[tuple[str, bytes]]:
    """The name and bytes of the file, or of each file of conversations in it if it is a zip."""
    data, name = read_bytes(path, MAX_BYTES), name_of(path)
    if not data.startswith(b"PK"):
        yield name, data
        return
    import zipfile
    import zlib

    try:
        archive = zipfile.ZipFile(BytesIO(data))
        members = [each for each in archive.infolist() if _MEMBER.fullmatch(each.filename)]
        if not members:
            raise InvalidInput(f"{name} is an archive with no conversations.json in it.")
        if sum(member.file_size for member in members) > MAX_BYTES:
            raise InvalidInput(f"{name} unpacks to more than {MAX_BYTES / MIB:g} MiB: split it.")
        for member in members:
            with archive.open(member.filename) as stream:
                yield f"{name}, {member.filename}", stream.read(member.file_size)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InvalidInput(f"Can't unpack {name}: {error}.") from error


def _items(text: str, name: str) -> list[Any]:
    """The values of JSON Lines, or of one array."""
    text = with_plain_newlines(text)
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1] + fenced[2]
    if _SECOND_LINE.match(text) or not text.strip():
        lines = enumerate(text.split("\n"), 1)
        return [parse_json(line, name, number) for number, line in lines if line.strip()]
    whole = parse_json(text, name)
    return whole if isinstance(whole, list) else [whole]


def _conversations(items: list[Any], name: str) -> Iterator[Conversation]:
    """The items are either conversations, or the messages of a single one."""
    are_conversations = any(_reader(item) for item in items)
    if not are_conversations:
        items = [{"messages": items}]
    for number, item in enumerate(items, 1):
        place = f"{name}, conversation {number}" if are_conversations else name
        try:
            if not (read := _reader(item)):
                raise InvalidInput('It has no "messages", though others in the file have.')
            yield Conversation(_key(item), read(item))
        except InvalidInput as error:
            raise InvalidInput(f"{place}: {error}") from error
        except (AttributeError, KeyError, TypeError) as error:
            raise InvalidInput(
                f"{place}: This isn't laid out as an export is ({error!r})."
            ) from error


def _key(conversation: _Object) -> str | None:
    for field in ("key", "conversation_id", "uuid", "id"):
        if conversation.get(field) not in (None, ""):
            return checked_name("id", str(conversation[field]))
    return None


def _reader(item: object) -> Callable[[_Object], list[Message]] | None:
    """The function that reads an item's messages, if the item is a conversation."""
    readers = {"mapping": _chatgpt, "chat_messages": _claude, "messages": _plain}
    for field, reader in readers.items():
        if isinstance(item, dict) and field in item:
            return reader
    return None


def _plain(conversation: _Object) -> list[Message]:
    messages = conversation["messages"]
    if isinstance(messages, list):
        messages = [_dated(message) for message in messages]
    return messages_of(messages)


def _dated(message: object) -> object:
    """The message with its times parsed. ISO times are left for `messages_of`, which is quicker."""
    if not isinstance(message, dict):
        return message
    times = ((key, message[key]) for key in TIMES if isinstance(message.get(key), str))
    return message | {key: parse_said(at) for key, at in times if not _ISO.fullmatch(at)}


def _chatgpt(conversation: _Object) -> list[Message]:
    nodes = conversation["mapping"] or {}
    turns = []
    leaf = conversation.get("current_node") or next(reversed(nodes), None)
    for node in _branch(nodes, leaf, "parent"):
        message = node.get("message") or {}
        content, metadata = message.get("content") or {}, message.get("metadata") or {}
        if (
            content.get("content_type") in ("text", "multimodal_text")
            and message.get("recipient") in ("all", None)
            and not metadata.get("is_visually_hidden_from_conversation")
            and not metadata.get("is_user_system_message")
        ):
            texts = [_text_of(part) for part in content.get("parts") or []]
            turns.append((message["author"]["role"], texts, message.get("create_time")))
    return _exported(turns, conversation.get("create_time"))


def _text_of(part: Any) -> Any:
    """The words of one part of a ChatGPT message, typed or spoken. An image has none."""
    if isinstance(part, dict):
        return part.get("text") if part.get("content_type") == "audio_transcription" else None
    return part


def _claude(conversation: _Object) -> list[Message]:
    messages = conversation["chat_messages"] or []
    turns = []
    if messages and all(message.get("parent_message_uuid") for message in messages[1:]):
        leaf = conversation.get("current_leaf_message_uuid") or messages[-1].get("uuid")
        messages = _branch(
            {each.get("uuid"): each for each in messages}, leaf, "parent_message_uuid"
        )
    for message in messages:
        parts = message.get("content") or [{"type": "text", "text": message.get("text")}]
        texts = [part.get("text") for part in parts if part.get("type") in ("text", "voice_note")]
        turns.append((message["sender"], texts, message.get("created_at")))
    return _exported(turns, conversation.get("created_at"))


def _branch(nodes: dict[Any, _Object], leaf: object, parent: str) -> list[_Object]:
    """The messages from the root to a leaf. Other branches hold what was edited or regenerated."""
    if nodes and leaf not in nodes:
        raise InvalidInput(f"Its last message, {leaf!r:.60}, is missing.")
    found = []
    while leaf in nodes:
        found.append(nodes.pop(leaf))  # Removing it ends the walk even if the parents form a loop.
        leaf = found[-1].get(parent)
    return found[::-1]


def _exported(turns: list[tuple[Any, list[Any], Any]], at: object) -> list[Message]:
    """The messages for an export's turns, each of which is a role, some texts and a time.

    Nobody can mend an export, so a NUL or half a character in one is replaced, not refused.
    """
    found = []
    for role, texts, said in turns:
        text = "\n\n".join(filter(None, texts))
        at = said or at  # A turn with no time has that of the one before.
        if role in ("user", "human", "assistant") and text.strip():
            found.append({"role": role, "content": _UNSTORABLE.sub("\ufffd", text), "at": at})
    return messages_of(found)


def _began(conversation: Conversation) -> datetime:
    """When a conversation began. One with no time counts as said now, so it sorts last."""
    at = next((message.at for message in conversation.messages if message.at), date.max)
    return at if isinstance(at, datetime) else datetime.combine(at, time(), UTC)
