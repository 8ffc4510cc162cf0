"""The routes that a token for reading may use."""

from datetime import datetime
from operator import attrgetter
from typing import Annotated

from attrs import asdict, evolve, frozen
from fastapi import APIRouter, Path, Query, Response

from stilltrue.adapters.entrypoints.http import bodies
from stilltrue.adapters.entrypoints.http.bodies import MAX_PAGE, Time
from stilltrue.adapters.entrypoints.http.calls import ReadCall
from stilltrue.adapters.entrypoints.http.erasures import erased_after, position_of
from stilltrue.adapters.entrypoints.http.schemas import shape
from stilltrue.adapters.files.chats import Chat
from stilltrue.adapters.files.conversations import chat_in
from stilltrue.adapters.files.parsing import parse_fields
from stilltrue.adapters.readers.english import sentences
from stilltrue.application.ports.language import Qualification
from stilltrue.application.ports.storage import Entry
from stilltrue.application.queries.block import Recall
from stilltrue.application.queries.why import Explanation
from stilltrue.application.results import Difference, Memory, Mention, Observation, Refusal, Report
from stilltrue.application.store import Store, context_of
from stilltrue.domain.events import Event
from stilltrue.domain.rules.disposition import Policy
from stilltrue.domain.values import Stance, Status

PAGE = 100

Id = Annotated[str, Path(description="An id, or four or more of its first digits.")]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
After = Annotated[str | None, Query(description="The last id of the page before.")]
AsOf = Annotated[Time | None, Query(description="What was true then.")]
KnownAt = Annotated[Time | None, Query(description="What the store believed then.")]
AllNamespaces = Annotated[bool, Query(description="Every namespace that the token reaches.")]

router = APIRouter(prefix="/v1")
_ID = attrgetter("id")


@frozen(kw_only=True)
class Overview:
    """What the caller may do, and the backlog. `error` says why that isn't draining.

    `position` is the end of the namespace's log, so it grows with every change. What is served
    changes with the time too, and `now` is the store's. `start_in` is the namespace to show a
    person first: `namespace`, unless that is an empty one named by a token's prefix alone.
    """

    namespace: str
    read_only: bool
    position: int
    pending: int
    error: str | None
    now: datetime
    start_in: str


@frozen(kw_only=True)
class Recalled(Recall):
    """The memories found, best first, and the block that a prompt takes."""

    rendered: str


@frozen(kw_only=True)
class NamedEvent:
    """An event with the name of its class, as an entry of the log has it."""

    type: str
    event: Event


@router.get("/status", response_model=shape(Overview))
async def status(call: ReadCall, all_namespaces: AllNamespaces = False) -> Response:
    """The namespace, whether the token may write, and how many records wait for a judge."""

    def overview(store: Store) -> Overview:
        names = call.reach(store) if all_namespaces else [store.namespace]
        pending = {name: store.within(name).pending() for name in names}
        failures = (call.service.work.failures.get(name) for name in names if pending[name])
        known = call.reach(store) if call.grant.is_prefix(store.namespace) else []
        return Overview(
            namespace=store.namespace,
            read_only=call.grant.read_only,
            position=position_of(store),
            pending=sum(pending.values()),
            error=next(filter(None, failures), None),
            now=context_of(store).clock(),
            start_in=known[0] if known and store.namespace not in known else store.namespace,
        )

    return await call.read(overview)


@router.get("/namespaces", response_model=list[str])
async def namespaces(call: ReadCall) -> Response:
    """The namespaces that hold records, and that the token reaches."""
    return await call.read(call.reach)


@router.get("/memories", response_model=shape(list[Memory]))
async def memories(
    call: ReadCall,
    status: Annotated[list[Status] | None, Query(description="By default, the live ones.")] = None,
    stance: Stance | None = None,
    source: str | None = None,
    source_contains: Annotated[str | None, Query(description="In any letter case.")] = None,
    where: Annotated[list[str] | None, Query(description="Such as audience=customer.")] = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    newest_first: bool = False,
    limit: Limit = PAGE,
    after: After = None,
) -> Response:
    """A page of memories, in the order they were said."""

    def fetch(store: Store, limit: int) -> list[Memory]:
        return store.memories(
            status,
            stance=stance,
            source=source,
            source_contains=source_contains,
            where=parse_fields(where or ()),
            as_of=as_of,
            known_at=known_at,
            newest_first=newest_first,
            limit=limit,
            after=after,
        )

    return await call.page(limit, fetch, _ID)


@router.get("/memories/{id}", response_model=shape(Memory))
async def get(
    call: ReadCall, id: Id, as_of: AsOf = None, known_at: KnownAt = None, version: int | None = None
) -> Response:
    """One memory: now, at another time, or after its first `version` events."""
    return await call.read(
        lambda store: store.get(id, as_of=as_of, known_at=known_at, version=version)
    )


@router.get("/memories/{id}/why", response_model=shape(Explanation))
async def why(call: ReadCall, id: Id, reveal: bool = False) -> Response:
    """A memory's history with its evidence, votes and rules. `reveal` shows untrusted text."""
    return await call.read(lambda store: store.why(id, reveal=reveal))


@router.post("/recall", response_model=shape(Recalled))
async def recall(call: ReadCall, body: bodies.Search) -> Response:
    """The live memories closest to a query. A token for reading settles nothing."""
    if body.namespaces:
        call.grant.check(*body.namespaces)
    settle = 0 if call.grant.read_only else body.settle

    def search(store: Store) -> Recalled:
        found = store.recall(**body.given("settle", "budget", "dates"), settle=settle)
        rendered = found.render(body.budget, dates=body.dates)
        return Recalled(**asdict(found, recurse=False), rendered=rendered)

    work = call.service.work
    return await call.read(search, work.recalls if settle else work.searches)


@router.get("/pins", response_model=shape(list[Memory]))
async def pins(call: ReadCall) -> Response:
    """The pinned memories, which every recall serves. Oldest pin first."""
    return await call.read(Store.pins)


@router.get("/review", response_model=shape(list[Memory]))
async def review(
    call: ReadCall, limit: Limit = PAGE, after: After = None, all_namespaces: AllNamespaces = False
) -> Response:
    """A page of the memories in review or in a dispute. For people: it shows untrusted text."""

    def fetch(store: Store, limit: int) -> list[Memory]:
        names = call.reach(store) if all_namespaces else None
        return store.review(limit=limit, after=after, namespaces=names)

    return await call.page(limit, fetch, _ID)


@router.get("/rejections", response_model=shape(list[Refusal]))
async def rejections(call: ReadCall, limit: Limit = PAGE, after: After = None) -> Response:
    """A page of the statements that admission turned away."""
    return await call.page(limit, lambda store, n: store.rejections(limit=n, after=after), _ID)


@router.get("/observations", response_model=shape(list[Observation]))
async def observations(call: ReadCall, limit: Limit = PAGE, after: After = None) -> Response:
    """A page of observations, oldest first. For people: it shows untrusted text."""
    return await call.page(limit, lambda store, n: store.observations(limit=n, after=after), _ID)


@router.post("/mentions", response_model=shape(list[Mention]))
async def mentions(call: ReadCall, body: bodies.Mentions) -> Response:
    """Every record that holds a name, to choose what to erase. It shows untrusted text."""
    return await call.read(lambda store: store.mentions(body.name), call.service.work.scans)


@router.get("/observations/{id}", response_model=shape(Observation))
async def observation(call: ReadCall, id: Id) -> Response:
    """One observation. For people: it shows untrusted text."""
    return await call.read(lambda store: store.observation(id))


@router.get("/observations/{id}/report", response_model=shape(Report))
async def report(call: ReadCall, id: Id) -> Response:
    """What an observation has done so far."""
    return await call.read(lambda store: store.report(id))


@router.get("/records/{id}/history", response_model=shape(list[NamedEvent]))
async def history(call: ReadCall, id: Id) -> Response:
    """The events of a memory or an observation, oldest first."""

    def named(store: Store) -> list[NamedEvent]:
        return [NamedEvent(type=type(event).__name__, event=event) for event in store.history(id)]

    return await call.read(named)


@router.get("/log", response_model=shape(list[Entry]))
async def log(
    call: ReadCall, limit: Limit = PAGE, after: Annotated[int, Query(ge=0)] = 0
) -> Response:
    """A page of the entries that follow a position."""
    return await call.page(limit, lambda store, n: store.log(after, n), attrgetter("position"))


@router.get("/erased", response_model=bool)
async def erased(call: ReadCall, after: Annotated[int, Query(ge=0)] = 0) -> Response:
    """Whether any text was erased after a position in the log. If so, drop what you had read."""
    return await call.read(lambda store: erased_after(store, after), call.service.work.searches)


@router.get("/policy", response_model=shape(Policy))
async def policy(call: ReadCall) -> Response:
    """The thresholds that new votes are held against."""
    return await call.read(lambda store: store.policy)


@router.post("/what-if", response_model=shape(list[Difference]))
async def what_if(call: ReadCall, body: bodies.WhatIf) -> Response:
    """What other thresholds would make of the stored votes. It writes nothing."""
    changes = {name: value for name, value in body.given().items() if value is not None}
    return await call.read(
        lambda store: store.what_if(evolve(store.policy, **changes)), call.service.work.scans
    )


@router.get("/verify", response_model=list[str])
async def verify(call: ReadCall) -> Response:
    """Every difference between the projections and the log. Empty when all is well."""
    return await call.read(Store.verify, call.service.work.scans)


@router.post("/read-chat", response_model=shape(Chat))
async def read_chat(call: ReadCall, body: bodies.ReadChat) -> Response:
    """The turns of a pasted chat, and whose are the user's. It stores nothing."""
    return await call.read(lambda _: chat_in(**body.given()), call.service.work.scans)


@router.post("/qualify", response_model=shape(Qualification))
async def qualify(call: ReadCall, body: bodies.Qualify) -> Response:
    """Whether a statement says more than its document does. It stores nothing."""
    return await call.read(lambda _: sentences.qualify(**body.given()))
