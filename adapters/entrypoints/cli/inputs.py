"""Turns command-line options and the rows of a `--file` into the values that a store takes."""

from collections.abc import Callable
from datetime import date, datetime
from functools import partial
from typing import Annotated, Any, TypeVar

import typer

from stilltrue.adapters.files.parsing import (
    parse_duration,
    parse_fields,
    parse_flag,
    parse_number,
    parse_said,
    parse_time,
)
from stilltrue.adapters.files.rows import Row, read_rows
from stilltrue.adapters.files.text import MIB, parse_json, read_text
from stilltrue.application.inputs import NewMemory, NewObservation
from stilltrue.domain.errors import InvalidInput

_T = TypeVar("_T")
_SHARED = "source speaker at authority organisation metadata"
_MEMORY_COLUMNS = f"{_SHARED} kind epistemic stance document_name quote document ttl slot"
_OBSERVATION_COLUMNS = f"{_SHARED} key trusted"


def text_option(metavar: str, help: str, *names: str) -> Any:
    """An option that takes a value."""
    return typer.Option(*names, metavar=metavar, help=help)


def flag(name: str, help: str) -> Any:
    """An on-or-off option, which takes no value."""
    return typer.Option(name, help=help)


Id = Annotated[str, typer.Argument(metavar="ID", help="An id, or its first four or more digits.")]
AsOf = Annotated[str | None, text_option("TIME", "What was true then.")]
KnownAt = Annotated[str | None, text_option("TIME", "What the store believed then.")]
By = Annotated[str, text_option("NAME", "Who decided.")]
AllNamespaces = Annotated[bool, flag("--all-namespaces", "In every namespace of the store.")]
Defer = Annotated[bool, flag("--defer", "Call no model now; leave the judging pending.")]
Encoding = Annotated[
    str, text_option("NAME", "The encoding of a file that has no byte-order mark.", "--encoding")
]
DayFirst = Annotated[
    bool | None, flag("--day-first/--month-first", "How to read a date such as 02/04/2025.")
]
Source = Annotated[str, text_option("NAME", "Where it came from.")]
Speaker = Annotated[str | None, text_option("NAME", "Who said it.")]
At = Annotated[str | None, text_option("TIME", "When it was said, if not now.")]
Trusted = Annotated[
    bool, flag("--trusted/--untrusted", "Untrusted text can only send a memory to review.")
]
Authority = Annotated[
    float, text_option("NUMBER", "Evidence retires only a memory of no higher authority.")
]
Organisation = Annotated[str | None, text_option("NAME", 'Whom the speaker means by "we".')]
Fields = Annotated[
    list[str] | None, text_option("NAME=VALUE", "A field to filter by later; may be repeated.")
]
Where = Annotated[
    list[str] | None,
    text_option("NAME=VALUE", "Only with this metadata, kind, source or speaker; may be repeated."),
]


def fields(pairs: list[str] | None) -> dict[str, str]:
    """The metadata from `--metadata NAME=VALUE` options. Two values for one name are refused."""
    found = parse_fields(pairs or ())
    if twice := [name for name, values in found.items() if len(set(values)) > 1]:
        raise InvalidInput(f"--metadata gives {twice[0]} two values. A field has one.")
    return {name: values[0] for name, values in found.items()}


def when(text: str | None, day_first: bool | None = None) -> datetime | None:
    """The time that an option such as `--as-of` gave, or `None` if it was left out."""
    return None if text is None else parse_time(text, day_first)


def said(text: str | None, day_first: bool | None = None) -> date | datetime | None:
    """The date or the time that `--at` gave, if it gave one."""
    return None if text is None else parse_said(text, day_first)


def one_of(text: str | None, file: str | None) -> None:
    """Raise unless exactly one of the TEXT argument and `--file` was given."""
    if (text is None) == (file is None) or text == "-":
        raise InvalidInput("Give either a TEXT or --file FILE. For standard input, use --file -")


def read_document(path: str, encoding: str) -> str:
    """The whole text of a file. The longest document fits in 8 MiB, in any encoding."""
    return read_text(path, 8 * MIB, encoding)


def memory_rows(
    file: str, flags: dict[str, Any], encoding: str, day_first: bool | None
) -> tuple[list[Row], list[NewMemory]]:
    """The memories in a file. A flag stands in for each value that a row leaves out."""
    rows = _rows(file, _MEMORY_COLUMNS, encoding)
    memories = []
    for row in rows:
        own = _given(row, flags, day_first)
        # The row has its own document, so it must not take the name of `--document`.
        if "document" in own:
            own.setdefault("document_name", None)
        memories.append(from_row(row, NewMemory, **(flags | own)))
    return rows, memories


def observation_rows(
    file: str, flags: dict[str, Any], encoding: str, day_first: bool | None
) -> tuple[list[Row], list[NewObservation]]:
    """The observations in a file. No row can make an `--untrusted` file trusted."""
    rows = _rows(file, _OBSERVATION_COLUMNS, encoding)
    observations = []
    for row in rows:
        given = flags | _given(row, flags, day_first)
        if not flags["trusted"]:
            given["trusted"] = False
        observations.append(from_row(row, NewObservation, **given))
    return rows, observations


def from_row(row: Row, make: Callable[..., _T], **fields: Any) -> _T:
    """Call `make(**fields)`. If they are invalid, the error gains the row's file and line."""
    try:
        return make(**fields)
    except InvalidInput as error:
        raise InvalidInput(f"{row.place}: {error}") from error


def _rows(file: str, optional: str, encoding: str) -> list[Row]:
    return read_rows(file, required=["text"], optional=optional.split(), encoding=encoding)


def _given(row: Row, flags: dict[str, Any], day_first: bool | None) -> dict[str, Any]:
    """The values that a row gives, parsed. Its metadata is laid over that of the flags."""
    parsers: dict[str, Callable[[str], object]] = {
        "at": partial(said, day_first=day_first),
        "authority": parse_number,
        "trusted": parse_flag,
        "ttl": parse_duration,
    }
    given = {
        column: row.get(column, parsers.get(column, str))
        for column in row.values
        if column != "metadata"
    }
    if (metadata := row.values.get("metadata")) is not None:
        if isinstance(metadata, str):
            metadata = parse_json(metadata, f"{row.place}, column metadata")
        if isinstance(metadata, dict):
            metadata = _overridden(flags["metadata"], metadata)
        given["metadata"] = metadata
    return given


def _overridden(defaults: dict[str, str], own: dict[str, object]) -> dict[str, object]:
    """`own`, with each default whose name it doesn't have in any letter case."""
    named = {name.casefold() for name in own}
    return {name: value for name, value in defaults.items() if name.casefold() not in named} | own
