"""Checks the lines of instruction files against exactly the evidence given.

The repository is one witness and the reader another. Evidence from an earlier run that is not given
again is retracted, so that nothing found on one branch holds on another.
"""

import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from itertools import count

from attrs import evolve, frozen

from stilltrue.application.commands import follow
from stilltrue.application.commands.catch_up import catch_up
from stilltrue.application.commands.retract import retract
from stilltrue.application.commands.testify import testify
from stilltrue.application.context import Context, Progress
from stilltrue.application.inputs import NewObservation
from stilltrue.application.pipeline.gate import REPOSITORY, SPARED, Gate
from stilltrue.application.pipeline.record import store_observation
from stilltrue.application.ports.host import Item
from stilltrue.application.ports.storage import Key, Kind, Query
from stilltrue.application.queries.memories import flag_unchecked
from stilltrue.application.queries.view import view
from stilltrue.application.results import Backlog, Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import ObservationState
from stilltrue.domain.errors import KeyReused
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.sayings import dated, unless_future
from stilltrue.domain.values import DAY, TICK, digest

HOST = "check"
"""The host's name, and who retracts what is not given again."""


@frozen
class Testimony:
    """What the repository says against a line, and since when if a commit is to blame."""

    text: str
    at: datetime | None


@frozen
class Judgment:
    """Of the `observations` that count, `new` were not cached. `older` ones predate every line."""

    observations: int
    new: int
    older: int
    backlog: Backlog


def take_in(context: Context, lines: Sequence[Item]) -> list[Memory]:
    """Follow the lines, and return each one's memory.

    A key is `FILE@COMMIT:LINE`. A text keeps the key that it first had, and with that its date.
    """
    items = list(_keyed(context, lines))
    follow.follow(context, HOST, items, sys.maxsize, check=False)
    memories = follow.memories_of(context, HOST, items)
    return [memories[item.key] for item in items]


def afresh(context: Context, memories: Iterable[Memory]) -> list[Memory]:
    """These memories, as they have come to stand."""
    with context.reading() as work:
        work.load(ids := [each.id for each in memories])
        return flag_unchecked(work, [view(work, work.memory(id)) for id in ids], None)


def record_testimony(
    context: Context, found: Mapping[str, Collection[Testimony]]
) -> set[tuple[str, Testimony]]:
    """Record what the repository says of these memories, and take back all else that it has said.

    Returns each memory with what stands against it, which is all that no person has retracted.
    """
    upheld = set()
    with context.reading() as work:
        usable = (each.id for each in _observations(work) if each.usable)
        outdated = {id for id in usable if work.text(id, "source") == REPOSITORY}
    for memory_id, testimony in ((id, each) for id, some in found.items() for each in some):
        if id := _witnessed(context, memory_id, testimony):
            upheld.add((memory_id, testimony))
            outdated.discard(id)
    for id in outdated:
        retract(context, id, by=HOST, defer=True)
    with context.writing() as work:
        if not _judged_evidence(work):
            for row in work.stored.rows(Query(kind=Kind.MEMORY, pending=True)):
                work.record(row.id, e.CaughtUp(through=work.memory(row.id).version))
    return upheld


def judge(
    context: Context,
    memories: Sequence[Memory],
    evidence: Sequence[NewObservation],
    gate: Gate,
    progress: Progress | None,
) -> Judgment:
    """Judge what is new. A commit comes with a key, and a row of a file with none."""
    oldest, now = min((each.at for each in memories), default=None), context.clock()
    newer = [x for x in evidence if oldest and (x.at is None or _may_follow(x.at, oldest, now))]
    with context.writing() as work:
        earlier = _judged_evidence(work)
        rows = {_row(work, each): each for each in _observations(work) if not _dropped(work, each)}
        stored = (_stored(context, work, each, gate, rows) for each in newer if gate.admits(each))
        given = {each.id for each in stored if each.usable}
        others = earlier - given
        unwanted = {id for id in others if work.observation(id).pending}
    while True:
        for id in unwanted:
            retract(context, id, by=HOST, defer=True)
        others -= unwanted
        backlog = catch_up(
            evolve(context, reader=gate, chosen_policy=context.policy),
            limit=None,
            shared=False,
            progress=progress,
        )
        with context.reading() as work:
            unwanted = others.intersection(_influences(work, memories) if others else ())
        if not unwanted:
            return Judgment(len(given), len(given - earlier), len(evidence) - len(newer), backlog)


def _keyed(context: Context, lines: Sequence[Item]) -> Iterator[Item]:
    with context.reading() as work:
        holders = work.stored.keyed(Key.ITEM)
        ids = {id for some in holders.values() for id in some}
        work.load(ids)
        sources = [
            (id, work.text(id, "source", x.number)) for id in ids for x in work.memory(id).sayings
        ]
        known = {
            (source.rpartition(":")[0], work.text(id)): source.removeprefix(f"{HOST}#")
            for id, source in sources
        }
    taken = set[str]()
    for line in lines:
        place = f"{HOST}#{line.key.rpartition(':')[0]}", line.text
        while place not in known:
            is_free = Key.ITEM.of(follow.item_of(follow.source_of(HOST, line.key))) not in holders
            if line.key not in taken and (is_free or follow.memories_of(context, HOST, [line])):
                known[place] = line.key
                taken.add(line.key)
            line = evolve(line, key=f"{line.key}+")
        yield evolve(line, key=known[place])


def _witnessed(context: Context, memory_id: str, said: Testimony) -> str | None:
    """The observation that stands for a testimony, unless a person has retracted it."""
    with context.reading() as work:
        memory = work.memory(memory_id)
        if memory.erased:
            return None
        last = max(each.at for each in memory.sayings or [memory.origin])
        earlier = [x for x in _said_of(work, memory_id) if work.text(x.id) == said.text]
        for seen in earlier:
            if seen.retracted and not _dropped(work, seen):
                return None
            if seen.usable and seen.origin.at > last:
                return seen.id
        at = max(unless_future(said.at, work.now) or last, last + TICK)
    # With a key, two checks that run at once store it only once.
    key = digest(memory_id, memory.version, said.text)
    evidence = NewObservation(said.text, source=REPOSITORY, at=at, key=key)
    return testify(context, evidence, memory_id, Disposition.CONTRADICTED)


def _said_of(work: UnitOfWork, memory_id: str) -> list[ObservationState]:
    """Each observation that has had a finding on a memory, even if it was retracted since."""
    events = (entry.event for entry in work.entries(memory_id))
    return [work.observation(x.observation_id) for x in events if isinstance(x, e.Judged)]


def _stored(
    context: Context,
    work: UnitOfWork,
    new: NewObservation,
    gate: Gate,
    rows: dict[tuple[object, ...], ObservationState],
) -> ObservationState:
    """Its record. One that a check retracted, or whose vetoes have changed, is stored anew."""
    if new.key is None:
        at = dated(new.at, work.now)[0] if new.at else None
        row = new.text, new.source, new.speaker, new.trusted
        same = (x for key, x in rows.items() if key[:-1] == row and at in (None, key[-1]))
        return next(same, None) or work.observation(store_observation(context, work, new))
    for attempt in count():
        try:
            id = store_observation(context, work, evolve(new, key=f"{new.key}/{attempt}"))
        except KeyReused:
            continue
        seen = work.observation(id)
        if not _dropped(work, seen) and (not seen.usable or _vetoes_hold(work, seen, gate)):
            break
    return seen


def _vetoes_hold(work: UnitOfWork, seen: ObservationState, gate: Gate) -> bool:
    spared = gate.spared(work.text(seen.id, "source"))
    return all(
        (work.text(pair.memory_id) in spared) == (pair.found_by == SPARED) for pair in seen.compared
    )


def _observations(work: UnitOfWork) -> list[ObservationState]:
    ids = [row.id for row in work.stored.rows(Query(kind=Kind.OBSERVATION))]
    work.load(ids)
    return [each for each in map(work.observation, ids) if each.origin.memory_id is None]


def _judged_evidence(work: UnitOfWork) -> set[str]:
    usable = (each.id for each in _observations(work) if each.usable)
    return {id for id in usable if work.text(id, "source") != REPOSITORY}


def _row(work: UnitOfWork, seen: ObservationState) -> tuple[object, ...]:
    names = work.text(seen.id), work.text(seen.id, "source"), work.text(seen.id, "speaker") or None
    return *names, seen.origin.trusted, seen.origin.at


def _dropped(work: UnitOfWork, seen: ObservationState) -> bool:
    """Whether a check retracted it. What a person retracted stays so."""
    retractions = (x.version for x in work.entries(seen.id) if isinstance(x.event, e.Retracted))
    return any(work.text(seen.id, "by", version) == HOST for version in retractions)


def _may_follow(at: date, oldest: datetime, now: datetime) -> bool:
    start, whole_day = dated(at, now)
    return start + DAY * whole_day >= oldest


def _influences(work: UnitOfWork, memories: Sequence[Memory]) -> Iterator[str]:
    """The observations that have marked one of these memories, or cleared its marks."""
    for id in {memory.id for memory in memories}:
        effects = [x.event for x in work.entries(id) if isinstance(x.event, e.Effect)]
        if not all(isinstance(effect, e.Confirmed) for effect in effects):
            yield from (effect.observation_id for effect in effects)
