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
_PADDED_WORD = re.compile(r" *\S* ")
_ANNOTATIONS = ("id", "note", "notes", "comment", "comments", "remark", "remarks")


@frozen
class Columns:
    """The columns that one file may have, and those of them that it must."""

    file: str
    known: Sequence[str]
    required: Sequence[str]

    def pick(self, label: str, cells: Iterable[tuple[str, object]]) -> Record:
        """A row's filled cells by column. An unknown column may be a typo, so it is refused."""
        values: dict[str, object] = {}
        fields: dict[str, object] = {}  # The metadata that comes in a column for each field.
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
            elif not self._ignores(name):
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

    def _ignores(self, unknown: str) -> bool:
        """Whether to skip a column with an unknown name, and not refuse it.

        Notes and names that start with `_` are skipped. So is any name if every column is required,
        since a typo then shows up as a missing column.
        """
        return self.known == self.required or unknown.startswith("_") or unknown in _ANNOTATIONS


@frozen
class Table:
    """A table, as its header row shows it.

    `title` is the text above that row. `padded` means a space after each separator.
    """

    columns: Columns
    title: str
    headings: list[str]
    separator: str
    padded: bool

    def records(self, text: str) -> Iterator[Record]:
        """The rows below the header, each named by the line that it starts on."""
        csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
        first = self.title.count("\n") + 2  # The number of the line below the header.
        # The CSV reader doesn't give back the lines that it took for a row, so a copy is kept.
        to_parse, unparsed = tee(islice(_lines(text), first - 1, None))
        reader = csv.reader(
            to_parse, delimiter=self.separator, skipinitialspace=self.padded, strict=True
        )
        line = first
        while True:
            try:
                cells = next(reader, [])
            except csv.Error as error:
                if "limit" in str(error):
                    message = f"A cell is over {MAX_CELL:,} characters long."
                    raise self.columns.error(f"line {line}", message) from error
                cells = None
            next_line = first + reader.line_num
            taken = list(islice(unparsed, next_line - line))
            if not taken:
                return
            for number, row in enumerate(self._rows(f"line {line}", cells, taken), line):
                if row != self.headings and not _RULE.fullmatch("".join(row)):
                    label = f"line {number}"
                    yield self.columns.pick(label, self._named(label, row))
            line += len(taken)

    def _rows(self, label: str, cells: list[str] | None, lines: list[str]) -> list[list[str]]:
        """The rows in some lines. `cells` is the one row that CSV's rules made of them, if any.

        Many programs that separate by tabs or `|` quote nothing, so a quote in their cells is only
        text. That shows when it isn't closed at its cell's end, or would swallow the rows below.
        The lines are then split at each separator, except a `|` that Markdown has escaped.
        """
        separator = self.separator
        always_quotes = separator in ",;"
        widths = {line.count(separator) + 1 for line in lines if line.strip()}
        if cells is not None:
            spans_rows = any(separator in cell and "\n" in cell for cell in cells)
            swallows_rows = spans_rows and 1 not in widths
            is_escaped = separator == "|" and "\\|" in lines[0]
            if always_quotes or not (swallows_rows or is_escaped):
                return [cells]
        if always_quotes or (len(lines) > 1 and widths != {len(self.headings)}):
            raise self.columns.error(
                label,
                "A quoted cell is not closed where it ends, or runs into the next row. "
                'Put quotes around the whole cell, and write a quote inside it as "".',
            )
        if separator == "|":
            return [_markdown_cells(line) for line in lines]
        return [line.split(separator) for line in lines]

    def _named(self, label: str, cells: list[str]) -> Iterator[tuple[str, str]]:
        """Each cell with its heading. Text that an unquoted separator seems to cut is refused."""
        may_be_cut = False  # Whether the cell before could be a sentence, cut at its own comma.
        for index, (heading, cell) in enumerate(zip_longest(self.headings, cells, fillvalue="")):
            is_rest = may_be_cut and cell.startswith(" ") and not _PADDED_WORD.fullmatch(cell)
            is_row_number = index == 0 and cell.isdecimal()
            if cell.strip() and (is_rest or not (heading.strip() or is_row_number)):
                fault = "may be the rest of the cell before" if is_rest else "has no column name"
                fix = "Remove the space before it" if is_rest else "Name the column"
                raise self.columns.error(
                    label,
                    f"Cell {index + 1}, {cell!r:.60}, {fault}. "
                    f"{fix}, or put quotes around text that holds {self.separator!r}.",
                )
            if heading.strip():
                yield heading, cell.strip()
            may_be_cut = (
                self.separator in ",;"
                and self.separator not in cell
                and _name(heading) in self.columns.required
            )


def filled_lines(text: str) -> Iterator[tuple[int, str]]:
    """The number and the stripped text of each line that is not blank or only a drawn rule."""
    for number, line in enumerate(_lines(text), 1):
        if not _RULE.fullmatch(line):
            yield number, line.strip()


def find_table(text: str, columns: Columns, *, is_table: bool) -> Table | None:
    """Find a table's header: the first line that a separator splits into the required columns.

    Lines above it are dropped as a title. So unless the file is known to be a table, a header
    below the first line must name two columns: one word alone could be a line of plain text.
    """
    title = ""
    for line in islice(_lines(text), HEADER_WITHIN):
        in_line = [separator for separator in SEPARATORS if separator in line]
        for separator in [*in_line, _NO_SEPARATOR]:
            cells = _split(line, separator)
            names = {_name(cell) for cell in cells} - {"", *_ANNOTATIONS}
            is_sure = (
                is_table
                or len(names.intersection(columns.known)) > 1
                or (separator == "|" and len(names) == 1)
                or (not title.strip() and _is_header(cells, columns))
            )
            if is_sure and names.issuperset(columns.required) and "```" not in title:
                return Table(columns, title, cells, separator, padded=f"{separator} " in line)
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
    """Whether cells look like a header: each is a word or two, and one names a known column."""
    names = [_name(cell) for cell in cells if cell.strip()]
    known = columns.known if len(names) > 1 else columns.required
    are_words = all(re.fullmatch(r"\w+", name) and name.count("_") < 2 for name in names)
    return are_words and any(name in known for name in names)


def _lines(text: str) -> Iterator[str]:
    """Each line with its ending. Unlike `splitlines`, only a newline ends one."""
    return (match[0] for match in re.finditer(r"[^\n]*\n|[^\n]+", text))


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:65536]], delimiter=separator, skipinitialspace=True), [])


def _markdown_cells(line: str) -> list[str]:
    return [cell.replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line)]


@lru_cache(maxsize=256)
def _name(heading: str) -> str:
    return re.sub(r"[\s-]+", "_", heading.strip().casefold())
