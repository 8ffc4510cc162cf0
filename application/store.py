"""The handle that callers hold: every use case, for one namespace."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, datetime, timedelta
from typing import Self

from attrs import evolve

from stilltrue.application.backlog import make_searchable, pending_records
from stilltrue.application.commands import (
    catch_up,
    decide,
    erase,
    observe,
    rebuild,
    receive,
    remember,
    retract,
    testify,
)
from stilltrue.application.commands.decide import Version
from stilltrue.application.commands.listen import heard, listen, vouch
from stilltrue.application.commands.rehearse import observe_as_expected, rehearse
from stilltrue.application.commands.replace_document import replace_document
from stilltrue.application.commands.reread import reread
from stilltrue.application.context import Context, Progress, Receipt
from stilltrue.application.inputs import (
    MAX_OBSERVATION,
    ChatOptions,
    NewMemory,
    NewObservation,
    checked_all,
    checked_choice,
    checked_count,
    checked_name,
    checked_text,
    checked_time,
)
from stilltrue.application.messages import messages_of
from stilltrue.application.metadata import Filter, Metadata, Where
from stilltrue.application.pipeline.placing import conversation_of
from stilltrue.application.ports.judge import Judge
from stilltrue.application.ports.reader import PreviewingReader, Reader
from stilltrue.application.ports.storage import Entry, Kind, Query
from stilltrue.application.queries import memories as listing
from stilltrue.application.queries.always import pins
from stilltrue.application.queries.block import Recall
from stilltrue.application.queries.log import signed_log
from stilltrue.application.queries.mentions import mentions
from stilltrue.application.queries.namespaces import with_mirrors_of
from stilltrue.application.queries.preview import preview
from stilltrue.application.queries.queue import review
from stilltrue.application.queries.recall import recall
from stilltrue.application.queries.report import report
from stilltrue.application.queries.search import search
from stilltrue.application.queries.verify import verify
from stilltrue.application.queries.what_if import what_if
from stilltrue.application.queries.why import Explanation, explain
from stilltrue.application.queries.workload import workload
from stilltrue.application.results import (
    Backlog,
    Difference,
    Erasure,
    Heard,
    Memory,
    Mention,
    Observation,
    Preview,
    Refusal,
    Report,
    Rereading,
    Retraction,
    Workload,
)
from stilltrue.domain import events as e
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.rules.disposition import Disposition, Policy
from stilltrue.domain.rules.settlement import Action
from stilltrue.domain.values import Stance, Status, digest

MAX_NAMESPACES = 100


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
        """The name of the namespace that this handle reads and writes."""
        return self._context.namespace

    @property
    def reader(self) -> Reader:
        """What reads new evidence."""
        return self._context.reader

    @property
    def judge(self) -> Judge:
        """The judge that the reader votes with. A reader of your own may have none."""
        judge: Judge | None = getattr(self.reader, "judge", None)
        if judge is None:
            raise InvalidInput(f"The reader {self.reader.name} has no judge.")
        return judge

    @property
    def policy(self) -> Policy:
        """The thresholds that new votes are held against."""
        return self._context.policy

    def within(self, namespace: str, *, reader: Reader | None = None) -> "Store":
        """A handle on another namespace that shares this one's connections and models.

        With a `reader`, that reads the handle's evidence instead, under the same policy.
        """
        context = evolve(self._context, namespace=checked_text("namespace", namespace))
        if reader is not None:
            context = evolve(context, reader=reader, chosen_policy=self.policy)
        return Store(context)

    def namespaces(self) -> list[str]:
        """Every namespace that holds records."""
        return self._context.storage.namespaces()

    def remember(
        self,
        text: str,
        *,
        source: str = "user",
        kind: str = "fact",
        at: date | None = None,
        speaker: str | None = None,
        epistemic: str | None = None,
        stance: str | None = None,
        document: str | None = None,
        document_name: str | None = None,
        quote: str | None = None,
        ttl: timedelta | None = None,
        slot: str | None = None,
        authority: float = 0,
        organisation: str | None = None,
        metadata: Metadata | None = None,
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
            slot=slot,
            authority=authority,
            organisation=organisation,
            metadata=metadata,
        )
        context = self._context
        return remember.remember(context, [new], check=bool(check), defer=defer, single=True)[0]

    def remember_all(
        self,
        memories: Iterable[NewMemory],
        *,
        check: bool | None = None,
        defer: bool = False,
        progress: Progress | None = None,
    ) -> list[Memory]:
        """Store all of these memories or none, and queue their checks against older memories.

        Until those are made, the memories that they may change read as `unchecked`.

        With `check=True` they are judged now, and with `check=False` only corrections ever are.
        """
        items = checked_all(NewMemory, memories)
        return remember.remember(self._context, items, check=check, defer=defer, progress=progress)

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
        defer: bool = False,
        exhaustive: bool = False,
        dry_run: bool = False,
        expect: Mapping[str, str] | None = None,
    ) -> Report:
        """Store evidence, and check memories against it.

        A judge's failure raises nothing: the report has `pending` pairs and an `error`. A
        `dry_run` stores nothing, so there a failure raises `ModelError`. So it does with `expect`,
        the `changes` of a dry run: if it would now do anything else, it raises `Changed`.
        """
        new = NewObservation(
            text,
            source=source,
            at=at,
            speaker=speaker,
            trusted=trusted,
            key=key,
            exhaustive=exhaustive,
            authority=authority,
            organisation=organisation,
            metadata=metadata,
        )
        if dry_run:
            return rehearse(self._context, new)
        if expect is not None:
            return observe_as_expected(self._context, new, _actions(expect), defer=defer)
        return observe.observe(self._context, [new], defer=defer)[0]

    def preview(
        self,
        text: str,
        *,
        source: str = "user",
        at: date | None = None,
        speaker: str | None = None,
        trusted: bool = True,
        authority: float = 0,
        organisation: str | None = None,
    ) -> Iterator[Preview]:
        """A dry run of `observe` in steps, with the new facts in its text. Stop, to cancel it."""
        new = NewObservation(
            text,
            source=source,
            at=at,
            speaker=speaker,
            trusted=trusted,
            authority=authority,
            organisation=organisation,
        )
        return preview(self._context, new)

    def observe_all(
        self,
        observations: Iterable[NewObservation],
        *,
        defer: bool = False,
        progress: Progress | None = None,
    ) -> list[Report]:
        """Store all of these or none, then check them in the order they were said."""
        items = checked_all(NewObservation, observations)
        return observe.observe(self._context, items, defer=defer, progress=progress)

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
        instructions: bool = True,
        defer: bool = False,
        again: bool = False,
        progress: Progress | None = None,
    ) -> Heard:
        """Hear a chat: the user's new assertions are evidence, and what they tell is kept.

        The whole history may be sent on each call, and `key` names its conversation. Secrets are
        masked first. Without `forget`, an order to forget is only reported. Without `instructions`,
        as for words said to another person, nothing is kept as a standing instruction.
        With `again`, a turn that was retracted is heard anew.
        """
        options = ChatOptions(
            source=source,
            at=at,
            speaker=speaker,
            trusted=trusted,
            key=key,
            again=again,
            authority=authority,
            organisation=organisation,
            metadata=metadata,
            forget=forget,
            instructions=instructions,
        )
        return listen(self._context, messages_of(messages), options, defer=defer, progress=progress)

    def heard(self, turn_ids: Iterable[str]) -> Heard:
        """What these turns have come to by now, as after a deferred `listen`. It uses no model."""
        with self._context.reading() as work:
            ids = [work.resolve(id) for id in turn_ids]
        return heard(self._context, ids, None)

    def receive(
        self,
        text: str,
        *,
        id: str,
        source: str = "chat",
        key: str | None = None,
        reply_to: str = "",
        vouched: bool = True,
        hold: timedelta | None = None,
    ) -> None:
        """Store what the user has just said as a pending turn, once for each `id`. Use no model.

        Unless it is `vouched` for, a program may have written it, so it retires nothing. Workers
        that share the backlog leave it alone during the `hold`, which gives time to `vouch` for it.
        `reply_to` is the assistant's message before it, which is only context.
        """
        options = ChatOptions(source=source, key=key, all_new=True, vouched=vouched)
        receive.receive(self._context, text, reply_to, checked_text("id", id), options, hold)

    def received(self, id: str) -> tuple[str, ...]:
        """The ids of the turns that `receive` stored under this `id`."""
        return receive.received(self._context, checked_text("id", id))

    def vouch(self, turn_id: str) -> None:
        """Say that a turn was the user's own after all. Once it has been read, that is too late."""
        vouch(self._context, checked_text("id", turn_id))

    def testify(
        self,
        text: str,
        memory_id: str,
        disposition: str,
        *,
        source: str,
        at: date | None = None,
        key: str | None = None,
    ) -> str:
        """Store evidence with your own finding on one memory, and return the observation's id.

        No model is used. The finding is settled like a reader's, and `retract` takes it back.
        """
        evidence = NewObservation(text, source=source, at=at, key=key)
        found = checked_choice(Disposition, disposition)
        return testify.testify(self._context, evidence, memory_id, found)

    def waive_checks(self, source: str) -> None:
        """Stop memories from waiting for a reader, if all the evidence here is from this source.

        It is for a source that only testifies, and so has said all that it has to say.
        """
        testify.waive_checks(self._context, checked_name("source", source))

    def recall(
        self,
        query: str,
        limit: int = 10,
        *,
        as_of: datetime | None = None,
        known_at: datetime | None = None,
        settle: int = 50,
        floor: bool = True,
        where: Filter | None = None,
        namespaces: Iterable[str] | None = None,
        by_words: bool = False,
        strict: bool = False,
    ) -> Recall:
        """The live memories that answer a query, here or in these `namespaces`.

        The result also has the pins and standing instructions, and in `ended` a few retired
        memories that answer and have no successor.

        A recall may write. It first judges up to `settle` pairs of a memory and pending evidence,
        and stores what follows. A memory with any left is served as `unchecked`. It also embeds new
        memories, even with `settle=0`.

        Without the `floor`, the closest are served however far. `by_words` uses no model, writes
        nothing, and serves those that share the most words with the query. A `strict` recall serves
        only what plainly bears on the query, and would sooner serve nothing.
        """
        return recall(
            [self._context] if namespaces is None else self._to_recall_from(namespaces),
            checked_text("query", query, MAX_OBSERVATION),
            limit=checked_count("limit", limit),
            as_of=checked_time(as_of),
            known_at=checked_time(known_at),
            budget=checked_count("number of pairs to settle", settle, 0),
            floor=floor,
            where=Where.of(where),
            by_words=by_words,
            strict=strict,
        )

    def _to_recall_from(self, namespaces: Iterable[str]) -> list[Context]:
        found = self._contexts(namespaces)
        if not 0 < len(found) <= MAX_NAMESPACES:
            raise InvalidInput(
                f"A recall takes 1 to {MAX_NAMESPACES} namespaces, not {len(found)}."
            )
        return found

    def _contexts(self, namespaces: Iterable[str] | None) -> list[Context]:
        if namespaces is None:
            return [self._context]
        names = [namespaces] if isinstance(namespaces, str) else namespaces
        return list({name: self.within(name)._context for name in names}.values())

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
        with self._context.reading(checked_time(known_at)) as work:
            return listing.get(work, id, checked_time(as_of), version)

    def memories(
        self,
        status: str | Iterable[str] | None = None,
        *,
        stance: str | None = None,
        source: str | None = None,
        source_contains: str | None = None,
        where: Filter | None = None,
        as_of: datetime | None = None,
        known_at: datetime | None = None,
        limit: int | None = None,
        after: str | None = None,
        newest_first: bool = False,
    ) -> list[Memory]:
        """The live memories, or those with these statuses. `after` is the last id of a page."""
        wanted = listing.LIVE if status is None else status
        selection = _selection(wanted, stance, source, source_contains, as_of)
        with self._context.reading(checked_time(known_at)) as work:
            paging = listing.page_after(work, after, newest_first)
            return listing.memories(work, selection, Where.of(where), paging, _limit(limit))

    def pins(self) -> list[Memory]:
        """The live memories that are pinned, and so served by every recall. Oldest pin first."""
        with self._context.reading() as work:
            return pins(work)

    def search(
        self,
        query: str,
        limit: int = 20,
        *,
        status: str | Iterable[str] | None = None,
        stance: str | None = None,
        kind: str | None = None,
        source_contains: str | None = None,
        as_of: datetime | None = None,
    ) -> list[Memory]:
        """The memories that match, for a person: by default, of every status but forgotten."""
        wanted = [x for x in Status if x is not Status.FORGOTTEN] if status is None else status
        selection = _selection(wanted, stance, None, source_contains, as_of)
        query = checked_text("query", query, MAX_OBSERVATION)
        where = Where.of(None if kind is None else {"kind": kind})
        return search(self._context, query, selection, where, checked_count("limit", limit))

    def sources(self, contains: str | None = None, *, limit: int = 100) -> list[str]:
        """The sources of the memories, the commonest first. `contains` ignores letter case."""
        query = Query(kind=Kind.MEMORY, source_contains=_source(contains))
        with self._context.reading() as work:
            return work.stored.sources(query, checked_count("limit", limit))

    def review(
        self,
        *,
        limit: int | None = None,
        after: str | None = None,
        namespaces: Iterable[str] | None = None,
    ) -> list[Memory]:
        """The memories in review or in a dispute. This is for people: it shows untrusted text."""
        return review(self._contexts(namespaces), after, _limit(limit))

    def review_with(
        self,
        reader: Reader | None = None,
        *,
        dry_run: bool = False,
        limit: int | None = None,
        after: str | None = None,
    ) -> list[Rereading]:
        """Have a reader, or else the store's own, read the evidence behind each review again.

        A memory that it finds false is retired, and a review that it finds needless ends. `undo`
        takes either back. `limit` and `after` choose a page of the queue, as for `review`.
        """
        return reread(
            self._context,
            reader or self.reader,
            dry_run=bool(dry_run),
            limit=_limit(limit),
            after=after,
        )

    def rejections(self, *, limit: int | None = None, after: str | None = None) -> list[Refusal]:
        """The memories that were refused because their `document` doesn't support them.

        Each is from a call of `remember` or `remember_all` that raised `Rejected`, as when "X is
        safe" is drawn from "X may be safe". The oldest come first, and `after` is the last id of a
        page.
        """
        with self._context.reading() as work:
            return listing.refusals(work, listing.page_after(work, after), _limit(limit))

    def observation(self, id: str) -> Observation:
        """One observation, or one turn of a chat, by its id."""
        with self._context.reading() as work:
            return listing.observation(work, id)

    def observations(
        self, *, limit: int | None = None, after: str | None = None
    ) -> list[Observation]:
        """The observations, oldest first. This is for people: it shows untrusted text."""
        with self._context.reading() as work:
            return listing.observations(work, listing.page_after(work, after), _limit(limit))

    def mentions(self, name: str) -> list[Mention]:
        """Every record, here or in a mirror, that holds a name or other words.

        Use it to choose what to `erase`.
        """
        return mentions(with_mirrors_of(self._context), checked_text("name", name))

    def report(self, id: str) -> Report:
        """What an observation has done so far."""
        with self._context.reading() as work:
            return report(work, work.resolve(id))

    def history(self, id: str) -> list[e.Event]:
        """The events of a memory or an observation, oldest first."""
        with self._context.reading() as work:
            return [entry.event for entry in work.entries(work.resolve(id))]

    def why(self, id: str, *, reveal: bool = False) -> Explanation:
        """A memory's history with its evidence, votes and rules. `reveal` shows untrusted text."""
        with self._context.reading() as work:
            return explain(work, id, reveal=reveal)

    def log(self, after: int = 0, limit: int = 1000) -> list[Entry]:
        """The entries that follow a position, to feed a projection of your own."""
        with self._context.reading() as work:
            return signed_log(
                work, checked_count("position", after, 0), checked_count("limit", limit)
            )

    def keep(
        self,
        id: str,
        *,
        by: str = "user",
        why: str | None = None,
        version: Version = None,
        both: bool = False,
    ) -> Memory:
        """Say that a memory is true. That ends its reviews, and retires the memories disputing it.

        With `both`, those are true as well, and stay live.
        """
        return decide.decide(self._context, id, e.Kept, by, why, version, both=both)

    def retire(
        self, id: str, *, by: str = "user", why: str | None = None, version: Version = None
    ) -> Memory:
        """Say that a memory is false. A new value that sent it to review becomes its successor."""
        return decide.decide(self._context, id, e.Retired, by, why, version)

    def restore(
        self, id: str, *, by: str = "user", why: str | None = None, version: Version = None
    ) -> Memory:
        """Bring a retired memory back.

        A successor that the store made out of evidence is withdrawn. One that was remembered in its
        own right stays live, in dispute with this memory.
        """
        return decide.decide(self._context, id, e.Restored, by, why, version)

    def freeze(
        self, id: str, *, by: str = "user", why: str | None = None, version: Version = None
    ) -> Memory:
        """Let no evidence or expiry retire a memory. What would have sends it to review instead."""
        return decide.decide(self._context, id, e.Frozen, by, why, version)

    def unfreeze(
        self, id: str, *, by: str = "user", why: str | None = None, version: Version = None
    ) -> Memory:
        """Let later evidence retire a memory again."""
        return decide.decide(self._context, id, e.Unfrozen, by, why, version)

    def pin(
        self, id: str, *, by: str = "user", why: str | None = None, version: Version = None
    ) -> Memory:
        """Serve a memory, or whatever replaces it, in every recall. A namespace takes 20 pins."""
        return decide.decide(self._context, id, e.Pinned, by, why, version)

    def unpin(
        self, id: str, *, by: str = "user", why: str | None = None, version: Version = None
    ) -> Memory:
        """Serve a memory, and whatever has replaced it, only when it bears on the question."""
        return decide.decide(self._context, id, e.Unpinned, by, why, version)

    def forget(
        self, id: str, *, by: str = "user", why: str | None = None, version: Version = None
    ) -> Memory:
        """Stop serving a memory, true or not. Its text stays; `erase` destroys that."""
        return decide.decide(self._context, id, e.Forgotten, by, why, version)

    def undo(
        self, id: str, *, by: str = "user", why: str | None = None, version: Version = None
    ) -> Memory:
        """Take back the latest decision on a memory, with what it did to any rival."""
        return decide.undo(self._context, id, by, why, version)

    def dismiss(
        self,
        source: str,
        *,
        trusted: bool = False,
        by: str = "user",
        why: str | None = None,
        namespaces: Iterable[str] | None = None,
    ) -> list[Memory]:
        """End the reviews that one source's evidence caused, and return their memories.

        That is its untrusted evidence, or with `trusted`, its trusted evidence instead.
        """
        source = checked_name("source", source)
        return decide.dismiss(self._contexts(namespaces), source, bool(trusted), by, why)

    def replace_document(self, name: str, text: str) -> list[Memory]:
        """Expire, and return, the memories whose sentence a named document no longer holds."""
        return replace_document(self._context, name, text)

    def pending(self, *, limit: int | None = None) -> int:
        """How many turns, observations and memories wait to be read, counting up to `limit`."""
        return pending_records(self._context, _limit(limit))

    def status(self) -> Workload:
        """How many records wait for a judge and since when, and how many memories for a person."""
        with self._context.reading() as work:
            return workload(work)

    def catch_up(
        self,
        *,
        limit: int | None = None,
        shared: bool = False,
        progress: Progress | None = None,
        leave: Callable[[str], bool] = lambda id: False,
        newest_first: bool = False,
    ) -> Backlog:
        """Judge what is pending. With `shared`, leave alone what another worker has taken.

        A record stays pending if `leave` is true of its id. It still counts toward the `limit`.
        With `newest_first`, the turns are read, and then the latest statements are judged first.
        """
        return catch_up.catch_up(
            self._context,
            limit=_limit(limit),
            shared=shared,
            progress=progress,
            leave=leave,
            newest_first=newest_first,
        )

    def make_searchable(self, *, progress: Progress | None = None) -> Backlog:
        """Read the turns that were deferred, so that `recall` finds what they tell.

        That is far quicker than judging, which is left to `catch_up`. Until then, `recall` checks
        the lines that it serves, or marks them `unchecked`.
        """
        return make_searchable(self._context, progress)

    def retract(self, id: str, *, by: str = "user", defer: bool = False) -> Retraction:
        """Make it as if an observation, or a remembered memory, had never come."""
        return retract.retract(self._context, id, by=checked_name("name", by), defer=defer)

    def retract_import(self, turn_id: str, *, by: str = "user", defer: bool = False) -> Retraction:
        """Retract all that one call of `listen` stored, given the id of any of its turns."""
        by = checked_name("name", by)
        return retract.retract_import(self._context, turn_id, by=by, defer=defer)

    def retract_source(self, source: str, *, by: str = "user", defer: bool = False) -> Retraction:
        """Retract everything that came from one source."""
        source, by = checked_name("source", source), checked_name("name", by)
        return retract.retract_source(self._context, source, by=by, defer=defer)

    def erase(self, id: str, *more: str) -> Erasure:
        """Destroy the text and names of records, and of their copies. There is no undo."""
        return erase.erase(self._context, [checked_text("id", each) for each in (id, *more)])

    def erase_conversation(self, key: str) -> Erasure:
        """Destroy every turn that was heard under a key, and what was kept of them."""
        return erase.erase_conversation(self._context, conversation_of(checked_text("key", key)))

    def erase_namespace(self) -> Erasure:
        """Destroy every text and name in this namespace and its mirrors'. There is no undo."""
        return erase.erase_namespace(self._context)

    def what_if(self, policy: Policy) -> list[Difference]:
        """What another policy would make of the stored votes. It calls no model, writes nothing."""
        return what_if(self._context, *checked_all(Policy, [policy]))

    def rebuild(self, *, reindex: bool = False) -> int:
        """Make the projections again from the log, and with `reindex` the vectors too."""
        return rebuild.rebuild(self._context, reindex=reindex)

    def verify(self) -> list[str]:
        """Every difference between the projections and the log. Empty when all is well."""
        return verify(self._context)


def context_of(store: Store) -> Context:
    """The `Context` behind a handle, for internal code that needs what `Store` doesn't offer."""
    return store._context


def once(store: Store, key: str, route: str) -> Store:
    """A handle for one request, whose write raises `AlreadyDone` if the key has been used."""
    receipt = Receipt(digest("request", key), digest(route))
    return Store(evolve(context_of(store), receipt=receipt))


def caching_reader(store: Store) -> Reader:
    """The store's reader, which if it can will put no recent question to its model again."""
    reader = store.reader
    return reader.caching() if isinstance(reader, PreviewingReader) else reader


def _selection(
    status: str | Iterable[str],
    stance: str | None,
    source: str | None,
    source_contains: str | None,
    as_of: datetime | None,
) -> listing.Selection:
    statuses = [status] if isinstance(status, str) else status
    return listing.Selection(
        statuses=tuple(checked_choice(Status, each) for each in statuses),
        stance=None if stance is None else checked_choice(Stance, stance),
        source=_source(source),
        source_contains=_source(source_contains),
        as_of=checked_time(as_of),
    )


def _source(name: str | None) -> str | None:
    return None if name is None else checked_name("source", name)


def _actions(expect: Mapping[str, str]) -> dict[str, Action]:
    if not isinstance(expect, Mapping):
        raise InvalidInput("expect must be a report's changes: an action for each memory's id.")
    return {checked_text("id", id): checked_choice(Action, expect[id]) for id in expect}


def _limit(limit: int | None) -> int | None:
    return None if limit is None else checked_count("limit", limit)
