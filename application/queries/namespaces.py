"""Which namespaces belong to another."""

from collections.abc import Sequence
from difflib import get_close_matches

from stilltrue.application.ports.storage import Storage
from stilltrue.domain.errors import NotFound
from stilltrue.domain.values import digest

MIRRORED = digest("mirrored")
"""The id of the note that a mirror leaves in its namespace."""


def mirrors_of(storage: Storage, namespace: str) -> list[str]:
    """The namespaces of its mirrors, and of theirs. A name alone may be another tenant's."""

    def mirrored(name: str) -> bool:
        with storage.read(name) as reader:
            return bool(reader.streams([MIRRORED]))

    names = storage.namespaces()
    below = [name for name in names if name.startswith(f"{namespace}/")]
    mirrors = list(filter(mirrored, below))
    tenants = tuple(f"{name}/" for name in below if name not in mirrors)
    return [name for name in mirrors if not name.startswith(tenants)]


def with_mirrors(storage: Storage, namespace: str) -> list[str]:
    """A namespace and its mirrors', or an error if none of them holds anything."""
    names = storage.namespaces()
    found = [namespace] * (namespace in names) + mirrors_of(storage, namespace)
    if not found:
        raise unknown_namespace(namespace, names)
    return found


def unknown_namespace(namespace: str, names: Sequence[str]) -> NotFound:
    """The error for a namespace that holds nothing, which offers the nearest that do."""
    by_folded = {name.casefold(): name for name in names}
    nearest = get_close_matches(namespace.casefold(), by_folded, n=3, cutoff=0)
    offer = f" The nearest: {', '.join(repr(by_folded[x]) for x in nearest)}." if nearest else ""
    return NotFound(f"There is no namespace {namespace!r:.80} in this store.{offer}")
