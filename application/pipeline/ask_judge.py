"""Step 2: puts pairs to the judge, with no transaction open. `rules/evidence` reads the answers."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.pipeline.index import own_words
from stilltrue.application.pipeline.shortlist import Question
from stilltrue.application.ports.judge import Ask, Pair
from stilltrue.application.ports.storage import Texts
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import ObservationState
from stilltrue.domain.errors import Error, ModelError
from stilltrue.domain.rules.disposition import Disposition, Votes, dispose
from stilltrue.domain.rules.evidence import Reading, Subject, Witness, judgment, weightiest
from stilltrue.domain.text.clauses import Clause, clauses
from stilltrue.domain.text.passages import Passage, passages
from stilltrue.domain.text.reading import in_context
from stilltrue.domain.values import Span


class Ballot(NamedTuple):
    """What came of one pair: always a note for the observation, and a judgment if it bears."""

    asked: e.Asked
    judged: e.Judged | None


class Hearing:
    """Gathers votes on one observation passage by passage, then makes a ballot for each subject."""

    def __init__(self, context: Context, observation: ObservationState, texts: Texts) -> None:
        text = own_words(context, observation, texts)
        self._context, self._source = context, texts.get("source", "")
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

    def hear(self, questions: Sequence[Question]) -> list[Disposition]:
        """Have the judge vote on each subject against its passage."""
        if not self._witness.text.strip():
            return [Disposition.UNRELATED] * len(questions)
        last = len(self._passages) - 1  # An erasure may have shortened it since it was searched.
        readings = self._vote([(each, self._passages[min(part, last)]) for each, part in questions])
        for (subject, _), reading in zip(questions, readings, strict=True):
            self._heard.setdefault((subject.id, subject.topic), (subject, []))[1].append(reading)
        return [reading.disposition for reading in readings]

    def ballots(self) -> list[Ballot]:
        """Conclude on every subject heard. A pair that bears may be read again."""
        judge, policy, ballots = self._context.judge.name, self._context.policy, []
        for subject, readings in self._heard.values():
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
