"""What becomes of a memory that loses what it rested on: a saying, some evidence or a sentence."""

from collections.abc import Collection
from datetime import datetime

from attrs import evolve

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.rules.decisions import moment_of
from stilltrue.domain.rules.settlement import Rule
from stilltrue.domain.rules.validity import standing


def unsay(memory: MemoryState, numbers: Collection[int], now: datetime) -> list[e.MemoryEvent]:
    """The events that retract some of the times that a memory was said, given by event number.

    If that would end a frozen memory, it keeps them and goes to review instead.
    """
    then = standing(memory).aged(now)
    left = evolve(memory, sayings=tuple(x for x in memory.sayings if x.number not in numbers))
    if then.frozen and then.live and not standing(left).aged(now).live:
        return _flag(memory, Rule.RETRACTED, now)
    return [e.Unsaid(number=said.number) for said in memory.sayings if said.number in numbers]


def orphaned(claim: MemoryState, now: datetime) -> list[e.MemoryEvent]:
    """What to record on a memory that was made out of some evidence, once that is retracted.

    Usually nothing, since it ends with its last link. If it is still live, as when a person has
    kept it, it goes to review.
    """
    return _flag(claim, Rule.RETRACTED, now) if standing(claim).aged(now).live else []


def unsourced(memory: MemoryState, now: datetime) -> list[e.MemoryEvent]:
    """What to record on a memory whose sentence is gone from its document.

    It expires, unless it is frozen or already in review for this reason. Then a person decides.
    """
    then = standing(memory).aged(now)
    if not then.live:
        return []
    if then.frozen or any(review.rule is Rule.DOCUMENT for review in then.reviews):
        return _flag(memory, Rule.DOCUMENT, now)
    return [e.Expired(moment=moment_of(now, [memory]))]


def _flag(memory: MemoryState, rule: Rule, now: datetime) -> list[e.MemoryEvent]:
    """Send the memory to review, unless it is there for this reason already."""
    if any(review.rule is rule for review in standing(memory).reviews):
        return []
    return [e.Flagged(moment=moment_of(now, [memory]), rule=rule)]
