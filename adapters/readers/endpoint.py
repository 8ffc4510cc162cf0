"""What remote judges and readers share: a JSON endpoint, with its retries, errors and usage."""

import json
import re
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar
from urllib.parse import parse_qs

import httpx2
import tenacity
from attrs import frozen

from stilltrue.domain.errors import InvalidInput, ModelError

T = TypeVar("T")
R = TypeVar("R")

_BACKOFF = tenacity.wait_exponential(multiplier=0.375, max=5) + tenacity.wait_random(0, 0.125)
_WAIT_BUDGET = 30.0
_UNREACHABLE = (httpx2.HTTPError, OSError)


@frozen(kw_only=True)
class Usage:
    """The requests that were answered, the tokens reported, and their cost in US dollars."""

    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0


@frozen(kw_only=True)
class Service:
    """The details in which one remote API differs from another, apart from what it is asked.

    `counts` are the keys for input and output tokens in a reply's `usage`. `request_id` is the
    header that identifies a request. `url_hint` is advice on the base URL, shown after a 404.
    """

    name: str
    path: str
    url_variable: str
    url_hint: str
    key_variable: str
    needs_key: bool
    request_id: str
    counts: tuple[str, str]


class Refused(ModelError):
    """A reply other than 200. `detail` is the error in its body."""

    def __init__(self, message: str, status: int, detail: object) -> None:
        super().__init__(message)
        self.status, self.detail = status, detail


class Endpoint:
    """A client that posts JSON to one URL, with retries, and counts the usage.

    Threads may share one. No connection is made, and the key isn't checked, until a `post`.
    """

    def __init__(
        self,
        service: Service,
        *,
        base_url: str,
        key: str,
        price: float,
        concurrency: int,
        timeout: float,
        retries: int,
    ) -> None:
        if not (concurrency >= 1 and timeout > 0 and retries >= 0 and price >= 0):
            raise InvalidInput(
                f"{service.name} needs concurrency >= 1, timeout > 0, retries >= 0 and price >= 0."
            )
        self._service, self._key = service, key.strip()
        self._url = _joined(base_url, service.path)
        self._price, self._concurrency, self._timeout = price, concurrency, timeout
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._http: httpx2.Client | None = None
        self._retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_UNREACHABLE)
            | tenacity.retry_if_result(_is_transient),
            wait=_wait,
            stop=lambda call: (
                call.attempt_number > retries or call.idle_for + call.upcoming_sleep >= _WAIT_BUDGET
            ),
            sleep=self._pause,
            # After the last try, give its response or raise its error, and not tenacity's own.
            retry_error_callback=lambda call: call.outcome and call.outcome.result(),
        )
        self.usage = Usage()

    def post(self, body: Mapping[str, Any]) -> Mapping[str, Any]:
        """Post `body`, and return the reply's JSON object or `{}`. Failures are `ModelError`s."""
        name = self._service.name
        try:
            content = json.dumps(body, separators=(",", ":"), ensure_ascii=False).encode()
        except UnicodeEncodeError as error:
            raise ModelError(f"{name} can't be sent text that is not valid Unicode.") from error
        try:
            response = self._retrying(self._send, content)
        except _UNREACHABLE as error:
            cause = self.quote(f"{type(error).__name__}: {error}")
            raise ModelError(
                f"{name} can't be reached ({cause}). "
                f"Check the network and {self._service.url_variable}."
            ) from None
        reply = _parsed(response)
        if response.status_code != 200:
            raise self._refusal(response, reply)
        reply = reply if isinstance(reply, dict) else {}
        self._count(reply.get("usage"))
        return reply

    def each(self, ask: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Call `ask` on the items in parallel, keeping their order. A failure cancels the rest."""
        pool = ThreadPoolExecutor(self._concurrency, thread_name_prefix="judge")
        try:
            futures = [pool.submit(ask, item) for item in items]
            for future in as_completed(futures):
                future.result()
        finally:
            pool.shutdown(cancel_futures=True)
        return [future.result() for future in futures]

    def quote(self, text: str) -> str:
        """Make a server's text safe for an error message: short, printable and without the key."""
        text = text.replace(self._key, "***") if self._key else text
        return "".join(c if c.isprintable() else " " for c in text.strip()[:200])

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            if self._http:
                self._http.close()

    def _pause(self, seconds: float) -> None:
        self._closed.wait(seconds)

    def _send(self, content: bytes) -> httpx2.Response:
        try:
            return self._connection().post(self._url, content=content)
        except (httpx2.InvalidURL, httpx2.UnsupportedProtocol):
            variable = self._service.url_variable
            raise ModelError(f"{variable} must be an http:// or https:// URL.") from None

    def _connection(self) -> httpx2.Client:
        service = self._service
        with self._lock:
            if self._closed.is_set():
                raise ModelError("The judge or reader is closed.")
            if service.needs_key and not self._key:
                raise ModelError(f"{service.name} needs an API key: set {service.key_variable}.")
            if not re.fullmatch(r"[!-~]*", self._key):
                raise ModelError(f"{service.key_variable} must be printable ASCII with no spaces.")
            if self._http is None:
                headers = {"Content-Type": "application/json", "Accept": "application/json"}
                if self._key:
                    headers["Authorization"] = f"Bearer {self._key}"
                    if _is_azure_key(self._url, self._key):
                        headers["api-key"] = self._key
                self._http = httpx2.Client(timeout=self._timeout, headers=headers)
            return self._http

    def _refusal(self, response: httpx2.Response, reply: object) -> Refused:
        match reply:
            case [{"error": _} as first, *_]:  # Gemini puts its error in a list.
                reply = first
        service, status, detail = self._service, response.status_code, reply
        if isinstance(reply, dict):
            detail = reply.get("detail") or reply.get("error") or reply.get("message")
        match detail:
            case {"message": str(said)} | {"error_type": str(said)} | str(said):
                cause = said
            case [{"msg": str(said)}, *_]:
                # A validation error. Only `msg` is shown, as its other fields can echo users' text.
                cause = said
            case _:
                cause = ""
        advice = {
            401: f"Check {service.key_variable}.",
            402: "The account is out of credits.",
            403: f"Check {service.key_variable}.",
            404: f"Check {service.url_variable}, {service.url_hint}.",
            429: "The rate limit was reached: try again later.",
        }
        cause = self.quote(cause.strip() or response.reason_phrase)
        message = f"{service.name} answered {status} ({cause})"
        if request := response.headers.get(service.request_id):
            message += f" to request {self.quote(request)}"
        return Refused(f"{message}. {advice.get(status, '')}".strip(), status, detail)

    def _count(self, usage: object) -> None:
        read, written = (token_count(usage, name) for name in self._service.counts)
        with self._lock:
            input_tokens = self.usage.input_tokens + read
            self.usage = Usage(
                requests=self.usage.requests + 1,
                input_tokens=input_tokens,
                output_tokens=self.usage.output_tokens + written,
                cost=input_tokens * self._price / 1e6,
            )


def _joined(base_url: str, path: str) -> str:
    """The URL of `path`, which goes before any query. The base may already end with it."""
    base, mark, query = base_url.strip().partition("?")
    return base.rstrip("/").removesuffix(path) + path + mark + query


def _is_azure_key(url: str, key: str) -> bool:
    """Azure reads a key from its own header. Its Entra tokens, which are JWTs, are only bearers."""
    return "api-version" in parse_qs(url.partition("?")[2]) and not key.startswith("eyJ")


def _parsed(response: httpx2.Response) -> object:
    """The body as JSON, or else as plain text."""
    try:
        return response.json()
    except (ValueError, RecursionError):
        return response.text


def token_count(usage: object, name: str) -> int:
    """One of the counts in a reply's `usage`, or 0 if it is missing or makes no sense."""
    count = usage.get(name) if isinstance(usage, dict) else None
    return count if type(count) is int and 0 <= count < 2**63 else 0


def _is_transient(response: httpx2.Response) -> bool:
    return response.status_code in (408, 429) or response.status_code >= 500


def _wait(call: tenacity.RetryCallState) -> float:
    """Return the seconds before a retry: the server's `Retry-After`, or else a doubling wait."""
    headers = call.outcome.result().headers if call.outcome and not call.outcome.failed else {}
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d+(?:\.\d+)?", headers.get(name, "")):
            return float(headers[name]) / per_second
    with suppress(TypeError, ValueError):
        until = parsedate_to_datetime(headers.get("retry-after", ""))
        return max(0.0, (until - datetime.now(UTC)).total_seconds())
    return _BACKOFF(call)
