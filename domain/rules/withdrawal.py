"""What becomes of a memory that loses what it rested on: a saying, a sentence or a host's item."""

from collections.abc import Callable, Collection, Iterable
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import NamedTuple

from attrs import evolve

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState, ObservationState
from stilltrue.domain.rules.decisions import moment_of
from stilltrue.domain.rules.settlement import Rule
from stilltrue.domain.rules.validity import absent_since, standing

AWAY = timedelta(days=30)
"""How long an item may be missing from its host, as in an outage, before it is erased."""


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


def unsay(memory: MemoryState, numbers: Collection[int], now: datetime) -> list[e.MemoryEvent]:
    """Take back some sayings. A frozen memory that would end keeps them, and goes to review."""
    then = standing(memory).aged(now)
    left = evolve(memory, sayings=tuple(x for x in memory.sayings if x.number not in numbers))
    if then.frozen and then.live and not standing(left).aged(now).live:
        return _flag(memory, Rule.RETRACTED, now)
    return [e.Unsaid(number=said.number) for said in memory.sayings if said.number in numbers]


def orphaned(claim: MemoryState, now: datetime) -> list[e.MemoryEvent]:
    """The evidence that a claim was cut from is retracted. If a person backed it, they decide."""
    return _flag(claim, Rule.RETRACTED, now) if standing(claim).aged(now).live else []


def unsourced(memory: MemoryState, now: datetime) -> list[e.MemoryEvent]:
    """Its document no longer backs a memory, which expires or, if frozen, goes to review."""
    then = standing(memory).aged(now)
    if not then.live:
        return []
    if then.frozen or any(review.rule is Rule.DOCUMENT for review in then.reviews):
        return _flag(memory, Rule.DOCUMENT, now)
    return [e.Expired(moment=moment_of(now, [memory]))]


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


def changed_nothing(
    observations: Iterable[ObservationState], find: Callable[[str], MemoryState]
) -> bool:
    """Whether a turn with these spans is no memory's origin, and at most confirmed others."""
    return all(
        seen.origin.memory_id is None
        and all(
            isinstance(effect, e.Confirmed) or effect.observation_id != seen.id
            for id in seen.bore_on()
            for effect in find(id).effects
        )
        for seen in observations
    )


def _flag(memory: MemoryState, rule: Rule, now: datetime) -> list[e.MemoryEvent]:
    if any(review.rule is rule for review in standing(memory).reviews):
        return []
    return [e.Flagged(moment=moment_of(now, [memory]), rule=rule)]
