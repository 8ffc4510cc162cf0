"""A person's decisions. `rules/decisions` says what each records, and on which memories."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from attrs import evolve

from stilltrue.application.backlog import flag_unchecked
from stilltrue.application.commands.retract import disregard
from stilltrue.application.context import Context
from stilltrue.application.inputs import MAX_MEMORY, checked_count, checked_name, checked_text
from stilltrue.application.metadata import Where
from stilltrue.application.pipeline.refold import refold
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.queries import always
from stilltrue.application.queries.memories import LIVE
from stilltrue.application.queries.queue import review
from stilltrue.application.queries.view import pins_at, standing_at, view
from stilltrue.application.queries.why import explain
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import aggregates, pins
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.errors import Changed, InvalidInput
from stilltrue.domain.rules import decisions
from stilltrue.domain.rules.decisions import Decided, Verb
from stilltrue.domain.rules.validity import Standing

Version = int | Mapping[str, int] | None
"""The version of a memory that a person saw, or that of each memory that they saw, by its id."""

_AS_EVIDENCE = ("text", "source", "speaker", "organisation", "metadata", "context")


def decide(
    context: Context,
    id: str,
    verb: Verb,
    by: str,
    why: str | None,
    version: Version,
    *,
    both: bool = False,
) -> Memory:
    """Record a decision, and carry it through to successors and disputes."""
    signed = _signed(by, why)
    with context.writing() as work:
        memory = work.history(work.resolve(id))
        _refuse_if_changed(work, memory, version)
        now = standing_at(work, memory, None)
        verb = decisions.allowed(verb, memory, now)
        rivals, opponents = _other_side(work, memory, verb, now, both)
        if verb is e.Pinned:
            pins.check_room(memory, [each.id for each in always.pinned(work, None, Where({}))])
        unpinned = pins.lifted(memory, pins_at(work, None)) if verb is e.Unpinned else []
        touched = [memory, *rivals, *opponents, *map(work.history, unpinned)]
        moment = decisions.moment_of(work.now, touched)
        decided: Decided
        if verb is e.Kept:
            decided = decisions.keep(memory, rivals, moment, both=both)
        elif verb is e.Forgotten:
            decided = decisions.forget(memory, moment)
        elif verb is e.Unpinned:
            decided = decisions.unpin(unpinned, moment)
        else:
            decided = [(memory.id, verb(moment=moment))]

        # Memories that came while this one was retired may contradict it, and were never read
        # against it. Its words are stored as new evidence, so that they will be.
        if _newer_memories(work, decisions.unheard_since(verb, memory, now), [memory, *opponents]):
            evidence_id = context.new_id()
            _, own_event = decided[0]
            decided[0] = memory.id, evolve(own_event, observation_id=evidence_id)
            texts = {slot: work.text(memory.id, slot) for slot in _AS_EVIDENCE}
            work.start(evidence_id, decisions.as_evidence(memory, moment), **texts)

        _record(work, decided, signed)
        _record(work, decisions.challenge(memory.id, opponents, work.find_history, moment), signed)
        return _answer(work, memory.id)


def undo(context: Context, id: str, by: str, why: str | None, version: Version) -> Memory:
    """Take back a memory's latest decision, and queue the memory for what it missed meanwhile."""
    signed = _signed(by, why)
    with context.writing() as work:
        memory = work.history(work.resolve(id))
        last = memory.decisions[-1] if memory.decisions else None
        _refuse_if_changed(work, memory, version, undoing=last)
        undone = decisions.undo(memory, work.now)
        affected = []
        for each, event in undone:
            # A decision may have stored the memory's words as evidence, which goes with it.
            for decision in work.memory(each).decisions:
                if last and decision.moment == last.moment and decision.observation_id:
                    evidence = work.observation(decision.observation_id)
                    affected += [x.memory_id for x in disregard(work, evidence, signed["by"])]
            work.record(each, event, **signed)
        refold(work, affected, {each: work.memory(each).at for each, _ in undone})
        return _answer(work, memory.id)


def dismiss(
    contexts: Sequence[Context], source: str, trusted: bool, by: str, why: str | None
) -> list[Memory]:
    """End the reviews that one source caused, with a decision on each memory."""
    signed, dismissed = _signed(by, why), list[Memory]()

    def caused(memory: Memory) -> tuple[str, ...]:
        causes = filter(None, (concern.evidence for concern in memory.concerns))
        return tuple(x.observation_id for x in causes if (x.source, x.trusted) == (source, trusted))

    for context in contexts:
        ids = [memory.id for memory in review([context], None, None) if caused(memory)]
        if not ids:
            continue
        with context.writing() as work:
            work.load(ids)
            decided: Decided = []
            for memory in map(work.memory, ids):
                if causes := caused(view(work, memory, reveal=True)):
                    moment = decisions.moment_of(work.now, [memory])
                    decided.append((memory.id, e.Dismissed(moment=moment, evidence_ids=causes)))
            _record(work, decided, signed)
            changed = [view(work, work.memory(id)) for id, _ in decided]
            dismissed += flag_unchecked(work, changed, None)
    return dismissed


def _other_side(
    work: UnitOfWork, memory: MemoryState, verb: Verb, now: Standing, both: bool
) -> tuple[list[MemoryState], list[MemoryState]]:
    """The rivals whose dispute a decision may end, and the memories that it may start one with."""
    rivals = [work.history(rival.id) for rival in view(work, memory).rivals]
    if verb is e.Restored:
        return rivals, decisions.enders(memory, work.find_history)
    if verb is not e.Kept:
        return rivals, []
    contradictors = decisions.contradictors(memory, now, work.find_history)
    others = [other for other in contradictors if other not in rivals]
    return (rivals + others, []) if both else (rivals, others)


def _refuse_if_changed(
    work: UnitOfWork, own: MemoryState, version: Version, undoing: e.Choice | None = None
) -> None:
    """Raise if anything that matters has happened since the person who decides last looked."""
    if version is None:
        return
    versions = version if isinstance(version, Mapping) else {own.id: version}
    for id, seen in versions.items():
        memory = work.memory(work.resolve(id))
        if checked_count("version", seen) > memory.version:
            raise InvalidInput(f"The memory {memory.id[:8]} is only at version {memory.version}.")
        since = work.entries(memory.id)[seen:]
        if news := [x.version for x in since if decisions.outdates(x.event, undoing)]:
            then = _as_seen(work, memory.id, seen) if undoing else None
            if undoing and then and decisions.as_it_was(work.history(memory.id), then, undoing):
                continue
            steps = explain(work, memory.id, reveal=False).steps
            raise Changed(
                f"The memory {memory.id[:8]} has changed since version {seen}",
                [steps[each - 1].summary for each in news],
            )


def _as_seen(work: UnitOfWork, id: str, version: int) -> MemoryState | None:
    state = None
    for entry in work.entries(id)[:version]:
        state = aggregates.evolve(id, state, entry.event)
    return state if isinstance(state, MemoryState) else None


def _signed(by: str, why: str | None) -> dict[str, str]:
    reason = checked_text("reason", why, MAX_MEMORY) if why else ""
    return {"by": checked_name("name of who decided", by), "why": reason}


def _newer_memories(work: UnitOfWork, since: datetime | None, known: list[MemoryState]) -> bool:
    """Whether any other live memory was said from then on."""
    ids = {memory.id for memory in known}
    newer = Query(kind=Kind.MEMORY, statuses=LIVE, since=since)
    return bool(since) and any(row.id not in ids for row in work.stored.rows(newer, len(ids) + 1))


def _record(work: UnitOfWork, decided: Decided, signed: dict[str, str]) -> None:
    for id, event in decided:
        work.record(id, event, **signed)
    back = {id: event.at for id, event in decided if isinstance(event, e.Restored)}
    refold(work, [id for id, _ in decided], back)


def _answer(work: UnitOfWork, id: str) -> Memory:
    work.answer = [id]
    return flag_unchecked(work, [view(work, work.memory(id))], None)[0]
