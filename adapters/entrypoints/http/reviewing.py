"""The routes for a person at work: searching, previewing, and clearing the review queue."""

from collections.abc import AsyncIterator, Callable, Iterator
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from stilltrue.adapters.entrypoints.http import bodies
from stilltrue.adapters.entrypoints.http.calls import Call, ReadCall, WriteCall, encode
from stilltrue.adapters.entrypoints.http.erasures import erased_after, position_of
from stilltrue.adapters.entrypoints.http.feed import EVENTS, UNBUFFERED
from stilltrue.adapters.entrypoints.http.problems import Refused, problem
from stilltrue.adapters.entrypoints.http.reading import PAGE, AllNamespaces, Limit
from stilltrue.adapters.entrypoints.http.schemas import shape
from stilltrue.application.results import Memory, Preview, Rereading
from stilltrue.application.store import Store
from stilltrue.domain.errors import Error

router = APIRouter(prefix="/v1")


@router.post("/search", response_model=shape(list[Memory]))
async def search(call: ReadCall, body: bodies.Find) -> Response:
    """The memories that match some words, retired ones too. The filters come before the limit."""
    return await call.read(lambda store: store.search(**body.given()), call.service.work.searches)


@router.get("/sources", response_model=list[str])
async def sources(
    call: ReadCall,
    contains: Annotated[str | None, Query(description="In any letter case.")] = None,
    limit: Limit = PAGE,
) -> Response:
    """The sources of the memories, the commonest first."""
    return await call.read(
        lambda store: store.sources(contains, limit=limit), call.service.work.searches
    )


@router.post("/dismiss", response_model=shape(list[Memory]))
async def dismiss(
    call: WriteCall, body: bodies.Dismiss, all_namespaces: AllNamespaces = False
) -> Response:
    """End the reviews that one source caused. `undo` on a memory brings its own back."""

    def end_reviews(store: Store) -> list[Memory]:
        names = call.reach(store) if all_namespaces else None
        return store.dismiss(**body.given(), namespaces=names)

    return await call.write(end_reviews, all_namespaces=all_namespaces)


@router.post("/review", response_model=shape(list[Rereading]))
async def review_with(call: WriteCall, body: bodies.Reread) -> Response:
    """Have the server's reader go over the evidence behind each review. `undo` takes one back."""
    return await call.write(
        lambda store: store.review_with(**body.given()), repeatable=True, judges=True
    )


@router.post("/preview", response_class=Response, responses={200: {"content": {EVENTS: {}}}})
async def preview(call: WriteCall, body: bodies.Draft) -> Response:
    """What an observation would do, as a server-sent event for each step. To hang up is to cancel.

    A failure on the way is the last event, and has the shape of any other error.
    """
    store = call.store.within(call.store.namespace, reader=call.service.previewer)
    begin = partial(store.preview, **body.given())
    steps = _restarted_on_erasure(store, begin(), begin)  # Bad input is refused before the stream.
    return StreamingResponse(_events(call, steps), media_type=EVENTS, headers=UNBUFFERED)


def _restarted_on_erasure(
    store: Store, steps: Iterator[Preview], begin: Callable[[], Iterator[Preview]]
) -> Iterator[Preview]:
    """A preview's steps, started again after an erasure, since each repeats texts read earlier.

    The judge's votes are kept, so to start again costs little.
    """
    checked = position_of(store)
    while step := next(steps, None):
        position = position_of(store)
        if erased_after(store, checked):
            steps = begin()
        else:
            yield step
        checked = position


async def _events(call: Call, steps: Iterator[Preview]) -> AsyncIterator[bytes]:
    """A preview's steps as server-sent events.

    Each step queues for a thread anew, so that a long preview holds up no other request.
    """
    try:
        while step := await call.service.work.judgments.run(
            call.store, lambda _: next(steps, None)
        ):
            call.check_token()
            yield b"data: %s\n\n" % encode(step)
    except (Error, Refused) as error:
        yield b"data: %s\n\n" % problem(error).body
