"""Puts one observation to the judge: the votes, the deciding sentence, the second opinion."""

from collections.abc import Sequence
from typing import NamedTuple

from attrs import frozen

from stilltrue.application.context import Context
from stilltrue.application.pipeline.index import words
from stilltrue.application.ports.judge import Ask, Pair
from stilltrue.application.unit_of_work import Ledger
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState, ObservationState
from stilltrue.domain.errors import Error, ModelError
from stilltrue.domain.rules.admission import stance_in_context
from stilltrue.domain.rules.disposition import Disposition, Policy, Votes, dispose
from stilltrue.domain.rules.settlement import Voice
from stilltrue.domain.rules.validity import open_topics
from stilltrue.domain.text.certainty import first_person, read_stance
from stilltrue.domain.text.certainty.neighbours import leading, trailing
from stilltrue.domain.text.passages import Passage, passages
from stilltrue.domain.values import Span, Stance, digest

BY_WEIGHT = (
    Disposition.UNRELATED,
    Disposition.DIRECTIVE,
    Disposition.HYPOTHETICAL,
    Disposition.CONFIRMED,
    Disposition.UNCERTAIN,
    Disposition.PARTIAL,
    Disposition.CONTRADICTED,
    Disposition.SUPERSEDED,
)
_MASKING = (Disposition.DIRECTIVE, Disposition.HYPOTHETICAL)


@frozen
class Subject:
    """One topic of one memory, with the texts that a judge needs."""

    memory: MemoryState
    topic: str | None
    text: str
    updates: str | None


class Ballot(NamedTuple):
    """What came of one pair: always a note for the observation, and a judgment if it bears."""

    observation_id: str
    asked: e.Asked
    judged: e.Judged | None


class _Reading(NamedTuple):
    passage: Passage
    votes: Votes
    disposition: Disposition


def owed(ledger: Ledger, observation: ObservationState, memory_ids: Sequence[str]) -> list[Subject]:
    """The topics of these memories that were open when the observation was made, and unjudged."""
    if not observation.usable:
        return []
    ledger.load(memory_ids)
    asked = {(pair.memory_id, pair.topic) for pair in observation.asked}
    return [
        Subject(memory, topic, ledger.text(memory.id), (topic and ledger.text(topic)) or None)
        for memory in map(ledger.memory, memory_ids)
        if memory.id != observation.origin.memory_id
        for topic in sorted(open_topics(memory, observation.origin.moment), key=str)
        if (memory.id, topic) not in asked
    ]


class Hearing:
    """Gathers votes passage by passage, then makes one ballot for each subject."""

    def __init__(self, context: Context, observation: ObservationState, text: str) -> None:
        self.observation = observation
        self._context = context
        self._text = text
        self._sentences = context.split(text) or [(0, len(text))]
        self.passages = passages(text, self._sentences)
        self._heard: dict[tuple[str, str | None], tuple[Subject, list[_Reading]]] = {}

    def hear(self, asks: Sequence[tuple[Subject, int]]) -> list[Disposition]:
        """Have the judge vote on each subject against the passage with that number."""
        readings = self._read([(subject, self.passages[part]) for subject, part in asks])
        for (subject, _), reading in zip(asks, readings, strict=True):
            key = subject.memory.id, subject.topic
            self._heard.setdefault(key, (subject, []))[1].append(reading)
        return [reading.disposition for reading in readings]

    def ballots(self) -> list[Ballot]:
        """Conclude on every subject heard."""
        return [self._conclude(subject, readings) for subject, readings in self._heard.values()]

    def _conclude(self, subject: Subject, readings: list[_Reading]) -> Ballot:
        main, id = max(readings, key=_weight), self.observation.id
        if main.disposition is Disposition.UNRELATED:
            return Ballot(id, e.Asked(subject.memory.id, subject.topic, main.votes), None)
        main, dissent = self._unmask(subject, main)
        origin, text = self.observation.origin, self._text
        voice = self._voice(subject, main.passage)
        matters = main.disposition.falsifies and origin.trusted and voice is not Voice.ANOTHER
        against = BY_WEIGHT.index(main.disposition) >= BY_WEIGHT.index(Disposition.UNCERTAIN)
        deciding = self._deciding(subject, main) if against else main.passage
        stance, context = self._stance(deciding, main.disposition)
        second = None
        if matters and stance.decisive:
            second = (
                dissent
                or self._supposed(subject, main.passage)
                or _reaffirmed(main, readings, self._context.policy)
                or self._second(subject, main.passage)
            )
        said, claim = _plain(text), _plain(subject.text)
        judged = e.Judged(
            moment=origin.moment,
            observation_id=id,
            topic=subject.topic,
            votes=main.votes,
            judge=self._context.judge.name,
            policy=self._context.policy,
            span=deciding.span,
            context=context,
            claim_id=origin.memory_id or digest("claim", id, *deciding.span),
            second_opinion=second,
            stance=stance,
            trusted=origin.trusted,
            voice=voice,
            echo=said == claim,
            quotes=claim in said,
            denies=origin.stance in (Stance.DISPUTED, Stance.REFUTED),
        )
        return Ballot(id, e.Asked(subject.memory.id, subject.topic), judged)

    def _unmask(self, subject: Subject, whole: _Reading) -> tuple[_Reading, Votes | None]:
        """Find a report beside a question or an order.

        The sentence alone can't tell whether its neighbours only supposed it, so the reading of
        the whole passage counts as a dissenting second opinion, and a person gets to look.
        """
        if whole.disposition not in _MASKING or len(whole.passage.sentences) == 1:
            return whole, None
        best = max(self._read([(subject, run) for run in whole.passage.runs(1)]), key=_weight)
        return (best, whole.votes) if best.disposition.falsifies else (whole, None)

    def _supposed(self, subject: Subject, passage: Passage) -> Votes | None:
        """The votes, if what introduces a passage shows it to be only a proposal or an order."""
        if not passage.frame:
            return None
        (framed,) = self._read([(subject, passage.framed())])
        return framed.votes if framed.disposition in _MASKING else None

    def _deciding(self, subject: Subject, whole: _Reading) -> Passage:
        """The shortest run of sentences that alone gives the change."""
        for length in range(1, len(whole.passage.sentences)):
            runs = self._read([(subject, run) for run in whole.passage.runs(length)])
            best = max(runs, key=_weight)
            if best.disposition in (whole.disposition, Disposition.SUPERSEDED):
                return best.passage
        return whole.passage

    def _stance(self, deciding: Passage, disposition: Disposition) -> tuple[Stance, Span]:
        start, end = deciding.span
        inside = [i for i, (a, b) in enumerate(self._sentences) if a < end and b > start] or [0]
        stance, context = stance_in_context(self._text, self._sentences, inside[0], inside[-1])
        filed = self.observation.origin.stance or Stance.SETTLED
        if filed is Stance.REFUTED and disposition is Disposition.SUPERSEDED:
            filed = Stance.DISPUTED  # A new value that is itself marked false replaces nothing.
        around = [read_stance(deciding.heading), trailing(deciding.closing)]
        stances = [
            stance,
            filed,
            *around,
            *(
                leading(line.rstrip(".") + ":", True)
                for line in deciding.frame
                if not line.endswith("?")
            ),
        ]
        doubts = [each for each in stances if not each.decisive]
        return max(doubts or stances, key=list(Stance).index), context

    def _voice(self, subject: Subject, passage: Passage) -> Voice:
        origin = subject.memory.origin
        owner, speaker = (
            _plain(s or "") for s in (origin.speaker, self.observation.origin.speaker)
        )
        if owner == speaker or not (origin.epistemic.personal or first_person(subject.text)):
            return Voice.ENTITLED
        if owner and speaker:
            return Voice.ANOTHER
        if "user" in (owner, speaker):
            return Voice.ENTITLED
        said = passage.read(self._text)
        about_owner = bool(words(owner) & words(said)) if owner else not first_person(said)
        return Voice.ENTITLED if about_owner else Voice.UNCLEAR

    def _second(self, subject: Subject, passage: Passage) -> Votes:
        return self._read([(subject, passage)], second_opinion=True)[0].votes

    def _read(
        self, asks: Sequence[tuple[Subject, Passage]], *, second_opinion: bool = False
    ) -> list[_Reading]:
        if not asks:
            return []
        judge, policy = self._context.judge, self._context.policy
        pairs = [self._pair(subject, passage) for subject, passage in asks]
        try:
            votes = list(judge.vote(pairs, Ask(policy=policy, second_opinion=second_opinion)))
        except Exception as error:
            cause = error if isinstance(error, Error) else repr(error)
            raise ModelError(f"The judge {judge.name} failed: {cause}") from error
        if len(votes) != len(pairs) or not all(isinstance(each, Votes) for each in votes):
            raise ModelError(f"The judge {judge.name} didn't give one Votes for each pair.")
        return [_Reading(a[1], v, dispose(v, policy)) for a, v in zip(asks, votes, strict=True)]

    def _pair(self, subject: Subject, passage: Passage) -> Pair:
        return Pair(
            memory=subject.text,
            evidence=passage.read(self._text),
            updates=subject.updates,
            memory_kind=subject.memory.origin.kind,
            memory_source=subject.memory.source,
            memory_speaker=subject.memory.origin.speaker,
            evidence_source=self.observation.origin.source,
            evidence_speaker=self.observation.origin.speaker,
        )


def _weight(reading: _Reading) -> tuple[int, float, bool, int]:
    """Among equals the surer reading wins, then one that needs no heading, then the later."""
    sureness = round(reading.votes.bears - reading.votes.still_true, 1)
    return (
        BY_WEIGHT.index(reading.disposition),
        sureness,
        not reading.passage.heading,
        reading.passage.span[0],
    )


def _reaffirmed(change: _Reading, readings: Sequence[_Reading], policy: Policy) -> Votes | None:
    """The votes of a later passage that takes the change back."""
    for reading in readings:
        later = reading.passage.span[0] >= change.passage.span[1]
        if (
            later
            and policy.asserted(reading.votes)
            and reading.disposition is Disposition.CONFIRMED
        ):
            return reading.votes
    return None


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".!")
