"""Checks the memories that a recall is about to serve against what is pending, and no others."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from attrs import evolve

from stilltrue.application.backlog.budget import Allowance
from stilltrue.application.backlog.late import read_missed
from stilltrue.application.backlog.missed import Missed, missed_by
from stilltrue.application.backlog.orders import read_and_obey
from stilltrue.application.backlog.pending import flag_unchecked
from stilltrue.application.context import Context
from stilltrue.application.pipeline.index import BATCH, index, screen_conflict, searchable
from stilltrue.application.pipeline.shortlist import said_since
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.queries.view import view
from stilltrue.application.results import Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.errors import ModelError, StorageError, UnusableReply
from stilltrue.domain.values import DAY

BY_WORDS = (
    "Some memories wait to be embedded, so they were searched by their words alone. "
    "A catch-up on a writable store embeds them."
)
UNREAD = "Some turns of a chat have not been read yet. A catch-up on a writable store reads them."


class _Check(NamedTuple):
    """The check of one memory. If the memory is queued again, it needs another."""

    namespace: str
    memory_id: str
    queued_version: int


class RecallChecks:
    """Checks the memories that a recall would serve against pending evidence, best first.

    It has at most `pairs` pairs of a memory and a passage read.

    A recall calls `prepare` once for each namespace. Then it calls `note` on what it finds and
    `settle` on what it would serve, until that has nothing to do. It serves what `flagged` gives.
    """

    def __init__(self, contexts: Sequence[Context], pairs: int, as_of: datetime | None) -> None:
        self._contexts = {context.namespace: context for context in contexts}
        self._as_of = as_of
        self._may_search = pairs > 0
        # A read-only store can't record a finding, but a search can show that none is needed.
        self._allowance = Allowance(0 if contexts[0].storage.read_only else pairs)
        self._embedded: dict[str, bool] = {}
        self._noted: dict[tuple[str, str], _Check | bool] = {}
        """For each memory found: the check that it needs, or else whether it is unchecked."""
        self._cleared: dict[_Check, bool] = {}
        """For each check that was made, whether it left nothing pending against its memory."""
        self._failure: str | None = None
        self._warnings: dict[str, str | None] = {}

    @property
    def error(self) -> str | None:
        """Why the recall may have missed something."""
        return self._failure or next(filter(None, self._warnings.values()), None)

    def prepare(self, context: Context) -> bool:
        """Read the turns that wait, which may hold the answer, and embed the new memories.

        Return whether every memory can then be searched by its vectors.
        """
        with context.reading() as work:
            turns = work.stored.rows(Query(kind=Kind.TURN, pending=True), self._allowance.left)
        for turn in turns:
            try:
                read_and_obey(context, turn.id, self._allowance)
            except (ModelError, StorageError) as failure:
                self._failure = str(failure)
                if not isinstance(failure, UnusableReply):
                    break
        self._embedded[context.namespace] = searchable(context)
        return self._embedded[context.namespace]

    def note(self, work: UnitOfWork, found: list[Memory]) -> None:
        """Note what is pending against some memories.

        It takes the work that they were read in. In a later one, another worker may just have
        retired one of them, and left nothing pending to show for it.
        """
        namespace = work.stored.namespace
        embedded = self._embedded.get(namespace, False)
        unread = not work.known_at and work.stored.count(Query(kind=Kind.TURN, pending=True), 1)
        if not embedded:
            context = self._contexts[namespace]
            self._warnings[namespace] = screen_conflict(context, work.stored.screen()) or BY_WORDS
        else:
            self._warnings[namespace] = UNREAD if unread else None
        if unread or not (embedded and self._may_search):
            # No search can tell which memories the pending records bear on, so any may be stale.
            for memory in flag_unchecked(work, found, self._as_of):
                self._noted[namespace, memory.id] = memory.unchecked
        elif work.stored.count(Query(pending=True), 1):
            for memory in found:
                queued_version = work.memory(memory.id).queued_version
                self._noted[namespace, memory.id] = _Check(namespace, memory.id, queued_version)
        else:
            for memory in found:
                self._noted[namespace, memory.id] = memory.unchecked

    def settle(self, served: Iterable[Memory]) -> bool:
        """Make the checks that these memories still need. Return whether there were any."""
        noted = (self._noted[memory.namespace, memory.id] for memory in served)
        checks = [each for each in noted if isinstance(each, _Check) and each not in self._cleared]
        for check in checks:
            still_live = self._make(check)
            if not still_live:
                break  # Its successor may answer better than the rest, so it comes before them.
        return bool(checks)

    def flagged(self, served: Iterable[Memory]) -> Iterator[Memory]:
        """These memories, after `settle`, each `unchecked` if pending evidence may change it."""
        for memory in served:
            noted = self._noted[memory.namespace, memory.id]
            unchecked = not self._cleared[noted] if isinstance(noted, _Check) else noted
            yield evolve(memory, unchecked=unchecked)

    def _make(self, check: _Check) -> bool:
        """Read a memory against what it has missed. Return whether it may still be served."""
        context, id = self._contexts[check.namespace], check.memory_id
        self._cleared[check] = False
        try:
            all_embedded = _embed_observations(context)
            for missed in self._missed(context, id):
                if not read_missed(context, missed, self._allowance).finished:
                    return True
                index(context, Kind.MEMORY)
        except (ModelError, StorageError) as failure:
            if not isinstance(failure, UnusableReply):
                self._allowance.left = 0
            self._failure = str(failure)
            return True
        with context.reading() as work:
            memory = view(work, work.memory(id, self._as_of), self._as_of)
            (memory,) = flag_unchecked(work, [memory], self._as_of)
        # The search passed over any observation with no vectors, so that may yet bear on it.
        self._cleared[check] = all_embedded or not memory.unchecked
        return memory.status.live

    def _missed(self, context: Context, id: str) -> Iterator[Missed]:
        """What a memory missed by coming late, and then what is pending and newer than it."""
        with context.reading() as work:
            memory = work.memory(id)
        through = None if self._as_of is None else self._as_of + DAY
        queries = [evolve(said_since(memory.at), pending=True, through=through)]
        if memory.queued_since:
            queries.insert(0, evolve(said_since(memory.queued_since), through=through))
        for query in queries:
            for missed in missed_by(context, id, query, self._allowance.left):
                if self._as_of is None or missed.observation.origin.at <= self._as_of:
                    yield missed


def _embed_observations(context: Context) -> bool:
    """Embed some of the observations that wait, and always the latest. Say whether none is left."""
    if index(context, Kind.OBSERVATION, most=BATCH):
        return True
    newest = Query(kind=Kind.OBSERVATION, pending=True, newest_first=True)
    with context.reading() as work:
        ids = [row.id for row in work.stored.rows(newest, BATCH)]
    index(context, Kind.OBSERVATION, ids=ids)
    return index(context, Kind.OBSERVATION, most=0)
