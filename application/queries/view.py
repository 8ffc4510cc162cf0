"""Turns records into the values that callers see."""

from collections.abc import Iterable
from datetime import datetime

from stilltrue.application.pipeline.ask_judge import BY_WEIGHT
from stilltrue.application.queries.reasons import REASONS
from stilltrue.application.results import Claim, Concern, Evidence, Memory, Verdict
from stilltrue.application.unit_of_work import Ledger
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState, ObservationState
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.rules.effects import Ruling, rule_on
from stilltrue.domain.rules.settlement import Action, Rule
from stilltrue.domain.rules.validity import Standing, disputes, stance_of, standing
from stilltrue.domain.values import Stance


def standing_at(ledger: Ledger, memory: MemoryState, as_of: datetime | None) -> Standing:
    """Where a memory stood then, or stands on everything that the ledger knows."""
    if as_of is None:
        return standing(memory).aged(ledger.known_at or ledger.now)
    return standing(memory, as_of)


def view(
    ledger: Ledger, memory: MemoryState, as_of: datetime | None = None, *, reveal: bool = False
) -> Memory:
    """A memory with all that a reader should know. `reveal` shows untrusted text."""
    own, origin = standing_at(ledger, memory, as_of), memory.origin
    ledger.load([*memory.rivals(), *(link.predecessor_id for link in memory.links)])
    others = {id: standing_at(ledger, ledger.memory(id), as_of) for id in memory.rivals()}
    rivals = _claims(ledger, (id for id, _ in disputes(memory, own, others)))
    stance = stance_of(memory, own, disputed=bool(rivals))
    text = ledger.text(memory.id)
    links = [x for x in memory.links if not x.disputes and (as_of is None or x.at <= as_of)]
    roots = (x.topic for x in links if x.topic != memory.id)
    return Memory(
        id=memory.id,
        text=text,
        status=own.status,
        stance=stance,
        source=memory.source,
        kind=origin.kind,
        epistemic=origin.epistemic,
        speaker=origin.speaker,
        at=memory.at,
        confirmed_at=own.confirmed_at,
        expires_at=own.expires_at,
        retired_at=own.closed_at,
        excerpt=ledger.text(memory.id, "excerpt") or (None if stance is Stance.SETTLED else text),
        document_name=origin.document,
        frozen=own.frozen,
        erased=memory.erased,
        unchecked=own.live and memory.queued_since is not None,
        closed_by=_cause(ledger, memory, own.closed_by, reveal) if own.closed_by else None,
        successor_id=own.closed_by.claim_id if own.closed_by else None,
        replaces=_claims(ledger, [*(link.predecessor_id for link in links), *roots]),
        rivals=rivals,
        concerns=tuple(_concern(ledger, memory, review, reveal) for review in own.reviews),
    )


def evidence(ledger: Ledger, judged: e.Judged, *, reveal: bool) -> Evidence:
    """The deciding sentence with its qualifiers; a short observation, whole."""
    origin, text = (
        ledger.observation(judged.observation_id).origin,
        ledger.text(judged.observation_id),
    )
    start, end = (0, len(text)) if len(text) <= 300 else judged.context
    start, end = min(start, judged.span[0]), max(end, judged.span[1])
    return Evidence(
        observation_id=judged.observation_id,
        source=origin.source,
        speaker=origin.speaker,
        at=origin.at,
        trusted=origin.trusted,
        text=text[start:end] if origin.trusted or reveal else None,
        span=(judged.span[0] - start, judged.span[1] - start),
    )


def verdicts(ledger: Ledger, observation: ObservationState) -> tuple[Verdict, ...]:
    """One verdict for each memory that an observation was judged against, weightiest first."""
    ledger.load(pair.memory_id for pair in observation.asked)
    found = [_unrelated(ledger, pair) for pair in observation.asked if pair.votes]
    for id in dict.fromkeys(pair.memory_id for pair in observation.asked if not pair.votes):
        rulings = rule_on(ledger.memory(id))
        found += (
            _verdict(ledger, id, r) for r in rulings if r.judged.observation_id == observation.id
        )
    found.sort(key=lambda v: (v.action.retires, BY_WEIGHT.index(v.disposition)), reverse=True)
    weightiest: dict[str, Verdict] = {}
    for verdict in found:
        weightiest.setdefault(verdict.memory_id, verdict)
    return tuple(weightiest.values())


def _unrelated(ledger: Ledger, pair: e.Asked) -> Verdict:
    assert pair.votes is not None
    return Verdict(
        memory_id=pair.memory_id,
        text=ledger.text(pair.memory_id),
        disposition=Disposition.UNRELATED,
        votes=pair.votes,
        action=Action.NONE,
        rule=Rule.UNRELATED,
        reason=REASONS[Rule.UNRELATED],
    )


def _verdict(ledger: Ledger, memory_id: str, ruling: Ruling) -> Verdict:
    reason = REASONS[ruling.settlement.rule]
    sayings = ledger.memory(memory_id).statements
    if ruling.settlement.action.retires and any(s.moment > ruling.judged.moment for s in sayings):
        reason += "; but the memory was said again later, which brought it back"
    return Verdict(
        memory_id=memory_id,
        text=ledger.text(memory_id),
        disposition=ruling.disposition,
        votes=ruling.judged.votes,
        action=ruling.settlement.action,
        rule=ruling.settlement.rule,
        reason=reason,
        second_opinion=ruling.judged.second_opinion,
        evidence=evidence(ledger, ruling.judged, reveal=False),
        claim_id=ruling.effect.claim_id if ruling.effect else None,
    )


def _claims(ledger: Ledger, ids: Iterable[str]) -> tuple[Claim, ...]:
    return tuple(Claim(id=id, text=ledger.text(id)) for id in dict.fromkeys(ids))


def _cause(ledger: Ledger, memory: MemoryState, effect: e.Effect, reveal: bool) -> Evidence | None:
    judged = next((j for j in memory.judgments if j.key == effect.key), None)
    return evidence(ledger, judged, reveal=reveal) if judged else None


def _concern(
    ledger: Ledger, memory: MemoryState, review: e.SentToReview | e.Unsourced, reveal: bool
) -> Concern:
    if isinstance(review, e.Unsourced):
        return Concern(rule=Rule.DOCUMENT, reason=REASONS[Rule.DOCUMENT], evidence=None)
    cause = _cause(ledger, memory, review, reveal)
    return Concern(rule=review.rule, reason=REASONS[review.rule], evidence=cause)
