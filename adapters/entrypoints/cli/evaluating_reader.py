"""The command `eval reader`, which scores any reader, or a model that is reached through files."""

from pathlib import Path
from typing import Annotated

import typer

from stilltrue.adapters import wiring
from stilltrue.adapters.entrypoints.cli import common as c
from stilltrue.adapters.entrypoints.cli.evaluating import Unused, labelled_pairs, percent
from stilltrue.adapters.entrypoints.cli.inputs import Encoding
from stilltrue.adapters.entrypoints.cli.showing import table
from stilltrue.adapters.entrypoints.evaluation.reader import Scores, evaluate, still_clock
from stilltrue.adapters.files.rows import read_rows
from stilltrue.adapters.storage.sqlite import MEMORY
from stilltrue.application.ports.reader import Reader
from stilltrue.domain.errors import Error, InvalidInput

_MEASURES = {
    "stale_retired": "Stale memories retired",
    "stale_noticed": "Stale memories retired, marked or noted",
    "wrongly_retired": "True memories wrongly retired",
    "needlessly_flagged": "True memories needlessly disputed or in review",
    "needlessly_noted": "True memories with a needless note",
}


def score_reader(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="Rows of label, memory, event and perhaps kind.")
    ],
    among: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Rows of text: other memories to hide each one among."),
    ] = None,
    replies: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            file_okay=False,
            help="Call no model: write each prompt here as NAME.prompt, and read NAME.reply.",
        ),
    ] = None,
    reader: c.ReaderName = None,
    encoding: Encoding = "utf-8",
    as_json: c.Json = False,
    db: Unused = None,
    namespace: Unused = None,
) -> None:
    """Score a reader on labelled pairs. Each event is heard as a turn of a chat.

    Example: stilltrue eval reader pairs.jsonl --reader "claude -p"
    """
    if replies and reader is not None:
        raise InvalidInput("--replies calls no model: give it or --reader, not both.")
    cases = labelled_pairs(file, encoding)
    rows = read_rows(among, required=["text"], encoding=encoding) if among else []
    others = [row.get("text") or "" for row in rows]
    chosen = _through_files(replies) if replies else c.choice(None, reader).reader
    with wiring.open(MEMORY, reader=chosen, clock=still_clock) as store:
        with c.progress("Reading") as tick:
            scores = evaluate(cases, store, others, tick)
        c.note_usage(store.reader)
    if as_json:
        c.say_json(scores)
    elif scores.scored:
        c.say(*_report(scores, bool(others)))
    if scores.errors:
        advice = " Write each prompt's reply beside it, and run this again." if replies else ""
        raise Error(
            f"{c.count(len(scores.errors), 'pair')} could not be scored. {scores.errors[0]}{advice}"
        )


def _through_files(folder: Path) -> Reader:
    # Imported here, since the chat reader's HTTP client would slow every command.
    from stilltrue.adapters.readers.chat import ChatReader
    from stilltrue.adapters.readers.chat.files import Files

    return ChatReader(Files(folder))


def _report(scores: Scores, among_others: bool) -> list[str]:
    rows = [[label, percent(getattr(scores, name))] for name, label in _MEASURES.items()]
    if among_others:
        rows += ([f"Other memories {fate}", f"{count:,}"] for fate, count in scores.others.items())
    return [f"{c.paint(scores.reader)} on {c.count(scores.scored, 'pair')}.", "", *table(rows)]
