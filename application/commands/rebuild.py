"""Makes the projections again from the log. No model is called."""

from stilltrue.application.context import Context
from stilltrue.application.ports.storage import Writer
from stilltrue.application.projection import Replay


def rebuild(context: Context, *, reindex: bool) -> int:
    """Replace every row in one transaction, so that readers see the old ones or the new."""
    with context.storage.write(context.namespace) as writer:
        return project_again(writer, screen=context.screen.name if reindex else None)


def project_again(writer: Writer, screen: str | None = None) -> int:
    """Rebuild all rows, keys and snapshots from the log, and return the number of records.

    With the name of a `screen`, every vector is dropped, to be made again by that embedding model.
    """
    replay = Replay(writer)
    rows = replay.rows(writer)
    writer.reset(rows, replay.keys)
    writer.put_snapshots(replay.snapshots())
    writer.repair_index(screen=screen)
    return len(rows)
