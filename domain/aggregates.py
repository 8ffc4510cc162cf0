"""What each stream of events adds up to. `evolve` only applies what was decided elsewhere."""

from collections.abc import Mapping
from datetime import datetime
from functools import cached_property
from heapq import nlargest
from typing import TYPE_CHECKING, Any, TypeVar, assert_never, cast

import attrs
from attrs import Factory, frozen

from stilltrue.domain import events as e
from stilltrue.domain.rules.settlement import Voice
from stilltrue.domain.values import Moment, Span, Stance

if TYPE_CHECKING:
    from stilltrue.domain.rules.validity import Standing

LATEST_LINKS = 3

_CONTESTS = (e.Disputed, e.SentToReview)
_T = TypeVar("_T")


@frozen
class Checkpoint:
    """A summary of a long record's events before `since`, so that they need not be loaded.

    `standing` is the result of folding them. `restated_by` is the ids of the other memories that
    had said the same as this one by then.
    """

    since: datetime
    standing: "Standing"
    restated_by: frozenset[str]


@frozen
class MemoryState:
    """What is on record about a memory. `standing` says what that amounts to at a given time.

    With a `checkpoint`, it holds only some of the earlier events: see `application/abridgement`.
    """

    id: str
    origin: e.Remembered
    sayings: tuple[e.Remembered | e.Repeated, ...]
    links: tuple[e.Linked, ...] = ()
    findings: tuple[e.Judged, ...] = ()
    effects: tuple[e.Outcome, ...] = ()
    decisions: tuple[e.Choice, ...] = ()
    removals: tuple[e.Expired | e.Flagged, ...] = ()
    absences: tuple[e.Absent, ...] = ()
    asked: tuple[e.Asked, ...] = ()
    copied: bool = False
    remark: bool = False
    """True if it has only ever been said as a remark: something in a chat that isn't lasting."""
    withheld: Mapping[str, e.Withheld] = Factory(dict)
    held: frozenset[str] = frozenset()
    reschedulings: Mapping[str, e.Rescheduled] = Factory(dict)
    queued_since: datetime | None = None
    queued_version: int = 0
    erasure: e.Erased | None = None
    checkpoint: Checkpoint | None = None
    version: int = 1

    @property
    def erased(self) -> bool:
        """Whether its texts were destroyed."""
        return self.erasure is not None

    @property
    def minor(self) -> bool:
        """Whether it is a remark that neither replaces nor disputes another memory."""
        return self.remark and not self.links

    @property
    def decided_on(self) -> bool:
        """Whether a person has made a decision on it."""
        return any(not isinstance(decision, e.Reread) for decision in self.decisions)

    @property
    def own_stance(self) -> Stance:
        """The stance that it was stored with, which no evidence changes."""
        return self.origin.stance or Stance.SETTLED

    @property
    def first(self) -> e.Saying:
        """The earliest saying that was not retracted, or the original one if all were."""
        if len(self.sayings) == 1:
            return self.sayings[0]
        return min(self.sayings, key=lambda said: said.moment, default=self.origin)

    @property
    def at(self) -> datetime:
        """When it was first said."""
        return self.first.at

    def absent_as(self, item: str) -> bool:
        """Whether the memory's host, such as Mem0, has stopped listing this `item` of it."""
        return any(absence.item == item for absence in self.absences)

    def topics(self, before: Moment | None = None) -> frozenset[str | None]:
        """The topics that the memory is judged on, or was just `before` a moment.

        A successor has one for each chain of memories that it continues: the id of that chain's
        first memory. Any other memory has the single topic `None`.
        """
        linked = {
            topic
            for topic, since in self._first_linked.items()
            if topic != self.id and (before is None or since < before)
        }
        return frozenset(linked or [None])

    def chief_links(self, by: datetime | None) -> list[e.Linked]:
        """The memory's links to its predecessors that are worth showing, of those made `by` then.

        A value that keeps coming back gains a link each time. So of plain replacements, this gives
        only the first for each topic and the latest few.
        """
        made = [link for link in self.links if by is None or link.at <= by]
        latest = nlargest(LATEST_LINKS, {link.moment for link in made})
        return [
            link
            for link in made
            if link.disputes
            or link.planned
            or link.moment == self._first_linked[link.topic]
            or link.moment in latest
        ]

    def covers(self, at: datetime) -> bool:
        """Whether all events from that time on are loaded, and none is behind the checkpoint."""
        return self.checkpoint is None or at >= self.checkpoint.since

    def restatements(self) -> list[e.Judged]:
        """The findings whose evidence asserts this memory, from someone who can speak for it."""
        return [x for x in self.findings if x.opinion.affirms and x.voice is Voice.ENTITLED]

    def rivals(self) -> set[str]:
        """The memories that it has been in a dispute with."""
        ids = {link.predecessor_id for link in self.links if link.disputes}
        for effect in self.effects:
            if isinstance(effect, _CONTESTS) and effect.claim_id:
                ids.add(effect.claim_id)
        for decision in self.decisions:
            if isinstance(decision, e.Challenged):
                ids.update(decision.rival_ids)
        return ids

    @cached_property
    def _first_linked(self) -> dict[str, Moment]:
        """The moment of the earliest link for each topic."""
        first: dict[str, Moment] = {}
        for link in sorted(self.links, key=lambda link: link.moment):
            first.setdefault(link.topic, link.moment)
        return first


@frozen
class ObservationState:
    """What is on record about an observation."""

    id: str
    origin: e.Observed
    compared: tuple[e.Compared, ...] = ()
    screened_out: int = 0
    reach: int = 0
    unread: tuple[Span, ...] = ()
    kept_votes: tuple[e.KeptVotes, ...] = ()
    left: int = 0
    checked: bool = False
    retracted: bool = False
    redacted: bool = False
    erased: bool = False
    version: int = 1

    @property
    def usable(self) -> bool:
        """Whether it can still be read as evidence."""
        return self.origin.asserted and not (self.retracted or self.erased)

    @property
    def pending(self) -> bool:
        """Whether it still waits for its check."""
        return self.usable and not self.checked

    def bore_on(self) -> list[str]:
        """The memories that have a finding from it."""
        return list(dict.fromkeys(pair.memory_id for pair in self.compared if pair.bears))


@frozen
class TurnState:
    """What is on record about a user's turn in a chat.

    It is `sorted` once a reader has found its statements, which are its `parts`. It is `expired` if
    it was erased only for its age, and not on request.
    """

    id: str
    origin: e.Heard
    vouched: bool
    parts: tuple[e.Part, ...] = ()
    forget: tuple[Span, ...] = ()
    unread: tuple[Span, ...] = ()
    own: tuple[Span, ...] = ()
    disowned: tuple[Span, ...] = ()
    unsure: tuple[Span, ...] = ()
    to_obey: bool = False
    asked_about: tuple[str, ...] = ()
    orders: tuple[e.Ordered, ...] = ()
    """What came of each `forget` span so far."""
    sorted: bool = False
    expired: bool = False
    retained: e.Retained | None = None
    retracted: bool = False
    redacted: bool = False
    erased: bool = False
    version: int = 1

    @property
    def conversation(self) -> str:
        """The conversation that it is in. A turn that names none is one by itself."""
        return self.origin.conversation or self.id

    @property
    def order(self) -> tuple[int, ...]:
        """Where it sorts in its conversation."""
        return self.origin.order or (self.origin.moment.rank,)

    @property
    def pending(self) -> bool:
        """Whether it still waits to be read."""
        return not (self.sorted or self.retracted or self.erased)

    @property
    def orders_wait(self) -> bool:
        """Whether it was read, and has an order to forget that is still to be decided."""
        undecided = self.to_obey and len(self.orders) < len(self.forget)
        return undecided and not (self.retracted or self.erased)

    @property
    def next_order(self) -> Moment:
        """When its first undecided order was given: after the statements before it in the turn."""
        start, moment = self.forget[len(self.orders)][0], self.origin.moment
        before = len(self.orders) + sum(part.span[0] < start for part in self.parts)
        return moment._replace(rank=moment.rank + before)

    @property
    def observation_ids(self) -> list[str]:
        """The observations that its statements are stored as."""
        return [part.observation_id for part in self.parts]


@frozen
class RefusalState:
    """What is on record about a memory that was refused, since its document doesn't support it."""

    id: str
    origin: e.Refused
    erased: bool = False
    version: int = 1


@frozen
class NoteState:
    """A record that the store keeps for itself: a request that was done, or a mirror's parent."""

    id: str
    origin: e.Note
    erased: bool = False
    version: int = 1


State = MemoryState | ObservationState | TurnState | RefusalState | NoteState


def evolve(id: str, state: State | None, event: e.Event) -> State:
    """Apply the next event of a stream."""
    match state, event:
        case None, e.Remembered() as first:
            return MemoryState(id, first, (first,), remark=first.remark)
        case None, e.Observed() as observed:
            return ObservationState(id, observed)
        case None, e.Heard() as heard:
            return TurnState(id, heard, heard.vouched)
        case TurnState() as turn, e.Vouched():
            return attrs.evolve(turn, version=turn.version + 1, vouched=True)
        case TurnState() as turn, e.Sorted() as sorting:
            found = attrs.asdict(sorting, recurse=False)
            return attrs.evolve(turn, version=turn.version + 1, sorted=True, **found)
        case TurnState() as turn, e.Ordered() as order:
            return attrs.evolve(turn, version=turn.version + 1, orders=(*turn.orders, order))
        case TurnState() as turn, e.Retained() as retained:
            return attrs.evolve(turn, version=turn.version + 1, retained=retained)
        case None, e.Refused() as refused:
            return RefusalState(id, refused)
        case None, (e.Requested() | e.Mirrored()) as note:
            return NoteState(id, note)
        case (MemoryState() | ObservationState() | TurnState()) as known, e.ContextErased():
            return attrs.evolve(known, version=known.version + 1)
        case MemoryState() as memory, _:
            changes = _memory_changes(memory, cast(e.MemoryEvent, event))
            return attrs.evolve(memory, version=memory.version + 1, **changes)
        case ObservationState() as seen, e.Checked() as check:
            return attrs.evolve(
                seen,
                version=seen.version + 1,
                compared=seen.compared + check.pairs,
                checked=seen.checked or check.complete,
                screened_out=seen.screened_out + check.screened_out,
                reach=max(seen.reach, check.reach),
                unread=tuple(dict.fromkeys(seen.unread + check.unread)),
                kept_votes=() if check.complete else seen.kept_votes + check.kept_votes,
                left=0 if check.complete else check.left or seen.left,
            )
        case (ObservationState() | TurnState()) as said, e.Retracted():
            return attrs.evolve(said, version=said.version + 1, retracted=True)
        case ObservationState() as seen, e.Redacted():
            # Votes are kept by the number of their passage, and blanking words may renumber those.
            return attrs.evolve(seen, version=seen.version + 1, redacted=True, kept_votes=())
        case TurnState() as turn, e.Redacted():
            return attrs.evolve(turn, version=turn.version + 1, redacted=True)
        case TurnState() as turn, e.Erased(gone=gone):
            expired = gone and not turn.redacted
            return attrs.evolve(turn, version=turn.version + 1, erased=True, expired=expired)
        case (ObservationState() | RefusalState()) as record, e.Erased():
            return attrs.evolve(record, version=record.version + 1, erased=True)
    raise ValueError(f"{type(event).__name__} can't come next in the stream {id}")


def _memory_changes(memory: MemoryState, event: e.MemoryEvent) -> dict[str, Any]:
    match event:
        case e.Judged():
            return {"findings": (*memory.findings, event)}
        case e.Effect():
            return {"effects": (*memory.effects, event)}
        case e.Saying():
            item = event.item or e.COPY
            # If its copy was deleted from the host, a memory that is said again needs a new one.
            needs_new_copy = item == e.COPY and memory.absent_as(item)
            return {
                "sayings": (*memory.sayings, event),
                "remark": memory.remark and event.remark,
                "absences": _other_absences(memory, item),
                "copied": memory.copied and not needs_new_copy,
            }
        case e.Unsaid():
            return {"sayings": tuple(s for s in memory.sayings if s.number != event.number)}
        case e.Absent():
            return {"absences": (*memory.absences, event)}
        case e.Returned():
            return {"absences": _other_absences(memory, event.item)}
        case e.WrittenBack() | e.TakenOut():
            return {"copied": isinstance(event, e.WrittenBack)}
        case e.Withheld():
            return {"withheld": {**memory.withheld, event.item: event}}
        case e.Linked():
            return {"links": (*memory.links, event)}
        case e.Unlinked():
            return {"links": _without(memory.links, event.link)}
        case e.Held():
            return {"held": memory.held | {event.observation_id}}
        case e.Rescheduled():
            return {"reschedulings": {**memory.reschedulings, event.observation_id: event}}
        case e.Disregarded():
            kept = (j for j in memory.findings if j.observation_id != event.observation_id)
            return {"findings": tuple(kept)}
        case e.Undone():
            return {"effects": tuple(x for x in memory.effects if x.key != event.key)}
        case e.DecisionUndone():
            return {
                "decisions": tuple(x for x in memory.decisions if x.moment != event.decided),
                "findings": _findings_before(memory, event.decided),
            }
        case e.Reread():
            others = tuple(judged for judged in memory.findings if judged not in event.replaced)
            return {"decisions": (*memory.decisions, event), "findings": others}
        case e.Asked():
            return {"asked": (*memory.asked, event)}
        case e.Decision():
            return {"decisions": (*memory.decisions, event)}
        case e.Expired() | e.Flagged():
            return {"removals": (*memory.removals, event)}
        case e.Queued():
            since = min(event.since, memory.queued_since or event.since)
            return {"queued_since": since, "queued_version": memory.version + 1}
        case e.CaughtUp():
            # A memory that was queued again while it was catching up stays queued.
            return {"queued_since": None} if event.through >= memory.queued_version else {}
        case e.Erased():
            return {"erasure": event, "queued_since": None}
        case _:
            assert_never(event)


def _findings_before(memory: MemoryState, decided: Moment) -> tuple[e.Judged, ...]:
    """The memory's findings, with any that the decision of this moment replaced put back."""
    rereads = (x for x in memory.decisions if isinstance(x, e.Reread) and x.moment == decided)
    replaced = {judged.key: judged for each in rereads for judged in each.replaced}
    return tuple(replaced.get(judged.key, judged) for judged in memory.findings)


def _other_absences(memory: MemoryState, item: str) -> tuple[e.Absent, ...]:
    return tuple(absence for absence in memory.absences if absence.item != item)


def _without(items: tuple[_T, ...], item: _T) -> tuple[_T, ...]:
    index = items.index(item)
    return items[:index] + items[index + 1 :]
