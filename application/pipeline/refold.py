"""Brings memories in line with their findings and decisions, and carries that on to successors."""

from collections import deque
from collections.abc import Iterable, Mapping
from datetime import datetime

from stilltrue.application.pipeline.shortlist import said_since
from stilltrue.application.pipeline.slots import Slots
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain import successors
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.dates import within
from stilltrue.domain.rules import effects, plans
from stilltrue.domain.rules.disposition import Policy
from stilltrue.domain.rules.validity import withdrawn


def refold(
    work: UnitOfWork,
    ids: Iterable[str],
    reopened: Mapping[str, datetime] | None = None,
    policy: Policy | None = None,
    slots: Slots | None = None,
) -> list[str]:
    """Fold these memories again, record what differs, and carry that on to their successors.

    A memory that is live where it wasn't before has missed the observations of that time, so it
    is queued against them; `reopened` names those that the caller has made so, and since when.
    Returns the memories queued.
    """
    since, slots = dict(reopened or {}), slots or Slots(work)
    todo = deque(dict.fromkeys([*ids, *since]))
    followed: dict[str, int] = {}

    def reopen(id: str, at: datetime | None) -> None:
        if at is not None:
            since[id] = min(at, since.get(id, at))

    while todo:
        memory = work.memory(todo.popleft())
        before = {effect.key: effect for effect in memory.effects}
        for change in effects.changes(memory, policy):
            work.record(memory.id, change)
            effect = before[change.key] if isinstance(change, e.Undone) else change
            if effect is not change:
                reopen(memory.id, successors.reopened(memory, effect))
            for id, link in successors.links(memory, effect).items():
                if work.find(id) is None:
                    _cut(work, memory, effect, id)
                work.record(id, link if effect is change else e.Unlinked(link=link))
                heir = work.memory(id)
                reopen(id, heir.at if heir.origin.derived else effect.at)
                if id not in todo:
                    todo.append(id)
        if memory.id in since and slots.overtake(work.memory(memory.id), since[memory.id]):
            todo.append(memory.id)
        for moved in plans.reschedulings(work.memory(memory.id), work.find_history):
            work.record(memory.id, moved)
            reopen(memory.id, work.observation(moved.observation_id).origin.at)
            todo.append(memory.id)
        memory = work.memory(memory.id)
        if plans.is_plan(memory) and followed.get(memory.id) != memory.version:
            # What became of a plan may move or call off the change that it announced for others.
            followed[memory.id] = memory.version
            todo += {link.predecessor_id for link in memory.links}.difference(todo)
    return [id for id, at in since.items() if _queue(work, work.memory(id, at), at)]


def _cut(work: UnitOfWork, memory: MemoryState, effect: e.Outcome, id: str) -> None:
    """Store, verbatim, the evidence's deciding sentence or a surviving clause of the memory."""
    judged = next(each for each in memory.findings if each.key == effect.key)
    clause = next((each for each in judged.survivors if each.id == id), None)
    whole = work.texts(memory.id if clause else judged.observation_id)
    text, span = whole.get("text", ""), clause.span if clause else judged.span
    texts = {name: whole.get(name) for name in ("speaker", "organisation", "metadata", "context")}
    if clause:
        said = max(memory.sayings, key=lambda each: each.moment)
        origin = successors.survivor(memory, judged, within(text, said.dates, span))
        texts |= {name: whole.get(name) for name in ("excerpt", "document")}
        texts["context"] = clause.lead and text[slice(*clause.lead)]
        texts["source"] = work.text(memory.id, "source", memory.first.number)
    else:
        dates = work.observation(judged.observation_id).origin.dates
        origin = successors.successor(memory, judged, within(text, dates, span))
        texts["excerpt"] = text[slice(*judged.context)] if origin.stance else None
        texts["source"] = whole.get("source")
    work.start(id, origin, text=text[slice(*span)], kind=work.text(memory.id, "kind"), **texts)
    if not text[slice(*span)].strip():
        work.record(id, e.Erased())


def _queue(work: UnitOfWork, memory: MemoryState, since: datetime) -> bool:
    """Queue a memory, unless it has met every observation since then. Return whether it was."""
    if memory.erased or withdrawn(memory):
        return False
    keys = {judged.key for judged in memory.findings}
    known = {said.observation_id for said in memory.sayings} | {
        judged.observation_id
        for judged in memory.findings
        if all((judged.observation_id, topic) in keys for topic in memory.topics(judged.moment))
    }
    if all(row.id in known for row in work.stored.rows(said_since(since), len(known) + 1)):
        return False
    work.record(memory.id, e.Queued(since=since))
    return True
