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
    slots = slots or Slots(work)
    since = dict(reopened or {})
    to_fold = deque(dict.fromkeys([*ids, *since]))
    plan_versions: dict[str, int] = {}

    def reopen(id: str, at: datetime | None) -> None:
        if at is not None:
            since[id] = min(at, since.get(id, at))

    def fold_later(id: str) -> None:
        if id not in to_fold:
            to_fold.append(id)

    def record_changes(memory: MemoryState) -> None:
        """Record each effect that is missing or no longer follows, and link or unlink its heirs."""
        recorded = {effect.key: effect for effect in memory.effects}
        for change in effects.changes(memory, policy):
            work.record(memory.id, change)
            undone = isinstance(change, e.Undone)
            effect = recorded[change.key] if isinstance(change, e.Undone) else change
            if undone:
                reopen(memory.id, successors.reopened(memory, effect))
            for id, link in successors.links(memory, effect).items():
                if work.find(id) is None:
                    _cut(work, memory, effect, id)
                work.record(id, e.Unlinked(link=link) if undone else link)
                heir = work.memory(id)
                reopen(id, heir.at if heir.origin.derived else effect.at)
                fold_later(id)

    def prolong_clauses(memory: MemoryState) -> None:
        for effect in memory.effects:
            for id in effect.survivor_ids:
                if again := successors.prolonged(memory, effect, work.memory(id)):
                    work.record(id, again)
                    reopen(id, again.at)
                    fold_later(id)

    while to_fold:
        id = to_fold.popleft()
        record_changes(work.memory(id))
        prolong_clauses(work.memory(id))
        if id in since and slots.overtake(work.memory(id), since[id]):
            to_fold.append(id)
        for moved in plans.reschedulings(work.memory(id), work.find_history):
            work.record(id, moved)
            reopen(id, work.observation(moved.observation_id).origin.at)
            to_fold.append(id)
        memory = work.memory(id)
        if plans.is_plan(memory) and plan_versions.get(id) != memory.version:
            # What became of a plan may move or call off the change that it announced for others.
            plan_versions[id] = memory.version
            for link in memory.links:
                fold_later(link.predecessor_id)
    return [id for id, at in since.items() if _queue(work, work.memory(id, at), at)]


def _cut(work: UnitOfWork, memory: MemoryState, effect: e.Outcome, id: str) -> None:
    """Create the memory `id` that an effect names: a successor, a rival or a surviving clause.

    Its text is the evidence's deciding words, or that clause of `memory`, verbatim.
    """
    judged = next(each for each in memory.findings if each.key == effect.key)
    clause = next((each for each in judged.survivors if each.id == id), None)
    whole = work.texts(memory.id if clause else judged.observation_id)
    text, span = whole.get("text", ""), clause.span if clause else judged.span
    texts = {name: whole.get(name) for name in ("speaker", "organisation", "metadata", "context")}
    if clause:
        said = max(successors.said_by(memory, effect.moment), key=lambda each: each.moment)
        origin = successors.survivor(memory, effect, judged, within(text, said.dates, span))
        texts |= {name: whole.get(name) for name in ("excerpt", "document")}
        texts["context"] = clause.lead and text[slice(*clause.lead)]
        texts["source"] = work.text(memory.id, "source", memory.first.number)
    else:
        dates = work.observation(judged.observation_id).origin.dates
        origin = successors.successor(memory, judged, within(text, dates, span))
        texts["excerpt"] = text[slice(*judged.context)] if origin.stance else None
        texts["source"] = whole.get("source")
        if judged.heading and not texts["context"]:
            texts["context"] = f"{text[slice(*judged.heading)]}:"
    work.start(id, origin, text=text[slice(*span)], kind=work.text(memory.id, "kind"), **texts)
    if not text[slice(*span)].strip():  # The words were erased before they came to count.
        work.record(id, e.Erased())


def _queue(work: UnitOfWork, memory: MemoryState, since: datetime) -> bool:
    """Queue a memory for a check against the observations `since` a time, and say if it was.

    It is not if it has been compared with them all already, or is erased or withdrawn.
    """
    if memory.erased or withdrawn(memory):
        return False
    keys = {judged.key for judged in memory.findings}
    met = {said.observation_id for said in memory.sayings}
    for judged in memory.findings:
        if all((judged.observation_id, topic) in keys for topic in memory.topics(judged.moment)):
            met.add(judged.observation_id)
    # If there is any other observation, it is among the first `len(met) + 1`.
    if all(row.id in met for row in work.stored.rows(said_since(since), len(met) + 1)):
        return False
    work.record(memory.id, e.Queued(since=since))
    return True
