"""What an observation has done so far, and what still waits."""

from collections.abc import Iterable, Sequence

from stilltrue.adapters.readers.local.findings import BY_WEIGHT
from stilltrue.application.pipeline.shortlist import SHORTLIST, count_live, own_place, said_since
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.queries.reasons import REASONS
from stilltrue.application.queries.view import evidence, stale_part
from stilltrue.application.results import Report, Verdict
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import ObservationState, TurnState
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.rules.effects import Ruling
from stilltrue.domain.rules.settlement import Action, Rule


def report(
    work: UnitOfWork, id: str | None, queued: Sequence[str] = (), error: str | None = None
) -> Report:
    """`queued` are other memories whose wait the same call caused."""
    if error:  # The failure may have come further down a chain of successors.
        stuck = work.reader.rows(Query(kind=Kind.MEMORY, pending=True), SHORTLIST)
        queued = [*queued, *(row.id for row in stuck)]
    if id is None:
        return Report(observation_id="", pending=unjudged(work, queued), error=error)
    if isinstance(turn := work.find(id), TurnState):
        return _of_turn(work, turn, queued, error)
    observation, text = work.observation(id), work.text(id)
    found = _verdicts(work, observation)
    claims = [id for x in found for id in (x.claim_id, *x.survivor_ids) if id]
    shown = observation.origin.trusted
    return Report(
        observation_id=id,
        verdicts=found,
        pending=unjudged(work, [id, *queued, *claims]),
        screened_out=observation.screened_out,
        unread=tuple(text[slice(*span)] if shown else None for span in observation.unread),
        error=error,
    )


def _of_turn(work: UnitOfWork, turn: TurnState, queued: Sequence[str], error: str | None) -> Report:
    """What all of a turn's spans did. One that waits to be read counts as one pending pair."""
    own = (work.observation(id).origin.memory_id for id in turn.observation_ids)
    parts = [
        report(work, id, [x] if x else [], error)
        for id, x in zip(turn.observation_ids, own, strict=True)
    ]
    text = work.text(turn.id)
    unread = [text[slice(*span)] if turn.origin.trusted else None for span in turn.unread]
    return Report(
        observation_id=turn.id,
        verdicts=_weightiest([verdict for part in parts for verdict in part.verdicts]),
        pending=turn.pending + unjudged(work, queued) + sum(part.pending for part in parts),
        screened_out=min((part.screened_out for part in parts), default=0),
        unread=(*(passage for part in parts for passage in part.unread), *unread),
        error=error,
    )


def unjudged(work: UnitOfWork, ids: Iterable[str]) -> int:
    """How many pairs wait on these records. Before screening, that is the length of a shortlist."""
    total = 0
    for id in set(ids):
        if memory := work.find_memory(id):
            since = memory.queued_since
            total += work.reader.count(said_since(since), SHORTLIST) if since else 0
        elif (seen := work.observation(id)).pending:
            own = own_place(seen)
            most = None if seen.origin.exhaustive else SHORTLIST + own
            total += max(count_live(work, seen, most) - own, seen.left)
    return total


def _verdicts(work: UnitOfWork, observation: ObservationState) -> tuple[Verdict, ...]:
    """One verdict for each memory that an observation was judged against, weightiest first."""
    work.load(pair.memory_id for pair in observation.asked)
    found = [_unrelated(work, pair) for pair in observation.asked if pair.votes]
    for id in observation.bore_on():
        found += (_verdict(work, id, ruling) for ruling in work.rulings(id, observation.id))
    return _weightiest(found)


def _weightiest(found: list[Verdict]) -> tuple[Verdict, ...]:
    found.sort(key=lambda v: (v.action.retires, BY_WEIGHT.index(v.disposition)), reverse=True)
    weightiest: dict[str, Verdict] = {}
    for verdict in found:
        weightiest.setdefault(verdict.memory_id, verdict)
    return tuple(weightiest.values())


def _unrelated(work: UnitOfWork, pair: e.Asked) -> Verdict:
    assert pair.votes is not None
    rule = Rule.UNRELATED if pair.votes.readable else Rule.UNREADABLE
    return Verdict(
        memory_id=pair.memory_id,
        text=work.text(pair.memory_id),
        disposition=Disposition.UNRELATED,
        votes=pair.votes,
        action=Action.NONE,
        rule=rule,
        reason=REASONS[rule],
    )


def _verdict(work: UnitOfWork, memory_id: str, ruling: Ruling) -> Verdict:
    reason = REASONS[ruling.settlement.rule]
    sayings = reversed(work.memory(memory_id).sayings)
    if ruling.effect and ruling.effect.due:
        reason = f"it announces a change for {ruling.effect.due:%Y-%m-%d}"
    elif ruling.settlement.action.retires and any(s.moment > ruling.judged.moment for s in sayings):
        reason += "; but the memory was said again later, which brought it back"
    return Verdict(
        memory_id=memory_id,
        text=work.text(memory_id),
        disposition=ruling.disposition,
        votes=ruling.judged.votes,
        action=ruling.settlement.action,
        rule=ruling.settlement.rule,
        reason=reason,
        second_opinion=ruling.judged.second_opinion,
        evidence=evidence(work, ruling.judged, reveal=False),
        claim_id=ruling.effect.claim_id if ruling.effect else None,
        due=ruling.effect.due if ruling.effect else None,
        survivor_ids=ruling.effect.survivor_ids if ruling.effect else (),
        stale_part=stale_part(work.text(memory_id), ruling.judged),
    )
