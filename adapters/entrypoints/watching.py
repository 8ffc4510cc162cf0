"""Wraps a store's calls to its models, so that they can be timed or cancelled."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

from attrs import evolve

from stilltrue.adapters.readers.local.reader import LocalReader
from stilltrue.application.store import Store, context_of

Watcher = Callable[[str], AbstractContextManager[object]]
"""Given a model's role, such as "judge", returns a context manager to wrap one call to it."""

_CALLS = {
    "judge": ["vote"],
    "screen": ["embed"],
    "sorter": ["sort", "sort_words"],
    "reader": ["read"],
}


def watched(store: Store, watcher: Watcher) -> Store:
    """The same store, with each batch that goes to a model inside `watcher`."""
    context = context_of(store)

    def watch(model: object, role: str) -> Any:
        return _Watched(model, role, watcher)

    reader = context.reader
    if isinstance(reader, LocalReader):
        judge, sorter = watch(reader.judge, "judge"), watch(reader.sorter, "sorter")
        reader = evolve(reader, judge=judge, sorter=sorter)
    else:
        reader = watch(reader, "reader")
    return Store(evolve(context, reader=reader, screen=watch(context.screen, "screen")))


class _Watched:
    def __init__(self, model: object, role: str, watcher: Watcher) -> None:
        def call(name: str, *arguments: object) -> object:
            with watcher(role):
                return getattr(model, name)(*arguments)

        self._model = model
        for name in _CALLS[role]:
            if hasattr(model, name):
                setattr(self, name, partial(call, name))

    def __getattr__(self, name: str) -> object:
        return getattr(self._model, name)
