"""A person's decisions. `rules/decisions` says what each records, and on which memories."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from attrs import evolve

from stilltrue.application.commands.retract import disregard
from stilltrue.application.context import Context
from stilltrue.application.inputs import MAX_MEMORY, checked_count, checked_name, checked_text
from stilltrue.application.metadata import Where
from stilltrue.application.pipeline.refold import refold
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.queries import always
from stilltrue.application.queries.memories import LIVE, flag_unchecked
from stilltrue.application.queries.queue import review
from stilltrue.application.queries.view import pins_at, standing_at, view
from stilltrue.application.queries.why import explain
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain import pins
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.errors import Changed, InvalidInput
from stilltrue.domain.rules import decisions
from stilltrue.domain.rules.decisions import Decided, Verb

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
        memory = work.memory(work.resolve(id))
        _refuse_if_changed(work, memory, version)
        now, find = standing_at(work, memory, None), work.find_memory
        verb = decisions.allowed(verb, memory, now)
        rivals = [work.memory(rival.id) for rival in view(work, memory).rivals]
        against = decisions.enders(memory, find) if verb is e.Restored else []
        if verb is e.Kept:
            against = [x for x in decisions.contradictors(memory, now, find) if x not in rivals]
            rivals, against = (rivals + against, []) if both else (rivals, against)
        if verb is e.Pinned:
            pins.check_room(memory, [x.id for x in always.pinned(work, None, Where({}))])
        unpinned = pins.lifted(memory, pins_at(work, None)) if verb is e.Unpinned else []
        touched = [memory, *rivals, *against, *map(work.memory, unpinned)]
        moment = decisions.moment_of(work.now, touched)
        decided: Decided = [(memory.id, verb(moment=moment))]
        if verb is e.Kept:
            decided = decisions.keep(memory, rivals, moment, both=both)
        if verb is e.Forgotten:
            decided = decisions.forget(memory, moment)
        if verb is e.Unpinned:
            decided = decisions.unpin(unpinned, moment)
        if _newer_memories(work, decisions.unheard_since(verb, memory, now), [memory, *against]):
            decided[0] = memory.id, evolve(decided[0][1], observation_id=(seen := context.new_id()))
            texts = {x: work.text(memory.id, x) for x in _AS_EVIDENCE}
            work.start(seen, decisions.as_evidence(memory, moment), **texts)
        _record(work, decided, signed)
        _record(work, decisions.challenge(memory.id, against, find, moment), signed)
        return _answer(work, memory.id)


def undo(context: Context, id: str, by: str, why: str | None, version: Version) -> Memory:
    """Take back a memory's latest decision. What that brings back has evidence to catch up on."""
    signed = _signed(by, why)
    with context.writing() as work:
        memory = work.memory(work.resolve(id))
        _refuse_if_changed(work, memory, version, undoing=next(reversed(memory.decisions), None))
        undone = decisions.undo(memory, work.now)
        judged = []
        for each, event in undone:
            taken_back = (
                x for x in work.memory(each).decisions if x.moment == memory.decisions[-1].moment
            )
            for seen in filter(None, [x.observation_id for x in taken_back]):
                judged += [id for id, _ in disregard(work, work.observation(seen), signed["by"])]
            work.record(each, event, **signed)
        refold(work, judged, {each: work.memory(each).at for each, _ in undone})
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
        if not (ids := [x.id for x in review([context], None, None) if caused(x)]):
            continue
        with context.writing() as work:
            work.load(ids)
            decided: Decided = [
                (x.id, e.Dismissed(moment=decisions.moment_of(work.now, [x]), evidence_ids=causes))
                for x in map(work.memory, ids)
                if (causes := caused(view(work, x, reveal=True)))
            ]
            _record(work, decided, signed)
            dismissed += flag_unchecked(
                work, [view(work, work.memory(x)) for x, _ in decided], None
            )
    return dismissed


def _refuse_if_changed(
    work: UnitOfWork, own: MemoryState, version: Version, undoing: e.Choice | None = None
) -> None:
    if version is None:
        return
    for id, seen in version.items() if isinstance(version, Mapping) else [(own.id, version)]:
        memory = work.memory(work.resolve(id))
        if checked_count("version", seen) > memory.version:
            raise InvalidInput(f"The memory {memory.id[:8]} is only at version {memory.version}.")
        since = work.entries(memory.id)[seen:]
        if news := [x.version for x in since if decisions.outdates(x.event, undoing)]:
            steps = explain(work, memory.id, reveal=False).steps
            raise Changed(
                f"The memory {memory.id[:8]} has changed since version {seen}",
                [steps[each - 1].summary for each in news],
            )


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
