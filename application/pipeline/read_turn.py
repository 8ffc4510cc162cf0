"""Cuts a stored turn into memories and observations. `rules/listening` reads the votes."""

from collections.abc import Mapping, Sequence
from datetime import timedelta, timezone
from typing import Any

from stilltrue.adapters.readers.english.envelope import envelope
from stilltrue.adapters.readers.english.quoted import not_own
from stilltrue.adapters.readers.local import statements as listening
from stilltrue.adapters.readers.local.statements import Candidate, Unit, Use
from stilltrue.application.context import Context
from stilltrue.application.inputs import NewMemory, NewObservation
from stilltrue.application.metadata import decoded
from stilltrue.application.pipeline.index import probes, searchable
from stilltrue.application.pipeline.record import (
    Admitted,
    Place,
    already_stored,
    store_memories,
    store_observation,
)
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.application.wording import blanked, in_context
from stilltrue.domain import events as e
from stilltrue.domain import sayings
from stilltrue.domain.aggregates import TurnState
from stilltrue.domain.errors import Error, ModelError
from stilltrue.domain.values import INSTRUCTION, Span


def sort(context: Context, id: str) -> list[str]:
    """Sort one pending turn. Return the records that then wait for the judge, in order."""
    with context.reading(recent=True) as work:
        turn, texts = work.turn(id), work.texts(id)
    if not turn.pending:
        return list(turn.observation_ids)
    text, opening = texts["text"], texts.get("context", "")
    wrapping = envelope(text)
    own = wrapping.removed(text)
    own = blanked(own, [*not_own(own), *context.language.not_new(own, texts.get("speaker"))])
    own = blanked(own, _our_own(context, listening.served_lines(own)))
    units, unread = read(context, own, opening)
    with context.writing(recent=True) as work:
        turn = work.turn(id)
        if not turn.pending:
            return []
        if work.text(id) != text or work.text(id, "context") != opening:
            return [id]  # Some of what was read has been erased since, so it is read again.
        parts, queued = [], list[str]()
        for number, unit in enumerate(unit for unit in units if unit.use is not Use.FORGET):
            part, more = _store(context, work, turn, own, unit, number, wrapping.sender)
            parts.append(part)
            queued += more
        wishes = tuple(unit.span for unit in units if unit.use is Use.FORGET and turn.vouched)
        work.record(id, e.Sorted(parts=tuple(parts), forget=wishes, unread=unread))
        work.rewrite(id, {"context": ""} if opening else {})  # Each span has kept what it needs.
    return [*(part.observation_id for part in parts), *queued]


def read(context: Context, text: str, opening: str) -> tuple[list[Unit], tuple[Span, ...]]:
    """The spans of a speaker's own words that count, and those past the most that are read.

    `opening` is what was said just before.
    """
    spans = listening.candidates(text, context.language.sentences(text), opening)
    chosen, unread = listening.within_limit(spans)
    return listening.units(text, chosen, _votes(context, text, chosen), opening), unread


def _our_own(context: Context, lines: Mapping[Span, str]) -> list[Span]:
    """Those of these lines that are a memory's, live or not."""
    texts = list(dict.fromkeys(lines.values()))[: listening.MOST_SPANS]
    if not (texts and searchable(context)):
        return []
    asked, stored = (
        probes(context, [[text] for text in texts]),
        Query(kind=Kind.MEMORY, readable=True),
    )
    with context.reading() as work:
        ids = {hit.id for probe in asked for hit in work.reader.search(probe, stored, 5)}
        found = (each.get("text", "") for each in work.reader.texts(ids).values())
        known = {text.strip().partition("\n")[0].strip() for text in found}
    return [span for span, text in lines.items() if text in known]


def _votes(
    context: Context, text: str, spans: Sequence[Candidate]
) -> Sequence[Mapping[str, float]]:
    asks = [(each.before, in_context(text[slice(*each.span)], each.lead)) for each in spans]
    try:
        votes = context.sorter.sort(asks) if asks else []
    except Exception as error:
        cause = error if isinstance(error, Error) else repr(error)
        raise ModelError(f"The sorter failed: {cause}") from error
    if len(votes) != len(asks):
        raise ModelError(f"The sorter gave {len(votes)} answers for {len(asks)} spans.")
    return votes


def _store(
    context: Context,
    work: UnitOfWork,
    turn: TurnState,
    own: str,
    unit: Unit,
    number: int,
    sender: str | None,
) -> tuple[e.Part, list[str]]:
    heard, texts, text = turn.origin, work.texts(turn.id), own[slice(*unit.span)]
    moment = heard.moment._replace(rank=heard.moment.rank + number)
    place = Place(moment, heard.whole_day, timezone(timedelta(seconds=heard.offset)))
    shared: dict[str, Any] = {
        name: texts.get(name) for name in ("source", "speaker", "organisation")
    }
    shared["speaker"] = shared["speaker"] or sender
    shared |= {"metadata": decoded(texts.get("metadata")), "authority": heard.authority}
    if unit.use is not Use.EVIDENCE and heard.trusted:
        standing = unit.use is Use.INSTRUCTION and turn.vouched
        kept = Admitted(
            NewMemory(text, kind=INSTRUCTION if standing else "fact", **shared),
            sayings.stored_stance(text, unit.stance),
            unit.excerpt,
            place=place,
            turn_id=turn.id,
            context=unit.context,
            vouched=turn.vouched,
        )
        # To say a memory again brings it back, which only a turn that is vouched for may do.
        if turn.vouched or not already_stored(context, work, kept):
            (stored,), queued = store_memories(context, work, [kept], check=True)
            assert stored.observation_id is not None
            return e.Part(unit.span, stored.observation_id), queued
    id = store_observation(
        context,
        work,
        NewObservation(text, trusted=heard.trusted, **shared),
        place,
        turn_id=turn.id,
        stance=sayings.filed_stance(text, unit.stance),
        follows=unit.context,
        vouched=turn.vouched,
    )
    return e.Part(unit.span, id), []
