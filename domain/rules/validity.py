"""Whether a memory is served at a time: a fold over its record in the order things were said.

`step` applies one event, and `Standing.aged` lets time pass. Each retirement goes through `_close`,
but for a memory that is erased, `withdrawn` or absent from its host, which is not folded at all.
"""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import assert_never

from attrs import asdict, evolve, frozen

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.dates import end_of
from stilltrue.domain.rules.settlement import Rule
from stilltrue.domain.values import Moment, Stance, Status, Tier

Given = e.Remembered | e.Repeated | e.Choice | e.Expired | e.Flagged
"""The events that are so whatever a reader finds."""
Review = e.SentToReview | e.Flagged

_BACKING = (e.Kept, e.Restored, e.Frozen, e.Reconciled)
_AT_ONE_MOMENT = (
    e.Judged,
    e.Confirmed,
    e.Disputed,
    e.SentToReview,
    e.Paused,
    e.Superseded,
    e.Refuted,
)


@frozen(kw_only=True)
class Standing:
    """A memory at one time. `said` is its latest saying, and `None` before the first."""

    status: Status = Status.FORGOTTEN
    said: e.Saying | None = None
    expires_at: datetime | None = None
    in_part: bool = False
    """Whether only a part of it ends at `expires_at`."""
    announced: tuple[e.Effect, ...] = ()
    """The changes that have yet to fall due."""
    confirmed_at: datetime | None = None
    closed_at: datetime | None = None
    closed_by: e.Effect | None = None
    successor_id: str | None = None
    frozen: bool = False
    reviews: tuple[Review, ...] = ()
    disputes: tuple[e.Disputed, ...] = ()
    pauses: tuple[e.Paused, ...] = ()
    challenged: frozenset[str] = frozenset()
    ended_topics: frozenset[str | None] = frozenset()
    resolved: Moment | None = None
    """When it was last retired, kept or restored. That ends the disputes that it began before."""

    @property
    def live(self) -> bool:
        """Whether the memory is served."""
        return self.status.live

    def aged(self, now: datetime) -> "Standing":
        """Let its time run out, and the changes that were announced fall due."""
        if not self.live or (self.expires_at is None and not self.announced):
            return self
        end = None if _lapsed(self) else self.expires_at
        change = min(self.announced, key=lambda each: each.due or now, default=None)
        if change and change.due and change.due <= min(now, end or now):
            return _fall_due(self, change).aged(now)
        if end is None or end > now:
            return self
        moment = Moment(end, Tier.MEMORY.value)
        if self.frozen or self.in_part:
            return _affect(self, e.Flagged(moment=moment, rule=Rule.LAPSED)).aged(now)
        return _close(self, Status.EXPIRED, moment)

    def in_the_end(self) -> "Standing":
        """What time alone will make of it."""
        return self.aged(datetime.max.replace(tzinfo=UTC))


UNSAID = Standing()


def standing(memory: MemoryState, as_of: datetime | None = None) -> Standing:
    """Fold all that was said up to `as_of`. Without one, a time to live is left running."""
    assert as_of is None or memory.covers(as_of)
    if absent_since(memory):
        return _unserved(memory)
    result = _fold(memory, (x for x in _timeline(memory) if as_of is None or x.at <= as_of))
    return result if as_of is None else result.aged(as_of)


def standing_before(memory: MemoryState, moment: Moment) -> Standing:
    """The memory as evidence at `moment` meets it. One that is only absent is judged as ever."""
    assert memory.covers(moment.at)
    before = (x for x in _timeline(memory) if order(x)[:2] <= (moment, -1))
    return _fold(memory, before).aged(moment.at)


def folded_before(memory: MemoryState, at: datetime) -> Standing:
    """Where the fold has got to on reaching this time."""
    return _fold(memory, (x for x in _timeline(memory) if x.at < at))


def outset(memory: MemoryState) -> Standing:
    """Where the fold starts."""
    return memory.checkpoint.standing if memory.checkpoint else UNSAID


def untouched(memory: MemoryState) -> bool:
    """Whether it was said once, names no end, and nothing has happened to it: so it is active."""
    origin = memory.origin
    return memory.version == 1 and not (origin.derived or origin.expires_at or origin.dates)


def withdrawn(memory: MemoryState) -> bool:
    """Whether nothing is left that made it a memory: no saying, or no link and no backer."""
    if not memory.sayings:
        return True
    backed = any(isinstance(decision, _BACKING) for decision in memory.decisions)
    return memory.origin.derived and not memory.links and not backed


def absent_since(memory: MemoryState) -> datetime | None:
    """When a host stopped listing the last of its sayings, if none is listed."""
    if not memory.absences:
        return None
    gone = {absence.item: absence.since for absence in memory.absences}
    items = {said.item or e.COPY for said in memory.sayings}
    return max(gone.values()) if items <= gone.keys() else None


def partners(memory: MemoryState) -> set[str]:
    """The memories that a person found to be true beside this one."""
    return {
        *(id for x in memory.decisions if isinstance(x, e.Kept) and x.both for id in x.others),
        *(x.rival_id for x in memory.decisions if isinstance(x, e.Reconciled)),
    }


def rivals(memory: MemoryState, own: Standing, others: Mapping[str, Standing]) -> list[str]:
    """The memories that it is in a dispute with: both are live, and nobody has decided since."""
    if not own.live:
        return []
    found = [x.claim_id for x in own.disputes if x.claim_id and _stands(x, others[x.claim_id])]
    for id, other in sorted(others.items()):
        theirs = any(x.claim_id == memory.id and _stands(x, own) for x in other.disputes)
        if theirs or (id in own.challenged and memory.id in other.challenged):
            found.append(id)
    return list(dict.fromkeys(found))


def stance_of(memory: MemoryState, own: Standing, *, disputed: bool) -> Stance:
    """The stance that a memory reads with. It is never more settled than its own."""
    if own.status is Status.REFUTED:
        return Stance.REFUTED
    return memory.own_stance.at_least(Stance.DISPUTED) if disputed else memory.own_stance


def given(memory: MemoryState) -> list[Given]:
    """The memory's sayings, removals and decisions, in order."""
    items: list[Given] = [*memory.sayings, *memory.removals, *memory.decisions]
    return sorted((x for x in items if memory.covers(x.at)), key=order)


def as_planned(memory: MemoryState, effect: e.Outcome) -> e.Outcome | None:
    """An effect with the date that its plan has now. `None` if the plan was called off."""
    moved = memory.reschedulings.get(effect.observation_id) if effect.due else None
    if moved is None:
        return effect
    rule = Rule.PLAN if moved.doubted else effect.rule
    return evolve(effect, due=moved.due, rule=rule) if moved.due else None


def order(event: e.Dated) -> tuple[Moment, int, str, str]:
    """The sort key of a timeline. At one moment, evidence comes last, and the gentler first."""
    if isinstance(event, e.Evidenced):
        weight = _AT_ONE_MOMENT.index(type(event))
        return event.moment, weight, event.observation_id, event.topic or ""
    return event.moment, -1, "", ""


def step(before: Standing, event: Given | e.Outcome) -> Standing:
    """Apply the next thing said."""
    now = before.aged(event.at)
    match event:
        case e.Remembered() | e.Repeated():
            return _said(now, event)
        case e.Kept() | e.Restored():
            return Standing(
                status=Status.ACTIVE,
                said=now.said,
                expires_at=None if _lapsed(now) else now.expires_at,
                in_part=now.in_part,
                announced=now.announced,
                confirmed_at=now.confirmed_at,
                frozen=now.frozen,
                resolved=event.moment,
            )
        case e.Frozen():
            return evolve(now, frozen=True)
        case e.Unfrozen():
            thawed = (
                evolve(x, rule=Rule.UNDECIDED) if x.rule is Rule.FROZEN else x for x in now.reviews
            )
            return evolve(now, frozen=False, reviews=tuple(thawed))
        case e.Pinned() | e.Unpinned():
            return now
        case e.Forgotten():
            return _close(now, Status.FORGOTTEN, event.moment)
        case e.Dismissed():
            return _dismissed(now, event) if now.live else now
        case e.Reconciled():
            return evolve(now, challenged=now.challenged - {event.rival_id})
        case _:
            return _affect(now, event) if now.live else now


def _said(now: Standing, saying: e.Saying) -> Standing:
    """Being said again brings a memory back, and never shortens its life."""
    expires_at, in_part = end_of(saying)
    if now.live and expires_at is not None:
        expires_at = max(expires_at, now.expires_at) if now.expires_at else None
    renewed = Standing(
        said=saying,
        expires_at=expires_at,
        in_part=in_part,
        announced=now.announced,
        confirmed_at=now.confirmed_at,
        frozen=now.frozen,
        disputes=now.disputes,
        challenged=now.challenged,
        resolved=now.resolved,
    )
    return _reviewed(renewed, (x for x in now.reviews if isinstance(x, e.SentToReview)))


def _affect(
    now: Standing,
    event: e.Outcome | e.Retired | e.Overruled | e.Challenged | e.Expired | e.Flagged,
) -> Standing:
    match event:
        case e.Confirmed():
            if not event.asserted:
                return now
            left = (review for review in now.reviews if not review.rule.doubt)
            return _reviewed(evolve(now, confirmed_at=event.at, pauses=()), left)
        case e.Disputed():
            return evolve(now, disputes=(*now.disputes, event))
        case e.Paused():
            return evolve(now, pauses=(*now.pauses, event))
        case e.Challenged():
            return evolve(now, challenged=now.challenged.union(event.rival_ids))
        case e.SentToReview() | e.Flagged():
            if isinstance(event, e.SentToReview) and event.rule is Rule.ONE_OF_SEVERAL:
                now = evolve(now, ended_topics=now.ended_topics | {event.topic})
            if isinstance(event, e.SentToReview) and event.claim_id:
                now = _affect(now, e.Disputed(**asdict(event, recurse=False)))
            return _reviewed(now, (*now.reviews, event))
        case e.Superseded() if event.due:
            return evolve(now, announced=(*now.announced, event))
        case e.Superseded() | e.Refuted():
            status = Status.SUPERSEDED if isinstance(event, e.Superseded) else Status.REFUTED
            closed, heirs = _close(now, status, event.moment), (event.claim_id, *event.survivor_ids)
            return evolve(closed, closed_by=event, successor_id=next(filter(None, heirs), None))
        case e.Overruled() if event.replaced:
            return evolve(_close(now, Status.SUPERSEDED, event.moment), successor_id=event.rival_id)
        case e.Retired() | e.Overruled():
            return _close(now, Status.REFUTED, event.moment)
        case e.Expired():
            return _close(now, Status.EXPIRED, event.moment)
        case _:
            assert_never(event)


def _dismissed(now: Standing, event: e.Dismissed) -> Standing:
    caused = (x for x in now.reviews if isinstance(x, e.SentToReview))
    gone = [x for x in caused if x.observation_id in event.evidence_ids]
    reopened = {x.topic for x in gone if x.rule is Rule.ONE_OF_SEVERAL}
    left = (x for x in now.reviews if x not in gone)
    return _reviewed(evolve(now, ended_topics=now.ended_topics - reopened), left)


def _reviewed(now: Standing, reviews: Iterable[Review]) -> Standing:
    left = tuple(reviews)
    return evolve(now, status=Status.NEEDS_REVIEW if left else Status.ACTIVE, reviews=left)


def _close(now: Standing, status: Status, moment: Moment) -> Standing:
    return Standing(
        status=status,
        said=now.said,
        confirmed_at=now.confirmed_at,
        closed_at=now.closed_at or moment.at,
        frozen=now.frozen,
        resolved=moment,
    )


def _fall_due(now: Standing, change: e.Effect) -> Standing:
    """An announced change retires the memory, unless that is frozen or the plan is in doubt."""
    assert change.due is not None
    moment = Moment(change.due, Tier.MEMORY.value)
    now = evolve(now, announced=tuple(each for each in now.announced if each is not change))
    if change.rule is Rule.DECISIVE and not now.frozen:
        closed = _close(now, Status.SUPERSEDED, moment)
        return evolve(closed, closed_by=change, successor_id=change.claim_id)
    rule = Rule.FROZEN if change.rule is Rule.DECISIVE else change.rule
    held = e.SentToReview(
        moment=moment, observation_id=change.observation_id, topic=change.topic, rule=rule
    )
    return _reviewed(now, (*now.reviews, held))


def _lapsed(now: Standing) -> bool:
    return any(review.rule is Rule.LAPSED for review in now.reviews)


def _stands(dispute: e.Disputed, claim: Standing) -> bool:
    return claim.live and (claim.resolved is None or claim.resolved < dispute.moment)


def _timeline(memory: MemoryState) -> list[Given | e.Outcome]:
    items: list[Given | e.Outcome] = [*memory.sayings, *memory.removals, *memory.decisions]
    items += filter(None, (as_planned(memory, effect) for effect in memory.effects))
    return sorted((x for x in items if memory.covers(x.at)), key=order)


def _fold(memory: MemoryState, events: Iterable[Given | e.Outcome]) -> Standing:
    if memory.erased or withdrawn(memory):
        return _unserved(memory)
    result = outset(memory)
    for event in events:
        result = step(result, event)
    return result


def _unserved(memory: MemoryState) -> Standing:
    return Standing(closed_at=memory.at)
