"""Works off the backlog: what waits for a judge, for the screen, or to be erased."""

from collections.abc import Iterator
from datetime import timedelta

from stilltrue.application.commands.erase import erase_due
from stilltrue.application.commands.observe import check_all
from stilltrue.application.context import Context, Progress
from stilltrue.application.pipeline.index import index
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.results import Backlog
from stilltrue.domain.errors import ModelError

LEASE = timedelta(seconds=60)
"""How long other workers leave a record to the one that took it. Doing it twice is harmless."""


def catch_up(
    context: Context, *, limit: int | None, shared: bool, progress: Progress | None
) -> Backlog:
    """Check pending records, oldest first. When `shared`, leave those that others hold."""
    erase_due(context)
    done, error = 0, None
    if total := waiting(context, limit):
        done, error = check_all(context, _claims(context, limit, shared), total, progress)
    try:
        if error is None:
            index(context, Kind.MEMORY)
    except ModelError as failure:
        error = str(failure)
    return Backlog(done=done, pending=waiting(context), error=error)


def waiting(context: Context, limit: int | None = None) -> int:
    """How many observations and memories wait for a judge."""
    with context.reading() as work:
        return work.reader.count(Query(pending=True), limit)


def _claims(context: Context, limit: int | None, shared: bool) -> Iterator[str]:
    """Work that is held comes last, so neither a dead worker nor a bad record blocks the rest."""
    taken, tried = 0, set[tuple[str, int]]()
    while limit is None or taken < limit:
        with context.storage.write(context.namespace) as writer:
            now = context.clock()
            free = writer.claim(now, now + LEASE)
            rows = [free] if free else []
            if not rows and not shared:
                held = writer.rows(Query(pending=True), len(tried) + 1)
                rows = [row for row in held if (row.id, row.version) not in tried]
        if not rows:
            return
        taken += 1
        yield rows[0].id
        with context.reading() as work:
            left = work.reader.rows(Query(prefix=rows[0].id))
            tried |= {(row.id, row.version) for row in left if row.pending}
