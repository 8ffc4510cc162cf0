"""Chooses the later words that are shown under a memory which may have changed."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from attrs import evolve

from stilltrue.application.metadata import Where
from stilltrue.application.queries.surroundings import Surroundings
from stilltrue.application.queries.view import evidence, faded, passes, standing_at, unwanted
from stilltrue.application.results import Note
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState, ObservationState
from stilltrue.domain.rules.validity import latest_notes
from stilltrue.domain.values import Span, Stance, Status

MOST_NOTES = 2


def notes_of(
    work: UnitOfWork, memory: MemoryState, as_of: datetime | None = None, where: Where | None = None
) -> tuple[Note, ...]:
    """The newest of a memory's notes that may be shown, oldest first.

    Words that may not be shown take no place, and words that were said twice take one.
    """
    where = where or Where({})
    found: dict[tuple[str, str | None], Note] = {}
    for judged in _open_findings(work, memory, as_of):
        if _may_show(work, judged, as_of, where) and (note := _note(work, judged, as_of, where)):
            found.setdefault((note.text, note.speaker), note)
            if len(found) == MOST_NOTES:
                break
    return tuple(reversed(found.values()))


def _open_findings(
    work: UnitOfWork, memory: MemoryState, as_of: datetime | None
) -> Iterator[e.Judged]:
    """The finding behind each note that has not ended, newest first."""
    if not any(isinstance(effect, e.Noted) for effect in memory.effects):
        return
    count = standing_at(work, memory, as_of).open_notes
    loaded = _latest_findings(memory, count, as_of)
    yield from loaded
    if len(loaded) < count:  # A snapshot has only the newest few, which are usually enough.
        yield from _latest_findings(work.history(memory.id), count, as_of)[len(loaded) :]


def _latest_findings(memory: MemoryState, count: int, as_of: datetime | None) -> list[e.Judged]:
    findings = {judged.key: judged for judged in memory.findings}
    noted = latest_notes(memory, count, as_of)
    # In a replay that stops halfway through a retraction, an effect has outlived its finding.
    return [findings[each.key] for each in noted if each.key in findings]


def _may_show(work: UnitOfWork, judged: e.Judged, as_of: datetime | None, where: Where) -> bool:
    """Whether a note's words are within the filter, and still stand themselves."""
    said = work.today.observation(judged.observation_id)
    if said.retracted or said.origin.stance is Stance.REFUTED or not passes(work, said.id, where):
        return False
    holders = _memories_holding(work.today, said, judged.span)
    return not any(unwanted(work, id) or _retired(work, id, as_of) for id in holders)


def _memories_holding(work: UnitOfWork, said: ObservationState, span: Span) -> list[str]:
    """An observation's own memory or, if it has none, those that were cut from this span of it."""
    if said.origin.memory_id:
        return [said.origin.memory_id]
    claim_ids = (
        judged.claim_id
        for id in said.bore_on()
        for judged in work.memory(id, said.origin.at).findings
        if judged.observation_id == said.id
        and judged.span[0] < span[1]
        and span[0] < judged.span[1]
    )
    claims = filter(None, map(work.find_memory, claim_ids))
    # A successor with no link and no decision was only withdrawn, which says nothing of its words.
    return [claim.id for claim in claims if claim.links or claim.decided_on]


def _retired(work: UnitOfWork, id: str, as_of: datetime | None) -> bool:
    """Whether a memory had ended by then. A remark that has merely `faded` may still be true."""
    if work.find_memory(id) is None:  # It was cut from its observation after `known_at`.
        return False
    memory = work.memory(id, as_of)
    status = standing_at(work, memory, as_of).status
    return not (status.live or (status is Status.EXPIRED and faded(work, memory)))


def _note(work: UnitOfWork, judged: e.Judged, as_of: datetime | None, where: Where) -> Note | None:
    """The note for a finding, or `None` if its words were erased."""
    seen = evidence(work, judged, reveal=False)
    text = (seen.text or "")[slice(*seen.span)].strip()
    if not any(map(str.isalnum, text)):
        return None
    # The sentences around these words may have been forgotten or retired, so they are left out.
    seen = evolve(seen, text=text, span=(0, len(text)))
    return Note(
        text=text,
        said_on=(judged.at + timedelta(seconds=judged.offset)).date(),
        speaker=seen.speaker or None,
        evidence=Surroundings(work, as_of, where).cleared_evidence(seen),
        memory_id=work.observation(judged.observation_id).origin.memory_id,
    )
