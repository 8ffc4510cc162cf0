"""Erasure: destroys what records said and whom they named. Their events stay."""

from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from datetime import timedelta

from stilltrue.application.context import Context
from stilltrue.application.ports.storage import Key, Kind, Query
from stilltrue.application.queries.mentions import holding, leaning_on
from stilltrue.application.queries.namespaces import with_mirrors_of
from stilltrue.application.results import Erasure
from stilltrue.application.unit_of_work import UnitOfWork, slot_of
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState, NoteState, ObservationState, TurnState
from stilltrue.domain.errors import NotFound
from stilltrue.domain.hosting import CITATION, erased_from, in_host
from stilltrue.domain.rules.validity import absent_since
from stilltrue.domain.values import Span, blanked

BATCH = 5_000
OVERDUE = timedelta(hours=12)
"""Clearing the files is slow, so turns wait until the oldest is this far past its time."""


def erase(context: Context, ids: Sequence[str]) -> Erasure:
    """Erase these records and their copies, here or in a mirror. Say what else has the words."""
    family = with_mirrors_of(context)
    chosen = [_located(family, id) for id in ids]
    said, erased = list[str](), list[str]()
    for each in family:
        if own := [id for home, id in chosen if home is each] + _copies_in(each, erased):
            with each.reading() as work:
                own = [wording for id in own for wording in _wordings(work, id)]
                said += (work.text(id, slot) for id in own for slot in ("text", "excerpt"))
                leaning = leaning_on(work, said)
            with each.writing() as work:
                erased += destroy(work, own)
                for id in filter(work.texts, leaning):
                    work.record(id, e.ContextErased())
                    work.rewrite(id, {"context": ""})
    context.storage.scrub()
    return Erasure(erased=tuple(erased), still_in=tuple(holding(family, said)))


def erase_conversation(context: Context, conversation: str) -> Erasure:
    """Erase every turn that was heard under a key, and all that was kept of them."""
    key = Key.CONVERSATION.of(conversation)
    with context.reading() as work:
        ids = work.stored.keyed([key]).get(key)
    if not ids:
        raise NotFound("No conversation in this namespace has that key.")
    return erase(context, ids)


def erase_namespace(context: Context) -> Erasure:
    """Erase every record of the namespace, and of its mirrors' namespaces."""
    erased: list[str] = []
    for each in with_mirrors_of(context):
        with each.writing() as work:
            ids = [row.id for row in work.stored.rows(Query()) if row.kind is not Kind.NOTE]
            work.load(ids)
            for id in ids:
                _erase(work, id, gone=False)
            erased += ids
    context.storage.scrub()
    return Erasure(erased=tuple(erased))


def erase_due(context: Context) -> None:
    """Erase what a host has not listed for long enough, and the old turns that changed nothing.

    A memory that a person decided on waits for a sync to find that it is still missing.
    """
    with context.reading() as work:
        absent = work.stored.rows(Query(kind=Kind.MEMORY, due_by=work.now))
        unlisted = [row.id for row in absent if not work.memory(row.id).decisions]
        turns = _old_turns(work, context.keep_turns)
    if context.storage.read_only or not (unlisted or turns):
        return
    with context.writing() as work:
        due = [id for id in unlisted if (at := erased_from(work.memory(id))) and at <= work.now]
        work.load(turns)
        for turn in map(work.turn, turns):
            spans = list(map(work.observation, turn.observation_ids))
            if turn.erased or any(seen.pending for seen in spans):
                continue
            if _changed_nothing(work, spans):
                due.append(turn.id)
            else:
                work.record(turn.id, e.Retained())
        destroy(work, due, gone=True, lapsed=True)
    if due:
        context.storage.scrub()


def destroy(
    work: UnitOfWork, ids: Iterable[str], *, gone: bool = False, lapsed: bool = False
) -> list[str]:
    """Record the erasure of these and their copies. The caller then has the storage scrubbed.

    If they only `lapsed`, a true part that a host holds in their place stays.
    """
    ids = dict.fromkeys(ids)
    shared = _sayings_shared(work, ids)
    _credit_elsewhere(work, shared)
    copies = dict.fromkeys(copy for id in ids for copy in _copies(work, id, lapsed, shared.keys()))
    for memory in [x for x in map(work.find_memory, copies) if x and not x.erased]:
        work.reworded.update(_followers(work, memory))
        origin = memory.origin
        if origin.part_of:  # The whole is retired, and holds these words. Its other parts stay.
            copies |= dict.fromkeys(_sayings(work, origin.part_of))
        elif origin.derived and origin.observation_id not in copies:
            copies |= dict.fromkeys(redact(work, memory))
    for seen in [x for x in map(work.find, copies) if isinstance(x, ObservationState)]:
        if seen.origin.turn_id and seen.origin.turn_id not in copies:
            turn = work.turn(seen.origin.turn_id)
            span = next(part.span for part in turn.parts if part.observation_id == seen.id)
            _blank_in_excerpts(work, turn, work.text(turn.id)[slice(*span)])
            copies |= dict.fromkeys(_blank(work, turn, span))
    for id in copies:
        # A turn that goes with its memory has not merely expired, and must not be heard again.
        with_its_memory = isinstance(work.find(id), TurnState) and id not in ids
        _erase(work, id, gone=gone and not with_its_memory)
    return list(copies)


def _sayings_shared(work: UnitOfWork, ids: Iterable[str]) -> dict[str, int]:
    """The spans of these turns that only repeat a memory which was also said elsewhere.

    Each comes with the number of such another saying.
    """
    turns = (x for x in map(work.find, ids) if isinstance(x, TurnState))
    spans, found = {id for turn in turns for id in turn.observation_ids}, {}
    for id in spans:
        memory = work.find_memory(work.observation(id).origin.memory_id or "")
        for said in memory.sayings if memory and not memory.erased else ():
            seen = said.observation_id
            if not seen or not (seen in spans or work.observation(seen).erased):
                found[id] = said.number
    return found


def _credit_elsewhere(work: UnitOfWork, shared: Mapping[str, int]) -> None:
    """The name of a span's source is erased too, so its saying takes that of the other saying."""
    for id, other in shared.items():
        memory_id = work.observation(id).origin.memory_id or ""
        source = work.text(memory_id, "source", other)
        for entry in list(work.entries(memory_id)):
            if isinstance(entry.event, e.Saying) and entry.event.observation_id == id:
                work.record(memory_id, e.ContextErased())
                work.retag(memory_id, {slot_of("source", entry.version): source})


def _wordings(work: UnitOfWork, id: str) -> list[str]:
    """A record and, if it is a turn that was edited by its id, its other wordings."""
    turn = work.find(id)
    if not (isinstance(turn, TurnState) and turn.origin.message_id):
        return [id]
    key = Key.MESSAGE.of(turn.origin.message_id)
    work.load(ids := work.stored.keyed([key])[key])
    place = turn.conversation, turn.order
    return [id, *(x.id for x in map(work.turn, ids) if (x.conversation, x.order) == place)]


def _located(family: Sequence[Context], id: str) -> tuple[Context, str]:
    """The namespace that has a record, and its whole id."""
    for context in family:
        with suppress(NotFound), context.reading() as work:
            if not isinstance(work.find(whole := work.resolve(id)), NoteState):
                return context, whole
    raise NotFound(f"No record in this namespace has the id {id!r:.60}.")


def _copies_in(mirror: Context, ids: Sequence[str]) -> list[str]:
    sources = {CITATION + id for id in ids}
    with mirror.reading() as work:
        rows = work.stored.rows(Query(kind=Kind.OBSERVATION)) if sources else []
    return [row.id for row in rows if row.source in sources]


def _changed_nothing(work: UnitOfWork, statements: Iterable[ObservationState]) -> bool:
    """Whether none of a turn's statements is a memory, and they at most confirmed others."""
    for seen in statements:
        effects = (effect for id in seen.bore_on() for effect in work.memory(id).effects)
        caused = (effect for effect in effects if effect.observation_id == seen.id)
        if seen.origin.memory_id or not all(isinstance(x, e.Confirmed) for x in caused):
            return False
    return True


def _old_turns(work: UnitOfWork, keep: timedelta | None) -> list[str]:
    if keep is None or not work.stored.count(
        Query(kind=Kind.TURN, due_by=work.now - keep - OVERDUE), 1
    ):
        return []
    return [
        row.id for row in work.stored.rows(Query(kind=Kind.TURN, due_by=work.now - keep), BATCH)
    ]


def _erase(work: UnitOfWork, id: str, *, gone: bool) -> None:
    state = work.find(id)
    # An expired turn may be heard again, so a request to erase it is recorded all the same.
    expired = isinstance(state, TurnState) and state.expired
    if state is None or (state.erased and (gone or not expired)):
        return
    hosted = isinstance(state, MemoryState) and (
        state.origin.slot or any(x.item for x in state.sayings)
    )
    if isinstance(state, MemoryState) and hosted and not absent_since(state):
        gone = False  # It only held the words of what has gone, and its host still lists it.
    length = len(work.text(id).strip()) if hosted and not gone else None
    work.record(id, e.Erased(gone=gone, length=length))


def _copies(
    work: UnitOfWork, id: str, lapsed: bool = False, shared: Set[str] = frozenset()
) -> list[str]:
    """The record, and those that hold its text only because it does.

    The memories that the `shared` spans of a turn repeat are not among them.
    """
    match work.find(id):
        case TurnState() as turn:
            own = (part for part in turn.observation_ids if part not in shared)
            return [id, *turn.observation_ids, *(x for part in own for x in _copies(work, part))]
        case ObservationState(origin=e.Observed(memory_id=str(memory_id))):
            return _copies(work, memory_id)
        case ObservationState() as seen:
            claims = (work.find_memory(judged.claim_id) for judged in _findings(work, seen))
            cut = [x.id for x in claims if x and x.origin.observation_id == id]
            return [id, *(copy for each in cut for copy in _copies(work, each))]
        case MemoryState():
            events = (entry.event for entry in work.entries(id))
            parts = (
                x for event in events if isinstance(event, e.Effect) for x in event.survivor_ids
            )
            going = (x for x in parts if not (lapsed and in_host(work.memory(x))))
            return [*_sayings(work, id), *(y for x in going for y in _copies(work, x, lapsed))]
    return [id]


def _sayings(work: UnitOfWork, id: str) -> list[str]:
    """A memory, and each observation that is its own words as evidence."""
    events = (entry.event for entry in work.entries(id))
    seen = (x.observation_id for x in events if isinstance(x, e.Saying | e.Decision))
    return [id, *(x for x in seen if x and work.observation(x).origin.memory_id == id)]


def redact(work: UnitOfWork, successor: MemoryState) -> list[str]:
    """Blank a successor's words in its observation. Return that, if nothing else is left of it."""
    observation = work.observation(successor.origin.observation_id or "")
    spans = (x.span for x in _findings(work, observation) if x.claim_id == successor.id)
    return _blank(work, observation, next(spans))


def _blank(work: UnitOfWork, record: ObservationState | TurnState, span: Span) -> list[str]:
    rest = blanked(work.text(record.id), [span])
    if record.erased or not any(map(str.isalnum, rest)):
        return [record.id]
    work.record(record.id, e.Redacted(span=span))
    work.rewrite(
        record.id, {"text": rest} | ({"question": ""} if work.text(record.id, "question") else {})
    )
    return []


def _blank_in_excerpts(work: UnitOfWork, turn: TurnState, words: str) -> None:
    """The excerpt of a hedged memory holds the sentences beside it in its turn."""
    memories = (work.observation(id).origin.memory_id for id in turn.observation_ids)
    for id in filter(None, memories):
        if words.strip() and words in (excerpt := work.text(id, "excerpt")):
            work.record(id, e.ContextErased())
            work.rewrite(id, {"excerpt": excerpt.replace(words, "").strip()})


def _findings(work: UnitOfWork, observation: ObservationState) -> list[e.Judged]:
    """Every finding from it that was ever recorded, since a retraction destroys no text."""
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
