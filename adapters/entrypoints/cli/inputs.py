"""From flags and files to what the store takes."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import datetime
from typing import Annotated, Any, BinaryIO, TypeVar

import typer

from stilltrue.adapters.files.parsing import parse_time
from stilltrue.adapters.files.rows import Row, read_rows
from stilltrue.application.inputs import MAX_DOCUMENT, NewMemory, NewObservation
from stilltrue.domain.errors import InvalidInput

_T = TypeVar("_T")
_MEMORY_TEXTS = ("source", "kind", "speaker", "epistemic", "stance", "document_name", "quote")
_OBSERVATION_TEXTS = ("source", "speaker", "key")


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


def when(text: str | None) -> datetime | None:
    """The time that a flag gave, if it gave one."""
    return None if text is None else parse_time(text)


def one_of(text: str | None, file: str | None) -> None:
    """Insist on a text or a file."""
    if (text is None) == (file is None) or text == "-":
        raise InvalidInput("Give either a TEXT or --file FILE. For standard input, use --file -")


@contextmanager
def opened(path: str) -> Iterator[BinaryIO]:
    """A file to read, or standard input for "-"."""
    try:
        source = nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb")  # noqa: SIM115
    except OSError as error:
        raise InvalidInput(f"Can't read {path}: {error.strerror}.") from error
    with source as stream:
        yield stream


def read_document(path: str) -> str:
    """The whole text of a file."""
    most = 4 * MAX_DOCUMENT
    with opened(path) as stream:
        data = stream.read(most + 1)
    if len(data) > most:
        raise InvalidInput(f"{path} is longer than the limit of {MAX_DOCUMENT:,} characters.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InvalidInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def memory_rows(file: str, flags: dict[str, Any]) -> tuple[list[Row], list[NewMemory]]:
    """The memories in a file. A flag stands in for each value that a row leaves out."""
    texts = (*_MEMORY_TEXTS, "document")
    rows = read_rows(file, required=["text"], optional=[*texts, "at", "ttl"])

    def fields(row: Row) -> dict[str, Any]:
        own = _given(row, texts, at=row.time("at"), ttl=row.duration("ttl"))
        return flags | ({"document_name": None} if "document" in own else {}) | own

    return rows, [from_row(row, NewMemory, **fields(row)) for row in rows]


def observation_rows(file: str, flags: dict[str, Any]) -> tuple[list[Row], list[NewObservation]]:
    """The observations in a file. No row can make an `--untrusted` file trusted."""
    rows = read_rows(file, required=["text"], optional=[*_OBSERVATION_TEXTS, "at", "trusted"])

    def fields(row: Row) -> dict[str, Any]:
        trusted = row.flag("trusted") is not False and flags["trusted"]
        return flags | _given(row, _OBSERVATION_TEXTS, at=row.time("at"), trusted=trusted)

    return rows, [from_row(row, NewObservation, **fields(row)) for row in rows]


def from_row(row: Row, make: Callable[..., _T], **fields: Any) -> _T:
    """Make a value of a row's fields, and name the row's line if they won't do."""
    try:
        return make(**fields)
    except InvalidInput as error:
        raise InvalidInput(f"{row.place}: {error}") from error


def _given(row: Row, texts: Sequence[str], **others: object) -> dict[str, Any]:
    values = {name: row.text(name) for name in ("text", *texts)} | others
    return {name: value for name, value in values.items() if value is not None}
