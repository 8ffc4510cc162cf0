"""The rows of a `--file`: JSON, a table, Markdown notes, or plain lines."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from attrs import frozen

from stilltrue.adapters.files import tabular
from stilltrue.adapters.files.parsing import parse_flag
from stilltrue.adapters.files.tabular import Columns, Record
from stilltrue.adapters.files.text import MIB, name_of, parse_json, read_text
from stilltrue.domain.errors import InvalidInput

MAX_BYTES = 512 * MIB
MAX_ROWS = 2_000_000

_JSON = re.compile(r'^[ \t]*(?:\[\s{0,99})?\{\s{0,99}["\']', re.MULTILINE)
_FENCE = re.compile(r"(\s*)```\w* *(?=\n)")


@frozen
class Row:
    """One row's filled cells, by column name."""

    file: str
    label: str  # "line 4", or "item 4" of a JSON array.
    values: dict[str, object]

    @property
    def place(self) -> str:
        """The file and the line, to start a message with."""
        return f"{self.file}, {self.label}"

    def get(self, column: str, parse: Callable[[str], Any] = str) -> Any:
        """What `parse` makes of a cell, or None if it is blank."""
        value = self.values.get(column)
        try:
            if isinstance(value, list | dict if parse is parse_flag else bool | list | dict):
                raise InvalidInput("Expected text, not true, false, a list or an object.")
            return None if value is None else parse(str(value))
        except InvalidInput as error:
            raise InvalidInput(f"{self.place}, column {column}: {error}") from error


def read_rows(
    path: str, *, required: Sequence[str], optional: Sequence[str] = (), encoding: str | None = None
) -> list[Row]:
    """Every row of a file, or of standard input for "-". One bad row refuses them all."""
    text, file = read_text(path, MAX_BYTES, encoding), name_of(path)
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")
    if (fence := _FENCE.match(text)) and text.rstrip().endswith("\n```"):
        text = fence[1] + text.rstrip()[fence.end() : -3]
    source = text, Path(path).suffix.lower(), Columns(file, [*required, *optional], [*required])
    many = text.count("\n") + text.count("}") >= MAX_ROWS  # Then count, before any row is kept.
    if many and any(islice(_records(*source), MAX_ROWS, None)):
        raise InvalidInput(f"{file} has more than {MAX_ROWS:,} rows: split it.")
    if not text.strip() or not (rows := [Row(file, *record) for record in _records(*source)]):
        raise InvalidInput(f"{file} has no rows.")
    return rows


def _records(text: str, suffix: str, columns: Columns) -> Iterator[Record]:
    from stilltrue.adapters.files import markdown  # The parser would slow every command.

    is_table, is_notes = suffix in (".csv", ".tsv"), suffix in markdown.SUFFIXES
    if suffix in (".jsonl", ".ndjson", ".json") or _JSON.match(text.lstrip()):
        return _objects(text, columns)
    table = tabular.find_table(text, columns, is_table=is_table)
    if table and table.separator == "|" and "list_item" in markdown.marks(table.title).values():
        return chain(_records(table.title, ".md", columns), table.records(text))  # It is no title.
    if table:
        return table.records(text)
    if not (is_table or is_notes) and _JSON.search(text) and "```" not in text:
        return _objects(text, columns)
    marks = markdown.marks(text)
    is_marked = is_notes or 0 in marks or len(marks) > 1
    separators = "" if is_notes else ",;\t" if is_marked else tabular.SEPARATORS
    if is_table or len(columns.required) > 1 or tabular.is_tabular(text, columns, separators):
        raise InvalidInput(
            f"{columns.file} is taken for a table, but none of its first {tabular.HEADER_WITHIN} "
            f"lines is a clear header row that names {', '.join(columns.required)}. "
            "Put one on its first line, or use JSON Lines."
        )
    found = markdown.notes(text, columns.file) if is_marked else tabular.filled_lines(text)
    return ((f"line {number}", {columns.required[0]: line}) for number, line in found)


def _objects(text: str, columns: Columns) -> Iterator[Record]:
    """JSON Lines, or one value over the whole file: an array, or an indented object."""
    lines = tabular.filled_lines(text)
    items = ((f"line {number}", parse_json(line, columns.file, number)) for number, line in lines)
    if re.match(r"\s*(?:\[|\{[ \t]*\n)", text):
        whole = parse_json(text, columns.file)
        array = whole if isinstance(whole, list) else [whole]
        items = ((f"item {number}", item) for number, item in enumerate(array, 1))
    for label, item in items:
        if not isinstance(item, dict):
            raise columns.error(label, 'This is not a JSON object, such as {"name": "value"}.')
        yield columns.pick(label, item.items())
