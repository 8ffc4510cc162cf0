"""What every command shares: its options, opening the store, printing and progress.

A command raises `InvalidInput` (exit 2) or another `Error` (exit 1), and `main` prints it.
"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Annotated, Any, NamedTuple

import typer

from stilltrue.adapters import wiring
from stilltrue.adapters.entrypoints.json_shape import to_json
from stilltrue.adapters.files.parsing import parse_duration
from stilltrue.adapters.readers.choice import LOCAL
from stilltrue.adapters.readers.variables import READER, text_setting
from stilltrue.adapters.storage.sqlite import MEMORY
from stilltrue.application.context import Progress
from stilltrue.application.ports.judge import Judge
from stilltrue.application.ports.reader import Reader
from stilltrue.application.queries.namespaces import unknown_namespace
from stilltrue.application.store import Store
from stilltrue.application.wording import one_line
from stilltrue.domain.errors import Error, InvalidInput

DB = wiring.DEFAULT_DB
NAMESPACE = "default"
SHORT_ID = 8
_PANEL = "Common options"

Db = Annotated[
    str,
    typer.Option(
        "--db",
        envvar="STILLTRUE_DB",
        metavar="PATH",
        help="The store: a file, or a postgresql:// URL.",
        show_default=DB,
        rich_help_panel=_PANEL,
    ),
]
Namespace = Annotated[
    str,
    typer.Option(
        "--namespace", metavar="NAME", help="The namespace to work in.", rich_help_panel=_PANEL
    ),
]
Json = Annotated[
    bool, typer.Option("--json", help="Print the result as JSON.", rich_help_panel=_PANEL)
]
JudgeName = Annotated[
    str | None,
    typer.Option(
        "--judge",
        metavar="NAME",
        help="local, chat, local+chat or jev. For chat, set STILLTRUE_CHAT_URL and "
        "STILLTRUE_CHAT_MODEL.",
        show_default=LOCAL,
        rich_help_panel=_PANEL,
    ),
]
ReaderName = Annotated[
    str | None,
    typer.Option(
        "--reader",
        metavar="MODEL",
        help="Have your own model read: an OpenAI-compatible URL, chat for STILLTRUE_CHAT_URL, or "
        'a command such as "claude -p". Your text is sent to it.',
        show_default=f"{READER}, or local",
        rich_help_panel=_PANEL,
    ),
]
KeepRemarks = Annotated[
    str | None,
    typer.Option(
        "--keep-remarks",
        envvar="STILLTRUE_KEEP_REMARKS",
        metavar="TIME",
        help="How long a chat's remarks are served, such as 30d. 0 keeps only lasting facts.",
        show_default="for ever",
    ),
]


class Choice(NamedTuple):
    """What reads for a command: a `reader` by its name, or else the local one with a `judge`."""

    judge: str = LOCAL
    reader: str | None = None


ALL_LOCAL = Choice()


def choice(judge: str | None, reader: str | None) -> Choice:
    """What `--judge` and `--reader` choose. Only with neither does STILLTRUE_READER count."""
    if reader is not None and judge not in (None, LOCAL):
        raise InvalidInput("Give --reader or --judge, not both: only the local reader has a judge.")
    if reader is None and judge is None:
        reader = text_setting(READER) or None
    return Choice(LOCAL if judge is None else judge, None if reader == LOCAL else reader)


@contextmanager
def open_store(
    db: str,
    namespace: str,
    chosen: Choice = ALL_LOCAL,
    *,
    create: bool = False,
    waits: bool = False,
    keep_remarks: str | None = None,
) -> Iterator[Store]:
    """Open a command's store. Without `create`, an unknown path or namespace is an error.

    That keeps a typo from looking like an empty store. A command that `waits` for records may start
    before its namespace has any.
    """
    path = db if create else existing(db)
    remarks_for = None if keep_remarks is None else _time_to_keep(keep_remarks)
    with wiring.open(
        path,
        namespace=namespace,
        judge=chosen.judge,
        reader=chosen.reader,
        keep_remarks=remarks_for,
    ) as store:
        if not (create or waits or store.log(limit=1)):
            names = store.namespaces()
            missing = unknown_namespace(namespace, names)
            if namespace != NAMESPACE:
                raise missing
            if names:  # Nobody mistyped the default, but another namespace may have been meant.
                note(str(missing))
        try:
            yield store
        finally:
            note_usage(store.reader)


def _time_to_keep(text: str) -> timedelta:
    return timedelta() if text.strip() == "0" else parse_duration(text)


def note_usage(model: Judge | Reader) -> None:
    """Say what a remote judge or reader has used, and its cost if it has a price."""
    if (usage := getattr(model, "usage", None)) and usage.requests:
        cost = f", ${usage.cost:.6f}" if usage.cost else ""
        note(
            f"{model.name}: {count(usage.requests, 'request')}, {usage.input_tokens:,} tokens in, "
            f"{usage.output_tokens:,} out{cost}."
        )


def existing(db: str) -> str:
    """Return `db`, but raise if it names a file that doesn't exist, so that none is created."""
    if db != MEMORY and wiring.is_file(db) and not os.path.exists(os.path.expanduser(db)):
        raise InvalidInput(
            f"There is no store at {db}. Name one with --db or STILLTRUE_DB, "
            "or start one with `stilltrue remember`."
        )
    return db


def paint(text: str, colour: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    """Text made `one_line`, and coloured where it is shown on a terminal."""
    if os.environ.get("NO_COLOR"):
        return one_line(text)
    return typer.style(one_line(text), fg=colour, bold=bold or None, dim=dim or None)


def short(id: str) -> str:
    """The first eight digits of an id, coloured, as commands show it."""
    return paint(id[:SHORT_ID], "cyan")


def count(number: int, noun: str) -> str:
    """A number with its noun, in the plural if need be: "1 memory" or "1,200 memories"."""
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def say(*lines: str) -> None:
    """Print lines of a result. Pass stored text through `one_line` or `paint` first."""
    if lines:
        typer.echo("\n".join(lines))


def say_json(value: Any) -> None:
    """Print a result as one JSON document."""
    typer.echo(json.dumps(to_json(value), indent=2))


def note(message: str) -> None:
    """Print a message on stderr, so that it stays out of a result that is piped."""
    typer.echo("\n".join(one_line(line) for line in message.splitlines()), err=True)


def fail_if(error: str | None) -> None:
    """Exit 1, once the result is printed, if a model's failure left judgments pending."""
    if error:
        raise Error(
            f"{error}\nNothing is lost, but judgments are pending: run `stilltrue catch-up`, "
            "with the same --reader or --judge."
        )


@contextmanager
def progress(label: str) -> Iterator[Progress]:
    """A bar on stderr, if that is a terminal. It is gone once the work is done."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import progress as bars
    from rich.console import Console

    columns = bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn()
    with bars.Progress(
        label, *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap imports of an optional extra, so that a missing package's error says how to get it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise Error(
            f"This command needs {error.name}, which is in the {extra} extra. "
            f'In a clone of stilltrue, run: pip install ".[{extra}]"'
        ) from error


def installed_version() -> str:
    """The package's version, which a checkout that was never installed doesn't have."""
    from importlib import metadata

    try:
        return metadata.version("stilltrue")
    except metadata.PackageNotFoundError:
        return "unknown"
