"""Which effects follow from a memory's findings, whatever order they arrived in.

Each finding is put in its place in the memory's history, described as a `Case`, and settled.
"""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import datetime
from itertools import groupby, takewhile

from attrs import evolve, frozen

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState, ObservationState
from stilltrue.domain.rules import validity
from stilltrue.domain.rules.disposition import Disposition, Policy
from stilltrue.domain.rules.settlement import Action, Case, Rule, Settlement, settle
from stilltrue.domain.rules.validity import Given, Standing
from stilltrue.domain.sayings import claim_is_remembered, latest, unordered
from stilltrue.domain.values import Moment, Stance, Tier

_EVENTS: dict[Action, type[e.Outcome]] = {
    Action.CONFIRM: e.Confirmed,
    Action.REVIEW: e.SentToReview,
    Action.DISPUTE: e.Disputed,
    Action.PAUSE: e.Paused,
    Action.SUPERSEDE: e.Superseded,
    Action.REFUTE: e.Refuted,
}


@frozen
class Settled:
    """A finding, how it was settled, and the event that records that, unless nothing is done."""

    judged: e.Judged
    case: Case
    settlement: Settlement
    effect: e.Outcome | None


def changes(memory: MemoryState, policy: Policy | None = None) -> list[e.Undone | e.Outcome]:
    """The events that bring a memory's effects in line with its findings and decisions."""
    wanted = [each.effect for each in settle_all(memory, policy) if each.effect]
    keep, have = set(wanted), set(memory.effects)
    undone = [
        e.Undone(moment=old.moment, observation_id=old.observation_id, topic=old.topic)
        for old in memory.effects
        if old not in keep and memory.covers(old.at)
    ]
    return [*undone, *(effect for effect in wanted if effect not in have)]


def settle_all(memory: MemoryState, policy: Policy | None = None) -> list[Settled]:
    """Settle each finding in the order said. With a `policy`, any votes are held against that.

    The findings of one moment all meet the memory as it stood before any of them.
    """
    if policy:
        memory = evolve(memory, findings=tuple(each.under(policy) for each in memory.findings))
    findings = [judged for judged in memory.findings if memory.covers(judged.at)]
    if not findings:
        return []
    facts, said = validity.given(memory), _times_said(memory)
    moments, withdrawn = [fact.moment for fact in facts], validity.withdrawn(memory)
    placed = [(_place(facts, said, judged), judged) for judged in findings]
    placed.sort(key=lambda pair: (pair[0], validity.order(pair[1])))
    then, folded, settled = validity.outset(memory), 0, list[Settled]()
    for moment, pairs in groupby(placed, lambda pair: pair[0]):
        reached = bisect_right(moments, moment)
        for fact in facts[folded:reached]:
            then = validity.step(then, fact)
        then, folded = then.aged(moment.at), reached
        topics = frozenset() if withdrawn else _live_topics(memory, then, moment)
        scene = _Scene(memory, moment, then, topics, _until_said_again(facts, reached))
        together = _settle_together(scene, [judged for _, judged in pairs])
        effects = (validity.as_planned(memory, each.effect) for each in together if each.effect)
        for effect in sorted(filter(None, effects), key=validity.order):
            then = validity.step(then, effect)
        settled += together
    return settled


def open_topics(memory: MemoryState, observation: ObservationState) -> frozenset[str | None]:
    """The topics on which an observation could change the memory.

    A memory's own words are no news of it, unless their turn goes on and so may take them back.
    """
    origin = observation.origin
    if memory.id == origin.memory_id:
        if not origin.continued:
            return frozenset()
    elif memory.origin.observation_id == observation.id:
        return frozenset()
    if origin.slot and any(x.by_slot and x.key[0] == observation.id for x in memory.findings):
        return frozenset()
    moment = _within_its_day(_times_said(memory), origin)
    return _live_topics(memory, validity.standing_before(memory, moment), moment)


@frozen
class _Scene:
    """A memory as evidence at one moment meets it.

    `later` is what people did after that moment, until the memory was next said.
    """

    memory: MemoryState
    moment: Moment
    then: Standing
    topics: frozenset[str | None]
    later: Sequence[Given]


def _settle_together(scene: _Scene, findings: Sequence[e.Judged]) -> list[Settled]:
    """What each finding would retire by itself shows what of the memory is left by them all."""
    cases = [(judged, _case(scene, judged)) for judged in findings]
    retiring = [judged for judged, case in cases if settle(case).action.retires]
    ended = {x for each in retiring for x in (scene.topics if each.by_slot else [each.topic])}
    settled = []
    for judged, alone in cases:
        survivors = _survivor_ids(scene, judged, retiring)
        other_topics = ended != scene.topics and not survivors
        case = evolve(alone, in_part=bool(survivors), other_topics=other_topics)
        settlement = settle(case)
        effect = _effect(scene, judged, settlement, survivors)
        settled.append(Settled(judged, case, settlement, effect))
    return settled


def _case(scene: _Scene, judged: e.Judged) -> Case:
    memory, then, later = scene.memory, scene.then, scene.later
    if judged.due:
        # The memory is true until the change is due, so to back or freeze it before says nothing.
        later = [fact for fact in later if fact.at >= judged.due]
    backed = any(isinstance(fact, e.Kept | e.Restored) for fact in later)
    return Case(
        disposition=judged.disposition,
        second_opinion=judged.cross_check.disposition if judged.cross_check else None,
        certain=judged.certain,
        by_slot=judged.by_slot,
        readable=judged.opinion.readable,
        doubted=judged.opinion.doubted,
        taken_back=judged.taken_back,
        announced=judged.due is not None,
        temporary=judged.temporary,
        stance=judged.stance,
        trusted=judged.trusted,
        vouched=judged.vouched,
        voice=judged.voice,
        echo=judged.echo,
        denies=judged.denies,
        simultaneous=then.said is not None and unordered(then.said, judged),
        live=bool(scene.topics) if judged.by_slot else judged.topic in scene.topics,
        frozen=(then.frozen and not judged.due) or any(isinstance(x, e.Frozen) for x in later),
        outranked=memory.origin.authority > judged.authority,
        derived=memory.origin.derived,
        held=judged.observation_id in memory.held,
        both_true=judged.claim_id in validity.partners(memory),
        unseen=scene.moment in judged.unseen_by,
        backed=backed,
        agreed=not backed and _retired_over(scene, judged, later),
    )


def _retired_over(scene: _Scene, judged: e.Judged, later: Sequence[Given]) -> bool:
    """Whether a person's retirement can be taken to accept what this finding puts in its place."""
    if not any(isinstance(fact, e.Retired) for fact in later):
        return False
    leaves_something = judged.disposition is Disposition.SUPERSEDED or bool(judged.survivors)
    dismissed = (id for fact in later if isinstance(fact, e.Dismissed) for id in fact.evidence_ids)
    # If later evidence affirmed the memory, the person must have had another reason.
    affirmed = any(x.opinion.affirms for x in scene.memory.findings if x.moment > scene.moment)
    return leaves_something and judged.observation_id not in dismissed and not affirmed


def _survivor_ids(scene: _Scene, judged: e.Judged, retiring: Sequence[e.Judged]) -> tuple[str, ...]:
    """The clauses that this finding leaves true, and that no other of its moment retires."""
    if scene.then.ended_topics:
        return ()  # A topic has ended before, and nothing says which clause it was in.
    at_once = [other for other in retiring if not other.due]
    return tuple(x.id for x in judged.survivors if all(x in other.survivors for other in at_once))


def _effect(
    scene: _Scene, judged: e.Judged, settlement: Settlement, survivor_ids: tuple[str, ...]
) -> e.Outcome | None:
    """The event that records a settlement."""
    if settlement.action is Action.NONE:
        return None
    retires = settlement.action.retires
    # What was announced, or leaves a part true, gives way to something even with no new value.
    gives_way = retires and (judged.due or survivor_ids)
    due = judged.due if retires and settlement.rule is not Rule.UPHELD else None
    effect = (e.Superseded if gives_way else _EVENTS[settlement.action])(
        moment=scene.moment,
        observation_id=judged.observation_id,
        topic=judged.topic,
        rule=settlement.rule,
        claim_id=judged.claim_id if _names_its_claim(scene.memory, judged, settlement) else None,
        due=due,
        survivor_ids=survivor_ids if retires and not due else (),
    )
    if isinstance(effect, e.Confirmed):
        afresh = judged.opinion.asserts and judged.stance is Stance.SETTLED and not judged.quotes
        return evolve(effect, asserted=afresh)
    return effect


def _names_its_claim(memory: MemoryState, judged: e.Judged, settlement: Settlement) -> bool:
    """Whether the evidence's words become, or are tied to, a memory: a successor or a rival."""
    if settlement.action in (Action.DISPUTE, Action.PAUSE):
        return True
    if settlement.action.retires or settlement.rule is Rule.ONE_OF_SEVERAL:
        return judged.disposition is Disposition.SUPERSEDED or judged.due is not None
    # A remembered claim that a memory of higher authority withstood must not read as plain fact.
    withstood = settlement.rule in (Rule.AUTHORITY, Rule.FROZEN) and not judged.due
    lower = judged.authority < memory.origin.authority
    return withstood and lower and judged.seconded and claim_is_remembered(judged)


def _live_topics(memory: MemoryState, then: Standing, moment: Moment) -> frozenset[str | None]:
    return memory.topics(moment) - then.ended_topics if then.live else frozenset()


def _place(facts: Sequence[Given], said: Sequence[datetime], judged: e.Judged) -> Moment:
    """A decision covers what the person could see, so what was still pending comes after it."""
    moment = _within_its_day(said, judged)
    if judged.due or not (judged.unseen_by and judged.trusted and judged.disposition.against):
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
