"""Which memories hold a pin, and so are served by every recall.

A pin doesn't protect its memory from evidence. It passes to whatever replaces that memory.

Only a person's decisions are on record. Where a pin has got to is worked out on reading, so it goes
back by itself when a retirement is undone.
"""

from collections.abc import Callable, Iterable
from datetime import datetime

from attrs import evolve, frozen

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.rules.validity import Standing
from stilltrue.domain.values import Moment, Status

MAX_PINS = 20
"""The most live memories that a person may pin in one namespace."""

Find = Callable[[str], MemoryState | None]
StandingOf = Callable[[MemoryState], Standing]


@frozen
class Pin:
    """A pin that was put on the memory `origin_id`.

    It has `passed` through the memories that were replaced, and rests on its `holders`. Those are
    live, or ended with nothing in their place.
    """

    origin_id: str
    passed: frozenset[str]
    holders: tuple[str, ...]

    def reaches(self, id: str) -> bool:
        """Whether the memory holds this pin, or has handed it on."""
        return id in self.holders or id in self.passed


def in_force(
    ever_pinned: Iterable[MemoryState], as_of: datetime | None, find: Find, standing_of: StandingOf
) -> list[Pin]:
    """The pins on these memories at a time, oldest first.

    `find` must give the whole record of a memory that is forgotten.
    """
    latest = ((_latest(memory, as_of), memory.id) for memory in ever_pinned)
    placed = sorted((last.moment, id) for last, id in latest if isinstance(last, e.Pinned))
    return [_follow(id, moment, as_of, find, standing_of) for moment, id in placed]


def check_room(memory: MemoryState, pinned_ids: list[str]) -> None:
    """Raise if pinning this memory would make more than `MAX_PINS` live memories pinned."""
    if memory.id not in pinned_ids and len(pinned_ids) >= MAX_PINS:
        raise InvalidInput(
            f"{len(pinned_ids)} memories are pinned, and the limit is {MAX_PINS} in a namespace. "
            "Unpin one first: every recall lists them."
        )


def lifted(memory: MemoryState, pins: Iterable[Pin]) -> list[str]:
    """The memories to record an unpin on: this one, and those whose pin only this one holds.

    Otherwise such a memory would come back pinned if it were said again.
    """
    reaching = [each for each in pins if each.reaches(memory.id)]
    if not reaching:
        raise InvalidInput(f"The memory {memory.id[:8]} is not pinned.")
    spent = (each.origin_id for each in reaching if each.holders == (memory.id,))
    return list(dict.fromkeys([memory.id, *spent]))


def _latest(memory: MemoryState, as_of: datetime | None) -> e.Pinned | e.Unpinned | None:
    made = (x for x in reversed(memory.decisions) if isinstance(x, e.Pinned | e.Unpinned))
    return next((x for x in made if as_of is None or x.at <= as_of), None)


def _follow(
    origin_id: str, placed: Moment, as_of: datetime | None, find: Find, standing_of: StandingOf
) -> Pin:
    """Follow a pin from each memory to its heirs. It stops at one that was unpinned since."""
    passed, holders, todo = set[str](), list[str](), [origin_id]
    while todo:
        memory = find(todo.pop(0))
        if memory is None or memory.id in passed or memory.id in holders:
            continue
        last = _latest(memory, as_of)
        if isinstance(last, e.Unpinned) and last.moment > placed:
            continue
        if heirs := _heirs(memory, standing_of):
            passed.add(memory.id)
            todo += heirs
        elif not memory.erased:
            holders.append(memory.id)
    return Pin(origin_id, frozenset(passed), tuple(holders))


def _heirs(memory: MemoryState, standing_of: StandingOf) -> list[str]:
    """What is served in a memory's place: its successors, surviving clauses or kept rival."""
    own = standing_of(memory)
    if own.status is Status.FORGOTTEN:
        # To forget, erase or unlist an old value must not take the pin from the new one.
        decisions = tuple(x for x in memory.decisions if not isinstance(x, e.Forgotten))
        own = standing_of(evolve(memory, erasure=None, absences=(), decisions=decisions))
    if own.live:
        return []
    overruled = (x for x in memory.decisions if isinstance(x, e.Overruled))
    heirs: list[str | None] = [x.rival_id for x in overruled if x.moment == own.resolved]
    for effect in memory.effects:
        retires = isinstance(effect, e.Superseded | e.Refuted)
        if retires and own.closed_by and effect.moment == own.closed_by.moment:
            heirs += [effect.claim_id, *effect.survivor_ids]
    return list(filter(None, heirs))
