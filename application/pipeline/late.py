"""A memory that came late, or came back, meets the observations that it missed."""

from attrs import evolve

from stilltrue.adapters.readers.local.first_pass import Hearing
from stilltrue.application.context import Context
from stilltrue.application.pipeline.apply import apply
from stilltrue.application.pipeline.index import index, index_memories
from stilltrue.application.pipeline.run import Run
from stilltrue.application.pipeline.shortlist import Debt, debts, said_since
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
            if len(debt.questions) > run.left:
                run.put_off.append(id)
                return [other for other in queued if other != id]
            queued += pay(context, debt, run)
        with context.writing(recent=True) as work:
            if work.memory(id).queued_since is not None:
                work.record(id, e.CaughtUp(through=memory.version))
            memory = work.memory(id)
    run.finished(id)
    return [other for other in queued if other != id]


def pay(context: Context, debt: Debt, run: Run) -> list[str]:
    """Judge one memory against one observation. Return the memories that this queues."""
    observation = debt.observation
    with context.reading(recent=True) as work:
        hearing = Hearing(context, observation, work.texts(observation.id), run)
    hearing.hear(debt.questions)
    ballots, polled = hearing.ballots(), hearing.to_keep() if observation.pending else ()
    with context.writing(recent=True) as work:
        return apply(work, observation.id, ballots, e.Checked(complete=False, polled=polled))
