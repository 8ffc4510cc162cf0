"""Sentences that only say how sure their neighbour is: "I may be wrong", "Rumour has it:"."""

from stilltrue.adapters.readers.english.certainty.asides import TAG
from stilltrue.adapters.readers.english.certainty.lexicon.parts import CLAIM, EVIDENCE
from stilltrue.adapters.readers.english.certainty.marker import Form, Marker
from stilltrue.adapters.readers.english.certainty.scope import Parse, read
from stilltrue.adapters.readers.english.certainty.words import Phrases, content, gap, vocabulary
from stilltrue.domain.values import Stance

LONGEST = 300  # A sentence of more characters than this does more than qualify its neighbour.

# Stems of words that only comment on a claim or on how it is known. A sentence made of these ("I
# may be wrong") has no subject of its own, so it is about its neighbour.
ABOUT_CLAIMS = content(
    vocabulary(
        """wrong mistaken right true false correct accurate case sure certain know knows say tell
        think guess remember misremembering memory recall misread misheard misunderstood mixing up
        confused imagining things thing something way well really totally completely entirely
        honestly actually quite pretty bit little much 100 percent exactly anyway again mind
        course tbh lol btw fwiw hmm idea take please check checked double-check confirm confirmed
        verify verified official officially final stage point moment far part rest detail details
        change noise chance coincidence fluke luck artifact artefact outdated out date off one
        claim result results finding findings figure number numbers data evidence theory story
        information info note warning caveat disclaimer unconfirmed heard hear read somewhere
        going around got get myself mine word whole like seems looks remains hold holds later turned
        following items news reports early days fact"""
    )
)
_POINTS_BACK = Phrases(
    "though|however|but|although|anyway|or|at least|then again|that said|that|this|so|these"
)
_SAYS_SO = Phrases(
    f"(?:that|this) is {gap(2)}(?:what|according to)|(?:says?|said|thinks?) so|so {gap(4)}"
    "(?:says?|said|tells?|told|claims?|hear|heard)|(?:told|tells) (?:me|us)(?: so| that| this)?$",
    f"^(?:at least |that is )?(?:according to|per) {gap(3)}\\S+$|heard (?:it|that|this) from",
)
_OF_THE_EVIDENCE = Phrases(
    f"(?:(?:but|however|though|although) )?(?:the|this|that|these|those|our) {gap(1)}"
    f"(?:{EVIDENCE}|{CLAIM}|gap|difference|effect|improvement|gain|speedup)"
)
_OF_THE_CLAIM = Phrases(
    f"^(?:(?:but|however|update|edit|note) )?(?:(?:this|that)(?: {CLAIM})?|the above"
    "|it(?= turn| prove)) (?:is|was|has|turn(?:ed|s)|proved|later|no longer)",
    "(?:this|that)$",
)
_CHECKING = Phrases("confirm|verify|double-check|true|i think|maybe")
_PROVISO = Phrases("assuming|provided|only if|as long as|unless")
_CORRECTING = Phrases("i|we|you")


def trailing(sentence: str) -> Stance:
    """Return the doubt that a sentence casts on the one before it, as "I may be wrong." does.

    It is `SETTLED` if the sentence casts none.
    """
    if len(sentence) > LONGEST or _introduces(sentence):
        return Stance.SETTLED
    parse = read(sentence, continues=True)
    line = " ".join(clause.line for clause in parse.clauses)
    if parse.stance is Stance.REFUTED:
        # "That was wrong" makes the claim before it disputed, so that it can retire no memory.
        taken_back = _OF_THE_CLAIM.within(line) and not _CORRECTING.opens(line)
        return Stance.DISPUTED if taken_back else Stance.SETTLED
    qualifies = any(
        marker.form is Form.QUALIFIER and marker.clause <= 1 and not _has_own_claim(parse, marker)
        for marker in parse.markers
    )
    if (
        _bare(parse, line)
        or (qualifies and _POINTS_BACK.within(line))
        or (parse.stance.distorting and _OF_THE_EVIDENCE.opens(line))
        or (parse.stance is Stance.DISPUTED and _OF_THE_CLAIM.within(line))
        or (_PROVISO.opens(line) and len(parse.clauses) == 1)
    ):
        return parse.stance
    return Stance.SETTLED


def leading(sentence: str, opens_paragraph: bool) -> Stance:
    """Return the doubt that a sentence casts on the one after it, as "Rumour has it:" does.

    It is `SETTLED` if the sentence casts none.
    """
    if len(sentence) > LONGEST:
        return Stance.SETTLED
    parse = read(sentence)
    line = " ".join(clause.line for clause in parse.clauses)
    if parse.stance in (Stance.DISPUTED, Stance.REFUTED) and not _introduces(sentence):
        return Stance.SETTLED  # It answers something earlier; what follows is the correction.
    if _introduces(sentence):
        lends = _bare(parse, line) or len(_subject(parse)) <= 3
    else:
        lends = _bare(parse, line) and (opens_paragraph or not _POINTS_BACK.within(line))
    if not lends:
        return Stance.SETTLED
    return Stance.DISPUTED if parse.stance is Stance.REFUTED else parse.stance


def _has_own_claim(parse: Parse, qualifier: Marker) -> bool:
    """Whether a qualifier follows a claim in its own sentence, and so belongs to that."""
    opening = parse.clauses[0]
    return opening.words[-1].end <= qualifier.start and bool(opening.content - ABOUT_CLAIMS)


def _introduces(sentence: str) -> bool:
    return sentence.rstrip("*_").endswith(":") or sentence.startswith("#")


def _bare(parse: Parse, line: str) -> bool:
    """Whether the sentence has no subject of its own, or none but who said or doubts it."""
    subject = _subject(parse)
    if any(marker.form is Form.QUESTION for marker in parse.markers):
        return bool(TAG.opens(line) or (not subject and _CHECKING.within(line)))
    if _SAYS_SO.within(line):
        return len(subject) <= 4
    return len(subject) <= (2 if parse.stance is Stance.DISPUTED else 0)


def _subject(parse: Parse) -> frozenset[str]:
    marked = [each for each in parse.markers if each.form is not Form.QUALIFIER]
    unmarked = (
        word.text
        for clause in parse.clauses
        for word in clause.words
        if not any(marker.start <= word.start < marker.end for marker in marked)
    )
    return content(unmarked) - ABOUT_CLAIMS
