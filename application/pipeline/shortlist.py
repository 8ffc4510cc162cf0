"""Finds the pairs worth judging, in both directions, and records what the judge said."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime

from attrs import frozen

from stilltrue.application.context import Context
from stilltrue.application.pipeline.apply import reconsider
from stilltrue.application.pipeline.ask_judge import Ballot, Hearing, Subject, owed
from stilltrue.application.pipeline.index import FLOOR, index, stored_probes
from stilltrue.application.ports.storage import Kind, Probe, Query
from stilltrue.application.unit_of_work import Ledger
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState, ObservationState
from stilltrue.domain.errors import StorageError
from stilltrue.domain.rules.disposition import Disposition

SHORTLIST = 12
"""How many of the closest memories each passage is judged against, when none proves stale."""
PATIENCE = 8
"""How far past the last stale memory the judging goes on; each stale one adds another."""
PAGE = 256


@frozen
class Findings:
    """What a judge made of one observation, before any of it is recorded."""

    observation_id: str
    ballots: Sequence[Ballot]
    screened_out: int = 0
    position: int = 0


@frozen
class Debt:
    """An observation that a memory has yet to be judged against; `parts` are its passages."""

    observation: ObservationState
    text: str
    subjects: Sequence[Subject]
    parts: Sequence[int] | None


def live_then(observation: ObservationState) -> Query:
    """The memories that an observation could bear on."""
    return Query(kind=Kind.MEMORY, live_at=observation.origin.at, readable=True)


def check_observation(context: Context, id: str) -> list[str]:
    """Judge a stored observation. Return the memories that this leaves queued."""
    with context.reading() as ledger:
        observation, text = ledger.observation(id), ledger.text(id)
    if not observation.pending:
        return []
    index(context, Kind.OBSERVATION, id=id)
    findings = examine(context, observation, text, stored_probes(context, id))
    with context.writing() as ledger:
        return record(ledger, findings, complete=True)


def examine(
    context: Context, observation: ObservationState, text: str, probes: Sequence[Probe]
) -> Findings:
    """Screen and judge an observation against the memories that were live when it was made."""
    if not index(context, Kind.MEMORY):
        raise StorageError("Some memories aren't indexed yet, and the store is read-only.")
    hearing = Hearing(context, observation, text)
    with context.reading() as ledger:
        position, live = ledger.reader.position(), ledger.reader.count(live_then(observation))
    if observation.origin.exhaustive:
        _hear_all(context, hearing)
    else:
        for part, probe in enumerate(probes):
            _hear_closest(context, hearing, part, probe)
    ballots = hearing.ballots()
    seen = {pair.memory_id for pair in (*observation.asked, *(b.asked for b in ballots))}
    unseen = live - len(seen) - bool(observation.origin.memory_id)
    skipped = 0 if observation.origin.exhaustive else max(unseen, 0)
    return Findings(observation.id, ballots, skipped, position)


def record(ledger: Ledger, findings: Findings, *, complete: bool) -> list[str]:
    """Record the ballots that nobody else has meanwhile, and all that follows from them."""
    observation = ledger.observation(findings.observation_id)
    if not observation.usable or (complete and observation.checked):
        return []
    asked = {(pair.memory_id, pair.topic) for pair in observation.asked}
    fresh = [b for b in findings.ballots if (b.asked.memory_id, b.asked.topic) not in asked]
    if fresh or complete:
        checked = e.Checked(
            pairs=tuple(ballot.asked for ballot in fresh),
            complete=complete,
            screened_out=findings.screened_out,
            position=findings.position,
        )
        ledger.record(observation.id, checked)
    bearing = [(ballot.asked.memory_id, ballot.judged) for ballot in fresh if ballot.judged]
    ledger.load(id for id, _ in bearing)
    for memory_id, judged in bearing:
        ledger.record(memory_id, judged)
    return reconsider(ledger, [id for id, _ in bearing])


def check_memory(context: Context, id: str) -> list[str]:
    """Judge a queued memory against stored observations. Return the memories left queued."""
    queued: list[str] = []
    while True:
        with context.reading() as ledger:
            memory = ledger.memory(id)
        if memory.queued_since is None:
            return queued
        index(context, Kind.MEMORY)
        index(context, Kind.OBSERVATION)
        debts = missed(context, memory)
        if not debts:
            with context.writing() as ledger:
                if ledger.memory(id).queued_since is not None:
                    ledger.record(id, e.CaughtUp(through=memory.version))
        queued += pay(context, debts)


def missed(context: Context, memory: MemoryState) -> list[Debt]:
    """What a queued memory owes. Each observation that bears on it makes room for one more."""
    if memory.queued_since is None:
        return []
    depth = SHORTLIST + len(memory.judgments) + len(memory.statements)
    return debts_of(context, memory, memory.queued_since, depth, pending=False)[0]


def debts_of(
    context: Context, memory: MemoryState, since: datetime, depth: int, *, pending: bool
) -> tuple[list[Debt], bool]:
    """A memory's debts among its closest observations, oldest first, and whether more are close."""
    probe = stored_probes(context, memory.id)[0]
    later = Query(kind=Kind.OBSERVATION, since=since, readable=True, pending=pending)
    insistent = Query(kind=later.kind, since=since, readable=True, pending=pending, exhaustive=True)
    with context.reading() as ledger:
        hits = [hit for hit in ledger.reader.search(probe, later, depth) if hit.score >= FLOOR]
        parts: dict[str, list[int]] = defaultdict(list)
        for hit in hits:
            parts[hit.id].append(hit.part)
        ids = {*parts, *(row.id for row in ledger.reader.rows(insistent))}
        ledger.load(ids)
        debts = [
            Debt(
                seen, ledger.text(seen.id), subjects, None if seen.origin.exhaustive else parts[id]
            )
            for id in ids
            if (subjects := owed(ledger, seen := ledger.observation(id), [memory.id]))
        ]
    return sorted(debts, key=lambda debt: debt.observation.origin.moment), len(hits) >= depth


def pay(context: Context, debts: Iterable[Debt]) -> list[str]:
    """Judge one memory's debts in order, for as long as they are still owed."""
    queued: list[str] = []
    for debt in debts:
        with context.reading() as ledger:
            observation = ledger.observation(debt.observation.id)
            subjects = owed(ledger, observation, [debt.subjects[0].memory.id])
        if not subjects:
            continue
        hearing = Hearing(context, observation, debt.text)
        every = range(len(hearing.passages))
        parts = [part for part in debt.parts or () if part in every] or every
        hearing.hear([(subject, part) for subject in subjects for part in parts])
        findings = Findings(observation.id, hearing.ballots())
        with context.writing() as ledger:
            queued += record(ledger, findings, complete=False)
    return queued


def _hear_all(context: Context, hearing: Hearing) -> None:
    with context.reading() as ledger:
        ids = [row.id for row in ledger.reader.rows(live_then(hearing.observation))]
    for start in range(0, len(ids), PAGE):
        with context.reading() as ledger:
            subjects = owed(ledger, hearing.observation, ids[start : start + PAGE])
        hearing.hear([(s, part) for s in subjects for part in range(len(hearing.passages))])


def _hear_closest(context: Context, hearing: Hearing, part: int, probe: Probe) -> None:
    """Judge down the ranking for as long as stale memories keep turning up."""
    observation = hearing.observation
    own = observation.origin.memory_id
    seen: set[str] = set()
    depth, stale = SHORTLIST + bool(own), 0
    while True:
        with context.reading() as ledger:
            hits = ledger.reader.search(probe, live_then(observation), depth)
            ids = [hit.id for hit in hits if hit.score >= FLOOR]
            subjects = owed(ledger, observation, [id for id in ids if id not in seen])
        seen.update(ids)
        reach, ranks = depth, {id: rank for rank, id in enumerate(ids, 1)}
        found = hearing.hear([(subject, part) for subject in subjects])
        for subject, disposition in zip(subjects, found, strict=True):
            if disposition.falsifies or disposition is Disposition.PARTIAL:
                stale += 1
                reach = max(reach, ranks[subject.memory.id] + PATIENCE + stale)
        if len(ids) < depth or reach == depth:
            return
        depth = reach
