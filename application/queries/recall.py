"""Finds memories for a query, and judges what is pending against them before serving them."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import chain

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.metadata import Where, check_spelling
from stilltrue.application.pipeline.debts import Debt, debts
from stilltrue.application.pipeline.index import BATCH, index, probes, searchable, words
from stilltrue.application.pipeline.late import pay
from stilltrue.application.pipeline.read_turn import read_turn
from stilltrue.application.pipeline.run import Run
from stilltrue.application.pipeline.shortlist import said_since
from stilltrue.application.ports.storage import Kind, Probe, Query
from stilltrue.application.queries import always, ranking
from stilltrue.application.queries.memories import flag_unchecked, seen_at
from stilltrue.application.queries.ranking import Line, Wanted
from stilltrue.application.queries.render import Recall
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.errors import ModelError, StorageError
from stilltrue.domain.values import DAY

BY_WORDS = (
    "Some memories wait to be embedded, so they were searched by their words alone. "
    "A catch-up on a writable store embeds them."
)
UNSORTED = "Some turns of a chat have not been read yet. A catch-up on a writable store reads them."

_Mark = tuple[str, str, int]
"""A memory's namespace and id, and when it was last queued."""


def recall(
    contexts: Sequence[Context],
    query: str,
    *,
    limit: int,
    as_of: datetime | None,
    known_at: datetime | None,
    budget: int,
    floor: bool,
    where: Where,
    by_words: bool = False,
) -> Recall:
    """Serve the closest live memories of some namespaces, having judged at most `budget` pairs.

    `by_words` uses no model at all, and serves those that share the most words with the query.
    """
    first = contexts[0]
    if where.choices:
        check_spelling([_slips(each, where) for each in contexts])
    screening = bool(budget) and known_at is None and not by_words
    checks = _Checks(as_of, Run(first, budget if screening and not first.storage.read_only else 0))
    embedded = [not by_words and checks.prepare(context) for context in contexts]
    probe = Probe([], words(query)) if by_words else probes(first, [[query]])[0]
    least = first.floor(query, probe) if floor and not by_words else float("-inf")
    wanted = Wanted(text=query, probe=probe, limit=limit, as_of=as_of, floor=least, where=where)
    while True:  # What is served is read after it was checked, since others may be judging too.
        each = zip(contexts, embedded, strict=True)
        found = [_Found(context, wanted, known_at, whole, screening) for context, whole in each]
        lines = sorted((x for one in found for x in one.lines), key=lambda line: -line.score)[
            :limit
        ]
        served = {
            x.id: x for x in (*(x.memory for x in lines), *(x for one in found for x in one.always))
        }
        marks = {id: (one, one.marks[id]) for id in served for one in found if id in one.marks}
        todo = [(one.context, mark) for one, mark in marks.values() if mark not in checks.cleared]
        if not todo:
            break
        for context, mark in todo:
            if not checks.stays(context, mark):
                break
    memories = (
        evolve(x, unchecked=not checks.cleared[marks[id][1]]) if id in marks else x
        for id, x in served.items()
    )
    ended = sorted((x for one in found for x in one.ended), key=lambda line: -line.score)
    return Recall(
        memories=tuple(memories),
        ended=tuple(line.memory for line in ended[: ranking.ENDED]),
        error=checks.error or next((one.error for one in found if one.error), None),
    )


def _slips(context: Context, where: Where) -> dict[str, str | None]:
    with context.reading(recent=True) as work:
        return where.slips(work.stored)


class _Found:
    """One namespace's answer at one moment. `marks` has the memories that may owe a check."""

    def __init__(
        self,
        context: Context,
        wanted: Wanted,
        known_at: datetime | None,
        embedded: bool,
        screening: bool,
    ) -> None:
        self.context, self.marks = context, dict[str, _Mark]()
        with context.reading(known_at, recent=True) as work:
            self.lines, self.ended = _lines(context, work, wanted, embedded)
            self.always = always.served(context, work, wanted)
            unsorted = not known_at and work.stored.count(Query(kind=Kind.TURN, pending=True), 1)
            self.error = (None if embedded else BY_WORDS) or (UNSORTED if unsorted else None)
            memories = [*(line.memory for line in self.lines), *self.always]
            if not (screening and embedded) or unsorted:
                self._mark(flag_unchecked(work, memories, wanted.as_of))
            elif work.stored.count(Query(pending=True), 1):
                versions = {x.id: work.memory(x.id).queued_version for x in memories}
                self.marks = {id: (context.namespace, id, at) for id, at in versions.items()}

    def _mark(self, flagged: list[Memory]) -> None:
        count = len(self.lines)
        self.lines = [Line(x.score, memory) for x, memory in zip(self.lines, flagged, strict=False)]
        self.always = flagged[count:]


def _lines(
    context: Context, work: UnitOfWork, wanted: Wanted, embedded: bool
) -> tuple[list[Line], list[Line]]:
    """The live answers and the ended ones: none, unless the best of them reaches the floor."""
    if not embedded:
        comparable = bool(wanted.probe.vectors) and work.stored.screen() == context.screen.name
        return ranking.by_words(context, work, wanted, some_embedded=comparable), []
    lines = ranking.closest(context, work, evolve(wanted, floor=float("-inf")))
    least = lines[-1].score if len(lines) == wanted.limit else wanted.floor
    ended = ranking.ended(work, wanted, least)
    return (lines, ended) if ended or (lines and lines[0].score >= wanted.floor) else ([], [])


def _embed_news(context: Context) -> bool:
    """Embed some of the observations that wait, and always the latest. Say whether none is left."""
    if index(context, Kind.OBSERVATION, most=BATCH):
        return True
    with context.reading(recent=True) as work:
        rows = work.stored.rows(
            Query(kind=Kind.OBSERVATION, pending=True, newest_first=True), BATCH
        )
    index(context, Kind.OBSERVATION, ids=[row.id for row in rows])
    return index(context, Kind.OBSERVATION, most=0)


class _Checks:
    """Spends one recall's budget on the lines that it serves, best first."""

    def __init__(self, as_of: datetime | None, run: Run) -> None:
        self._as_of, self._run = as_of, run
        self.cleared: dict[_Mark, bool] = {}
        """Whether nothing is left pending against a memory."""
        self.error: str | None = None

    def prepare(self, context: Context) -> bool:
        """Read the turns that wait, which may hold the answer. Say whether all is then embedded."""
        with context.reading(recent=True) as work:
            turns = work.stored.rows(Query(kind=Kind.TURN, pending=True), self._run.left)
        try:
            for turn in turns:
                read_turn(context, turn.id, self._run)
        except (ModelError, StorageError) as failure:
            self.error = str(failure)
        return searchable(context)

    def stays(self, context: Context, mark: _Mark) -> bool:
        """Judge what one memory owes. If it ends, its successor comes before the lines below."""
        self.cleared[mark], id = False, mark[1]
        try:
            known = _embed_news(context)
            for debt in self._debts(context, id):
                if not pay(context, debt, self._run).in_full:
                    return True
                index(context, Kind.MEMORY)
        except (ModelError, StorageError) as failure:
            self._run.left, self.error = 0, str(failure)
            return True
        with context.reading(recent=True) as work:
            (memory,) = flag_unchecked(work, seen_at(work, [id], self._as_of), self._as_of)
        self.cleared[mark] = known or not memory.unchecked
        return memory.status.live

    def _debts(self, context: Context, id: str) -> Iterator[Debt]:
        with context.reading(recent=True) as work:
            memory = work.memory(id)
        through = self._as_of and self._as_of + DAY
        later = [evolve(said_since(memory.at), pending=True, through=through)]
        if memory.queued_since:
            later.insert(0, evolve(said_since(memory.queued_since), through=through))
        owed = chain.from_iterable(debts(context, id, query, self._run.left) for query in later)
        return (x for x in owed if self._as_of is None or x.observation.origin.at <= self._as_of)
