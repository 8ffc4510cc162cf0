"""Works through pending records. A model's failure leaves one pending, and goes on to the next."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from stilltrue.application.context import Context, Progress
from stilltrue.application.pipeline.check import check_observation
from stilltrue.application.pipeline.index import index
from stilltrue.application.pipeline.late import check_late
from stilltrue.application.pipeline.read_turn import read_turn
from stilltrue.application.pipeline.run import Run
from stilltrue.application.ports.storage import Kind
from stilltrue.domain.aggregates import MemoryState, ObservationState, TurnState
from stilltrue.domain.errors import ModelError, StorageError

FAILURES = 3
"""After this many failures in a row the model is taken to be down."""

_log = logging.getLogger("stilltrue")


class Worked(NamedTuple):
    """How many records were done, and the last failure if there was one."""

    done: int
    error: str | None


def check_all(
    context: Context,
    ids: Iterable[str],
    total: int = 0,
    progress: Progress | None = None,
    run: Run | None = None,
) -> Worked:
    """Check these pending records in order, each with all that it leaves pending."""
    run = run or Run(context)
    return work_through(ids, lambda id: check(context, [id], run), run, total, progress)


def work_through(
    ids: Iterable[str],
    step: Callable[[str], None],
    run: Run,
    total: int = 0,
    progress: Progress | None = None,
) -> Worked:
    """Take a step for each record, under its lease. Those from an iterator are leased already."""
    done, failures, failure = 0, 0, None
    try:
        for id in ids if isinstance(ids, Iterator) else run.hold(ids):
            try:
                step(id)
                done, failures = done + 1, 0
            except ModelError as error:
                _log.warning("%s Its pairs stay pending until catch_up.", error)
                failures, failure = failures + 1, str(error)
                if failures == FAILURES:
                    break
            if progress:
                progress(done, max(total, done))
    finally:
        with suppress(StorageError):  # Its leases run out by themselves.
            run.release()
    return Worked(done, failure)


def check(context: Context, ids: Iterable[str], run: Run) -> None:
    """Check records that the run holds, and then the ones that those leave pending."""
    waiting = deque(ids)
    while waiting:
        waiting += run.hold(_check_one(context, waiting.popleft(), run))
    index(context, Kind.MEMORY)


def _check_one(context: Context, id: str, run: Run) -> list[str]:
    with context.reading() as work:
        record = work.find(id)
    match record:
        case TurnState():
            return read_turn(context, id, run)
        case ObservationState():
            return check_observation(context, id, run)
        case MemoryState():
            return check_late(context, record, run)
    raise StorageError(f"The record {id} is marked as pending, but has nothing to check.")
