"""The reader that asks the user's own chat model. One request reads a whole turn.

| Step                                                          | File                      |
|---------------------------------------------------------------|---------------------------|
| A turn that plainly tells nothing is passed over              | `turns`                   |
| The text is cut into windows, each with its closest memories  | `windows`                 |
| Each is masked, and put to the model                          | `prompts`, `instructions` |
| The reply's quotations are found in the text                  | `replies`, `quotes`       |
| Whatever would retire, forget or instruct is asked again      | `second_opinions`         |
"""

from collections.abc import Callable, Sequence
from numbers import Real

from stilltrue.adapters.readers.chat import diffs, prompts, replies, turns, windows
from stilltrue.adapters.readers.chat.command import ChatCommand
from stilltrue.adapters.readers.chat.completions import price_setting
from stilltrue.adapters.readers.chat.model import TIMEOUT, ChatModel, Function, Messages, Meter
from stilltrue.adapters.readers.chat.second_opinions import (
    LocalOpinions,
    Seconder,
    SecondRequests,
    with_orders_seconded,
    with_retirements_seconded,
)
from stilltrue.adapters.readers.chat.server import ChatServer
from stilltrue.adapters.readers.chat.thrift import read_thriftily
from stilltrue.adapters.readers.endpoint import Usage
from stilltrue.adapters.readers.local.models import LocalJudge, LocalSorter
from stilltrue.adapters.readers.local.reader import LocalReader
from stilltrue.application.ports.reader import Candidate, Reading, Request
from stilltrue.application.wording import one_line
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.rules.disposition import Policy

PAIRS_FOR_A_REQUEST = 10
"""What one window takes from a call's budget, which is counted in a judge's pairs."""


class ChatReader:
    """Reads with a chat model: `model` is your function from a chat's messages to its reply.

    It may also be an OpenAI-compatible URL, "chat" for STILLTRUE_CHAT_URL, or else a command line.
    For those, `price` defaults to STILLTRUE_CHAT_PRICE.

    `name` is recorded with each finding. The `second_opinion` is the model's own, "chat", or else
    "local". A `thrifty` reader sends only what the `local` one is unsure of. `price` is in US
    dollars for a million tokens, in and out. Past `max_requests` in a day, the rest stays pending.
    """

    def __init__(
        self,
        model: Callable[[Messages], str] | ChatModel | str,
        *,
        name: str | None = None,
        second_opinion: str = "chat",
        thrifty: bool = False,
        local: LocalReader | None = None,
        price: tuple[float, float] | None = None,
        max_requests: int | None = None,
    ) -> None:
        if second_opinion not in ("chat", "local"):
            raise InvalidInput(f'second_opinion is "chat" or "local", not {second_opinion!r:.40}.')
        if not (max_requests is None or (isinstance(max_requests, int) and max_requests >= 0)):
            raise InvalidInput("max_requests is a whole number from 0, or None for no cap.")
        self._model = _as_model(model)
        self._name = f"chat:{one_line(name or self._model.name):.100}"
        if price is None:
            price = price_setting() if isinstance(self._model, ChatServer | ChatCommand) else (0, 0)
        self._meter = Meter(self._model, _checked_price(price), max_requests)
        self._thrifty, self._local = thrifty, local or LocalReader(LocalJudge(), LocalSorter())
        self._seconder: Seconder = SecondRequests(self._meter)
        if second_opinion == "local":
            self._seconder = LocalOpinions(self._local)

    @property
    def name(self) -> str:
        """The reader's name: `chat:` and the model that it asks."""
        return self._name

    @property
    def policy(self) -> Policy:
        """The thresholds for the local judge's votes. The chat model gives none."""
        return self._local.policy

    @property
    def reads_many(self) -> bool:
        """Whether a request costs much the same for any number of memories."""
        return not self._thrifty

    @property
    def usage(self) -> Usage:
        """What this reader has used so far. Tokens that the model didn't report are estimated."""
        return self._meter.usage

    def read(self, request: Request) -> Reading:
        """Return the text's statements, if they are wanted, and its findings."""
        if self._thrifty:
            return read_thriftily(self._local, self._by_chat, request)
        if request.wants_statements and turns.tells_nothing(request):
            return Reading()
        return self._by_chat(request, None)

    def outdating_line(self, sentence: str, lines: Sequence[diffs.DiffLine]) -> int | None:
        """The index of the line of a diff that has made a sentence untrue, if one has."""
        (reply,) = self._meter.ask([diffs.prompt(sentence, lines)], lambda: None)
        return diffs.outdating_line(reply, lines)

    def requests_left(self, wanted: int) -> int:
        """How many of the `wanted` requests `max_requests` still allows."""
        return self._meter.left(wanted)

    def close(self) -> None:
        """Close any connections to the model."""
        if close := getattr(self._model, "close", None):
            close()

    def _by_chat(self, request: Request, candidates: Sequence[Candidate] | None) -> Reading:
        chosen = windows.closest(request) if candidates is None else candidates
        parts = windows.windows(request, chosen)
        cost = PAIRS_FOR_A_REQUEST * len(parts)
        if request.budget.spend(cost) < cost:
            return Reading(left=max(len(chosen), 1))
        texts = self._meter.ask([prompts.reading(request, x) for x in parts], request.budget.renew)
        each = [replies.reading(request, *pair) for pair in zip(parts, texts, strict=True)]
        reading = Reading(
            statements=[statement for x in each for statement in x.statements],
            findings=[finding for x in each for finding in x.findings],
            disowned=tuple(sorted({span for x in each for span in x.disowned})),
        )
        if request.wants_statements:
            reading = turns.tidied(request.text, reading)
            reading = turns.fitted(with_orders_seconded(self._seconder, request, reading))
        return with_retirements_seconded(self._seconder, request, reading)


def named_model(name: str, timeout: float = TIMEOUT) -> ChatModel:
    """The model that a string names: "chat" for STILLTRUE_CHAT_URL, a URL, or else a command."""
    name = name.strip()
    if name == "chat":
        return ChatServer(timeout=timeout)
    if name.lower().startswith(("http://", "https://")):
        return ChatServer(name, timeout=timeout)
    return ChatCommand(name, timeout=timeout)


def _as_model(model: Callable[[Messages], str] | ChatModel | str) -> ChatModel:
    if isinstance(model, str):
        return named_model(model)
    if isinstance(model, ChatModel):
        return model
    if callable(model):
        return Function(model)
    raise InvalidInput(
        "ChatReader needs a function from a chat's messages to the reply's text, "
        "or else a URL or a command."
    )


def _checked_price(price: object) -> tuple[float, float]:
    match price:
        case [Real() as read, Real() as written] if float(read) >= 0 and float(written) >= 0:
            return float(read), float(written)
    raise InvalidInput("price is two numbers: US dollars for a million tokens in, and out.")
