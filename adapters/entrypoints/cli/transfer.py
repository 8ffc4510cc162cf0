"""The commands that carry a store to a file, from one, or to a new format."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from stilltrue.adapters import wiring
from stilltrue.adapters.entrypoints.cli import common as c
from stilltrue.adapters.entrypoints.cli.inputs import Encoding, text_option
from stilltrue.adapters.files.text import opened
from stilltrue.adapters.storage.migration import Migration
from stilltrue.adapters.storage.transfer import import_store, is_export
from stilltrue.domain.errors import Error, InvalidInput


def export(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="Where to write, or - for standard output.")
    ] = "-",
    db: c.Db = c.DB,
    namespace: Annotated[
        str | None, text_option("NAME", "Only this namespace, with its mirrors.")
    ] = None,
    as_json: c.Json = False,
) -> None:
    """Write the whole store, or one namespace, as JSON Lines.

    Example: stilltrue export backup.jsonl
    """
    if file == "-":
        events = wiring.export_store(c.existing(db), sys.stdout.buffer, namespace=namespace)
        sys.stdout.buffer.flush()
        c.note(f"Exported {c.count(events, 'event')}.")
        return
    try:
        with _replacing(Path(file)) as out:
            events = wiring.export_store(c.existing(db), out, namespace=namespace)
    except OSError as error:
        raise Error(f"Can't write {file}: {error.strerror}.") from error
    _report("Exported", events, as_json)


def import_(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="An export, or - for standard input.")
    ],
    db: c.Db = c.DB,
    namespace: Annotated[str | None, typer.Option(hidden=True)] = None,
    encoding: Encoding = "utf-8",
    as_json: c.Json = False,
) -> None:
    """Load an export into a new store, all of it or none.

    Example: stilltrue import backup.jsonl --db copy.db
    """
    if namespace is not None:
        c.note("--namespace has no effect here: each record keeps the namespace that it had.")
    with opened(file) as source, closing(wiring.open_storage(db)) as storage:
        events = import_store(storage, source, encoding)
    _report("Imported", events, as_json)


def migrate(
    db: c.Db = c.DB,
    _: Annotated[str | None, typer.Option("--namespace", hidden=True)] = None,
    as_json: c.Json = False,
) -> None:
    """Bring a store that an earlier release made to today's format, and say what changed.

    A file is migrated when it is opened. PostgreSQL waits for this, as others may share it.

    Example: stilltrue migrate --db postgresql://agent@db.example.com/memory
    """
    migration = wiring.migrate_store(c.existing(db))
    if as_json:
        c.say_json(migration or Migration())
    elif migration:
        c.say(*migration.lines())
    else:
        c.say("The store is in today's format already.")


def _report(verb: str, events: int, as_json: bool) -> None:
    if as_json:
        c.say_json({"events": events})
    else:
        c.say(f"{verb} {c.count(events, 'event')}.")


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside the file and then rename, so that a failure spares an earlier backup."""
    if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
        with path.open("wb") as out:
            yield out
        return
    if path.exists() and path.stat().st_size:
        with path.open("rb") as earlier:
            if not is_export(earlier):
                raise InvalidInput(
                    f"{path} is there already, and is not an export. Name another file; "
                    "--db names the store to export."
                )
    path = path.resolve()
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".export-")
    try:
        with open(handle, "wb") as out:
            yield out
            out.flush()
            os.fsync(handle)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
