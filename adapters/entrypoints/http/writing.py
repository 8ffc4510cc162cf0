"""The routes that change a store."""

from collections.abc import Callable
from typing import Any

from attrs import frozen
from fastapi import APIRouter, Response

from stilltrue.adapters.entrypoints.http import bodies
from stilltrue.adapters.entrypoints.http.calls import Writing
from stilltrue.adapters.entrypoints.http.reading import Id
from stilltrue.adapters.entrypoints.http.schemas import shape
from stilltrue.application.inputs import NewMemory, NewObservation
from stilltrue.application.results import Backlog, Erasure, Memory, Report, Retraction
from stilltrue.application.store import Store
from stilltrue.domain.errors import InvalidInput

router = APIRouter(prefix="/v1")


@frozen
class Rebuilt:
    """How many records the new projections hold."""

    records: int


def _judged(result: Any) -> dict[str, Any]:
    """The documentation of a route that may leave judgments for later."""
    later = "Stored, but judgments are pending: see `pending` and `error`."
    return {
        "response_model": shape(result),
        "responses": {202: {"model": shape(result), "description": later}},
    }


@router.post("/memories", **_judged(Memory))
async def remember(call: Writing, body: bodies.Remember) -> Response:
    """Store a memory verbatim, and check older ones against it."""
    return await call.write(lambda s: s.remember(**body.given()), judges=not body.defer, adds=1)


@router.post("/batch/memories", **_judged(list[Memory]))
async def remember_all(call: Writing, body: bodies.RememberAll) -> Response:
    """Store all of these memories or none. Only corrections are checked, unless `check` is set."""
    items = _each("memories", NewMemory, [item.given() for item in body.memories])
    return await call.write(
        lambda store: store.remember_all(items, check=body.check, defer=body.defer),
        judges=not body.defer,
        adds=len(items),
    )


@router.post("/observations", **_judged(Report))
async def observe(call: Writing, body: bodies.Observe) -> Response:
    """Store evidence and check memories against it, or with `dry_run` say what that would do."""
    key = call.key if body.key is None else body.key
    return await call.write(
        lambda store: store.observe(**body.given("key"), key=key),
        judges=body.dry_run or not body.defer,
        adds=0 if body.dry_run else 1,
    )


@router.post("/batch/observations", **_judged(list[Report]))
async def observe_all(call: Writing, body: bodies.ObserveAll) -> Response:
    """Store all of these observations or none, then check them in the order they were said."""
    given = [item.given() for item in body.observations]
    for index, fields in enumerate(given):
        if call.key and fields["key"] is None:
            fields["key"] = f"{call.key}\n{index}"  # No header holds a line break.
    items = _each("observations", NewObservation, given)
    return await call.write(
        lambda store: store.observe_all(items, defer=body.defer),
        judges=not body.defer,
        adds=len(items),
    )


def _decision(use_case: Callable[..., Memory]) -> None:
    async def decide(call: Writing, id: Id, body: bodies.Decide | None = None) -> Response:
        return await call.write(lambda s: use_case(s, id, **(body.given() if body else {})))

    name = use_case.__name__
    router.post(
        f"/memories/{{id}}/{name}",
        name=name,
        description=use_case.__doc__,
        response_model=shape(Memory),
    )(decide)


for _use_case in (
    *(Store.keep, Store.retire, Store.restore, Store.freeze),
    *(Store.unfreeze, Store.forget, Store.undo),
):
    _decision(_use_case)


@router.post("/replace-document", response_model=shape(list[Memory]))
async def replace_document(call: Writing, body: bodies.ReplaceDocument) -> Response:
    """Expire, and return, the memories whose sentence a named document no longer holds."""
    return await call.write(lambda store: store.replace_document(body.name, body.text))


@router.post("/records/{id}/retract", **_judged(Retraction))
async def retract(call: Writing, id: Id, body: bodies.Retract | None = None) -> Response:
    """Make it as if an observation, or a remembered memory, had never come."""
    how = body or bodies.Retract()
    return await call.write(lambda store: store.retract(id, **how.given()), judges=not how.defer)


@router.post("/retract-source", **_judged(Retraction))
async def retract_source(call: Writing, body: bodies.RetractSource) -> Response:
    """Retract everything that came from one source."""
    return await call.write(lambda s: s.retract_source(**body.given()), judges=not body.defer)


@router.post("/records/{id}/erase", response_model=shape(Erasure))
async def erase(call: Writing, id: Id) -> Response:
    """Destroy the text of a memory or an observation, and of its copies. There is no undo."""
    return await call.write(lambda store: store.erase(id))


@router.post("/erase-namespace", response_model=shape(Erasure))
async def erase_namespace(call: Writing, body: bodies.EraseNamespace) -> Response:
    """Destroy every text in the namespace. There is no undo."""
    if body.confirm != call.store.namespace:
        raise InvalidInput(f"To erase {call.store.namespace!r}, give that name as confirm.")
    return await call.write(Store.erase_namespace)


@router.post("/catch-up", **_judged(Backlog))
async def catch_up(call: Writing, body: bodies.CatchUp | None = None) -> Response:
    """Judge what is pending now, and answer when that is done."""
    return await call.write(lambda s: s.catch_up(limit=body.limit if body else None), judges=True)


@router.post("/rebuild", response_model=shape(Rebuilt))
async def rebuild(call: Writing, body: bodies.Rebuild | None = None) -> Response:
    """Make the projections again from the log."""
    reindex = bool(body and body.reindex)
    return await call.write(lambda store: Rebuilt(store.rebuild(reindex=reindex)))


def _each(name: str, make: Callable[..., Any], items: list[dict[str, Any]]) -> list[Any]:
    made = []
    for index, fields in enumerate(items):
        try:
            made.append(make(**fields))
        except InvalidInput as error:
            raise InvalidInput(f"body.{name}.{index}: {error}") from error
    return made
