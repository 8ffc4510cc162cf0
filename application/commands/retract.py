"""Retraction: makes it as if some evidence, or some sayings of a memory, had never come."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from stilltrue.application.backlog import Checks, pending_pairs
from stilltrue.application.context import Context
from stilltrue.application.pipeline.refold import refold
from stilltrue.application.ports.storage import Key
from stilltrue.application.queries.memories import seen_at
from stilltrue.application.results import Memory, Retraction
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState, ObservationState, TurnState
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.rules.decisions import moment_of
from stilltrue.domain.rules.withdrawal import orphaned, unsay


class Voided(NamedTuple):
    """A retracted finding: its memory, and any successors and clauses that were made for it."""

    memory_id: str
    claim_ids: list[str]


def retract(context: Context, id: str, *, by: str, defer: bool) -> Retraction:
    """Take back an observation, a turn of a chat, or every saying of a memory."""
    with context.reading() as work:
        id = work.resolve(id)
        memory = work.find_history(id)
        if memory is None and not isinstance(work.find(id), TurnState):
            work.observation(id)  # This raises if the record can't be retracted.
    if memory is None:
        return _retract(context, [id], {}, by, defer)
    if memory.origin.derived:
        raise InvalidInput(
            f"The memory {id[:8]} came of the observation "
            f"{memory.origin.observation_id}: retract that, or forget the memory."
        )
    return _retract(context, [], {id: {said.number for said in memory.sayings}}, by, defer)


def retract_import(context: Context, turn_id: str, *, by: str, defer: bool) -> Retraction:
    """Take back a turn, and the others that the same call of `listen` stored."""
    with context.reading() as work:
        turn = work.find(work.resolve(turn_id))
        if not isinstance(turn, TurnState):
            raise InvalidInput(f"The record {turn_id[:8]} is not a turn of a chat.")
        key = Key.CONVERSATION.of(turn.conversation)
        others = work.stored.keyed([key]).get(key, [])
        work.load(others)
        # A call stores its turns in one transaction, whose events all have one time.
        stored_at = work.entries(turn.id)[0].recorded_at
        ids = [id for id in others if work.entries(id)[0].recorded_at == stored_at]
    return _retract(context, ids, {}, by, defer)


def retract_source(context: Context, source: str, *, by: str, defer: bool) -> Retraction:
    """Take back every observation and every saying of a memory that came from one source."""
    seen, said = [], defaultdict[str, set[int]](set)
    with context.reading() as work:
        found = work.stored.from_source(source)
        work.load(id for id, _ in found)
        for id, version in found:
            match work.find_history(id) or work.find(id):
                case ObservationState() | TurnState():
                    seen.append(id)
                case MemoryState(origin=e.Remembered(derived=False), sayings=sayings):
                    if any(saying.number == version for saying in sayings):
                        said[id].add(version)
    if not seen and not said:
        raise InvalidInput(f"Nothing in this namespace came from the source {source!r}.")
    return _retract(context, seen, said, by, defer)


def _retract(
    context: Context, seen: list[str], said: Mapping[str, set[int]], by: str, defer: bool
) -> Retraction:
    with context.writing() as work:
        queued = take_back(work, seen, said, by=by)
        touched = work.touched()
        before = _views(work.afresh(), touched)
    error = None if defer else Checks(context).check(queued)
    with context.reading() as work:
        changed = [m for id, m in _views(work, touched).items() if m != before.get(id)]
        pending = pending_pairs(work, queued)
    return Retraction(
        retracted=(*seen, *said), changed=tuple(changed), pending=pending, error=error
    )


def take_back(
    work: UnitOfWork, seen: Sequence[str], said: Mapping[str, set[int]], *, by: str
) -> list[str]:
    """Retract observations or turns, and numbered sayings. Return the memories that this queues.

    A saying and the same saying as evidence go together, whichever was named.
    """
    work.load([*seen, *said])
    unforgotten = {id: work.memory(id).at for each in seen for id in _undo_orders(work, each, by)}
    evidence = dict.fromkeys(id for each in seen for id in _retract_if_turn(work, each, by))
    owners = filter(None, [work.observation(id).origin.memory_id for id in evidence])
    reopened = dict(unforgotten)
    for memory in map(work.history, dict.fromkeys([*said, *owners])):
        named = said.get(memory.id, ())
        gone = [x for x in memory.sayings if x.number in named or x.observation_id in evidence]
        if not gone:
            continue
        evidence |= dict.fromkeys(x.observation_id for x in gone if x.observation_id)
        for event in unsay(memory, {x.number for x in gone}, work.now):
            work.record(memory.id, event)
            reopened[memory.id] = memory.at
    voided = [each for id in evidence for each in disregard(work, work.observation(id), by)]
    queued = refold(work, [each.memory_id for each in voided], reopened)

    # A successor goes with its evidence. One that a person has backed is still live: they decide.
    for id in {id for each in voided for id in each.claim_ids}:
        claim = work.find_memory(id)
        if claim and claim.origin.derived and claim.origin.observation_id in evidence:
            for event in orphaned(claim, work.now):
                work.record(claim.id, event)
    return queued


def disregard(work: UnitOfWork, observation: ObservationState, by: str) -> list[Voided]:
    """Retract an observation, and return its findings. The caller folds their memories again."""
    if observation.retracted:
        return []
    work.record(observation.id, e.Retracted(), by=by)
    voided = []
    for id in observation.bore_on():
        for judged in work.history(id).findings:
            if judged.observation_id == observation.id:
                survivor_ids = [survivor.id for survivor in judged.survivors]
                voided.append(Voided(id, [judged.claim_id, *survivor_ids]))
        work.record(id, e.Disregarded(observation_id=observation.id))
    return voided


def _undo_orders(work: UnitOfWork, id: str, by: str) -> list[str]:
    """Take back what a turn's orders forgot, and return those memories."""
    turn, undone = work.find(id), []
    for order in turn.orders if isinstance(turn, TurnState) else ():
        for memory in map(work.history, order.memory_ids):
            if not memory.erased and any(x.moment == order.moment for x in memory.decisions):
                moment = moment_of(work.now, [memory])
                work.record(memory.id, e.DecisionUndone(moment=moment, decided=order.moment), by=by)
                undone.append(memory.id)
    return undone


def _retract_if_turn(work: UnitOfWork, id: str, by: str) -> list[str]:
    """Retract a turn, and return its statements. An observation is returned as it is."""
    turn = work.find(id)
    if not isinstance(turn, TurnState):
        return [id]
    if not turn.retracted:
        work.record(id, e.Retracted(), by=by)
    return turn.observation_ids


def _views(work: UnitOfWork, ids: Iterable[str]) -> dict[str, Memory]:
    return {memory.id: memory for memory in seen_at(work, list(ids), None)}
