"""Carries a change through: to the memory's effects, its successors, and theirs."""

from collections import deque
from collections.abc import Iterable, Mapping
from datetime import datetime

from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.unit_of_work import Ledger
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.rules.disposition import Policy
from stilltrue.domain.rules.effects import decide
from stilltrue.domain.rules.settlement import Rule


def reconsider(
    ledger: Ledger,
    ids: Iterable[str],
    reopened: Mapping[str, datetime] | None = None,
    policy: Policy | None = None,
) -> list[str]:
    """Fold these memories again, and record what differs.

    A memory that is live where it wasn't before has missed the observations of that time, so it
    is queued against them; `reopened` names those that the caller has made so, and since when.
    Returns the memories queued.
    """
    since = dict(reopened or {})
    todo = deque(dict.fromkeys([*ids, *since]))
    while todo:
        memory = ledger.memory(todo.popleft())
        before = {effect.key: effect for effect in memory.effects}
        for change in decide(memory, policy):
            ledger.record(memory.id, change)
            effect = before[change.key] if isinstance(change, e.Undone) else change
            if isinstance(change, e.Undone) and _ends(effect):
                _reopen(since, memory.id, _outranked_until(memory, effect))
            if effect.claim_id:
                _relink(ledger, memory, effect, effect.claim_id, undo=isinstance(change, e.Undone))
                _reopen(since, effect.claim_id, effect.at)
                if effect.claim_id not in todo:
                    todo.append(effect.claim_id)
    return [id for id, at in since.items() if _queue(ledger, ledger.memory(id), at)]


def _ends(effect: e.Outcome) -> bool:
    return isinstance(effect, e.Superseded | e.Refuted) or effect.rule is Rule.ONE_OF_SEVERAL


def _outranked_until(memory: MemoryState, effect: e.Outcome) -> datetime:
    """Evidence from before a person backed the memory is not worth a judge's time."""
    if any(said.moment > effect.moment for said in memory.statements):
        return effect.at
    backed = (d.at for d in memory.decisions if isinstance(d, e.Kept | e.Restored))
    return max([effect.at, *backed])


def _reopen(since: dict[str, datetime], id: str, at: datetime) -> None:
    since[id] = min(at, since.get(id, at))


def _relink(
    ledger: Ledger, memory: MemoryState, effect: e.Outcome, claim_id: str, *, undo: bool
) -> None:
    link = e.Linked(
        moment=effect.moment,
        predecessor_id=memory.id,
        observation_id=effect.observation_id,
        topic=effect.topic or memory.id,
        disputes=isinstance(effect, e.Disputed),
    )
    if ledger.find(claim_id) is None:
        _derive(ledger, memory, next(j for j in memory.judgments if j.key == effect.key))
    ledger.record(claim_id, e.Unlinked(link=link) if undo else link)


def _derive(ledger: Ledger, predecessor: MemoryState, judged: e.Judged) -> None:
    """Store the deciding sentence, verbatim, as a memory of its own."""
    observation = ledger.observation(judged.observation_id)
    text = ledger.text(observation.id)
    unsettled = not judged.stance.decisive
    ledger.start(
        judged.claim_id,
        e.Remembered(
            moment=judged.moment,
            source=observation.origin.source,
            observation_id=observation.id,
            kind=predecessor.origin.kind,
            speaker=observation.origin.speaker,
            epistemic=predecessor.origin.epistemic,
            stance=judged.stance if unsettled else None,
            derived=True,
        ),
        text=text[slice(*judged.span)],
        excerpt=text[slice(*judged.context)] if unsettled else "",
    )
    if observation.erased:
        ledger.record(judged.claim_id, e.Erased())


def _queue(ledger: Ledger, memory: MemoryState, since: datetime) -> bool:
    if memory.erased or memory.withdrawn:
        return False
    known = {said.observation_id for said in memory.statements}
    judged = {judgment.key for judgment in memory.judgments}
    known |= {
        judgment.observation_id
        for judgment in memory.judgments
        if all((judgment.observation_id, t) in judged for t in memory.topics(judgment.moment))
    }
    later = Query(kind=Kind.OBSERVATION, since=since, readable=True)
    if all(row.id in known for row in ledger.reader.rows(later, len(known) + 1)):
        return False
    ledger.record(memory.id, e.Queued(since=since))
    return True
