"""What each stream of events adds up to. `evolve` only applies what was decided elsewhere."""

from datetime import datetime
from typing import TypeVar, assert_never, cast

import attrs
from attrs import frozen

from stilltrue.domain import events as e
from stilltrue.domain.values import Moment, Stance

_T = TypeVar("_T")


@frozen
class MemoryState:
    """What is on record about a memory. `standing` says what that amounts to at a given time."""

    id: str
    origin: e.Remembered
    statements: tuple[e.Remembered | e.Repeated, ...]
    links: tuple[e.Linked, ...] = ()
    judgments: tuple[e.Judged, ...] = ()
    effects: tuple[e.Outcome, ...] = ()
    decisions: tuple[e.Choice, ...] = ()
    removals: tuple[e.Expired | e.Unsourced, ...] = ()
    queued_since: datetime | None = None
    queued_version: int = 0
    erased: bool = False
    version: int = 1

    @property
    def own_stance(self) -> Stance:
        """The stance that it was stored with, which no evidence changes."""
        return self.origin.stance or Stance.SETTLED

    @property
    def at(self) -> datetime:
        """When it was first said."""
        return min((said.at for said in self.statements), default=self.origin.at)

    @property
    def source(self) -> str:
        """Where it was first said, of the sayings that stand."""
        return min(self.statements, key=lambda said: said.moment, default=self.origin).source

    @property
    def withdrawn(self) -> bool:
        """Whether nothing is left that made it a memory: no saying, or no link and no backer."""
        if not self.statements:
            return True
        backed = any(isinstance(d, e.Kept | e.Restored | e.Frozen) for d in self.decisions)
        return self.origin.derived and not self.links and not backed

    def topics(self, before: Moment | None = None) -> frozenset[str | None]:
        """The topics that it is judged on."""
        linked = {link.topic for link in self.links if before is None or link.moment < before}
        return frozenset(linked - {self.id}) or frozenset([None])

    def rivals(self) -> set[str]:
        """The memories that it has been in a dispute with."""
        against = {x.claim_id for x in self.effects if isinstance(x, e.Disputed) and x.claim_id}
        return against | {link.predecessor_id for link in self.links if link.disputes}


@frozen
class ObservationState:
    """What is on record about an observation."""

    id: str
    origin: e.Observed
    asked: tuple[e.Asked, ...] = ()
    screened_out: int = 0
    checked: bool = False
    retracted: bool = False
    erased: bool = False
    version: int = 1

    @property
    def usable(self) -> bool:
        """Whether it can still be put to a judge."""
        return not (self.retracted or self.erased)

    @property
    def pending(self) -> bool:
        """Whether it still waits for its check."""
        return self.usable and not self.checked


@frozen
class RefusalState:
    """What is on record about a statement that was not admitted."""

    id: str
    origin: e.Refused
    erased: bool = False
    version: int = 1


State = MemoryState | ObservationState | RefusalState


def evolve(id: str, state: State | None, event: e.Event) -> State:
    """Apply the next event of a stream."""
    match state, event:
        case None, e.Remembered() as first:
            return MemoryState(id, first, (first,))
        case None, e.Observed() as observed:
            return ObservationState(id, observed)
        case None, e.Refused() as refused:
            return RefusalState(id, refused)
        case MemoryState() as memory, _:
            changes = _memory_changes(memory, cast(e.MemoryEvent, event))
            return attrs.evolve(memory, version=memory.version + 1, **changes)  # type: ignore[arg-type]
        case ObservationState() as seen, e.Checked() as check:
            return attrs.evolve(
                seen,
                version=seen.version + 1,
                asked=seen.asked + check.pairs,
                checked=seen.checked or check.complete,
                screened_out=seen.screened_out + check.screened_out,
            )
        case ObservationState() as seen, e.Retracted():
            return attrs.evolve(seen, version=seen.version + 1, retracted=True)
        case (ObservationState() | RefusalState()) as record, e.Erased():
            return attrs.evolve(record, version=record.version + 1, erased=True)
    raise ValueError(f"{type(event).__name__} can't come next in the stream {id}")


def _memory_changes(memory: MemoryState, event: e.MemoryEvent) -> dict[str, object]:
    match event:
        case e.Judged():
            return {"judgments": (*memory.judgments, event)}
        case e.Confirmed() | e.Disputed() | e.SentToReview() | e.Superseded() | e.Refuted():
            return {"effects": (*memory.effects, event)}
        case e.Remembered() | e.Repeated():
            return {"statements": (*memory.statements, event)}
        case e.Unsaid():
            return {"statements": tuple(s for s in memory.statements if s.moment != event.moment)}
        case e.Linked():
            return {"links": (*memory.links, event)}
        case e.Unlinked():
            return {"links": _without(memory.links, event.link)}
        case e.Disregarded():
            kept = (j for j in memory.judgments if j.observation_id != event.observation_id)
            return {"judgments": tuple(kept)}
        case e.Undone():
            return {"effects": tuple(x for x in memory.effects if x.key != event.key)}
        case e.Kept() | e.Retired() | e.Restored() | e.Frozen() | e.Unfrozen() | e.Forgotten():
            return {"decisions": (*memory.decisions, event)}
        case e.DecisionUndone():
            return {"decisions": memory.decisions[:-1]}
        case e.Expired() | e.Unsourced():
            return {"removals": (*memory.removals, event)}
        case e.Queued():
            since = min(event.since, memory.queued_since or event.since)
            return {"queued_since": since, "queued_version": memory.version + 1}
        case e.CaughtUp():
            return {"queued_since": None} if event.through >= memory.queued_version else {}
        case e.Erased():
            return {"erased": True, "queued_since": None}
        case _:
            assert_never(event)


def _without(items: tuple[_T, ...], item: _T) -> tuple[_T, ...]:
    index = items.index(item)
    return items[:index] + items[index + 1 :]
