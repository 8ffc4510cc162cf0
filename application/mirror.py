"""Keeps a store in step with another place where memories live, and tells it what is true."""

import sys
from collections.abc import Callable, Iterable, Mapping
from datetime import date

from attrs import evolve, frozen

from stilltrue.application.backlog import Checks
from stilltrue.application.commands import follow, write_back
from stilltrue.application.commands.cite import cite_memories
from stilltrue.application.commands.listen import heard, listen
from stilltrue.application.commands.write_back import Listing
from stilltrue.application.context import Progress
from stilltrue.application.host_writes import Writes, read
from stilltrue.application.inputs import (
    MAX_LABEL,
    ChatOptions,
    NewObservation,
    checked_count,
    checked_text,
)
from stilltrue.application.messages import messages_of
from stilltrue.application.metadata import Metadata
from stilltrue.application.ports.host import Host, Item, WritableHost
from stilltrue.application.results import Heard, Memory, Report
from stilltrue.application.store import Store, context_of

BUDGET = 100
"""How many pending records a sync judges, unless it is told otherwise."""


@frozen(kw_only=True)
class Synced:
    """What a sync did. An edit counts as one `removed` and one `added`.

    `memories` holds each of the host's own items' memory by key, and `skipped` says why an item has
    none. `written` and `taken_out` count copies, and the host had no place for the `unwritten`.
    While anything is `pending`, a live memory may yet prove stale.
    """

    added: int
    removed: int
    memories: Mapping[str, Memory]
    skipped: Mapping[str, str]
    written: int = 0
    taken_out: int = 0
    unwritten: tuple[Memory, ...] = ()
    pending: int = 0
    error: str | None = None


class Mirror:
    """A host's memories, kept in a namespace of their own: `store` is the handle on it.

    A `WritableHost` is given each live memory that it lacks, unless `write_back` is false.
    """

    def __init__(self, store: Store, host: Host, *, write_back: bool = True) -> None:
        self._name = checked_text("host's name", host.name, MAX_LABEL - 100)
        self.store = store.within(f"{store.namespace}/{self._name}")
        self._host, self._context, self._write_back = host, context_of(self.store), write_back
        self._parent = context_of(store)

    def sync(
        self,
        *,
        check: bool | None = None,
        budget: int | None = None,
        progress: Progress | None = None,
    ) -> Synced:
        """Take in the host's changes, judge what is pending, and update the host to match.

        The host hides the items whose memories are retired, and is given the live memories it
        lacks.

        Each new item is evidence against the older ones, unless `check` is false. At most `budget`
        records are judged: by default 100, or all of them if `check` is given.
        """
        if budget is not None:
            checked_count("budget", budget)
        listing, intake = self._follow(check is not False)
        budget = budget or (BUDGET if check is None else None)
        return self._finish(listing, intake, budget, progress)

    def observe(
        self,
        text: str,
        *,
        source: str = "user",
        at: date | None = None,
        speaker: str | None = None,
        trusted: bool = True,
        key: str | None = None,
        authority: float = 0,
        organisation: str | None = None,
        metadata: Metadata | None = None,
    ) -> Report:
        """`Store.observe` within a sync. The evidence is kept even if the host fails."""
        new = NewObservation(
            text,
            source=source,
            at=at,
            speaker=speaker,
            trusted=trusted,
            key=key,
            authority=authority,
            organisation=organisation,
            metadata=metadata,
        )
        (id,), error = self._within_a_sync(lambda: self.store.observe_all([new], defer=True))
        return evolve(self.store.report(id), error=error)

    def listen(
        self,
        messages: Iterable[object],
        *,
        at: date | None = None,
        speaker: str | None = None,
        source: str = "chat",
        key: str | None = None,
        trusted: bool = True,
        authority: float = 0,
        organisation: str | None = None,
        metadata: Metadata | None = None,
        forget: bool = True,
    ) -> Heard:
        """`Store.listen` within a sync. The turns are kept even if the host fails."""
        options = ChatOptions(
            source=source,
            at=at,
            speaker=speaker,
            trusted=trusted,
            key=key,
            authority=authority,
            organisation=organisation,
            metadata=metadata,
            forget=forget,
        )
        sent, context = messages_of(messages), self._context
        stored = Heard(memories=(), reports=())

        def store() -> Iterable[Report]:
            nonlocal stored
            stored = listen(context, sent, options, defer=True)
            return stored.reports

        ids, error = self._within_a_sync(store)
        result = heard(context, ids, error)
        return evolve(result, retracted=stored.retracted, skipped=stored.skipped)

    def take_in(self) -> Mapping[str, Memory]:
        """Follow the host's changes, and give each item's memory by key. No model is used.

        Unlike `sync`, it judges nothing, doesn't write to the host, and takes no item as evidence.
        """
        items = [item for item in read(self._host) if not item.copy_of]
        follow.follow(self._context, self._name, items, sys.maxsize, check=False)
        return follow.memories_of(self._context, self._name, items)

    def known(self) -> list[Item]:
        """Each key and text that was ever taken in and not erased, for a host that makes keys."""
        return follow.known(self._context, self._name)

    def is_edit(self, item: Item) -> bool:
        """Whether the item's key is on record with another text."""
        return follow.is_edit(self._context, self._name, item)

    def cite_memories(self, exhaustive: Callable[[str], bool] = lambda text: False) -> None:
        """Make the live memories of the store that this mirror belongs to evidence in the mirror.

        Each call retracts what has ended since the last. The evidence is left pending, and that
        for which `exhaustive` is true will be checked against every item.
        """
        cite_memories(self._parent, self._context, by=self._name, exhaustive=exhaustive)

    def _within_a_sync(self, store: Callable[[], Iterable[Report]]) -> tuple[list[str], str | None]:
        """Store evidence after the host's new items, which it may be newer than, and judge it."""
        try:
            listing, intake = self._follow(check=True)
        finally:
            with self._context.writing() as work:
                follow.claim(work, self._name)
            ids = [report.observation_id for report in store()]
        error = Checks(self._context).check(ids)
        synced = self._finish(listing, intake, BUDGET, None)
        return ids, synced.error or (error if synced.pending else None)

    def _follow(self, check: bool) -> tuple[Listing, follow.Intake]:
        context = self._context
        with context.reading() as work:
            since, now = work.stored.position(), work.now
        items = read(self._host)
        own, copies = [x for x in items if not x.copy_of], [x for x in items if x.copy_of]
        intake = follow.follow(context, self._name, own, since, check=check, read_at=now)
        listing = Listing(self._name, own, copies, since)
        if isinstance(self._host, WritableHost):
            foreign = write_back.follow_copies(context, listing)
            intake = evolve(intake, skipped={**intake.skipped, **foreign})
        return listing, intake

    def _finish(
        self, listing: Listing, intake: follow.Intake, budget: int | None, progress: Progress | None
    ) -> Synced:
        backlog = self.store.catch_up(limit=budget, progress=progress)
        memories = follow.memories_of(self._context, self._name, listing.own)
        writes = Writes(self._context, self._host, listing)
        writes.make(memories, write=self._write_back)
        return Synced(
            added=intake.added,
            removed=intake.removed,
            memories=memories,
            skipped=intake.skipped,
            written=len(writes.written),
            taken_out=writes.taken_out,
            unwritten=tuple(writes.unwritten),
            pending=backlog.pending,
            error=backlog.error,
        )
