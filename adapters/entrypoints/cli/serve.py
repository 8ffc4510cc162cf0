"""The command that serves the HTTP API and the review page."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from logging.handlers import WatchedFileHandler
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stilltrue.adapters.entrypoints.cli import common
from stilltrue.application.ports.judge import Ask, Pair
from stilltrue.application.store import Store

if TYPE_CHECKING:
    from stilltrue.adapters.entrypoints.http.server import Server

PORT = 8321


def serve(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The port; 0 takes any free one.")
    ] = PORT,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="The address. Any but loopback needs a token.")
    ] = "127.0.0.1",
    tokens: Annotated[
        Path | None,
        typer.Option(
            envvar="STILLTRUE_TOKENS_FILE",
            metavar="FILE",
            help="A JSON list of tokens. STILLTRUE_TOKEN holds one that may do anything.",
        ),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Another name that the server is reached by."),
    ] = None,
    log: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Log requests and erasures here, in place of stderr."),
    ] = None,
    keep_remarks: common.KeepRemarks = None,
    db: common.Db = common.DB,
    namespace: common.Namespace = common.NAMESPACE,
    judge: common.JudgeName = None,
    reader: common.ReaderName = None,
    as_json: common.Json = False,
) -> None:
    """Serve the HTTP API, and a page to clear the review queue on.

    Example: stilltrue serve --port 8321
    """
    with common.needs_extra("server"):
        from stilltrue.adapters.entrypoints.http.access import load_tokens
        from stilltrue.adapters.entrypoints.http.journal import LOGGER
        from stilltrue.adapters.entrypoints.http.server import Server, check_exposure
    chosen = common.choice(judge, reader)
    accepted = load_tokens(tokens, os.environ.get("STILLTRUE_TOKEN"))
    names = allow_host or []
    check_exposure(host, names, accepted)  # Checked now, so that a refusal leaves no new store.

    def warm() -> None:
        store.recall("It is warm.", settle=0)
        if chosen == common.ALL_LOCAL:  # Any other model may charge for a call.
            pair = Pair(memory="It is cold.", evidence="It is warm.")
            store.judge.vote([pair], Ask(policy=store.policy))

    with (
        _logging(LOGGER, log),
        common.open_store(db, namespace, chosen, create=True, keep_remarks=keep_remarks) as store,
    ):
        _run(Server(store, host=host, port=port, tokens=accepted, names=names, warm=warm), as_json)


def serve_store(store: Store, port: int = PORT) -> None:
    """Serve an open store on loopback until interrupted. At a terminal, open the page too."""
    with common.needs_extra("server"):
        from stilltrue.adapters.entrypoints.http.server import Server
    server = Server(store, port=port)
    if sys.stdout.isatty():
        typer.launch(server.url)
    _run(server, as_json=False)


@contextmanager
def _logging(name: str, file: Path | None) -> Iterator[None]:
    logger = logging.getLogger(name)
    handler = WatchedFileHandler(file, encoding="utf-8") if file else logging.StreamHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    with closing(handler):
        try:
            yield
        finally:
            logger.removeHandler(handler)


def _run(server: "Server", as_json: bool) -> None:
    logging.getLogger("stilltrue.server").addHandler(logging.StreamHandler())
    if as_json:
        common.say_json({"url": server.url})
    else:
        common.note(f"The review page is at {server.url}/ and the API under /v1. Ctrl+C stops it.")
    with suppress(KeyboardInterrupt):
        server.serve_until_stopped()
