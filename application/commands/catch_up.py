"""Works off what waits for a judge. A failure leaves work pending, and is always reported."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator
from datetime import timedelta

from stilltrue.application.context import Context, Progress
from stilltrue.application.pipeline.index import index
from stilltrue.application.pipeline.shortlist import (
    SHORTLIST,
    check_memory,
    check_observation,
    live_then,
)
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.results import Backlog
from stilltrue.application.unit_of_work import Ledger
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.errors import ModelError

LEASE = timedelta(seconds=60)
"""How long other workers leave a record to the one that took it. Doing it twice is harmless."""
FAILURES = 3
"""After this many failures in a row the judge is taken to be down."""

_log = logging.getLogger("stilltrue")


def settle(context: Context, ids: Iterable[str], progress: Progress | None = None) -> str | None:
    """Check these records in order, and each memory that they queue. Return any failure."""
    todo = list(dict.fromkeys(ids))
    return _drain(context, iter(todo), len(todo), progress)[1]


def catch_up(
    context: Context, *, limit: int | None, shared: bool, progress: Progress | None
) -> Backlog:
    """Check pending records, oldest first. When `shared`, leave those that others hold."""
    done, error = _drain(context, _claims(context, limit, shared), waiting(context), progress)
    try:
        if error is None:
            index(context, Kind.MEMORY)
    except ModelError as failure:
        error = str(failure)
    return Backlog(done=done, pending=waiting(context), error=error)


def waiting(context: Context, limit: int | None = None) -> int:
    """How many observations and memories wait for a judge."""
    with context.reading() as ledger:
        return ledger.reader.count(Query(pending=True), limit)


def unjudged(ledger: Ledger, ids: Iterable[str]) -> int:
    """How many pairs wait on these records. Before screening, that is the length of a shortlist."""
    total = 0
    for id in set(ids):
        state = ledger.find(id)
        if isinstance(state, MemoryState):
            later = Query(kind=Kind.OBSERVATION, since=state.queued_since, readable=True)
            total += ledger.reader.count(later, SHORTLIST) if state.queued_since else 0
        elif (seen := ledger.observation(id)).pending:
            own = bool(seen.origin.memory_id)
            most = None if seen.origin.exhaustive else SHORTLIST + own
            total += max(ledger.reader.count(live_then(seen), most) - own, 0)
    return total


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
        with context.reading() as ledger:
            tried |= {
                (r.id, r.version) for r in ledger.reader.rows(Query(prefix=rows[0].id)) if r.pending
            }


def _drain(
    context: Context, ids: Iterator[str], total: int, progress: Progress | None
) -> tuple[int, str | None]:
    done, failures, failure = 0, 0, None
    for id in ids:
        try:
            _check(context, id)
            done, failures = done + 1, 0
        except ModelError as error:
            _log.warning("%s Its pairs stay pending until catch_up.", error)
            failures, failure = failures + 1, str(error)
            if failures == FAILURES:
                break
        if progress:
            progress(done, max(total, done))
    return done, failure


def _check(context: Context, id: str) -> None:
    with context.reading() as ledger:
        is_memory = isinstance(ledger.find(id), MemoryState)
    queued = deque([id] if is_memory else check_observation(context, id))
    while queued:
        queued += check_memory(context, queued.popleft())
    index(context, Kind.MEMORY)
