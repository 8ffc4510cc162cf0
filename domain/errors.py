"""The errors that callers can act on."""

from collections.abc import Sequence

_MOST_LISTED = 5


class Error(Exception):
    """The base of every error that stilltrue raises."""


class InvalidInput(Error, ValueError):
    """An argument or a file can't be used as given. Nothing was written."""


class NotFound(InvalidInput):
    """No record in this namespace has the id."""


class Changed(InvalidInput):
    """What the caller saw has changed since, so nothing was done. `changes` says how, in words."""

    def __init__(self, what: str, changes: Sequence[str] = ()) -> None:
        listed = "; ".join(changes[:_MOST_LISTED])
        if len(changes) > _MOST_LISTED:
            listed += f"; and {len(changes) - _MOST_LISTED:,} more"
        super().__init__(f"{what}: {listed}." if changes else what)
        self.changes = tuple(changes)


class KeyReused(InvalidInput):
    """An idempotency key was already used for something else."""

    def __init__(self, key: str) -> None:
        super().__init__(f"The key {key!r} was already used for a different text.")
        self.key = key


class Rejected(InvalidInput):
    """A statement says more than its document does. `index` is its place in a batch."""

    def __init__(self, message: str, rejection: str = "stripped_qualifier", index: int = 0) -> None:
        super().__init__(message)
        self.rejection = rejection
        self.index = index


class ModelError(Error):
    """A judge or the screen could not be loaded, or gave no usable answer."""


class UnusableReply(ModelError):
    """A model answered, but not as asked. It isn't down, so other texts can still be read."""


class StorageError(Error):
    """The store could not be opened, read or written."""
