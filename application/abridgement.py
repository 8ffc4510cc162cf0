"""What of a long record can still matter, so that a late event costs what an early one did.

An abridged record has a checkpoint in place of its past. From that time on, every other rule gives
for it just what it gives for the whole. Nothing here changes what is believed.
"""

from collections.abc import Iterator
from datetime import UTC, datetime
from heapq import nlargest

from attrs import evolve

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import Checkpoint, MemoryState
from stilltrue.domain.dates import due_in
from stilltrue.domain.rules.settlement import Rule
from stilltrue.domain.rules.validity import Standing, folded_before, withdrawn
from stilltrue.domain.sayings import claim_is_remembered, latest
from stilltrue.domain.values import TICK

LONG = 16
"""A record of no more events than this is left whole."""
RECENT = 3
"""So many of its latest times stay open, for evidence that comes a little late."""

_FOR_EVER = datetime.max.replace(tzinfo=UTC)


def abridged(memory: MemoryState) -> MemoryState | None:
    """The record, less what can't matter from a recent time on. `None` if it is left whole."""
    if memory.version <= LONG or memory.erased or withdrawn(memory):
        return None
    since = _horizon(memory)
    then = folded_before(memory, since)
    sayings = {said.number for said in _sayings_in_use(memory, then, since)}
    keys = {effect.key for effect in _effects_in_use(memory, then)}
    restated = {
        x.claim_id for x in memory.restatements() if x.at < since and claim_is_remembered(x)
    }
    earlier = memory.checkpoint.restated_by if memory.checkpoint else frozenset()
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
    """Whether an event could change what came before the checkpoint, so that it needs the whole."""
    match event:
        case e.Queued() | e.CaughtUp():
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

    It is after every decision, since a decision changes what the evidence before it did. It never
    falls inside a day that something was dated by alone, since that has no order within the day.
    """
    said: list[e.Saying | e.Judged] = [*memory.sayings, *memory.findings]
    bounds = [nlargest(RECENT, {each.at for each in said})[-1]]
    bounds += (decision.at + TICK for decision in memory.decisions)
    bounds += [memory.checkpoint.since] if memory.checkpoint else []
    since = max(bounds)
    for start, end in sorted({(each.at, latest(each)) for each in said if each.whole_day}):
        since = end + TICK if start < since <= end else since
    return since


def _sayings_in_use(memory: MemoryState, then: Standing, since: datetime) -> Iterator[e.Saying]:
    """The first and the last, the longest lived, one that is a plan, and one for each item."""
    past = [said for said in memory.sayings if said.at < since]
    yield from filter(None, [memory.first, then.said])
    yield from nlargest(1, past, key=lambda said: said.expires_at or _FOR_EVER)
    yield from [said for said in past if due_in(said.dates)][:1]
    yield from {said.item: said for said in past}.values()


def _effects_in_use(memory: MemoryState, then: Standing) -> Iterator[e.Evidenced]:
    """Those that are shown with the memory, and those that tie the memory to another."""
    yield from (review for review in then.reviews if isinstance(review, e.SentToReview))
    yield from _upheld(memory)
    for effect in memory.effects:
        closes = isinstance(effect, e.Superseded | e.Refuted)
        last = closes and (then.said is None or effect.moment >= then.said.moment)
        confirms = isinstance(effect, e.Confirmed) and effect.at == then.confirmed_at
        if last or confirms or effect.due or effect.survivor_ids or _contests(effect):
            yield effect


def _contests(effect: e.Outcome) -> bool:
    return isinstance(effect, e.Disputed | e.SentToReview) and effect.claim_id is not None


def _upheld(memory: MemoryState) -> list[e.Judged]:
    """The findings that a person's retirement may have upheld, which a later affirmation undoes."""
    if not any(isinstance(decision, e.Retired) for decision in memory.decisions):
        return []
    keys = {x.key for x in memory.effects if x.rule in (Rule.UPHELD, Rule.ONE_OF_SEVERAL)}
    return [judged for judged in memory.findings if judged.key in keys]
