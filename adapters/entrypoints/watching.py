"""Handles whose calls to a model pass through a function first, to be timed or called off."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from attrs import evolve

from stilltrue.application.store import Store, context_of

Watcher = Callable[[str], AbstractContextManager[object]]
"""Wraps one call to the `judge`, the `screen` or the `sorter`, and is told which."""

_CALLS = {"judge": "vote", "screen": "embed", "sorter": "sort"}


def watched(store: Store, watcher: Watcher) -> Store:
    """The same store, with each batch that goes to a model inside `watcher`."""
    context = context_of(store)
    models: dict[str, Any] = {x: _Watched(getattr(context, x), x, watcher) for x in _CALLS}
    return Store(evolve(context, **models))


class _Watched:
    def __init__(self, model: object, role: str, watcher: Watcher) -> None:
        def call(*arguments: object) -> object:
            with watcher(role):
                return getattr(model, _CALLS[role])(*arguments)

        self._model = model
        setattr(self, _CALLS[role], call)

    def __getattr__(self, name: str) -> object:
        return getattr(self._model, name)
