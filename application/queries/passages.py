"""How much of what was said around a statement is served with it, so that it stands alone."""

from attrs import evolve

from stilltrue.application.queries.surroundings import Surroundings
from stilltrue.application.results import Memory, Neighbour
from stilltrue.application.unit_of_work import UnitOfWork

LONGEST = 300
"""A longer statement is no other line's neighbour."""
FURTHER_BACK, ROOM = 3, 200
"""A statement that leans on earlier words gets up to so many, within so many characters."""
SHORT = 30
"""A line of fewer characters seldom stands alone."""


def with_neighbours(work: UnitOfWork, memory: Memory, surroundings: Surroundings) -> Memory:
    """A memory with the statements on either side of it, and any question that it goes with."""

    def neighbour(id: str) -> Neighbour:
        return Neighbour(id=id, text=work.text(id), speaker=work.text(id, "speaker") or None)

    before: list[Neighbour] = []
    for each in map(
        neighbour, surroundings.before(memory.id, FURTHER_BACK if memory.context else 1)
    ):
        if sum(len(x.text) for x in [each, *before]) > (ROOM if before else LONGEST):
            break
        before.insert(0, each)
    after = [x for x in map(neighbour, surroundings.after(memory.id, 1)) if len(x.text) <= LONGEST]
    question, follows = surroundings.question(memory.id)
    if question:  # It lies between this statement and the next one on that side.
        asked = Neighbour(id=None, text=question, speaker=None)
        before, after = (before, [asked]) if follows else ([asked], after)
    return evolve(memory, before=tuple(before), after=tuple(after))


def trimmed(memory: Memory, *, in_full: bool) -> Memory:
    """Only the best lines are worth all their neighbours. The rest keep what they lean on."""
    if in_full:
        return memory
    if memory.context or len(memory.text) < SHORT:
        return evolve(memory, after=tuple(each for each in memory.after if each.id is None))
    return evolve(memory, before=(), after=())
