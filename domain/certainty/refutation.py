"""Whether a refutation is plain. Only a plain one may close a memory."""

from bisect import bisect_left
from collections.abc import Sequence

from attrs import evolve

from stilltrue.domain.certainty.clauses import Clause
from stilltrue.domain.certainty.lexicon.parts import ADVERBS, CLAIM
from stilltrue.domain.certainty.marker import Form, Marker
from stilltrue.domain.certainty.words import Phrases, content, vocabulary
from stilltrue.domain.stance import Stance

_WINDOW = 12
_TURN = Phrases("but(?! that the)|however|yet|though|although|until|and (?:later|then|since)")
_NOUN_CLAUSE = Phrases(f"(?:{CLAIM}|myth|misconception|possibility) (?:that|of|about)")
_DEFINITE = vocabulary("the our my his her their its 's earlier original initial old")
_ALSO_VERBS = vocabulary("claim claims report reports note notes estimates guess")
_BEFORE_A_NOUN = _DEFINITE | vocabulary("a all any those these recent early previous false")
_HOW_WIDELY = vocabulary("widely much often commonly oft")
_FORMERLY = vocabulary("once long initially originally previously formerly")
_NOUN = Phrases(
    f"(?:the )?(?:{CLAIM}|claiming|suggesting|saying|myth|possibility|speculation)"
    f"(?: that| of| from)?$"
)
_RELAYING = Phrases("^(?:\\w{1,20} ){0,2}(?:is|was|goes) (?:that|it|the|this|they)|^has it|says")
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
        self._turn = next(
            at
            for at in range(refutation.clause, -1, -1)
            if clauses[at].after in (".", ";")
            or _TURN.opens(clauses[at].line)
            or (at == refutation.clause and clauses[at].link == "which")
        )

    def weakened_by(self, doubt: Marker) -> bool:
        first, end = self._place(doubt)
        lead = [word for word in self._words[max(first - 2, 0) : first] if word not in _HOW_WIDELY]
        before = lead[-1] if lead else ""
        opens = doubt.start == self._clauses[doubt.clause].words[0].start
        if doubt.form is not Form.WORD:
            return doubt.clause >= self._turn - 1
        verb = self._words[first] in _ALSO_VERBS and before not in _BEFORE_A_NOUN and not opens
        names_the_claim = before in _DEFINITE or (_NOUN.opens(self._line(first, end)) and not verb)
        if first >= self._end:
            in_object = names_the_claim or _NOUN_CLAUSE.within(self._line(self._end, first))
            return not (in_object and doubt.clause == self._refutation.clause)
        if doubt.clause < self._turn:  # It bears on what was said before, unless it stands alone.
            rest = self._clauses[doubt.clause].content - content(self._words[first:end])
            alone = not rest or (len(rest) == 1 and self._words[first] in ("according", "per"))
            return alone and doubt.clause == self._turn - 1 and not names_the_claim
        if end > self._first:
            return True
        between = self._line(end, self._first)
        if self._words[end - 1] == "that" and names_the_claim:
            between = ""
        if names_the_claim:
            relayed = self._line(max(first - 3, 0), first).startswith("there ")
            return relayed or self._embedded or bool(_RELAYING.within(between))
        if _VERB_GROUP.opens(f"{between} #".lstrip()):
            return True
        inside_the_claim = _NOUN_CLAUSE.within(self._line(max(first - _WINDOW, 0), first))
        same_clause = doubt.clause == self._refutation.clause
        return not (before in _FORMERLY or (inside_the_claim and same_clause))

    def _place(self, marker: Marker) -> tuple[int, int]:
        return bisect_left(self._starts, marker.start), bisect_left(self._starts, marker.end)

    def _line(self, first: int, end: int) -> str:
        return " ".join(self._words[first : min(end, first + _WINDOW)])
