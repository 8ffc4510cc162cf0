"""Has the reader start on the coming turns, on other cores, while one turn is being stored.

A reading that was made ahead is used only if the turn's request is still the same when its time
comes. So what is stored is just what would be if the turns were read one by one.
"""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.pipeline.read_turn import turn_request
from stilltrue.application.ports.reader import Budget, Reader, Reading, Request
from stilltrue.domain.errors import ModelError


class _Started(NamedTuple):
    request: Request
    reading: Future[Reading]


class ReadAhead:
    """Reads ahead in a list of turns, if the reader can take several `turns_at_once`."""

    def __init__(self, context: Context, ids: Sequence[str], budget: Budget) -> None:
        self._context, self._ids, self._budget = context, ids, budget
        self._threads: int = getattr(context.reader, "turns_at_once", 1)
        self._pool = ThreadPoolExecutor(self._threads)
        self._places = {id: place for place, id in enumerate(ids)}
        self._started: dict[str, _Started | None] = {}

    def context_for(self, id: str) -> Context:
        """The context to read this turn in. Its reader may have the reading ready."""
        if self._threads == 1:
            return self._context
        place = self._places[id]
        # Twice as many as there are threads, so that one long turn leaves none of them idle.
        coming = self._ids[place : place + 2 * self._threads]
        self._started = {x: self._started.get(x) or self._start(x) for x in coming}
        if (started := self._started[id]) is None:
            return self._context
        return evolve(self._context, reader=_Prepared(self._context.reader, started))

    def close(self) -> None:
        """Drop the readings that have not begun, and wait for the others."""
        self._pool.shutdown(cancel_futures=True)

    def _start(self, id: str) -> _Started | None:
        with self._context.reading() as work:
            turn, texts = work.turn(id), work.texts(id)
        if turn.pending:
            with suppress(ModelError):  # It fails again when the turn is read, and is reported.
                request, _ = turn_request(self._context, turn, texts, self._budget)
                if request.text.strip():
                    return _Started(request, self._pool.submit(self._context.reader.read, request))
        return None


class _Prepared:
    """A reader that has started on one request. In all else it is the reader that it wraps."""

    def __init__(self, reader: Reader, started: _Started) -> None:
        self._reader, self._started = reader, started

    @property
    def name(self) -> str:
        return self._reader.name

    def read(self, request: Request) -> Reading:
        ahead = self._started.request
        if evolve(request, candidates=ahead.candidates, budget=ahead.budget) == ahead:
            return self._started.reading.result()
        return self._reader.read(request)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._reader, name)
