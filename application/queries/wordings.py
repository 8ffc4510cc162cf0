"""One line for one fact: a wording gives its place to a later one that says the same."""

from collections.abc import Sequence

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork


def folded(context: Context, work: UnitOfWork, memories: Sequence[Memory]) -> list[Memory]:
    """These memories, with those that say the same thing merged into the latest of them.

    That one takes the first one's place in the list, and has the others' ids in `also_said`.
    """
    by_id = {memory.id: memory for memory in memories}

    def latest_wording(memory: Memory) -> Memory:
        alike = [id for id in by_id if _alike(memory, by_id[id])]
        # A reader may confirm a memory by a part of it, so a wording must have all of it too.
        later = [
            by_id[id]
            for id in sorted(work.restaters(memory.id, alike))
            if context.language.has_particulars_of(by_id[id].text, memory.text)
        ]
        return latest_wording(max(later, key=lambda each: each.at)) if later else memory

    groups: dict[str, list[str]] = {}
    for memory in memories:
        groups.setdefault(latest_wording(memory).id, []).append(memory.id)
    return [
        evolve(by_id[id], also_said=tuple(other for other in group if other != id))
        for id, group in groups.items()
    ]


def _alike(memory: Memory, later: Memory) -> bool:
    """Whether `later` is newer and has the same speaker, status, stance and dates as `memory`.

    Only then, and if it has all of that memory's notes, is nothing lost by showing it alone.
    """

    def marks(each: Memory) -> tuple[object, ...]:
        return each.speaker, each.organisation, each.status, each.stance, each.on, each.expires_at

    has_its_notes = set(memory.notes) <= set(later.notes)
    return later.at > memory.at and marks(memory) == marks(later) and has_its_notes
