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
from stilltrue.adapters.files.text import MIB, name_of, parse_json, read_text, with_plain_newlines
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
            is_misplaced_flag = isinstance(value, bool) and parse is not parse_flag
            if is_misplaced_flag or isinstance(value, list | dict):
                raise InvalidInput("Expected text, not true, false, a list or an object.")
            return None if value is None else parse(str(value))
        except InvalidInput as error:
            raise InvalidInput(f"{self.place}, column {column}: {error}") from error


def read_rows(
    path: str, *, required: Sequence[str], optional: Sequence[str] = (), encoding: str | None = None
) -> list[Row]:
    """Every row of a file, or of standard input for "-". One bad row refuses them all."""
    file = name_of(path)
    text = with_plain_newlines(read_text(path, MAX_BYTES, encoding))
    if (fence := _FENCE.match(text)) and text.rstrip().endswith("\n```"):
        text = fence[1] + text.rstrip()[fence.end() : -3]
    suffix = Path(path).suffix.lower()
    columns = Columns(file, known=[*required, *optional], required=list(required))
    # A file that could have too many rows is counted first, so that they are never all in memory.
    could_be_too_many = text.count("\n") + text.count("}") >= MAX_ROWS
    if could_be_too_many and any(islice(_records(text, suffix, columns), MAX_ROWS, None)):
        raise InvalidInput(f"{file} has more than {MAX_ROWS:,} rows: split it.")
    records = _records(text, suffix, columns) if text.strip() else ()
    rows = [Row(file, label, values) for label, values in records]
    if not rows:
        raise InvalidInput(f"{file} has no rows.")
    return rows


def _records(text: str, suffix: str, columns: Columns) -> Iterator[Record]:
    """Tell which format a text is in, by its file's suffix and by its look, and read it so."""
    from stilltrue.adapters.files import markdown  # At the top, it would slow every command.

    is_table, is_notes = suffix in (".csv", ".tsv"), suffix in markdown.SUFFIXES
    if suffix in (".jsonl", ".ndjson", ".json") or _JSON.match(text.lstrip()):
        return _objects(text, columns)
    table = tabular.find_table(text, columns, is_table=is_table)
    if table and table.separator == "|" and "list_item" in markdown.marks(table.title).values():
        # What stands above this Markdown table is not a title to drop, but a list of notes.
        return chain(_records(table.title, ".md", columns), table.records(text))
    if table:
        return table.records(text)
    if not (is_table or is_notes) and _JSON.search(text) and "```" not in text:
        return _objects(text, columns)
    marks = markdown.marks(text)
    is_markdown = is_notes or 0 in marks or len(marks) > 1  # 0 is the first line.
    if is_notes:
        separators = ""
    elif is_markdown:
        separators = ",;\t"  # Notes may hold a Markdown table, so a `|` is no fault.
    else:
        separators = tabular.SEPARATORS
    if is_table or len(columns.required) > 1 or tabular.is_tabular(text, columns, separators):
        raise InvalidInput(
            f"{columns.file} is taken for a table, but none of its first {tabular.HEADER_WITHIN} "
            f"lines is a clear header row that names {', '.join(columns.required)}. "
            "Put one on its first line, or use JSON Lines."
        )
    found = markdown.notes(text, columns.file) if is_markdown else tabular.filled_lines(text)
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
