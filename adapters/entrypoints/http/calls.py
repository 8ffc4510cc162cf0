"""Runs an HTTP request against the store: its namespace, its thread, its limits and its reply."""

import json
from collections import Counter
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from hashlib import sha256
from typing import Annotated, Any, TypeVar

import orjson
from attrs import Factory, evolve, frozen
from fastapi import Depends, Header, Query, Request, Response

from stilltrue.adapters.entrypoints.http.access import Grant, Tokens
from stilltrue.adapters.entrypoints.http.erasures import erased_after, position_of
from stilltrue.adapters.entrypoints.http.journal import note_erasure
from stilltrue.adapters.entrypoints.http.metrics import Metrics
from stilltrue.adapters.entrypoints.http.problems import Refused
from stilltrue.adapters.entrypoints.http.replays import Replays, Reply, erased, key_reused
from stilltrue.adapters.entrypoints.http.work import Lane, Work
from stilltrue.adapters.entrypoints.json_shape import to_json
from stilltrue.application.context import AlreadyDone
from stilltrue.application.inputs import MAX_LABEL
from stilltrue.application.ports.reader import Reader
from stilltrue.application.results import Backlog, Erasure, Heard, Memory, Report, Retraction
from stilltrue.application.store import Store, caching_reader, once
from stilltrue.domain.values import digest

MAX_BACKLOG = 10_000
"""The most records of one namespace that may wait for a judge."""

Job = Callable[[Store], object]
Again = Callable[[Store, Sequence[str]], object]
"""Makes the answer to a retry from the ids of the records that the first attempt wrote."""
_T = TypeVar("_T")


@frozen
class Service:
    """What all requests share."""

    store: Store
    work: Work
    tokens: Tokens
    metrics: Metrics
    replays: Replays = Factory(Replays)
    feeds: set[object] = Factory(set)
    """One placeholder object for each open `/v1/feed` stream, so that they can be counted."""
    promised: Counter[str] = Factory(Counter)
    """How many places in each namespace's backlog are held for writes in progress."""
    previewer: Reader = Factory(lambda self: caching_reader(self.store), takes_self=True)
    """A reader that caches the votes of previews, so that applying one needs no new votes."""


@frozen
class Call:
    """A request that may use `store`, which is already inside the namespace that it asked for."""

    request: Request
    service: Service
    grant: Grant
    store: Store
    key: str | None = None

    def reach(self, store: Store) -> list[str]:
        """The namespaces that hold records, and that the token reaches."""
        return list(filter(self.grant.reaches, store.namespaces()))

    def check_token(self) -> None:
        """Raise if the request's token has been revoked. A long stream calls this at each step."""
        authorization = self.request.headers.get("authorization", "")
        self.service.tokens.grant(authorization).check(self.store.namespace)

    async def read(self, job: Job, lane: Lane | None = None) -> Response:
        """Run a job that only reads on a thread of `lane`, and reply with its result as JSON."""
        lane = lane or self.service.work.reads
        return _response(await lane.run(self.store, lambda store: Reply(200, encode(job(store)))))

    async def page(
        self, limit: int, job: Callable[[Store, int], Sequence[_T]], cursor: Callable[[_T], object]
    ) -> Response:
        """Answer with a list, and with a Link header if there is more of it."""

        def fetch(store: Store) -> tuple[Reply, object]:
            found = job(store, limit + 1)
            after = cursor(found[limit - 1]) if len(found) > limit else None
            return Reply(200, encode(list(found[:limit]))), after

        reply, after = await self.service.work.reads.run(self.store, fetch)
        response = _response(reply)
        if after is not None:
            url = self.request.url.include_query_params(after=after)
            response.headers["Link"] = f'<{url.path}?{url.query}>; rel="next"'
        return response

    async def write(
        self,
        job: Job,
        *,
        again: Again | None = None,
        repeatable: bool = False,
        judges: bool = False,
        adds: int = 0,
        all_namespaces: bool = False,
    ) -> Response:
        """Answer with the result of a job that writes. It is done once for an Idempotency-Key.

        A `repeatable` job is harmless to do twice. For any other, the key is stored with the write,
        and `again` answers a retry whose first reply this server no longer holds.

        `judges` means that the job waits for a judge. `adds` is the most records that it adds to
        the backlog. With `all_namespaces`, its result may hold text from any the token reaches.
        """
        work = self.service.work
        lane = work.judgments if judges else work.writes

        def attempt(store: Store) -> Reply:
            names = self.reach(store) if all_namespaces else [store.namespace]
            read_after = {}
            if self.key:
                read_after = {name: position_of(store.within(name)) for name in names}
            result = job(store) if repeatable else self._once(store, job, again)
            if isinstance(result, Erasure):
                note_erasure(self.request.scope, result)
                # An erasure's reply has only ids, so no erasure can make it unsafe to repeat.
                read_after = {}
            return Reply(202 if _unfinished(result) else 200, encode(result), read_after)

        async def write() -> Reply:
            async with self._room_for(adds):
                reply = await lane.run(self.store, attempt)
            work.wake()
            return reply

        if self.key is None:
            return _response(await write())
        asked = sha256(f"{self.request.method} {self.request.url.path}\n".encode())
        asked.update(await self.request.body())
        key = self.store.namespace, self.key
        reply = await self.service.replays.once(key, asked.digest(), write, self._outdated)
        # The first reply was dropped, since it may hold text that has been erased since.
        if reply is None:
            if not (repeatable or again):
                raise erased()
            # The store knows the key, so a second attempt only reads the records as they now stand.
            reply = await write()
        return _response(reply)

    async def _outdated(self, reply: Reply) -> bool:
        """Whether an earlier reply may hold text that has been erased since."""
        self.grant.check(*reply.read_after)  # It may have been made for a token that reaches more.

        def look(store: Store) -> bool:
            return any(
                erased_after(store.within(name), position)
                for name, position in reply.read_after.items()
            )

        return await self.service.work.searches.run(self.store, look)

    def _once(self, store: Store, job: Job, again: Again | None) -> object:
        route = self.request.url.path
        try:
            return job(store if self.key is None else once(store, self.key, route))
        except AlreadyDone as done:
            if done.note.route != digest(route):
                raise key_reused() from None
            if again is None:
                raise Refused(410, "done", "This write was done, and its reply is gone.") from None
            return again(store, done.note.ids)

    @asynccontextmanager
    async def _room_for(self, adds: int) -> AsyncIterator[None]:
        """Reserve room in the backlog for a write that `adds` records, or raise a 429.

        The reservation keeps writes that come at the same time from overfilling it together.
        """
        promised, namespace = self.service.promised, self.store.namespace
        promised[namespace] += adds
        coming = promised[namespace]
        try:
            if adds:
                await self.service.work.reads.run(
                    self.store, lambda store: _check_room(store, coming)
                )
            yield
        finally:
            promised -= Counter({namespace: adds})  # Unlike `subtract`, this drops a count of 0.


def encode(result: object) -> bytes:
    """A result as the command line's `--json` gives it."""
    plain = to_json(result)
    try:
        return orjson.dumps(plain)
    except orjson.JSONEncodeError:  # The result has a lone surrogate, which only `json` can escape.
        return json.dumps(plain).encode()


async def _reading(
    request: Request,
    namespace: Annotated[str | None, Query(description="By default, the server's own.")] = None,
) -> Call:
    service: Service = request.app.state.service
    grant: Grant = request.state.grant
    known = request.app.state.parameters[request.scope["route"].name]
    if unknown := sorted(set(request.query_params) - known):
        message = f"Unknown parameter {unknown[0]!r:.60}; use {', '.join(sorted(known))}."
        raise Refused(422, "invalid_input", message)
    if namespace is None:
        namespace = grant.home(service.store.namespace)
    request.state.namespace = namespace[:MAX_LABEL]
    grant.check(namespace)
    return Call(request, service, grant, service.store.within(namespace))


ReadCall = Annotated[Call, Depends(_reading)]


async def _writing(
    call: ReadCall,
    key: Annotated[
        str | None,
        Header(
            alias="Idempotency-Key",
            min_length=1,
            max_length=255,
            description="Send the same key again, and the write is not done twice.",
        ),
    ] = None,
) -> Call:
    if call.grant.read_only:
        raise Refused(403, "forbidden", "This token may only read.")
    return evolve(call, key=key)


WriteCall = Annotated[Call, Depends(_writing)]


async def _erasing(call: WriteCall) -> Call:
    if not call.grant.erase:
        raise Refused(403, "forbidden", 'This token may not erase. One with "erase": true may.')
    return call


Erasing = Annotated[Call, Depends(_erasing)]


def _check_room(store: Store, adds: int) -> None:
    if store.pending(limit=MAX_BACKLOG) + adds > MAX_BACKLOG:
        raise Refused(
            429,
            "backlog_full",
            f"This would put more than {MAX_BACKLOG:,} records in line for the judge. "
            "Nothing was stored.",
        )


def _unfinished(result: Any) -> bool:
    """Whether a write left judgments for later."""
    match result:
        case list():
            return any(map(_unfinished, result))
        case Memory():
            return _unfinished(result.report)
        case Report() | Retraction() | Backlog() | Heard():
            return bool(result.pending or result.error)
    return False


def _response(reply: Reply) -> Response:
    return Response(reply.body, reply.status, media_type="application/json")
