"""Step 2: puts pairs to the judge, with no transaction open. `rules/evidence` reads the answers."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from attrs import evolve

from stilltrue.adapters.readers.english.clauses import Clause, clauses
from stilltrue.adapters.readers.english.passages import Passage, passages
from stilltrue.adapters.readers.local.findings import (
    Reading,
    Subject,
    Witness,
    judgment,
    weightiest,
)
from stilltrue.application.context import Context
from stilltrue.application.pipeline.index import own_words
from stilltrue.application.pipeline.run import Run
from stilltrue.application.pipeline.shortlist import Question
from stilltrue.application.ports.judge import Ask, Pair
from stilltrue.application.ports.storage import Texts
from stilltrue.application.wording import in_context
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import ObservationState
from stilltrue.domain.errors import Error, ModelError
from stilltrue.domain.rules.disposition import Disposition, Votes, dispose
from stilltrue.domain.values import Span

CALL = 256
"""The most pairs in one call to the judge."""


class Ballot(NamedTuple):
    """What came of one pair: always a note for the observation, and a judgment if it bears."""

    asked: e.Asked
    judged: e.Judged | None


class Hearing:
    """Gathers votes on one observation passage by passage, then makes a ballot for each subject.

    It asks for no more than its run has left, and for nothing that an earlier hearing kept.
    """

    def __init__(
        self, context: Context, observation: ObservationState, texts: Texts, run: Run
    ) -> None:
        text = own_words(context, observation, texts)
        self._context, self._source = context, texts.get("source", "")
        self._run = run
        self._votes = {(x.memory_id, x.topic, x.part): x.votes for x in observation.polled}
        self._polled: list[e.Polled] = []
        self._unheard = Counter[tuple[str, str | None]]()
        self._witness = Witness(
            id=observation.id,
            origin=observation.origin,
            text=text,
            sentences=context.language.sentences(text) or [(0, len(text))],
            speaker=texts.get("speaker"),
            organisation=texts.get("organisation"),
            context=texts.get("context"),
        )
        self._passages = passages(text, self._witness.sentences)
        self._heard: dict[tuple[str, str | None], tuple[Subject, list[Reading]]] = {}

    @property
    def left(self) -> int:
        """How many pairs it had no budget for."""
        return self._unheard.total()

    def hear(self, questions: Sequence[Question]) -> list[Disposition | None]:
        """Have the judge vote on each subject against its passage. `None` is past the budget."""
        if not self._witness.text.strip():
            return [Disposition.UNRELATED] * len(questions)
        new = [question for question in questions if question.key not in self._votes]
        new = new[: self._run.spend(len(new))]
        for some in (new[start : start + CALL] for start in range(0, len(new), CALL)):
            readings = self._vote([(subject, self._passage(part)) for subject, part in some])
            for question, reading in zip(some, readings, strict=True):
                self._votes[question.key] = reading.votes
                self._polled.append(e.Polled(*question.key, reading.votes))
        return list(map(self._take_in, questions))

    def to_keep(self) -> tuple[e.Polled, ...]:
        """The votes that a later hearing needs: all if it was cut short, or else the stale ones."""
        policy = self._context.policy
        return tuple(x for x in self._polled if self.left or dispose(x.votes, policy).stale)

    def ballots(self) -> list[Ballot]:
        """Conclude on every subject. A pair that bears may be read again.

        If it was cut short, only a memory that was heard out and proved false need not wait.
        """
        judge, policy, ballots = self._context.judge.name, self._context.policy, []
        for key, (subject, readings) in self._heard.items():
            if self.left and (self._unheard[key] or not weightiest(readings).disposition.falsifies):
                continue
            read = partial(self._read, subject)
            parts = partial(self._clauses, subject)
            judged = judgment(self._witness, subject, readings, read, judge, policy, parts)
            votes = None if judged else weightiest(readings).votes
            ballots.append(Ballot(e.Asked(subject.id, subject.topic, votes), judged))
        return ballots

    def unread(self) -> tuple[Span, ...]:
        """The passages that the judge could read beside no memory."""
        readings = [reading for _, some in self._heard.values() for reading in some]
        read = {reading.passage.span for reading in readings if reading.votes.readable}
        return tuple(sorted({reading.passage.span for reading in readings} - read))

    def _passage(self, part: int) -> Passage:
        """An erasure may have shortened the text since it was searched."""
        return self._passages[min(part, len(self._passages) - 1)]

    def _take_in(self, question: Question) -> Disposition | None:
        (subject, part), votes = question, self._votes.get(question.key)
        if votes is None:
            self._unheard[subject.id, subject.topic] += 1
            return None
        reading = Reading(self._passage(part), votes, dispose(votes, self._context.policy))
        self._heard.setdefault((subject.id, subject.topic), (subject, []))[1].append(reading)
        return reading.disposition

    def _clauses(self, subject: Subject) -> list[Clause]:
        """A span that needs its context is read only whole."""
        sentences = () if subject.context else self._context.language.sentences(subject.text)
        return [clause for each in sentences for clause in clauses(subject.text, each)]

    def _read(
        self,
        subject: Subject,
        passages: Sequence[Passage],
        *,
        second: bool = False,
        due: bool = False,
        clause: str | None = None,
    ) -> list[Reading]:
        asked = evolve(subject, text=clause, updates=None) if clause else subject
        return self._vote([(asked, passage) for passage in passages], second, due)

    def _vote(
        self, asks: Sequence[tuple[Subject, Passage]], second: bool = False, due: bool = False
    ) -> list[Reading]:
        if not asks:
            return []
        self._run.renew()
        judge, policy = self._context.judge, self._context.policy
        pairs = [self._pair(subject, passage, due) for subject, passage in asks]
        try:
            votes = list(judge.vote(pairs, Ask(policy=policy, second_opinion=second)))
        except Exception as error:
            cause = error if isinstance(error, Error) else repr(error)
            raise ModelError(f"The judge {judge.name} failed: {cause}") from error
        if len(votes) != len(pairs) or not all(isinstance(each, Votes) for each in votes):
            raise ModelError(f"The judge {judge.name} didn't give one Votes for each pair.")
        return [Reading(a[1], v, dispose(v, policy)) for a, v in zip(asks, votes, strict=True)]

    def _pair(self, subject: Subject, passage: Passage, due: bool) -> Pair:
        witness = self._witness
        return Pair(
            memory=in_context(subject.text, subject.context, subject.organisation),
            evidence=in_context(passage.read(witness.text), witness.context, witness.organisation),
            due=due,
            updates=subject.updates,
            memory_kind=subject.kind,
            memory_source=subject.source,
            memory_speaker=subject.speaker,
            evidence_source=self._source,
            evidence_speaker=witness.speaker,
        )
