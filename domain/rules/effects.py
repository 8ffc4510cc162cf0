"""Which effects follow from a memory's stored votes, whatever order they arrived in.

Each judgment is settled against the memory as it stood then. A retirement is held back if it
changes only one of several topics, if a person has backed the memory since, or if it would be new
with an upgrade.
"""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime
from itertools import groupby, takewhile

from attrs import evolve, frozen

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState, ObservationState
from stilltrue.domain.rules.disposition import Disposition, Policy, dispose
from stilltrue.domain.rules.settlement import Action, Case, Rule, Settlement, settle
from stilltrue.domain.rules.validity import (
    Given,
    Standing,
    as_planned,
    given,
    order,
    outset,
    partners,
    standing_before,
    step,
    withdrawn,
)
from stilltrue.domain.sayings import claim_of, latest, unordered
from stilltrue.domain.values import Moment, Stance, Tier

_EFFECTS: dict[Action, type[e.Outcome]] = {
    Action.REVIEW: e.SentToReview,
    Action.DISPUTE: e.Disputed,
    Action.PAUSE: e.Paused,
    Action.SUPERSEDE: e.Superseded,
    Action.REFUTE: e.Refuted,
}


@frozen
class Ruling:
    """What one judgment comes to, in its place in the memory's history."""

    judged: e.Judged
    disposition: Disposition
    settlement: Settlement
    effect: e.Outcome | None


def changes(memory: MemoryState, policy: Policy | None = None) -> list[e.Undone | e.Outcome]:
    """The events that bring a memory's effects in line with its votes and decisions."""
    wanted = [ruling.effect for ruling in rule_on(memory, policy) if ruling.effect]
    keep, have = set(wanted), set(memory.effects)
    undone = [
        e.Undone(moment=old.moment, observation_id=old.observation_id, topic=old.topic)
        for old in memory.effects
        if old not in keep and memory.covers(old.at)
    ]
    return [*undone, *(effect for effect in wanted if effect not in have)]


def rule_on(memory: MemoryState, policy: Policy | None = None) -> list[Ruling]:
    """Settle each judgment in the order said, under `policy` or else the one it was made with.

    Judgments with one moment all meet the memory as it stood before any of them.
    """
    judgments = [judged for judged in memory.judgments if memory.covers(judged.at)]
    if not judgments:
        return []
    facts, gone, said = given(memory), withdrawn(memory), _times_said(memory)
    moments = [fact.moment for fact in facts]
    placed = [(_place(facts, said, each, policy or each.policy), each) for each in judgments]
    placed.sort(key=lambda pair: (pair[0], order(pair[1])))
    now, passed, rulings = outset(memory), 0, list[Ruling]()
    for moment, pairs in groupby(placed, lambda pair: pair[0]):
        reached = bisect_right(moments, moment)
        for fact in facts[passed:reached]:
            now = step(now, fact)
        now, passed = now.aged(moment.at), reached
        later = _until_said_again(facts, passed)
        topics = _topics(memory, now, moment) if not gone else frozenset()
        at_once = [judged for _, judged in pairs]
        together = _rule_together(memory, now, moment, at_once, topics, later, policy)
        planned = (as_planned(memory, ruling.effect) for ruling in together if ruling.effect)
        for effect in sorted(filter(None, planned), key=order):
            now = step(now, effect)
        rulings += together
    return rulings


def open_topics(memory: MemoryState, observation: ObservationState) -> frozenset[str | None]:
    """The topics on which an observation could change the memory. It is no news of itself."""
    origin = observation.origin
    if memory.id == origin.memory_id or memory.origin.observation_id == observation.id:
        return frozenset()
    if origin.slot and any(x.by_slot and x.key[0] == observation.id for x in memory.judgments):
        return frozenset()
    moment = _within_its_day(_times_said(memory), origin)
    return _topics(memory, standing_before(memory, moment), moment)


def links(memory: MemoryState, effect: e.Outcome) -> dict[str, e.Linked]:
    """What an effect records on the new claim and on each surviving clause, by their ids."""
    link = e.Linked(
        moment=effect.moment,
        predecessor_id=memory.id,
        observation_id=effect.observation_id,
        topic=effect.topic or memory.id,
        disputes=isinstance(effect, e.Disputed | e.SentToReview),
        planned=effect.due is not None or isinstance(effect, e.Paused),
    )
    clauses = {id: evolve(link, topic=id) for id in effect.survivor_ids}
    return {effect.claim_id: link, **clauses} if effect.claim_id else clauses


def survivor(memory: MemoryState, judged: e.Judged, dates: tuple[e.Dating, ...]) -> e.Remembered:
    """A clause that stays true as a memory of its own, which is all else that the whole was."""
    lives = [said.expires_at for said in memory.sayings]
    return evolve(
        memory.origin,
        moment=judged.moment,
        whole_day=judged.whole_day,
        observation_id=judged.observation_id,
        expires_at=max(filter(None, lives)) if all(lives) else None,
        dates=dates,
        derived=True,
        part_of=memory.id,
        item=None,
        slot=None,
    )


def successor(memory: MemoryState, judged: e.Judged, dates: tuple[e.Dating, ...]) -> e.Remembered:
    """The deciding sentence as a memory of its own, which keeps any doubt that it was said with."""
    return e.Remembered(
        moment=judged.moment,
        whole_day=judged.whole_day,
        observation_id=judged.observation_id,
        epistemic=memory.origin.epistemic,
        stance=None if judged.stance.decisive else judged.stance,
        dates=dates,
        authority=judged.authority,
        derived=True,
    )


def reopened(memory: MemoryState, undone: e.Outcome) -> datetime | None:
    """From when a memory has missed the evidence, if undoing an effect brings it back.

    Evidence from before a person backed it would be outranked, and is not worth a judge's time.
    """
    if not isinstance(undone, e.Superseded | e.Refuted) and undone.rule is not Rule.ONE_OF_SEVERAL:
        return None
    if any(said.moment > undone.moment for said in memory.sayings):
        return undone.at
    return max([undone.at, *(x.at for x in memory.decisions if isinstance(x, e.Kept | e.Restored))])


def answers(judged: e.Judged, policy: Policy) -> bool:
    """Whether a judgment says that the memory is so."""
    return dispose(judged.votes, policy) is Disposition.CONFIRMED and policy.asserted(judged.votes)


def upheld(memory: MemoryState) -> list[e.Judged]:
    """The judgments whose effect may rest on a retirement, and so on no later one that answers."""
    if not any(isinstance(decision, e.Retired) for decision in memory.decisions):
        return []
    keys = {x.key for x in memory.effects if x.rule in (Rule.UPHELD, Rule.ONE_OF_SEVERAL)}
    return [judged for judged in memory.judgments if judged.key in keys]


def _topics(memory: MemoryState, then: Standing, moment: Moment) -> frozenset[str | None]:
    return memory.topics(moment) - then.ended_topics if then.live else frozenset()


def _place(
    facts: Sequence[Given], said: Sequence[datetime], judged: e.Judged, policy: Policy
) -> Moment:
    """A decision covers what the person could see, so what was still pending comes after it."""
    moment = _within_its_day(said, judged)
    if judged.due or not (
        judged.unseen_by and judged.trusted and dispose(judged.votes, policy).against
    ):
        return moment
    later = _until_said_again(facts, bisect_right(facts, moment, key=lambda fact: fact.moment))
    return max([moment, *(x.moment for x in later if x.moment in judged.unseen_by)])


def _until_said_again(facts: Sequence[Given], start: int) -> list[Given]:
    following = (facts[number] for number in range(start, len(facts)))
    return list(takewhile(lambda fact: not isinstance(fact, e.Saying), following))


def _times_said(memory: MemoryState) -> list[datetime]:
    return sorted(said.at for said in memory.sayings)


def _within_its_day(said: Sequence[datetime], evidence: e.Observed | e.Judged) -> Moment:
    """Evidence with only a date may have come after anything that was said on that day."""
    if not evidence.whole_day:
        return evidence.moment
    that_day = said[bisect_right(said, evidence.at) : bisect_right(said, latest(evidence))]
    return Moment(that_day[-1], Tier.OBSERVATION.value) if that_day else evidence.moment


def _rule_together(
    memory: MemoryState,
    now: Standing,
    moment: Moment,
    judgments: Sequence[e.Judged],
    topics: frozenset[str | None],
    later: Sequence[Given],
    policy: Policy | None,
) -> list[Ruling]:
    """`later` is what people did after the evidence, before the memory was next said."""
    settled = [
        _settle(memory, now, moment, judged, later, policy or judged.policy)
        if judged.topic in topics or (judged.by_slot and topics)
        else Settlement(Action.NONE, Rule.NOT_LIVE)
        for judged in judgments
    ]
    retiring = [j for j, each in zip(judgments, settled, strict=True) if each.action.retires]
    ended = {x for judged in retiring for x in (topics if judged.by_slot else [judged.topic])}
    rulings = []
    for judged, settlement in zip(judgments, settled, strict=True):
        plans = settlement.action.retires and judged.due is not None
        claims = plans or settlement.action in (Action.SUPERSEDE, Action.DISPUTE, Action.PAUSE)
        claims |= _underbids(memory, judged, settlement)
        counted = evolve(judged, survivors=_surviving(judged, retiring, now))
        if settlement.action.retires and topics != ended and not counted.survivors:
            settlement = Settlement(Action.REVIEW, Rule.ONE_OF_SEVERAL)
        used = policy or judged.policy
        effect = _effect(counted, moment, settlement, judged.claim_id if claims else None, used)
        disposition = dispose(judged.votes, used)
        in_part = counted.survivors and disposition.falsifies
        rulings.append(
            Ruling(judged, Disposition.PARTIAL if in_part else disposition, settlement, effect)
        )
    return rulings


def _underbids(memory: MemoryState, judged: e.Judged, settlement: Settlement) -> bool:
    """A remembered claim that a higher memory withstood is no plain fact: the two are disputed."""
    withstood = settlement.rule in (Rule.AUTHORITY, Rule.FROZEN) and not judged.due
    remembered = judged.claim_id != claim_of(judged.observation_id, judged.span)
    second = judged.second_opinion and dispose(judged.second_opinion, judged.policy)
    lower = judged.authority < memory.origin.authority
    return withstood and remembered and lower and bool(second and second.falsifies)


def _surviving(
    judged: e.Judged, retiring: Sequence[e.Judged], now: Standing
) -> tuple[e.Survivor, ...]:
    """A clause must outlast all the evidence of its moment. An ended topic may lie in any."""
    spared = (x for x in judged.survivors if all(x in j.survivors for j in retiring if not j.due))
    return () if now.ended_topics else tuple(spared)


def _settle(
    memory: MemoryState,
    now: Standing,
    moment: Moment,
    judged: e.Judged,
    later: Sequence[Given],
    policy: Policy,
) -> Settlement:
    assert now.said is not None
    if judged.due:  # Until then the memory is true, so to back or freeze it says nothing of this.
        later = [fact for fact in later if fact.at >= judged.due]
    case = Case(
        disposition=dispose(judged.votes, policy),
        stance=judged.stance,
        second_opinion=dispose(judged.second_opinion, policy) if judged.second_opinion else None,
        trusted=judged.trusted,
        vouched=judged.vouched,
        frozen=(now.frozen and not judged.due) or any(isinstance(fact, e.Frozen) for fact in later),
        voice=judged.voice,
        readable=judged.votes.readable,
        echo=judged.echo,
        denies=judged.denies,
        simultaneous=unordered(now.said, judged),
        doubted=policy.doubted(judged.votes),
        outranked=memory.origin.authority > judged.authority,
    )
    settlement = settle(case)
    if case.disposition.against and judged.claim_id in partners(memory):
        return Settlement(Action.NONE, Rule.BOTH_TRUE)
    if judged.due and settlement.action is Action.DISPUTE:
        return Settlement(Action.NONE, Rule.NOT_A_REPORT)
    if judged.temporary and settlement.action.retires:
        return Settlement(Action.PAUSE, Rule.TEMPORARY)
    if _harms(settlement) and moment in judged.unseen_by:
        settlement = Settlement(Action.REVIEW, Rule.UNSEEN)
    elif settlement.action.retires and judged.observation_id in memory.held:
        settlement = Settlement(Action.REVIEW, Rule.UPGRADE)
    elif settlement.action is Action.DISPUTE and case.simultaneous and memory.origin.derived:
        # Two claims of one moment would each keep the other alive by disputing it.
        settlement = Settlement(Action.REVIEW, Rule.SIMULTANEOUS)
    elif settlement.action.retires and judged.by_slot:
        settlement = Settlement(Action.SUPERSEDE, Rule.SLOT)
    words = [fact for fact in later if isinstance(fact, e.Kept | e.Restored | e.Retired)]
    if any(not isinstance(word, e.Retired) for word in words):
        return Settlement(Action.NONE, Rule.OUTRANKED) if _harms(settlement) else settlement
    leaves = case.disposition is Disposition.SUPERSEDED or bool(judged.survivors)
    replaced = leaves and case.disposition.falsifies and case.trusted
    agreed = words and replaced and settlement.action is Action.REVIEW
    dismissed = (id for fact in later if isinstance(fact, e.Dismissed) for id in fact.evidence_ids)
    if agreed and judged.observation_id not in dismissed and not _answered(memory, moment, policy):
        gives_value = case.disposition is Disposition.SUPERSEDED
        return Settlement(Action.SUPERSEDE if gives_value else Action.REFUTE, Rule.UPHELD)
    return settlement


def _harms(settlement: Settlement) -> bool:
    return settlement.action.retires or settlement.action is Action.DISPUTE


def _answered(memory: MemoryState, moment: Moment, policy: Policy) -> bool:
    """Whether later evidence backed the memory, so that a retirement can't have meant this one."""
    return any(answers(other, policy) for other in memory.judgments if other.moment > moment)


def _effect(
    judged: e.Judged, moment: Moment, settlement: Settlement, claim_id: str | None, policy: Policy
) -> e.Outcome | None:
    if settlement.action is Action.NONE:
        return None
    if settlement.action.retires and (judged.due or judged.survivors):
        due = judged.due if settlement.rule is not Rule.UPHELD else None
        return e.Superseded(
            moment=moment,
            observation_id=judged.observation_id,
            topic=judged.topic,
            # Clauses aren't served ahead of their time, so a plan for a part leaves it to a person.
            rule=Rule.PARTIAL if due and judged.survivors else settlement.rule,
            claim_id=claim_id,
            due=due,
            survivor_ids=() if due else tuple(each.id for each in judged.survivors),
        )
    effect = _EFFECTS.get(settlement.action, e.Confirmed)(
        moment=moment,
        observation_id=judged.observation_id,
        topic=judged.topic,
        rule=settlement.rule,
        claim_id=claim_id,
    )
    if not isinstance(effect, e.Confirmed):
        return effect
    afresh = policy.asserted(judged.votes) and judged.stance is Stance.SETTLED and not judged.quotes
    return evolve(effect, asserted=afresh)
