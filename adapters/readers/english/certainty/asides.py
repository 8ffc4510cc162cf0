"""Clauses that assert nothing: requests, questions, advice and courtesies."""

from stilltrue.adapters.readers.english.certainty.clauses import Sentence
from stilltrue.adapters.readers.english.certainty.lexicon.parts import FINITE
from stilltrue.adapters.readers.english.certainty.words import Phrases, gap

_LEAD = "(?:(?:and|so|but|also|now|anyway|oh|btw) )?"
_ASKING = Phrases(
    f"{_LEAD}(?:can|could|would|will|should|shall|may|do|does|did|is|are|was|were|have|has|what"
    "|where|when|which|who|why|how|any|anyone|anything|got|know|want|best)",
    f"{gap(3)}(?:thoughts|ideas?|suggestions?|tips?|advice|recommendations?|recs)",
)
_COURTESY = Phrases(
    f"{_LEAD}(?:(?:can|could|would|will) (?:you|someone|anyone)|(?:can|could|may) i|please)",
    f"{_LEAD}(?:let (?:me|us) know|feel free|tell me|remind me|ping me|call me|help me|shout)",
    f"{_LEAD}(?:(?:maybe|perhaps) (?:we|you) (?:can|could|should)|you (?:may|might|could|should)"
    " (?:also )?(?:want|wish|like|need|try|prefer|have to))",
    f"{_LEAD}(?:i )?(?:(?:was |am )?wondering|wonder) (?:if you|whether you|what|where|how|which)",
    f"{_LEAD}(?:i )?(?:hope|hoping) (?:you|that helps|this helps|that is ok|all is)",
    f"{_LEAD}(?:i )?(?:thought|figured) (?:you|i would)|{_LEAD}(?:i|we) could (?:use|do with)",
    f"{_LEAD}if (?:you|anyone|anybody|someone) (?:\\w{{1,20}} )?(?:needs?|wants?|like|wish|prefer"
    "|asks?|mind|could|curious|interested|wondering|looking|have (?:any|questions|time|a))",
    f"{_LEAD}if (?:that|this|it) (?:helps|matters|makes)|in case|sorry if|apologies if",
)
_ADVICE = Phrases(
    f"{_LEAD}(?:use|see|try|pass|set|call|install|upgrade|pin|switch|run|contact|ask|email|check"
    "|update|migrate|keep|send|suggest|recommend) "
    "(?!(?:is|was|are|were|of|has|may|might|could) )\\S+"
)
_ASSERTING = Phrases(
    "(?:(?:and|so|as|where) )?(?:i|we|my|our|it|he|she|they|the)|but|though|although|because|since",
    "now that|maybe|probably|not sure|apparently",
)
TAG = Phrases(
    "(?:or )?(?:right|correct|no|yes|yeah|really|maybe|(?:is|was) (?:that|this) (?:right|correct"
    "|true|so)|am i (?:right|wrong)|(?:is|are|was|were|do|does|did|has|have|will|can) (?:not )?"
    "(?:it|they|he|she|we|i|there)(?: not)?)$"
)
# Words that show a request to carry a claim: "can you confirm", "please note that it may close".
_CARRYING = Phrases(
    "confirm|verify|double-check|is it true|fyi",
    f"(?:tell|remind|remember|note|aware|advised|mind|know|warn|record|save|hear|heard) {gap(1)}"
    "(?:that|the|i|we|it|my|our)(?<!know if the)(?<!know when the)(?<!know if it)(?<!know if i)",
)


# A bare noun phrase that asks for ideas: "Easy shrubs?".
_TOPIC = Phrases(
    f"{_LEAD}(?:(?!(?:{FINITE}|the|on|in|at|to|by|for|from|no|not|now|only|still|maybe|just) )"
    "[a-z][a-z-]{1,20}(?<!ed)(?<![^s]s) ){1,3}[a-z-]{2,20}[^su ]s(?<!days)$",
)


def asides(sentence: Sentence) -> list[bool]:
    """Say of each clause whether it is an aside, such as a request, a question or a courtesy.

    An aside claims nothing, so the "could" of "could you help?" casts no doubt.
    """
    found: list[bool] = []
    for at, clause in enumerate(sentence.clauses):
        line = clause.line
        asked = sentence.question_mark and (_ASKING.opens(line) or (not at and _TOPIC.opens(line)))
        if TAG.opens(line) or _CARRYING.within(line):
            found.append(False)
        elif asked or _COURTESY.opens(line) or (at and clause.after and _ADVICE.opens(line)):
            found.append(True)
        else:
            runs_on = clause.link or line.startswith("or ") or len(clause.words) <= 2
            found.append(bool(at and found[-1] and runs_on and not _ASSERTING.opens(line)))
    return found
