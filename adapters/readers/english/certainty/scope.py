"""Finds a text's markers (words such as "maybe") and keeps those that bear on what it asserts."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import accumulate

from attrs import evolve, frozen

from stilltrue.adapters.readers.english.certainty.asides import asides
from stilltrue.adapters.readers.english.certainty.behaviour import (
    describes,
    states_a_rule,
    tells_of_a_change,
)
from stilltrue.adapters.readers.english.certainty.clauses import Clause, Sentence, sentences_of
from stilltrue.adapters.readers.english.certainty.complements import unvouched
from stilltrue.adapters.readers.english.certainty.lexicon import (
    disagreement,
    hearsay,
    hedge,
    lookalikes,
    refutation,
)
from stilltrue.adapters.readers.english.certainty.marker import Form, Marker
from stilltrue.adapters.readers.english.certainty.qualifiers import EXCEPTION, qualifying
from stilltrue.adapters.readers.english.certainty.refutation import weigh_refutations
from stilltrue.adapters.readers.english.certainty.words import Phrases
from stilltrue.domain.values import Stance


@frozen
class Parse:
    """A text with its clauses, and the markers that bear on what it asserts."""

    text: str
    clauses: tuple[Clause, ...]
    markers: tuple[Marker, ...]
    set_aside: tuple[Marker, ...]  # Markers in requests and questions. They don't affect `stance`.

    @property
    def stance(self) -> Stance:
        return reduce(Stance.at_least, (each.stance for each in self.markers), Stance.SETTLED)

    @property
    def content(self) -> frozenset[str]:
        return frozenset().union(*(clause.content for clause in self.clauses))

    def wording(self, marker: Marker) -> str:
        return " ".join(self.text[marker.start : marker.end].split())


_OWN_SPEECH = Phrases("said|told|decided|agreed|knew|promised|confirmed|asked")
_NAMING = re.compile(r"\b(?:us(?:e[sd]?|ing)|with|from|called|named|the|on|at|of|added)\s+$")
_ABOUT_A_CLAIM = (
    (refutation.CLAIM_NOUN, refutation.FAILED),
    (refutation.THEORY_NOUN, refutation.GIVEN_UP),
)


def read(text: str, continues: bool = False) -> Parse:
    """Split a text into clauses, and find its markers of doubt, hearsay, dispute and refutation.

    With `continues`, the text follows another, so an opening "But only on Linux" limits that one.
    """
    clauses: list[Clause] = []
    found: list[Marker] = []
    set_aside: list[Marker] = []
    asserts = False
    for sentence in sentences_of(text):
        aside = asides(sentence)
        asserts = asserts or not all(aside)
        opens_text = not (clauses or continues)
        markers = [each for each in _markers(sentence, opens_text) if not _is_a_name(each, text)]
        if mark := sentence.question_mark:
            asked = aside.index(True) if any(aside) else len(aside) - 1
            markers.append(Marker(Stance.HEDGED, mark.start, mark.end, asked, Form.QUESTION))
        for marker in markers:
            placed = evolve(marker, clause=marker.clause + len(clauses))
            if aside[marker.clause]:
                set_aside.append(placed)
            else:
                found.append(placed)
        clauses.extend(sentence.clauses)
    if not asserts:  # The whole text is a question or a request, which must not read as settled.
        found, set_aside = set_aside, []
    found.sort(key=lambda marker: marker.start)
    return Parse(text, tuple(clauses), tuple(weigh_refutations(found, clauses)), tuple(set_aside))


def _is_a_name(marker: Marker, text: str) -> bool:
    """Whether the marker is really a capitalised name, as in "We use Maybe"."""
    word = text[marker.start : marker.end]
    named = word.isalpha() and word.istitle()
    return named and bool(_NAMING.search(text, max(marker.start - 20, 0), marker.start))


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
    if all(each.stance is Stance.SETTLED for each in found) and not tells_of_a_change(plain):
        yield from (marker(Stance.REPORTED, span) for span in unvouched(line))
    for first, last in qualifying(clauses, opens_text):
        yield Marker(
            Stance.HEDGED, starts[first], clauses[last].words[-1].end, last, Form.QUALIFIER
        )


def _listed(plain: str, line: str, marker: Callable[..., Marker]) -> Iterator[Marker]:
    """Yield the markers that the lists in `lexicon` find in one sentence.

    `line` is the `plain` sentence with `LOOKALIKES` blanked out. `marker` makes each `Marker`.
    """
    yield from (marker(Stance.HEDGED, m.span()) for m in refutation.NOT_REFUTED.each(line))
    line = refutation.NOT_REFUTED.blank(line)

    yield from (marker(Stance.REFUTED, m.span()) for m in refutation.REFUTATION.each(line))
    for noun, verdict in _ABOUT_A_CLAIM:
        named = noun.within(line)
        if named and (m := next((m for m in verdict.each(line) if named.end() < m.start()), None)):
            yield marker(Stance.REFUTED, m.span())
    named, m = refutation.CLAIM_NOUN.within(line), refutation.LAPSED.within(line)
    if named and m and named.end() < m.start() and " , " not in line[named.end() : m.start()]:
        yield marker(Stance.REFUTED, m.span())
    belief = refutation.PAST_BELIEF.within(line)
    if belief and (m := refutation.OVERTURNED.within(line)) and belief.end() < m.start():
        yield marker(Stance.REFUTED, m.span())
    yield from (marker(Stance.DISPUTED, m.span()) for m in disagreement.DISAGREEMENT.each(line))
    attributions = [marker(Stance.REPORTED, m.span()) for m in hearsay.HEARSAY.each(line)]
    yield from attributions
    # "Would" is no hedge in reported speech ("I said it would") or a changelog ("it would hang").
    if not (attributions or _OWN_SPEECH.within(plain) or tells_of_a_change(plain)):
        yield from (marker(Stance.HEDGED, m.span()) for m in hedge.FORECAST.each(line))
    described = describes(plain)
    for m in hedge.HEDGE.each(line):
        if not described(m):
            yield marker(Stance.HEDGED, m.span())
    conditions = list(hedge.CONDITION.each(line))
    rule = bool(conditions) and states_a_rule(plain, conditions[0].start())
    for m in conditions:
        behaviour = rule and m[0] in ("if", "unless", "depending on")
        yield marker(Stance.SETTLED if behaviour else Stance.HEDGED, m.span(), Form.CONDITION)
    yield from (marker(Stance.SETTLED, m.span(), Form.QUALIFIER) for m in EXCEPTION.each(line))
