"""Records an erasure, and follows the erased words into every other record that holds them."""

from collections.abc import Iterable, Mapping, Set
from itertools import product

from stilltrue.application.ports.storage import Key
from stilltrue.application.unit_of_work import UnitOfWork, slot_of
from stilltrue.application.wording import BORROWED, words
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState, ObservationState, TurnState
from stilltrue.domain.hosting import erased_from, in_host
from stilltrue.domain.rules.validity import absent_since
from stilltrue.domain.values import Span, blanked


def destroy(
    work: UnitOfWork, ids: Iterable[str], *, gone: bool = False, lapsed: bool = False
) -> list[str]:
    """Record the erasure of these records and their copies, and return all their ids.

    The caller then has the storage scrubbed. `gone` means that nobody asked the store for this: a
    host dropped them or they grew old, so the same words may be stored again. `lapsed` means that
    their time ran out. A surviving clause that was written back to the host is then spared.
    """
    chosen = dict.fromkeys(ids)
    shared = _said_elsewhere_too(work, chosen)
    _credit_elsewhere(work, shared)
    erasing = dict.fromkeys(
        copy for id in chosen for copy in _copies(work, id, lapsed, shared.keys())
    )

    if not gone:
        for id in erasing:
            _clear_from_next_turn(work, id)

    # A memory that was cut from another record leaves its words behind in that record.
    for memory in [work.find_history(id) for id in erasing]:
        if memory is None or memory.erased:
            continue
        work.reworded.update(_successors(work, memory))
        _clear_questions(work, memory)
        origin = memory.origin
        if origin.part_of:  # The whole is retired, and holds these words. Its other parts stay.
            erasing |= dict.fromkeys(_with_its_sayings(work, origin.part_of))
        elif origin.derived and origin.observation_id not in erasing:
            erasing |= dict.fromkeys(redact(work, memory))

    # A statement leaves its words behind in its turn.
    for statement in [work.find(id) for id in erasing]:
        if not isinstance(statement, ObservationState):
            continue
        turn_id = statement.origin.turn_id
        if turn_id and turn_id not in erasing:
            turn = work.turn(turn_id)
            span = next(part.span for part in turn.parts if part.observation_id == statement.id)
            _blank_in_excerpts(work, turn, work.text(turn.id)[slice(*span)])
            erasing |= dict.fromkeys(_blank(work, turn, span))

    for id in erasing:
        # A turn that goes with its memory has not merely expired, and must not be heard again.
        with_its_memory = isinstance(work.find(id), TurnState) and id not in chosen
        erase_alone(work, id, gone=gone and not with_its_memory)
    return list(erasing)


def due_for_erasure(work: UnitOfWork, memories: Iterable[MemoryState]) -> list[str]:
    """The ids of those of these memories that their host hasn't listed for `hosting.AWAY`."""
    times = {memory.id: erased_from(memory) for memory in memories}
    return [id for id, at in times.items() if at and at <= work.now]


def erase_alone(work: UnitOfWork, id: str, *, gone: bool) -> None:
    """Record the erasure of one record, and of none of its copies."""
    state = work.find(id)
    if state is None:
        return
    # An expired turn may be heard again, so a request to erase it is recorded all the same.
    erased_for_good = isinstance(state, TurnState) and state.expired and not gone
    if state.erased and not erased_for_good:
        return
    length = None
    if isinstance(state, MemoryState) and _comes_from_outside(state):
        if not absent_since(state):
            gone = False  # Its host still lists it, and it must not come back from there.
        if not gone:  # Only its length will then tell the erased text from a new one.
            length = len(work.text(id).strip())
    work.record(id, e.Erased(gone=gone, length=length))


def redact(work: UnitOfWork, successor: MemoryState) -> list[str]:
    """Blank a successor's words in the observation that they came from.

    If no other words would be left, return that observation's id, for the caller to erase it whole.
    """
    observation = work.observation(successor.origin.observation_id or "")
    spans = (x.span for x in _findings(work, observation) if x.claim_id == successor.id)
    return _blank(work, observation, next(spans))


def _comes_from_outside(memory: MemoryState) -> bool:
    """Whether a sync with a host, or an import into a slot, could store this memory again."""
    return bool(memory.origin.slot) or any(said.item for said in memory.sayings)


def _said_elsewhere_too(work: UnitOfWork, ids: Iterable[str]) -> dict[str, int]:
    """The statements of these turns whose memory was also said elsewhere, and so is to stay.

    Each comes with the number of one such other saying.
    """
    turns = [record for record in map(work.find, ids) if isinstance(record, TurnState)]
    statement_ids = {id for turn in turns for id in turn.observation_ids}
    found = {}
    for id in statement_ids:
        memory = work.find_history(work.observation(id).origin.memory_id or "")
        if memory is None or memory.erased:
            continue
        for said in memory.sayings:
            other = said.observation_id
            if not other or not (other in statement_ids or work.observation(other).erased):
                found[id] = said.number
    return found


def _credit_elsewhere(work: UnitOfWork, shared: Mapping[str, int]) -> None:
    """Give each memory that outlives an erased statement the source of another of its sayings.

    Otherwise it would still name the erased statement's source.
    """
    for id, other_number in shared.items():
        memory_id = work.observation(id).origin.memory_id or ""
        source = work.text(memory_id, "source", other_number)
        for entry in list(work.entries(memory_id)):
            if isinstance(entry.event, e.Saying) and entry.event.observation_id == id:
                work.record(memory_id, e.ContextErased())
                work.retag(memory_id, {slot_of("source", entry.version): source})


def _copies(
    work: UnitOfWork, id: str, lapsed: bool = False, shared: Set[str] = frozenset()
) -> list[str]:
    """The record, and those that hold its text only because it does.

    The memories of a turn's `shared` statements were also said elsewhere, so they are left out.
    """
    found = [id]
    match work.find(id):
        case TurnState() as turn:
            found += turn.observation_ids
            for statement_id in turn.observation_ids:
                if statement_id not in shared:
                    found += _copies(work, statement_id)
        case ObservationState(origin=e.Observed(memory_id=str(memory_id))):
            found = _copies(work, memory_id)
        case ObservationState() as observation:
            for judged in _findings(work, observation):
                claim = work.find_memory(judged.claim_id)
                if claim and claim.origin.observation_id == id:
                    found += _copies(work, claim.id)
        case MemoryState():
            found = _with_its_sayings(work, id)
            effects = [x.event for x in work.entries(id) if isinstance(x.event, e.Effect)]
            for part_id in (part_id for effect in effects for part_id in effect.survivor_ids):
                if not (lapsed and in_host(work.memory(part_id))):
                    found += _copies(work, part_id, lapsed)
    return found


def _with_its_sayings(work: UnitOfWork, id: str) -> list[str]:
    """A memory, and each observation that is its own words as evidence."""
    found = [id]
    for entry in work.entries(id):
        if isinstance(entry.event, e.Saying | e.Decision):
            observation_id = entry.event.observation_id
            if observation_id and work.observation(observation_id).origin.memory_id == id:
                found.append(observation_id)
    return found


def _blank(work: UnitOfWork, record: ObservationState | TurnState, span: Span) -> list[str]:
    """Blank a span of a record. Return the record instead, if it is to be erased whole."""
    rest = blanked(work.text(record.id), [span])
    if record.erased or not any(map(str.isalnum, rest)):
        return [record.id]
    work.record(record.id, e.Redacted(span=span))
    digests = [slot for slot in ("question", "whole") if work.text(record.id, slot)]
    work.rewrite(record.id, {"text": rest} | dict.fromkeys(digests, ""))
    return []


def _blank_in_excerpts(work: UnitOfWork, turn: TurnState, words: str) -> None:
    """Take words out of the excerpts of a turn's memories, which quote the sentences nearby."""
    memories = (work.observation(id).origin.memory_id for id in turn.observation_ids)
    for id in filter(None, memories):
        excerpt = work.text(id, "excerpt")
        if words.strip() and words in excerpt:
            work.record(id, e.ContextErased())
            work.rewrite(id, {"excerpt": excerpt.replace(words, "").strip()})


def _clear_from_next_turn(work: UnitOfWork, id: str) -> None:
    """Erase the context that the next turn took from this turn or statement, or from its reply.

    A reply repeats what it was told in words of its own, so one shared word is enough there. An
    expired turn has no words left to compare, so all that was taken from it or its reply goes.
    """
    record = work.find(id)
    turn_id = record.origin.turn_id if isinstance(record, ObservationState) else id
    if not (turn_id and isinstance(record, ObservationState | TurnState)):
        return
    key, erased_words = Key.NEXT_TURN.of(turn_id), words(work.text(id))
    for following in map(work.turn, work.stored.keyed([key]).get(key, [])):
        quotes = following.origin.quotes_previous
        for holder, slot in product(_copies(work, following.id), BORROWED):
            borrowed = work.text(holder, slot)
            if borrowed in work.text(following.id):
                continue
            from_reply = slot == "reply" or not quotes
            echoes = from_reply and not erased_words.isdisjoint(words(borrowed))
            if echoes or (isinstance(record, TurnState) and (quotes or record.expired)):
                work.record(holder, e.ContextErased())
                work.retag(holder, {slot: ""})


def _clear_questions(work: UnitOfWork, memory: MemoryState) -> None:
    """Erase each question that was asked about a memory, wherever a reply has kept it."""
    for asked in memory.asked:
        for holder, slot in product(_copies(work, asked.turn_id), (*BORROWED, "question")):
            if work.text(holder, slot) not in work.text(asked.turn_id):
                work.record(holder, e.ContextErased())
                work.retag(holder, {slot: ""})


def _findings(work: UnitOfWork, observation: ObservationState) -> list[e.Judged]:
    """Every finding from an observation, even a retracted one: its successor still has the text."""
    events = (entry.event for id in observation.bore_on() for entry in work.entries(id))
    return [x for x in events if isinstance(x, e.Judged) and x.observation_id == observation.id]


def _successors(work: UnitOfWork, memory: MemoryState) -> set[str]:
    """The ids of the memories that replaced or disputed this one, directly or not.

    They were indexed with its text too, so they must be indexed again once that is erased.
    """
    found: set[str] = set()
    to_visit = [memory]
    while to_visit:
        claim_ids = {effect.claim_id for effect in to_visit.pop().effects if effect.claim_id}
        to_visit += [work.history(id) for id in claim_ids - found]
        found |= claim_ids
    return found
