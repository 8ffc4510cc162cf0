"""Step 3: records the votes, and whatever `rules/effects` says follows, in one transaction."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from attrs import evolve

from stilltrue.application.pipeline.ask_judge import Ballot
from stilltrue.application.pipeline.shortlist import said_since
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.rules import effects
from stilltrue.domain.rules.decisions import unseen_by
from stilltrue.domain.rules.disposition import Policy
from stilltrue.domain.rules.validity import withdrawn


def apply(work: UnitOfWork, id: str, ballots: Sequence[Ballot], checked: e.Checked) -> list[str]:
    """Record the ballots that nobody else has meanwhile. Return the memories that this queues."""
    observation = work.observation(id)
    if not observation.usable or (checked.complete and observation.checked):
        return []
    asked = {(pair.memory_id, pair.topic) for pair in observation.asked}
    fresh = [b for b in ballots if (b.asked.memory_id, b.asked.topic) not in asked]
    if fresh or checked.complete:
        work.record(id, evolve(checked, pairs=tuple(ballot.asked for ballot in fresh)))
    bearing = [(ballot.asked.memory_id, ballot.judged) for ballot in fresh if ballot.judged]
    work.load(memory_id for memory_id, _ in bearing)
    stored_at = work.entries(id)[0].recorded_at
    for memory_id, judged in bearing:
        unseen = unseen_by(work.memory(memory_id), stored_at)
        work.record(memory_id, evolve(judged, unseen_by=unseen))
    return refold(work, [memory_id for memory_id, _ in bearing])


def refold(
    work: UnitOfWork,
    ids: Iterable[str],
    reopened: Mapping[str, datetime] | None = None,
    policy: Policy | None = None,
) -> list[str]:
    """Fold these memories again, record what differs, and carry that on to their successors.

    A memory that is live where it wasn't before has missed the observations of that time, so it
    is queued against them; `reopened` names those that the caller has made so, and since when.
    Returns the memories queued.
    """
    since = dict(reopened or {})
    todo = deque(dict.fromkeys([*ids, *since]))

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
            if effect.claim_id is None:
                continue
            if work.find(effect.claim_id) is None:
                _cut_successor(work, memory, effect)
            link, claim = effects.link(memory, effect), work.memory(effect.claim_id)
            work.record(claim.id, link if effect is change else e.Unlinked(link=link))
            reopen(claim.id, claim.at if claim.origin.derived else effect.at)
            if claim.id not in todo:
                todo.append(claim.id)
    return [id for id, at in since.items() if _queue(work, work.memory(id), at)]


def _cut_successor(work: UnitOfWork, predecessor: MemoryState, effect: e.Outcome) -> None:
    judged = next(each for each in predecessor.judgments if each.key == effect.key)
    origin, said = effects.successor(predecessor, judged), work.texts(judged.observation_id)
    text = said.get("text", "")
    work.start(
        judged.claim_id,
        origin,
        text=text[slice(*judged.span)],
        excerpt=text[slice(*judged.context)] if origin.stance else None,
        source=said.get("source"),
        speaker=said.get("speaker"),
        kind=work.text(predecessor.id, "kind"),
    )
    if not text[slice(*judged.span)].strip():
        work.record(judged.claim_id, e.Erased())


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
