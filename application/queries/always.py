"""What every recall serves, whatever the question: pinned memories and standing instructions."""

from datetime import datetime

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.metadata import Where
from stilltrue.application.queries import ranking
from stilltrue.application.queries.memories import confined, live_query, seen_at
from stilltrue.application.queries.ranking import Wanted
from stilltrue.application.queries.view import forgotten, pins_at
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.values import INSTRUCTION

STANDING = 10
STANDING_CHARACTERS = 1_500
"""The budget for standing instructions, which go newest first. Pins take none of it."""


def served(context: Context, work: UnitOfWork, wanted: Wanted) -> list[Memory]:
    """The pinned memories, and then the standing instructions."""
    return [*pinned(work, wanted.as_of, wanted.where), *_instructions(context, work, wanted)]


def pinned(work: UnitOfWork, as_of: datetime | None, where: Where) -> list[Memory]:
    """The live memories that hold a pin and pass the filter, oldest pin first."""
    ids = dict.fromkeys(id for pin in pins_at(work, as_of) for id in pin.holders)
    today = work if work.known_at is None else work.afresh()
    return [
        confined(work, memory, where)
        for memory in seen_at(work, list(ids), as_of)
        if memory.status.live
        and not forgotten(today, memory.id)
        and where.passes(work.texts(memory.id), memory.source)
    ]


def _instructions(context: Context, work: UnitOfWork, wanted: Wanted) -> list[Memory]:
    """Of the newest that aren't pinned, each that still fits in the budget."""
    if INSTRUCTION not in wanted.where.choices.get("kind", [INSTRUCTION]):
        return []
    only = Where({**wanted.where.choices, "kind": frozenset([INSTRUCTION])})
    query = evolve(only.narrowing(live_query(work, wanted.as_of)), newest_first=True)
    ids = [row.id for row in work.stored.rows(query, 4 * STANDING)]
    lines = ranking.folded(context, work, ranking.served(work, wanted, dict.fromkeys(ids, 0.0)))
    found, room = [], STANDING_CHARACTERS
    for memory in [line.memory for line in lines if not line.memory.pinned][:STANDING]:
        if len(memory.text) <= room:
            found.append(memory)
            room -= len(memory.text)
    return found
