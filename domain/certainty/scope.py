"""The markers of a text that are in scope: those that bear on something that it asserts."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import reduce
from itertools import accumulate

from attrs import evolve, frozen

from stilltrue.domain.certainty import lexicon
from stilltrue.domain.certainty.asides import asides
from stilltrue.domain.certainty.clauses import Clause, Sentence, sentences_of
from stilltrue.domain.certainty.marker import Form, Marker
from stilltrue.domain.certainty.refutation import weigh_refutations
from stilltrue.domain.certainty.qualifiers import EXCEPTION, qualifying
from stilltrue.domain.certainty.words import Phrases, Word
from stilltrue.domain.stance import Stance


@frozen
class Reading:
    text: str
    clauses: tuple[Clause, ...]
    markers: tuple[Marker, ...]

    @property
    def stance(self) -> Stance:
        return reduce(Stance.at_least, (each.stance for each in self.markers), Stance.SETTLED)

    @property
    def content(self) -> frozenset[str]:
        return frozenset().union(*(clause.content for clause in self.clauses))

    def wording(self, marker: Marker) -> str:
        return " ".join(self.text[marker.start : marker.end].split())


_CHANGELOG = Phrases(
    "(?:added|removed|dropped|fixed|changed|deprecated|renamed|replaced|improved|restored) "
    "(?!(?:is|was|are|by|in) )\\S+",
    "(?:add|remove|drop|fix) (?:support|an?|the)",
)
_NEW_BEHAVIOUR = Phrases(
    "(?:now|no longer) (?:\\w{2,20}ly )?(?:(?:raise|return|accept|throw|emit|log|warn|fail|skip"
    "|reject|ignore|check|detect|default|exit|report|show|print|close|require|time|fall|crash"
    "|hang|use|send|handle|allow|support)s?|crashes|retr(?:y|ies))",
    "can now",
)
_DESCRIBING = Phrases("where|when|that|which|causing|if|potential|possible")
_DESCRIBED = Phrases("could|might|may|would \\w+|potential(?:ly)?|possibl[ey]|whether|appear\\w* to")
_ABOUT_A_CLAIM = (
    (lexicon.CLAIM_NOUN, lexicon.FAILED),
    (lexicon.THEORY_NOUN, lexicon.GIVEN_UP),
)


def read(text: str, continues: bool = False) -> Reading:
    """Find the markers. A text that `continues` another may open with a qualifier of it."""
    clauses: list[Clause] = []
    found: list[Marker] = []
    question: Word | None = None
    asserts = False
    for sentence in sentences_of(text):
        aside = asides(sentence)
        asserts = asserts or not all(aside)
        question = question or sentence.question_mark
        found.extend(
            evolve(marker, clause=marker.clause + len(clauses))
            for marker in _markers(sentence, opens_text=not (clauses or continues))
            if not aside[marker.clause]
        )
        clauses.extend(sentence.clauses)
        if (mark := sentence.question_mark) and not (any(aside)):  # "Deploys moved, right?"
            found.append(Marker(Stance.HEDGED, mark.start, mark.end, len(clauses) - 1))
    if question and not asserts:
        found.append(Marker(Stance.HEDGED, question.start, question.end, 0))
    found.sort(key=lambda marker: marker.start)
    return Reading(text, tuple(clauses), tuple(weigh_refutations(found, clauses)))


def _markers(sentence: Sentence, opens_text: bool) -> Iterator[Marker]:
    words, clauses = sentence.words, sentence.clauses
    offsets = [0, *accumulate(len(word.text) + 1 for word in words)]
    starts = [clause.words[0].start for clause in clauses]

    def marker(stance: Stance, span: tuple[int, int], form: Form = Form.WORD) -> Marker:
        first, last = (words[bisect_right(offsets, at) - 1] for at in (span[0], span[1] - 1))
        clause = max(bisect_right(starts, last.start) - 1, 0)
        return Marker(stance, first.start, last.end, clause, form)

    plain = " ".join(word.text for word in words)
    line = lexicon.LOOKALIKES.blank(plain)
    yield from (marker(Stance.HEDGED, m.span()) for m in lexicon.NOT_REFUTED.each(line))
    line = lexicon.NOT_REFUTED.blank(line)

    yield from (marker(Stance.REFUTED, m.span()) for m in lexicon.REFUTATION.each(line))
    for noun, verdict in _ABOUT_A_CLAIM:
        if (named := noun.within(line)) and (m := verdict.within(line)) and named.end() < m.end():
            yield marker(Stance.REFUTED, m.span())
    belief = lexicon.PAST_BELIEF.within(line)
    if belief and (m := lexicon.OVERTURNED.within(line)) and belief.end() < m.start():
        yield marker(Stance.REFUTED, m.span())
        line = line[: m.start()]
    yield from (marker(Stance.DISPUTED, m.span()) for m in lexicon.DISAGREEMENT.each(line))
    yield from (marker(Stance.REPORTED, m.span()) for m in lexicon.ATTRIBUTION.each(line))

    # In a note of a change, "if" and "could" describe the behaviour and doubt nothing.
    change = _CHANGELOG.opens(plain) or _NEW_BEHAVIOUR.within(plain)
    describing = _DESCRIBING.within(plain) if change else None
    for m in lexicon.HEDGE.each(line):
        if not (describing and m.start() >= describing.start() and _DESCRIBED.opens(m[0])):
            yield marker(Stance.HEDGED, m.span())
    for m in lexicon.CONDITION.each(line):
        behaviour = change and m.start() > change.start() and m[0] in ("if", "unless")
        yield marker(Stance.SETTLED if behaviour else Stance.HEDGED, m.span(), Form.CONDITION)
    yield from (marker(Stance.SETTLED, m.span(), Form.QUALIFIER) for m in EXCEPTION.each(line))
    for first, last in qualifying(clauses, opens_text):
        yield Marker(Stance.HEDGED, starts[first], clauses[last].words[-1].end, last, Form.QUALIFIER)
