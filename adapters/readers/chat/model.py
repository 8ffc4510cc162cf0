"""What `ChatReader` needs of a chat model, and the count and the cap on what it is asked."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from threading import Event, Lock, Thread
from typing import Any, NamedTuple, Protocol, runtime_checkable

from attrs import frozen

from stilltrue.adapters.readers.endpoint import Usage
from stilltrue.domain.errors import ModelError, StorageError, UnusableReply

Messages = list[dict[str, str]]
DAY = 24 * 60 * 60
BYTES_TO_A_TOKEN = 4
TIMEOUT = 120.0
"""How many seconds a server or a command gets for one reply, by default."""
RENEW_EVERY = 10.0
"""How many seconds pass between renewals of a lease, which is shorter than a reply may take."""


class Prompt(NamedTuple):
    """A system message and a user's message, with the JSON Schema of the reply."""

    system: str
    user: str
    schema: Mapping[str, Any]

    @property
    def messages(self) -> Messages:
        """The prompt as a chat."""
        return [{"role": "system", "content": self.system}, {"role": "user", "content": self.user}]

    @property
    def text(self) -> str:
        """The prompt for a model that takes only one text."""
        return f"{self.system}\n\n{self.user}\n"


class Reply(NamedTuple):
    """A model's answer, and the tokens that it reported, if it did.

    `fault` says why it can't be used, as when it was cut off. It has been paid for all the same.
    """

    text: str
    input_tokens: int | None = None
    output_tokens: int | None = None
    fault: str | None = None


@runtime_checkable
class ChatModel(Protocol):
    """A way to reach a chat model. It may also have a method `close`."""

    @property
    def name(self) -> str:
        """The model's name, which is recorded with its findings. It must hold no secret."""

    def replies(self, prompts: Sequence[Prompt]) -> Iterator[Reply]:
        """Yield the reply to each of these unrelated prompts, in order, or raise."""


@frozen
class Function:
    """The user's own call to a model, from a chat's messages to the text of its reply."""

    complete: Callable[[Messages], str]

    @property
    def name(self) -> str:
        """The function's name."""
        return getattr(self.complete, "__name__", "function").strip("<>")

    def replies(self, prompts: Sequence[Prompt]) -> Iterator[Reply]:
        """Call the function once for each prompt, on this thread."""
        for prompt in prompts:
            text = self.complete(prompt.messages)
            if not isinstance(text, str):
                raise ModelError(
                    f"The chat function must return the reply's text, not {type(text).__name__}."
                )
            yield Reply(text)


class Meter:
    """Counts what a model is asked and what that costs, and refuses requests past a daily cap."""

    def __init__(self, model: ChatModel, price: tuple[float, float], cap: int | None) -> None:
        self._model, self._price, self._cap = model, price, cap
        self._lock = Lock()
        self._asked_at = deque[float]()
        self.usage = Usage()

    def ask(self, prompts: Sequence[Prompt], renew: Callable[[], None]) -> list[str]:
        """The text of each reply. `renew` is called first, and for as long as the model takes."""
        if not prompts:
            return []
        self._take(len(prompts))
        texts = []
        with _renewing(renew):
            for prompt, reply in zip(prompts, self._model.replies(prompts), strict=True):
                self._count(prompt, reply)
                if reply.fault:
                    raise UnusableReply(reply.fault)
                texts.append(reply.text)
        return texts

    def left(self, wanted: int) -> int:
        """How many of the `wanted` requests the cap still allows."""
        if self._cap is None:
            return wanted
        with self._lock:
            since = time.monotonic() - DAY
            return min(wanted, self._cap - sum(at > since for at in self._asked_at))

    def _take(self, count: int) -> None:
        """Count requests against the cap before they are made, since a failed one may cost too."""
        if self._cap is None:
            return
        with self._lock:
            now = time.monotonic()
            while self._asked_at and self._asked_at[0] <= now - DAY:
                self._asked_at.popleft()
            if len(self._asked_at) + count > self._cap:
                raise ModelError(f"The chat reader is at its cap of {self._cap:,} requests a day.")
            self._asked_at.extend([now] * count)

    def _count(self, prompt: Prompt, reply: Reply) -> None:
        read = reply.input_tokens or estimated_tokens(prompt.text)
        written = reply.output_tokens or estimated_tokens(reply.text)
        with self._lock:
            self.usage = Usage(
                requests=self.usage.requests + 1,
                input_tokens=self.usage.input_tokens + read,
                output_tokens=self.usage.output_tokens + written,
                cost=self.usage.cost + (read * self._price[0] + written * self._price[1]) / 1e6,
            )


@contextmanager
def _renewing(renew: Callable[[], None]) -> Iterator[None]:
    """Call `renew` now, and then from another thread until the block ends."""
    ended = Event()

    def keep_renewing() -> None:
        while not ended.wait(RENEW_EVERY):
            with suppress(StorageError):  # At worst, another worker reads the record too.
                renew()

    renew()
    thread = Thread(target=keep_renewing, name="reader-lease", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def estimated_tokens(text: str) -> int:
    """About how many tokens a text has, for a model that doesn't say."""
    return len(text.encode(errors="replace")) // BYTES_TO_A_TOKEN
