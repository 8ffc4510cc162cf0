"""The log of requests and erasures, one JSON object on each line.

It has each request's route, but never its URL or body, since those may name a person.
"""

import json
import logging
from datetime import UTC, datetime
from http import HTTPMethod
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from stilltrue.adapters.entrypoints.http.metrics import Metrics
from stilltrue.application.results import Erasure

LOGGER = "stilltrue.requests"

_log = logging.getLogger(LOGGER)


class Journal:
    """ASGI middleware that logs and times each request, up to the head of its reply."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        start, answered = perf_counter(), False
        scope.setdefault("state", {})

        async def send_and_note(message: Message) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                answered = True
                self._note(scope, message["status"], perf_counter() - start)
            await send(message)

        try:
            await self._app(scope, receive, send_and_note)
        except Exception:
            if not answered:
                self._note(scope, 500, perf_counter() - start)
            raise

    def _note(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        self._metrics.request(method, _route(scope), status, seconds)
        if status >= 400 or scope["path"].startswith("/v1/"):
            _write("request", scope, method=method, status=status, ms=round(1000 * seconds, 1))


def note_erasure(scope: Scope, erasure: Erasure) -> None:
    """Log what a request erased, by id."""
    _write("erasure", scope, erased=erasure.erased, still_in=erasure.still_in)


def _write(event: str, scope: Scope, **fields: object) -> None:
    state, client = scope["state"], scope.get("client")
    line = {
        "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "event": event,
        "client": client[0] if client else None,
        "token": state["grant"].name if "grant" in state else None,
        "namespace": state.get("namespace"),
        "route": _route(scope),
    }
    _log.info("%s", json.dumps(line | fields))


def _route(scope: Scope) -> str:
    return getattr(scope.get("route"), "path", "other")
