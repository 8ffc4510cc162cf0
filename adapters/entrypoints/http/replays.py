"""Idempotency-Key: a write that is sent twice is done once, and both get its reply."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping

from attrs import Factory, frozen
from cachetools import FIFOCache

from stilltrue.adapters.entrypoints.http.problems import Refused

MAX_KEYS = 100_000
MAX_BYTES = 64 * 2**20


def key_reused() -> Refused:
    """The error for an Idempotency-Key that was already used for a different request."""
    return Refused(422, "key_reused", "This Idempotency-Key was used for another request.")


def erased() -> Refused:
    """The answer to a retry whose reply may have held a text that is now erased."""
    return Refused(410, "erased", "This write was done, but an erasure dropped its reply.")


@frozen
class Reply:
    """A status and a JSON body.

    `read_after` has each namespace whose text the body may hold, with the position that its log
    had reached before the write. An erasure after that position makes the reply outdated.
    """

    status: int
    body: bytes
    read_after: Mapping[str, int] = Factory(dict)


@frozen
class _Write:
    """A write with an Idempotency-Key: its request's digest, and its reply if still kept."""

    request: bytes
    reply: "asyncio.Future[Reply] | None" = None
    reply_bytes: int = 0


def _weight(write: _Write) -> int:
    """A write's size in the cache. It has a minimum, so that no more than `MAX_KEYS` writes fit."""
    return max(write.reply_bytes, MAX_BYTES // MAX_KEYS)


class Replays:
    """Keeps the replies to recent writes that had an Idempotency-Key, to answer their retries.

    The keys themselves stay in the store for good. Only the event loop's thread may use this.
    """

    def __init__(self) -> None:
        self._writes: FIFOCache[tuple[str, str], _Write] = FIFOCache(MAX_BYTES, _weight)

    async def once(
        self,
        key: tuple[str, str],
        request: bytes,
        write: Callable[[], Awaitable[Reply]],
        outdated: Callable[[Reply], Awaitable[bool]],
    ) -> Reply | None:
        """Do a write, or join the one that has this namespace and key.

        `request` is a digest of what is asked. A retry gets `None` once the reply is `outdated`.
        """

        async def write_and_keep() -> Reply:
            try:
                reply = await write()
            finally:
                self._writes.pop(key, None)  # If the write failed, it may be tried again.
            if len(reply.body) <= MAX_BYTES:
                self._writes[key] = _Write(request, task, len(reply.body))
            return reply

        earlier = self._writes.get(key)
        if earlier is None:
            task = asyncio.ensure_future(write_and_keep())
            self._writes[key] = _Write(request, task)
            return await asyncio.shield(task)  # The write goes on even if its client hangs up.
        if earlier.request != request:
            raise key_reused()
        if earlier.reply is None:
            return None
        reply = await asyncio.shield(earlier.reply)
        if await outdated(reply):
            self._writes[key] = _Write(request)
            return None
        return reply
