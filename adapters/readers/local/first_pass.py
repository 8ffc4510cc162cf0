"""The first pass: the judge votes once on each shortlisted memory and each passage near it."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, product

from stilltrue.adapters.readers.english.passages import passages
from stilltrue.adapters.readers.english.sentences import split_sentences
from stilltrue.adapters.readers.local.asking import Answer, Asker, weightiest
from stilltrue.adapters.readers.local.rest_of_turn import with_what_follows
from stilltrue.application.ports.language import Passage
from stilltrue.application.ports.reader import SHORTLIST, Candidate
from stilltrue.domain.events import KeptVotes
from stilltrue.domain.opinions import Opinion
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.values import Span

Pairing = tuple[Candidate, Passage]
_Key = tuple[str, str | None]


class FirstPass:
    """Collects the judge's first vote on each pair of a memory and a passage, within a budget.

    Votes that an earlier reading of the same text kept are reused, and cost nothing.
    """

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
        """Yield batches of pairs to `ask` about, starting with the closest memories.

        If a batch shows a memory to be stale, the next one goes further down the ranking.
        """
        candidates = self._request.candidates.closest()
        while candidates:
            yield self._affordable(candidates)
            stale, self._stale = self._stale, []
            candidates = [] if self.left else self._request.candidates.beyond(stale)

    def ask(self, pairings: Sequence[Pairing]) -> bool:
        """Get the votes on these pairs. Return whether any passage is related to its memory."""
        new = [pairing for pairing in pairings if _key(*pairing) not in self._earlier]
        questions = [(each[0], self._words(*each)) for each in new]
        opinions = self._asker.opinions(questions, ranks=[_rank(*each) for each in new])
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
        asked = {answer.passage.span for answer in answers}
        return tuple(sorted((asked | self._beyond_the_judge) - read))

    @cached_property
    def _beyond_the_judge(self) -> set[Span]:
        """The passages that the judge can't read, even if no memory was close enough to ask."""
        text = self._request.text
        found = passages(text, split_sentences(text))
        return {each.span for each in found if not self._asker.reads(text[slice(*each.span)])}

    def _affordable(self, candidates: Sequence[Candidate]) -> list[Pairing]:
        """Pair each candidate with its passages, closest memory first, while the budget lasts."""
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
        """Return the evidence to show the judge: usually just the passage.

        A memory that was made from this very statement (`own`) gets the sentences after it too,
        since they may take it back ("Just kidding").
        """
        return with_what_follows(self._request) if memory.own else passage.read(self._request.text)


def _key(memory: Candidate, passage: Passage) -> tuple[str, str | None, int]:
    return memory.memory_id, memory.topic, passage.number


def _rank(memory: Candidate, passage: Passage) -> int:
    """A statement's own memory ranks last, since few statements are taken back."""
    return SHORTLIST if memory.own else memory.ranks.get(passage.number, 1)
