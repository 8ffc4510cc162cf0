"""How a memory came to be said, which a `Memory` doesn't show."""

from collections.abc import Iterator

from stilltrue import Memory, Store
from stilltrue.domain import events as e


def is_asserted(store: Store, memory: Memory) -> bool:
    """Whether it was ever asserted, and not only part of a question or a request."""
    return any(said is None or said.asserted for said in _sayings(store, memory))


def is_vouched(store: Store, memory: Memory) -> bool:
    """Whether the user is known to have asserted it, and not only a script."""
    return any(said is None or (said.asserted and said.vouched) for said in _sayings(store, memory))


def _sayings(store: Store, memory: Memory) -> Iterator[e.Observed | None]:
    """The evidence for each time that it was said. `None` if it was stored with none."""
    for event in store.history(memory.id):
        if isinstance(event, e.Saying):
            events = store.history(event.observation_id) if event.observation_id else []
            yield next((each for each in events if isinstance(each, e.Observed)), None)
