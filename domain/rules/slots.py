"""A system of record: the newest memory in a slot supersedes those before, with no judge."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState, ObservationState
from stilltrue.domain.rules.disposition import Policy, Votes
from stilltrue.domain.rules.validity import standing

_CERTAIN = Votes(bears=1.0, still_true=0.0, replaces=1.0, partial=0.0)


def replacement(newer: ObservationState, length: int) -> e.Judged:
    """The slot's word on a memory before. Settlement still spares a frozen or a higher one."""
    assert newer.origin.memory_id is not None
    return e.Judged(
        moment=newer.origin.moment,
        whole_day=newer.origin.whole_day,
        observation_id=newer.id,
        votes=_CERTAIN,
        second_opinion=_CERTAIN,
        judge="slot",
        by_slot=True,
        policy=Policy(),
        span=(0, length),
        context=(0, length),
        claim_id=newer.origin.memory_id,
        authority=newer.origin.authority,
    )


def heirs(memory: MemoryState, at: datetime, find: Callable[[str], MemoryState]) -> list[str]:
    """What evidence had put in a memory's place by then, which the slot's next value replaces too.

    One that also stands for another memory is left to the judge.
    """
    found, todo = list[str](), [memory]
    while todo:
        if end := standing(todo.pop(), at).closed_by:
            for heir in map(find, filter(None, (end.claim_id, *end.survivor_ids))):
                if heir.origin.derived and len(heir.topics()) == 1 and heir.id not in found:
                    found.append(heir.id)
                    todo.append(heir)
    return found


def same_value(held: MemoryState, stored: str, text: str) -> bool:
    """Whether a row says what a memory does. Of an erased one, only the length is left to go by."""
    if held.erasure:
        return held.erasure.length in (None, len(text.strip()))
    return stored.split() == text.split()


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
