"""The one shape of every error reply."""

import json
from collections.abc import Mapping
from http import HTTPStatus

from attrs import frozen
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from stilltrue.adapters.entrypoints.json_shape import to_json
from stilltrue.domain.errors import (
    Changed,
    InvalidInput,
    ModelError,
    NotFound,
    Rejected,
    StorageError,
)

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "5"}}
_ERRORS: tuple[tuple[type[Exception], int, str], ...] = (
    (NotFound, 404, "not_found"),
    (Changed, 409, "changed"),
    (InvalidInput, 422, "invalid_input"),
    (ModelError, 503, "model_error"),
    (StorageError, 503, "storage_error"),
)


@frozen
class Fault:
    """`code` is for programs, and `message` for people."""

    code: str
    message: str


@frozen
class Problem:
    """The body of every reply with a status of 400 or more."""

    error: Fault


class Refused(Exception):
    """The server turns a request away before the store sees it."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.code = code


def problem(error: Exception) -> Response:
    """The reply that stands for an exception."""
    match error:
        case Refused():
            return _reply(error.status, error.code, str(error))
        case Rejected():
            return _reply(422, str(error.rejection), str(error))
        case RequestValidationError():
            return _reply(422, "invalid_input", _first_fault(error))
        case HTTPException(status_code=400):
            return _reply(422, "invalid_input", "The body is not JSON, or is nested too deeply.")
        case HTTPException():
            code = HTTPStatus(error.status_code).name.lower()
            message = f"{error.detail}. The routes are listed at /openapi.json."
            return _reply(error.status_code, code, message, error.headers)
    for kind, status, code in _ERRORS:
        if isinstance(error, kind):
            return _reply(status, code, str(error))
    return _reply(500, "internal_error", "The server failed. Its standard error has the cause.")


async def handle(_: Request, error: Exception) -> Response:
    """The exception handler that FastAPI calls. It replies with `problem(error)`."""
    return problem(error)


def _first_fault(error: RequestValidationError) -> str:
    fault = error.errors()[0]
    if fault["type"] == "json_invalid":
        return f"The body is not valid JSON: {fault['ctx']['error']}."
    place = ".".join(map(str, fault["loc"]))
    return f"{place:.200}: {fault['msg'].removeprefix('Value error, ').rstrip('.')}."


def _reply(
    status: int, code: str, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    body = json.dumps(to_json(Problem(Fault(code, message))))  # Escapes even a lone surrogate.
    return Response(body, status, headers or _HEADERS.get(status), "application/json")
