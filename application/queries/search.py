"""Finds memories for a person: retired ones too, and only those that match. No judge is asked."""

from collections.abc import Iterator
from itertools import islice

from stilltrue.application.backlog import flag_unchecked
from stilltrue.application.context import Context
from stilltrue.application.pipeline.index import probes, searchable, words
from stilltrue.application.ports.storage import Probe, Query, Texts
from stilltrue.application.queries.memories import PAGE, Selection, seen_at
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork

CLOSE = 0.38
"""From this score, a memory matches although it has none of the query's words."""
STEM = 4
"""From this many letters, a word of the query matches the words that begin with it."""


def search(context: Context, text: str, selection: Selection, limit: int) -> list[Memory]:
    """The selected memories that share a word with the text or mean much the same, best first."""
    embedded = searchable(context)
    probe = probes(context, [[text]])[0]
    with context.reading() as work:
        query = selection.rows(work)
        if not work.stored.count(query, 1):  # A search would look through every row twice.
            return []
        rounds = _closest(work, probe, query, limit) if embedded else _by_words(work, probe, query)
        found = (memory for ids in rounds for memory in seen_at(work, ids, selection.as_of))
        return flag_unchecked(
            work, list(islice(filter(selection.has, found), limit)), selection.as_of
        )


def _closest(work: UnitOfWork, probe: Probe, query: Query, limit: int) -> Iterator[list[str]]:
    """Go on down the ranking for as long as matches keep turning up."""
    seen, depth = set[str](), limit + 16
    while True:
        hits = work.stored.search(probe, query, depth)
        fresh = [hit for hit in hits if hit.id not in seen]
        texts = work.stored.texts([hit.id for hit in fresh if hit.score < CLOSE])
        ids = [x.id for x in fresh if x.score >= CLOSE or _shared(probe, texts.get(x.id, {}))]
        yield ids
        if len(hits) < depth or not ids:
            return
        seen.update(hit.id for hit in hits)
        depth *= 4


def _by_words(work: UnitOfWork, probe: Probe, query: Query) -> Iterator[list[str]]:
    """While some memories have no vectors, every text is read."""
    ids = [row.id for row in work.stored.rows(query)]
    shared = {
        id: _shared(probe, texts)
        for page in _pages(ids)
        for id, texts in work.stored.texts(page).items()
    }
    return _pages(sorted(filter(shared.get, ids), key=shared.__getitem__, reverse=True))


def _pages(ids: list[str]) -> Iterator[list[str]]:
    return (ids[start : start + PAGE] for start in range(0, len(ids), PAGE))


def _shared(probe: Probe, texts: Texts) -> int:
    own = words(f"{texts.get('context', '')} {texts.get('text', '')}")
    return sum(
        word in own or (len(word) >= STEM and any(each.startswith(word) for each in own))
        for word in probe.words
    )
