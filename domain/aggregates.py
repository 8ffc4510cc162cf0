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
    """What all that was said before `since` came to, and the memories that had restated it."""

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
    copied: bool = False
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
    def own_stance(self) -> Stance:
        """The stance that it was stored with, which no evidence changes."""
        return self.origin.stance or Stance.SETTLED

    @property
    def first(self) -> e.Saying:
        """The earliest of the sayings that stand."""
        if len(self.sayings) == 1:
            return self.sayings[0]
        return min(self.sayings, key=lambda said: said.moment, default=self.origin)

    @property
    def at(self) -> datetime:
        """When it was first said."""
        return self.first.at

    def absent_as(self, item: str) -> bool:
        """Whether its host has stopped listing it as this item."""
        return any(absence.item == item for absence in self.absences)

    def topics(self, before: Moment | None = None) -> frozenset[str | None]:
        """The topics that it is judged on."""
        linked = {x for x, since in self._opened.items() if before is None or since < before}
        return frozenset(linked - {self.id}) or frozenset([None])

    def chief_links(self, by: datetime | None) -> list[e.Linked]:
        """Its links by then. Of plain replacements, only each topic's first and the latest few."""
        made = [link for link in self.links if by is None or link.at <= by]
        latest = nlargest(LATEST_LINKS, {link.moment for link in made})
        return [
            x
            for x in made
            if x.disputes or x.planned or x.moment in (self._opened[x.topic], *latest)
        ]

    def covers(self, at: datetime) -> bool:
        """Whether it holds all that was said from then on."""
        return self.checkpoint is None or at >= self.checkpoint.since

    def restatements(self) -> list[e.Judged]:
        """The findings in which someone who may speak for it says that it is so."""
        return [x for x in self.findings if x.opinion.affirms and x.voice is Voice.ENTITLED]

    def rivals(self) -> set[str]:
        """The memories that it has been in a dispute with."""
        return {
            *(x.claim_id for x in self.effects if isinstance(x, _CONTESTS) and x.claim_id),
            *(link.predecessor_id for link in self.links if link.disputes),
            *(id for x in self.decisions if isinstance(x, e.Challenged) for id in x.rival_ids),
        }

    @cached_property
    def _opened(self) -> dict[str, Moment]:
        return {x.topic: x.moment for x in sorted(self.links, key=lambda x: x.moment, reverse=True)}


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
        """Whether it can still be read."""
        return not (self.retracted or self.erased)

    @property
    def pending(self) -> bool:
        """Whether it still waits for its check."""
        return self.usable and not self.checked

    def bore_on(self) -> list[str]:
        """The memories that have a finding from it."""
        return list(dict.fromkeys(pair.memory_id for pair in self.compared if pair.bears))


@frozen
class TurnState:
    """What is on record about a user's turn in a chat. It `expired` if only its age erased it."""

    id: str
    origin: e.Heard
    vouched: bool
    parts: tuple[e.Part, ...] = ()
    forget: tuple[Span, ...] = ()
    unread: tuple[Span, ...] = ()
    own: tuple[Span, ...] = ()
    sorted: bool = False
    expired: bool = False
    retained: bool = False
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
    def observation_ids(self) -> list[str]:
        """The observations that its statements are stored as."""
        return [part.observation_id for part in self.parts]


@frozen
class RefusalState:
    """What is on record about a statement that was not admitted."""

    id: str
    origin: e.Refused
    erased: bool = False
    version: int = 1


@frozen
class NoteState:
    """A record of one event and no text, which the store keeps for itself."""

    id: str
    origin: e.Note
    erased: bool = False
    version: int = 1


State = MemoryState | ObservationState | TurnState | RefusalState | NoteState


def evolve(id: str, state: State | None, event: e.Event) -> State:
    """Apply the next event of a stream."""
    match state, event:
        case None, e.Remembered() as first:
            return MemoryState(id, first, (first,))
        case None, e.Observed() as observed:
            return ObservationState(id, observed)
        case None, e.Heard() as heard:
            return TurnState(id, heard, heard.vouched)
        case TurnState() as turn, e.Vouched():
            return attrs.evolve(turn, version=turn.version + 1, vouched=True)
        case TurnState() as turn, e.Sorted(parts=parts, forget=forget, unread=unread, own=own):
            return attrs.evolve(
                turn,
                version=turn.version + 1,
                sorted=True,
                parts=parts,
                forget=forget,
                unread=unread,
                own=own,
            )
        case TurnState() as turn, e.Retained():
            return attrs.evolve(turn, version=turn.version + 1, retained=True)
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
        case ObservationState() as seen, e.Redacted():  # Its passages may now be others.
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
            return {
                "sayings": (*memory.sayings, event),
                "absences": _listed(memory, item),
                "copied": memory.copied and not (item == e.COPY and memory.absent_as(item)),
            }
        case e.Unsaid():
            return {"sayings": tuple(s for s in memory.sayings if s.number != event.number)}
        case e.Absent():
            return {"absences": (*memory.absences, event)}
        case e.Returned():
            return {"absences": _listed(memory, event.item)}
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
            return {"decisions": tuple(x for x in memory.decisions if x.moment != event.decided)}
        case e.Decision():
            return {"decisions": (*memory.decisions, event)}
        case e.Expired() | e.Flagged():
            return {"removals": (*memory.removals, event)}
        case e.Queued():
            since = min(event.since, memory.queued_since or event.since)
            return {"queued_since": since, "queued_version": memory.version + 1}
        case e.CaughtUp():
            return {"queued_since": None} if event.through >= memory.queued_version else {}
        case e.Erased():
            return {"erasure": event, "queued_since": None}
        case _:
            assert_never(event)


def _listed(memory: MemoryState, item: str) -> tuple[e.Absent, ...]:
    return tuple(absence for absence in memory.absences if absence.item != item)


def _without(items: tuple[_T, ...], item: _T) -> tuple[_T, ...]:
    index = items.index(item)
    return items[:index] + items[index + 1 :]
