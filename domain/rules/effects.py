"""Which effects follow from a memory's findings, whatever order they arrived in.

Each finding is put in its place in the memory's history, described as a `Case`, and settled.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from itertools import takewhile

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
    Action.NOTE: e.Noted,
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
    still_wanted, recorded = set(wanted), set(memory.effects)
    undone = [
        e.Undone(moment=old.moment, observation_id=old.observation_id, topic=old.topic)
        for old in memory.effects
        if old not in still_wanted and memory.covers(old.at)
    ]
    missing = [effect for effect in wanted if effect not in recorded]
    return [*undone, *missing]


def settle_all(memory: MemoryState, policy: Policy | None = None) -> list[Settled]:
    """Settle each finding in the order said. With a `policy`, any votes are held against that.

    The findings of one moment all meet the memory as it stood before any of them.
    """
    if policy:
        memory = evolve(memory, findings=tuple(each.under(policy) for each in memory.findings))
    findings = [judged for judged in memory.findings if memory.covers(judged.at)]
    if not findings:
        return []
    given = validity.given(memory)
    withdrawn = validity.withdrawn(memory)
    settled: list[Settled] = []
    then = validity.outset(memory)
    folded = 0  # How many of the given events `then` includes.
    for moment, of_this_moment in _by_moment(memory, given, findings):
        reached = _count_up_to(given, moment)
        for event in given[folded:reached]:
            then = validity.step(then, event)
        folded = reached
        then = then.aged(moment.at)

        topics = frozenset() if withdrawn else _live_topics(memory, then, moment)
        scene = _Scene(memory, moment, then, topics, _until_said_again(given, reached))
        together = _settle_together(scene, of_this_moment)
        settled += together

        effects = (validity.as_planned(memory, each.effect) for each in together if each.effect)
        for effect in sorted(filter(None, effects), key=validity.order):
            then = validity.step(then, effect)
    return settled


def open_topics(memory: MemoryState, observation: ObservationState) -> frozenset[str | None]:
    """The topics on which an observation could change the memory: those still live at its time.

    See `MemoryState.topics`. There are none if the observation is the memory's own words, unless
    their turn goes on and so may take them back.
    """
    origin = observation.origin
    if memory.id == origin.memory_id:
        if not origin.continued:
            return frozenset()
    elif memory.origin.observation_id == observation.id:
        return frozenset()
    # The observation is a newer value in this memory's slot, and that finding is on record already.
    # It is certain and covers every topic, so a reader has nothing to add.
    by_slot = (judged.observation_id for judged in memory.findings if judged.by_slot)
    if origin.slot and observation.id in by_slot:
        return frozenset()
    moment = _within_its_day(_times_said(memory), origin)
    return _live_topics(memory, validity.standing_before(memory, moment), moment)


@frozen
class _Scene:
    """The state of a memory at the moment of some evidence.

    `then` is its standing just before that evidence, and `topics` the topics that were live.
    `later` is the decisions and removals after that moment, until the memory was next said.
    """

    memory: MemoryState
    moment: Moment
    then: Standing
    topics: frozenset[str | None]
    later: Sequence[Given]


def _settle_together(scene: _Scene, findings: Sequence[e.Judged]) -> list[Settled]:
    """Settle the findings of one moment, each knowing what the others leave of the memory.

    Each is first settled alone, to learn which topics and clauses end. If some topic is left, and
    no clause can be served for it, the table then asks for a review instead of a retirement.
    """
    cases = [(judged, _case(scene, judged)) for judged in findings]
    retiring = [judged for judged, case in cases if settle(case).action.retires]
    ended: set[str | None] = set()
    for judged in retiring:
        ended.update(scene.topics if judged.by_slot else [judged.topic])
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
    """Make the `Case` that `settle` decides on, as if no other finding shared this one's moment."""
    memory, then, later = scene.memory, scene.then, scene.later
    if judged.due:
        # The memory is true until the change is due. So a person who keeps or freezes it before
        # that day has not rejected the change.
        later = [event for event in later if event.at >= judged.due]
    backed = any(isinstance(event, e.Kept | e.Restored) for event in later)
    frozen_later = any(isinstance(event, e.Frozen) for event in later)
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
        answers=judged.answers,
        simultaneous=then.said is not None and unordered(then.said, judged),
        live=bool(scene.topics) if judged.by_slot else judged.topic in scene.topics,
        # For an announced change, `validity` looks at the freeze on the day that it falls due.
        frozen=(then.frozen and not judged.due) or frozen_later,
        outranked=memory.origin.authority > judged.authority,
        derived=memory.origin.derived,
        held=judged.observation_id in memory.held,
        both_true=judged.claim_id in validity.partners(memory),
        unseen=scene.moment in judged.unseen_by,
        backed=backed,
        agreed=not backed and _retired_over(scene, judged, later),
    )


def _retired_over(scene: _Scene, judged: e.Judged, later: Sequence[Given]) -> bool:
    """Whether a person later retired the memory, and can be taken to agree with this finding.

    Say "I moved to Oslo" only sent "I live in Rome" to review, and a person then retired that. The
    new address should be served, just as if the finding had retired the old one.
    """
    if not any(isinstance(event, e.Retired) for event in later):
        return False
    leaves_something = judged.disposition is Disposition.SUPERSEDED or bool(judged.survivors)
    dismissed = any(
        isinstance(event, e.Dismissed) and judged.observation_id in event.evidence_ids
        for event in later
    )
    # If later evidence affirmed the memory, the person must have had another reason.
    affirmed = any(x.opinion.affirms for x in scene.memory.findings if x.moment > scene.moment)
    return leaves_something and not dismissed and not affirmed


def _survivor_ids(scene: _Scene, judged: e.Judged, retiring: Sequence[e.Judged]) -> tuple[str, ...]:
    """The clauses that this finding leaves true, and that no other of its moment retires."""
    if scene.then.ended_topics:
        # Earlier evidence made one of the memory's topics stale, and we don't know which clause
        # holds that topic. Any clause might, so none is safe to serve as still true.
        return ()
    at_once = [other for other in retiring if not other.due]
    return tuple(x.id for x in judged.survivors if all(x in other.survivors for other in at_once))


def _effect(
    scene: _Scene, judged: e.Judged, settlement: Settlement, survivor_ids: tuple[str, ...]
) -> e.Outcome | None:
    """The event that records a settlement."""
    if settlement.action is Action.NONE:
        return None
    retires = settlement.action.retires
    event_type = _EVENTS[settlement.action]
    if retires and (judged.due or survivor_ids):
        # The plan or the clauses that stay true take the memory's place, so it is superseded even
        # where the evidence gave no new value.
        event_type = e.Superseded
    # A person who agreed with the change has retired the memory already, so nothing waits.
    due = judged.due if retires and settlement.rule is not Rule.UPHELD else None
    effect = event_type(
        moment=scene.moment,
        observation_id=judged.observation_id,
        topic=judged.topic,
        rule=settlement.rule,
        claim_id=judged.claim_id if _names_its_claim(scene.memory, judged, settlement) else None,
        due=due,
        survivor_ids=survivor_ids if retires and not due else (),
    )
    if isinstance(effect, e.Confirmed):
        quotes = judged.quotes and not judged.answers
        afresh = judged.opinion.asserts and judged.stance is Stance.SETTLED and not quotes
        # A second reading ends the review that its own evidence caused, and no other.
        return evolve(effect, asserted=afresh and not judged.reread)
    return effect


def _names_its_claim(memory: MemoryState, judged: e.Judged, settlement: Settlement) -> bool:
    """Whether the evidence's words become, or are tied to, a memory: a successor or a rival."""
    if settlement.action in (Action.DISPUTE, Action.PAUSE):
        return True
    if settlement.action.retires or settlement.rule is Rule.ONE_OF_SEVERAL:
        return judged.disposition is Disposition.SUPERSEDED or judged.due is not None
    # The evidence may be a memory itself, which lost to this one's higher authority. It stays live,
    # so it is put in dispute with this one, or it would be served as plain fact.
    withstood = settlement.rule in (Rule.AUTHORITY, Rule.FROZEN) and not judged.due
    lower = judged.authority < memory.origin.authority
    return withstood and lower and judged.seconded and claim_is_remembered(judged)


def _live_topics(memory: MemoryState, then: Standing, moment: Moment) -> frozenset[str | None]:
    return memory.topics(moment) - then.ended_topics if then.live else frozenset()


def _by_moment(
    memory: MemoryState, given: Sequence[Given], findings: Sequence[e.Judged]
) -> list[tuple[Moment, list[e.Judged]]]:
    """The findings, grouped by the moment at which each counts, earliest first."""
    times_said = _times_said(memory)
    groups: defaultdict[Moment, list[e.Judged]] = defaultdict(list)
    for judged in sorted(findings, key=validity.order):
        groups[_counts_at(given, times_said, judged)].append(judged)
    return sorted(groups.items())


def _counts_at(given: Sequence[Given], times_said: Sequence[datetime], judged: e.Judged) -> Moment:
    """The moment at which a finding counts, which is usually when its evidence was said.

    A person may have kept the memory while evidence against it still waited to be read. They never
    saw that evidence, so it counts just after their decision, which would otherwise cancel it.
    """
    moment = _within_its_day(times_said, judged)
    if judged.due or not (judged.unseen_by and judged.trusted and judged.disposition.against):
        return moment
    later = _until_said_again(given, _count_up_to(given, moment))
    return max([moment, *(x.moment for x in later if x.moment in judged.unseen_by)])


def _count_up_to(given: Sequence[Given], moment: Moment) -> int:
    """How many of these sorted events are at or before the moment."""
    return bisect_right(given, moment, key=lambda event: event.moment)


def _until_said_again(given: Sequence[Given], start: int) -> list[Given]:
    """The events from index `start` up to the next saying."""
    # Not a slice, which would copy the rest of a long record for each finding.
    following = (given[index] for index in range(start, len(given)))
    return list(takewhile(lambda event: not isinstance(event, e.Saying), following))


def _times_said(memory: MemoryState) -> list[datetime]:
    return sorted(said.at for said in memory.sayings)


def _within_its_day(times_said: Sequence[datetime], evidence: e.Observed | e.Judged) -> Moment:
    """The evidence's moment. If it has only a date, just after the last saying of that day.

    Such evidence is stored at midnight, but may have been said at any time of the day. Left there,
    it would miss a memory that was said at noon.
    """
    if not evidence.whole_day:
        return evidence.moment
    first = bisect_right(times_said, evidence.at)
    end = bisect_right(times_said, latest(evidence))
    that_day = times_said[first:end]
    return Moment(that_day[-1], Tier.OBSERVATION.value) if that_day else evidence.moment
