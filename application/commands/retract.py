"""Takes records back: retraction undoes what they did, and erasure destroys what they said."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from stilltrue.application.commands.catch_up import settle, unjudged
from stilltrue.application.context import Context
from stilltrue.application.pipeline.apply import reconsider
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.queries.memories import PAGE
from stilltrue.application.queries.view import view
from stilltrue.application.results import Erasure, Memory, Retraction
from stilltrue.application.unit_of_work import Ledger
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState, ObservationState
from stilltrue.domain.errors import InvalidInput


def retract(context: Context, id: str, *, by: str, defer: bool) -> Retraction:
    """Take back an observation, or every saying of a memory."""
    with context.reading() as ledger:
        id = ledger.resolve(id)
        state = ledger.find(id)
        if not isinstance(state, MemoryState):
            ledger.observation(id)
        elif state.origin.derived:
            raise InvalidInput(
                f"The memory {id[:8]} was taken from the observation "
                f"{state.origin.observation_id}: retract that, or forget the memory."
            )
    return _retract(context, [id], None, by, defer)


def retract_source(context: Context, source: str, *, by: str, defer: bool) -> Retraction:
    """Take back every observation and every saying of a memory that came from one source."""
    with context.reading() as ledger:
        seen = ledger.reader.rows(Query(kind=Kind.OBSERVATION, source=source))
        ids = [row.id for row in seen] + list(_said_by(ledger, source))
    if not ids:
        raise InvalidInput(f"Nothing in this namespace came from the source {source!r}.")
    return _retract(context, ids, source, by, defer)


def erase(context: Context, id: str | None) -> Erasure:
    """Destroy the texts of a record and of its copies, or of the whole namespace."""
    with context.writing() as ledger:
        if id is None:
            ids = [row.id for row in ledger.reader.rows(Query())]
            ledger.load(ids)
        else:
            ids = list(_copies(ledger, ledger.resolve(id)))
        slots = () if id is None else ("text", "excerpt")
        texts = {ledger.text(each, slot).strip() for each in ids for slot in slots} - {""}
        for each in ids:
            state = ledger.find(each)
            if state and not state.erased:
                ledger.record(each, e.Erased())
            if isinstance(state, MemoryState):
                ledger.reworded.update(_followers(ledger, state))
    context.storage.scrub()
    with context.reading() as ledger:
        holders = {holder for text in texts for holder in ledger.reader.holding(text)}
    return Erasure(erased=tuple(ids), still_in=tuple(sorted(holders)))


def _said_by(ledger: Ledger, source: str) -> Iterator[str]:
    """A row names only a memory's first source, so those with later events must be read."""
    rows = ledger.reader.rows(Query(kind=Kind.MEMORY))
    ids = [row.id for row in rows if row.source == source or row.version > 1]
    for start in range(0, len(ids), PAGE):
        page = Ledger(ledger.reader, ledger.now)
        page.load(ids[start : start + PAGE])
        for memory in map(page.memory, ids[start : start + PAGE]):
            if not memory.origin.derived and any(s.source == source for s in memory.statements):
                yield memory.id


def _retract(
    context: Context, ids: list[str], source: str | None, by: str, defer: bool
) -> Retraction:
    with context.writing() as ledger:
        ledger.load(ids)
        judged: list[str] = []
        reopened: dict[str, datetime] = {}
        evidence = [id for id in ids if isinstance(ledger.find(id), ObservationState)]
        owners = {ledger.observation(id).origin.memory_id for id in evidence}
        for id in {*ids, *filter(None, owners)}.difference(evidence):
            memory = ledger.memory(id)
            for said in memory.statements:
                if said.observation_id in evidence or (id in ids and source in (None, said.source)):
                    ledger.record(id, e.Unsaid(moment=said.moment))
                    reopened[id] = memory.at
                    evidence += filter(None, [said.observation_id])
        for id in evidence:
            judged += _disregard(ledger, ledger.observation(id), by)
        queued = reconsider(ledger, judged, reopened)
        touched = ledger.touched()
        before = _views(Ledger(ledger.reader, ledger.now), touched)
    error = None if defer else settle(context, queued)
    with context.reading() as ledger:
        changed = [m for id, m in _views(ledger, touched).items() if m != before.get(id)]
        pending = unjudged(ledger, queued)
    return Retraction(retracted=tuple(ids), changed=tuple(changed), pending=pending, error=error)


def _disregard(ledger: Ledger, observation: ObservationState, by: str) -> list[str]:
    if observation.retracted:
        return []
    ledger.record(observation.id, e.Retracted(by=by))
    judged = list(dict.fromkeys(pair.memory_id for pair in observation.asked if not pair.votes))
    for id in judged:
        ledger.record(id, e.Disregarded(observation_id=observation.id))
    return judged


def _views(ledger: Ledger, ids: Iterable[str]) -> dict[str, Memory]:
    states = (ledger.find(id) for id in ids)
    return {s.id: view(ledger, s) for s in states if isinstance(s, MemoryState)}


def _copies(ledger: Ledger, id: str) -> Iterable[str]:
    """The record, and those that hold its text only because it does."""
    state = ledger.find(id)
    if isinstance(state, ObservationState) and state.origin.memory_id:
        return _copies(ledger, state.origin.memory_id)
    found: list[str | None] = [id]
    if isinstance(state, MemoryState) and not state.origin.derived:
        events = (entry.event for entry in ledger.entries(id))
        found += (event.observation_id for event in events if isinstance(event, e.Statement))
    elif isinstance(state, ObservationState):
        for memory_id in {pair.memory_id for pair in state.asked if not pair.votes}:
            events = (entry.event for entry in ledger.entries(memory_id))
            found += (
                x.claim_id for x in events if isinstance(x, e.Effect) and x.observation_id == id
            )
    return dict.fromkeys(filter(None, found))


def _followers(ledger: Ledger, root: MemoryState) -> set[str]:
    """The successors whose vectors and words were made with this memory's text."""
    found: set[str] = set()
    todo = [root]
    while todo:
        claims = {effect.claim_id for effect in todo.pop().effects if effect.claim_id} - found
        found |= claims
        todo += map(ledger.memory, claims)
    return found
