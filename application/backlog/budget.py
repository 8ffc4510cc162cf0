"""Limits how much one call asks of the reader, counted in pairs of a memory and a passage."""

import sys
from collections.abc import Callable

from attrs import define

BUDGET = 1_000
"""How many memory-passage pairs a call that stores one text may read. The rest stay pending."""
BUDGET_FOR_ANOTHER = 100
"""The pairs that each further text of a batch, or turn of a chat, adds to `BUDGET`."""


def pairs_for(texts: int | None) -> int:
    """The budget of a call that stores so many texts. `None` has no limit."""
    if texts is None:
        return sys.maxsize
    return BUDGET + BUDGET_FOR_ANOTHER * max(texts - 1, 0)


@define
class Allowance:
    """The pairs that a call has `left`. A reader knows it as the `Budget` of its request."""

    left: int
    renew_leases: Callable[[], None] | None = None

    def spend(self, pairs: int) -> int:
        """Ask to read so many pairs. Return how many are allowed."""
        allowed = min(pairs, self.left)
        self.left -= allowed
        return allowed

    def renew(self) -> None:
        """Keep any leases of the call from running out during a long reading."""
        if self.renew_leases:
            self.renew_leases()
