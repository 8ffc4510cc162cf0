"""What an observation has done so far, and what still waits."""

from collections.abc import Sequence

from stilltrue.application.backlog import pending_pairs
from stilltrue.application.ports.reader import SHORTLIST
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.queries.reasons import REASONS
from stilltrue.application.queries.view import evidence, stale_part
from stilltrue.application.results import Report, Verdict
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import ObservationState, TurnState
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.rules.effects import Settled
from stilltrue.domain.rules.settlement import Action, Rule


def report(
    work: UnitOfWork, id: str | None, queued: Sequence[str] = (), error: str | None = None
) -> Report:
    """The report on an observation or a turn. `queued` are memories that its call left pending."""
    if error:  # The failure may have come further down a chain of successors.
        stuck = work.stored.rows(Query(kind=Kind.MEMORY, pending=True), SHORTLIST)
        queued = [*queued, *(row.id for row in stuck)]
    if id is None:
        return Report(observation_id="", pending=pending_pairs(work, queued), error=error)
    record = work.find(id)
    if isinstance(record, TurnState):
        return _of_turn(work, record, queued, error)
    observation, text = work.observation(id), work.text(id)
    found = _verdicts(work, observation)
    claims = [id for x in found for id in (x.claim_id, *x.survivor_ids) if id]
    shown = observation.origin.trusted
    return Report(
        observation_id=id,
        verdicts=found,
        pending=pending_pairs(work, [id, *queued, *claims]),
        screened_out=observation.screened_out,
        unread=tuple(text[slice(*span)] if shown else None for span in observation.unread),
        error=error,
    )


def _of_turn(work: UnitOfWork, turn: TurnState, queued: Sequence[str], error: str | None) -> Report:
    """What all of a turn's statements did. One that waits to be read counts as one pending pair."""
    parts = []
    for id in turn.observation_ids:
        memory_id = work.observation(id).origin.memory_id
        parts.append(report(work, id, [memory_id] if memory_id else [], error))
    text = work.text(turn.id)
    unread = [text[slice(*span)] if turn.origin.trusted else None for span in turn.unread]
    return Report(
        observation_id=turn.id,
        verdicts=_weightiest([verdict for part in parts for verdict in part.verdicts]),
        pending=(turn.pending or turn.orders_wait)
        + pending_pairs(work, queued)
        + sum(part.pending for part in parts),
        screened_out=min((part.screened_out for part in parts), default=0),
        unread=(*(passage for part in parts for passage in part.unread), *unread),
        error=error,
    )


def _verdicts(work: UnitOfWork, observation: ObservationState) -> tuple[Verdict, ...]:
    """One verdict for each memory that an observation was judged against, weightiest first."""
    work.load(pair.memory_id for pair in observation.compared)
    # A statement is read against its own memory too. That is reported only if it found something.
    others = (x for x in observation.compared if x.memory_id != observation.origin.memory_id)
    found = [_unrelated(work, pair) for pair in others if not pair.bears]
    for id in observation.bore_on():
        found += (_verdict(work, id, each) for each in work.settled(id, observation.id))
    return _weightiest(found)


def _weightiest(found: list[Verdict]) -> tuple[Verdict, ...]:
    found.sort(key=lambda v: (v.action.retires, v.disposition.weight), reverse=True)
    weightiest: dict[str, Verdict] = {}
    for verdict in found:
        weightiest.setdefault(verdict.memory_id, verdict)
    return tuple(weightiest.values())


def _unrelated(work: UnitOfWork, pair: e.Compared) -> Verdict:
    rule = Rule.UNREADABLE if pair.votes and not pair.votes.readable else Rule.UNRELATED
    return Verdict(
        memory_id=pair.memory_id,
        text=work.text(pair.memory_id),
        disposition=Disposition.UNRELATED,
        votes=pair.votes,
        action=Action.NONE,
        rule=rule,
        reason=REASONS[rule],
    )


def _verdict(work: UnitOfWork, memory_id: str, settled: Settled) -> Verdict:
    judged, settlement, effect = settled.judged, settled.settlement, settled.effect
    reason, sayings = REASONS[settlement.rule], reversed(work.memory(memory_id).sayings)
    if effect and effect.due:
        reason = f"it announces a change for {effect.due:%Y-%m-%d}"
    elif settlement.action.retires and any(said.moment > judged.moment for said in sayings):
        reason += "; but the memory was said again later, which brought it back"
    # Evidence that merely doesn't contradict a memory does nothing to it.
    idle = settlement.action is Action.CONFIRM and not judged.opinion.asserts
    in_part = settled.case.in_part and judged.disposition.falsifies
    return Verdict(
        memory_id=memory_id,
        text=work.text(memory_id),
        disposition=Disposition.PARTIAL if in_part else judged.disposition,
        votes=judged.votes,
        action=Action.NONE if idle else settlement.action,
        rule=settlement.rule,
        reason=reason,
        second_opinion=judged.other_opinion.votes if judged.other_opinion else None,
        evidence=evidence(work, judged, reveal=False),
        claim_id=effect.claim_id if effect else None,
        due=effect.due if effect else None,
        survivor_ids=effect.survivor_ids if effect else (),
        stale_part=stale_part(work.text(memory_id), judged),
    )
