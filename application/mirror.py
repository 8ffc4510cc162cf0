"""Keeps a store in step with another place where memories live, and tells it what is retired."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date

from attrs import evolve, frozen

from stilltrue.application.commands import follow
from stilltrue.application.commands.observe import check_all
from stilltrue.application.context import Progress
from stilltrue.application.inputs import MAX_LABEL, NewObservation, checked_count, checked_text
from stilltrue.application.ports.host import Host, HostError, Item
from stilltrue.application.queries.render import doubts
from stilltrue.application.results import Memory, Report
from stilltrue.application.store import Store, context_of
from stilltrue.domain.errors import Error

BUDGET = 100
"""How many pending records a sync judges, unless it is told otherwise."""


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


class Mirror:
    """A host's memories, kept in a namespace of their own: `store` is the handle on it."""

    def __init__(self, store: Store, host: Host) -> None:
        self._name = checked_text("host's name", host.name, MAX_LABEL - 100)
        self.store = store.within(f"{store.namespace}/{self._name}")
        self._host, self._context = host, context_of(self.store)

    def sync(
        self,
        *,
        check: bool | None = None,
        budget: int | None = None,
        progress: Progress | None = None,
    ) -> Synced:
        """Follow the host's changes, judge what is pending, and mark or unmark its items.

        Each new item is evidence against the older ones, unless `check` is false. At most `budget`
        records are judged: by default 100, or all of them if `check` is given.
        """
        if budget is not None:
            checked_count("budget", budget)
        items, intake = self._follow(check is not False)
        return self._finish(items, intake, budget or (BUDGET if check is None else None), progress)

    def observe(
        self,
        text: str,
        *,
        source: str = "user",
        at: date | None = None,
        speaker: str | None = None,
        trusted: bool = True,
        key: str | None = None,
    ) -> Report:
        """`Store.observe` within a sync. The evidence is kept even if the host fails."""
        new = NewObservation(text, source=source, at=at, speaker=speaker, trusted=trusted, key=key)
        try:
            items, intake = self._follow(check=True)
        finally:
            with self._context.writing() as work:
                follow.claim(work, self._name)
            id = self.store.observe_all([new], defer=True)[0].observation_id
        error = check_all(self._context, [id])[1]
        synced = self._finish(items, intake, BUDGET, None)
        return evolve(
            self.store.report(id), error=synced.error or (synced.pending and error) or None
        )

    def _follow(self, check: bool) -> tuple[list[Item], follow.Intake]:
        with self._context.reading() as work:
            position = work.reader.position()
        with self._speaking_to_host():
            items = list({item.key: item for item in self._host.read()}.values())
        return items, follow.follow(self._context, self._name, items, position, check=check)

    def _finish(
        self,
        items: Sequence[Item],
        intake: follow.Intake,
        budget: int | None,
        progress: Progress | None,
    ) -> Synced:
        backlog = self.store.catch_up(limit=budget, progress=progress)
        memories = follow.memories_of(self._context, self._name, items)
        for item in items:
            if (memory := memories.get(item.key)) and _disagree(item, memory):
                with self._speaking_to_host():
                    self._host.mark(item, memory)
        return Synced(
            added=intake.added,
            removed=intake.removed,
            memories=memories,
            skipped=intake.skipped,
            pending=backlog.pending,
            error=backlog.error,
        )

    @contextmanager
    def _speaking_to_host(self) -> Iterator[None]:
        try:
            yield
        except Error:
            raise
        except Exception as error:
            raise HostError(
                f"The host {self._name} failed ({type(error).__name__}: {error}). "
                "Nothing is lost: sync again to finish."
            ) from error


def _disagree(item: Item, memory: Memory) -> bool:
    if item.retired == memory.status.live:
        return True
    return memory.status.live and item.doubts not in (None, doubts(memory))
