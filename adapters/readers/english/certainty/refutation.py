"""Whether a refutation is free of doubt. Only then may it retire a memory."""

from bisect import bisect_left
from collections.abc import Sequence

from attrs import evolve

from stilltrue.adapters.readers.english.certainty.clauses import Clause
from stilltrue.adapters.readers.english.certainty.lexicon.parts import ADVERBS, CLAIM
from stilltrue.adapters.readers.english.certainty.marker import Form, Marker
from stilltrue.adapters.readers.english.certainty.words import Phrases, content, vocabulary
from stilltrue.domain.values import Stance

_WINDOW = 12
_TURN = Phrases("but(?! that the)|however|yet|though|although|until|and (?:later|then|since)")
_NOUN_CLAUSE = Phrases(f"(?:{CLAIM}|myth|misconception|possibility) (?:that|of|about)")
_DEFINITE = vocabulary("the our my his her their its 's earlier original initial old")
_ALSO_VERBS = vocabulary("claim claims report reports note notes estimates guess")
_BEFORE_A_NOUN = _DEFINITE | vocabulary("a all any those these recent early previous false")
_HOW_WIDELY = vocabulary("widely much often commonly oft")
_FORMERLY = vocabulary("once long initially originally previously formerly")
_NOUN = Phrases(f"(?:the )?(?:{CLAIM}|myth|possibility|speculation)(?: that| of| from)?$")
_RELAYING = Phrases("^(?:\\w{1,20} ){0,2}(?:is|was|goes) (?:that|it|the|this|they)|^has it|says")
_PUBLICATION = Phrases("paper|study|article")
_POINTS_BACK = Phrases(f"this|that|which|it|they|he|she|otherwise|(?:the|these) {CLAIM}")
_MAIN_VERB = Phrases("is|are|was|were|has|have|comes?|came|keeps?|spread|remains?")
_VERB_GROUP = Phrases(
    f"(?:{ADVERBS}(?:to|be|have|has|had|been|is|are|was|were|well|not|turn|out) ){{0,6}}{ADVERBS}#"
)


def weigh_refutations(markers: list[Marker], clauses: Sequence[Clause]) -> list[Marker]:
    """Make a dispute of a refutation that is itself hedged, disputed or second-hand.

    Doubt about the refuted claim doesn't count: "Sam said it leaks, but that was disproved".
    """
    refutations = [marker for marker in markers if marker.stance is Stance.REFUTED]
    doubts = [each for each in markers if each.stance not in (Stance.SETTLED, Stance.REFUTED)]
    for refutation in {*refutations[:1], *refutations[-1:]}:
        if any(map(_Surroundings(refutation, clauses).weakened_by, doubts)):
            return [
                evolve(each, stance=Stance.DISPUTED) if each.stance is Stance.REFUTED else each
                for each in markers
            ]
    return markers


class _Surroundings:
    """The words around one refutation, by their index in the text."""

    def __init__(self, refutation: Marker, clauses: Sequence[Clause]) -> None:
        self._refutation, self._clauses = refutation, clauses
        self._words = [word.text for clause in clauses for word in clause.words]
        self._starts = [word.start for clause in clauses for word in clause.words]
        self._first, self._end = self._place(refutation)
        # In "the rumour that it was refuted is spreading", the main verb is still to come.
        rest = [
            word.text for word in clauses[refutation.clause].words if word.start > refutation.end
        ]
        self._embedded = bool(_MAIN_VERB.opens(" ".join(rest[:_WINDOW])))
        own = clauses[refutation.clause]
        self._points_back = bool(_POINTS_BACK.within(own.line)) or own.content <= content(
            self._words[self._first : self._end]
        )
        self._turn = next(
            at
            for at in range(refutation.clause, -1, -1)
            if clauses[at].after in (".", ";")
            or _TURN.opens(clauses[at].line)
            or (at == refutation.clause and clauses[at].link == "which")
        )

    def weakened_by(self, doubt: Marker) -> bool:
        if doubt.form is Form.QUALIFIER and self._clauses[doubt.clause].after == ";":
            return False  # It gives the grounds: "That was refuted; the gain was noise".
        if doubt.form is not Form.WORD:
            return True
        first, end = self._place(doubt)
        same_clause = doubt.clause == self._refutation.clause
        noun = self._names_the_claim(doubt)
        if first >= self._end:
            # A later doubt weakens it, unless it is inside the claim: "We refuted the idea that it
            # may leak."
            return not (same_clause and (noun or _NOUN_CLAUSE.within(self._line(self._end, first))))
        if doubt.clause < self._turn:
            return not self._overturns(doubt, noun)
        if end > self._first:
            return True
        if noun:
            return self._relayed_by(doubt)
        if self._in_verb_group(end):
            return True  # The doubt is about the refuting itself: "It may have been refuted."
        inside_the_claim = _NOUN_CLAUSE.within(self._line(max(first - _WINDOW, 0), first))
        return not (self._before(first) in _FORMERLY or (inside_the_claim and same_clause))

    def _names_the_claim(self, doubt: Marker) -> bool:
        """Whether `doubt` only says which claim is meant: "the rumour", "the suspected cause"."""
        first, end = self._place(doubt)
        word, before = self._words[first], self._before(first)
        if word.endswith("ing"):
            return bool(_PUBLICATION.opens(before))
        opens = doubt.start == self._clauses[doubt.clause].words[0].start
        if word in _ALSO_VERBS and before not in _BEFORE_A_NOUN and not opens:
            return False
        return bool(_NOUN.opens(self._line(first, end))) or (
            before in _DEFINITE and end == first + 1
        )

    def _overturns(self, doubt: Marker, noun: bool) -> bool:
        """Whether the refutation is of what an earlier clause doubted or relayed."""
        first, end = self._place(doubt)
        theirs, ours = self._clauses[doubt.clause], self._clauses[self._refutation.clause]
        source = 2 if self._words[first] in ("according", "per") else 0
        if len(theirs.words) <= end - first + source and not noun:
            # A clause that is only a doubt has no claim to refute: "I may be wrong, but ...".
            return False
        return self._points_back or not ours.content.isdisjoint(theirs.content)

    def _relayed_by(self, noun: Marker) -> bool:
        """Whether the refutation is what a rumour says, and not what is said of the rumour."""
        first, end = self._place(noun)
        is_a_label = len(self._clauses[noun.clause].words) == 1  # As in "Rumour: ...".
        if is_a_label or self._embedded:
            return True
        if "there" in self._words[max(first - 3, 0) : first]:
            return True
        if self._words[end - 1] == "that":
            return self._words[end - 2] == "is"
        if self._words[end] in ("is", "was"):
            new_subject = self._words[self._first] in ("it", "that", "this", "they")
            return new_subject or not self._in_verb_group(end)
        return bool(_RELAYING.within(self._line(end, self._first)))

    def _in_verb_group(self, end: int) -> bool:
        return bool(_VERB_GROUP.opens(f"{self._line(end, self._first)} #".lstrip()))

    def _before(self, first: int) -> str:
        lead = [word for word in self._words[max(first - 2, 0) : first] if word not in _HOW_WIDELY]
        return lead[-1] if lead else ""

    def _place(self, marker: Marker) -> tuple[int, int]:
        return bisect_left(self._starts, marker.start), bisect_left(self._starts, marker.end)

    def _line(self, first: int, end: int) -> str:
        return " ".join(self._words[first : min(end, first + _WINDOW)])
