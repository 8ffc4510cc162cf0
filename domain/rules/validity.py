"""Where a memory stands at a time: a fold over its record in the order things were said."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import assert_never

from attrs import evolve, frozen

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.rules.settlement import Rule
from stilltrue.domain.values import Moment, Stance, Status

Given = e.Remembered | e.Repeated | e.Choice | e.Expired | e.Unsourced
"""The events that are so whatever a judge thinks."""


@frozen
class Standing:
    """A memory at one time. `said` is its latest saying, and `None` before the first."""

    status: Status = Status.FORGOTTEN
    said: Moment | None = None
    expires_at: datetime | None = None
    confirmed_at: datetime | None = None
    closed_at: datetime | None = None
    closed_by: e.Effect | None = None
    frozen: bool = False
    reviews: tuple[e.SentToReview | e.Unsourced, ...] = ()
    disputes: tuple[e.Disputed, ...] = ()
    ended_topics: frozenset[str | None] = frozenset()
    resolved: Moment | None = None
    """When it was last retired or ruled on, which ends the disputes that it started before."""

    @property
    def live(self) -> bool:
        """Whether the memory is served."""
        return self.status.live

    def aged(self, now: datetime) -> "Standing":
        """Let its time to live run out."""
        if self.expires_at is not None and self.expires_at <= now and self.live:
            return _close(self, Status.EXPIRED, Moment(self.expires_at, 0, 0))
        return self


UNSAID = Standing()


def standing(memory: MemoryState, as_of: datetime | None = None) -> Standing:
    """Fold all that was said up to `as_of`. Without one, a time to live is left running."""
    said = (x for x in _timeline(memory) if as_of is None or x.at <= as_of)
    result = _fold(memory, said)
    return result if as_of is None else result.aged(as_of)


def open_topics(memory: MemoryState, moment: Moment) -> frozenset[str | None]:
    """The topics on which evidence at `moment` could change the memory."""
    then = _fold(memory, (x for x in _timeline(memory) if x.moment < moment)).aged(moment.at)
    return memory.topics(moment) - then.ended_topics if then.live else frozenset()


def given(memory: MemoryState) -> list[Given]:
    """The memory's sayings, removals and decisions, in order."""
    items: list[Given] = [*memory.statements, *memory.removals, *memory.decisions]
    return sorted(items, key=lambda item: item.moment)


def disputes(
    memory: MemoryState, own: Standing, others: Mapping[str, Standing]
) -> list[tuple[str, str]]:
    """The (rival, observation) of each dispute that stands: both live, and neither ruled on."""
    if not own.live:
        return []
    found = [(x.claim_id, x.observation_id) for x in own.disputes if _stands(x, others)]
    for link in memory.links:
        if link.disputes and (rival := others.get(link.predecessor_id)):
            mine = (x for x in rival.disputes if x.observation_id == link.observation_id)
            if any(_stands(x, {memory.id: own}) for x in mine):
                found.append((link.predecessor_id, link.observation_id))
    return [(rival_id, seen) for rival_id, seen in dict.fromkeys(found) if rival_id]


def stance_of(memory: MemoryState, own: Standing, *, disputed: bool) -> Stance:
    """The stance that a memory reads with. It is never more settled than its own."""
    if own.status is Status.REFUTED:
        return Stance.REFUTED
    return memory.own_stance.at_least(Stance.DISPUTED) if disputed else memory.own_stance


def step(before: Standing, event: Given | e.Outcome) -> Standing:
    """Apply the next thing said."""
    now = before.aged(event.at)
    match event:
        case e.Remembered() | e.Repeated():
            expires_at = event.expires_at
            if now.live and expires_at is not None:  # A repeat never shortens a life.
                expires_at = max(expires_at, now.expires_at) if now.expires_at else None
            return Standing(
                now.status if now.live else Status.ACTIVE,
                event.moment,
                expires_at,
                now.confirmed_at,
                frozen=now.frozen,
                reviews=now.reviews,
                disputes=now.disputes,
                resolved=now.resolved,
            )
        case e.Kept() | e.Restored():
            expires_at = now.expires_at if now.live else None
            cleared = Standing(Status.ACTIVE, now.said, expires_at, now.confirmed_at)
            return evolve(cleared, frozen=now.frozen, resolved=event.moment)
        case e.Frozen() | e.Unfrozen():
            return evolve(now, frozen=isinstance(event, e.Frozen))
        case e.Forgotten():
            return _close(now, Status.FORGOTTEN, event.moment)
        case _:
            return _affect(now, event) if now.live else now


def _affect(now: Standing, event: e.Outcome | e.Retired | e.Expired | e.Unsourced) -> Standing:
    match event:
        case e.Confirmed():
            if not event.asserted:
                return now
            left = tuple(r for r in now.reviews if isinstance(r, e.Unsourced) or not r.rule.doubt)
            status = Status.NEEDS_REVIEW if left else Status.ACTIVE
            return evolve(now, status=status, reviews=left, confirmed_at=event.at)
        case e.Disputed():
            return evolve(now, disputes=(*now.disputes, event))
        case e.SentToReview() | e.Unsourced():
            if isinstance(event, e.SentToReview) and event.rule is Rule.ONE_OF_SEVERAL:
                now = evolve(now, ended_topics=now.ended_topics | {event.topic})
            return evolve(now, status=Status.NEEDS_REVIEW, reviews=(*now.reviews, event))
        case e.Superseded():
            return _close(now, Status.SUPERSEDED, event.moment, event)
        case e.Refuted():
            return _close(now, Status.REFUTED, event.moment, event)
        case e.Retired():
            return _close(now, Status.REFUTED, event.moment)
        case e.Expired():
            return _close(now, Status.EXPIRED, event.moment)
        case _:
            assert_never(event)


def _close(now: Standing, status: Status, moment: Moment, by: e.Effect | None = None) -> Standing:
    closed_at = now.closed_at or moment.at
    return Standing(
        status, now.said, None, now.confirmed_at, closed_at, by, now.frozen, resolved=moment
    )


def _stands(dispute: e.Disputed, others: Mapping[str, Standing]) -> bool:
    claim = others.get(dispute.claim_id or "")
    return bool(claim and claim.live and (not claim.resolved or claim.resolved < dispute.moment))


def order(event: e.Dated) -> tuple[Moment, bool, str, str]:
    """The sort key of a timeline. Evidence never counts against a saying of its own moment."""
    if isinstance(event, e.Evidenced):
        return event.moment, False, event.observation_id, event.topic or ""
    return event.moment, True, "", ""


def _timeline(memory: MemoryState) -> list[Given | e.Outcome]:
    items: list[Given | e.Outcome] = [*memory.statements, *memory.removals, *memory.decisions]
    items += memory.effects
    return sorted(items, key=order) if len(items) > 1 else items


def _fold(memory: MemoryState, events: Iterable[Given | e.Outcome]) -> Standing:
    result = UNSAID
    for event in events:
        result = step(result, event)
    if memory.erased or memory.withdrawn:
        return Standing(Status.FORGOTTEN, result.said, closed_at=memory.at)
    return result
