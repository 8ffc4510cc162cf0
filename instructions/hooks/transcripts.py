"""Reads what no prompt's payload says: who wrote the prompt, and what the agent had just said."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum, auto
from itertools import islice, takewhile
from typing import Any, BinaryIO, TypedDict

from stilltrue.domain.values import digest
from stilltrue.instructions.hooks.agents import CLAUDE, CODEX

Row = dict[str, Any]
_BLOCK = 2**16
_ROWS_BACK = 100
"""How many rows before a prompt are searched for the agent's last message."""
_TYPED_TRIGGER = r"user|\w*composer\w*|edit_user_message|remote_(?:ios|android)|goal"
"""The `turn_trigger` values of Codex turns in which every prompt was typed by the user."""
_PROGRAM_TRIGGER = r"(?:automation|ambient|guardian|thread|app_tool)_\w+|memory_consolidation"


class Origin(Enum):
    """Who wrote a prompt, by its transcript. `QUEUED` and `UNRECORDED` mean it can't say yet."""

    TYPED = auto()
    NOT_SAID = auto()
    """A program wrote it, or the user took it back before it was sent."""
    UNKNOWN = auto()
    QUEUED = auto()
    UNRECORDED = auto()


class Trace(TypedDict):
    """The details that find a prompt in a transcript, which had `size` bytes at the hook's call."""

    agent: str
    transcript: str
    size: int
    turn: str
    fingerprint: str


def fingerprint(prompt: str) -> str:
    """A digest of a prompt that is the same in a hook's payload and in the transcript.

    The two write a slash command differently, so only its arguments count.
    """
    if command := re.match(r"(?s)<command-(?:name|message)>.*<command-args>(.*)</", prompt):
        prompt = command[1]
    return digest(ascii(re.sub(r"^\s*/\S+", "", prompt).split()))


def origin_of(trace: Trace) -> Origin:
    """Who wrote a prompt. It is never known for Cursor, which records every prompt alike."""
    read = {CLAUDE.name: _in_claude, CODEX.name: _in_codex}.get(trace["agent"])
    if not (read and trace["transcript"]):
        return Origin.UNKNOWN
    if not os.path.isfile(trace["transcript"]):
        return Origin.UNRECORDED
    try:
        with open(trace["transcript"], "rb") as file:
            return read(file, trace)
    except OSError:
        return Origin.UNKNOWN


def last_message(trace: Trace) -> str:
    """What the agent said last before a prompt. Empty if the user has spoken since, or unknown."""
    if not os.path.isfile(trace["transcript"]):
        return ""
    with suppress(OSError), open(trace["transcript"], "rb") as file:
        for row in islice(_rows_before(file, trace["size"]), _ROWS_BACK):
            if said := agents_words(row):
                return said
            if (typed := users_words(row)) and fingerprint(typed) != trace["fingerprint"]:
                break
    return ""


def agents_words(row: Row) -> str:
    """The text of a row that is the agent's message to the user."""
    if _field(row, "payload", "type") == "task_complete":
        return _text(row["payload"].get("last_agent_message"))
    return _message(row, "assistant", "agent_message")


def users_words(row: Row) -> str:
    """The text of a row that is a prompt."""
    # Codex also files its own context as messages of the user's, but never as this event.
    if "payload" in row and _field(row, "payload", "type") != "user_message":
        return ""
    return _message(row, "user", "user_message")


def _message(row: Row, role: str, codex_event: str) -> str:
    """The text of a row that is this role's message, in any agent's format."""
    if _field(row, "payload", "type") == codex_event:
        return _text(row["payload"].get("message"))
    if _field(row, "payload", "role") == role:
        return _text(row["payload"].get("content"))
    if role in (row.get("type"), row.get("role")) and not (
        row.get("isSidechain") or row.get("isMeta")
    ):
        return _text(_field(row, "message", "content"))
    return ""


def _text(content: object) -> str:
    """A message's text, or its blocks of text together."""
    blocks = [_field(x, "text") for x in content] if isinstance(content, list) else [content]
    return "\n".join(text for text in blocks if isinstance(text, str))


def _in_claude(file: BinaryIO, trace: Trace) -> Origin:
    """Who wrote a prompt, according to Claude Code's transcript.

    A prompt is recorded once its hooks have ended, and a queued one once it is sent. A queued
    prompt's payload has the id of the turn that is running, so prompts are matched by their words.
    """
    waiting = Origin.UNRECORDED
    for row in _rows_after(file, trace["size"]):
        if origin := _claude_record(row, trace):
            return origin
        if row.get("type") == "queue-operation":
            ours = _holds(row.get("content"), trace)
            if ours and row.get("operation") in ("popAll", "popOne"):
                return Origin.NOT_SAID
            # A prompt with an image is queued with no content.
            if row.get("operation") == "enqueue" and (ours or "content" not in row):
                waiting = Origin.QUEUED
    if waiting is Origin.QUEUED:
        return waiting
    unanswered = takewhile(
        lambda row: row.get("type") != "assistant", _rows_before(file, trace["size"])
    )
    return next(filter(None, (_claude_record(row, trace) for row in unanswered)), waiting)


def _claude_record(row: Row, trace: Trace) -> Origin | None:
    """Who wrote the prompt, if this row records it."""
    if _field(row, "attachment", "type") == "queued_command":
        row, content = row["attachment"], row["attachment"].get("prompt")
    else:
        content = _field(row, "message", "content") if row.get("type") == "user" else None
    if not _holds(content, trace):
        return None
    kind, source = _field(row, "origin", "kind"), row.get("promptSource")
    if row.get("isMeta") or source == "system" or kind not in (None, "human", "unclassified"):
        return Origin.NOT_SAID
    return Origin.TYPED if kind == "human" or source == "typed" else Origin.UNKNOWN


def _holds(content: object, trace: Trace) -> bool:
    """Whether a message's text, or its blocks of text together, are the prompt."""
    return bool(text := _text(content)) and fingerprint(text) == trace["fingerprint"]


def _in_codex(file: BinaryIO, trace: Trace) -> Origin:
    """Who wrote a prompt, according to what Codex's transcript says started its turn.

    A prompt that `steers` a turn that is already running may be the user's, whoever started that.
    """
    source = _field(next(_rows_after(file, 0), {}), "payload", "source")
    if _field(source, "subagent") or _field(source, "internal"):
        return Origin.NOT_SAID
    steers = False
    for row in _rows_before(file, trace["size"]):
        event = _field(row, "payload", "type")
        steers = steers or event == "token_count"
        if event == "task_started":
            if origin := _codex_turn(row, trace, steers=steers):
                return origin
            break
    later = (_codex_turn(row, trace, steers=False) for row in _rows_after(file, trace["size"]))
    return next(filter(None, later), Origin.UNRECORDED)


def _codex_turn(row: Row, trace: Trace, *, steers: bool) -> Origin | None:
    """Who wrote the prompt, if this row starts its turn."""
    event = row.get("payload")
    if (_field(event, "type"), _field(event, "turn_id")) != ("task_started", trace["turn"]):
        return None
    trigger = str(_field(event, "turn_attribution", "turn_trigger"))
    if re.fullmatch(_TYPED_TRIGGER, trigger):
        return Origin.TYPED
    if re.fullmatch(_PROGRAM_TRIGGER, trigger) and not steers:
        return Origin.NOT_SAID
    return Origin.UNKNOWN


def _field(value: object, *path: str) -> Any:
    """The value at a path, or `None`. No agent promises its transcript's format."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _rows_after(file: BinaryIO, position: int) -> Iterator[Row]:
    file.seek(position)
    return _parsed(file)


def _rows_before(file: BinaryIO, position: int) -> Iterator[Row]:
    """The rows before an offset, the latest first. A transcript can be too long to read whole."""
    cut = b""
    while position > 0:
        start = max(position - max(_BLOCK, len(cut)), 0)
        file.seek(start)
        cut, *whole = (file.read(position - start) + cut).split(b"\n")
        yield from _parsed(reversed(whole))
        position = start
    yield from _parsed([cut])


def _parsed(lines: Iterable[bytes]) -> Iterator[Row]:
    for line in lines:
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):  # It may be only half written.
            continue
        if isinstance(row, dict):
            yield row
