"""How much of what was said around a statement is served with it, so that it stands alone."""

from attrs import evolve

from stilltrue.application.queries.surroundings import Surroundings
from stilltrue.application.results import Memory, Neighbour
from stilltrue.application.unit_of_work import UnitOfWork

LONGEST = 200
"""The most characters of neighbouring statements that are shown on one side of a memory."""
FURTHER_BACK = 3
"""How many earlier statements may be shown with a memory that has a `context`. Others get one."""
SHORT, LONG = 30, 160
"""A line of fewer characters seldom stands alone, and one of more seldom needs its neighbours."""


def with_neighbours(work: UnitOfWork, memory: Memory, surroundings: Surroundings) -> Memory:
    """A memory with the statements on either side of it, and any question that it goes with."""

    def neighbours(ids: list[str], *, leans: bool) -> list[Neighbour]:
        found: list[Neighbour] = []
        for id in ids:
            each = Neighbour(id=id, text=work.text(id), speaker=work.text(id, "speaker") or None)
            # Between two turns of one speaker lies a reply, after which the subject often changes.
            adjoins = surroundings.in_one_turn(id, memory.id) or each.speaker != memory.speaker
            if not (adjoins or leans) or sum(len(x.text) for x in [each, *found]) > LONGEST:
                break
            found.append(each)
        return found

    leans = bool(memory.context)
    before = neighbours(surroundings.before(memory.id, FURTHER_BACK if leans else 1), leans=leans)
    after = neighbours(surroundings.after(memory.id, 1), leans=False)
    question, follows = surroundings.question(memory.id)
    if question:  # It lies between this statement and the next one on that side.
        asked = Neighbour(id=None, text=question, speaker=None)
        before, after = (before, [asked]) if follows else ([asked], after)
    return evolve(memory, before=tuple(before[::-1]), after=tuple(after))


def trimmed(memory: Memory, *, in_full: bool) -> Memory:
    """The memory with only the neighbouring statements that are worth their room.

    One of the best answers (`in_full`) keeps them all, unless it is long. Any other keeps at most
    one, and only if it is short or needs a context.
    """
    if in_full and len(memory.text) < LONG:
        return memory
    if not memory.context and len(memory.text) >= SHORT:
        return evolve(memory, before=(), after=())
    questions = tuple(each for each in memory.after if each.id is None and not memory.before)
    return evolve(memory, before=memory.before[-1:], after=questions)
