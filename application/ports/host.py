"""The port to another place where memories live."""

from collections.abc import Iterable
from datetime import datetime
from typing import Protocol, runtime_checkable

from attrs import frozen

from stilltrue.application.results import Memory
from stilltrue.domain.errors import Error


class HostError(Error):
    """A host could not be read or written. Nothing is lost, and the next sync finishes the work."""


@frozen
class Item:
    """One memory as its host holds it.

    `at` is when the text was written. It is read only when the key or its text is new, and `None`
    means now. `retired` says whether `Host.mark` has hidden it. A host that can show marks beside
    an item gives those that it shows now as `doubts`. `copy_of` is the id of the memory that it was
    written back for, as long as nobody has changed its text.
    """

    key: str
    text: str
    at: datetime | None = None
    retired: bool = False
    doubts: tuple[str, ...] | None = None
    copy_of: str | None = None


@frozen(kw_only=True)
class Copy:
    """A live memory that its host lacks. `text` is worded to be read alone.

    `follows` is the item that it takes the place of, and `part` means that it is what stayed true
    of that item.
    """

    memory: Memory
    text: str
    follows: Item | None = None
    part: bool = False


class Host(Protocol):
    """A set of memories that may be judged together, such as those of one user."""

    @property
    def name(self) -> str:
        """What tells this set from any other. It names the namespace that they are kept in."""

    def read(self) -> Iterable[Item]:
        """Every item, the marked ones too. One that is left out is not served until it returns."""

    def mark(self, item: Item, memory: Memory) -> None:
        """Hide the item, reversibly, if its memory is retired. Show it again if that is live."""


@runtime_checkable
class WritableHost(Host, Protocol):
    """A host that also takes what is true in place of the items that it hides."""

    def write_back(self, copy: Copy) -> bool:
        """Add an item that `read` gives with `copy_of`. Return false if it has no place here."""

    def take_out(self, item: Item) -> None:
        """Delete a copy, unless it is gone or its text has changed."""
