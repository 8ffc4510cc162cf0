"""The ASGI application: the routes, the page, and the OpenAPI document."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager
from importlib.resources import files
from pathlib import PurePath
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from stilltrue.adapters.entrypoints.http import feed, operating, reading, reviewing, writing
from stilltrue.adapters.entrypoints.http.access import Tokens
from stilltrue.adapters.entrypoints.http.calls import Service
from stilltrue.adapters.entrypoints.http.guard import Guard, needs_token
from stilltrue.adapters.entrypoints.http.journal import Journal
from stilltrue.adapters.entrypoints.http.metrics import Metrics
from stilltrue.adapters.entrypoints.http.problems import Problem, Refused, handle
from stilltrue.adapters.entrypoints.http.schemas import shape
from stilltrue.adapters.entrypoints.http.work import Work
from stilltrue.adapters.entrypoints.watching import watched
from stilltrue.application.store import Store
from stilltrue.domain.errors import Error

_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": shape(Problem), "description": "The request was refused."},
    503: {"model": shape(Problem), "description": "A model, the database or the tokens failed."},
}


def create_app(
    store: Store, tokens: Tokens, hosts: Collection[str], warm: Callable[[], object] | None
) -> FastAPI:
    """Serve every namespace of a store. `warm` loads the models, off the event loop."""
    metrics = Metrics(store.reader)
    store = watched(store, metrics.model_call)
    work = Work(store, warm)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        work.start()
        try:
            yield
        finally:
            work.stopping.set()
            await asyncio.to_thread(work.close)

    app = FastAPI(
        title="stilltrue",
        summary="Keeps an AI agent's memory honest.",
        version="1",
        lifespan=lifespan,
        docs_url=None,  # Both of these pages load scripts from other hosts.
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=dict.fromkeys(
            (Error, Refused, RequestValidationError, HTTPException, Exception), handle
        ),
    )
    app.add_middleware(Guard, tokens=tokens, hosts=hosts)
    app.add_middleware(Journal, metrics=metrics)
    for routes in (operating, reading, writing, reviewing, feed):
        app.include_router(routes.router, responses=_PROBLEMS)
    app.get("/healthz", responses=_PROBLEMS)(health)
    _add_page(app)
    app.state.service = Service(store, work, tokens, metrics)
    app.state.parameters = _document(app.openapi(), tokens)
    return app


async def health(request: Request) -> dict[str, str]:
    """Whether the server can read its tokens and its database answers. It needs no token."""
    service: Service = request.app.state.service
    service.tokens.check_file()
    try:
        await service.work.reads.run(service.store, lambda store: store.pending(limit=1))
    except Error as error:  # Its message may name the database, and anyone may ask.
        raise Refused(503, "storage_error", "The database doesn't answer.") from error
    return {"status": "ok"}


def _add_page(app: FastAPI) -> None:
    def add(path: str, content: bytes, kind: str) -> None:
        async def send(_: Request) -> Response:
            return Response(content, media_type=kind)

        app.add_route(path, send, include_in_schema=False)

    for file in (files("stilltrue.adapters.entrypoints.http") / "page").iterdir():
        if kind := _TYPES.get(PurePath(file.name).suffix):
            add("/" if file.name == "index.html" else f"/page/{file.name}", file.read_bytes(), kind)


def _document(openapi: dict[str, Any], tokens: Tokens) -> dict[str, set[str]]:
    """Add token security to the OpenAPI document, and return each route's query parameters."""
    openapi["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    parameters = {}
    for path, operations in openapi["paths"].items():
        for operation in operations.values():
            if tokens and needs_token(path):
                operation["security"] = [{"token": []}]
            parameters[operation["operationId"]] = {
                each["name"] for each in operation.get("parameters", ()) if each["in"] == "query"
            }
    return parameters
