"""The words of a chat that were forgotten, retracted or erased. No reader is shown them again."""

from stilltrue.application.queries.view import forgotten
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.aggregates import ObservationState, TurnState
from stilltrue.domain.values import Span


def is_withdrawn(work: UnitOfWork, observation_id: str) -> bool:
    """Whether a statement has been forgotten, retracted or erased, at any time."""
    today = work.today
    seen = today.observation(observation_id)
    ids = memories_of(today, seen)
    return seen.retracted or seen.erased or any(forgotten(today, id) for id in ids)


def memories_of(work: UnitOfWork, statement: ObservationState) -> list[str]:
    """A statement's own memory or, if it is only evidence, the successors that were cut from it."""
    if statement.origin.memory_id:
        return [statement.origin.memory_id]
    claims = map(work.find_memory, work.claims_of(statement))
    # A successor with no link and no decision was only withdrawn, which says nothing of its words.
    return [claim.id for claim in claims if claim and (claim.links or claim.decided_on)]


def withdrawn_spans(work: UnitOfWork, turn: TurnState) -> list[Span]:
    """What is withdrawn of a turn, and its orders to forget, which often repeat what they name."""
    if turn.retracted:
        return [(0, len(work.text(turn.id)))]
    work.load(turn.observation_ids)
    return [*(x.span for x in turn.parts if is_withdrawn(work, x.observation_id)), *turn.forget]


def context_to_read(work: UnitOfWork, id: str, observation_id: str | None) -> str:
    """A record's context, unless it repeats withdrawn words of its turn or of the one before.

    `observation_id` is the statement that the record came from.
    """
    context = work.text(id, "context")
    turn_id = context and observation_id and work.observation(observation_id).origin.turn_id
    if not turn_id:
        return context
    turn = work.turn(turn_id)
    if context not in work.text(turn_id) and any(forgotten(work, x) for x in turn.asked_about):
        return ""
    ids = [*turn.observation_ids]
    if turn.origin.previous:
        ids += work.turn(turn.origin.previous).observation_ids
    work.load(ids)
    told = (work.text(x).strip() for x in ids if x != observation_id and is_withdrawn(work, x))
    return "" if any(x and (x in context or x.endswith(context)) for x in told) else context
