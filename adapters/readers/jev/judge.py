"""Votes from Jev: two stages of questions, in batches, several batches at once."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from attrs import evolve

from stilltrue.adapters.readers.endpoint import Endpoint, Refused, Service, Usage
from stilltrue.adapters.readers.jev import wording
from stilltrue.application.ports.judge import Ask, Pair
from stilltrue.domain.errors import ModelError
from stilltrue.domain.rules.disposition import Policy, Votes

_JEV = Service(
    name="Jev",
    path="/v1/systemone",
    url_variable="TYPESAFE_BASE_URL",
    url_hint="which must not end in /v1",
    key_variable="TYPESAFE_API_KEY",
    needs_key=True,
    request_id="x-typesafe-request-id",
    counts=("input_tokens", "output_tokens"),
)
_BASE_URL = "https://api.typesafe.ai"
_BATCH_PAIRS = 20  # Jev grows less accurate as unrelated text is added to a request.
_BATCH_BYTES = 60_000  # About 20,000 tokens, well under Jev's 32,000.

_Answers = dict[str, float]


class JevJudge:
    """Asks TypeSafe's hosted Jev model. Nothing is sent, and no key is needed, until a vote.

    `api_key` and `base_url` default to TYPESAFE_API_KEY and TYPESAFE_BASE_URL. `price` is in US
    dollars for a million input tokens. `concurrency` is the requests in flight for each `vote`.
    """

    def __init__(
        self,
        *,
        api_key: str | None = None,
        base_url: str | None = None,
        model: str = "jev-1.14.0",
        price: float = 0.042,
        concurrency: int = 8,
        timeout: float = 10.0,
        retries: int = 2,
    ) -> None:
        self._model = model
        self._endpoint = Endpoint(
            _JEV,
            key=os.environ.get(_JEV.key_variable, "") if api_key is None else api_key,
            base_url=base_url or os.environ.get(_JEV.url_variable, "").strip() or _BASE_URL,
            price=price,
            concurrency=concurrency,
            timeout=timeout,
            retries=retries,
        )

    @property
    def name(self) -> str:
        """The name of the Jev model that this judge asks."""
        return self._model

    @property
    def policy(self) -> Policy:
        """The default thresholds."""
        return Policy()

    @property
    def usage(self) -> Usage:
        """What this judge has used so far."""
        return self._endpoint.usage

    def vote(self, pairs: Sequence[Pair], ask: Ask) -> Sequence[Votes]:
        """One `Votes` for each pair, in order, or a `ModelError`."""
        votes = [
            Votes(**answers, readable=True, model=None, provisional=False, pooled=False)
            for answers in self._stage(pairs, wording.STAGE_ONE, ask)
        ]
        changed = [i for i, first in enumerate(votes) if ask.policy.needs_stage_two(first)]
        details = self._stage([pairs[i] for i in changed], wording.STAGE_TWO, ask)
        for i, detail in zip(changed, details, strict=True):
            votes[i] = evolve(votes[i], replaces=detail["replaces"], partial=detail["partial"])
        return votes

    def close(self) -> None:
        """Close the connections. Later votes fail."""
        self._endpoint.close()

    def _stage(self, pairs: Sequence[Pair], votes: Sequence[str], ask: Ask) -> list[_Answers]:
        batches = list(_batches(pairs, votes, ask))
        replies = self._endpoint.each(lambda batch: self._ask(batch, votes, ask), batches)
        answers = dict(zip(chain(*batches), chain(*replies), strict=True))
        return [answers[pair] for pair in pairs]

    def _ask(self, batch: Sequence[Pair], votes: Sequence[str], ask: Ask) -> list[_Answers]:
        questions = wording.questions(batch, votes, second=ask.second_opinion)
        body = {"state": wording.state(batch), "model": self._model, "questions": questions}
        try:
            answers = self._answers(self._endpoint.post(body), questions)
        except Refused as refusal:
            if not _too_large(refusal):
                raise
            if len(batch) == 1:
                raise ModelError("A memory and its evidence are over Jev's token limit.") from None
            half = len(batch) // 2
            return self._ask(batch[:half], votes, ask) + self._ask(batch[half:], votes, ask)
        return [
            {vote: answers[wording.question_name(vote, index)] for vote in votes}
            for index in range(len(batch))
        ]

    def _answers(self, reply: Mapping[str, Any], names: Collection[str]) -> _Answers:
        """The probability of yes for every question, or a `ModelError`."""
        answers, model = reply.get("answers"), reply.get("model")
        if not isinstance(answers, dict) or not isinstance(model, str):
            raise ModelError("Jev's reply is not a JSON object with a model and answers.")
        if model != self._model and re.fullmatch(r"jev-\d+\.\d+\.\d+", self._model):
            other = self._endpoint.quote(model)
            raise ModelError(f"Jev answered as {other}, not as {self._model}.")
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


def _too_large(refusal: Refused) -> bool:
    match refusal.status, refusal.detail:
        case (413, _) | (400, {"error_type": "max_tokens_exceeded"}):
            return True
    return False


def _batches(pairs: Sequence[Pair], votes: Sequence[str], ask: Ask) -> Iterator[list[Pair]]:
    """Yield the distinct pairs in batches that fit one request.

    All pairs in a batch share their evidence, so that one piece of evidence can't sway another.
    """
    groups: dict[object, list[Pair]] = defaultdict(list)
    for pair in dict.fromkeys(pairs):
        groups[pair.evidence, pair.evidence_source, pair.evidence_speaker].append(pair)
    for group in groups.values():
        batch: list[Pair] = []
        for pair in group:
            if batch and not _fits([*batch, pair], votes, ask):
                yield batch
                batch = []
            batch.append(pair)
        yield batch


def _fits(batch: Sequence[Pair], votes: Sequence[str], ask: Ask) -> bool:
    body = wording.state(batch), wording.questions(batch, votes, second=ask.second_opinion)
    size = len(json.dumps(body, ensure_ascii=False).encode(errors="replace"))
    return len(batch) <= _BATCH_PAIRS and size <= _BATCH_BYTES
