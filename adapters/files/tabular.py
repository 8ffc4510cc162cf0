"""Column names, and tables as spreadsheets and people save them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice, zip_longest

from attrs import frozen

from stilltrue.domain.errors import InvalidInput

HEADER_WITHIN = 20
MAX_CELL = 2**24

Record = tuple[int, dict[str, object]]

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\0"  # Refused in any file, so it never splits a line.
_ANNOTATIONS = ("id", "note", "notes", "comment", "comments", "remark", "remarks")


@frozen
class Columns:
    """The columns that one file must and may have."""

    file: str
    required: Sequence[str]
    optional: Sequence[str]

    @property
    def known(self) -> list[str]:
        return [*self.required, *self.optional]

    def pick(self, line: int, cells: Iterable[tuple[str, object]]) -> dict[str, object]:
        """The filled cells by column. An unknown column may be a misspelt one, so it is refused."""
        values: dict[str, object] = {}
        for heading, value in cells:
            name = _name(heading)
            if name in values:
                raise self.error(line, f"The column {name} appears twice.")
            if name in self.required or name in self.optional:
                values[name] = value
            elif self.optional and not name.startswith("_") and name not in _ANNOTATIONS:
                close = get_close_matches(name[:60], self.known, n=1, cutoff=0.7)
                raise self.error(
                    line,
                    f"Unknown column {heading!r:.60}. "
                    + (f"Did you mean {close[0]}? " if close else "")
                    + f"The columns are {', '.join(self.known)}. "
                    "To leave a column out, start its name with _.",
                )
        return values

    def error(self, line: int, message: str) -> InvalidInput:
        return InvalidInput(f"{self.file}, line {line}: {message}")

    def no_header(self, text: str) -> InvalidInput:
        first = text.lstrip().partition("\n")[0]
        return InvalidInput(
            f"{self.file} needs a header row that names {', '.join(self.required)} "
            f"within its first {HEADER_WITHIN} lines, but it starts with {first!r:.80}."
        )


@frozen
class Header:
    """A table's header row. `padded` means that its writer puts a space after each separator."""

    line: int
    cells: list[str]
    separator: str
    padded: bool


def lines(text: str) -> Iterator[str]:
    """Each line with its ending. Unlike `splitlines`, only a newline ends one."""
    return (match[0] for match in re.finditer(r"[^\n]*\n|[^\n]+", text))


def find_header(text: str, columns: Columns, *, is_table: bool) -> Header | None:
    """The first line that names the required columns.

    Lines above it are dropped as a title. So unless the file is known to be a table, a header
    below the first line must name two columns: one word alone could be a line of plain text.
    """
    first = True
    for number, line in enumerate(islice(lines(text), HEADER_WITHIN), 1):
        for separator in (*(s for s in _SEPARATORS if s in line), _NO_SEPARATOR):
            cells = _split(line, separator)
            named = {_name(cell) for cell in cells}.intersection(columns.known)
            is_sure = is_table or len(named) > 1 or (first and _is_header(cells, columns))
            if named.issuperset(columns.required) and is_sure:
                return Header(number, cells, separator, f"{separator} " in line)
        first = first and not line.strip()
    return None


def table(text: str, header: Header, columns: Columns) -> Iterator[Record]:
    """The rows below a header, each with the line that it starts on."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    reader = csv.reader(
        islice(lines(text), header.line, None),
        delimiter=header.separator,
        skipinitialspace=header.padded,
        strict=True,
    )
    line = header.line + 1
    try:
        for cells in reader:
            if cells != header.cells and (filled := list(_filled(line, cells, header, columns))):
                yield line, columns.pick(line, filled)
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        if "limit" in str(error):
            raise columns.error(line, f"A cell is over {MAX_CELL:,} characters long.") from error
        raise columns.error(
            line,
            "A quoted cell is not closed where it ends. "
            'Put quotes around the whole cell, and write a quote inside it as "".',
        ) from error


def refuse_table(text: str, columns: Columns) -> None:
    """Refuse to read as plain lines what looks like a table with a wrong or missing header."""
    top = [line for line in islice(lines(text), HEADER_WITHIN) if line.strip()]
    for separator in _SEPARATORS:
        rows = [_split(line, separator) for line in top]
        # Prose puts a space after its punctuation, except within a number such as 1,000.
        tight = re.compile(rf"(?!(?<=\d),\d{{3}}\b)(?<! ){re.escape(separator)}(?! )")
        is_grid = (
            len(rows) > 1
            and len({len(row) for row in rows}) == 1
            and all(tight.search(line.strip()) for line in top)
        )
        if is_grid or any(_is_header(row, columns) for row in rows):
            raise InvalidInput(
                f"{columns.file} looks like a table, but has no clear header row that names "
                f"{columns.required[0]}. Put one on its first line, or use JSON Lines."
            )


def _is_header(cells: list[str], columns: Columns) -> bool:
    names = [_name(cell) for cell in cells if cell.strip()]
    if len(names) == 1:
        return names[0] in columns.required
    return all(re.fullmatch(r"\w+", name) and name.count("_") < 2 for name in names) and any(
        name in columns.known for name in names
    )


def _filled(
    line: int, cells: list[str], header: Header, columns: Columns
) -> Iterator[tuple[str, str]]:
    for index, (heading, cell) in enumerate(zip_longest(header.cells, cells, fillvalue="")):
        if not cell.strip():
            continue
        if index and cell.startswith(" ") and _is_cut(index - 1, cells, header, columns):
            raise columns.error(
                line,
                f"{cell!r:.60} starts with a space, so it may be the rest of the cell before it. "
                f"Put quotes around text that holds {header.separator!r}, or remove the space.",
            )
        if heading.strip():
            yield heading, cell
        elif index > 0 or not cell.isdecimal():  # A nameless first column may number the rows.
            raise columns.error(
                line,
                f"Cell {index + 1}, {cell!r:.60}, has no column name above it. "
                f"Name the column, or put quotes around text that holds {header.separator!r}.",
            )


def _is_cut(index: int, cells: list[str], header: Header, columns: Columns) -> bool:
    """Whether the cell could be a sentence cut short at its own comma, for want of quotes."""
    return (
        header.separator in ",;"
        and header.separator not in cells[index]
        and index < len(header.cells)
        and _name(header.cells[index]) in columns.required
    )


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:65536]], delimiter=separator, skipinitialspace=True), [])


@lru_cache(maxsize=256)
def _name(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().casefold())
