"""Which memories answer a query, and in what order. Nothing here asks a judge."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import zip_longest
from typing import NamedTuple

from attrs import Factory, evolve, frozen

from stilltrue.application.context import Context
from stilltrue.application.metadata import Where
from stilltrue.application.pipeline.index import probes, searchable, words
from stilltrue.application.ports.storage import Kind, Probe, Query
from stilltrue.application.queries.memories import PAGE, confined, live_query, seen_at
from stilltrue.application.queries.view import forgotten
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.values import INSTRUCTION, Status

STANDING = 10
STANDING_CHARACTERS = 1_500
"""The budget for standing instructions, which go newest first."""
ENDED = 3
"""The most memories that are served as ended."""
NAMED = 3
"""The most memories that one request to forget is taken to name."""
_EXACT = 10.0
_DEEPEST = 1_000
_IDENTIFIER = re.compile(r"(?<![\w./-])(?=[\w./-]*(?:\d|\w[_/.]\w))[\w./-]{3,}(?<![./-])")


class Line(NamedTuple):
    """A memory, and how well it answers."""

    score: float
    memory: Memory


@frozen(kw_only=True)
class Wanted:
    """A query. Nothing that scores under `floor` answers it."""

    text: str
    probe: Probe
    limit: int
    as_of: datetime | None = None
    floor: float = float("-inf")
    where: Where = Factory(lambda: Where({}))


def closest(context: Context, work: UnitOfWork, wanted: Wanted) -> list[Line]:
    """The live memories that answer best, with one line for all the wordings of one fact."""
    query = wanted.where.narrowing(live_query(work, wanted.as_of))
    depth = wanted.limit + (32 if _IDENTIFIER.search(wanted.text) else 0)
    while True:
        scores, more = _scores(work, wanted, query, depth)
        lines = _folded(context, work, _served(work, wanted, scores))
        crowded = len(scores) > _DEEPEST + wanted.limit and lines  # By one fact's wordings.
        if len(lines) >= wanted.limit or not more or crowded:
            return lines[: wanted.limit]
        depth *= 4


def by_words(
    context: Context, work: UnitOfWork, wanted: Wanted, *, some_embedded: bool
) -> list[Line]:
    """Without vectors: the memories that share most words, in turn with any that have vectors."""
    query = wanted.where.narrowing(live_query(work, wanted.as_of))
    ids = [row.id for row in work.stored.rows(query)]
    if some_embedded:
        ids = sorted(work.stored.unindexed(Kind.MEMORY, len(ids), ids))
    shared = {
        id: len(wanted.probe.words & words(f"{texts.get('context', '')} {texts.get('text', '')}"))
        for start in range(0, len(ids), PAGE)
        for id, texts in work.stored.texts(ids[start : start + PAGE]).items()
    }
    best = sorted(filter(shared.get, ids), key=shared.__getitem__, reverse=True)
    scores = {id: shared[id] / len(wanted.probe.words) for id in best[: 4 * wanted.limit]}
    near = closest(context, work, wanted) if some_embedded else []
    turns = zip_longest(near, _folded(context, work, _served(work, wanted, scores)))
    return [line for turn in turns for line in turn if line][: wanted.limit]


def instructions(context: Context, work: UnitOfWork, wanted: Wanted) -> list[Memory]:
    """The standing instructions, which are served whatever the question."""
    if INSTRUCTION not in wanted.where.choices.get("kind", [INSTRUCTION]):
        return []
    only = Where({**wanted.where.choices, "kind": frozenset([INSTRUCTION])})
    query = evolve(only.narrowing(live_query(work, wanted.as_of)), newest_first=True)
    ids = [row.id for row in work.stored.rows(query, 4 * STANDING)]
    found, room = [], STANDING_CHARACTERS
    for _, memory in _folded(context, work, _served(work, wanted, dict.fromkeys(ids, 0.0)))[
        :STANDING
    ]:
        if len(memory.text) <= room:
            found.append(memory)
            room -= len(memory.text)
    return found


def ended(work: UnitOfWork, wanted: Wanted, least: float) -> list[Line]:
    """What answers as well as that, but had ended with nothing served in its place."""
    then = wanted.as_of or work.known_at or work.now
    over = Query(kind=Kind.MEMORY, readable=True, ended_by=then, ends=True, replaced=False)
    query = wanted.where.narrowing(over)
    scores = _scores(work, evolve(wanted, floor=max(wanted.floor, least)), query, 4 * ENDED)[0]
    today, found = work if work.known_at is None else work.afresh(), []
    for memory in seen_at(work, list(scores), wanted.as_of):
        unreplaced = memory.successor_id is None or memory.successor_id in memory.survivor_ids
        if unreplaced and not memory.status.live and not forgotten(today, memory.id):
            found.append(Line(scores[memory.id], confined(work, memory, wanted.where)))
    return [line for line in found if line.memory.status is not Status.FORGOTTEN][:ENDED]


def named_by(context: Context, requests: Sequence[tuple[str, datetime]]) -> tuple[Memory, ...]:
    """The memories that some requests to forget name, those nearly as close as the closest too.

    Each request comes with its time, and names nothing that was first said after that.
    """
    if not requests or not searchable(context):
        return ()
    found: dict[str, Memory] = {}
    asked = probes(context, [[text] for text, _ in requests])
    for (text, at), probe in zip(requests, asked, strict=True):
        least = context.floor(text, probe)
        with context.reading() as work:
            lines = closest(context, work, Wanted(text=text, probe=probe, limit=NAMED, floor=least))
        near = (line.memory for line in lines if line.score >= 0.7 * lines[0].score)
        found |= {memory.id: memory for memory in near if memory.at <= at}
    return tuple(found.values())


def _scores(
    work: UnitOfWork, wanted: Wanted, query: Query, depth: int
) -> tuple[dict[str, float], bool]:
    """Best first, and whether more may answer. One with a query's exact identifier comes first."""
    hits = work.stored.search(wanted.probe, query, depth)
    identifiers = _identifiers([wanted.text])
    work.load(hit.id for hit in hits if identifiers)
    scores = {
        hit.id: hit.score + _EXACT * len(identifiers & _identifiers(own))
        for hit in hits
        for own in [[work.text(hit.id)] if identifiers else []]
    }
    above = sorted((id for id in scores if scores[id] >= wanted.floor), key=lambda x: -scores[x])
    return {id: scores[id] for id in above}, len(hits) == depth and hits[-1].score >= wanted.floor


def _identifiers(texts: Iterable[str]) -> set[str]:
    found = (each.casefold() for text in texts for each in _IDENTIFIER.findall(text))
    return {each for each in found if not each.isdigit() or len(each) > 4}


def _served(work: UnitOfWork, wanted: Wanted, scores: dict[str, float]) -> list[Line]:
    """Those that were live then. What is forgotten now is served at no time."""
    today = work if work.known_at is None else work.afresh()
    return [
        Line(scores[memory.id], confined(work, memory, wanted.where))
        for memory in seen_at(work, list(scores), wanted.as_of)
        if memory.status.live and not forgotten(today, memory.id)
    ]


def _folded(context: Context, work: UnitOfWork, lines: list[Line]) -> list[Line]:
    """A wording gives its place to a later one that the judge found to say the same."""
    by_id = {line.memory.id: line.memory for line in lines}

    def spokesman(memory: Memory) -> Memory:
        texts = {id: by_id[id].text for id in by_id if _alike(memory, by_id[id])}
        # A reader may confirm a memory by a part of it, so a wording must have all of it too.
        restaters = sorted(work.restaters(memory.id, texts))
        has_it_all = context.language.has_particulars_of
        later = [id for id in restaters if has_it_all(texts[id], memory.text)]
        return spokesman(max((by_id[id] for id in later), key=lambda x: x.at)) if later else memory

    groups: dict[str, list[Line]] = {}
    for line in lines:
        groups.setdefault(spokesman(line.memory).id, []).append(line)
    return [
        Line(group[0].score, evolve(by_id[id], also_said=others))
        for id, group in groups.items()
        for others in [tuple(line.memory.id for line in group if line.memory.id != id)]
    ]


def _alike(memory: Memory, later: Memory) -> bool:
    """Whether no mark would be lost by showing only the later one."""

    def marks(each: Memory) -> tuple[object, ...]:
        return each.speaker, each.organisation, each.status, each.stance, each.on, each.expires_at

    return later.at > memory.at and marks(memory) == marks(later)
