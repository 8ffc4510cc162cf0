"""A system of record: the newest memory in a slot supersedes the one before, with no judge."""

from datetime import datetime

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState, ObservationState
from stilltrue.domain.rules.disposition import Policy, Votes
from stilltrue.domain.rules.validity import standing
from stilltrue.domain.rules.withdrawal import Listed, listed

WITNESS = "slot"
_CERTAIN = Votes(bears=1.0, still_true=0.0, replaces=1.0, partial=0.0)


def replacement(newer: ObservationState, length: int, topic: str | None) -> e.Judged:
    """The slot's word on the memory before. Settlement still spares a frozen or a higher one."""
    assert newer.origin.memory_id is not None
    return e.Judged(
        moment=newer.origin.moment,
        whole_day=newer.origin.whole_day,
        observation_id=newer.id,
        topic=topic,
        votes=_CERTAIN,
        second_opinion=_CERTAIN,
        judge=WITNESS,
        policy=Policy(),
        span=(0, length),
        context=(0, length),
        claim_id=newer.origin.memory_id,
        authority=newer.origin.authority,
    )


def unchanged(
    held: MemoryState, stored: str, text: str, *, alike: bool, at: datetime | None, since: datetime
) -> bool:
    """Whether a row is only the slot's value again, which must bring nothing back.

    `alike` says that its other fields are the same too, which matters only while it is served. An
    erased value is known by its slot, until a row is dated after the erasure at `since`.
    """
    if held.erased and at is not None and at > since:
        return False
    return listed(held, stored, text) is Listed.SAME and (alike or not standing(held).live)
