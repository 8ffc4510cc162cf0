"""A memory that came late, or came back, is read against the observations that it missed."""

from typing import NamedTuple

from attrs import evolve

from stilltrue.application.backlog.budget import Allowance
from stilltrue.application.backlog.missed import Missed, missed_by
from stilltrue.application.context import Context
from stilltrue.application.pipeline.apply import Check, apply
from stilltrue.application.pipeline.check import (
    all_findings,
    check_observation,
    require_candidates_taken,
)
from stilltrue.application.pipeline.index import index, index_memories
from stilltrue.application.pipeline.read import read, request_for
from stilltrue.application.pipeline.shortlist import Only, live_then, owed, said_since
from stilltrue.application.ports.reader import Candidate
from stilltrue.application.ports.storage import Kind
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState, ObservationState
from stilltrue.domain.sayings import latest

TOGETHER = 150
"""How many waiting memories share one reading of an observation, if the reader `reads_many`."""


class Outcome(NamedTuple):
    """Whether the budget allowed all of a check, and the memories that the check queued."""

    finished: bool
    queued: list[str]


def check_late(
    context: Context, memory: MemoryState, allowance: Allowance, skip_pending: bool
) -> Outcome:
    """Read a memory against the stored observations that it missed, as far as the budget allows."""
    id, queued = memory.id, list[str]()
    while memory.queued_since is not None:  # It may be queued again while it is being checked.
        index_memories(context)
        index(context, Kind.OBSERVATION)
        later = evolve(said_since(memory.queued_since), not_pending=skip_pending)
        for missed in missed_by(context, id, later, allowance.left):
            outcome = read_missed(context, missed, allowance)
            queued += outcome.queued
            if not outcome.finished:
                return Outcome(False, queued)
        with context.writing() as work:
            if work.memory(id).queued_since is not None:
                work.record(id, e.CaughtUp(through=memory.version))
            memory = work.memory(id)
    return Outcome(True, queued)


def read_missed(context: Context, missed: Missed, allowance: Allowance) -> Outcome:
    """Read one observation against one memory, if the budget has enough left for all of that.

    A reader that `reads_many` is given the other memories that wait for the observation too.
    """
    if missed.pairs > allowance.left:
        return Outcome(False, [])
    if not getattr(context.reader, "reads_many", False):
        return _read(context, missed, [], allowance)
    id, memory_id = missed.observation.id, missed.topics[0].memory_id
    queued = check_observation(context, id, allowance) if missed.observation.pending else []
    with context.reading() as work:
        observation = work.observation(id)
        topics = owed(work, observation, [memory_id])
        if not topics:
            return Outcome(True, queued)
        others = [x for x in _queued_for(work, observation) if x.memory_id != memory_id]
    outcome = _read(context, Missed(observation, topics, missed.ranks), others, allowance)
    return Outcome(outcome.finished, [*queued, *outcome.queued])


def _queued_for(work: UnitOfWork, observation: ObservationState) -> list[Candidate]:
    """The memories that are queued for an observation's time, and have yet to meet it."""
    rows = work.stored.rows(evolve(live_then(observation), pending=True), TOGETHER)
    work.load(row.id for row in rows)
    said = latest(observation.origin)
    since = {row.id: work.memory(row.id).queued_since for row in rows}
    return owed(work, observation, [id for id, at in since.items() if at and at <= said])


def _read(
    context: Context, missed: Missed, others: list[Candidate], allowance: Allowance
) -> Outcome:
    id = missed.observation.id
    with context.reading() as work:
        request = request_for(context, work, work.observation(id), Only(), allowance)
    passages = context.language.passages(request.text)
    # An erasure may have shortened the text since it was searched.
    chosen = tuple(passages[min(number, len(passages) - 1)] for number in missed.ranks)
    candidates = [evolve(topic, passages=chosen, ranks=missed.ranks) for topic in missed.topics]
    candidates += (evolve(other, passages=tuple(passages)) for other in others)
    request = evolve(request, candidates=Only(candidates))
    reading = read(context, request)
    require_candidates_taken(context, request, bool(request.candidates.offered))
    # An observation that has yet to have its own check can use these votes again there.
    kept = reading.kept_votes if missed.observation.pending else ()
    note = e.Checked(complete=False, kept_votes=kept)
    with context.writing() as work:
        queued = apply(context, work, id, Check(request.text, all_findings(reading, request), note))
    return Outcome(not reading.left, queued)
