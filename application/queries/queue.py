"""The review queue, of one namespace or of several as one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from heapq import merge
from itertools import islice
from operator import itemgetter

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.queries.memories import PAGE, cleared, page_after, seen_at
from stilltrue.application.results import Memory
from stilltrue.domain.errors import NotFound


def review(contexts: Sequence[Context], after: str | None, limit: int | None) -> list[Memory]:
    """The memories in review or in a dispute, oldest first, with untrusted text shown."""
    if not contexts:
        return []
    query = evolve(_paging(contexts, after), kind=Kind.MEMORY, review=True)
    share = min((limit or PAGE) // len(contexts) + 1, PAGE)
    merged = merge(*(_waiting(each, query, share) for each in contexts), key=itemgetter(0))
    return [memory for _, memory in islice(merged, limit)]


def _paging(contexts: Sequence[Context], after: str | None) -> Query:
    """The query for the page `after` a memory, which may be in any of these namespaces."""
    for context in contexts[:-1]:
        with context.reading() as work, suppress(NotFound):
            return page_after(work, after)
    with contexts[-1].reading() as work:
        return page_after(work, after)


def _waiting(
    context: Context, query: Query, size: int
) -> Iterator[tuple[tuple[datetime, str], Memory]]:
    """Yield one namespace's memories that wait for a person, each after its sort key.

    No transaction stays open between pages, since there may be thousands of namespaces.
    """
    while True:
        with context.reading() as work:
            places = {row.id: (row.at, row.id) for row in work.stored.rows(query, size)}
            found = [cleared(work, x) for x in seen_at(work, list(places), None, reveal=True)]
        yield from ((places[x.id], x) for x in found if x.concerns or x.rivals)
        if len(places) < size:
            return
        query, size = evolve(query, after=max(places.values())), min(size * 2, PAGE)
