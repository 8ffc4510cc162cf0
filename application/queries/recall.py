"""Finds memories for a query, and judges what is pending against them before serving them."""

from collections.abc import Iterator
from datetime import datetime
from itertools import chain, zip_longest

from attrs import evolve

from stilltrue.application.commands.observe import pay
from stilltrue.application.context import Context
from stilltrue.application.pipeline.index import BATCH, index, probes, searchable, words
from stilltrue.application.pipeline.shortlist import Debt, debts, said_since
from stilltrue.application.ports.storage import Kind, Probe, Query
from stilltrue.application.queries.memories import PAGE, flag_unchecked, live_query, seen_at
from stilltrue.application.queries.render import Recall
from stilltrue.application.queries.view import forgotten
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.errors import ModelError, StorageError
from stilltrue.domain.values import DAY

BY_WORDS = (
    "Some memories wait to be embedded, so they were searched by their words alone. "
    "A catch-up on a writable store embeds them."
)


def recall(
    context: Context,
    query: str,
    *,
    limit: int,
    as_of: datetime | None,
    known_at: datetime | None,
    budget: int,
) -> Recall:
    """Serve the closest live memories, having judged at most `budget` pending pairs."""
    complete, probe = searchable(context), probes(context, [[query]])[0]
    if not complete:
        with context.reading(known_at) as work:
            found = _half_blind(context, work, probe, as_of, limit)
            return Recall(memories=tuple(flag_unchecked(work, found, as_of)), error=BY_WORDS)
    if known_at is not None or not budget:  # Nothing will be judged, so nothing is screened.
        with context.reading(known_at) as work:
            found = flag_unchecked(work, _closest(work, probe, limit, as_of), as_of)
        return Recall(memories=tuple(found))
    checks = _Checks(context, as_of, budget)
    while True:  # What is served is read after it was checked, since others may be judging too.
        with context.reading() as work:
            found = _closest(work, probe, limit, as_of)
            if not work.reader.count(Query(pending=True), 1):
                return Recall(memories=tuple(found), error=checks.error)
            lines = [(memory.id, work.memory(memory.id).queued_version) for memory in found]
        if all(line in checks.cleared for line in lines):
            pairs = zip(found, lines, strict=True)
            marked = (evolve(memory, unchecked=not checks.cleared[x]) for memory, x in pairs)
            return Recall(memories=tuple(marked), error=checks.error)
        for line in lines:
            if line not in checks.cleared and not checks.stays(line):
                break  # Its successor comes before the lines below it.


class _Checks:
    """Spends one recall's budget on the lines that it serves, best first."""

    def __init__(self, context: Context, as_of: datetime | None, budget: int) -> None:
        self._context, self._as_of = context, as_of
        self._budget = 0 if context.storage.read_only else budget
        self.cleared: dict[tuple[str, int], bool] = {}
        """Whether nothing is left pending against a memory, since it was last queued."""
        self.error: str | None = None

    def stays(self, line: tuple[str, int]) -> bool:
        """Judge what one memory owes, and say whether it is still served."""
        self.cleared[line] = False
        try:
            known = index(self._context, Kind.OBSERVATION, most=BATCH)
            for debt in self._debts(line[0]):
                if not self._budget:
                    return True
                self._budget -= 1
                pay(self._context, debt)
                index(self._context, Kind.MEMORY)
        except (ModelError, StorageError) as failure:
            self._budget, self.error = 0, str(failure)
            return True
        with self._context.reading() as work:
            (memory,) = seen_at(work, [line[0]], self._as_of)
            self.cleared[line] = (
                known or not flag_unchecked(work, [memory], self._as_of)[0].unchecked
            )
        return memory.status.live

    def _debts(self, id: str) -> Iterator[Debt]:
        with self._context.reading() as work:
            memory = work.memory(id)
        through = self._as_of and self._as_of + DAY
        later = [evolve(said_since(memory.at), pending=True, through=through)]
        if memory.queued_since:
            later.insert(0, evolve(said_since(memory.queued_since), through=through))
        owed = chain.from_iterable(debts(self._context, id, query) for query in later)
        return (x for x in owed if self._as_of is None or x.observation.origin.at <= self._as_of)


def _closest(work: UnitOfWork, probe: Probe, limit: int, as_of: datetime | None) -> list[Memory]:
    query, depth = live_query(work, as_of), limit
    while True:
        ids = [hit.id for hit in work.reader.search(probe, query, depth)]
        found = _served(work, ids, as_of, limit)
        if len(found) == limit or len(ids) < depth:
            return found
        depth *= 4


def _half_blind(
    context: Context, work: UnitOfWork, probe: Probe, as_of: datetime | None, limit: int
) -> list[Memory]:
    """The closest that have this screen's vectors, in turn with the rest by their words."""
    ids, near = [row.id for row in work.reader.rows(live_query(work, as_of))], []
    if work.reader.screen() == context.screen.name:
        ids = sorted(work.reader.unindexed(Kind.MEMORY, len(ids), ids))
        near = _closest(work, probe, limit, as_of)
    shared = {
        id: len(probe.words & words(texts.get("text", "")))
        for start in range(0, len(ids), PAGE)
        for id, texts in work.reader.texts(ids[start : start + PAGE]).items()
    }
    by_words = sorted(filter(shared.get, ids), key=shared.__getitem__, reverse=True)
    turns = zip_longest(near, _served(work, by_words, as_of, limit))
    return [memory for turn in turns for memory in turn if memory][:limit]


def _served(work: UnitOfWork, ids: list[str], as_of: datetime | None, limit: int) -> list[Memory]:
    """The first that were live then. What is forgotten now is served at no time."""
    found: list[Memory] = []
    today = work if work.known_at is None else work.afresh()
    for start in range(0, len(ids), limit):
        page = seen_at(work, ids[start : start + limit], as_of)
        found += (x for x in page if x.status.live and not forgotten(today, x.id))
        if len(found) >= limit:
            break
    return found[:limit]
