"""Keeps a store in step with another place where memories live, and tells it what is retired.

Nothing records how far a sync got. Each one compares the two sides as they stand, so the one
after a failure finishes the work.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from threading import RLock
from typing import Protocol

from attrs import evolve, frozen

from stilltrue.application.context import Progress
from stilltrue.application.inputs import MAX_LABEL, NewMemory, checked_text
from stilltrue.application.ports.storage import Entry
from stilltrue.application.results import Memory, Report
from stilltrue.application.store import Store
from stilltrue.domain import events as e
from stilltrue.domain.errors import Error, InvalidInput
from stilltrue.domain.values import Moment, Status, Tier, digest


class HostError(Error):
    """A host could not be read or written. Nothing is lost, and the next sync finishes the work."""


@frozen
class Item:
    """One memory as its host holds it.

    `at` is when the text was written. It is read only when the key or its text is new, and `None`
    means now. `retired` says whether `Host.mark` has marked it.
    """

    key: str
    text: str
    at: datetime | None = None
    retired: bool = False


class Host(Protocol):
    """A set of memories that may be judged together, such as those of one user."""

    @property
    def name(self) -> str:
        """What tells this set from any other. It names the namespace that they are kept in."""

    def read(self) -> Iterable[Item]:
        """Every item, the marked ones too. One that is left out is taken to be deleted."""

    def mark(self, item: Item, memory: Memory) -> None:
        """Hide the item, reversibly, if its memory is retired. Show it again if that is live."""


@frozen(kw_only=True)
class Synced:
    """What a sync did. An edit counts as one `removed` and one `added`.

    `memories` holds each item's memory by key, and `skipped` says why an item has none. While
    anything is `pending`, a live memory may yet prove stale.
    """

    added: int
    removed: int
    memories: Mapping[str, Memory]
    skipped: Mapping[str, str]
    pending: int = 0
    error: str | None = None


@frozen
class Intake:
    """What following a host's items changed, and the reason for each that can't be a memory."""

    added: int
    removed: int
    skipped: Mapping[str, str]


def entries(store: Store, after: int = 0) -> Iterator[Entry]:
    """A namespace's whole log from a position on."""
    while page := store.log(after):
        yield from page
        after = page[-1].position


class Links:
    """Which memory each of a host's items became: a projection of the sayings in the log.

    Each item is a source of its own, so that deleting it takes back its saying and no other.
    """

    def __init__(self, store: Store, name: str) -> None:
        self._store = store
        self._prefix = f"{name}#"
        self._lock = RLock()
        self._position = 0
        self._sayings: dict[str, dict[Moment, str]] = defaultdict(dict)
        self._by_source: dict[str, dict[Moment, str]] = defaultdict(dict)

    def find(self, items: Iterable[Item]) -> dict[str, str]:
        """The id of the memory, by key, of each item that is known with its present text."""
        with self._lock:
            self._refresh()
            return {item.key: id for item in items if (id := self._id(item))}

    def follow(self, host: Host, *, check: bool) -> tuple[list[Item], Intake]:
        """Take in all that a host holds, and take back what it no longer does. Judge nothing."""
        with self._lock:
            self._refresh()
            with _speaking_to(host):
                items = list({item.key: item for item in host.read()}.values())
            known = {self._source(item.key) for item in items if self._id(item)}
            gone = [s for s in self._by_source if s.startswith(self._prefix) and s not in known]
            new = [item for item in items if self._source(item.key) not in known]
            return items, self._apply(gone, new, check)

    def write(self, written: Iterable[Item], deleted: Iterable[str]) -> Intake:
        """Follow writes as they happen. Each is said anew, and is evidence too. Judge nothing."""
        with self._lock:
            self._refresh()
            items = list(written)
            gone = [*deleted, *(item.key for item in items if not self._id(item))]
            return self._apply([self._source(key) for key in gone], items, check=True)

    def _apply(self, gone: list[str], items: list[Item], check: bool) -> Intake:
        new, skipped = [], {}
        for item in items:
            try:
                new.append(NewMemory(item.text, source=self._source(item.key), at=item.at))
            except InvalidInput as error:
                skipped[item.key] = str(error)
        gone = [source for source in gone if self._by_source.get(source)]
        for source in gone:
            self._retract(source)
        if new:
            self._store.remember_all(new, check=check, defer=True)
        return Intake(len(new), len(gone), skipped)

    def _retract(self, source: str) -> None:
        ids = set(self._by_source[source].values())
        if any(other != source for id in ids for other in self._sayings[id].values()):
            self._store.retract_source(source, by="sync", defer=True)
            return
        for id in ids:  # The same result, without a search of the namespace.
            self._store.retract(id, by="sync", defer=True)

    def _id(self, item: Item) -> str | None:
        """A saying is known by its checksum, so that an erased text is not taken in again."""
        source = self._source(item.key)
        for moment, id in self._by_source.get(source, {}).items():
            try:
                if moment == Moment.of(moment.at, Tier.MEMORY, item.text, source, None):
                    return id
            except UnicodeEncodeError:
                break
        return None

    def _source(self, key: str) -> str:
        plain = f"{self._prefix}{key}"
        if len(plain) <= MAX_LABEL and plain.isprintable():
            return plain
        return self._prefix + digest(ascii(key))

    def _refresh(self) -> None:
        for entry in entries(self._store, self._position):
            match event := entry.event:
                case e.Remembered(derived=False) | e.Repeated():
                    self._sayings[entry.id][event.moment] = event.source
                    self._by_source[event.source][event.moment] = entry.id
                case e.Unsaid():
                    source = self._sayings[entry.id].pop(event.moment, "")
                    self._by_source[source].pop(event.moment, None)
            self._position = entry.position


class Mirror:
    """A host's memories, kept in a namespace of their own: `store` is the handle on it."""

    def __init__(self, store: Store, host: Host) -> None:
        name = checked_text("host's name", host.name, MAX_LABEL - 100)
        self.store = store.within(f"{store.namespace}/{name}")
        self._host = host
        self._links = Links(self.store, name)

    def sync(self, *, check: bool = False, progress: Progress | None = None) -> Synced:
        """Follow the host's changes, judge what is pending, and mark or unmark its items.

        With `check`, each new item is also evidence against the older ones.
        """
        return self._finish(*self._links.follow(self._host, check=check), progress)

    def observe(
        self,
        text: str,
        *,
        source: str = "user",
        at: datetime | None = None,
        speaker: str | None = None,
        trusted: bool = True,
        key: str | None = None,
    ) -> Report:
        """`Store.observe` within a sync. The evidence is kept even if the host fails."""
        try:
            items, intake = self._links.follow(self._host, check=False)
        finally:
            stored = self.store.observe(
                text, source=source, at=at, speaker=speaker, trusted=trusted, key=key, defer=True
            )
        synced = self._finish(items, intake, None)
        return evolve(self.store.report(stored.observation_id), error=synced.error)

    def _finish(self, items: list[Item], intake: Intake, progress: Progress | None) -> Synced:
        backlog = self.store.catch_up(progress=progress)
        ids = self._links.find(items)
        held = {memory.id: memory for memory in self.store.memories(Status)}
        memories = {key: held.get(id) or self.store.get(id) for key, id in ids.items()}
        for item in items:
            memory = memories.get(item.key)
            if memory and item.retired == memory.status.live:
                with _speaking_to(self._host):
                    self._host.mark(item, memory)
        return Synced(
            added=intake.added,
            removed=intake.removed,
            memories=memories,
            skipped=intake.skipped,
            pending=backlog.pending,
            error=backlog.error,
        )


def links_of(mirror: Mirror) -> Links:
    """For an adapter that sees each read and write, and so needs no whole sync."""
    return mirror._links


@contextmanager
def _speaking_to(host: Host) -> Iterator[None]:
    try:
        yield
    except Error:
        raise
    except Exception as error:
        raise HostError(
            f"The host {host.name} failed ({type(error).__name__}: {error}). "
            "Nothing is lost: sync again to finish."
        ) from error
