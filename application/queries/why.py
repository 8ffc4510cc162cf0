"""A memory's history in plain words."""

from datetime import datetime
from functools import partial

from attrs import evolve, frozen

from stilltrue.application.backlog import flag_unchecked
from stilltrue.application.metadata import Where
from stilltrue.application.ports.storage import Entry
from stilltrue.application.queries.memories import cleared, seen_at
from stilltrue.application.queries.passages import with_neighbours
from stilltrue.application.queries.reasons import REASONS
from stilltrue.application.queries.surroundings import Surroundings
from stilltrue.application.queries.view import forgotten, quotable, stale_part
from stilltrue.application.results import Claim, Evidence, Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.opinions import DissentReason
from stilltrue.domain.rules.disposition import Disposition, Policy, Votes
from stilltrue.domain.rules.effects import settle_all
from stilltrue.domain.rules.settlement import Rule
from stilltrue.domain.values import Stance


@frozen(kw_only=True)
class Step:
    """One event of a memory. A `Judged` step has the finding, and a decision has who and why.

    `judge` is who found it. If there was a `dissent`, it stands in for the second opinion.
    """

    event: str
    version: int
    summary: str
    recorded_at: datetime
    at: datetime | None = None
    evidence: Evidence | None = None
    stance: Stance | None = None
    votes: Votes | None = None
    disposition: Disposition | None = None
    second_opinion: Votes | None = None
    second_disposition: Disposition | None = None
    dissent: DissentReason | None = None
    judge: str | None = None
    policy: Policy | None = None
    rule: Rule | None = None
    stale_part: str | None = None
    other: Claim | None = None
    by: str | None = None
    why: str | None = None


@frozen(kw_only=True)
class Explanation:
    """A memory with its passage, its steps as they were recorded, and its chain of successors."""

    memory: Memory
    steps: tuple[Step, ...]
    successors: tuple[Memory, ...]


_SUMMARIES: dict[type[e.Event], str] = {
    e.Repeated: "Said again",
    e.Unsaid: "One saying of it was retracted",
    e.Unlinked: "Its link to another memory was withdrawn",
    e.Disregarded: "An observation about it was retracted",
    e.Confirmed: "Confirmed",
    e.Noted: "Noted",
    e.Disputed: "Disputed",
    e.SentToReview: "Sent to review",
    e.Paused: "Paused",
    e.Superseded: "Superseded",
    e.Refuted: "Refuted",
    e.Undone: "What the evidence of this date did was undone",
    e.Kept: "Kept",
    e.Retired: "Retired",
    e.Restored: "Restored",
    e.Frozen: "Frozen",
    e.Unfrozen: "Unfrozen",
    e.Pinned: "Pinned",
    e.Unpinned: "Unpinned",
    e.Forgotten: "Forgotten",
    e.Dismissed: "Evidence against it was dismissed",
    e.Reread: "The evidence against it was read again",
    e.Asked: "Asked about in a chat",
    e.DecisionUndone: "The last decision was undone",
    e.Expired: "Expired: its sentence is gone from its document",
    e.Overruled: "Ended when its rival was kept",
    e.Reconciled: "Found true beside its rival",
    e.Challenged: "Put in dispute",
    e.Absent: "Its host no longer lists it",
    e.Returned: "Its host lists it again",
    e.WrittenBack: "Written back to its host",
    e.TakenOut: "Taken out of its host",
    e.Withheld: "Kept hidden in its host",
    e.Rescheduled: "The change that was announced for it was moved, doubted or called off",
    e.Held: "Held back from a retirement that an upgrade would have made",
    e.Queued: "Queued for a check against stored observations",
    e.CaughtUp: "Checked against stored observations",
    e.ContextErased: "Its context was erased",
    e.Erased: "Its text was erased",
}


def explain(work: UnitOfWork, id: str, *, reveal: bool) -> Explanation:
    """Tell a memory's story. `reveal` shows untrusted and forgotten text."""
    state = work.history(work.resolve(id))
    rules = {each.judged: each.settlement.rule for each in settle_all(state) if not each.effect}
    chain = {state.id: seen_at(work, [state.id], None, reveal=reveal)[0]}
    next_id = chain[state.id].successor_id
    while next_id and next_id not in chain:
        chain[next_id] = seen_at(work, [next_id], None, reveal=reveal)[0]
        next_id = chain[next_id].successor_id
    steps = (_step(work, state, entry, rules, reveal) for entry in work.entries(state.id))
    shown = [each if reveal else cleared(work, each) for each in chain.values()]
    memory, *successors = flag_unchecked(work, shown, None)
    # The words around a memory that was forgotten or erased may give it away.
    if not (memory.erased or forgotten(work, memory.id)):
        memory = with_neighbours(work, memory, Surroundings(work, None, Where({})))
    return Explanation(memory=memory, steps=tuple(steps), successors=tuple(successors))


def _step(
    work: UnitOfWork, memory: MemoryState, entry: Entry, idle: dict[e.Judged, Rule], reveal: bool
) -> Step:
    """Describe one event of a memory. `idle` has the rule for each finding that had no effect."""
    event = entry.event
    step = Step(
        event=type(event).__name__,
        version=entry.version,
        summary=_SUMMARIES.get(type(event), ""),
        recorded_at=entry.recorded_at,
        at=event.at if isinstance(event, e.Dated) else None,
    )
    source = work.text(memory.id, "source", entry.version) or "(erased)"
    claim = partial(_claim, work, reveal)
    match event:
        case e.Remembered():
            if event.part_of:
                verb = "What stayed true of a memory"
            else:
                verb = "Taken from an observation" if event.derived else "Remembered"
            return evolve(step, summary=f"{verb} from {source}", stance=memory.own_stance)
        case e.Repeated():
            return evolve(step, summary=f"{step.summary}, from {source}")
        case e.Linked():
            if event.planned:
                summary = "Pauses another memory, or is to replace it"
            else:
                summary = "Disputes another memory" if event.disputes else "Replaced another memory"
            return evolve(step, summary=summary, other=claim(event.predecessor_id))
        case e.Unlinked():
            return evolve(step, other=claim(event.link.predecessor_id))
        case e.Judged():
            step = evolve(step, stale_part=stale_part(work.text(memory.id), event))
            seen = quotable(work, event, reveal=reveal)
            if not reveal:
                seen = Surroundings(work, None, Where({})).cleared_evidence(seen)
            return _judged(step, event, seen, idle.get(event))
        case e.Effect():
            summary = f"{step.summary}: {REASONS[event.rule]}"
            if isinstance(event, e.Confirmed) and not event.asserted:
                summary = f"Unchanged: {REASONS[event.rule]}"
            elif event.due:
                summary = f"To be superseded on {event.due:%Y-%m-%d}, as announced"
            elif event.survivor_ids:
                summary = f"Superseded in part, and the rest is still served: {REASONS[event.rule]}"
            other = claim(event.claim_id) if event.claim_id else None
            return evolve(step, summary=summary, rule=event.rule, other=other)
        case e.Flagged():
            return evolve(step, summary=f"Sent to review: {REASONS[event.rule]}", rule=event.rule)
        case e.Decision():
            by, why = (work.text(memory.id, slot, entry.version) or None for slot in ("by", "why"))
            summary = f"{step.summary} by {by}" if by else step.summary
            other = claim(event.others[0]) if event.others else None
            return evolve(step, summary=summary, by=by, why=why, other=other)
    return step


def _judged(step: Step, judged: e.Judged, seen: Evidence, idle: Rule | None) -> Step:
    disposition, second = judged.disposition, judged.other_opinion
    alone = f", and left alone: {REASONS[idle]}" if idle else ""
    if judged.by_slot:
        return evolve(step, summary=f"Its slot got a new value{alone}", evidence=seen, rule=idle)
    return evolve(
        step,
        summary=f"Judged {disposition}{alone}",
        evidence=seen,
        stance=judged.stance,
        votes=judged.votes,
        disposition=disposition,
        second_opinion=second.votes if second else None,
        second_disposition=second.disposition if second else None,
        dissent=judged.dissent.reason if judged.dissent else None,
        judge=judged.found_by,
        policy=judged.policy,
        rule=idle,
    )


def _claim(work: UnitOfWork, reveal: bool, id: str) -> Claim:
    unwanted = any(isinstance(x, e.Forgotten) for x in work.memory(id).decisions)
    hidden = unwanted and not reveal and forgotten(work, id)
    return Claim(id=id, text="" if hidden else work.text(id))
