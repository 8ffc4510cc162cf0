"""A memory that came late, or came back, meets the observations that it missed."""

from typing import NamedTuple

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.pipeline.apply import Check, apply
from stilltrue.application.pipeline.check import all_findings, require_candidates_taken
from stilltrue.application.pipeline.debts import Debt, debts
from stilltrue.application.pipeline.index import index, index_memories
from stilltrue.application.pipeline.read import read, request_for
from stilltrue.application.pipeline.run import Run
from stilltrue.application.pipeline.shortlist import Only, said_since
from stilltrue.application.ports.storage import Kind
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState


def check_late(context: Context, memory: MemoryState, run: Run) -> list[str]:
    """Check a queued memory, as far as the run allows. Return the others that this queues."""
    id, queued = memory.id, list[str]()
    while memory.queued_since is not None:
        index_memories(context)
        index(context, Kind.OBSERVATION)
        missed = evolve(said_since(memory.queued_since), not_pending=run.in_turn)
        for debt in debts(context, id, missed, run.left):
            payment = pay(context, debt, run)
            queued += payment.queued
            if not payment.in_full:
                run.put_off.append(id)
                return [other for other in queued if other != id]
        with context.writing() as work:
            if work.memory(id).queued_since is not None:
                work.record(id, e.CaughtUp(through=memory.version))
            memory = work.memory(id)
    run.finished(id)
    return [other for other in queued if other != id]


class Payment(NamedTuple):
    """Whether all of a debt was read, and the memories that this queued."""

    in_full: bool
    queued: list[str]


def pay(context: Context, debt: Debt, run: Run) -> Payment:
    """Read one observation against one memory, if the run has enough left for all of that."""
    if debt.pairs > run.left:
        return Payment(False, [])
    id = debt.observation.id
    with context.reading() as work:
        request = request_for(context, work, work.observation(id), Only(), run)
    passages = context.language.passages(request.text)
    # An erasure may have shortened the text since it was searched.
    chosen = tuple(passages[min(number, len(passages) - 1)] for number in debt.passage_numbers)
    candidates = [evolve(topic, passages=chosen) for topic in debt.topics]
    request = evolve(request, candidates=Only(candidates))
    reading = read(context, request)
    require_candidates_taken(context, request, bool(request.candidates.offered))
    kept = reading.kept_votes if debt.observation.pending else ()
    note = e.Checked(complete=False, kept_votes=kept)
    with context.writing() as work:
        queued = apply(context, work, id, Check(request.text, all_findings(reading, request), note))
    return Payment(not reading.left, queued)
