"""Keeps the rows that we hid as retired from crowding live ones out of Mem0's own reads.

Mem0 fetches a fixed number of rows and only then drops the expired, so its results come back short.
Its `add` doesn't drop them at all, and tells its model that those facts are known already.
"""

from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Any

from stilltrue.adapters.hosts.mem0_rows import hidden, rows_in
from stilltrue.domain.errors import InvalidInput

_adding = ContextVar("stilltrue_adding", default=False)

_Method = Callable[..., Any]


def attach(memory: Any) -> None:
    """Have this `mem0.Memory` look past hidden rows. `mirror` does it, and twice is harmless."""
    # Mem0 reads its telemetry switch on import, which must therefore be the caller's doing.
    import mem0

    if not isinstance(memory, mem0.Memory):
        raise InvalidInput(f"Expected a mem0.Memory, not {type(memory).__name__}.")
    if memory.config.vector_store.provider == "weaviate":
        raise InvalidInput(
            "Mem0 reads no metadata or expiry from Weaviate, so nothing can be hidden."
        )
    _wrap(memory, "add", _as_adding)
    _wrap(memory.vector_store, "search", lambda search: _hiding_from_add(_filled(search)))
    _wrap(memory.vector_store, "list", _filled)


def _wrap(owner: Any, name: str, around: Callable[[_Method], _Method]) -> None:
    """Replace an object's method with `around(method)`, unless that has been done already."""
    method = getattr(owner, name)
    if not hasattr(method, "stilltrue"):
        wrapped: Any = wraps(method)(around(method))
        wrapped.stilltrue = True
        setattr(owner, name, wrapped)


def _as_adding(add: _Method) -> _Method:
    """Set `_adding` while `add` runs, so that its searches can be told from others."""

    def adding(*args: Any, **options: Any) -> Any:
        token = _adding.set(True)
        try:
            return add(*args, **options)
        finally:
            _adding.reset(token)

    return adding


def _filled(fetch: _Method) -> _Method:
    """Wrap a search or a listing so that it fetches more until `top_k` rows aren't hidden.

    The hidden rows stay in the result, for Mem0 to drop as expired.
    """

    def filled(*args: Any, **options: Any) -> Any:
        found = fetch(*args, **options)
        size = wanted = options.get("top_k") or 0
        while wanted:
            rows = rows_in(found)
            if len(rows) < size or len(_shown(rows)) >= wanted:
                break
            size *= 2
            more = fetch(*args, **(options | {"top_k": size}))
            if len(rows_in(more)) < len(rows):  # Past their limit, some stores give nothing.
                break
            found = more
        return found

    return filled


def _hiding_from_add(search: _Method) -> _Method:
    """Leave hidden rows out of the searches that `add` makes."""

    def searching(*args: Any, **options: Any) -> Any:
        found = search(*args, **options)
        return _shown(found)[: options.get("top_k")] if _adding.get() else found

    return searching


def _shown(rows: list[Any]) -> list[Any]:
    return [row for row in rows if not hidden(row.payload or {})]
