"""Cites a namespace's live memories as evidence in one of its mirrors.

A citation is an observation with the memory's words. It is retracted when that memory ends, and
erased with it.
"""

from collections.abc import Callable, Sequence
from datetime import UTC

from stilltrue.application.commands.erase import erase
from stilltrue.application.commands.retract import retract
from stilltrue.application.context import Context
from stilltrue.application.inputs import NewObservation
from stilltrue.application.pipeline.record import Place, filed_stance, store_observation
from stilltrue.application.ports.storage import Kind, Query, Row
from stilltrue.application.queries.memories import LIVE
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.hosting import CITATION


def cite_memories(
    context: Context, mirror: Context, *, by: str, exhaustive: Callable[[str], bool]
) -> None:
    """Give the mirror one citation of each live memory, and none of any other. Judge nothing."""
    with mirror.reading() as work:
        rows = work.stored.rows(Query(kind=Kind.OBSERVATION, readable=True))
    citations = {x.source.removeprefix(CITATION): x for x in rows if x.source.startswith(CITATION)}
    with context.reading() as work:
        rows = work.stored.rows(Query(kind=Kind.MEMORY, statuses=LIVE))
        live = [row for row in rows if not row.until or row.until > work.now]
        cited = {row.id for row in live if _is_current(work, citations.get(row.id), row)}
    for memory_id in citations.keys() - cited:
        retract(mirror, citations[memory_id].id, by=by, defer=True)
    for row in live:
        if row.id not in cited:
            _cite(context, mirror, row.id, exhaustive)


def _is_current(work: UnitOfWork, citation: Row | None, memory: Row) -> bool:
    """Whether the memory has a citation that is up to date.

    One that was said again needs a new citation, to count against the host's items written since.
    """
    if citation is None:
        return False
    if memory.changed < citation.changed:
        return True
    sayings = work.history(memory.id).sayings
    return not sayings or _saying_to_cite(work, sayings).at <= citation.at


def _saying_to_cite(work: UnitOfWork, sayings: Sequence[e.Saying]) -> e.Saying:
    """The latest saying that is surely the user's own (`vouched`), or else the latest of all."""
    return max(sayings, key=lambda said: (_is_vouched(work, said), said.moment))


def _is_vouched(work: UnitOfWork, said: e.Saying) -> bool:
    return not said.observation_id or work.observation(said.observation_id).origin.vouched


def _cite(context: Context, mirror: Context, id: str, exhaustive: Callable[[str], bool]) -> None:
    with context.reading() as work:
        memory, texts = work.history(id), work.texts(id)
        if memory.erased or not memory.sayings:
            return
        said = _saying_to_cite(work, memory.sayings)
        vouched = _is_vouched(work, said)
    text = texts["text"]
    new = NewObservation(
        text, source=CITATION + id, speaker=texts.get("speaker"), exhaustive=exhaustive(text)
    )
    with mirror.writing() as work:
        citation = store_observation(
            context,
            work,
            new,
            Place(said.moment, said.whole_day, UTC),
            stance=filed_stance(context, text, memory.own_stance),
            follows=texts.get("context", ""),
            vouched=vouched,
        )
    with context.reading() as work:
        erased_meanwhile = work.memory(id).erased
    if erased_meanwhile:
        erase(context, [citation])
