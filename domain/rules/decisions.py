"""What a person may decide, when it counts, and which other memories it touches.

A decision on one side of a dispute is recorded on both, with one moment, so one undo reverses it.
To *back* a memory is to keep it or to restore it.
"""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.rules.settlement import Rule
from stilltrue.domain.rules.validity import Standing, standing
from stilltrue.domain.values import TICK, Moment, Stance, Tier

Decided = list[tuple[str, e.Choice | e.DecisionUndone]]
"""The event for each memory that a decision touches, by its id."""
Find = Callable[[str], MemoryState | None]
Verb = type[
    e.Kept | e.Retired | e.Restored | e.Frozen | e.Unfrozen | e.Pinned | e.Unpinned | e.Forgotten
]


def allowed(verb: Verb, memory: MemoryState, now: Standing) -> Verb:
    """The kind of event to record for what a person asks. Raises if the memory's state forbids it.

    That is `verb` itself, except that keeping the loser of a dispute is recorded as restoring it.
    """
    _refuse_if(memory, memory.erased, "was erased")
    _refuse_if(memory, not memory.sayings, "was retracted; remember it again instead")
    if verb is e.Kept and not now.live and _winners(memory):
        return e.Restored
    if verb is e.Restored:
        _refuse_if(memory, now.live, "is not retired")
    elif verb is e.Unfrozen:
        _refuse_if(memory, not now.frozen, "is not frozen")
    elif verb not in (e.Forgotten, e.Unpinned):
        _refuse_if(memory, not now.live, f"is {now.status}; restore it first")
    return verb


def outdates(event: e.Event, undoing: e.Choice | None = None) -> bool:
    """Whether a person who hadn't seen this event must look again before they decide.

    Queueing, questions and findings don't count, since only an effect changes what the person saw.
    Nor does a link that was caused by the very decision that they are `undoing`.
    """
    if isinstance(event, e.Queued | e.CaughtUp | e.Judged | e.Asked):
        return False
    if undoing and isinstance(event, e.Linked):
        return event.observation_id != undoing.observation_id
    return True


def as_it_was(now: MemoryState, then: MemoryState, undoing: e.Choice) -> bool:
    """Whether all that would outdate an undo has itself been undone since the person looked."""

    def what_counts(memory: MemoryState) -> tuple[object, ...]:
        links = {link for link in memory.links if outdates(link, undoing)}
        said = memory.sayings, memory.removals, memory.absences, memory.erasure
        return memory.decisions, set(memory.effects), links, memory.reschedulings, said

    return what_counts(now) == what_counts(then)


def moment_of(now: datetime, memories: Iterable[MemoryState]) -> Moment:
    """The moment to record for a decision on these memories that is made `now`.

    Another machine's clock may run ahead of ours. The decision must still sort after all that the
    person saw, so it is moved to just after the latest such event.
    """
    known = (
        event.at + TICK
        for each in memories
        for event in (*each.sayings, *each.findings, *each.decisions, *each.removals)
    )
    return Moment(max([now, *known]), Tier.DECISION.value)


def keep(memory: MemoryState, rivals: list[MemoryState], moment: Moment, *, both: bool) -> Decided:
    """The memory is true, so its rivals end; or with `both`, they never conflicted."""
    _refuse_if(memory, both and not rivals, "is in no dispute, so there is no other to keep")
    ids = [memory.id, *(rival.id for rival in rivals)]
    decided: Decided = [(memory.id, e.Kept(moment=moment, others=tuple(ids[1:]), both=both))]
    for rival in rivals:
        others = tuple(id for id in ids if id != rival.id)
        newer = memory.first.moment > rival.first.moment
        event: e.Choice = (
            e.Reconciled(moment=moment, others=others, rival_id=memory.id)
            if both
            else e.Overruled(moment=moment, others=others, rival_id=memory.id, replaced=newer)
        )
        decided.append((rival.id, event))
    return decided


def forget(memory: MemoryState, moment: Moment) -> Decided:
    """Forget a memory, and any clauses of it that are served in its place, which are its words."""
    ids = dict.fromkeys([memory.id, *(id for x in memory.effects for id in x.survivor_ids)])
    return [(id, e.Forgotten(moment=moment, others=tuple(x for x in ids if x != id))) for id in ids]


def unpin(ids: list[str], moment: Moment) -> Decided:
    """One decision, on all the memories that a pin is lifted from."""
    return [(id, e.Unpinned(moment=moment, others=tuple(x for x in ids if x != id))) for id in ids]


def contradictors(memory: MemoryState, now: Standing, find: Find) -> list[MemoryState]:
    """The live memories whose words sent this one to review, with a second opinion agreeing."""
    keys = {review.key for review in now.reviews if isinstance(review, e.SentToReview)}
    claim_ids = dict.fromkeys(
        judged.claim_id
        for judged in memory.findings
        if judged.key in keys and judged.seconded and not (judged.due or judged.taken_back)
    )
    return [claim for claim in map(find, claim_ids) if claim and standing(claim).live]


def unheard_since(verb: Verb, memory: MemoryState, now: Standing) -> datetime | None:
    """From when other memories may not have been compared with one that is kept or restored now.

    A retired memory was compared with nothing after its retirement. A retracted one lost all its
    findings, so for that it is the beginning of time. `None` means that nothing was missed.
    """
    if verb is e.Restored:
        return now.closed_at
    retracted = verb is e.Kept and any(review.rule is Rule.RETRACTED for review in now.reviews)
    return datetime.min.replace(tzinfo=UTC) if retracted else None


def as_evidence(memory: MemoryState, decided: Moment) -> e.Observed:
    """The event that stores a kept or restored memory as evidence against other memories.

    It is hedged, so that it can dispute another memory but never retire it.
    """
    moment = Moment(decided.at + TICK, Tier.MEMORY.value)
    return e.Observed(moment=moment, memory_id=memory.id, stance=Stance.HEDGED)


def enders(memory: MemoryState, find: Find) -> list[MemoryState]:
    """The memories that ended this one, those that ended them, and so on."""
    found = {memory.id: memory}
    pending = [memory]
    while pending:
        ended = pending.pop()
        for id in [*_retiring_claims(ended), *_winners(ended)]:
            if id not in found and (ender := find(id)):
                found[id] = ender
                pending.append(ender)
    del found[memory.id]
    return list(found.values())


def challenge(memory_id: str, before: list[MemoryState], find: Find, moment: Moment) -> Decided:
    """The disputes that keeping or restoring a memory opens, with what ended or contradicted it.

    `before` is those memories as they were before the decision, and `find` gives them as they are
    after it. One that was cut from evidence is withdrawn by the decision, so if all were, there is
    no dispute. If any is still live, the dispute is with all that were live before or are now.
    """
    still_live = {x.id for x in before if (now := find(x.id)) and standing(now).live}
    if not still_live:
        return []
    rivals = tuple(x.id for x in before if x.id in still_live or standing(x).live)
    decided: Decided = [(memory_id, e.Challenged(moment=moment, others=rivals, rival_ids=rivals))]
    for id in rivals:
        others = (memory_id, *(other for other in rivals if other != id))
        decided.append((id, e.Challenged(moment=moment, others=others, rival_ids=(memory_id,))))
    return decided


def undo(memory: MemoryState, now: datetime) -> Decided:
    """Take back the memory's latest decision, wherever it was recorded."""
    _refuse_if(memory, memory.erased, "was erased")
    _refuse_if(memory, not memory.decisions, "has no decision to undo")
    last = memory.decisions[-1].moment
    undone = e.DecisionUndone(moment=moment_of(now, [memory]), decided=last)
    others = (id for each in memory.decisions if each.moment == last for id in each.others)
    return [(id, undone) for id in dict.fromkeys((memory.id, *others))]


def unseen_by(memory: MemoryState, stored_at: datetime) -> tuple[Moment, ...]:
    """When a person kept or restored the memory after some evidence was stored at `stored_at`.

    That evidence is only being read now, so they can't have seen its finding.
    """
    backings = (x for x in memory.decisions if isinstance(x, e.Kept | e.Restored))
    return tuple(decision.moment for decision in backings if decision.at > stored_at)


def _retiring_claims(memory: MemoryState) -> list[str]:
    """The `claim_id` of each finding that has retired the memory since it was last said."""
    last_said = max((said.moment for said in memory.sayings), default=memory.origin.moment)
    keys = {
        effect.key
        for effect in memory.effects
        if isinstance(effect, e.Superseded | e.Refuted) and effect.moment >= last_said
    }
    return [judged.claim_id for judged in memory.findings if judged.key in keys]


def _winners(memory: MemoryState) -> list[str]:
    """The rivals that a person kept over this memory, since it was last said, kept or restored."""
    backed = [*memory.sayings, *(x for x in memory.decisions if isinstance(x, e.Kept | e.Restored))]
    last = max((event.moment for event in backed), default=memory.origin.moment)
    return [x.rival_id for x in memory.decisions if isinstance(x, e.Overruled) and x.moment > last]


def _refuse_if(memory: MemoryState, wrong: bool, objection: str) -> None:
    if wrong:
        raise InvalidInput(f"The memory {memory.id[:8]} {objection}.")
