"""Step 3: records the votes, and whatever `rules/effects` says follows, in one transaction."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from attrs import evolve

from stilltrue.adapters.readers.local.first_pass import Ballot
from stilltrue.application.pipeline.shortlist import PAGE, owed, said_since
from stilltrue.application.pipeline.slots import Slots
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.dates import within
from stilltrue.domain.rules import effects, plans
from stilltrue.domain.rules.decisions import unseen_by
from stilltrue.domain.rules.disposition import Policy
from stilltrue.domain.rules.validity import withdrawn
from stilltrue.domain.sayings import latest


def apply(work: UnitOfWork, id: str, ballots: Sequence[Ballot], checked: e.Checked) -> list[str]:
    """Record the ballots that nobody else has meanwhile. Return the memories that this queues."""
    observation = work.observation(id)
    if not observation.usable or (checked.complete and observation.checked):
        return []
    asked = {(pair.memory_id, pair.topic) for pair in observation.asked}
    fresh = [b for b in ballots if (b.asked.memory_id, b.asked.topic) not in asked]
    if fresh or checked.complete or checked.left:
        work.record(id, evolve(checked, pairs=tuple(ballot.asked for ballot in fresh)))
    bearing = [(ballot.asked.memory_id, ballot.judged) for ballot in fresh if ballot.judged]
    work.reach(observation.origin.at)
    work.load(memory_id for memory_id, _ in bearing)
    stored_at = work.entries(id)[0].recorded_at
    for memory_id, judged in bearing:
        unseen = unseen_by(work.memory(memory_id), stored_at)
        work.record(memory_id, evolve(judged, unseen_by=unseen))
    return refold(work, [memory_id for memory_id, _ in bearing])


def queue_missed(work: UnitOfWork, id: str, position: int) -> list[str]:
    """Queue again the memories that became live while an observation was with the judge.

    Its shortlist, made at this position, lacked them, and their own checks left it to that.
    """
    observation, ids = work.observation(id), list[str]()
    while entries := work.reader.log(position, PAGE):
        queued = ((x.id, x.event) for x in entries if isinstance(x.event, e.Queued))
        ids += (each for each, event in queued if event.since <= latest(observation.origin))
        position = entries[-1].position
    missed = list(dict.fromkeys(subject.id for subject in owed(work, observation, ids)))
    for each in missed:
        work.record(each, e.Queued(since=observation.origin.at))
    return missed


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
                reopen(memory.id, effects.reopened(memory, effect))
            for id, link in effects.links(memory, effect).items():
                if work.find(id) is None:
                    _cut(work, memory, effect, id)
                work.record(id, link if effect is change else e.Unlinked(link=link))
                heir = work.memory(id)
                reopen(id, heir.at if heir.origin.derived else effect.at)
                todo += [id] * (id not in todo)
        if memory.id in since and slots.overtake(work.memory(memory.id), since[memory.id]):
            todo.append(memory.id)
        for moved in plans.reschedulings(work.memory(memory.id), work.whole):
            work.record(memory.id, moved)
            reopen(memory.id, work.observation(moved.observation_id).origin.at)
            todo.append(memory.id)
        if (
            plans.is_plan(memory := work.memory(memory.id))
            and followed.get(memory.id) != memory.version
        ):
            followed[memory.id] = memory.version
            todo += {link.predecessor_id for link in memory.links}.difference(todo)
    return [id for id, at in since.items() if _queue(work, work.memory(id), at)]


def _cut(work: UnitOfWork, memory: MemoryState, effect: e.Outcome, id: str) -> None:
    """Store, verbatim, the evidence's deciding sentence or a surviving clause of the memory."""
    judged = next(each for each in memory.judgments if each.key == effect.key)
    clause = next((each for each in judged.survivors if each.id == id), None)
    whole = work.texts(memory.id if clause else judged.observation_id)
    text, span = whole.get("text", ""), clause.span if clause else judged.span
    texts = {name: whole.get(name) for name in ("speaker", "organisation", "metadata", "context")}
    if clause:
        said = max(memory.sayings, key=lambda each: each.moment)
        origin = effects.survivor(memory, judged, within(text, said.dates, span))
        texts |= {name: whole.get(name) for name in ("excerpt", "document")}
        texts["context"] = clause.lead and text[slice(*clause.lead)]
        texts["source"] = work.text(memory.id, "source", memory.first.number)
    else:
        dates = work.observation(judged.observation_id).origin.dates
        origin = effects.successor(memory, judged, within(text, dates, span))
        texts["excerpt"] = text[slice(*judged.context)] if origin.stance else None
        texts["source"] = whole.get("source")
    work.start(id, origin, text=text[slice(*span)], kind=work.text(memory.id, "kind"), **texts)
    if not text[slice(*span)].strip():
        work.record(id, e.Erased())


def _queue(work: UnitOfWork, memory: MemoryState, since: datetime) -> bool:
    if memory.erased or withdrawn(memory):
        return False
    known = {said.observation_id for said in memory.sayings}
    judged = {judgment.key for judgment in memory.judgments}
    known |= {
        judgment.observation_id
        for judgment in memory.judgments
        if all((judgment.observation_id, t) in judged for t in memory.topics(judgment.moment))
    }
    if all(row.id in known for row in work.reader.rows(said_since(since), len(known) + 1)):
        return False
    work.record(memory.id, e.Queued(since=since))
    return True
