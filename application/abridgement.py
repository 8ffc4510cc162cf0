"""Shortens a long record for its snapshot, so that a late event costs what an early one did.

The events before some recent time are replaced by a checkpoint: how the memory stood then. Only the
few of them that rules or views still look up are kept. From that time on, every rule gives the same
for the abridged record as for the whole. Only the unit of work has to know the difference.
"""

from collections.abc import Iterator
from datetime import UTC, datetime
from heapq import nlargest

from attrs import evolve

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import Checkpoint, MemoryState
from stilltrue.domain.dates import due_in
from stilltrue.domain.rules.settlement import Rule
from stilltrue.domain.rules.validity import Standing, folded_before, latest_notes, withdrawn
from stilltrue.domain.sayings import claim_is_remembered, latest
from stilltrue.domain.values import TICK

LONG = 16
"""A record of no more events than this is left whole."""
RECENT = 3
"""How many of a record's latest distinct times keep all their events in its snapshot.

Evidence that comes a little late can then be settled without loading the whole record.
"""
NOTES = 4
"""How many older notes a snapshot keeps: those that are shown, and spares for any that can't be."""

_FOR_EVER = datetime.max.replace(tzinfo=UTC)


def abridged(memory: MemoryState) -> MemoryState | None:
    """A short form of a long record, with a checkpoint in place of most of its older events.

    It is `None` if the memory has too few events to need one, or is erased or withdrawn.
    """
    if memory.version <= LONG or memory.erased or withdrawn(memory):
        return None
    since = _horizon(memory)
    then = folded_before(memory, since)
    sayings = {said.number for said in _sayings_in_use(memory, then, since)}
    keys = {effect.key for effect in _effects_in_use(memory, then)}
    keys |= {x.key for x in latest_notes(memory, min(then.open_notes, NOTES), since - TICK)}
    restated = {
        x.claim_id for x in memory.restatements() if x.at < since and claim_is_remembered(x)
    }
    earlier = memory.checkpoint.restated_by if memory.checkpoint else frozenset()
    # A plan keeps every link, since what becomes of it is passed on to each memory before it.
    links = set(memory.links if due_in(memory.origin.dates) else memory.chief_links(since - TICK))
    return evolve(
        memory,
        checkpoint=Checkpoint(since, then, earlier | restated),
        sayings=tuple(x for x in memory.sayings if x.at >= since or x.number in sayings),
        findings=tuple(x for x in memory.findings if x.at >= since or x.key in keys),
        effects=tuple(x for x in memory.effects if x.at >= since or x.key in keys),
        links=tuple(x for x in memory.links if x.at >= since or x in links),
    )


def reaches_back(memory: MemoryState, event: e.Event) -> bool:
    """Whether a new event could change what came before an abridged record's checkpoint."""
    match event:
        case e.Queued() | e.CaughtUp() | e.Asked():
            return False
        case e.Judged() if event.opinion.affirms and _upheld(memory):
            return True
        case e.Saying() | e.Evidenced():
            return not memory.covers(event.at)
        case e.Linked() as link:
            return memory.origin.derived or not memory.covers(link.at)
        case e.Unlinked(link=link):
            return reaches_back(memory, link)
    return True


def _horizon(memory: MemoryState) -> datetime:
    """The time before which the record is replaced by a checkpoint.

    It starts at the earliest of the record's last `RECENT` times, and only moves later. It passes
    every decision, since a decision changes what the evidence before it did. It passes the whole of
    a day if an event has that date but no time, since such an event has no order within its day.
    """
    said: list[e.Saying | e.Judged] = [*memory.sayings, *memory.findings]
    since = min(nlargest(RECENT, {each.at for each in said}))
    for decision in memory.decisions:
        since = max(since, decision.at + TICK)
    if memory.checkpoint:
        since = max(since, memory.checkpoint.since)
    for start, end in sorted({(each.at, latest(each)) for each in said if each.whole_day}):
        if start < since <= end:
            since = end + TICK
    return since


def _sayings_in_use(memory: MemoryState, then: Standing, since: datetime) -> Iterator[e.Saying]:
    """The old sayings that are still looked up.

    They are the first, the latest, the one that expires last, one that announces a change, and the
    latest of each item of a host.
    """
    past = [said for said in memory.sayings if said.at < since]
    yield from filter(None, [memory.first, then.said])
    yield from nlargest(1, past, key=lambda said: said.expires_at or _FOR_EVER)
    yield from [said for said in past if due_in(said.dates)][:1]
    yield from {said.item: said for said in past}.values()


def _effects_in_use(memory: MemoryState, then: Standing) -> Iterator[e.Evidenced]:
    """The old effects that are still shown with the memory, or that tie it to another memory."""
    yield from (review for review in then.reviews if isinstance(review, e.SentToReview))
    yield from _upheld(memory)
    for effect in memory.effects:
        closes = isinstance(effect, e.Superseded | e.Refuted)
        still_closes = closes and (then.said is None or effect.moment >= then.said.moment)
        confirms = isinstance(effect, e.Confirmed) and effect.at == then.confirmed_at
        if still_closes or confirms or effect.due or effect.survivor_ids or _contests(effect):
            yield effect


def _contests(effect: e.Outcome) -> bool:
    return isinstance(effect, e.Disputed | e.SentToReview) and effect.claim_id is not None


def _upheld(memory: MemoryState) -> list[e.Judged]:
    """The findings whose new value a person may have accepted, by retiring the memory.

    Later evidence that affirms the memory changes how those are settled, however old they are.
    """
    if not any(isinstance(decision, e.Retired) for decision in memory.decisions):
        return []
    keys = {x.key for x in memory.effects if x.rule in (Rule.UPHELD, Rule.ONE_OF_SEVERAL)}
    return [judged for judged in memory.findings if judged.key in keys]
