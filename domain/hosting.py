"""What a host's listing means, what is written back to it, and when an item is hidden there."""

from collections.abc import Callable, Collection
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import NamedTuple

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.rules.validity import absent_since, standing
from stilltrue.domain.values import Status

Find = Callable[[str], MemoryState]

AWAY = timedelta(days=30)
"""How long an item may be missing from its host, as in an outage, before it is erased."""
CITATION = "memory#"
"""With a memory's id after it, the source of that memory as evidence in a mirror."""


class Listed(Enum):
    """What it means that a host lists a text under a key."""

    NEW = auto()
    SAME = auto()
    EDITED = auto()


class Sight(NamedTuple):
    """How a host lists an item. `at` is `None` unless its date can show a write."""

    item: str
    hidden: bool
    at: datetime | None


def listed(
    memory: MemoryState | None,
    stored: str,
    text: str,
    *,
    sight: Sight | None = None,
    erased_at: datetime | None = None,
) -> Listed:
    """Compare a text with the memory that its key last became, whose text is `stored`.

    What a person erased is known by its key, and stays out until its length or its date shows an
    edit. Nor does a long absence bring back an item that is still hidden in its host.
    """
    if memory is None or (memory.erasure and memory.erasure.gone and not (sight and sight.hidden)):
        return Listed.NEW
    if memory.erasure is None:
        return Listed.SAME if stored.strip() == text.strip() else Listed.EDITED
    seen = memory.withheld.get(sight.item) if sight else None
    length = memory.erasure.length or (seen and seen.length)
    since = _unedited_at(seen, sight.hidden, erased_at) if sight else None
    rewritten = sight and sight.at and since and sight.at > since
    return Listed.EDITED if rewritten or length not in (None, len(text.strip())) else Listed.SAME


def _unedited_at(
    seen: e.Withheld | None, hidden: bool, erased_at: datetime | None
) -> datetime | None:
    """The last date that an erased item may have without an edit, since a mark is a write too."""
    if seen is None or (seen.length is None and not hidden):
        return erased_at
    return None if hidden and (seen.marking or not seen.hidden) else seen.at


def edited_at(at: datetime | None, before: e.Saying) -> datetime | None:
    """An edit is a newer statement, whatever date its host gives. `None` is now."""
    return at if at is not None and at > before.at else None


def erased_from(memory: MemoryState) -> datetime | None:
    """When a memory that no host lists is due to be erased. Until then it is only hidden."""
    since = absent_since(memory)
    return since + AWAY if since and not memory.erased else None


def needs_copy(memory: MemoryState) -> bool:
    """Whether it was said anywhere but in one of the host's own items, and is no minor remark."""
    return not memory.minor and any(said.item is None for said in memory.sayings)


def replaces_a_fact(memory: MemoryState, find: Find) -> bool:
    """Whether it stands in the place of something lasting. No other remark is written back."""
    return any(not (link.disputes or find(link.topic).remark) for link in memory.links)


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
