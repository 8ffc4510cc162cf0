"""Observing: store the evidence, then shortlist, ask the judge, and apply.

A judge's failure, or the end of a call's budget, leaves the work pending, and is always reported.
"""

import logging
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from stilltrue.application.context import Context, Progress
from stilltrue.application.inputs import NewObservation
from stilltrue.application.pipeline.apply import apply, queue_missed
from stilltrue.application.pipeline.index import (
    index,
    index_memories,
    stored_probes,
)
from stilltrue.application.pipeline.late import check_late
from stilltrue.application.pipeline.read import Examination
from stilltrue.application.pipeline.read_turn import sort
from stilltrue.application.pipeline.record import store_observation
from stilltrue.application.pipeline.run import Run
from stilltrue.application.ports.storage import Kind
from stilltrue.application.queries.report import report
from stilltrue.application.results import Report
from stilltrue.domain.aggregates import MemoryState, ObservationState
from stilltrue.domain.errors import ModelError, StorageError

FAILURES = 3
"""After this many failures in a row the judge is taken to be down."""

_log = logging.getLogger("stilltrue")


def observe(
    context: Context,
    items: Sequence[NewObservation],
    *,
    defer: bool,
    progress: Progress | None = None,
) -> list[Report]:
    """Store observations together, then check them in the order they were said."""
    with context.writing(recent=True) as work:
        ids = [store_observation(context, work, new) for new in items]
        in_order = sorted(dict.fromkeys(ids), key=lambda id: work.observation(id).origin.moment)
    run = Run.of(context, len(in_order), in_turn=len(in_order) > 1)
    error = None if defer else check_all(context, in_order, len(in_order), progress, run)[1]
    with context.reading(recent=True) as work:
        return [report(work, id, run.put_off * (id == in_order[-1]), error) for id in ids]


def check_all(
    context: Context,
    ids: Iterable[str],
    total: int = 0,
    progress: Progress | None = None,
    run: Run | None = None,
) -> tuple[int, str | None]:
    """Check these pending records in order. Return how many were done, and any failure.

    Those that come from an iterator are leased already.
    """
    run, done, failures, failure = run or Run(context), 0, 0, None
    try:
        for id in ids if isinstance(ids, Iterator) else run.hold(ids):
            try:
                queued = deque([id])
                while queued:
                    queued += run.hold(_check(context, queued.popleft(), run))
                index(context, Kind.MEMORY)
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
    return done, failure


def _check(context: Context, id: str, run: Run) -> list[str]:
    """Check one record. Return those that this leaves pending."""
    with context.reading(recent=True) as work:
        state, texts, position = work.find(id), work.texts(id), work.reader.position()
    if isinstance(state, MemoryState):
        return check_late(context, state, run)
    if not isinstance(state, ObservationState):
        spans = sort(context, id)
        run.finished(id)
        return spans
    if not (state.pending and run.left):
        return []
    index_memories(context)
    index(context, Kind.OBSERVATION, ids=[id])
    examination = Examination(context, state, texts, stored_probes(context, id), run)
    ballots = examination.finish()
    checked = examination.checked(ballots)
    with context.writing(recent=True) as work:
        queued = apply(work, id, ballots, checked)
        if checked.complete:
            queued += queue_missed(work, id, position)
            run.finished(id)
    return queued
