"""Slots: the newest memory in a slot supersedes those before it, and no reader is asked.

A slot names one value of a system of record, such as one customer's plan.
"""

from collections.abc import Callable, Collection, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState, ObservationState
from stilltrue.domain.opinions import Opinion
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.rules.validity import standing


class ErasedValue(NamedTuple):
    """What is left of a slot's memory that was erased."""

    id: str
    length: int | None
    erased_at: datetime


def replacement(newer: ObservationState, length: int) -> e.Judged:
    """The finding that a slot's `newer` value, of this length, supersedes an earlier one.

    It is settled like any other, so a memory that is frozen or has a higher authority is spared.
    """
    assert newer.origin.memory_id is not None
    return e.Judged(
        moment=newer.origin.moment,
        whole_day=newer.origin.whole_day,
        offset=newer.origin.offset,
        observation_id=newer.id,
        opinion=Opinion(Disposition.SUPERSEDED),
        found_by="slot",
        certain=True,
        by_slot=True,
        span=(0, length),
        context=(0, length),
        claim_id=newer.origin.memory_id,
        authority=newer.origin.authority,
    )


def heirs(memory: MemoryState, at: datetime, find: Callable[[str], MemoryState]) -> list[str]:
    """The successors and surviving clauses that evidence had put in a memory's place by then.

    They are not in the slot, but hold its value, so its next value must replace them too. A
    successor that has also replaced some other memory is left out: a reader judges that one.
    """
    found: list[str] = []
    pending = [memory]
    while pending:
        retirement = standing(pending.pop(), at).closed_by
        if retirement is None:
            continue
        for id in filter(None, (retirement.claim_id, *retirement.survivor_ids)):
            heir = find(id)
            if heir.origin.derived and len(heir.topics()) == 1 and heir.id not in found:
                found.append(heir.id)
                pending.append(heir)
    return found


def erased_value(
    erased: Sequence[ErasedValue], in_force: Collection[str], text: str, at: datetime | None
) -> str | None:
    """The id of an erased value that an imported row may repeat, in which case it is skipped.

    The erased text is gone, so this has to guess. A row dated after the erasure is news. Any other
    is taken for an erased value that is `in_force` (the slot's value now, or at the row's date), or
    for an older one that may have had the same length.
    """
    for value in erased:
        earlier = at is None or at < value.erased_at
        if earlier and (value.id in in_force or value.length in (None, len(text.strip()))):
            return value.id
    return None


def unchanged(
    held: MemoryState, *, alike: bool, authority: float, at: datetime, ttl: timedelta | None
) -> bool:
    """Whether a row that repeats the text of the slot's memory, `held`, can be skipped.

    It always is if that memory was retired, since importing a file again must not bring it back.
    Otherwise it is stored if its other fields differ (it is not `alike`), if it has a higher
    authority, or if it renews the time to live.
    """
    if not standing(held).live:
        return True
    return alike and authority <= held.origin.authority and not _renews(held.sayings, at, ttl)


def _renews(sayings: Sequence[e.Saying], at: datetime, ttl: timedelta | None) -> bool:
    """Whether a memory that expires would now get no end, or has at most half of `ttl` left."""
    ends = [said.expires_at for said in sayings if said.expires_at]
    return len(ends) == len(sayings) and (ttl is None or max(ends) <= at + ttl / 2)
