"""Reads the "yes", the "no" or the choice that a turn opens with. Other words are no answer."""

import re
from collections.abc import Sequence

from stilltrue.adapters.readers.english.questions import quotations
from stilltrue.adapters.readers.english.search_terms import search_terms
from stilltrue.adapters.readers.english.sentences import split_sentences
from stilltrue.application.ports.language import Choice, ShortAnswer
from stilltrue.domain.values import Span

_LONGEST = 400
_FILLER = r"\W*(?:(?:oh|ah|um+|hm+|well|actually|sadly|unfortunately|sorry|haha)\b\W+)*"
_SUBJECT = r"(?:i|we|he|she|it|they|that)"
_VERB = r"(?:am|is|are|was|were|do|does|did|have|has)"
_YES = r"(?:yes|yeah|yea|yep|yup|aye)"
_NO = r"(?:no|nope|nah)"
_AGREES = (
    rf"(?:{_YES}|correct|right|true|sure|absolutely|definitely|indeed|of course|very much so"
    rf"|(?:that|it)(?:'s| is) (?:still )?(?:right|correct|true|so|the case)"
    rf"|{_SUBJECT} (?:still )?{_VERB}|still (?:{_VERB}|true|so|the case))"
)
_DENIES = (
    rf"(?:{_NO}|(?:not any ?more|no longer|not at all|(?:absolutely|definitely|of course) not)"
    rf"|{_SUBJECT}(?:(?: {_VERB}|'m|'s|'re) not| {_VERB}n'?t)(?: any ?more)?)"
)
_BARE_YES = re.compile(
    rf"(?i){_FILLER}(?!yeah,? right){_AGREES}(?:\W+(?:{_AGREES}|thanks))*[.!\s]*"
)
_BARE_NO = re.compile(rf"(?i){_FILLER}{_DENIES}(?:\W+(?:{_DENIES}|sorry))*[.!\s]*")
_UNSURE = re.compile(
    rf"(?i){_FILLER}(?:(?:i'?m |i am )?not (?:really )?sure|(?:i have )?no (?:idea|clue)|dunno"
    r"|(?:i )?(?:don'?t|do not) know|maybe|perhaps|possibly|probably(?: not)?|(?:sort|kind) of"
    r"|i (?:don'?t )?(?:think|guess) (?:so|not)|yes and no|yeah,? right|no,? thank(?:s| you)"
    rf"|(?:{_YES}|{_NO})\?)(?: yet)?\W*"
)
# A "no" that runs on into a noun, as in "no change" and "no problem", is no denial.
_LEAD = re.compile(
    rf"(?i){_FILLER}(?:(?P<yes>{_YES})\b|{_NO}(?=\s*[,;:—–-]| {_SUBJECT}\b)|not any ?more\b)"
)
_NAME_OR_NUMBER = r"(?!I\b)(?:[A-Z]\w+|[$£€]?\d[\w:.,]*\w|\d)"
_NEW_VALUE = re.compile(
    rf"\W+(?:(?:it's|in|at) )?({_NAME_OR_NUMBER}(?: {_NAME_OR_NUMBER}){{0,2}})(?: now)?[.!]?"
)
_NO_AND_MORE = re.compile(rf"(?i)({_FILLER}no\.)\s+(?=[^\W\d])")
"""The sentence splitter takes "No." for an abbreviation, as in "No. 5", and goes on past it."""
_THANKS = re.compile(r"(?i)\W*(?:thanks?(?: you)?|cheers)\W*")
_TAKES_BACK = re.compile(r"(?i)\b(?:wait|actually|kidding|joking|i mean|or|but)\b")

_GO_AHEAD = re.compile(
    rf"(?i)\b(?:{_YES}|ok(?:ay)?|sure|correct|please|thanks|go ahead|do it|do|just|only|the|ones?"
    r"|forget|delete|remove|erase|it|that|them|of|about|my|i meant?)\b"
)
_CONSENTS = re.compile(
    rf"(?i)\b(?:{_YES}|ok(?:ay)?|sure|correct|go ahead|do it|please do|forget)\b"
)
_SPARES = re.compile(
    r"(?i)n't\b|\?|\b(?:no|nope|not|neither|none|keep|leave|except|but|other|is|are|was|still)\b"
)
_PLACES = {"first": 0, "1st": 0, "former": 0, "second": 1, "2nd": 1, "third": 2, "3rd": 2}
_OF_THE_ASKING = frozenset(
    search_terms(
        "nothing yet should shall want like forget forgotten delete erase remove memory go ahead "
        "said told mentioned sure confirm check"
    )
)


def short_answer(turn: str) -> ShortAnswer | None:
    """The "yes", "no" or "not sure" that a turn opens with, if it does."""
    span, said, alone = _opening(turn)
    for yes, wording in ((None, _UNSURE), (True, _BARE_YES), (False, _BARE_NO)):
        if wording.fullmatch(said):
            return ShortAnswer(span, yes, bare=True, alone=alone, lead_end=span[1])
    if not (lead := _LEAD.match(said)):
        return None
    value = None if lead["yes"] else _NEW_VALUE.fullmatch(said, lead.end())
    return ShortAnswer(
        span,
        bool(lead["yes"]),
        bare=False,
        alone=alone,
        lead_end=span[0] + lead.end(),
        value=value[1] if value else "",
    )


def choice_to_forget(question: str, turn: str, memories: Sequence[str]) -> Choice | None:
    """Which of these memories a turn agrees to have forgotten, if it surely does."""
    span, said, alone = _opening(turn)
    offered = _offered(question, memories)
    if not (offered and alone and said) or _SPARES.search(said):
        return None
    rest = " ".join(re.findall(r"\w+", _GO_AHEAD.sub(" ", said).casefold()))
    terms, listed = set(search_terms(rest)), bool(quotations(question))
    if not rest:
        chosen = offered if len(offered) == 1 and _CONSENTS.search(said) else []
    elif listed and (rest == "all" or (rest == "both" and len(offered) == 2)):
        return Choice(span, tuple(offered))
    elif listed and rest in ("last", "latter"):
        chosen = offered[-1:]
    elif listed and rest in _PLACES:
        chosen = offered[_PLACES[rest] :][:1]
    else:
        chosen = [x for x in offered if terms and terms <= set(search_terms(memories[x]))]
    return Choice(span, tuple(chosen)) if len(chosen) == 1 else None


def _offered(question: str, memories: Sequence[str]) -> list[int]:
    """The memories that a question offers to forget, in its order, unless it names another."""
    if quoted := quotations(question):
        found = [[n for n, x in enumerate(memories) if _is_quoted(x, each)] for each in quoted]
        return [one for (one,) in found] if all(len(each) == 1 for each in found) else []
    named = set(search_terms(question)) - _OF_THE_ASKING
    if len(memories) == 1:
        return [0] if named <= set(search_terms(memories[0])) else []
    if re.search(r"(?i)\b(?:which|or)\b", question):
        return list(range(len(memories)))
    return [n for n, each in enumerate(memories) if named and named <= set(search_terms(each))]


def _is_quoted(memory: str, quotation: str) -> bool:
    whole, part = ("".join(re.findall(r"\w+", x.casefold())) for x in (memory, quotation))
    return bool(part) and (whole.startswith(part) if quotation.endswith("...") else whole == part)


def _opening(turn: str) -> tuple[Span, str, bool]:
    """A turn's first sentence, its words, and whether nothing after it could take it back."""
    first, *others = split_sentences(turn) or [(0, 0)]
    no = _NO_AND_MORE.match(turn, *first)
    if no and not _TAKES_BACK.match(turn, no.end()):  # A "no" that is taken back is no answer.
        first, others = (first[0], no.end(1)), [(no.end(), first[1]), *others]
    said = turn[slice(*first)].replace("’", "'") if first[1] - first[0] <= _LONGEST else ""
    rest = (turn[slice(*span)] for span in others)
    harmless = (
        _THANKS.fullmatch(x) or (x.endswith("?") and not _TAKES_BACK.search(x)) for x in rest
    )
    return first, said, all(harmless)
