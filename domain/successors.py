"""What an effect brings about in other records: successors, surviving clauses and their links."""

from collections.abc import Iterable
from datetime import datetime

from attrs import evolve, fields

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.rules.settlement import Rule
from stilltrue.domain.values import Moment


def links(memory: MemoryState, effect: e.Outcome) -> dict[str, e.Linked]:
    """The `Linked` event that an effect gives its new claim and each surviving clause, by id."""
    link = e.Linked(
        moment=effect.moment,
        predecessor_id=memory.id,
        observation_id=effect.observation_id,
        topic=effect.topic or memory.id,
        disputes=isinstance(effect, e.Disputed | e.SentToReview),
        planned=effect.due is not None or isinstance(effect, e.Paused),
    )
    clauses = {id: evolve(link, topic=id) for id in effect.survivor_ids}
    return {effect.claim_id: link, **clauses} if effect.claim_id else clauses


def said_by(memory: MemoryState, moment: Moment) -> list[e.Saying]:
    """The times that a memory had been said by this moment, whenever they reached the store."""
    return [said for said in memory.sayings if said.moment <= moment]


def survivor(
    memory: MemoryState, effect: e.Outcome, judged: e.Judged, dates: tuple[e.Dating, ...]
) -> e.Remembered:
    """The first event of a memory made from a clause that stays true when `memory` is retired.

    It is dated as the evidence, and inherits its other traits from the whole memory.
    """
    return evolve(
        memory.origin,
        moment=judged.moment,
        whole_day=judged.whole_day,
        offset=judged.offset,
        observation_id=judged.observation_id,
        expires_at=_last_expiry(said_by(memory, effect.moment)),
        dates=dates,
        derived=True,
        part_of=memory.id,
        remark=memory.remark,
        item=None,
        slot=None,
    )


def prolonged(memory: MemoryState, effect: e.Outcome, clause: MemoryState) -> e.Repeated | None:
    """The saying that a surviving clause lacks, if it would expire before its whole would have.

    That happens if an earlier saying of the whole, with a longer life, arrives after the cut.
    """
    own, due = _last_expiry(clause.sayings), _last_expiry(said_by(memory, effect.moment))
    if own is None or (due is not None and due <= own):
        return None
    same = {field.name: getattr(clause.origin, field.name) for field in fields(e.Repeated)}
    return evolve(e.Repeated(**same), number=clause.version + 1, expires_at=due)


def _last_expiry(sayings: Iterable[e.Saying]) -> datetime | None:
    ends = [said.expires_at for said in sayings]
    return max(filter(None, ends), default=None) if all(ends) else None


def successor(memory: MemoryState, judged: e.Judged, dates: tuple[e.Dating, ...]) -> e.Remembered:
    """The first event of a memory made from the evidence's deciding words, with their stance."""
    return e.Remembered(
        moment=judged.moment,
        whole_day=judged.whole_day,
        offset=judged.offset,
        observation_id=judged.observation_id,
        epistemic=memory.origin.epistemic,
        stance=None if judged.stance.decisive else judged.stance,
        dates=dates,
        authority=judged.authority,
        remark=memory.remark,
        derived=True,
    )


def reopened(memory: MemoryState, undone: e.Outcome) -> datetime | None:
    """From when to check a memory against stored evidence, now that this effect is undone.

    Nothing was checked against it, or against the topic that ended, while the effect held. `None`
    means that the effect had ended nothing. Evidence from before a person kept or restored the
    memory can't retire it, so that is skipped, unless the memory has been said again.
    """
    if not isinstance(undone, e.Superseded | e.Refuted) and undone.rule is not Rule.ONE_OF_SEVERAL:
        return None
    if any(said.moment > undone.moment for said in memory.sayings):
        return undone.at
    return max([undone.at, *(x.at for x in memory.decisions if isinstance(x, e.Kept | e.Restored))])
