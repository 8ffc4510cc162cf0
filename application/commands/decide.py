"""A person's decisions. `rules/decisions` says what each records, and on which memories."""

from stilltrue.application.context import Context
from stilltrue.application.inputs import MAX_MEMORY, checked_name, checked_text
from stilltrue.application.pipeline.apply import refold
from stilltrue.application.queries.memories import flag_unchecked
from stilltrue.application.queries.view import standing_at, view
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.rules import decisions
from stilltrue.domain.rules.decisions import Decided, Verb


def decide(
    context: Context, id: str, verb: Verb, by: str, why: str | None, *, both: bool = False
) -> Memory:
    """Record a decision, and carry it through to successors and disputes."""
    signed = _signed(by, why)
    with context.writing() as work:
        memory = work.memory(work.resolve(id))
        verb = decisions.allowed(verb, memory, standing_at(work, memory, None))
        rivals = [work.memory(rival.id) for rival in view(work, memory).rivals]
        enders = decisions.enders(memory, work.find_memory) if verb is e.Restored else []
        moment = decisions.moment_of(work.now, [memory, *rivals, *enders])
        if verb is e.Kept:
            _record(work, decisions.keep(memory, rivals, moment, both=both), signed)
        else:
            _record(work, [(memory.id, verb(moment=moment))], signed)
        _record(work, decisions.challenge(memory.id, enders, work.find_memory, moment), signed)
        return _answer(work, memory.id)


def undo(context: Context, id: str, by: str, why: str | None) -> Memory:
    """Take back a memory's latest decision. What that brings back has evidence to catch up on."""
    signed = _signed(by, why)
    with context.writing() as work:
        memory = work.memory(work.resolve(id))
        undone = decisions.undo(memory, work.now)
        for each, event in undone:
            work.record(each, event, **signed)
        refold(work, [], {each: work.memory(each).at for each, _ in undone})
        return _answer(work, memory.id)


def _signed(by: str, why: str | None) -> dict[str, str]:
    reason = checked_text("reason", why, MAX_MEMORY) if why else ""
    return {"by": checked_name("name of who decided", by), "why": reason}


def _record(work: UnitOfWork, decided: Decided, signed: dict[str, str]) -> None:
    for id, event in decided:
        work.record(id, event, **signed)
    back = {id: event.at for id, event in decided if isinstance(event, e.Restored)}
    refold(work, [id for id, _ in decided], back)


def _answer(work: UnitOfWork, id: str) -> Memory:
    work.answer = [id]
    return flag_unchecked(work, [view(work, work.memory(id))], None)[0]
