"""Erasure: destroys what records said and whom they named. Their events stay."""

from collections.abc import Iterable, Sequence

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.queries.mentions import holding
from stilltrue.application.queries.namespaces import mirrors_of
from stilltrue.application.results import Erasure
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState, NoteState, ObservationState
from stilltrue.domain.errors import NotFound
from stilltrue.domain.rules.withdrawal import erased_from


def erase(context: Context, ids: Sequence[str]) -> Erasure:
    """Erase these records and their copies, all or none, and find who else holds their words."""
    with context.writing() as work:
        chosen = [work.resolve(id) for id in ids]
        if notes := [id for id in chosen if isinstance(work.find(id), NoteState)]:
            raise NotFound(f"No memory or observation in this namespace has the id {notes[0]}.")
        said = [work.text(id, slot) for id in chosen for slot in ("text", "excerpt")]
        erased = destroy(work, chosen)
    context.storage.scrub()
    with context.reading() as work:
        return Erasure(erased=tuple(erased), still_in=tuple(holding(work, said)))


def erase_namespace(context: Context) -> Erasure:
    """Erase every record of the namespace, and of its mirrors' namespaces."""
    erased: list[str] = []
    for name in [context.namespace, *mirrors_of(context.storage, context.namespace)]:
        with evolve(context, namespace=name).writing() as work:
            ids = [row.id for row in work.reader.rows(Query()) if row.kind is not Kind.NOTE]
            work.load(ids)
            for id in ids:
                _erase(work, id, gone=False)
            erased += ids
    context.storage.scrub()
    return Erasure(erased=tuple(erased))


def erase_due(context: Context) -> None:
    """Erase the memories that their host has not listed for long enough."""
    with context.reading() as work:
        rows = [] if context.storage.read_only else work.reader.rows(Query(due_by=work.now))
    if not rows:
        return
    with context.writing() as work:
        work.load(row.id for row in rows)
        times = ((row.id, erased_from(work.memory(row.id))) for row in rows)
        destroy(work, [id for id, due in times if due and due <= work.now], gone=True)
    context.storage.scrub()


def destroy(work: UnitOfWork, ids: Iterable[str], *, gone: bool = False) -> list[str]:
    """Record the erasure of these and their copies. The caller then has the storage scrubbed."""
    copies = dict.fromkeys(copy for id in ids for copy in _copies(work, id))
    for id in list(copies):
        memory = work.find_memory(id)
        if memory and not memory.erased:
            work.reworded.update(_followers(work, memory))
            if memory.origin.derived and memory.origin.observation_id not in copies:
                copies |= dict.fromkeys(redact(work, memory))
    for id in copies:
        _erase(work, id, gone=gone)
    return list(copies)


def _erase(work: UnitOfWork, id: str, *, gone: bool) -> None:
    state = work.find(id)
    if state is None or state.erased:
        return
    hosted = isinstance(state, MemoryState) and any(said.item for said in state.sayings)
    length = len(work.text(id).strip()) if hosted and not gone else None
    work.record(id, e.Erased(gone=gone, length=length))


def _copies(work: UnitOfWork, id: str) -> list[str]:
    """The record, and those that hold its text only because it does."""
    state = work.find(id)
    if isinstance(state, ObservationState) and state.origin.memory_id:
        return _copies(work, state.origin.memory_id)
    if isinstance(state, ObservationState):
        claims = (work.find_memory(judged.claim_id) for judged in _judgments(work, state))
        return [id, *(x.id for x in claims if x and x.origin.observation_id == id)]
    if isinstance(state, MemoryState) and not state.origin.derived:
        sayings = (x.event for x in work.entries(id) if isinstance(x.event, e.Saying))
        return [id, *(said.observation_id for said in sayings if said.observation_id)]
    return [id]


def redact(work: UnitOfWork, successor: MemoryState) -> list[str]:
    """Blank a successor's words in its observation. Return that, if nothing else is left of it."""
    observation = work.observation(successor.origin.observation_id or "")
    spans = (x.span for x in _judgments(work, observation) if x.claim_id == successor.id)
    (start, end), text = next(spans), work.text(observation.id)
    rest = text[:start] + " " * (end - start) + text[end:]
    if observation.erased or not any(map(str.isalnum, rest)):
        return [observation.id]
    work.record(observation.id, e.Redacted(span=(start, end)))
    work.rewrite(observation.id, {"text": rest})
    return []


def _judgments(work: UnitOfWork, observation: ObservationState) -> list[e.Judged]:
    """Every judgment of it that was ever recorded, since a retraction destroys no text."""
    events = (entry.event for id in observation.bore_on() for entry in work.entries(id))
    return [x for x in events if isinstance(x, e.Judged) and x.observation_id == observation.id]


def _followers(work: UnitOfWork, root: MemoryState) -> set[str]:
    """The successors whose vectors and words were made with this memory's text."""
    found: set[str] = set()
    todo = [root]
    while todo:
        claims = {effect.claim_id for effect in todo.pop().effects if effect.claim_id} - found
        found |= claims
        todo += map(work.memory, claims)
    return found
