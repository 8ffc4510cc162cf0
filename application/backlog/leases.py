"""One call's reading: the pairs that it may still ask for, and the records that it has leased."""

import sys
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Self

from stilltrue.application.context import Context
from stilltrue.domain.values import TICK

BUDGET = 1_000
"""How many pairs a call that stores one text has read. The rest stay pending."""
BUDGET_FOR_ANOTHER = 100
"""What each further text of a batch, or turn of a chat, adds to that."""
LEASE = timedelta(seconds=60)
"""How long workers leave a record to whoever took it. Doing it twice only wastes a model's time."""

_FREE = datetime(1970, 1, 1, tzinfo=UTC)


class Run:
    """With `in_turn`, pending observations will be checked too, so no memory meets them early.

    With `shared`, it leaves alone what another holds.
    """

    def __init__(
        self,
        context: Context,
        pairs: int = sys.maxsize,
        *,
        in_turn: bool = False,
        shared: bool = False,
    ) -> None:
        self.left, self.in_turn = pairs, in_turn
        self.put_off: list[str] = []
        """The memories whose checks it had no pairs left for."""
        self._context, self._shared = context, shared
        self._held: set[str] = set()
        self._claimed: set[str] = set()
        self._first = self._last = _FREE

    @classmethod
    def of(cls, context: Context, texts: int, *, in_turn: bool = False) -> Self:
        """The run of a call that stores so many texts."""
        return cls(context, BUDGET + BUDGET_FOR_ANOTHER * max(texts - 1, 0), in_turn=in_turn)

    def spend(self, pairs: int) -> int:
        """Return how many of them it may ask for."""
        allowed = min(pairs, self.left)
        self.left -= allowed
        return allowed

    def claim(self) -> str | None:
        """Lease the earliest pending record that nobody holds."""
        with self._context.storage.write(self._context.namespace) as writer:
            row = writer.claim(now := self._context.clock(), self._until(now))
        self._claimed = {row.id} if row else set()
        return row.id if row else None

    def hold(self, ids: Iterable[str]) -> list[str]:
        """Lease these records, and return those that are this run's to check."""
        wanted, now = list(dict.fromkeys(ids)), self._context.clock()
        taken = self._lease(wanted, now, self._until(now))
        self._held |= taken
        return [id for id in wanted if id in taken or not self._shared]

    def finished(self, id: str) -> None:
        """A lease ends with its record's check."""
        self._held.discard(id)
        self._claimed.discard(id)

    def renew(self) -> None:
        """Keep its leases from running out under a long check."""
        if (now := self._context.clock()) > self._first - LEASE / 2:
            self._lease([*self._held, *self._claimed], self._last + TICK, now + LEASE)
            self._first = self._last = now + LEASE

    def release(self) -> None:
        """Let workers have what is left. A claim that failed keeps its lease, to be tried last."""
        self._lease(list(self._held), self._last + TICK, _FREE)
        self._held.clear()

    def _until(self, now: datetime) -> datetime:
        self._last = now + LEASE
        self._first = self._first if self._held or self._claimed else self._last
        return self._last

    def _lease(self, ids: list[str], ending_before: datetime, until: datetime) -> set[str]:
        if not ids:
            return set()
        with self._context.storage.write(self._context.namespace) as writer:
            return writer.lease(ids, ending_before, until)
