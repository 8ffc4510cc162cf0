"""Leases on pending records, which the backlog takes so that workers don't repeat each other."""

from collections.abc import Collection
from datetime import datetime
from typing import Protocol


class LeaseWriter(Protocol):
    """A record's lease ends at its time, or when the record stops being pending."""

    def claim(self, now: datetime, until: datetime, *, newest: bool = False) -> str | None:
        """Lease the earliest pending record that nobody holds, or the `newest`. Return its id."""

    def lease(self, ids: Collection[str], now: datetime, until: datetime) -> set[str]:
        """Lease, and return, those of these records that are pending and that nobody holds."""
