"""From flags and files to what the store takes."""

from collections.abc import Callable
from datetime import UTC, date, datetime
from functools import partial
from typing import Annotated, Any, TypeVar

import typer

from stilltrue.adapters.files.parsing import parse_duration, parse_flag, parse_said, parse_time
from stilltrue.adapters.files.rows import Row, read_rows
from stilltrue.adapters.files.text import MIB, read_text
from stilltrue.application.inputs import NewMemory, NewObservation
from stilltrue.domain.errors import InvalidInput

_T = TypeVar("_T")
_MEMORY_COLUMNS = "source kind speaker epistemic stance document_name quote document at ttl"
_OBSERVATION_COLUMNS = "source speaker key at trusted"


def text_option(metavar: str, help: str, *names: str) -> Any:
    """An option that takes a value."""
    return typer.Option(*names, metavar=metavar, help=help)


def flag(name: str, help: str) -> Any:
    """An option that takes none."""
    return typer.Option(name, help=help)


Id = Annotated[str, typer.Argument(metavar="ID", help="An id, or its first four or more digits.")]
AsOf = Annotated[str | None, text_option("TIME", "What was true then.")]
KnownAt = Annotated[str | None, text_option("TIME", "What the store believed then.")]
By = Annotated[str, text_option("NAME", "Who decided.")]
Defer = Annotated[bool, flag("--defer", "Call no model now; leave the judging pending.")]
Encoding = Annotated[
    str, text_option("NAME", "The encoding of a file that has no byte-order mark.", "--encoding")
]
DayFirst = Annotated[
    bool | None, flag("--day-first/--month-first", "How to read a date such as 02/04/2025.")
]


def when(text: str | None, day_first: bool | None = None) -> datetime | None:
    """The moment that a flag gave, if it gave one."""
    return None if text is None else parse_time(text, day_first)


def said(text: str | None, day_first: bool | None = None) -> date | datetime | None:
    """The date or the time that `--at` gave. Today is now, in this machine's zone as in UTC."""
    at = None if text is None else parse_said(text, day_first)
    now = datetime.now(UTC)
    return max(at, now.date()) if at and at == now.astimezone().date() else at


def one_of(text: str | None, file: str | None) -> None:
    """Insist on a text or a file."""
    if (text is None) == (file is None) or text == "-":
        raise InvalidInput("Give either a TEXT or --file FILE. For standard input, use --file -")


def read_document(path: str, encoding: str) -> str:
    """The whole text of a file. The longest document fits in 8 MiB, in any encoding."""
    return read_text(path, 8 * MIB, encoding)


def memory_rows(
    file: str, flags: dict[str, Any], encoding: str, day_first: bool | None
) -> tuple[list[Row], list[NewMemory]]:
    """The memories in a file. A flag stands in for each value that a row leaves out."""
    rows, news = _rows(file, _MEMORY_COLUMNS, encoding), []
    for row in rows:
        own = _given(row, day_first)
        unnamed = {"document_name": None} if "document" in own else {}
        news.append(from_row(row, NewMemory, **flags | unnamed | own))
    return rows, news


def observation_rows(
    file: str, flags: dict[str, Any], encoding: str, day_first: bool | None
) -> tuple[list[Row], list[NewObservation]]:
    """The observations in a file. No row can make an `--untrusted` file trusted."""
    rows = _rows(file, _OBSERVATION_COLUMNS, encoding)
    cap = {} if flags["trusted"] else {"trusted": False}
    return rows, [from_row(x, NewObservation, **flags | _given(x, day_first) | cap) for x in rows]


def from_row(row: Row, make: Callable[..., _T], **fields: Any) -> _T:
    """Make a value of a row's fields, and name the row's line if they won't do."""
    try:
        return make(**fields)
    except InvalidInput as error:
        raise InvalidInput(f"{row.place}: {error}") from error


def _rows(file: str, optional: str, encoding: str) -> list[Row]:
    return read_rows(file, required=["text"], optional=optional.split(), encoding=encoding)


def _given(row: Row, day_first: bool | None) -> dict[str, Any]:
    parsers: dict[str, Callable[[str], object]] = {"ttl": parse_duration, "trusted": parse_flag}
    parsers["at"] = partial(said, day_first=day_first)
    return {x: row.get(x, parsers.get(x, str)) for x in row.values}
