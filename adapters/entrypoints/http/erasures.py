"""Whether text that was read earlier may have been erased since.

Any process may erase, so only the log can tell. Whoever holds text notes the log's position before
reading it, and asks here before giving it out again.
"""

from stilltrue.application.store import Store, context_of
from stilltrue.domain.events import ContextErased, Erased, Redacted

_ERASURES = (Erased, Redacted, ContextErased)


def position_of(store: Store) -> int:
    """The position of the last event in the namespace's log, to give to `erased_after` later."""
    with context_of(store).reading() as work:
        return work.stored.position()


def erased_after(store: Store, position: int) -> bool:
    """Whether any text of the namespace was destroyed after this position in its log."""
    while entries := store.log(position):
        if any(isinstance(entry.event, _ERASURES) for entry in entries):
            return True
        position = entries[-1].position
    return False
