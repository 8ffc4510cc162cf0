"""Whether a memory is served at a time, found by folding its events in the order they were said.

`step` applies one event, and `Standing.aged` lets time pass. Each retires a memory only through
`_close`. A memory that is erased, `withdrawn` or absent from its host is retired without any fold:
`_unserved` makes it read `forgotten` at every time.
"""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from heapq import nlargest
from typing import assert_never

from attrs import asdict, evolve, frozen

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.dates import end_of
from stilltrue.domain.rules.settlement import Rule
from stilltrue.domain.values import Moment, Stance, Status, Tier

Given = e.Remembered | e.Repeated | e.Choice | e.Expired | e.Flagged
"""The events that don't depend on any reader's findings: sayings, decisions and removals."""
Review = e.SentToReview | e.Flagged

_BACKING = (e.Kept, e.Restored, e.Frozen, e.Reconciled)
_AT_ONE_MOMENT = (
    e.Judged,
    e.Confirmed,
    e.Noted,
    e.Disputed,
    e.SentToReview,
    e.Paused,
    e.Superseded,
    e.Refuted,
)
"""The order of evidence that shares a moment: from the mildest effect to the most final."""
_BEFORE_EVIDENCE = -1
"""The sort rank of an event that isn't evidence: before all of `_AT_ONE_MOMENT`."""


@frozen(kw_only=True)
class Standing:
    """How a memory stands at one time: its status, and all that the next event may depend on.

    `said` is the latest time that it was said, and `None` before the first.
    """

    status: Status = Status.FORGOTTEN
    said: e.Saying | None = None
    expires_at: datetime | None = None
    in_part: bool = False
    """Whether only a part of the memory ends at `expires_at`."""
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
    open_notes: int = 0
    """How many of the latest notes have not ended. Whatever ends one ends all before it."""
    challenged: frozenset[str] = frozenset()
    """The memories that it is in dispute with because a person brought one of the two back."""
    ended_topics: frozenset[str | None] = frozenset()
    """The topics that evidence has made stale, while the memory lives on for its other topics."""
    resolved: Moment | None = None
    """When the memory was last retired, kept or restored, which ends the disputes that it began."""

    @property
    def live(self) -> bool:
        """Whether the memory is served."""
        return self.status.live

    def aged(self, now: datetime) -> "Standing":
        """The standing at `now`, after any expiry or announced change that is due by then."""
        if not self.live or (self.expires_at is None and not self.announced):
            return self
        # A memory that is already in review for having run out doesn't run out a second time.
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
        """The memory once every date has passed, if nothing more is said."""
        return self.aged(datetime.max.replace(tzinfo=UTC))


UNSAID = Standing()


def standing(memory: MemoryState, as_of: datetime | None = None) -> Standing:
    """The memory at `as_of`, from all that was said by then.

    Without `as_of`, it is the memory just after its last event. Call `aged` on that to learn
    whether its time has run out since.
    """
    assert as_of is None or memory.covers(as_of)
    if absent_since(memory):
        return _unserved(memory)
    result = _fold(memory, (x for x in _timeline(memory) if as_of is None or x.at <= as_of))
    return result if as_of is None else result.aged(as_of)


def standing_before(memory: MemoryState, moment: Moment) -> Standing:
    """The memory just before any evidence of this moment is applied.

    Unlike `standing`, this ignores absence from a host. The item may come back, and must then have
    been judged like any other.
    """
    assert memory.covers(moment.at)
    before = (x for x in _timeline(memory) if order(x)[:2] <= (moment, _BEFORE_EVIDENCE))
    return _fold(memory, before).aged(moment.at)


def folded_before(memory: MemoryState, at: datetime) -> Standing:
    """The fold of the events before this time, not aged any further: what a checkpoint holds."""
    return _fold(memory, (x for x in _timeline(memory) if x.at < at))


def outset(memory: MemoryState) -> Standing:
    """What the fold starts from: the checkpoint if there is one, or else a memory not yet said."""
    return memory.checkpoint.standing if memory.checkpoint else UNSAID


def untouched(memory: MemoryState) -> bool:
    """Whether the memory was said once, has no dates or expiry, and has no other event.

    Such a memory is active, so a caller can skip the fold.
    """
    origin = memory.origin
    return memory.version == 1 and not (origin.derived or origin.expires_at or origin.dates)


def withdrawn(memory: MemoryState) -> bool:
    """Whether the memory has lost all that it rested on, and so reads as forgotten.

    Either each time that it was said was retracted, or the store made it to replace or dispute
    another memory, which it no longer does, and no person has chosen to keep it.
    """
    if not memory.sayings:
        return True
    backed = any(isinstance(decision, _BACKING) for decision in memory.decisions)
    return memory.origin.derived and not memory.links and not backed


def absent_since(memory: MemoryState) -> datetime | None:
    """Since when the memory's host has listed none of its items. `None` while any is listed."""
    if not memory.absences:
        return None
    gone = {absence.item: absence.since for absence in memory.absences}
    items = {said.item or e.COPY for said in memory.sayings}
    return max(gone.values()) if items <= gone.keys() else None


def partners(memory: MemoryState) -> set[str]:
    """The memories that a person found to be true beside this one."""
    ids: set[str] = set()
    for decision in memory.decisions:
        if isinstance(decision, e.Kept) and decision.both:
            ids.update(decision.others)
        elif isinstance(decision, e.Reconciled):
            ids.add(decision.rival_id)
    return ids


def rivals(memory: MemoryState, own: Standing, others: Mapping[str, Standing]) -> list[str]:
    """The memories that it is in a dispute with: both are live, and nobody has decided since.

    `own` is its standing, and `others` that of each memory in `memory.rivals()`.
    """
    if not own.live:
        return []
    found = [x.claim_id for x in own.disputes if x.claim_id and _is_open(x, others[x.claim_id])]
    for id, other in sorted(others.items()):
        disputes_other = any(x.claim_id == memory.id and _is_open(x, own) for x in other.disputes)
        if disputes_other or (id in own.challenged and memory.id in other.challenged):
            found.append(id)
    return list(dict.fromkeys(found))


def needs_the_page(review: Review) -> bool:
    """Whether only a person's decision ends a review, and no answer in a chat."""
    return isinstance(review, e.Flagged) or review.rule in (Rule.FROZEN, Rule.AUTHORITY)


def latest_notes(memory: MemoryState, count: int, as_of: datetime | None) -> list[e.Noted]:
    """The last `count` notes that were said by `as_of`, newest first."""
    noted = (effect for effect in memory.effects if isinstance(effect, e.Noted))
    return nlargest(count, (x for x in noted if as_of is None or x.at <= as_of), key=order)


def stance_of(memory: MemoryState, own: Standing, *, disputed: bool) -> Stance:
    """The stance that a memory reads with. It is never more settled than its own."""
    if own.status is Status.REFUTED:
        return Stance.REFUTED
    return memory.own_stance.at_least(Stance.DISPUTED) if disputed else memory.own_stance


def given(memory: MemoryState) -> list[Given]:
    """The memory's sayings, removals and decisions, in order."""
    items: list[Given] = [*_sayings(memory), *memory.removals, *memory.decisions]
    return sorted((x for x in items if memory.covers(x.at)), key=order)


def as_planned(memory: MemoryState, effect: e.Outcome) -> e.Outcome | None:
    """An effect with the date that its plan has now. `None` if the plan was called off."""
    moved = memory.reschedulings.get(effect.observation_id) if effect.due else None
    if moved is None:
        return effect
    rule = Rule.PLAN if moved.doubted else effect.rule
    return evolve(effect, due=moved.due, rule=rule) if moved.due else None


def order(event: e.Dated) -> tuple[Moment, int, str, str]:
    """The sort key of a timeline. Ties are broken by ids, never by the order of arrival."""
    if isinstance(event, e.Evidenced):
        weight = _AT_ONE_MOMENT.index(type(event))
        return event.moment, weight, event.observation_id, event.topic or ""
    return event.moment, _BEFORE_EVIDENCE, "", ""


def step(before: Standing, event: Given | e.Outcome) -> Standing:
    """Let time pass until the next event, and apply that."""
    current = before.aged(event.at)
    match event:
        case e.Remembered() | e.Repeated():
            return _said(current, event)
        case e.Kept() | e.Restored():
            # The fields that are left out are cleared: each review, dispute, pause and note ends.
            return Standing(
                status=Status.ACTIVE,
                said=current.said,
                expires_at=None if _lapsed(current) else current.expires_at,
                in_part=current.in_part,
                announced=current.announced,
                confirmed_at=current.confirmed_at,
                frozen=current.frozen,
                resolved=event.moment,
            )
        case e.Frozen():
            return evolve(current, frozen=True)
        case e.Unfrozen():
            # What the freeze held in review stays there: unfreezing doesn't say that it is false.
            reviews = tuple(
                evolve(review, rule=Rule.UNDECIDED) if review.rule is Rule.FROZEN else review
                for review in current.reviews
            )
            return evolve(current, frozen=False, reviews=reviews)
        case e.Pinned() | e.Unpinned() | e.Reread():
            return current
        case e.Forgotten():
            return _close(current, Status.FORGOTTEN, event.moment)
        case e.Dismissed():
            return _dismissed(current, event) if current.live else current
        case e.Reconciled():
            return evolve(current, challenged=current.challenged - {event.rival_id})
        case _:
            return _affect(current, event) if current.live else current


def _said(current: Standing, saying: e.Saying) -> Standing:
    """Being said again brings a memory back, ends its notes, and never shortens its life."""
    expires_at, in_part = end_of(saying)
    if current.live and expires_at is not None:
        expires_at = max(expires_at, current.expires_at) if current.expires_at else None
    renewed = Standing(
        said=saying,
        expires_at=expires_at,
        in_part=in_part,
        announced=current.announced,
        confirmed_at=current.confirmed_at,
        frozen=current.frozen,
        disputes=current.disputes,
        challenged=current.challenged,
        resolved=current.resolved,
    )
    # The new saying answers a flag, such as one for a lapse, but not evidence against the memory.
    return _reviewed(renewed, (x for x in current.reviews if isinstance(x, e.SentToReview)))


def _affect(
    current: Standing,
    event: e.Outcome | e.Retired | e.Overruled | e.Challenged | e.Expired | e.Flagged,
) -> Standing:
    """Apply an event that has an effect only on a live memory."""
    match event:
        case e.Confirmed():
            if not event.asserted:
                return current
            left = [review for review in current.reviews if not review.rule.doubt]
            if event.rule is Rule.ANSWERED:
                left = [review for review in current.reviews if needs_the_page(review)]
                current = evolve(current, disputes=(), ended_topics=frozenset())
            return _reviewed(evolve(current, confirmed_at=event.at, pauses=(), open_notes=0), left)
        case e.Noted():
            return evolve(current, open_notes=current.open_notes + 1)
        case e.Disputed():
            return evolve(current, disputes=(*current.disputes, event))
        case e.Paused():
            return evolve(current, pauses=(*current.pauses, event))
        case e.Challenged():
            return evolve(current, challenged=current.challenged.union(event.rival_ids))
        case e.Flagged():
            return _reviewed(current, (*current.reviews, event))
        case e.SentToReview():
            if event.rule is Rule.ONE_OF_SEVERAL:
                current = evolve(current, ended_topics=current.ended_topics | {event.topic})
            if event.claim_id:
                current = _affect(current, e.Disputed(**asdict(event, recurse=False)))
            return _reviewed(current, (*current.reviews, event))
        case e.Superseded() if event.due:
            return evolve(current, announced=(*current.announced, event))
        case e.Superseded() | e.Refuted():
            status = Status.SUPERSEDED if isinstance(event, e.Superseded) else Status.REFUTED
            closed = _close(current, status, event.moment)
            # With no new value, the first clause that stays true counts as the successor.
            successor_id = event.claim_id or next(iter(event.survivor_ids), None)
            return evolve(closed, closed_by=event, successor_id=successor_id)
        case e.Overruled() if event.replaced:
            return evolve(
                _close(current, Status.SUPERSEDED, event.moment), successor_id=event.rival_id
            )
        case e.Retired() | e.Overruled():
            return _close(current, Status.REFUTED, event.moment)
        case e.Expired():
            return _close(current, Status.EXPIRED, event.moment)
        case _:
            assert_never(event)


def _dismissed(current: Standing, event: e.Dismissed) -> Standing:
    """End the reviews that the dismissed evidence caused, and reopen any topic that it ended."""
    caused = (x for x in current.reviews if isinstance(x, e.SentToReview))
    gone = [x for x in caused if x.observation_id in event.evidence_ids]
    reopened = {x.topic for x in gone if x.rule is Rule.ONE_OF_SEVERAL}
    left = (x for x in current.reviews if x not in gone)
    return _reviewed(evolve(current, ended_topics=current.ended_topics - reopened), left)


def _reviewed(current: Standing, reviews: Iterable[Review]) -> Standing:
    """The live memory with exactly these reviews, and the status that goes with them."""
    left = tuple(reviews)
    return evolve(current, status=Status.NEEDS_REVIEW if left else Status.ACTIVE, reviews=left)


def _close(current: Standing, status: Status, moment: Moment) -> Standing:
    """Retire the memory. One that is forgotten after it was retired keeps the earlier date."""
    return Standing(
        status=status,
        said=current.said,
        confirmed_at=current.confirmed_at,
        closed_at=current.closed_at or moment.at,
        frozen=current.frozen,
        resolved=moment,
    )


def _fall_due(current: Standing, change: e.Effect) -> Standing:
    """On its day, an announced change retires the memory.

    It goes to review instead if it is frozen, or the plan is in doubt or changes only a part of it.
    """
    assert change.due is not None
    moment = Moment(change.due, Tier.MEMORY.value)
    current = evolve(
        current, announced=tuple(each for each in current.announced if each is not change)
    )
    if change.rule is Rule.DECISIVE and not current.frozen:
        closed = _close(current, Status.SUPERSEDED, moment)
        return evolve(closed, closed_by=change, successor_id=change.claim_id)
    rule = Rule.FROZEN if change.rule is Rule.DECISIVE else change.rule
    review = e.SentToReview(
        moment=moment, observation_id=change.observation_id, topic=change.topic, rule=rule
    )
    return _reviewed(current, (*current.reviews, review))


def _lapsed(current: Standing) -> bool:
    """Whether the memory's time ran out, and it went to review instead of expiring."""
    return any(review.rule is Rule.LAPSED for review in current.reviews)


def _is_open(dispute: e.Disputed, claim: Standing) -> bool:
    """Whether the disputing claim is live, and has not been retired, kept or restored since."""
    return claim.live and (claim.resolved is None or claim.resolved < dispute.moment)


def _sayings(memory: MemoryState) -> Iterable[e.Remembered | e.Repeated]:
    """The memory's sayings, as the fold is to see them.

    A remark loses its time to live once it replaces or disputes a memory, or a person decides on
    it.
    """
    if not (memory.links or memory.decided_on):
        return memory.sayings
    return (evolve(said, expires_at=None) if said.remark else said for said in memory.sayings)


def _timeline(memory: MemoryState) -> list[Given | e.Outcome]:
    items: list[Given | e.Outcome] = [*_sayings(memory), *memory.removals, *memory.decisions]
    for effect in memory.effects:
        if planned := as_planned(memory, effect):
            items.append(planned)
    return sorted((x for x in items if memory.covers(x.at)), key=order)


def _fold(memory: MemoryState, events: Iterable[Given | e.Outcome]) -> Standing:
    if memory.erased or withdrawn(memory):
        return _unserved(memory)
    result = outset(memory)
    for event in events:
        result = step(result, event)
    return result


def _unserved(memory: MemoryState) -> Standing:
    """The standing of a memory that is erased, withdrawn or absent from its host.

    It is forgotten, and closed from the time it was said, so that no `as_of` finds it either.
    """
    return Standing(closed_at=memory.at)
