"""The `stilltrue` command: its list of commands, and how a failure is reported."""

import io
import logging
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from stilltrue.adapters.entrypoints.cli import (
    backlog,
    deciding,
    erasing,
    evaluating,
    reading,
    replaying,
    transfer,
    writing,
)
from stilltrue.adapters.entrypoints.cli.common import installed_version, note, say
from stilltrue.adapters.entrypoints.cli.demo import demo
from stilltrue.adapters.entrypoints.cli.evaluating_reader import score_reader
from stilltrue.adapters.entrypoints.cli.listening import listen
from stilltrue.adapters.entrypoints.cli.mcp import mcp
from stilltrue.adapters.entrypoints.cli.serve import serve
from stilltrue.adapters.entrypoints.cli.why import why
from stilltrue.domain.errors import Error, InvalidInput
from stilltrue.instructions.cli.check import check
from stilltrue.instructions.cli.everywhere import everywhere
from stilltrue.instructions.cli.here import default_store
from stilltrue.instructions.cli.init import init
from stilltrue.instructions.cli.suggest import suggest


class _Reporting(TyperGroup):
    """Turns what a command raises into one message and an exit status."""

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except Error as error:
            note(f"Error: {error}")
            raise typer.Exit(2 if isinstance(error, InvalidInput) else 1) from error
        except KeyboardInterrupt as error:
            note("Interrupted. What was stored is whole; `stilltrue catch-up` judges the rest.")
            raise typer.Exit(130) from error


app = typer.Typer(
    name="stilltrue",
    cls=_Reporting,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="rich",
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _under(heading: str, *commands: Callable[..., None]) -> None:
    """Add commands, which `--help` lists under this heading."""
    for command in commands:
        name = command.__name__.strip("_").replace("_", "-")
        app.command(name, rich_help_panel=heading)(command)


_under(
    "Every day", demo, listen, writing.remember, writing.observe, reading.recall, reading.ls, why
)
_under("A person decides", reading.review, reading.search, *deciding.DECISIONS)
_under("Take back", deciding.retract, writing.replace_document, erasing.mentions, erasing.erase)
_under("Pending work", backlog.status, backlog.catch_up, backlog.worker)
_under("The log", reading.log, reading.observations, replaying.verify, replaying.rebuild)
_under("The log", transfer.export, transfer.import_, transfer.migrate)
_under("Connect", mcp, serve, check, init, suggest, everywhere)
_under("Tune", replaying.what_if)
evaluating.app.command("reader")(score_reader)
app.add_typer(evaluating.app, name="eval", rich_help_panel="Tune")

_FINDING_THE_HOOKS = (
    *("serve", "ls", "why", "search", "recall", "review"),
    *(command.__name__ for command in deciding.DECISIONS),
)
"""The commands that open this repository's hooks' store if they are given none and find none."""


def _version(wanted: bool) -> None:
    if wanted:
        say(f"stilltrue {installed_version()}")
        raise typer.Exit


@app.callback()
def _root(
    context: typer.Context,
    _: Annotated[
        bool, typer.Option("--version", callback=_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Keeps an AI agent's memory honest: stale facts are retired, true ones are not.

    Start with: stilltrue demo
    """
    context.default_map = {name: {"db": default_store} for name in _FINDING_THE_HOOKS}


def main() -> None:
    """Run the command line."""
    # Commands report a judge's failure themselves; with no handler it would be printed twice.
    logging.getLogger("stilltrue").addHandler(logging.NullHandler())
    logging.getLogger("stilltrue.migration").addHandler(logging.StreamHandler())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except OSError as error:
        note(f"Error: {error.filename or 'The output'}: {error.strerror or error}.")
        # Python flushes standard output as it exits, which would fail again, so it is discarded.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        sys.exit(1)
