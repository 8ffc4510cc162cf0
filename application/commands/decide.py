"""A person's decisions. `rules/decisions` says what each records, and on which memories."""

from datetime import datetime

from attrs import evolve

from stilltrue.application.commands.retract import disregard
from stilltrue.application.context import Context
from stilltrue.application.inputs import MAX_MEMORY, checked_name, checked_text
from stilltrue.application.pipeline.apply import refold
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.queries.memories import LIVE, flag_unchecked
from stilltrue.application.queries.view import standing_at, view
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.rules import decisions
from stilltrue.domain.rules.decisions import Decided, Verb

_AS_EVIDENCE = ("text", "source", "speaker", "organisation", "metadata", "context")


def decide(
    context: Context, id: str, verb: Verb, by: str, why: str | None, *, both: bool = False
) -> Memory:
    """Record a decision, and carry it through to successors and disputes."""
    signed = _signed(by, why)
    with context.writing() as work:
        memory = work.memory(work.resolve(id))
        now, find = standing_at(work, memory, None), work.find_memory
        verb = decisions.allowed(verb, memory, now)
        rivals = [work.memory(rival.id) for rival in view(work, memory).rivals]
        against = decisions.enders(memory, find) if verb is e.Restored else []
        if verb is e.Kept:
            against = [x for x in decisions.contradictors(memory, now, find) if x not in rivals]
            rivals, against = (rivals + against, []) if both else (rivals, against)
        moment = decisions.moment_of(work.now, [memory, *rivals, *against])
        decided: Decided = [(memory.id, verb(moment=moment))]
        if verb is e.Kept:
            decided = decisions.keep(memory, rivals, moment, both=both)
        if verb is e.Forgotten:
            decided = decisions.forget(memory, moment)
        if _newer_memories(work, decisions.unheard_since(verb, memory, now), [memory, *against]):
            decided[0] = memory.id, evolve(decided[0][1], observation_id=(seen := context.new_id()))
            texts = {x: work.text(memory.id, x) for x in _AS_EVIDENCE}
            work.start(seen, decisions.as_evidence(memory, moment), **texts)
        _record(work, decided, signed)
        _record(work, decisions.challenge(memory.id, against, find, moment), signed)
        return _answer(work, memory.id)


def undo(context: Context, id: str, by: str, why: str | None) -> Memory:
    """Take back a memory's latest decision. What that brings back has evidence to catch up on."""
    signed = _signed(by, why)
    with context.writing() as work:
        memory = work.memory(work.resolve(id))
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


def _signed(by: str, why: str | None) -> dict[str, str]:
    reason = checked_text("reason", why, MAX_MEMORY) if why else ""
    return {"by": checked_name("name of who decided", by), "why": reason}


def _newer_memories(work: UnitOfWork, since: datetime | None, known: list[MemoryState]) -> bool:
    """Whether any other live memory was said from then on."""
    ids = {memory.id for memory in known}
    newer = Query(kind=Kind.MEMORY, statuses=LIVE, since=since)
    return bool(since) and any(row.id not in ids for row in work.reader.rows(newer, len(ids) + 1))


def _record(work: UnitOfWork, decided: Decided, signed: dict[str, str]) -> None:
    for id, event in decided:
        work.record(id, event, **signed)
    back = {id: event.at for id, event in decided if isinstance(event, e.Restored)}
    refold(work, [id for id, _ in decided], back)


def _answer(work: UnitOfWork, id: str) -> Memory:
    work.answer = [id]
    return flag_unchecked(work, [view(work, work.memory(id))], None)[0]
