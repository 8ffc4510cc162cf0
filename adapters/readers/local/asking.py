"""Puts memories and passages to the judge, and says what its votes mean."""

from collections.abc import Sequence
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache

from stilltrue.application.names.using import in_the_names_of
from stilltrue.application.ports.judge import Ask, Judge, Pair
from stilltrue.application.ports.language import Passage
from stilltrue.application.ports.reader import Candidate, Request
from stilltrue.application.wording import in_context
from stilltrue.domain.errors import Error, ModelError
from stilltrue.domain.opinions import Opinion
from stilltrue.domain.rules.disposition import Disposition, Votes
from stilltrue.domain.values import digest

MOST_IN_A_CALL = 256
MOST_CACHED = 20_000


class Answer(NamedTuple):
    """A passage of evidence, with the judge's opinion of how it bears on one memory."""

    passage: Passage
    opinion: Opinion

    @property
    def disposition(self) -> Disposition:
        """How the passage bears on the memory."""
        return self.opinion.disposition


def weightiest(answers: Sequence[Answer]) -> Answer:
    """The answer whose disposition has the highest weight.

    Among equals the surer answer wins, then one whose passage has no heading, then the later.
    """

    def weight(answer: Answer) -> tuple[int, float, bool, int]:
        votes, passage = answer.opinion.votes, answer.passage
        sureness = round(votes.bears - votes.still_true, 1) if votes else -1
        return answer.disposition.weight, sureness, not passage.heading, passage.span[0]

    return max(answers, key=weight)


class VoteCache:
    """A judge's latest votes, in memory. It holds no text, so an erasure need not reach it."""

    def __init__(self) -> None:
        self._votes: LRUCache[str, Votes] = LRUCache(MOST_CACHED)
        self._lock = Lock()

    def votes(self, judge: Judge, pairs: Sequence[Pair], ask: Ask) -> list[Votes]:
        """The judge's votes on these pairs, of which it is asked only the new ones."""
        keys = [digest(repr(pair), repr(ask)) for pair in pairs]
        with self._lock:
            known = {key: self._votes[key] for key in keys if key in self._votes}
        new = {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in known}
        known.update(zip(new, _votes(judge, list(new.values()), ask), strict=True))
        with self._lock:
            self._votes.update(known)
        return [known[key] for key in keys]


class Asker:
    """Asks a judge about the text of one request."""

    def __init__(self, judge: Judge, request: Request, cache: VoteCache | None) -> None:
        self.request, self._judge, self._cache = request, judge, cache

    def reads(self, words: str) -> bool:
        """Whether the judge can read these words, which it is taken to unless it says otherwise."""
        reads = getattr(self._judge, "reads", None)
        return reads is None or bool(reads(words))

    def opinions(
        self,
        questions: Sequence[tuple[Candidate, str]],
        *,
        ranks: Sequence[int] = (),
        second: bool = False,
        due: bool = False,
    ) -> list[Opinion]:
        """Return the judge's opinion on each pair of a memory and some words of the evidence.

        `second` asks for a second opinion. `due` asks as if the date in the words had already come.
        A question with no rank follows up a pair that bears, and is asked as if it ranked first.
        """
        could_bear, policy = self.request.could_bear, self.request.policy
        pairs: dict[int, Pair] = {}
        for number, (memory, words) in enumerate(questions):
            pair = self._pair(memory, words, due, ranks[number] if ranks else 1)
            if could_bear is None or could_bear(memory, pair.evidence):
                pairs[number] = pair
        votes = self._vote(list(pairs.values()), Ask(policy=policy, second_opinion=second))
        opinions = [Opinion(Disposition.UNRELATED)] * len(questions)
        for number, each in zip(pairs, votes, strict=True):
            opinions[number] = Opinion.of(each, policy)
        return opinions

    def _vote(self, pairs: Sequence[Pair], ask: Ask) -> list[Votes]:
        vote = self._cache.votes if self._cache else _votes
        votes = []
        for start in range(0, len(pairs), MOST_IN_A_CALL):
            self.request.budget.renew()
            votes += vote(self._judge, pairs[start : start + MOST_IN_A_CALL], ask)
        return votes

    def _pair(self, memory: Candidate, words: str, due: bool, rank: int) -> Pair:
        request = self.request
        believed = in_context(memory.text, memory.context, memory.organisation)
        evidence = in_context(words, request.before, request.organisation)
        return Pair(
            memory=believed,
            evidence=in_the_names_of(believed, evidence, request.aliases),
            due=due,
            rank=rank,
            updates=memory.replaced and in_the_names_of(believed, memory.replaced, request.aliases),
            memory_kind=memory.kind,
            memory_source=memory.source,
            memory_speaker=memory.speaker,
            evidence_source=request.source,
            evidence_speaker=request.speaker,
        )


class Question(NamedTuple):
    """A memory, or one clause of it, that the judge can be asked about for any passage.

    With `due`, the judge is asked as if the date in the passage had already come.
    """

    asker: Asker
    memory: Candidate
    due: bool = False

    def ask(self, passages: Sequence[Passage], *, second: bool = False) -> list[Answer]:
        """The judge's answer on each of these passages."""
        questions = [(self.memory, each.read(self.asker.request.text)) for each in passages]
        opinions = self.asker.opinions(questions, second=second, due=self.due)
        return list(map(Answer, passages, opinions))


def _votes(judge: Judge, pairs: Sequence[Pair], ask: Ask) -> list[Votes]:
    try:
        votes = list(judge.vote(pairs, ask)) if pairs else []
    except Exception as error:
        cause = error if isinstance(error, Error) else repr(error)
        raise ModelError(f"The judge {judge.name} failed: {cause}") from error
    if len(votes) != len(pairs) or not all(isinstance(each, Votes) for each in votes):
        raise ModelError(f"The judge {judge.name} didn't give one Votes for each pair.")
    return votes
