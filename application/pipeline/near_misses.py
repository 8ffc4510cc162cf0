"""Has the reader rule out the memories that are merely close to what an order to forget names."""

from collections.abc import Sequence

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.pipeline.read import read
from stilltrue.application.pipeline.shortlist import Only, as_candidate
from stilltrue.application.ports.language import Passage
from stilltrue.application.ports.reader import Budget, Request
from stilltrue.application.queries.named import MARGIN, Match
from stilltrue.application.queries.view import forgotten
from stilltrue.domain.aggregates import TurnState


def without_near_misses(
    context: Context, turn: TurnState, order: str, found: Sequence[Match], budget: Budget
) -> list[Match]:
    """The matches, less the weak rivals of a sure one that the order doesn't bear on.

    The search finds a budget nearly as close to "my salary" as the earnings are. A reader is
    believed only if it does find that the order bears on the best match.
    """
    if not (found and found[0].sure):
        return list(found)
    best, *others = found
    close = (each for each in others if each.score > best.score - MARGIN)
    whole = (Passage(((0, len(order)),)),)
    with context.reading() as work:
        weak = [x.id for x in close if not (x.sure or x.has_all_terms or forgotten(work, x.id))]
        if not weak or forgotten(work, best.id):
            return list(found)
        memories = map(work.memory, [best.id, *weak])
        candidates = [evolve(as_candidate(work, each), passages=whole) for each in memories]
    request = Request(
        text=order,
        turn=order,
        at=turn.origin.at,
        candidates=Only(candidates),
        budget=budget,
        policy=context.policy,
    )
    reading = read(context, request)
    borne_on = {each.candidate.memory_id for each in reading.findings if each.bears}
    if reading.left or reading.unread or best.id not in borne_on:
        return list(found)
    return [each for each in found if each.id in borne_on or each.id not in weak]
