"""The first pass: one vote on each candidate and each passage that it is close to."""

from collections.abc import Iterator, Sequence
from itertools import groupby, product

from stilltrue.adapters.readers.local.asking import Answer, Asker, weightiest
from stilltrue.adapters.readers.local.rest_of_turn import with_what_follows
from stilltrue.application.ports.language import Passage
from stilltrue.application.ports.reader import Candidate
from stilltrue.domain.events import KeptVotes
from stilltrue.domain.opinions import Opinion
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.values import Span

Pairing = tuple[Candidate, Passage]
_Key = tuple[str, str | None]


class FirstPass:
    """Asks for no more than the budget allows, and for no vote that an earlier reading kept."""

    def __init__(self, asker: Asker) -> None:
        self._asker, self._request = asker, asker.request
        self._earlier = {
            (x.memory_id, x.topic, x.passage): x.votes for x in asker.request.kept_votes
        }
        self._new: list[tuple[Pairing, Opinion]] = []
        self._answers: dict[_Key, tuple[Candidate, list[Answer]]] = {}
        self._stale: list[Pairing] = []
        self._cut_short: set[_Key] = set()
        self.left = 0
        """How many pairs the budget didn't allow."""

    def rounds(self) -> Iterator[list[Pairing]]:
        """The pairs to `ask` about, going down the ranking for as long as memories prove stale."""
        candidates = self._request.candidates.closest()
        while candidates:
            yield self._affordable(candidates)
            stale, self._stale = self._stale, []
            candidates = [] if self.left else self._request.candidates.beyond(stale)

    def ask(self, pairings: Sequence[Pairing]) -> bool:
        """Get the votes on these pairs. Return whether any of them bears."""
        new = [pairing for pairing in pairings if _key(*pairing) not in self._earlier]
        opinions = self._asker.opinions([(each[0], self._words(*each)) for each in new])
        self._new += zip(new, opinions, strict=True)
        fresh = iter(opinions)
        bears = False
        for memory, passage in pairings:
            kept = self._earlier.get(_key(memory, passage))
            opinion = Opinion.of(kept, self._request.policy) if kept else next(fresh)
            _, answers = self._answers.setdefault(memory.key, (memory, []))
            answers.append(Answer(passage, opinion))
            if opinion.disposition.stale and not memory.own:
                self._stale.append((memory, passage))
            if opinion.disposition is not Disposition.UNRELATED:
                bears = True
        return bears

    def answers(self) -> list[tuple[Candidate, list[Answer]]]:
        """The candidates that are ready for a finding, each with its answers.

        That is all of them, unless the budget ran out. Then it is only those that were read against
        all their passages and proved false. The rest wait for the next reading.
        """
        return [
            (memory, answers)
            for memory, answers in self._answers.values()
            if not self.left
            or (memory.key not in self._cut_short and weightiest(answers).disposition.falsifies)
        ]

    def votes_to_keep(self) -> tuple[KeptVotes, ...]:
        """The new votes that a later reading of the same text would need.

        If the budget ran out, that is all of them. Otherwise it is those that found a memory stale,
        since they decide how far down the ranking to look.
        """
        return tuple(
            KeptVotes(*_key(*pairing), opinion.votes)
            for pairing, opinion in self._new
            if opinion.votes and (self.left or opinion.disposition.stale)
        )

    def unread(self) -> tuple[Span, ...]:
        """The passages that the judge found unreadable, whichever memory they were paired with."""
        answers = [
            answer for memory, some in self._answers.values() if not memory.own for answer in some
        ]
        read = {answer.passage.span for answer in answers if answer.opinion.readable}
        return tuple(sorted({answer.passage.span for answer in answers} - read))

    def _affordable(self, candidates: Sequence[Candidate]) -> list[Pairing]:
        """Their pairs, the closest memory's first, as far as the budget goes."""
        pairings: list[Pairing] = []
        for _, same_memory in groupby(candidates, lambda each: each.memory_id):
            topics = list(same_memory)
            for passage, memory in product(topics[0].passages, topics):
                if _key(memory, passage) in self._earlier or self._request.budget.spend(1):
                    pairings.append((memory, passage))
                else:
                    self.left += 1
                    self._cut_short.add(memory.key)
        return pairings

    def _words(self, memory: Candidate, passage: Passage) -> str:
        """The evidence to show. A statement's own memory is read against what may take it back."""
        return with_what_follows(self._request) if memory.own else passage.read(self._request.text)


def _key(memory: Candidate, passage: Passage) -> tuple[str, str | None, int]:
    return memory.memory_id, memory.topic, passage.number
