"""A whole store as JSON Lines: a header, one line for each event, and a line that counts them.

A record's texts go with its first event. Rows and vectors are left out, and made again.
"""

import re
from collections.abc import Collection, Iterator
from datetime import datetime
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, BinaryIO, NamedTuple
from zlib import crc32

import orjson

from stilltrue.adapters.files.text import read_lines
from stilltrue.adapters.storage.codec import FORMAT, check_format, decode, encode
from stilltrue.adapters.storage.migration import Migration, migrate
from stilltrue.adapters.storage.search import SearchTables
from stilltrue.adapters.storage.tables import RawEntry
from stilltrue.application.commands.rebuild import project_again
from stilltrue.application.inputs import checked_text
from stilltrue.application.ports.storage import Storage, StorageView, Texts
from stilltrue.domain.aggregates import NoteState, State, evolve
from stilltrue.domain.errors import InvalidInput, StorageError
from stilltrue.domain.values import ID_LENGTH

PAGE = 2_000
MAX_LINE = 256 * 2**20
"""The longest line that an import reads: ten times the event for checking 100,000 memories."""

_ID = re.compile(rf"[0-9a-f]{{{ID_LENGTH}}}")
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, AssertionError, OverflowError)
"""What decoding or replaying an event may raise when its line holds the wrong values."""


def export_store(storage: Storage, out: BinaryIO, namespaces: Collection[str] | None = None) -> int:
    """Write these namespaces, or all, as they are at one moment. Return the number of events."""
    count = 0
    with storage.read("") as reader:
        tables = _tables(reader)
        _write(out, {"stilltrue": "export", "format": FORMAT})
        for name in tables.namespaces() if namespaces is None else namespaces:
            own = tables.within(name)
            log = own.raw_log()
            while page := list(islice(log, PAGE)):
                texts = own.texts([raw.id for raw in page if raw.version == 1])
                for id, version, topic, state, _ in page:
                    line = {"namespace": name, "id": id, "version": version, "event": topic}
                    line["data"] = _data(id, version, state)
                    if version == 1:
                        line["texts"] = dict(sorted(texts.get(id, {}).items()))
                    _write(out, {**line, "check": _checksum(line)})
                count += len(page)
    _write(out, {"stilltrue": "end", "events": count})
    return count


def is_export(source: BinaryIO) -> bool:
    """Whether a file begins as an export does."""
    try:
        first = next(read_lines(source, "The file", "latin-1", 1024), "")
        return bool(orjson.loads(first).get("stilltrue") == "export")
    except (orjson.JSONDecodeError, AttributeError, InvalidInput):
        return False


def import_store(storage: Storage, source: BinaryIO, encoding: str | None = None) -> int:
    """Add all of an export, or none of it. Return the number of events."""
    lines = _lines(source, encoding)
    _, header = next(lines, (1, {}))
    export_format = _format(header)
    with storage.write("") as writer:
        arrivals = _Arrivals(_tables(writer), export_format)
        for number, line in lines:
            if line.get("stilltrue") == "end":
                break
            arrivals.add(number, line)
        else:
            raise _refusal(arrivals.last_line, "is the last, so the export was cut short")
        if line.get("events") != arrivals.count:
            raise _refusal(number, f"doesn't count the {arrivals.count} events before it")
        if extra := next(lines, None):
            raise _refusal(extra[0], "comes after the end of the export")
        migration = arrivals.finish()
    if migration:
        storage.scrub()
        migration.announce()
    return arrivals.count


class _Progress(NamedTuple):
    """How far the import of one record has come: its latest event's version and line."""

    version: int
    line: int
    has_texts: bool


class _Arrivals:
    """An import in progress: checks each event against those before it, and stores them in pages.

    Events of format 1 are stored as they are, and migrated at the end.
    """

    def __init__(self, tables: SearchTables, export_format: int) -> None:
        self.count = 0
        self.last_line = 1
        self._tables = tables
        self._format = export_format
        self._namespaces: dict[str, SearchTables] = {}
        self._states: dict[tuple[str, str], State] = {}
        self._progress: dict[tuple[str, str], _Progress] = {}
        self._waiting: list[tuple[str, RawEntry, Texts]] = []

    def add(self, number: int, line: dict[str, Any]) -> None:
        try:
            name, raw, texts = _event(line)
            entry = decode(*raw) if self._format > 1 else None
        except (*_DAMAGE, StorageError) as error:
            raise _refusal(number, f"can't be read: {error}") from error
        if name not in self._namespaces:
            self._namespaces[name] = self._empty(name)
        key = name, raw.id
        so_far = self._progress.get(key, _Progress(version=0, line=0, has_texts=bool(texts)))
        expected = so_far.version + 1
        try:
            if raw.version != expected:
                raise ValueError(
                    f"event {expected} of {raw.id} should come next, not {raw.version}"
                )
            if entry:
                self._states[key] = evolve(raw.id, self._states.get(key), entry.event)
                topic, state = encode(entry)  # An upcast event gets today's name with its shape.
                raw = raw._replace(topic=topic, state=state)
        except _DAMAGE as error:
            raise _refusal(number, f"is out of place: {error}") from error
        self._progress[key] = _Progress(raw.version, number, so_far.has_texts)
        self.count += 1
        self.last_line = number
        self._waiting.append((name, raw, texts))
        if len(self._waiting) == PAGE:
            self._flush()

    def finish(self) -> Migration | None:
        self._flush()
        for key, state in self._states.items():
            progress = self._progress[key]
            needs_texts = not (state.erased or isinstance(state, NoteState))
            if progress.has_texts != needs_texts:
                fault = "a record has texts if, and only if, it is not erased"
                raise _refusal(progress.line, f"leaves {state.id} damaged: {fault}")
        self._states.clear()
        try:
            if self._format < FORMAT:
                return migrate(self._tables, self._namespaces, self._format)
            for tables in self._namespaces.values():
                project_again(tables)
        except (*_DAMAGE, StorageError) as error:
            raise InvalidInput(f"The export is damaged: {error}. Nothing was imported.") from error
        return None

    def _empty(self, name: str) -> SearchTables:
        """The tables of a namespace, which must have no records yet."""
        tables = self._tables.within(name)
        if tables.position():
            raise InvalidInput(
                f"The namespace {name!r} already has records, and an import doesn't merge. "
                "Nothing was imported."
            )
        return tables

    def _flush(self) -> None:
        for name, group in groupby(self._waiting, itemgetter(0)):
            tables, run = self._namespaces[name], list(group)
            tables.append_raw(raw for _, raw, _ in run)
            tables.put_texts({raw.id: texts for _, raw, texts in run if texts})
        self._waiting.clear()


def _tables(reader: StorageView) -> SearchTables:
    assert isinstance(reader, SearchTables)
    return reader


def _data(id: str, version: int, state: bytes) -> Any:
    try:
        return orjson.loads(state)
    except orjson.JSONDecodeError as error:
        raise StorageError(f"Event {version} of {id} is damaged: {error}") from error


def _write(out: BinaryIO, line: dict[str, Any]) -> None:
    out.write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))


def _checksum(line: dict[str, Any]) -> str:
    """A checksum of the line's values, so that it may be spaced or ordered another way."""
    return f"{crc32(orjson.dumps(line, option=orjson.OPT_SORT_KEYS)):08x}"


def _lines(source: BinaryIO, encoding: str | None) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, raw in enumerate(read_lines(source, "The export", encoding, MAX_LINE), 1):
        if len(raw) > MAX_LINE:
            raise _refusal(number, f"is longer than {MAX_LINE:,} characters")
        if not raw.strip():
            continue
        try:
            line = orjson.loads(raw)
        except orjson.JSONDecodeError as error:
            raise _refusal(number, f"is cut short, or isn't JSON: {error.msg}") from error
        if not isinstance(line, dict):
            raise _refusal(number, "isn't a JSON object")
        yield number, line


def _format(line: dict[str, Any]) -> int:
    if line.get("stilltrue") != "export" or not isinstance(line.get("format"), int):
        raise _refusal(1, "isn't the header of a stilltrue export")
    check_format(line["format"], "The export")
    return int(line["format"])


def _event(line: dict[str, Any]) -> tuple[str, RawEntry, Texts]:
    if line.pop("check", None) != _checksum(line):
        raise ValueError("it doesn't match its checksum")
    id, version = line["id"], line["version"]
    if not _ID.fullmatch(id) or type(version) is not int:
        raise ValueError("its id or its version is malformed")
    texts = line["texts"] if version == 1 else {}
    if not all(isinstance(text, str) and "\0" not in slot + text for slot, text in texts.items()):
        raise ValueError("one of its texts isn't plain text")
    raw = RawEntry(id, version, checked_text("event", line["event"]), orjson.dumps(line["data"]), 0)
    if datetime.fromisoformat(line["data"]["recorded_at"]).utcoffset() is None:
        raise ValueError("its time has no time zone")
    return checked_text("namespace", line["namespace"]), raw, texts


def _refusal(number: int, fault: str) -> InvalidInput:
    return InvalidInput(f"Line {number} {fault.rstrip('.')}. Nothing was imported.")
