"""Checks memory files against exactly the evidence given, with a store as the cache of votes."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, date, datetime
from itertools import count

from attrs import evolve, frozen

from stilltrue.adapters.hosts.files import MemoryFiles
from stilltrue.adapters.hosts.git import Commit
from stilltrue.application.commands import follow
from stilltrue.application.context import Progress
from stilltrue.application.inputs import MAX_OBSERVATION, NewObservation
from stilltrue.application.mirror import Mirror, Synced
from stilltrue.application.results import Evidence, Memory
from stilltrue.application.store import Store, context_of
from stilltrue.domain import events as e
from stilltrue.domain.rules.sayings import dated, unless_future
from stilltrue.domain.values import DAY, Status, digest


@frozen
class Outcome:
    """Of the `observations` that count, `new` were not cached. `older` ones predate every line."""

    synced: Synced
    observations: int
    new: int
    older: int
    store: Store


def evidence_from(commits: Iterable[Commit]) -> Iterator[NewObservation]:
    """Each message as an observation; a longer one than the limit, as several."""
    for commit in commits:
        at = unless_future(commit.at, datetime.now(UTC))
        for start in range(0, len(commit.message), MAX_OBSERVATION):
            if (text := commit.message[start : start + MAX_OBSERVATION]).strip():
                yield NewObservation(text, source=f"commit {commit.id[:8]}", at=at)


def check_files(
    store: Store, files: MemoryFiles, evidence: Sequence[NewObservation], progress: Progress
) -> Outcome:
    """Judge what is new. Evidence from earlier runs that isn't given again counts for nothing."""
    mirror = Mirror(store, files)
    cache = mirror.store
    earlier = _standing_observations(cache)
    context, items = context_of(cache), list(files.read())
    follow.follow(context, files.name, items, sys.maxsize, check=False)
    oldest = min(
        (x.at for x in follow.memories_of(context, files.name, items).values()), default=None
    )
    now = context.clock()
    newer = [x for x in evidence if oldest and (x.at is None or _may_follow(x.at, oldest, now))]
    given = _store(cache, newer)
    others = earlier - given
    unwanted = {id for id in others if cache.observation(id).pending}
    while True:
        for id in unwanted:
            cache.retract(id, by="check", defer=True)
        others -= unwanted
        synced = mirror.sync(check=False, progress=progress)
        unwanted = others.intersection(_influences(cache, synced.memories) if others else ())
        if not unwanted:
            older = len(evidence) - len(newer)
            return Outcome(synced, len(given), len(given - earlier), older, cache)


def against(store: Store, memory: Memory) -> list[Evidence]:
    """The evidence that keeps a memory in doubt, or that retired it and then each successor."""
    if memory.closed_by:
        chain = memory, *store.why(memory.id).successors
        return [each.closed_by for each in chain if each.closed_by]
    found = [concern.evidence for concern in memory.concerns if concern.evidence]
    if memory.rivals:
        events = store.history(memory.id)
        disputing = {event.observation_id for event in events if isinstance(event, e.Disputed)}
        seen = (step.evidence for step in store.why(memory.id).steps if step.evidence)
        found += (each for each in seen if each.observation_id in disputing)
    return list(dict.fromkeys(found))


def in_doubt(memory: Memory) -> bool:
    """Whether evidence has questioned a memory that is still live."""
    return memory.status is Status.NEEDS_REVIEW or bool(memory.rivals)


def _store(cache: Store, evidence: Sequence[NewObservation]) -> set[str]:
    """Store each once. One that an earlier run retracted is stored again, under the next key."""
    given, left = set(), list(evidence)
    for attempt in count():
        if not left:
            break
        keyed = [
            evolve(x, key=digest(x.text, x.source, x.at, x.speaker, x.trusted, attempt))
            for x in left
        ]
        ids = [report.observation_id for report in cache.observe_all(keyed, defer=True)]
        retracted = {id for id in ids if cache.observation(id).retracted}
        given |= set(ids) - retracted
        left = [each for each, id in zip(left, ids, strict=True) if id in retracted]
    return given


def _standing_observations(cache: Store) -> set[str]:
    found = set()
    for entry in cache.log(limit=2**61):
        if isinstance(entry.event, e.Observed) and entry.event.memory_id is None:
            found.add(entry.id)
        elif isinstance(entry.event, e.Retracted):
            found.discard(entry.id)
    return found


def _may_follow(at: date, oldest: datetime, now: datetime) -> bool:
    start, whole_day = dated(at, now)
    return start + DAY * whole_day >= oldest


def _influences(cache: Store, memories: Mapping[str, Memory]) -> Iterator[str]:
    """The observations that have marked one of these memories, or cleared its marks."""
    for id in {memory.id for memory in memories.values()}:
        effects = [event for event in cache.history(id) if isinstance(event, e.Effect)]
        if not all(isinstance(effect, e.Confirmed) for effect in effects):
            yield from (effect.observation_id for effect in effects)
