"""Leases, which keep two workers from checking the same record at once."""

from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager
from datetime import UTC, datetime, timedelta

from stilltrue.application.context import Context
from stilltrue.application.ports.storage import LeaseWriter
from stilltrue.domain.values import TICK

LEASE = timedelta(seconds=60)
"""How long other workers leave a pending record to the one that took it.

If a lease runs out too soon, the record is checked twice, which only wastes a model's time.
"""

_LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)


def reserve(context: Context, ids: Collection[str], duration: timedelta) -> None:
    """Have the workers that share a store leave these pending records alone for a time."""
    now = context.clock()
    with context.storage.write(context.namespace) as writer:
        writer.lease(ids, now, now + duration)


class Leases:
    """The leases of one call.

    Storage keeps only when a lease ends, and not whose it is. A lease that ends later than all of
    ours must be another worker's, who took the record after ours had run out.
    """

    def __init__(self, context: Context) -> None:
        self._context = context
        self._held: set[str] = set()
        self._claimed: set[str] = set()
        self._first_end = self._last_end = _LONG_AGO

    def claim(self, *, newest: bool) -> str | None:
        """Lease the earliest pending record that nobody holds, or the `newest`."""
        with self._transaction() as writer:
            now = self._context.clock()
            id = writer.claim(now, self._end_of_new_lease(now), newest=newest)
        self._claimed = {id} if id else set()
        return id

    def hold(self, ids: Iterable[str]) -> set[str]:
        """Lease, and return, those of these records that are pending and that nobody holds."""
        now = self._context.clock()
        taken = self._lease(list(ids), now, self._end_of_new_lease(now))
        self._held |= taken
        return taken

    def finished(self, id: str) -> None:
        """Stop renewing a record's lease, which storage ended when it stopped being pending."""
        self._held.discard(id)
        self._claimed.discard(id)

    def renew(self) -> None:
        """Extend every lease, once the first is half over."""
        now = self._context.clock()
        if now > self._first_end - LEASE / 2:
            self._lease([*self._held, *self._claimed], self._last_end + TICK, now + LEASE)
            self._first_end = self._last_end = now + LEASE

    def release(self) -> None:
        """End this call's leases, so that other workers can take the records that still wait.

        A record from `claim` whose check failed keeps its lease, so that it is tried after the
        others.
        """
        self._lease(list(self._held), self._last_end + TICK, _LONG_AGO)
        self._held.clear()

    def _transaction(self) -> AbstractContextManager[LeaseWriter]:
        return self._context.storage.write(self._context.namespace)

    def _end_of_new_lease(self, now: datetime) -> datetime:
        self._last_end = now + LEASE
        if not (self._held or self._claimed):
            self._first_end = self._last_end
        return self._last_end

    def _lease(self, ids: list[str], ending_before: datetime, until: datetime) -> set[str]:
        if not ids:
            return set()
        with self._transaction() as writer:
            return writer.lease(ids, ending_before, until)
