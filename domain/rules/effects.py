"""Which effects follow from a memory's stored votes, whatever order they arrived in."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import islice, takewhile

from attrs import frozen

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.rules.disposition import Disposition, Policy, dispose
from stilltrue.domain.rules.settlement import Action, Case, Rule, Settlement, settle
from stilltrue.domain.rules.validity import UNSAID, Given, Standing, given, order, step
from stilltrue.domain.values import Stance


@frozen
class Ruling:
    """What one judgment comes to, in its place in the memory's history."""

    judged: e.Judged
    disposition: Disposition
    settlement: Settlement
    effect: e.Outcome | None


def rule_on(memory: MemoryState, policy: Policy | None = None) -> list[Ruling]:
    """Settle each judgment in the order said, under `policy` or else the one it was made with."""
    facts = given(memory)
    moments = [fact.moment for fact in facts]
    timeline: list[Given | e.Judged] = [*facts, *memory.judgments]
    now, rulings = UNSAID, []
    for event in sorted(timeline, key=order):
        if not isinstance(event, e.Judged):
            now = step(now, event)
            continue
        now = now.aged(event.at)
        following = islice(facts, bisect_left(moments, event.moment), None)
        later = list(takewhile(lambda fact: not isinstance(fact, e.Statement), following))
        rulings.append(_rule(memory, now, event, later, policy or event.policy))
        if effect := rulings[-1].effect:
            now = step(now, effect)
    return rulings


def decide(memory: MemoryState, policy: Policy | None = None) -> list[e.Undone | e.Outcome]:
    """The events that bring a memory's effects in line with its votes and decisions."""
    wanted = [ruling.effect for ruling in rule_on(memory, policy) if ruling.effect]
    keep, have = set(wanted), set(memory.effects)
    undone = [
        e.Undone(moment=old.moment, observation_id=old.observation_id, topic=old.topic)
        for old in memory.effects
        if old not in keep
    ]
    return [*undone, *(effect for effect in wanted if effect not in have)]


def _rule(
    memory: MemoryState, now: Standing, judged: e.Judged, later: Sequence[Given], policy: Policy
) -> Ruling:
    """`later` is what people did after the evidence, before the memory was next said."""
    disposition = dispose(judged.votes, policy)
    topics = memory.topics(judged.moment) - now.ended_topics
    if memory.withdrawn or not now.live or now.said is None or judged.topic not in topics:
        return Ruling(judged, disposition, Settlement(Action.NONE, Rule.NOT_LIVE), None)
    case = Case(
        disposition=disposition,
        stance=judged.stance,
        second_opinion=dispose(judged.second_opinion, policy) if judged.second_opinion else None,
        trusted=judged.trusted,
        frozen=now.frozen or any(isinstance(fact, e.Frozen) for fact in later),
        voice=judged.voice,
        readable=judged.votes.readable,
        echo=judged.echo,
        denies=judged.denies,
        simultaneous=now.said[:2] == judged.moment[:2],
    )
    settlement = _overrule(settle(case), case, later)
    if settlement.rule is Rule.UPHELD and _answered(memory, judged, policy):
        settlement = settle(case)
    claims = settlement.action in (Action.SUPERSEDE, Action.DISPUTE)
    if settlement.action.retires and len(topics) > 1:
        settlement = Settlement(Action.REVIEW, Rule.ONE_OF_SEVERAL)
    effect = _effect(judged, settlement, judged.claim_id if claims else None, policy)
    return Ruling(judged, disposition, settlement, effect)


def _overrule(settlement: Settlement, case: Case, later: Sequence[Given]) -> Settlement:
    """A person's last word outranks the evidence dated before it, or upholds it."""
    words = [fact for fact in later if isinstance(fact, e.Kept | e.Restored | e.Retired)]
    if not words:
        return settlement
    if not isinstance(words[-1], e.Retired):
        harms = settlement.action.retires or settlement.action is Action.DISPUTE
        return Settlement(Action.NONE, Rule.OUTRANKED) if harms else settlement
    if len(words) > 1:
        return _overrule(settlement, case, words[:-1])
    replaced = case.disposition is Disposition.SUPERSEDED and case.trusted
    if replaced and settlement.action is Action.REVIEW:
        return Settlement(Action.SUPERSEDE, Rule.UPHELD)
    return settlement


def _answered(memory: MemoryState, judged: e.Judged, policy: Policy) -> bool:
    """Whether later evidence backed the memory, so that a retirement can't have meant this one."""
    later = (other.votes for other in memory.judgments if other.moment > judged.moment)
    return any(dispose(v, policy) is Disposition.CONFIRMED and policy.asserted(v) for v in later)


def _effect(
    judged: e.Judged, settlement: Settlement, claim_id: str | None, policy: Policy
) -> e.Outcome | None:
    if settlement.action is Action.NONE:
        return None
    if settlement.action is Action.CONFIRM:
        says_so = policy.asserted(judged.votes)
        return e.Confirmed(
            moment=judged.moment,
            observation_id=judged.observation_id,
            topic=judged.topic,
            rule=settlement.rule,
            asserted=says_so and judged.stance is Stance.SETTLED and not judged.quotes,
        )
    return _EFFECTS[settlement.action](
        moment=judged.moment,
        observation_id=judged.observation_id,
        topic=judged.topic,
        rule=settlement.rule,
        claim_id=claim_id,
    )


_EFFECTS: dict[Action, type[e.SentToReview | e.Disputed | e.Superseded | e.Refuted]] = {
    Action.REVIEW: e.SentToReview,
    Action.DISPUTE: e.Disputed,
    Action.SUPERSEDE: e.Superseded,
    Action.REFUTE: e.Refuted,
}
