"""A chat model at an OpenAI-compatible server."""

import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from stilltrue.adapters.readers.chat.completions import CHAT, NOT_A_COMPLETION, Completions
from stilltrue.adapters.readers.chat.model import TIMEOUT, Prompt, Reply
from stilltrue.adapters.readers.chat.truncation import was_cut
from stilltrue.adapters.readers.endpoint import Refused, token_count
from stilltrue.domain.errors import ModelError

_ABOUT_THE_SCHEMA = re.compile(r"response_format|schema|requested parameters", re.IGNORECASE)
_FAULTY_ENDS = {
    "length": "The reply was cut off at the model's limit on tokens. "
    "Raise that limit or the context length, or turn the model's reasoning down.",
    "content_filter": "The reply was stopped by the server's content filter.",
    "refusal": "The model refused to answer.",
    "error": "The server failed in the middle of its reply.",
}


class ChatServer:
    """A model at an OpenAI-compatible URL, for `ChatReader`. Nothing is sent until it reads.

    `base_url`, `model`, `api_key` and `options` default to STILLTRUE_CHAT_URL, _MODEL, _KEY and
    _OPTIONS. `options` are fields to set in each request; one set to `None` is left out.
    """

    def __init__(
        self,
        base_url: str | None = None,
        *,
        model: str | None = None,
        api_key: str | None = None,
        options: Mapping[str, Any] | None = None,
        concurrency: int = 4,
        timeout: float = TIMEOUT,
        retries: int = 2,
    ) -> None:
        self._chat = Completions(
            base_url=base_url,
            model=model,
            api_key=api_key,
            options=options,
            concurrency=concurrency,
            timeout=timeout,
            retries=retries,
        )
        self._concurrency = concurrency
        self._sends_schema = "response_format" not in self._chat.options

    @property
    def name(self) -> str:
        """The model's name."""
        return self._chat.model

    def replies(self, prompts: Sequence[Prompt]) -> Iterator[Reply]:
        """Send the prompts in parallel, and yield their replies in order."""
        pool = ThreadPoolExecutor(self._concurrency, thread_name_prefix="reader")
        try:
            yield from pool.map(self._reply, prompts)
        finally:
            pool.shutdown(cancel_futures=True)

    def close(self) -> None:
        """Close the connections. Later requests fail."""
        self._chat.endpoint.close()

    def _reply(self, prompt: Prompt) -> Reply:
        completion = self._completion(prompt)
        match completion:
            case {"choices": [{"message": dict(message)} as choice, *_]}:
                text, end = _text(message.get("content")), str(choice.get("finish_reason"))
            case {"error": {"message": str(said)}} | {"error": str(said)}:
                raise ModelError(f"{CHAT.name} failed ({self._chat.endpoint.quote(said)}).")
            case _:
                raise ModelError(NOT_A_COMPLETION)
        read, written = (token_count(completion.get("usage"), name) for name in CHAT.counts)
        fault = None
        if was_cut(prompt.text, read, completion):
            fault = (
                f"The server read only {read:,} tokens of a longer prompt. Raise the model's "
                "context length to 16,384 or more: for Ollama, set OLLAMA_CONTEXT_LENGTH."
            )
        elif refusal := message.get("refusal"):
            fault = f"The model refused to answer ({self._chat.endpoint.quote(str(refusal))})."
        elif end in _FAULTY_ENDS:
            fault = _FAULTY_ENDS[end]
        elif not text.strip():
            fault = f"The model's reply has no text (it ended on {self._chat.endpoint.quote(end)})."
        return Reply(text, read, written, fault)

    def _completion(self, prompt: Prompt) -> Mapping[str, Any]:
        if not self._sends_schema:
            return self._chat.post(prompt.messages, {})
        schema = {"name": "reply", "strict": True, "schema": prompt.schema}
        fields = {"response_format": {"type": "json_schema", "json_schema": schema}}
        try:
            return self._chat.post(prompt.messages, fields)
        except Refused as refusal:
            if refusal.status not in (400, 422) and not _ABOUT_THE_SCHEMA.search(str(refusal)):
                raise
        # Servers word this refusal in many ways. Only an answer without the schema proves it.
        completion = self._chat.post(prompt.messages, {})
        self._sends_schema = False
        return completion


def _text(content: object) -> str:
    """A message's text. Some servers give a list of parts, with the model's reasoning in one."""
    match content:
        case str(text) | {"type": "text", "text": str(text)}:
            return text
        case list(parts):
            return "".join(map(_text, parts))
    return ""
