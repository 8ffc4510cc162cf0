"""A system of record: the newest memory in a slot supersedes those before, with no reader."""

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
    """The slot's finding on a memory before. `settle` still spares a frozen or a higher one."""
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
    """What evidence had put in a memory's place by then, which the slot's next value replaces too.

    One that also stands for another memory is left to the reader.
    """
    found, todo = list[str](), [memory]
    while todo:
        if end := standing(todo.pop(), at).closed_by:
            for heir in map(find, filter(None, (end.claim_id, *end.survivor_ids))):
                if heir.origin.derived and len(heir.topics()) == 1 and heir.id not in found:
                    found.append(heir.id)
                    todo.append(heir)
    return found


def erased_value(
    erased: Sequence[ErasedValue], in_force: Collection[str], text: str, at: datetime | None
) -> str | None:
    """The erased value that a row of an import may be, so that the row must be left out.

    A row that is dated after an erasure is news. Any other may be a value that is `in_force` now
    or at its date. Once the slot has moved on from that value, only its length is left to go by.
    """
    for value in erased:
        earlier = at is None or at < value.erased_at
        if earlier and (value.id in in_force or value.length in (None, len(text.strip()))):
            return value.id
    return None


def unchanged(
    held: MemoryState, *, alike: bool, authority: float, at: datetime, ttl: timedelta | None
) -> bool:
    """Whether a row with the slot's value is no news. It never brings back what was retired.

    A memory that is still served takes other fields (it is not `alike`), a higher authority, or a
    new lease of life once half of the last is spent.
    """
    if not standing(held).live:
        return True
    return alike and authority <= held.origin.authority and not _renews(held.sayings, at, ttl)


def _renews(sayings: Sequence[e.Saying], at: datetime, ttl: timedelta | None) -> bool:
    ends = [said.expires_at for said in sayings if said.expires_at]
    return len(ends) == len(sayings) and (ttl is None or max(ends) <= at + ttl / 2)
