"""One call to Jev's HTTP API, with its retries, its checks of the reply and its token count."""

import json
import random
import re
import threading
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx
from attrs import evolve, frozen

from stilltrue.domain.errors import ModelError

KEY_VARIABLE = "TYPESAFE_API_KEY"
URL_VARIABLE = "TYPESAFE_BASE_URL"

_FIRST_WAIT, _LONGEST_BACKOFF, _WAIT_BUDGET = 0.5, 5.0, 30.0
_ADVICE = {
    401: f"Check {KEY_VARIABLE}.",
    402: "The account is out of credits.",
    403: f"Check {KEY_VARIABLE}.",
    404: f"Check {URL_VARIABLE}, which must not end in /v1.",
    429: "The rate limit was reached: try again later.",
}


@frozen(kw_only=True)
class Usage:
    """The requests that Jev answered, the tokens that it reported, and their cost in US dollars."""

    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0


class TooLarge(ModelError):
    """The request is over Jev's limits. A smaller one may pass."""


class Client:
    """Asks Noul questions. Threads may share one. The key is first looked at when it is needed."""

    def __init__(
        self, *, key: str, base_url: str, model: str, price: float, timeout: float, retries: int
    ) -> None:
        self._key, self._url = key.strip(), f"{base_url.strip().rstrip('/')}/v1/systemone"
        self._model, self._price, self._timeout, self._retries = model, price, timeout, retries
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._http: httpx.Client | None = None
        self.usage = Usage()

    def ask(self, state: Mapping[str, Any], questions: Mapping[str, Any]) -> dict[str, float]:
        """The probability of yes for every question, or a `ModelError`."""
        body = {"state": state, "model": self._model, "questions": questions}
        try:
            content = json.dumps(body, separators=(",", ":"), ensure_ascii=False).encode()
        except UnicodeEncodeError as error:
            raise ModelError("Jev can't be sent text that is not valid Unicode.") from error
        response = self._send(content)
        reply = _object(response)
        if response.status_code != 200:
            raise self._refusal(response, reply)
        self._count(reply.get("usage"))
        return self._answers(reply, questions)

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            if self._http:
                self._http.close()

    def _connection(self) -> httpx.Client:
        with self._lock:
            if self._closed.is_set():
                raise ModelError("The Jev judge is closed.")
            if not self._key:
                raise ModelError(f"Jev needs an API key: set {KEY_VARIABLE}.")
            if not re.fullmatch(r"[!-~]+", self._key):
                raise ModelError(f"{KEY_VARIABLE} must be printable ASCII with no spaces.")
            if self._http is None:
                self._http = httpx.Client(
                    timeout=self._timeout,
                    headers={
                        "Authorization": f"Bearer {self._key}",
                        "Content-Type": "application/json",
                        "Accept": "application/json",
                    },
                )
            return self._http

    def _send(self, content: bytes) -> httpx.Response:
        attempt, waited = 0, 0.0
        while True:
            response, cause = None, ""
            try:
                response = self._connection().post(self._url, content=content)
            except (httpx.InvalidURL, httpx.UnsupportedProtocol):
                raise ModelError(f"{URL_VARIABLE} must be an http:// or https:// URL.") from None
            except (httpx.HTTPError, OSError) as error:
                cause = self._quote(f"{type(error).__name__}: {error}")
            if response is not None and not _is_passing(response.status_code):
                return response
            wait = _wait(response, attempt)
            attempt, waited = attempt + 1, waited + wait
            if attempt > self._retries or waited >= _WAIT_BUDGET:
                if response is None:
                    raise ModelError(f"Can't reach Jev ({cause}). Check the network and try again.")
                return response
            self._closed.wait(wait)

    def _refusal(self, response: httpx.Response, reply: Mapping[str, Any]) -> ModelError:
        status = response.status_code
        detail = reply.get("detail") or reply.get("error") or reply.get("message")
        match status, detail:
            case (413, _) | (400, {"error_type": "max_tokens_exceeded"}):
                return TooLarge("A memory and its evidence are over Jev's token limit.")
            case _, {"message": str(said)} | {"error_type": str(said)} | str(said):
                cause = said
            case _, [{"msg": str(said)}, *_]:  # Its other fields can echo users' text.
                cause = said
            case _:
                cause = response.reason_phrase
        request = response.headers.get("x-typesafe-request-id")
        message = f"Jev answered {status} ({self._quote(cause)})"
        message += f" to request {self._quote(request)}" if request else ""
        return ModelError(f"{message}. {_ADVICE.get(status, '')}".strip())

    def _answers(self, reply: Mapping[str, Any], names: Collection[str]) -> dict[str, float]:
        answers, model = reply.get("answers"), reply.get("model")
        if not isinstance(answers, dict) or not isinstance(model, str):
            raise ModelError("Jev's reply is not a JSON object with a model and answers.")
        if model != self._model and re.fullmatch(r"jev-\d+\.\d+\.\d+", self._model):
            raise ModelError(f"Jev answered as {self._quote(model)}, not as {self._model}.")
        checked = {}
        for name in names:
            match answers.get(name):
                case {"type": "noul", "noul": yes} if type(yes) in (int, float) and 0 <= yes <= 1:
                    checked[name] = float(yes)
                case _:
                    raise ModelError(f"Jev's reply has no probability from 0 to 1 for {name}.")
        if len(answers) != len(checked):
            raise ModelError("Jev's reply answers questions that were not asked.")
        return checked

    def _count(self, usage: object) -> None:
        with self._lock:
            input_tokens = self.usage.input_tokens + _tokens(usage, "input_tokens")
            self.usage = evolve(
                self.usage,
                requests=self.usage.requests + 1,
                input_tokens=input_tokens,
                output_tokens=self.usage.output_tokens + _tokens(usage, "output_tokens"),
                cost=input_tokens * self._price / 1e6,
            )

    def _quote(self, text: str) -> str:
        """Another's words, fit for a message: short, printable and without the key."""
        return "".join(c if c.isprintable() else " " for c in text.replace(self._key, "***")[:200])


def _object(response: httpx.Response) -> Mapping[str, Any]:
    try:
        reply = response.json()
    except (ValueError, RecursionError):
        return {}
    return reply if isinstance(reply, dict) else {}


def _tokens(usage: object, name: str) -> int:
    count = usage.get(name) if isinstance(usage, dict) else None
    return count if type(count) is int and 0 <= count < 2**63 else 0


def _is_passing(status: int) -> bool:
    return status in (408, 429) or status >= 500


def _wait(response: httpx.Response | None, attempt: int) -> float:
    """The seconds that the server asks for, or else a doubling wait with jitter."""
    headers = response.headers if response is not None else httpx.Headers()
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d+(?:\.\d+)?", headers.get(name, "")):
            return float(headers[name]) / per_second
    with suppress(TypeError, ValueError):
        until = parsedate_to_datetime(headers.get("retry-after", ""))
        return max(0.0, (until - datetime.now(UTC)).total_seconds())
    return min(_FIRST_WAIT * 2.0 ** min(attempt, 10), _LONGEST_BACKOFF) * random.uniform(0.75, 1)
