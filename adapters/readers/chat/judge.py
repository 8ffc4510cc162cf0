"""Votes from a chat model: one request for each pair, and the probabilities of its first token."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from attrs import evolve

from stilltrue.adapters.readers.chat import wording
from stilltrue.adapters.readers.chat.completions import NOT_A_COMPLETION, Completions, price_setting
from stilltrue.adapters.readers.endpoint import Usage
from stilltrue.adapters.readers.local.models.judge import votes_from
from stilltrue.application.ports.judge import Ask, Pair
from stilltrue.domain.errors import ModelError
from stilltrue.domain.rules.disposition import Policy, Votes

_POLICY = Policy(
    bears_min=0.5, directive_min=0.5, hypothetical_min=0.5, contradict_max=0.15, partial_min=0.3
)
# Some servers scale log-probabilities by the temperature, and 0 would make every vote certain.
_FIELDS = {"max_tokens": 1, "temperature": 1, "logprobs": True, "top_logprobs": 20}
_LEAST_MASS = 0.5
_ROUNDING = 0.01
_AROUND_A_LETTER = " \t\n▁Ġ().:*\"'"


class ChatJudge:
    """Asks a chat model at an OpenAI-compatible endpoint. Nothing is sent until a vote.

    `base_url`, `model`, `api_key`, `price` and `options` default to STILLTRUE_CHAT_URL, _MODEL,
    _KEY, _PRICE and _OPTIONS. `price` is in US dollars for a million input tokens. `options` are
    fields to set in each request; one set to `None` is left out.
    """

    def __init__(
        self,
        *,
        base_url: str | None = None,
        model: str | None = None,
        api_key: str | None = None,
        price: float | None = None,
        options: Mapping[str, Any] | None = None,
        concurrency: int = 4,
        timeout: float = 60.0,
        retries: int = 2,
    ) -> None:
        self._chat = Completions(
            base_url=base_url,
            model=model,
            api_key=api_key,
            options=options,
            price=price_setting()[0] if price is None else price,
            concurrency=concurrency,
            timeout=timeout,
            retries=retries,
        )
        self._endpoint = self._chat.endpoint

    @property
    def name(self) -> str:
        """The judge's name: `chat:` and the model that it asks."""
        return f"chat:{self._chat.model}"

    @property
    def policy(self) -> Policy:
        """Cautious thresholds, calibrated for no model: a retirement needs 90%."""
        return _POLICY

    @property
    def usage(self) -> Usage:
        """What this judge has used so far."""
        return self._endpoint.usage

    def vote(self, pairs: Sequence[Pair], ask: Ask) -> Sequence[Votes]:
        """One `Votes` for each pair, in order, or a `ModelError`."""
        distinct = list(dict.fromkeys(pairs))
        answers = self._endpoint.each(lambda pair: self._ask(pair, ask.second_opinion), distinct)
        votes = dict(zip(distinct, answers, strict=True))
        return [votes[pair] for pair in pairs]

    def close(self) -> None:
        """Close the connections. Later votes fail."""
        self._endpoint.close()

    def _ask(self, pair: Pair, second: bool) -> Votes:
        reply = self._chat.post(wording.messages(pair, second=second), _FIELDS)
        tokens, letters = _first_token(reply), wording.letters(second=second)
        classes = dict.fromkeys(letters.values(), 0.0)
        for token, probability in tokens:
            if name := letters.get(token.strip(_AROUND_A_LETTER)):
                classes[name] += probability
        if (mass := sum(classes.values())) < _LEAST_MASS:
            likeliest = self._endpoint.quote(max(tokens, key=lambda each: each[1])[0])
            raise ModelError(
                f"The model gave the answers' letters only {mass:.0%} of its probability, and its "
                f"likeliest token was {likeliest!r}. Use a model that follows instructions, "
                "with its reasoning turned off."
            )
        return evolve(_votes(classes), model=self.name)


def _votes(classes: dict[str, float]) -> Votes:
    """Turn the probability of each answer into votes.

    The probability of "doubtful", and any that fell on no answer's letter, pull `still_true`
    towards a half, so neither helps to retire or to confirm a memory. The rules that detect hearsay
    and hedges read only English: in another language, this is all that keeps a rumour from retiring
    a memory.
    """
    del classes["doubtful"]
    unsure = max(0.0, 1 - sum(classes.values()))
    votes = votes_from(classes | {"holds": classes["holds"] + unsure})
    at_least = round(votes.still_true - unsure, 4)
    return evolve(votes, still_true=min(votes.still_true, max(0.5, at_least)))


def _first_token(reply: Mapping[str, Any]) -> list[tuple[str, float]]:
    """What the reply's first token might have been, each with its probability."""
    match reply:
        case {"choices": [{"logprobs": {"content": [{"top_logprobs": [_, *_] as top}, *_]}}, *_]}:
            tokens = [_candidate(each) for each in top]
        case {"choices": [_, *_]}:
            raise ModelError(
                "The chat endpoint gave no log-probabilities. "
                "Use a server and a model that support top_logprobs, or else --reader chat."
            )
        case _:
            raise ModelError(NOT_A_COMPLETION)
    if sum(probability for _, probability in tokens) > 1 + _ROUNDING:
        raise ModelError("The chat endpoint gave probabilities that add up to more than 1.")
    return tokens


def _candidate(entry: object) -> tuple[str, float]:
    match entry:
        case {"token": str(token), "logprob": log} if type(log) in (int, float) and log < _ROUNDING:
            return token, math.exp(max(log, -100))
    raise ModelError("The chat endpoint gave a log-probability that is not a number up to 0.")
