"""What every recall serves, whatever the question: pinned memories and standing instructions."""

from datetime import datetime

from attrs import evolve

from stilltrue.application.backlog import flag_unchecked
from stilltrue.application.context import Context
from stilltrue.application.metadata import Where
from stilltrue.application.queries.memories import live_query, servable
from stilltrue.application.queries.view import pins_at
from stilltrue.application.queries.wordings import folded
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.values import INSTRUCTION

STANDING = 10
"""The most standing instructions that one recall serves. The newest are taken."""
STANDING_CHARACTERS = 1_500
"""The most characters of standing instructions in one recall. Pinned memories don't count."""


def served(
    context: Context, work: UnitOfWork, as_of: datetime | None, where: Where
) -> list[Memory]:
    """The pinned memories, and then the standing instructions."""
    return [*pinned(work, as_of, where), *_instructions(context, work, as_of, where)]


def pinned(work: UnitOfWork, as_of: datetime | None, where: Where) -> list[Memory]:
    """The live memories that hold a pin and pass the filter, oldest pin first."""
    ids = dict.fromkeys(id for pin in pins_at(work, as_of) for id in pin.holders)
    live = servable(work, list(ids), as_of, where)
    return [memory for memory in live if where.passes(work.texts(memory.id), memory.source)]


def pins(work: UnitOfWork) -> list[Memory]:
    """Every memory that is pinned now, marked if pending evidence may prove it stale."""
    return flag_unchecked(work, pinned(work, None, Where({})), None)


def _instructions(
    context: Context, work: UnitOfWork, as_of: datetime | None, where: Where
) -> list[Memory]:
    """The newest live instructions that aren't pinned, as many as the two limits above allow."""
    if INSTRUCTION not in where.choices.get("kind", [INSTRUCTION]):
        return []
    only = Where({**where.choices, "kind": frozenset([INSTRUCTION])})
    query = evolve(only.narrowing(live_query(work, as_of)), newest_first=True)
    ids = [row.id for row in work.stored.rows(query, 4 * STANDING)]
    newest = folded(context, work, servable(work, ids, as_of, where))
    found, room = [], STANDING_CHARACTERS
    for memory in [each for each in newest if not each.pinned][:STANDING]:
        if len(memory.text) <= room:
            found.append(memory)
            room -= len(memory.text)
    return found
