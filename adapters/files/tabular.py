"""Column names, and tables as spreadsheets and people save them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice, tee, zip_longest

from attrs import frozen

from stilltrue.domain.errors import InvalidInput

HEADER_WITHIN = 20
MAX_CELL = 2**24
SEPARATORS = ",;\t|"
METADATA = "metadata"
"""The column that holds an object, which may be spread over others such as `metadata.plan`."""

Record = tuple[str, dict[str, object]]

_FIELD = re.compile(rf"{METADATA} ?[.:] ?(.+)", re.IGNORECASE)
_NO_SEPARATOR = "\0"  # Refused in any file, so it never splits a line.
_RULE = re.compile(r"[-=*_|:+\s]*")  # A blank line, or one that is only drawn: |---|:-:|
_ANNOTATIONS = ("id", "note", "notes", "comment", "comments", "remark", "remarks")


@frozen
class Columns:
    """The columns that one file may have, and those of them that it must."""

    file: str
    known: Sequence[str]
    required: Sequence[str]

    def pick(self, label: str, cells: Iterable[tuple[str, object]]) -> Record:
        """The filled cells by column. An unknown column may be a misspelt one, so it is refused."""
        values, fields = dict[str, object](), dict[str, object]()
        for heading, value in cells:
            if value is None or (isinstance(value, str) and not value.strip()):
                continue
            if (name := _name(heading)) in values:
                raise self.error(label, f"The column {name} appears twice.")
            if name in self.known:
                values[name] = value
            elif METADATA in self.known and (field := _FIELD.fullmatch(heading.strip())):
                if field[1] in fields:
                    raise self.error(label, f"The column {heading!r:.60} appears twice.")
                fields[field[1]] = value.strip() if isinstance(value, str) else value
                if values.setdefault(METADATA, fields) is not fields:
                    raise self.error(
                        label, f"Give {METADATA} in one column, or one for each field."
                    )
            elif self.known != self.required and name[:1] != "_" and name not in _ANNOTATIONS:
                close = get_close_matches(name[:60], self.known, n=1, cutoff=0.7)
                hint = f"Did you mean {close[0]}? " if close else ""
                raise self.error(
                    label,
                    f"Unknown column {heading!r:.60}. {hint}The columns are "
                    f"{', '.join(self.known)}. To leave a column out, start its name with _.",
                )
        if missing := [name for name in self.required if name not in values]:
            raise self.error(f"{label}, column {missing[0]}", "The value is missing or blank.")
        return label, values

    def error(self, label: str, message: str) -> InvalidInput:
        return InvalidInput(f"{self.file}, {label}: {message}")


@frozen
class Table:
    """A table, as its header row shows it. `padded` means a space after each separator."""

    columns: Columns
    title: str
    headings: list[str]
    separator: str
    padded: bool

    def records(self, text: str) -> Iterator[Record]:
        """The rows below the header, each named by the line that it starts on."""
        csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
        line = first = self.title.count("\n") + 2
        ahead, behind = tee(islice(_lines(text), first - 1, None))
        rows = csv.reader(
            ahead, delimiter=self.separator, skipinitialspace=self.padded, strict=True
        )
        while True:
            try:
                cells = next(rows, [])
            except csv.Error as error:
                if "limit" in str(error):
                    message = f"A cell is over {MAX_CELL:,} characters long."
                    raise self.columns.error(f"line {line}", message) from error
                cells = None
            if not (taken := list(islice(behind, first + rows.line_num - line))):
                return
            for at, row in enumerate(self._rows(f"line {line}", cells, taken), line):
                if row != self.headings and not _RULE.fullmatch("".join(row)):
                    yield self.columns.pick(f"line {at}", self._named(f"line {at}", row))
            line += len(taken)

    def _rows(self, label: str, cells: list[str] | None, lines: list[str]) -> list[list[str]]:
        """What these lines hold. CSV's rules made `cells` of them, or failed.

        Many writers of tabs and `|` quote nothing. Their quotes are text, which shows when one
        isn't closed at its cell's end, or would swallow the rows below. Markdown escapes a `|`.
        """
        mark, widths = self.separator, {x.count(self.separator) + 1 for x in lines if x.strip()}
        swallows = 1 not in widths and any(mark in x and "\n" in x for x in cells or ())
        is_escaped = mark == "|" and "\\|" in lines[0]
        if cells is not None and (mark in ",;" or not (swallows or is_escaped)):
            return [cells]
        if mark in ",;" or (len(lines) > 1 and widths != {len(self.headings)}):
            raise self.columns.error(
                label,
                "A quoted cell is not closed where it ends, or runs into the next row. "
                'Put quotes around the whole cell, and write a quote inside it as "".',
            )
        if mark == "|":
            return [[x.replace("\\|", "|") for x in re.split(r"(?<!\\)\|", row)] for row in lines]
        return [line.split(mark) for line in lines]

    def _named(self, label: str, cells: list[str]) -> Iterator[tuple[str, str]]:
        may_be_cut = False  # The cell before could be a sentence that ends at its own comma.
        for index, (heading, cell) in enumerate(zip_longest(self.headings, cells, fillvalue="")):
            is_rest = may_be_cut and cell[:1] == " " and not re.fullmatch(r" *\S* ", cell)
            numbers_rows = index == 0 and cell.isdecimal()
            if cell.strip() and (is_rest or not (heading.strip() or numbers_rows)):
                fault = "may be the rest of the cell before" if is_rest else "has no column name"
                fix = "Remove the space before it" if is_rest else "Name the column"
                raise self.columns.error(
                    label,
                    f"Cell {index + 1}, {cell!r:.60}, {fault}. "
                    f"{fix}, or put quotes around text that holds {self.separator!r}.",
                )
            if heading.strip():
                yield heading, cell.strip()
            may_be_cut = self.separator in ",;" and self.separator not in cell
            may_be_cut &= _name(heading) in self.columns.required


def filled_lines(text: str) -> Iterator[tuple[int, str]]:
    """The number and the words of each line that has any."""
    return ((n, x.strip()) for n, x in enumerate(_lines(text), 1) if not _RULE.fullmatch(x))


def find_table(text: str, columns: Columns, *, is_table: bool) -> Table | None:
    """The header is the first line that one of the separators splits into the required names.

    Lines above it are dropped as a title. So unless the file is known to be a table, a header
    below the first line must name two columns: one word alone could be a line of plain text.
    """
    title = ""
    for line in islice(_lines(text), HEADER_WITHIN):
        for separator in (*(s for s in SEPARATORS if s in line), _NO_SEPARATOR):
            cells = _split(line, separator)
            names = {_name(cell) for cell in cells} - {"", *_ANNOTATIONS}
            is_sure = is_table or len(names.intersection(columns.known)) > 1
            is_sure |= separator == "|" and len(names) == 1
            is_sure |= not title.strip() and _is_header(cells, columns)
            if is_sure and names.issuperset(columns.required) and "```" not in title:
                return Table(columns, title, cells, separator, f"{separator} " in line)
        title += line
    return None


def is_tabular(text: str, columns: Columns, separators: str) -> bool:
    """Whether text looks like a table whose header is wrong or missing, and not like prose."""
    top = [line for _, line in islice(filled_lines(text), HEADER_WITHIN)]
    for separator in separators:
        rows = [_split(line, separator) for line in top]
        # Prose puts a space after its punctuation, except within a number such as 1,000.
        tight = re.compile(rf"(?!(?<=\d),\d{{3}}\b)(?<! ){re.escape(separator)}(?! )")
        is_grid = len(top) > 1 and len(set(map(len, rows))) == 1 and all(map(tight.search, top))
        if is_grid or any(_is_header(row, columns) for row in rows):
            return True
    return False


def _is_header(cells: list[str], columns: Columns) -> bool:
    names = [_name(cell) for cell in cells if cell.strip()]
    known = columns.known if len(names) > 1 else columns.required
    are_words = all(re.fullmatch(r"\w+", name) and name.count("_") < 2 for name in names)
    return are_words and any(name in known for name in names)


def _lines(text: str) -> Iterator[str]:
    """Each line with its ending. Unlike `splitlines`, only a newline ends one."""
    return (match[0] for match in re.finditer(r"[^\n]*\n|[^\n]+", text))


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:65536]], delimiter=separator, skipinitialspace=True), [])


@lru_cache(maxsize=256)
def _name(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().casefold())
