"""Presents the lines of instruction files as a `Host`, so that a `Mirror` can store them."""

from collections.abc import Sequence

from attrs import frozen

from stilltrue import Memory
from stilltrue.hosts import Item


@frozen
class Lines:
    """Some lines that have been read already. `name` names the namespace of their mirror."""

    name: str
    items: Sequence[Item] = ()

    def read(self) -> Sequence[Item]:
        """Every line that was given."""
        return self.items

    def mark(self, item: Item, memory: Memory) -> None:
        """Do nothing about a stale line, since only `check --fix` may edit the user's files."""
