"""Votes from Jev: two stages of questions, in batches, several batches at once."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait

from attrs import evolve

from stilltrue.adapters.judges.jev import wording
from stilltrue.adapters.judges.jev.client import KEY_VARIABLE, URL_VARIABLE, Client, TooLarge, Usage
from stilltrue.application.ports.judge import Ask, Pair
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.rules.disposition import Policy, Votes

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
        if not (concurrency >= 1 and timeout > 0 and retries >= 0 and price >= 0):
            raise InvalidInput(
                "Jev needs concurrency >= 1, timeout > 0, retries >= 0 and price >= 0."
            )
        self._model, self._concurrency = model, concurrency
        self._client = Client(
            key=os.environ.get(KEY_VARIABLE, "") if api_key is None else api_key,
            base_url=base_url or os.environ.get(URL_VARIABLE, "").strip() or _BASE_URL,
            model=model,
            price=price,
            timeout=timeout,
            retries=retries,
        )

    @property
    def name(self) -> str:
        """The model that is asked."""
        return self._model

    @property
    def policy(self) -> Policy:
        """The default thresholds."""
        return Policy()

    @property
    def usage(self) -> Usage:
        """What this judge has used so far."""
        return self._client.usage

    def vote(self, pairs: Sequence[Pair], ask: Ask) -> Sequence[Votes]:
        """One `Votes` for each pair, in order, or a `ModelError`."""
        votes = [
            Votes(**answers, readable=True)
            for answers in self._stage(pairs, wording.STAGE_ONE, ask)
        ]
        changed = [i for i, first in enumerate(votes) if ask.policy.needs_stage_two(first)]
        details = self._stage([pairs[i] for i in changed], wording.STAGE_TWO, ask)
        for i, detail in zip(changed, details, strict=True):
            votes[i] = evolve(votes[i], replaces=detail["replaces"], partial=detail["partial"])
        return votes

    def close(self) -> None:
        """Close the connections. Later votes fail."""
        self._client.close()

    def _stage(self, pairs: Sequence[Pair], votes: Sequence[str], ask: Ask) -> list[_Answers]:
        batches = list(_batches(pairs, votes, ask))
        pool = ThreadPoolExecutor(self._concurrency, thread_name_prefix="jev")
        try:
            futures = {pool.submit(self._ask, batch, votes, ask): batch for batch in batches}
            done, _ = wait(futures, return_when=FIRST_EXCEPTION)
            answers: dict[Pair, _Answers] = {}
            for future in done:
                answers.update(zip(futures[future], future.result(), strict=True))
        finally:
            pool.shutdown(cancel_futures=True)
        return [answers[pair] for pair in pairs]

    def _ask(self, batch: Sequence[Pair], votes: Sequence[str], ask: Ask) -> list[_Answers]:
        questions = wording.questions(batch, votes, second=ask.second_opinion)
        try:
            answers = self._client.ask(wording.state(batch), questions)
        except TooLarge:
            if len(batch) == 1:
                raise
            half = len(batch) // 2
            return self._ask(batch[:half], votes, ask) + self._ask(batch[half:], votes, ask)
        return [
            {vote: answers[wording.question_name(vote, index)] for vote in votes}
            for index in range(len(batch))
        ]


def _batches(pairs: Sequence[Pair], votes: Sequence[str], ask: Ask) -> Iterator[list[Pair]]:
    """The distinct pairs. A batch has one piece of evidence, so that none can sway another."""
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
