"""The handle that callers hold: every use case, for one namespace."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Self

from attrs import evolve

from stilltrue.application.commands import catch_up as backlog
from stilltrue.application.commands import decide as deciding
from stilltrue.application.commands import observe as observing
from stilltrue.application.commands import rebuild as replaying
from stilltrue.application.commands import retract as undoing
from stilltrue.application.context import Context, Progress
from stilltrue.application.inputs import (
    MAX_OBSERVATION,
    NewMemory,
    NewObservation,
    checked_all,
    checked_choice,
    checked_count,
    checked_text,
    checked_time,
)
from stilltrue.application.ports.judge import Judge
from stilltrue.application.ports.storage import Entry
from stilltrue.application.queries import memories as listing
from stilltrue.application.queries import recall as recalling
from stilltrue.application.queries.render import Recall
from stilltrue.application.queries.why import Explanation, explain
from stilltrue.application.results import (
    Backlog,
    Difference,
    Erasure,
    Memory,
    Observation,
    Refusal,
    Report,
    Retraction,
)
from stilltrue.domain import events as e
from stilltrue.domain.rules.disposition import Policy
from stilltrue.domain.values import Stance, Status


class Store:
    """One namespace of a store, as `stilltrue.open` gives it. Threads may share one.

    Any id may be shortened to a prefix of four or more digits that only it has.
    """

    def __init__(self, context: Context) -> None:
        self._context = context

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the database, for this handle and for those that `within` made from it."""
        self._context.close()

    @property
    def namespace(self) -> str:
        """The wall that this handle stays inside."""
        return self._context.namespace

    @property
    def judge(self) -> Judge:
        """The judge that votes on new evidence."""
        return self._context.judge

    @property
    def policy(self) -> Policy:
        """The thresholds that new votes are held against."""
        return self._context.policy

    def within(self, namespace: str) -> "Store":
        """A handle on another namespace that shares this one's connections and models."""
        return Store(evolve(self._context, namespace=checked_text("namespace", namespace)))

    def namespaces(self) -> list[str]:
        """Every namespace that holds records."""
        return self._context.storage.namespaces()

    def remember(
        self,
        text: str,
        *,
        source: str = "user",
        kind: str = "fact",
        at: datetime | None = None,
        speaker: str | None = None,
        epistemic: str | None = None,
        stance: str | None = None,
        document: str | None = None,
        document_name: str | None = None,
        quote: str | None = None,
        ttl: timedelta | None = None,
        check: bool = True,
        defer: bool = False,
    ) -> Memory:
        """Store a memory verbatim, and check older ones against it; `.report` says how that went.

        Raises `Rejected` if it says more than the sentence of `document` that `quote` is from.
        """
        new = NewMemory(
            text,
            source=source,
            kind=kind,
            at=at,
            speaker=speaker,
            epistemic=epistemic,
            stance=stance,
            document=document,
            document_name=document_name,
            quote=quote,
            ttl=ttl,
        )
        return observing.remember(self._context, [new], check=check, defer=defer)[0]

    def remember_all(
        self,
        memories: Iterable[NewMemory],
        *,
        check: bool = False,
        defer: bool = False,
        progress: Progress | None = None,
    ) -> list[Memory]:
        """Store all of these or none. Only corrections are checked, unless `check` is set."""
        items = checked_all(NewMemory, memories)
        return observing.remember(self._context, items, check=check, defer=defer, progress=progress)

    def observe(
        self,
        text: str,
        *,
        source: str = "user",
        at: datetime | None = None,
        speaker: str | None = None,
        trusted: bool = True,
        key: str | None = None,
        defer: bool = False,
        exhaustive: bool = False,
        dry_run: bool = False,
    ) -> Report:
        """Store evidence, and check memories against it.

        A judge's failure raises nothing: the report has `pending` pairs and an `error`. A
        `dry_run` stores nothing, so there a failure raises `ModelError`.
        """
        new = NewObservation(
            text,
            source=source,
            at=at,
            speaker=speaker,
            trusted=trusted,
            key=key,
            exhaustive=exhaustive,
        )
        if dry_run:
            return observing.rehearse(self._context, new)
        return observing.observe(self._context, [new], defer=defer)[0]

    def observe_all(
        self,
        observations: Iterable[NewObservation],
        *,
        defer: bool = False,
        progress: Progress | None = None,
    ) -> list[Report]:
        """Store all of these or none, then check them in the order they were said."""
        items = checked_all(NewObservation, observations)
        return observing.observe(self._context, items, defer=defer, progress=progress)

    def recall(
        self,
        query: str,
        limit: int = 10,
        *,
        as_of: datetime | None = None,
        known_at: datetime | None = None,
        settle: int = 50,
    ) -> Recall:
        """The live memories closest to a query.

        Up to `settle` pairs that are pending against them are judged first. A memory that still
        has one is served as `unchecked`.
        """
        return recalling.recall(
            self._context,
            checked_text("query", query, MAX_OBSERVATION),
            limit=checked_count("limit", limit),
            as_of=checked_time(as_of),
            known_at=checked_time(known_at),
            budget=checked_count("number of pairs to settle", settle, 0),
        )

    def get(
        self,
        id: str,
        *,
        as_of: datetime | None = None,
        known_at: datetime | None = None,
        version: int | None = None,
    ) -> Memory:
        """One memory: as it was at `as_of`, as believed at `known_at`, or after some events."""
        if version is not None:
            checked_count("version", version)
        with self._context.reading(checked_time(known_at)) as ledger:
            return listing.get(ledger, id, checked_time(as_of), version)

    def memories(
        self,
        status: str | Iterable[str] | None = None,
        *,
        stance: str | None = None,
        source: str | None = None,
        as_of: datetime | None = None,
        known_at: datetime | None = None,
        limit: int | None = None,
        after: str | None = None,
        newest_first: bool = False,
    ) -> list[Memory]:
        """The live memories, or those with these statuses. `after` is the last id of a page."""
        wanted = [status] if isinstance(status, str) else status or listing.LIVE
        with self._context.reading(checked_time(known_at)) as ledger:
            return listing.memories(
                ledger,
                statuses=tuple(checked_choice(Status, each) for each in wanted),
                stance=None if stance is None else checked_choice(Stance, stance),
                source=None if source is None else checked_text("source", source),
                as_of=checked_time(as_of),
                paging=listing.page_after(ledger, after, newest_first),
                limit=_limit(limit),
            )

    def review(self, *, limit: int | None = None, after: str | None = None) -> list[Memory]:
        """The memories in review or in a dispute. This is for people: it shows untrusted text."""
        with self._context.reading() as ledger:
            return listing.review(ledger, listing.page_after(ledger, after), _limit(limit))

    def rejections(self, *, limit: int | None = None, after: str | None = None) -> list[Refusal]:
        """The statements that admission turned away."""
        with self._context.reading() as ledger:
            return listing.refusals(ledger, listing.page_after(ledger, after), _limit(limit))

    def observation(self, id: str) -> Observation:
        """One observation."""
        with self._context.reading() as ledger:
            return listing.observation(ledger, id)

    def report(self, id: str) -> Report:
        """What an observation has done so far."""
        with self._context.reading() as ledger:
            return observing.report(ledger, ledger.resolve(id))

    def history(self, id: str) -> list[e.Event]:
        """The events of a memory or an observation, oldest first."""
        with self._context.reading() as ledger:
            return [entry.event for entry in ledger.entries(ledger.resolve(id))]

    def why(self, id: str, *, reveal: bool = False) -> Explanation:
        """A memory's history with its evidence, votes and rules. `reveal` shows untrusted text."""
        with self._context.reading() as ledger:
            return explain(ledger, id, reveal=reveal)

    def log(self, after: int = 0, limit: int = 1000) -> list[Entry]:
        """The entries that follow a position, to feed a projection of your own."""
        with self._context.reading() as ledger:
            return ledger.reader.log(
                checked_count("position", after, 0), checked_count("limit", limit)
            )

    def keep(self, id: str, *, by: str = "user", why: str | None = None) -> Memory:
        """Say that a live memory is true, which ends its reviews and disputes."""
        return deciding.decide(self._context, id, e.Kept, by, why)

    def retire(self, id: str, *, by: str = "user", why: str | None = None) -> Memory:
        """Say that a memory is false. A new value that sent it to review becomes its successor."""
        return deciding.decide(self._context, id, e.Retired, by, why)

    def restore(self, id: str, *, by: str = "user", why: str | None = None) -> Memory:
        """Bring a retired memory back, and withdraw the successor that was taken from evidence."""
        return deciding.decide(self._context, id, e.Restored, by, why)

    def freeze(self, id: str, *, by: str = "user", why: str | None = None) -> Memory:
        """Let no judge retire a memory."""
        return deciding.decide(self._context, id, e.Frozen, by, why)

    def unfreeze(self, id: str, *, by: str = "user", why: str | None = None) -> Memory:
        """Let later evidence retire a memory again."""
        return deciding.decide(self._context, id, e.Unfrozen, by, why)

    def forget(self, id: str, *, by: str = "user", why: str | None = None) -> Memory:
        """Stop serving a memory, true or not. Its text stays; `erase` destroys that."""
        return deciding.decide(self._context, id, e.Forgotten, by, why)

    def undo(self, id: str, *, by: str = "user", why: str | None = None) -> Memory:
        """Take back the latest decision on a memory."""
        return deciding.decide(self._context, id, e.DecisionUndone, by, why)

    def replace_document(self, name: str, text: str) -> list[Memory]:
        """Expire, and return, the memories whose sentence a named document no longer holds."""
        return deciding.replace_document(self._context, name, text)

    def pending(self, *, limit: int | None = None) -> int:
        """How many observations and memories wait for a judge, counting no further than `limit`."""
        return backlog.waiting(self._context, _limit(limit))

    def catch_up(
        self, *, limit: int | None = None, shared: bool = False, progress: Progress | None = None
    ) -> Backlog:
        """Judge what is pending. With `shared`, leave alone what another worker has taken."""
        return backlog.catch_up(
            self._context, limit=_limit(limit), shared=shared, progress=progress
        )

    def retract(self, id: str, *, by: str = "user", defer: bool = False) -> Retraction:
        """Make it as if an observation, or a remembered memory, had never come."""
        return undoing.retract(self._context, id, by=checked_text("name", by), defer=defer)

    def retract_source(self, source: str, *, by: str = "user", defer: bool = False) -> Retraction:
        """Retract everything that came from one source."""
        source, by = checked_text("source", source), checked_text("name", by)
        return undoing.retract_source(self._context, source, by=by, defer=defer)

    def erase(self, id: str) -> Erasure:
        """Destroy the text of a memory or an observation, and of its copies. There is no undo."""
        return undoing.erase(self._context, checked_text("id", id))

    def erase_namespace(self) -> Erasure:
        """Destroy every text in this namespace. There is no undo."""
        return undoing.erase(self._context, None)

    def what_if(self, policy: Policy) -> list[Difference]:
        """What another policy would make of the stored votes. It calls no model, writes nothing."""
        return replaying.what_if(self._context, *checked_all(Policy, [policy]))

    def rebuild(self, *, reindex: bool = False) -> int:
        """Make the projections again from the log, and with `reindex` the vectors too."""
        return replaying.rebuild(self._context, reindex=reindex)

    def verify(self) -> list[str]:
        """Every difference between the projections and the log. Empty when all is well."""
        return replaying.verify(self._context)


def _limit(limit: int | None) -> int | None:
    return None if limit is None else checked_count("limit", limit)
