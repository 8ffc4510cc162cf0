"""The commands that bring text in."""

from collections.abc import Sequence
from typing import Annotated, Any

import attrs
import typer

from stilltrue.adapters.entrypoints.cli import common as c
from stilltrue.adapters.entrypoints.cli import inputs, showing
from stilltrue.adapters.entrypoints.cli.inputs import At, Source, Speaker, flag, text_option
from stilltrue.adapters.files.parsing import parse_duration
from stilltrue.adapters.files.rows import Row
from stilltrue.application.inputs import NewMemory, NewObservation
from stilltrue.application.results import Memory, Report
from stilltrue.application.store import Store
from stilltrue.domain.errors import InvalidInput, KeyReused, Rejected
from stilltrue.domain.values import Epistemic, Stance

Text = Annotated[str | None, typer.Argument(metavar="TEXT", help="The words, kept verbatim.")]
File = Annotated[
    str | None,
    text_option(
        "FILE",
        "Read many, all or none: JSON, CSV, Markdown or plain lines, or - for standard input. "
        "The other options fill in what a row leaves out.",
        "--file",
    ),
]


def remember(
    text: Text = None,
    file: File = None,
    source: Source = "user",
    kind: Annotated[str, text_option("WORD", "What sort of memory it is.")] = "fact",
    at: At = None,
    speaker: Speaker = None,
    epistemic: Annotated[
        str | None, text_option("WORD", f"Whose claim it is: {', '.join(Epistemic)}.")
    ] = None,
    stance: Annotated[
        str | None, text_option("WORD", f"How settled it is, at most: {', '.join(Stance)}.")
    ] = None,
    document: Annotated[
        str | None, text_option("FILE", "The document that it is drawn from.")
    ] = None,
    quote: Annotated[
        str | None, text_option("TEXT", "The words of the document that it rests on.")
    ] = None,
    document_name: Annotated[
        str | None, text_option("NAME", "The name for replace-document, if not FILE as typed.")
    ] = None,
    ttl: Annotated[str | None, text_option("SPAN", "Expire it after this long, like 30d.")] = None,
    slot: Annotated[
        str | None, text_option("NAME", "It replaces the memory before it in this slot.")
    ] = None,
    authority: inputs.Authority = 0,
    organisation: inputs.Organisation = None,
    metadata: inputs.Fields = None,
    check: Annotated[
        bool | None,
        typer.Option(
            help="Check older memories against it now, or never. With neither, a TEXT is "
            "checked now, and the checks of a --file are queued."
        ),
    ] = None,
    defer: inputs.Defer = False,
    encoding: inputs.Encoding = "utf-8",
    day_first: inputs.DayFirst = None,
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    judge: c.JudgeName = None,
    reader: c.ReaderName = None,
    as_json: c.Json = False,
) -> None:
    """Store a memory, and check older ones against it.

    A file's columns are text, and any of source, kind, at, speaker, epistemic, stance,
    ttl, quote, document (its text), document_name, slot, authority, organisation and
    metadata.NAME.

    Example: stilltrue remember "Deploys run at 14:00 UTC." --source wiki
    """
    inputs.one_of(text, file)
    if file is not None and slot is not None:
        raise InvalidInput("A slot holds one value. With --file, give each row a slot column.")
    if document_name is None and document != "-":
        document_name = document
    flags: dict[str, Any] = {
        "source": source,
        "kind": kind,
        "at": inputs.said(at, day_first),
        "speaker": speaker,
        "epistemic": epistemic,
        "stance": stance,
        "document": None if document is None else inputs.read_document(document, encoding),
        "document_name": document_name,
        "quote": quote,
        "ttl": None if ttl is None else parse_duration(ttl),
        "slot": slot,
        "authority": authority,
        "organisation": organisation,
        "metadata": inputs.fields(metadata),
    }
    rows: list[Row] = []
    if file is None:
        items = [NewMemory(text or "", **flags)]
    else:
        rows, items = inputs.memory_rows(file, flags, encoding, day_first)
    with (
        c.open_store(db, namespace, c.choice(judge, reader), create=True) as store,
        c.progress("Storing") as tick,
    ):
        if rows:
            try:
                memories = store.remember_all(items, check=check, defer=defer, progress=tick)
            except Rejected as error:
                place = rows[error.index].place
                raise InvalidInput(f"{place}: {error}\nNo row was stored.") from error
        else:
            memories = [store.remember(text or "", **flags, check=check is not False, defer=defer)]
    reports = [memory.report or Report(observation_id="") for memory in memories]
    if as_json:
        c.say_json(memories if rows else memories[0])
    elif rows:
        ids = [memory.id for memory in memories]
        c.say(*_by_row(rows, items, ids, reports), _stored(memories))
    else:
        word = "Unchanged" if _changed_nothing(memories[0]) else "Remembered"
        c.say(f"{word} {showing.memory_lines(memories)[0]}", *showing.verdict_lines(reports[0]))
    for memory, item in zip(memories, items, strict=True):
        if memory.erased:
            c.note(
                f"Left out of the slot {item.slot!r}, as it may be the value that was erased. "
                "Date the row after the erasure, or remember it by itself."
            )
    checked = any(
        each.verdicts or each.screened_out or each.pending or each.error for each in reports
    )
    if checked and not as_json:
        c.say(showing.tally(reports))
    c.fail_if(reports[0].error)


def observe(
    text: Text = None,
    file: File = None,
    source: Source = "user",
    at: At = None,
    speaker: Speaker = None,
    trusted: inputs.Trusted = True,
    authority: inputs.Authority = 0,
    organisation: inputs.Organisation = None,
    metadata: inputs.Fields = None,
    key: Annotated[
        str | None, text_option("TEXT", "Observing again with the same key does nothing.")
    ] = None,
    exhaustive: Annotated[
        bool, flag("--exhaustive", "Judge every memory, not only the closest.")
    ] = False,
    dry_run: Annotated[bool, flag("--dry-run", "Say what it would do; store nothing.")] = False,
    defer: inputs.Defer = False,
    encoding: inputs.Encoding = "utf-8",
    day_first: inputs.DayFirst = None,
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    judge: c.JudgeName = None,
    reader: c.ReaderName = None,
    as_json: c.Json = False,
) -> None:
    """Store new evidence, and check memories against it.

    A file's columns are text, and any of source, at, speaker, trusted, key, authority,
    organisation and metadata.NAME.

    Example: stilltrue observe "Deploys moved to 18:00 UTC." --source chat
    """
    inputs.one_of(text, file)
    if file is not None and key is not None:
        raise InvalidInput("A key names one observation. With --file, give each row a key column.")
    if dry_run and defer:
        raise InvalidInput("A dry run judges now and stores nothing, so it can't be deferred.")
    flags: dict[str, Any] = {
        "source": source,
        "at": inputs.said(at, day_first),
        "speaker": speaker,
        "trusted": trusted,
        "key": key,
        "exhaustive": exhaustive,
        "authority": authority,
        "organisation": organisation,
        "metadata": inputs.fields(metadata),
    }
    rows: list[Row] = []
    if file is None:
        items = [NewObservation(text or "", **flags)]
    else:
        rows, items = inputs.observation_rows(file, flags, encoding, day_first)
    with c.open_store(db, namespace, c.choice(judge, reader), create=not dry_run) as store:
        reports = _rehearse(store, items) if dry_run else _observe(store, rows, items, defer)
    if as_json:
        c.say_json(reports if rows else reports[0])
    else:
        ids = ["" if dry_run else report.observation_id for report in reports]
        if dry_run:
            opening = "Dry run: nothing is stored."
        elif rows:
            opening = f"Observed {c.count(len(set(ids)), 'observation')}."
        else:
            opening = f"Observed {c.short(ids[0])}"
        details = _by_row(rows, items, ids, reports) if rows else showing.verdict_lines(reports[0])
        c.say(opening, *details, showing.tally(reports))
    c.fail_if(reports[0].error)


def replace_document(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The document's name.")],
    file: Annotated[
        str | None, typer.Argument(metavar="FILE", help="Its new text, if not in the file NAME.")
    ] = None,
    encoding: inputs.Encoding = "utf-8",
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    as_json: c.Json = False,
) -> None:
    """Expire the memories whose sentence a document no longer holds.

    Example: stilltrue replace-document runbook.md
    """
    text = inputs.read_document(name if file is None else file, encoding)
    with c.open_store(db, namespace) as store:
        changed = store.replace_document(name, text)
    if as_json:
        c.say_json(changed)
    elif changed:
        c.say(f"The document no longer backs {c.count(len(changed), 'memory')}:")
        c.say(*showing.memory_lines(changed, indent="  "))
    else:
        c.say("Nothing changed: the document still holds the sentence of each live memory.")


def _observe(
    store: Store, rows: Sequence[Row], items: Sequence[NewObservation], defer: bool
) -> list[Report]:
    try:
        with c.progress("Judging") as tick:
            return store.observe_all(items, defer=defer, progress=tick)
    except KeyReused as error:
        clashes = [row for row, item in zip(rows, items, strict=False) if item.key == error.key]
        if not clashes:
            raise
        raise InvalidInput(f"{clashes[-1].place}: {error}\nNo row was stored.") from error


def _rehearse(store: Store, items: Sequence[NewObservation]) -> list[Report]:
    reports = []
    with c.progress("Judging") as tick:
        for item in items:
            reports.append(store.observe(**attrs.asdict(item), dry_run=True))
            tick(len(reports), len(items))
    return reports


def _by_row(
    rows: Sequence[Row],
    items: Sequence[NewMemory | NewObservation],
    ids: Sequence[str],
    reports: Sequence[Report],
) -> list[str]:
    """The lines to print for each input row that affected a memory: the row, then its verdicts.

    In a dry run nothing is stored, so the `ids` are empty.
    """
    lines = []
    for row, item, id, report in zip(rows, items, ids, reports, strict=True):
        if verdicts := showing.verdict_lines(report):
            label = row.label.capitalize()
            if id:
                label += f", {c.short(id)}"
            hidden = isinstance(item, NewObservation) and not item.trusted
            text = "(untrusted)" if hidden else c.paint(_abridged(item.text), bold=True)
            lines += [f"{label}: {text}", *verdicts]
    return lines


def _abridged(text: str, length: int = 120) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."


def _changed_nothing(memory: Memory) -> bool:
    """Whether `remember` stored nothing for this memory.

    That happens in a slot, when the value is the current one again, or may be one that was erased.
    """
    if memory.erased:
        return True
    # Had anything been stored, the report would have an observation's id.
    return bool(memory.slot and memory.report and not memory.report.observation_id)


def _stored(memories: Sequence[Memory]) -> str:
    ids = [memory.id for memory in memories if not _changed_nothing(memory)]
    repeats = len(ids) - len(set(ids))
    left_out = len(memories) - len(ids)
    merged = f", merging {c.count(repeats, 'exact repeat')}" if repeats else ""
    unchanged = f"; {c.count(left_out, 'row')} changed nothing" if left_out else ""
    return f"Remembered {c.count(len(set(ids)), 'memory')}{merged}{unchanged}."
