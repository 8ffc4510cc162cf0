"""From flags and files to what the store takes."""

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
    """An option that takes none."""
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
    """The metadata that flags gave."""
    found = parse_fields(pairs or ())
    if twice := [name for name, values in found.items() if len(set(values)) > 1]:
        raise InvalidInput(f"--metadata gives {twice[0]} two values. A field has one.")
    return {name: values[0] for name, values in found.items()}


def when(text: str | None, day_first: bool | None = None) -> datetime | None:
    """The moment that a flag gave, if it gave one."""
    return None if text is None else parse_time(text, day_first)


def said(text: str | None, day_first: bool | None = None) -> date | datetime | None:
    """The date or the time that `--at` gave, if it gave one."""
    return None if text is None else parse_said(text, day_first)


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
        own = _given(row, flags, day_first)
        unnamed = {"document_name": None} if "document" in own else {}
        news.append(from_row(row, NewMemory, **flags | unnamed | own))
    return rows, news


def observation_rows(
    file: str, flags: dict[str, Any], encoding: str, day_first: bool | None
) -> tuple[list[Row], list[NewObservation]]:
    """The observations in a file. No row can make an `--untrusted` file trusted."""
    rows = _rows(file, _OBSERVATION_COLUMNS, encoding)
    cap = {} if flags["trusted"] else {"trusted": False}
    given = (flags | _given(row, flags, day_first) | cap for row in rows)
    return rows, [from_row(row, NewObservation, **x) for row, x in zip(rows, given, strict=True)]


def from_row(row: Row, make: Callable[..., _T], **fields: Any) -> _T:
    """Make a value of a row's fields, and name the row's line if they won't do."""
    try:
        return make(**fields)
    except InvalidInput as error:
        raise InvalidInput(f"{row.place}: {error}") from error


def _rows(file: str, optional: str, encoding: str) -> list[Row]:
    return read_rows(file, required=["text"], optional=optional.split(), encoding=encoding)


def _given(row: Row, flags: dict[str, Any], day_first: bool | None) -> dict[str, Any]:
    parsers: dict[str, Callable[[str], object]] = {"ttl": parse_duration, "trusted": parse_flag}
    parsers |= {"at": partial(said, day_first=day_first), "authority": parse_number}
    given = {x: row.get(x, parsers.get(x, str)) for x in row.values if x != "metadata"}
    if (own := row.values.get("metadata")) is not None:
        own = parse_json(own, f"{row.place}, column metadata") if isinstance(own, str) else own
        given["metadata"] = _over(flags["metadata"], own) if isinstance(own, dict) else own
    return given


def _over(flagged: dict[str, str], own: dict[str, object]) -> dict[str, object]:
    named = {name.casefold() for name in own}
    return {name: x for name, x in flagged.items() if name.casefold() not in named} | own
