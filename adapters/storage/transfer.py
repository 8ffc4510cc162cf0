"""A whole store as JSON Lines: a header, one line for each event, and a line that counts them.

A record's texts go with its first event. Rows and vectors are left out, and made again.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import Any, BinaryIO
from zlib import crc32

import orjson

from stilltrue.adapters.storage.codec import FORMAT, check_format, decode
from stilltrue.adapters.storage.search import SearchTables
from stilltrue.application.inputs import checked_text
from stilltrue.application.ports.storage import Entry, Reader, Storage, Texts
from stilltrue.application.projection import project
from stilltrue.domain.aggregates import State, evolve
from stilltrue.domain.errors import InvalidInput, StorageError
from stilltrue.domain.values import ID_LENGTH

PAGE = 2_000
MAX_LINE = 256 * 2**20
"""Ten times the event that an exhaustive check of 100,000 memories makes."""

_ID = re.compile(rf"[0-9a-f]{{{ID_LENGTH}}}")
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, AssertionError, OverflowError)


def export_store(storage: Storage, out: BinaryIO) -> int:
    """Write every namespace as it is at one moment. Return the number of events."""
    count = position = 0
    with storage.read("") as reader:
        tables = _tables(reader)
        _write(out, {"stilltrue": "export", "format": FORMAT})
        while page := tables.whole_log(position, PAGE):
            begun: dict[str, list[str]] = defaultdict(list)
            for _, namespace, id, version, _, _ in page:
                begun[namespace] += [id] if version == 1 else []
            texts = {name: tables.within(name).texts(ids) for name, ids in begun.items()}
            for _, namespace, id, version, topic, state in page:
                line = {"namespace": namespace, "id": id, "version": version, "event": topic}
                line["data"] = _data(id, version, state)
                if version == 1:
                    line["texts"] = dict(sorted(texts[namespace].get(id, {}).items()))
                _write(out, {**line, "check": _checksum(line)})
            count, position = count + len(page), page[-1][0]
    _write(out, {"stilltrue": "end", "events": count})
    return count


def import_store(storage: Storage, source: BinaryIO) -> int:
    """Add all of an export, or none of it. Return the number of events."""
    lines = _lines(source)
    _check_header(next(lines, (1, {}))[1])
    with storage.write("") as writer:
        arrivals = _Arrivals(_tables(writer))
        for number, line in lines:
            if line.get("stilltrue") != "end":
                arrivals.add(number, line)
                continue
            if line.get("events") != arrivals.count:
                raise _refusal(number, f"doesn't count the {arrivals.count} events before it")
            if extra := next(lines, None):
                raise _refusal(extra[0], "comes after the end of the export")
            arrivals.finish()
            return arrivals.count
        raise _refusal(arrivals.last_line, "is the last, so the export was cut short")


class _Namespace:
    """What has arrived for one namespace."""

    def __init__(self, tables: SearchTables) -> None:
        if tables.position():
            raise InvalidInput(
                f"The namespace {tables.namespace!r} already has records, and an import doesn't "
                "merge. Nothing was imported."
            )
        self.tables = tables
        self.states: dict[str, State] = {}
        self.changed: dict[str, datetime] = {}
        self.lines: dict[str, int] = {}

    def apply(self, number: int, entry: Entry) -> None:
        before = self.states.get(entry.id)
        if entry.version != (due := before.version + 1 if before else 1):
            raise ValueError(f"event {due} of {entry.id} should come next, not {entry.version}")
        self.states[entry.id] = evolve(entry.id, before, entry.event)
        self.changed[entry.id], self.lines[entry.id] = entry.recorded_at, number

    def project(self) -> None:
        ids = sorted(self.states)
        for start in range(0, len(ids), PAGE):
            page = ids[start : start + PAGE]
            texts = self.tables.texts(page)
            try:
                rows = []
                for id in page:
                    state = self.states[id]
                    if state.erased == (id in texts):
                        raise ValueError("a record has texts if, and only if, it is not erased")
                    rows.append(project(state, self.changed[id], texts.get(id, {}), self.states))
            except _DAMAGE as error:
                raise _refusal(self.lines[id], f"leaves {id} damaged: {error}") from error
            self.tables.put_rows(rows)
        self.tables.repair_index()


class _Arrivals:
    """Checks each event against those before it, and stores them a page at a time."""

    def __init__(self, tables: SearchTables) -> None:
        self.count = 0
        self.last_line = 1
        self._tables = tables
        self._namespaces: dict[str, _Namespace] = {}
        self._waiting: list[tuple[str, Entry, Texts]] = []

    def add(self, number: int, line: dict[str, Any]) -> None:
        try:
            name, entry, texts = _event(line)
        except (*_DAMAGE, StorageError) as error:
            raise _refusal(number, f"can't be read: {error}") from error
        if name not in self._namespaces:
            self._namespaces[name] = _Namespace(self._tables.within(name))
        try:
            self._namespaces[name].apply(number, entry)
        except _DAMAGE as error:
            raise _refusal(number, f"is out of place: {error}") from error
        self.count, self.last_line = self.count + 1, number
        self._waiting.append((name, entry, texts))
        if len(self._waiting) == PAGE:
            self._flush()

    def finish(self) -> None:
        self._flush()
        for namespace in self._namespaces.values():
            namespace.project()

    def _flush(self) -> None:
        for name, group in groupby(self._waiting, itemgetter(0)):
            tables, run = self._namespaces[name].tables, list(group)
            tables.append([entry for _, entry, _ in run])
            tables.put_texts({entry.id: texts for _, entry, texts in run if texts})
        self._waiting.clear()


def _tables(reader: Reader) -> SearchTables:
    if not isinstance(reader, SearchTables):
        raise InvalidInput("Only SQLite and PostgreSQL stores can be exported and imported.")
    return reader


def _data(id: str, version: int, state: bytes) -> Any:
    try:
        return orjson.loads(state)
    except orjson.JSONDecodeError as error:
        raise StorageError(f"Event {version} of {id} is damaged: {error}") from error


def _write(out: BinaryIO, line: dict[str, Any]) -> None:
    out.write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))


def _checksum(line: dict[str, Any]) -> str:
    """Of the values, so that a line may be spaced or ordered another way."""
    return f"{crc32(orjson.dumps(line, option=orjson.OPT_SORT_KEYS)):08x}"


def _lines(source: BinaryIO) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, raw in enumerate(iter(lambda: source.readline(MAX_LINE + 1), b""), 1):
        if len(raw) > MAX_LINE:
            raise _refusal(number, f"is longer than {MAX_LINE:,} bytes")
        if raw.isspace():
            continue
        try:
            line = orjson.loads(raw)
        except orjson.JSONDecodeError as error:
            raise _refusal(number, f"is cut short, or isn't JSON: {error.msg}") from error
        if not isinstance(line, dict):
            raise _refusal(number, "isn't a JSON object")
        yield number, line


def _check_header(line: dict[str, Any]) -> None:
    if line.get("stilltrue") != "export" or not isinstance(line.get("format"), int):
        raise _refusal(1, "isn't the header of a stilltrue export")
    check_format(line["format"], "The export")


def _event(line: dict[str, Any]) -> tuple[str, Entry, Texts]:
    if line.pop("check", None) != _checksum(line):
        raise ValueError("it doesn't match its checksum")
    id, version = line["id"], line["version"]
    if not _ID.fullmatch(id) or type(version) is not int:
        raise ValueError("its id or its version is malformed")
    texts = line["texts"] if version == 1 else {}
    if not all(isinstance(text, str) and "\0" not in slot + text for slot, text in texts.items()):
        raise ValueError("one of its texts isn't plain text")
    entry = decode(id, version, line["event"], orjson.dumps(line["data"]), 0)
    if entry.recorded_at.utcoffset() is None:
        raise ValueError("its time has no time zone")
    return checked_text("namespace", line["namespace"]), entry, texts


def _refusal(number: int, fault: str) -> InvalidInput:
    return InvalidInput(f"Line {number} {fault.rstrip('.')}. Nothing was imported.")
