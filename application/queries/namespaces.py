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
    """The namespaces of a namespace's mirrors, and of their mirrors.

    A name that starts with `NAMESPACE/` may be another tenant's, so only a mirror's note counts.
    """
    found = [namespace]
    for name in storage.namespaces():  # They are sorted, so each comes after its parent.
        if not name.startswith(f"{namespace}/"):
            continue
        with storage.read(name) as stored:
            entries = stored.streams([MIRRORED]).get(MIRRORED, ())
        for entry in entries:
            if isinstance(entry.event, Mirrored) and name[: entry.event.parent] in found:
                found.append(name)
    return found[1:]


def with_mirrors_of(context: Context) -> list[Context]:
    """A namespace, then those of its mirrors."""
    names = mirrors_of(context.storage, context.namespace)
    return [context, *(evolve(context, namespace=name) for name in names)]


def with_mirrors(
    storage: Storage, namespace: str, visible: Callable[[str], bool] = bool
) -> list[str]:
    """A namespace and its mirrors'. If none has records, the error suggests `visible` ones."""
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
