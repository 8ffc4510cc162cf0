"""Idempotency-Key: a write that is sent twice is done once, and both get its reply."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable

from attrs import define, frozen

from stilltrue.adapters.entrypoints.http.problems import Refused

MAX_KEYS = 100_000
MAX_BYTES = 64 * 2**20


def key_reused() -> Refused:
    """The refusal of a key that came with another request before."""
    return Refused(422, "key_reused", "This Idempotency-Key was used for another request.")


def erased() -> Refused:
    """The answer to a retry whose reply held a text that is now erased."""
    return Refused(410, "erased", "This write was done, but an erasure dropped its reply.")


@frozen
class Reply:
    """A status and a JSON body."""

    status: int
    body: bytes


@define
class _Seen:
    request: bytes
    reply: "asyncio.Future[Reply] | None"
    size: int = 0


class Replays:
    """The replies to the latest keyed writes; the store has their keys for good.

    Only the event loop's thread may use it.
    """

    def __init__(self) -> None:
        self._seen = OrderedDict[tuple[str, str], _Seen]()
        self._size = 0

    async def once(
        self, namespace: str, key: str, request: bytes, write: Callable[[], Awaitable[Reply]]
    ) -> Reply:
        """Do a write, or join the one that has this key. `request` is a digest of what is asked."""
        seen = self._seen.get((namespace, key))
        if seen is None:
            seen = self._seen[namespace, key] = _Seen(request, None)
            seen.reply = asyncio.ensure_future(self._record((namespace, key), seen, write))
        if seen.request != request:
            raise key_reused()
        if seen.reply is None:
            raise erased()
        return await asyncio.shield(seen.reply)

    def drop_replies(self, namespace: str) -> None:
        """Replies hold texts. Their keys stay, so that a retry can't store an erased text again."""
        for (within, _), seen in self._seen.items():
            if (within == namespace or within.startswith(f"{namespace}/")) and seen.size:
                self._size -= seen.size
                seen.reply, seen.size = None, 0

    async def _record(
        self, key: tuple[str, str], seen: _Seen, write: Callable[[], Awaitable[Reply]]
    ) -> Reply:
        try:
            reply = await write()
        except BaseException:
            self._seen.pop(key, None)  # A write that failed may be tried again.
            raise
        if self._seen.get(key) is seen:
            seen.size = len(reply.body)
            self._size += seen.size
        while len(self._seen) > MAX_KEYS or self._size > MAX_BYTES:
            self._size -= self._seen.popitem(last=False)[1].size
        return reply
