"""The rows of a `--file`: JSON Lines, a CSV or TSV table, or plain lines."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import TypeVar

from attrs import field, frozen

from stilltrue.adapters.files.parsing import parse_duration, parse_time
from stilltrue.adapters.files.tabular import (
    Columns,
    Record,
    find_header,
    lines,
    refuse_table,
    table,
)
from stilltrue.domain.errors import InvalidInput

MAX_BYTES = 512 * 2**20
MAX_ROWS = 2_000_000

_FLAGS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0"), False),
}
_JSON = re.compile(r'^[ \t]*(?:\[\s{0,99})?\{\s{0,99}["\']', re.MULTILINE)
_FENCE = re.compile(r"(\s*)```\w* *(?=\n)")
_OBJECTS = json.JSONDecoder(object_pairs_hook=tuple)  # Pairs, so that a repeated name is seen.
_T = TypeVar("_T")


@frozen
class Row:
    """One row, by column name. Each accessor gives None for a blank or missing value."""

    line: int
    values: Mapping[str, object]
    file: str = field(default="input", eq=False)

    @property
    def place(self) -> str:
        """The file and the line, to start a message with."""
        return f"{self.file}, line {self.line}"

    def text(self, name: str) -> str | None:
        """The value exactly as written."""
        return self._read(name, str)

    def time(self, name: str) -> datetime | None:
        """The value as a moment in UTC."""
        return self._read(name, parse_time)

    def duration(self, name: str) -> timedelta | None:
        """The value as a length of time."""
        return self._read(name, parse_duration)

    def flag(self, name: str) -> bool | None:
        """The value as yes or no."""
        value = self.values.get(name)
        return value if isinstance(value, bool) else self._read(name, _parse_flag)

    def _read(self, name: str, parse: Callable[[str], _T]) -> _T | None:
        value = self.values.get(name)
        if _blank(value):
            return None
        try:
            if isinstance(value, bool) or not isinstance(value, str | int | float):
                raise InvalidInput("Expected text, not true, false, a list or an object.")
            return parse(str(value))
        except InvalidInput as error:
            raise InvalidInput(f"{self.place}, column {name}: {error}") from error


def read_rows(path: str, *, required: Sequence[str], optional: Sequence[str] = ()) -> list[Row]:
    """Every row of a file, or of standard input for "-". One bad row refuses them all."""
    file = "standard input" if path == "-" else path
    text = _read(path, file)
    records = _records(text, Path(path).suffix.lower(), Columns(file, required, optional))
    rows = [Row(line, values, file) for line, values in islice(records, MAX_ROWS + 1)]
    if len(rows) > MAX_ROWS:
        raise InvalidInput(f"{file} has more than {MAX_ROWS:,} rows: split it.")
    if not rows:
        raise InvalidInput(f"{file} has no rows.")
    for row in rows:
        for name in required:
            if _blank(row.values.get(name)):
                raise InvalidInput(f"{row.place}, column {name}: The value is missing or blank.")
    return rows


def _read(path: str, file: str) -> str:
    try:
        if path == "-":
            data = sys.stdin.buffer.read(MAX_BYTES + 1)
        else:
            with open(path, "rb") as stream:
                data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InvalidInput(f"Can't read {file}: {error.strerror}.") from error
    if len(data) > MAX_BYTES:
        raise InvalidInput(f"{file} is larger than {MAX_BYTES // 2**20} MiB: split it.")
    fix = "Save it as UTF-8 (in a spreadsheet, as CSV UTF-8)."
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InvalidInput(f"{file}, line {line}: This is not UTF-8 text. {fix}") from error
    if "\0" in text:
        raise InvalidInput(f"{file} holds NUL bytes, so it is not UTF-8 text. {fix}")
    return _unfenced(text.replace("\r\n", "\n").replace("\r", "\n"))


def _unfenced(text: str) -> str:
    """The text without a Markdown fence around the whole of it. Lines keep their numbers."""
    fence = _FENCE.match(text)
    if fence and text.rstrip().endswith("\n```"):
        return fence[1] + text.rstrip()[fence.end() : -3]
    return text


def _records(text: str, suffix: str, columns: Columns) -> Iterator[Record]:
    is_table = suffix in (".csv", ".tsv")
    if not text.strip():
        return iter(())
    if suffix in (".jsonl", ".ndjson", ".json") or _JSON.match(text.lstrip()):
        return _json_lines(text, columns)
    if header := find_header(text, columns, is_table=is_table):
        return table(text, header, columns)
    if is_table or len(columns.required) != 1:
        raise columns.no_header(text)
    if _JSON.search(text):
        return _json_lines(text, columns)
    refuse_table(text, columns)
    return ((number, {columns.required[0]: line}) for number, line in _filled_lines(text))


def _json_lines(text: str, columns: Columns) -> Iterator[Record]:
    for number, line in _filled_lines(text):
        if line.lstrip().startswith("["):
            raise columns.error(number, "This is a JSON array. Put one object on each line.")
        try:
            pairs = _OBJECTS.decode(line.strip())
        except (ValueError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else "too long or deep"
            raise columns.error(
                number, f"This is not valid JSON ({cause}). Put one whole object on each line."
            ) from error
        if not isinstance(pairs, tuple):
            raise columns.error(number, "This is not a JSON object. Put one object on each line.")
        yield number, columns.pick(number, (pair for pair in pairs if not _blank(pair[1])))


def _filled_lines(text: str) -> Iterator[tuple[int, str]]:
    return ((n, line.removesuffix("\n")) for n, line in enumerate(lines(text), 1) if line.strip())


def _blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _parse_flag(text: str) -> bool:
    flag = _FLAGS.get(text.strip().lower())
    if flag is None:
        raise InvalidInput(f"Can't read {text!r:.60} as yes or no: write true or false.")
    return flag
