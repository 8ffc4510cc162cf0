"""The port to a host: another place where memories live, such as Mem0.

Add a new one to `HOSTS` in `tests/adapters/hosts/test_contract.py`, which runs the contract tests.
"""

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
    means now. `retired` says whether the item is hidden. `doubts` are the labels shown beside it
    now, such as "disputed", or `None` if the host can't show any. `Host.mark` sets both. `copy_of`
    is the id of the memory that it was written back for, as long as nobody has changed its text.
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
        """Every item, even the hidden ones. One that is left out is not served until it returns."""

    def mark(self, item: Item, memory: Memory) -> None:
        """Bring an item in line with its memory, in two ways.

        Hide it, reversibly, if the memory is retired, and show it again if that is live. And if
        this host gives `Item.doubts`, set those to the labels of `stilltrue.hosts.marks(memory)`.
        """


@runtime_checkable
class WritableHost(Host, Protocol):
    """A host that also takes what is true in place of the items that it hides."""

    def write_back(self, copy: Copy) -> bool:
        """Add an item that `read` gives with `copy_of`. Return false if it has no place here."""

    def take_out(self, item: Item) -> None:
        """Delete a copy, unless it is gone or its text has changed."""
