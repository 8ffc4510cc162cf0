"""The markers of a text that are in scope: those that bear on something that it asserts."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import accumulate

from attrs import evolve, frozen

from stilltrue.domain.text.certainty.asides import asides
from stilltrue.domain.text.certainty.clauses import Clause, Sentence, sentences_of
from stilltrue.domain.text.certainty.complements import unvouched
from stilltrue.domain.text.certainty.lexicon import (
    attribution,
    disagreement,
    guess,
    hearsay,
    hedge,
    lookalikes,
    refutation,
    research,
)
from stilltrue.domain.text.certainty.marker import Form, Marker
from stilltrue.domain.text.certainty.qualifiers import EXCEPTION, qualifying
from stilltrue.domain.text.certainty.refutation import weigh_refutations
from stilltrue.domain.text.certainty.words import Phrases
from stilltrue.domain.values import Stance


@frozen
class Reading:
    text: str
    clauses: tuple[Clause, ...]
    markers: tuple[Marker, ...]
    set_aside: tuple[Marker, ...]  # Those in a request or a question beside the assertions.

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
_OWN_SPEECH = Phrases("said|told|decided|agreed|knew|promised|confirmed|asked")
_DESCRIBING = Phrases("where|when|that|which|causing|if|potential|possible")
_DESCRIBED = Phrases(
    "could|might|may|would \\w+|potential(?:ly)?|possibl[ey]|whether|appear\\w* to"
)
_ABOUT_A_CLAIM = (
    (refutation.CLAIM_NOUN, refutation.FAILED),
    (refutation.THEORY_NOUN, refutation.GIVEN_UP),
)


def read(text: str, continues: bool = False) -> Reading:
    """Find the markers. A text that `continues` another may open with a qualifier of it."""
    clauses: list[Clause] = []
    found: list[Marker] = []
    set_aside: list[Marker] = []
    asserts = False
    for sentence in sentences_of(text):
        aside = asides(sentence)
        asserts = asserts or not all(aside)
        markers = list(_markers(sentence, opens_text=not (clauses or continues)))
        if mark := sentence.question_mark:
            asked = aside.index(True) if any(aside) else len(aside) - 1
            markers.append(Marker(Stance.HEDGED, mark.start, mark.end, asked, Form.QUESTION))
        for marker in markers:
            placed = evolve(marker, clause=marker.clause + len(clauses))
            (set_aside if aside[marker.clause] else found).append(placed)
        clauses.extend(sentence.clauses)
    if not asserts:
        found, set_aside = set_aside, []
    found.sort(key=lambda marker: marker.start)
    return Reading(text, tuple(clauses), tuple(weigh_refutations(found, clauses)), tuple(set_aside))


def _markers(sentence: Sentence, opens_text: bool) -> Iterator[Marker]:
    words, clauses = sentence.words, sentence.clauses
    offsets = [0, *accumulate(len(word.text) + 1 for word in words)]
    starts = [clause.words[0].start for clause in clauses]

    def marker(stance: Stance, span: tuple[int, int], form: Form = Form.WORD) -> Marker:
        first, last = (words[bisect_right(offsets, at) - 1] for at in (span[0], span[1] - 1))
        clause = max(bisect_right(starts, last.start) - 1, 0)
        return Marker(stance, first.start, last.end, clause, form)

    plain = " ".join(word.text for word in words)
    line = lookalikes.LOOKALIKES.blank(plain)
    found = list(_listed(plain, line, marker))
    yield from found
    if all(each.stance is Stance.SETTLED for each in found):
        yield from (marker(Stance.REPORTED, span) for span in unvouched(line))
    for first, last in qualifying(clauses, opens_text):
        yield Marker(
            Stance.HEDGED, starts[first], clauses[last].words[-1].end, last, Form.QUALIFIER
        )


def _listed(plain: str, line: str, marker: Callable[..., Marker]) -> Iterator[Marker]:
    """Yield the registers' markers. `line` is the `plain` sentence with its lookalikes blanked."""
    yield from (marker(Stance.HEDGED, m.span()) for m in refutation.NOT_REFUTED.each(line))
    line = refutation.NOT_REFUTED.blank(line)

    yield from (marker(Stance.REFUTED, m.span()) for m in refutation.REFUTATION.each(line))
    for noun, verdict in _ABOUT_A_CLAIM:
        named = noun.within(line)
        m = (
            next((m for m in verdict.each(line) if named.end() < m.start()), None)
            if named
            else None
        )
        if m:
            yield marker(Stance.REFUTED, m.span())
    belief = refutation.PAST_BELIEF.within(line)
    if belief and (m := refutation.OVERTURNED.within(line)) and belief.end() < m.start():
        yield marker(Stance.REFUTED, m.span())
    yield from (marker(Stance.DISPUTED, m.span()) for m in disagreement.DISAGREEMENT.each(line))
    unattributed = attribution.ATTRIBUTION.blank(line)
    relayed = (*attribution.ATTRIBUTION.each(line), *hearsay.HEARSAY.each(unattributed))
    attributions = [marker(Stance.REPORTED, m.span()) for m in relayed]
    yield from attributions
    # Reported speech turns "will" into "would", and a changelog tells of old behaviour with it.
    if not (attributions or _OWN_SPEECH.within(plain) or _CHANGELOG.opens(plain)):
        yield from (marker(Stance.HEDGED, m.span()) for m in hedge.FORECAST.each(line))

    # In a note of a change, "if" and "could" describe the behaviour and doubt nothing.
    change = _CHANGELOG.opens(plain) or _NEW_BEHAVIOUR.within(plain)
    describing = _DESCRIBING.within(plain) if change else None
    for m in hedge.HEDGE.each(line):
        if not (describing and m.start() >= describing.start() and _DESCRIBED.opens(m[0])):
            yield marker(Stance.HEDGED, m.span())
    for register in (guess.GUESS, research.SPECULATION):
        yield from (marker(Stance.HEDGED, m.span()) for m in register.each(line))
    for m in hedge.CONDITION.each(line):
        behaviour = change and m.start() > change.start() and m[0] in ("if", "unless")
        yield marker(Stance.SETTLED if behaviour else Stance.HEDGED, m.span(), Form.CONDITION)
    yield from (marker(Stance.SETTLED, m.span(), Form.QUALIFIER) for m in EXCEPTION.each(line))
