"""The lines of instruction files, as a host that a store can mirror."""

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
        """All of them."""
        return self.items

    def mark(self, item: Item, memory: Memory) -> None:
        """Nothing is hidden in the user's files: only `check --fix` edits those."""
