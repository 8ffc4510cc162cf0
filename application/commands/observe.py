"""Observing: store the evidence, then shortlist, ask the judge, and apply.

A judge's failure leaves the work pending, and is always reported.
"""

import logging
from collections import deque
from collections.abc import Iterable, Sequence

from attrs import evolve

from stilltrue.application.context import Context, Progress
from stilltrue.application.inputs import NewObservation
from stilltrue.application.pipeline.apply import apply
from stilltrue.application.pipeline.ask_judge import Ballot, Hearing
from stilltrue.application.pipeline.index import index, probes, stored_probes, wording
from stilltrue.application.pipeline.record import store_observation
from stilltrue.application.pipeline.shortlist import Debt, Shortlist, debts, own_place, said_since
from stilltrue.application.pipeline.sort import sort
from stilltrue.application.ports.storage import Kind, Probe, Texts
from stilltrue.application.queries.report import report
from stilltrue.application.results import Report
from stilltrue.domain import events as e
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
    with context.writing() as work:
        ids = [store_observation(context, work, new) for new in items]
        in_order = sorted(dict.fromkeys(ids), key=lambda id: work.observation(id).origin.moment)
    error = None if defer else check_all(context, in_order, len(in_order), progress)[1]
    with context.reading() as work:
        return [report(work, id, error=error) for id in ids]


def check_all(
    context: Context, ids: Iterable[str], total: int = 0, progress: Progress | None = None
) -> tuple[int, str | None]:
    """Check these pending records in order. Return how many were done, and any failure."""
    done, failures, failure = 0, 0, None
    for id in ids:
        try:
            queued = deque([id])
            while queued:
                queued += _check(context, queued.popleft())
            index(context, Kind.MEMORY)
            done, failures = done + 1, 0
        except ModelError as error:
            _log.warning("%s Its pairs stay pending until catch_up.", error)
            failures, failure = failures + 1, str(error)
            if failures == FAILURES:
                break
        if progress:
            progress(done, max(total, done))
    return done, failure


def _check(context: Context, id: str) -> list[str]:
    """Check one record. Return those that this leaves pending."""
    with context.reading() as work:
        state, texts = work.find(id), work.texts(id)
    if isinstance(state, MemoryState):
        return _check_memory(context, state)
    if not isinstance(state, ObservationState):
        return sort(context, id)
    if not state.pending:
        return []
    _index_memories(context)
    index(context, Kind.OBSERVATION, id=id)
    ballots, checked = _examine(context, state, texts, stored_probes(context, id))
    with context.writing() as work:
        return apply(work, id, ballots, checked)


def _examine(
    context: Context, observation: ObservationState, texts: Texts, probes: Sequence[Probe]
) -> tuple[list[Ballot], e.Checked]:
    shortlist = Shortlist(context, observation, probes)
    hearing = Hearing(context, observation, texts)
    for questions in shortlist:
        shortlist.deepen(questions, hearing.hear(questions))
    ballots = hearing.ballots()
    seen = {pair.memory_id for pair in (*observation.asked, *(b.asked for b in ballots))}
    unseen = shortlist.live - len(seen) - own_place(observation)
    skipped = 0 if observation.origin.exhaustive else max(unseen, 0)
    return ballots, e.Checked(screened_out=skipped, reach=shortlist.reach, unread=hearing.unread())


def _check_memory(context: Context, memory: MemoryState) -> list[str]:
    """A memory that came late, or came back, meets the observations that it missed."""
    if memory.queued_since is None:
        return []
    id = memory.id
    _index_memories(context)
    index(context, Kind.OBSERVATION)
    owed = debts(context, id, said_since(memory.queued_since))
    queued = [other for debt in owed for other in pay(context, debt)]
    with context.writing() as work:
        if work.memory(id).queued_since is not None:
            work.record(id, e.CaughtUp(through=memory.version))
        return queued + [id] * (work.memory(id).queued_since is not None)


def pay(context: Context, debt: Debt) -> list[str]:
    """Judge one memory against one observation. Return the memories that this queues."""
    with context.reading() as work:
        hearing = Hearing(context, debt.observation, work.texts(debt.observation.id))
    hearing.hear(debt.questions)
    ballots = hearing.ballots()
    with context.writing() as work:
        return apply(work, debt.observation.id, ballots, e.Checked(complete=False))


def rehearse(context: Context, new: NewObservation) -> Report:
    """Judge an observation, and say what it would do. The log is left as it is."""
    _index_memories(context)
    with context.reading() as work:
        id = store_observation(context, work, evolve(new, key=None))
        observation, texts, parts = work.observation(id), work.texts(id), wording(context, work, id)
    ballots, checked = _examine(context, observation, texts, probes(context, parts))
    with context.reading() as work:
        work.start(id, observation.origin, **texts)
        apply(work, id, ballots, checked)
        return evolve(report(work, id), pending=0, dry_run=True)


def _index_memories(context: Context) -> None:
    if not index(context, Kind.MEMORY):
        raise StorageError("Some memories aren't indexed yet, and the store is read-only.")
