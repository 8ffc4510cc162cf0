"""Which namespaces belong to another."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.ports.storage import Storage
from stilltrue.domain.errors import NotFound
from stilltrue.domain.events import Mirrored
from stilltrue.domain.values import digest

MIRRORED = digest("mirrored")
"""The id of the note that a mirror leaves in its namespace."""


def mirrors_of(storage: Storage, namespace: str) -> list[str]:
    """The namespaces of its mirrors, and of theirs. A name alone may be another tenant's."""

    found = [namespace]
    for name in storage.namespaces():  # In order, so each comes after its parent.
        if name.startswith(f"{namespace}/"):
            with storage.read(name) as stored:
                notes = [entry.event for entry in stored.streams([MIRRORED]).get(MIRRORED, ())]
            found += [name for x in notes if isinstance(x, Mirrored) and name[: x.parent] in found]
    return found[1:]


def with_mirrors_of(context: Context) -> list[Context]:
    """A namespace, then those of its mirrors."""
    names = mirrors_of(context.storage, context.namespace)
    return [context, *(evolve(context, namespace=name) for name in names)]


def with_mirrors(
    storage: Storage, namespace: str, visible: Callable[[str], bool] = bool
) -> list[str]:
    """A namespace and its mirrors', or if none has records an error that offers `visible` ones."""
    names = storage.namespaces()
    found = mirrors_of(storage, namespace)
    if namespace in names:
        found = [namespace, *found]
    if not found:
        raise unknown_namespace(namespace, list(filter(visible, names)))
    return found


def unknown_namespace(namespace: str, names: Sequence[str]) -> NotFound:
    """The error for a namespace that holds nothing, which offers the nearest that do."""
    by_folded = {name.casefold(): name for name in names}
    nearest = get_close_matches(namespace.casefold(), by_folded, n=3, cutoff=0)
    offer = f" The nearest: {', '.join(repr(by_folded[x]) for x in nearest)}." if nearest else ""
    return NotFound(f"There is no namespace {namespace!r:.80} in this store.{offer}")
