"""The routes that change a store."""

from collections.abc import Callable, Sequence
from typing import Any

from attrs import frozen
from fastapi import APIRouter, Response

from stilltrue.adapters.entrypoints.http import bodies
from stilltrue.adapters.entrypoints.http.calls import Call, Erasing, WriteCall
from stilltrue.adapters.entrypoints.http.reading import Id
from stilltrue.adapters.entrypoints.http.replays import erased, key_reused
from stilltrue.adapters.entrypoints.http.schemas import shape
from stilltrue.adapters.files.chats import with_turns
from stilltrue.adapters.files.conversations import chat_in
from stilltrue.application.commands.listen import heard
from stilltrue.application.inputs import NewMemory, NewObservation
from stilltrue.application.queries.namespaces import with_mirrors
from stilltrue.application.results import Backlog, Erasure, Heard, Memory, Report, Retraction
from stilltrue.application.store import Store, context_of
from stilltrue.domain.errors import InvalidInput

router = APIRouter(prefix="/v1")


@frozen
class Rebuilt:
    """How many records the new projections hold."""

    records: int


def _judged(result: Any) -> dict[str, Any]:
    """The OpenAPI options for a route that returns `result`, with a 202 if judging is pending."""
    later = "Stored, but judgments are pending: see `pending` and `error`."
    return {
        "response_model": shape(result),
        "responses": {202: {"model": shape(result), "description": later}},
    }


@router.post("/memories", **_judged(Memory))
async def remember(call: WriteCall, body: bodies.Remember) -> Response:
    """Store a memory verbatim, and check older ones against it."""
    return await call.write(
        lambda store: store.remember(**body.given()),
        again=lambda store, ids: _as_they_stand(store, ids, [body.text])[0],
        judges=not body.defer,
        adds=1,
    )


@router.post("/batch/memories", **_judged(list[Memory]))
async def remember_all(call: WriteCall, body: bodies.RememberAll) -> Response:
    """Store all of these memories or none. Their checks are queued, unless `check` is given."""
    items = _each("memories", NewMemory, [item.given() for item in body.memories])
    return await call.write(
        lambda store: store.remember_all(items, check=body.check, defer=body.defer),
        again=lambda store, ids: _as_they_stand(store, ids, [item.text for item in items]),
        judges=not body.defer,
        adds=len(items),
    )


@router.post("/observations", **_judged(Report))
async def observe(call: WriteCall, body: bodies.Observe) -> Response:
    """Store evidence and check memories against it, or with `dry_run` say what that would do."""
    key = call.key if body.key is None else body.key
    reader = call.store.reader if body.expect is None else call.service.previewer
    return await call.write(
        lambda store: store.within(store.namespace, reader=reader).observe(
            **body.given("key"), key=key
        ),
        repeatable=True,
        judges=body.dry_run or body.expect is not None or not body.defer,
        adds=0 if body.dry_run else 1,
    )


@router.post("/batch/observations", **_judged(list[Report]))
async def observe_all(call: WriteCall, body: bodies.ObserveAll) -> Response:
    """Store all of these observations or none, then check them in the order they were said."""
    given = [item.given() for item in body.observations]
    for index, fields in enumerate(given):
        if call.key and fields["key"] is None:
            # No header holds a line break, so this can't be another request's Idempotency-Key.
            fields["key"] = f"{call.key}\n{index}"
    items = _each("observations", NewObservation, given)
    return await call.write(
        lambda store: store.observe_all(items, defer=body.defer),
        repeatable=True,
        judges=not body.defer,
        adds=len(items),
    )


@router.post("/listen", **_judged(Heard))
async def listen(call: WriteCall, body: bodies.Listen) -> Response:
    """Hear a chat: the user's new assertions are evidence, and the lasting ones are memories."""
    return await call.write(
        lambda store: store.listen(**body.given()),
        again=lambda store, ids: heard(context_of(store), ids, None),
        judges=not body.defer,
        adds=min(len(body.messages), bodies.MAX_BATCH) if body.defer else 1,
    )


@router.post("/listen-chat", **_judged(Heard))
async def listen_chat(call: WriteCall, body: bodies.ListenChat) -> Response:
    """Hear a pasted chat, whose turns are those that `/v1/read-chat` shows."""

    def hear(store: Store) -> Heard:
        chat = chat_in(body.text, body.users, body.day_first)
        if len(chat.turns) > bodies.MAX_MESSAGES:
            limit = f"{bodies.MAX_MESSAGES:,}"
            raise InvalidInput(f"The chat has over {limit} turns: use `stilltrue listen FILE`.")
        if body.turns is not None:
            chat = with_turns(chat, body.turns)
        return store.listen(**chat.arguments(), **body.given("text", "users", "day_first", "turns"))

    return await call.write(
        hear,
        again=lambda store, ids: heard(context_of(store), ids, None),
        judges=not body.defer,
        adds=min(body.text.count("\n") + 1, bodies.MAX_BATCH) if body.defer else 1,
    )


async def _decide(
    call: Call, use_case: Callable[..., Memory], id: str, body: bodies.Decide | None
) -> Response:
    given = body.given() if body else {}
    return await call.write(
        lambda store: use_case(store, id, **given), again=lambda store, ids: store.get(ids[0])
    )


@router.post("/memories/{id}/keep", response_model=shape(Memory))
async def keep(call: WriteCall, id: Id, body: bodies.Keep | None = None) -> Response:
    """Say that a memory is true, which ends its reviews, and its rivals unless `both` are."""
    return await _decide(call, Store.keep, id, body)


def _add_decision_route(use_case: Callable[..., Memory]) -> None:
    """Add the route for a `Store` method, with that method's name and documentation."""

    async def decide(call: WriteCall, id: Id, body: bodies.Decide | None = None) -> Response:
        return await _decide(call, use_case, id, body)

    name = use_case.__name__
    router.post(
        f"/memories/{{id}}/{name}",
        name=name,
        description=use_case.__doc__,
        response_model=shape(Memory),
    )(decide)


_add_decision_route(Store.retire)
_add_decision_route(Store.restore)
_add_decision_route(Store.freeze)
_add_decision_route(Store.unfreeze)
_add_decision_route(Store.pin)
_add_decision_route(Store.unpin)
_add_decision_route(Store.forget)
_add_decision_route(Store.undo)


@router.post("/replace-document", response_model=shape(list[Memory]))
async def replace_document(call: WriteCall, body: bodies.ReplaceDocument) -> Response:
    """Expire, and return, the memories whose sentence a named document no longer holds."""
    return await call.write(lambda store: store.replace_document(body.name, body.text))


@router.post("/records/{id}/retract", **_judged(Retraction))
async def retract(call: WriteCall, id: Id, body: bodies.Retract | None = None) -> Response:
    """Make it as if an observation, or a remembered memory, had never come."""
    how = body or bodies.Retract()
    return await call.write(lambda store: store.retract(id, **how.given()), judges=not how.defer)


@router.post("/records/{id}/retract-import", **_judged(Retraction))
async def retract_import(call: WriteCall, id: Id, body: bodies.Retract | None = None) -> Response:
    """Retract a turn of a chat, and all the others that were heard in the same request."""
    how = body or bodies.Retract()
    return await call.write(
        lambda store: store.retract_import(id, **how.given()), judges=not how.defer
    )


@router.post("/retract-source", **_judged(Retraction))
async def retract_source(call: WriteCall, body: bodies.RetractSource) -> Response:
    """Retract everything that came from one source."""
    return await call.write(
        lambda store: store.retract_source(**body.given()), judges=not body.defer
    )


@router.post("/records/{id}/erase", response_model=shape(Erasure))
async def erase(call: Erasing, id: Id) -> Response:
    """Destroy the text of a memory or an observation, and of its copies. There is no undo."""
    return await call.write(lambda store: store.erase(id), repeatable=True)


@router.post("/batch/erase", response_model=shape(Erasure))
async def erase_all(call: Erasing, body: bodies.Erase) -> Response:
    """Erase all of these records or none. There is no undo."""
    return await call.write(lambda store: store.erase(*body.ids), repeatable=True)


@router.post("/erase-conversation", response_model=shape(Erasure))
async def erase_conversation(call: Erasing, body: bodies.EraseConversation) -> Response:
    """Destroy every turn that was heard under a key, and what was kept of them. No undo."""
    return await call.write(lambda store: store.erase_conversation(body.key))


@router.post("/erase-namespace", response_model=shape(Erasure))
async def erase_namespace(call: Erasing, body: bodies.EraseNamespace) -> Response:
    """Destroy every text in the namespace. There is no undo."""
    if body.confirm != call.store.namespace:
        raise InvalidInput(f"To erase {call.store.namespace!r}, give that name as confirm.")

    def erase_if_known(store: Store) -> Erasure:
        # This raises if neither the namespace nor a mirror of it has records.
        with_mirrors(context_of(store).storage, store.namespace, call.grant.reaches)
        return store.erase_namespace()

    return await call.write(erase_if_known)


@router.post("/catch-up", **_judged(Backlog))
async def catch_up(call: WriteCall, body: bodies.CatchUp | None = None) -> Response:
    """Judge what is pending now, and answer when that is done."""
    given = body.given() if body else {}
    return await call.write(lambda store: store.catch_up(**given), judges=True, repeatable=True)


@router.post("/rebuild", response_model=shape(Rebuilt))
async def rebuild(call: WriteCall, body: bodies.Rebuild | None = None) -> Response:
    """Make the projections again from the log."""
    reindex = body.reindex if body else False
    return await call.write(lambda store: Rebuilt(store.rebuild(reindex=reindex)), repeatable=True)


def _as_they_stand(store: Store, ids: Sequence[str], texts: Sequence[str]) -> list[Memory]:
    """For a retry, the memories that the first request with its Idempotency-Key stored.

    This raises if one has been erased since, or if their texts are not the retry's `texts`.
    """
    found = [store.get(id) for id in ids]
    if any(memory.erased for memory in found):
        raise erased()
    if [memory.text.strip() for memory in found] != [text.strip() for text in texts]:
        raise key_reused()
    return found


def _each(name: str, make: Callable[..., Any], items: list[dict[str, Any]]) -> list[Any]:
    """Make a value of each item of the body's list `name`. An error says which one is at fault."""
    made = []
    for index, fields in enumerate(items):
        try:
            made.append(make(**fields))
        except InvalidInput as error:
            raise InvalidInput(f"body.{name}.{index}: {error}") from error
    return made
