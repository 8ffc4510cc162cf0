"""The port to another place where memories live."""

from collections.abc import Iterable
from datetime import datetime
from typing import Protocol

from attrs import frozen

from stilltrue.application.results import Memory
from stilltrue.domain.errors import Error


class HostError(Error):
    """A host could not be read or written. Nothing is lost, and the next sync finishes the work."""


@frozen
class Item:
    """One memory as its host holds it.

    `at` is when the text was written. It is read only when the key or its text is new, and `None`
    means now. `retired` says whether `Host.mark` has hidden it. A host that can show doubts beside
    a live item gives those that it shows now as `doubts`.
    """

    key: str
    text: str
    at: datetime | None = None
    retired: bool = False
    doubts: tuple[str, ...] | None = None


class Host(Protocol):
    """A set of memories that may be judged together, such as those of one user."""

    @property
    def name(self) -> str:
        """What tells this set from any other. It names the namespace that they are kept in."""

    def read(self) -> Iterable[Item]:
        """Every item, the marked ones too. One that is left out is not served until it returns."""

    def mark(self, item: Item, memory: Memory) -> None:
        """Hide the item, reversibly, if its memory is retired. Show it again if that is live."""
