"""What a host's listing means, what is written back to it, and when an item is hidden there.

A host is another memory system, such as Mem0. The store follows its items as memories, marks an
item as hidden once its memory is retired, and writes back a copy of each memory that it lacks.
"""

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
"""The start of the source `memory#ID`, which a mirror gives to evidence quoting that memory."""


class Listed(Enum):
    """What it means that a host lists a text under a key."""

    NEW = auto()
    SAME = auto()
    EDITED = auto()


class Sight(NamedTuple):
    """How a host lists an item. `at` is when it was last written, if the host's dates show that."""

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

    If a person erased that memory, its text is gone and can't be compared. The item then counts as
    the same, and so is not stored again, until its length or its date shows an edit.
    """
    if memory is None:
        return Listed.NEW
    if memory.erasure is None:
        return Listed.SAME if stored.strip() == text.strip() else Listed.EDITED
    # An item that was erased only for being away too long starts afresh when it returns. But one
    # that is still hidden in its host had been retired, and must not come back as true.
    if memory.erasure.gone and not (sight and sight.hidden):
        return Listed.NEW
    seen = memory.withheld.get(sight.item) if sight else None
    length = memory.erasure.length or (seen.length if seen else None)
    if length is not None and length != len(text.strip()):
        return Listed.EDITED
    since = _unedited_at(seen, sight.hidden, erased_at) if sight else None
    rewritten = sight and sight.at and since and sight.at > since
    return Listed.EDITED if rewritten else Listed.SAME


def _unedited_at(
    seen: e.Withheld | None, hidden: bool, erased_at: datetime | None
) -> datetime | None:
    """The latest date that an erased item can have if nobody edited it. `None` if we can't tell.

    `seen` is how its host last listed it, and `hidden` whether it is marked as hidden now.
    """
    if seen is None or (seen.length is None and not hidden):
        return erased_at
    if hidden and (seen.marking or not seen.hidden):
        return None  # It was marked since we last saw it, and that write may have moved its date.
    return seen.at


def edited_at(at: datetime | None, before: e.Saying) -> datetime | None:
    """When an edit counts as said: at the host's date, or else now, for which this gives `None`.

    An edit must sort after the saying `before` it, so a date that is no later is not used.
    """
    return at if at is not None and at > before.at else None


def erased_from(memory: MemoryState) -> datetime | None:
    """When a memory that its host no longer lists is to be erased. Until then it is only hidden."""
    since = absent_since(memory)
    return since + AWAY if since and not memory.erased else None


def needs_copy(memory: MemoryState) -> bool:
    """Whether the memory is of the sort that is written back to its host.

    It is if some saying of it didn't come from the host, unless it is a mere remark in a chat that
    neither replaces nor disputes anything.
    """
    return not memory.minor and any(said.item is None for said in memory.sayings)


def replaces_a_fact(memory: MemoryState, find: Find) -> bool:
    """Whether the memory replaced one that is no remark. A remark is written back only if so."""
    return any(not (link.disputes or find(link.topic).remark) for link in memory.links)


def in_host(memory: MemoryState) -> bool:
    """Whether a copy of the memory was written to its host, and is still listed there."""
    return memory.copied and not memory.absent_as(e.COPY)


def only_disputes(memory: MemoryState, rivals: Collection[str]) -> bool:
    """Whether the store made this memory out of evidence only to dispute these rivals.

    Such a claim is not written back, since the rivals' marks in the host already show the doubt.
    """
    return memory.origin.derived and all(
        link.disputes and link.predecessor_id in rivals for link in memory.links
    )


def dropped(memory: MemoryState, find: Find) -> bool:
    """Whether the memory is a successor whose predecessors were all deleted from the host.

    It is then not written back, since there is nothing left there for it to correct.
    """
    earlier = [find(link.predecessor_id) for link in memory.links]
    return memory.origin.derived and all(
        absent_since(each) or (each.erasure and each.erasure.gone) for each in earlier
    )


def waits_for_parts(survivor_ids: Collection[str], find: Find, now: datetime) -> bool:
    """Whether a partly stale item must stay visible until its true clauses are written back.

    Hiding "Ana lives in Oslo and works at Acme" after her move would also hide her job, unless the
    host has a copy of that clause. But if a clause was forgotten, the item is hidden at once.
    """
    waits = False
    pending = list(survivor_ids)
    while pending:
        part = find(pending.pop())
        then = standing(part).aged(now)
        if then.status is Status.FORGOTTEN:
            return False
        if then.live and not part.copied:
            waits = True
        if then.closed_by:
            pending.extend(then.closed_by.survivor_ids)
    return waits
