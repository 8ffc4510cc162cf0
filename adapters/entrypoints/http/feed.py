"""The log as server-sent events, which a client can resume from the last one that it saw."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Header, Query, Response
from fastapi.responses import StreamingResponse

from stilltrue.adapters.entrypoints.http.calls import Call, ReadCall, encode
from stilltrue.adapters.entrypoints.http.problems import Refused
from stilltrue.application.store import Store
from stilltrue.domain.errors import StorageError

MAX_FEEDS = 100
POLL_SECONDS = 0.25
"""How often a feed reads the log. It must poll, since other processes write to the log too."""
QUIET_SECONDS = 15
"""After this long with no entry, a comment keeps proxies from closing the stream."""
_COMMENT = b":\n\n"
_BATCH = 500
EVENTS = "text/event-stream"
UNBUFFERED = {"X-Accel-Buffering": "no"}

router = APIRouter(prefix="/v1")


@router.get("/feed", response_class=Response, responses={200: {"content": {EVENTS: {}}}})
async def feed(
    call: ReadCall,
    after: Annotated[int, Query(ge=0)] = 0,
    last: Annotated[int | None, Header(alias="Last-Event-ID", ge=0)] = None,
) -> Response:
    """Each entry of the log after a position, then each new one. An event's id is its position."""
    if len(call.service.feeds) >= MAX_FEEDS:
        raise Refused(429, "busy", f"{MAX_FEEDS} feeds are open already.")
    first, position = await _next(call, after if last is None else last)
    return StreamingResponse(_follow(call, first, position), media_type=EVENTS, headers=UNBUFFERED)


async def _follow(call: Call, events: bytes, position: int) -> AsyncIterator[bytes]:
    ticket = object()
    last_sent = float("-inf")
    call.service.feeds.add(ticket)
    try:
        # The status is sent, so a failure can only end the stream. The client's retry reports it.
        with suppress(Refused, StorageError):
            while not call.service.work.stopping.is_set():
                if events or time.monotonic() - last_sent > QUIET_SECONDS:
                    yield events or _COMMENT
                    last_sent = time.monotonic()
                if not events:
                    await asyncio.sleep(POLL_SECONDS)
                events, position = await _next(call, position)
                call.check_token()
    finally:
        call.service.feeds.discard(ticket)


async def _next(call: Call, after: int) -> tuple[bytes, int]:
    """The entries that follow a position, as events, and the position to go on from."""

    def fetch(store: Store) -> tuple[bytes, int]:
        entries = store.log(after, _BATCH)
        events = (b"id: %d\ndata: %s\n\n" % (entry.position, encode(entry)) for entry in entries)
        return b"".join(events), entries[-1].position if entries else after

    return await call.service.work.reads.run(call.store, fetch)
