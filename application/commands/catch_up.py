"""Works off the backlog: what waits for a judge, for the screen, or to be erased."""

from collections.abc import Callable, Iterator
from itertools import filterfalse

from stilltrue.application.commands.erase import erase_due
from stilltrue.application.context import Context, Progress
from stilltrue.application.pipeline.backlog import check_all
from stilltrue.application.pipeline.index import index
from stilltrue.application.pipeline.run import Run
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.results import Backlog
from stilltrue.domain.errors import ModelError


def catch_up(
    context: Context,
    *,
    limit: int | None,
    shared: bool,
    progress: Progress | None,
    leave: Callable[[str], bool] = lambda id: False,
) -> Backlog:
    """Check pending records, oldest first. When `shared`, leave those that others hold.

    A record that `leave` names, once it has been claimed, stays pending.
    """
    erase_due(context)
    done, error = 0, None
    if total := waiting(context, limit):
        run = Run(context, in_turn=True, shared=shared)
        claims = filterfalse(leave, _claims(context, run, limit, shared))
        done, error = check_all(context, claims, total, progress, run)
    try:
        if error is None:
            index(context, Kind.MEMORY)
    except ModelError as failure:
        error = str(failure)
    return Backlog(done=done, pending=waiting(context), error=error)


def waiting(context: Context, limit: int | None = None) -> int:
    """How many observations and memories wait for a judge."""
    with context.reading() as work:
        return work.stored.count(Query(pending=True), limit)


def _claims(context: Context, run: Run, limit: int | None, shared: bool) -> Iterator[str]:
    """Work that is held comes last, so neither a dead worker nor a bad record blocks the rest."""
    taken, tried = 0, set[tuple[str, int]]()
    while limit is None or taken < limit:
        id = run.claim()
        if id is None and not shared:
            with context.reading() as work:
                held = work.stored.rows(Query(pending=True), len(tried) + 1)
            id = next((row.id for row in held if (row.id, row.version) not in tried), None)
        if id is None:
            return
        taken += 1
        yield id
        with context.reading() as work:
            left = work.stored.rows(Query(prefix=id))
            tried |= {(row.id, row.version) for row in left if row.pending}
