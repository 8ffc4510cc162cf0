"""An OpenAI-compatible endpoint and its STILLTRUE_CHAT_* settings, for the judge and the reader."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from stilltrue.adapters.readers.endpoint import Endpoint, Refused, Service
from stilltrue.adapters.readers.variables import json_setting, text_setting
from stilltrue.domain.errors import InvalidInput

CHAT = Service(
    name="The chat endpoint",
    path="/chat/completions",
    url_variable="STILLTRUE_CHAT_URL",
    url_hint="which usually ends in /v1, and the model's name",
    key_variable="STILLTRUE_CHAT_KEY",
    needs_key=False,
    request_id="x-request-id",
    counts=("prompt_tokens", "completion_tokens"),
)
NOT_A_COMPLETION = f"The reply is not a chat completion. Check {CHAT.url_variable}."


class Completions:
    """Asks one model at one endpoint. A setting that is `None` comes from its variable."""

    def __init__(
        self,
        *,
        base_url: str | None,
        model: str | None,
        api_key: str | None,
        options: Mapping[str, Any] | None,
        price: float = 0,
        concurrency: int,
        timeout: float,
        retries: int,
    ) -> None:
        base_url = _required(base_url, CHAT.url_variable, "an OpenAI-compatible endpoint's URL")
        if not base_url.lower().startswith(("http://", "https://")):
            raise InvalidInput(f"{CHAT.url_variable} must be an http:// or https:// URL.")
        self.model = _required(model, "STILLTRUE_CHAT_MODEL", "a model's name")
        if options is None:
            options = json_setting(
                "STILLTRUE_CHAT_OPTIONS", "a JSON object", lambda x: isinstance(x, dict)
            )
        self.options: Mapping[str, Any] = options or {}
        self.endpoint = Endpoint(
            CHAT,
            base_url=base_url,
            key=text_setting(CHAT.key_variable) if api_key is None else api_key,
            price=price,
            concurrency=concurrency,
            timeout=timeout,
            retries=retries,
        )
        self._refuses_max_tokens = False

    def post(self, messages: object, fields: Mapping[str, Any]) -> Mapping[str, Any]:
        """Ask for a completion. The user's options override `fields`, and `None` leaves one out."""
        body = {k: v for k, v in {**fields, **self.options}.items() if v is not None}
        body |= {"model": self.model, "messages": messages}
        # GPT-5 and the o-series know `max_tokens` only by a newer name, which other servers ignore.
        if self._refuses_max_tokens and "max_tokens" in body:
            body.setdefault("max_completion_tokens", body.pop("max_tokens"))
        try:
            return self.endpoint.post(body)
        except Refused as refusal:
            if "max_tokens" not in body or "max_completion_tokens" not in str(refusal.detail):
                raise
        self._refuses_max_tokens = True
        return self.post(messages, fields)


def price_setting() -> tuple[float, float]:
    """US dollars for a million tokens in, and out. With one number, output is not priced."""
    read, _, written = text_setting("STILLTRUE_CHAT_PRICE").partition(",")
    with suppress(ValueError):
        price = float(read or 0), float(written or 0)
        if all(0 <= each < math.inf for each in price):
            return price
    raise InvalidInput("STILLTRUE_CHAT_PRICE must be a number, or two such as 3,15: in and out.")


def _required(given: str | None, variable: str, what: str) -> str:
    if value := text_setting(variable) if given is None else given.strip():
        return value
    raise InvalidInput(f"A chat model needs {what}: set {variable}.")
