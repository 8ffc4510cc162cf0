"""The conversations in a copied chat, a file of messages or an export: which reader it goes to."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, date, datetime, time
from functools import partial
from io import BytesIO
from typing import Any

import webencodings
from attrs import evolve, frozen

from stilltrue.adapters.files import mail, slack
from stilltrue.adapters.files.archives import File, Unpacker, refuse_if_larger
from stilltrue.adapters.files.assistants import CustomInstructions, chatgpt, claude
from stilltrue.adapters.files.chats import Chat, chat_of, is_json, read_chat, with_users
from stilltrue.adapters.files.exported import Conversation, Notes, storable
from stilltrue.adapters.files.parsing import parse_said
from stilltrue.adapters.files.people import Thread, conversations_of
from stilltrue.adapters.files.rows import MAX_BYTES
from stilltrue.adapters.files.text import decode, name_of, parse_json, with_plain_newlines
from stilltrue.adapters.readers.english.transcripts.messengers import starts_as_whatsapp
from stilltrue.application.inputs import checked_name
from stilltrue.application.messages import TIMES, Message, messages_of
from stilltrue.domain.errors import InvalidInput

_MEMBER = re.compile(r"(?:.*/)?conversations(?:-\d+)?\.json")  # A large export comes in parts.
_FENCED = re.compile(r"(\s*)```\w* *(\n.*\n)```\s*", re.S)
_SECOND_LINE = re.compile(r"\s*(?:\{.*\}|\[.*\])[ \t]*\n\s*[{\[]")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:.]+(?:Z|[-+][\d:]+)?)?|")
_OPENING = 65_536
"""How many bytes of a file are looked at to tell what it is."""

_Object = dict[str, Any]
_Found = Sequence[Conversation | Chat]
"""Plain text gives a `Chat`, which can be shown before it is known who the user is."""


def read_conversations(
    path: str,
    encoding: str = "utf-8",
    *,
    users: Sequence[str] = (),
    day_first: bool | None = None,
    tell: Callable[[str], None] = lambda line: None,
) -> list[Conversation]:
    """Every conversation, oldest first. `tell` is given a line for each thing that was left out.

    In chats or mail among people, only the user is heard, by any name in `users`.
    """
    notes, found = Notes(), list[Conversation]()
    for each in _read(path, encoding, users, day_first, notes):
        if isinstance(each, Conversation):
            found.append(each)
        # Of the several chats in an export, the user may have written in only some.
        elif not users or any(turn.is_users for turn in each.turns):
            found.append(Conversation(None, each.messages(notes), each.among_people))
            for notice in each.notices:
                tell(notice)
    for line in _lines(notes):
        tell(line)
    if not (found := [each for each in found if each.messages]):
        raise InvalidInput(f"{name_of(path)} has no messages to hear.")
    return sorted(found, key=_began)


def read_chats(
    path: str,
    encoding: str,
    *,
    users: Sequence[str],
    day_first: bool | None,
    tell: Callable[[str], None],
) -> list[Chat]:
    """How `read_conversations` reads each conversation, for a person to check."""
    notes = Notes()
    found = _as_chats(_read(path, encoding, users, day_first, notes))
    for line in _lines(notes):
        tell(line)
    return found


def chat_in(text: str, users: Sequence[str], day_first: bool | None) -> Chat:
    """How a pasted text is read, whether it is JSON or plain. It must hold one conversation."""
    name, data, notes = "The chat", storable(text).encode(), Notes()
    with Unpacker(name) as unpacker:
        export = _Export(unpacker, name, "utf-8", users, day_first, notes)
        found = _as_chats(export.json_or_text(File(name, "", len(data), partial(BytesIO, data))))
    if not found:
        raise InvalidInput(f"{name} has no messages to hear.")
    if len(found) > 1:
        raise InvalidInput("This holds several conversations: use `stilltrue listen FILE`.")
    return evolve(found[0], notices=(*found[0].notices, *_lines(notes)))


def _read(
    path: str, encoding: str, users: Sequence[str], day_first: bool | None, notes: Notes
) -> _Found:
    with Unpacker(path) as unpacker:
        return _Export(unpacker, name_of(path), encoding, users, day_first, notes).conversations()


def _as_chats(found: _Found) -> list[Chat]:
    return [
        x if isinstance(x, Chat) else chat_of(x) for x in found if isinstance(x, Chat) or x.messages
    ]


def _lines(notes: Notes) -> list[str]:
    return [f"{what}: {count:,}." for what, count in (+notes).items()]


@frozen
class _Export:
    """One file, zip or folder, with the options for reading it."""

    _unpacker: Unpacker
    _name: str
    _encoding: str
    _users: Sequence[str]
    _day_first: bool | None
    _notes: Notes

    def conversations(self) -> _Found:
        file = self._unpacker.lone_file()
        if file and file.read(2) != b"PK":
            opening = _opening(file)
            if mail.is_mbox(opening) or mail.is_mail(opening):
                return self._mail([file])
            return self.json_or_text(file)
        for files in self._unpacker.layers(file):
            if (found := self._in_archive(files)) is not None:
                return found
        raise InvalidInput(
            f"{self._name} holds no conversations.json, and no export of Slack, WhatsApp or mail."
        )

    def json_or_text(self, file: File) -> _Found:
        return (
            self._json([file])
            if is_json(_opening(file, self._encoding), file.name)
            else self._texts([file])
        )

    def _in_archive(self, files: list[File]) -> _Found | None:
        """Read the first kind of export that these files hold. The rest are its attachments."""
        if parts := [each for each in files if _MEMBER.fullmatch(each.path)]:
            depth = min(each.path.count("/") for each in parts)
            return self._json([each for each in parts if each.path.count("/") == depth])
        lists = [each for each in files if slack.LISTS.fullmatch(each.path)]
        if lists and (days := [each for each in files if slack.DAY.fullmatch(each.path)]):
            refuse_if_larger([*lists, *days], MAX_BYTES, self._name)
            return self._among_people(slack.slack([*lists, *days], self._items))
        texts = (each for each in files if each.path.lower().endswith(".txt"))
        if chats := [each for each in texts if starts_as_whatsapp(_opening(each))]:
            return self._texts(chats)
        # Apple Mail exports a folder that holds a file named "mbox".
        mails = [
            each
            for each in files
            if each.path.lower().endswith((".eml", ".mbox", "/mbox")) or each.path == "mbox"
        ]
        return self._mail(mails) if mails else None

    def _json(self, files: list[File]) -> list[Conversation]:
        refuse_if_larger(files, MAX_BYTES, self._name)
        found, custom, failures = list[Conversation](), CustomInstructions(), list[InvalidInput]()
        for file in files:
            found += _conversations(self._items(file), file.name, custom, failures, self._notes)
        if failures and not any(each.messages for each in found):
            raise failures[0]
        if failures:
            what = f"Chats left out as malformed (the first is {str(failures[0]).rstrip('.')})"
            self._notes[what] = len(failures)
        return [*found, *custom.conversations(self._notes)]

    def _texts(self, files: list[File]) -> list[Chat]:
        refuse_if_larger(files, MAX_BYTES, self._name)
        chats = []
        for file in files:
            text = self._text(file)
            try:
                chats.append(read_chat(text, day_first=self._day_first))
            except InvalidInput as error:
                raise InvalidInput(f"{file.name}: {error}") from error
        return with_users(chats, self._users)

    def _mail(self, files: list[File]) -> list[Conversation]:
        threads: list[Thread] = []
        for file in files:
            if mail.is_mbox(_opening(file)):
                path = self._unpacker.on_disk(file)
                threads += mail.mbox(path, file.name, self._users, self._notes)
            else:
                with file.open() as stream:
                    threads += mail.eml(stream, self._users, self._notes)
        return self._among_people(threads) if threads else []

    def _among_people(self, threads: list[Thread]) -> list[Conversation]:
        return conversations_of(threads, self._users, self._name, self._notes)

    def _items(self, file: File) -> list[Any]:
        return _items(self._text(file), file.name)

    def _text(self, file: File) -> str:
        return decode(file.read(), file.name, self._encoding)[0]


def _opening(file: File, encoding: str = "utf-8") -> str:
    known = webencodings.lookup(encoding) or "utf-8"
    return webencodings.decode(file.read(_OPENING), known, errors="replace")[0]


def _items(text: str, name: str) -> list[Any]:
    """The values of JSON Lines, or of one array."""
    text = with_plain_newlines(text)
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1] + fenced[2]
    if _SECOND_LINE.match(text) or not text.strip():
        lines = enumerate(text.split("\n"), 1)
        return [parse_json(line, name, number) for number, line in lines if line.strip()]
    whole = parse_json(text, name)
    if isinstance(whole, dict) and isinstance(whole.get("conversations"), list):
        whole = whole["conversations"]
    return whole if isinstance(whole, list) else [whole]


def _conversations(
    items: list[Any],
    name: str,
    custom: CustomInstructions,
    failures: list[InvalidInput],
    notes: Notes,
) -> Iterator[Conversation]:
    """The items are either conversations, or the messages of a single one.

    Nobody can mend an export, so its malformed conversations are added to `failures`. A bad
    message in a file of the user's own making refuses the file.
    """
    are_conversations = any(_reader(item, notes) for item in items)
    if not are_conversations:
        items = [{"messages": items}]
    for number, item in enumerate(items, 1):
        place = f"{name}, conversation {number}" if are_conversations else name
        if not (read := _reader(item, notes)):
            raise InvalidInput(f'{place}: It has no "messages", though others in the file have.')
        try:
            conversation = Conversation(_key(item), read(item))
            custom.add(item)
        except (InvalidInput, AttributeError, KeyError, TypeError) as error:
            odd = f"This isn't laid out as an export is ({error!r:.80})."
            failure = InvalidInput(f"{place}: {error if isinstance(error, InvalidInput) else odd}")
            if read is _plain:
                raise failure from error
            failures.append(failure)
        else:
            yield conversation


def _key(conversation: _Object) -> str | None:
    for field in ("key", "conversation_id", "uuid", "id"):
        if conversation.get(field) not in (None, ""):
            return checked_name("id", str(conversation[field]))
    return None


def _reader(item: object, notes: Notes) -> Callable[[_Object], list[Message]] | None:
    """The function that reads an item's messages, if the item is a conversation."""
    readers: dict[str, Callable[[_Object], list[Message]]] = {
        "mapping": partial(chatgpt, notes=notes),
        "chat_messages": partial(claude, notes=notes),
        "messages": _plain,
    }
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


def _began(conversation: Conversation) -> datetime:
    """When a conversation began. One with no time counts as said now, so it sorts last."""
    at = next((message.at for message in conversation.messages if message.at), date.max)
    return at if isinstance(at, datetime) else datetime.combine(at, time(), UTC)
