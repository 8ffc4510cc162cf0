"""Which memories are written back to a host, and when what they replace is hidden there."""

from collections.abc import Callable, Collection
from datetime import datetime

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.rules.validity import absent_since, standing
from stilltrue.domain.values import Status

Find = Callable[[str], MemoryState]


def needs_copy(memory: MemoryState) -> bool:
    """Whether it was said anywhere but in one of the host's own items."""
    return any(said.item is None for said in memory.sayings)


def in_host(memory: MemoryState) -> bool:
    """Whether it was written back, and is still there."""
    return memory.copied and not memory.absent_as(e.COPY)


def only_disputes(memory: MemoryState, rivals: Collection[str]) -> bool:
    """Whether it is no more than a doubt about memories that stand. Their marks say that."""
    return memory.origin.derived and all(
        link.disputes and link.predecessor_id in rivals for link in memory.links
    )


def dropped(memory: MemoryState, find: Find) -> bool:
    """Whether the host has let go of all that it would replace, so that it has no place there."""
    earlier = [find(link.predecessor_id) for link in memory.links]
    return memory.origin.derived and all(
        absent_since(each) or (each.erasure and each.erasure.gone) for each in earlier
    )


def waits_for_parts(survivor_ids: Collection[str], find: Find, now: datetime) -> bool:
    """Whether to hide what is stale in part would hide something true, which the host lacks.

    It is hidden regardless once a person wants one of its parts forgotten.
    """
    waits, todo = False, list(survivor_ids)
    while todo:
        part = find(todo.pop())
        then = standing(part).aged(now)
        if then.status is Status.FORGOTTEN:
            return False
        waits = waits or (then.live and not part.copied)
        todo += then.closed_by.survivor_ids if then.closed_by else ()
    return waits
