"""Finds text that a document still contains but has taken back: struck out or corrected."""

import re
from collections.abc import Iterable

from stilltrue.adapters.readers.english.certainty.correction import (
    announces_correction,
    asserted_from,
)
from stilltrue.adapters.readers.english.certainty.neighbours import LONGEST
from stilltrue.adapters.readers.english.certainty.words import content
from stilltrue.adapters.readers.english.verbs import form_of
from stilltrue.domain.values import Span

# Each alternative gives up at its own next opening mark. Otherwise a text with many marks that are
# never closed would be searched to its end from every one of them.
_STRUCK = re.compile(
    r"(?<!`)(?P<code>`++)(?:[^`]|(?!(?P=code))`)*+(?P=code)"
    r"|<!--(?:(?!<!--|-->).)*+-->"
    r"|(?<!~)~~(?![~\s])(?:(?!~~|\n\s*\n).)++~~(?!~)"
    r"|<(?P<tag>del|s|strike)(?:\s[^<>]*+)?>(?:(?!</?(?P=tag)\b).)*+</(?P=tag)>",
    re.DOTALL | re.IGNORECASE,
)
_VOID = re.compile(
    r"(?:(?:this|that|these|it|is|are|now|all) )*"
    r"(?P<word>obsolete|outdated|out of date|superseded|retracted|incorrect|not true"
    r"|no longer (?:true|valid|accurate|correct|current|applies|applicable|the case))"
    r"(?: (?:notes?|information|info|facts|content|sections?|now|any ?more|(?:since|as of) .+))?"
)
_LABELS = re.compile(r"[:()\[\]|—–]| - ")
_AMENDS = re.compile(r"\W*(?:update|edit)(?:d|ed)?\b[^:.]{0,30}:", re.IGNORECASE)
_ADMITS = re.compile(
    r"\b(?:correct\w*|erratum|retraction|wrong|incorrect|false|untrue|mistake\w*|typo|misspoke"
    r"|outdated|out of date|no longer|not (?:\w+ )?(?:true|right|accurate|the case)"
    r"|scratch|strike|disregard|ignore)\b",
    re.IGNORECASE,
)
_POINTS_BACK = ("it", "they", "that", "this", "these", "those")


def struck(text: str) -> list[Span]:
    """Where a text is struck through or commented out. In code, those marks are only text."""
    return [found.span() for found in _STRUCK.finditer(text) if not found["code"]]


def voiding(labels: Iterable[str], sentence: str) -> list[str]:
    """The labels that call a sentence no longer true: its headings, or its own "Outdated: ...".

    A heading doesn't count if the sentence uses the same word, since a sentence about obsolete
    parts may well stand under the heading "Obsolete".
    """
    found = []
    pieces = [piece for piece in _LABELS.split(sentence[:LONGEST]) if _words(piece)]
    if len(pieces) > 1 and _void(pieces[0]):
        found.append(pieces[0].strip())
    for label in labels:
        words = filter(None, map(_void, _LABELS.split(label)))
        if any(word not in sentence.lower() for word in words):
            found.append(label)
    return found


def takes_back(following: str, sentence: str, *, adjoins: bool) -> bool:
    """Whether `following` corrects the `sentence` before it, as "Correction: it is 40" does.

    `adjoins` says whether the two are in the same paragraph.
    """
    if len(following) > LONGEST:
        return False
    amends = _AMENDS.match(following)
    following = following[amends.end() :] if amends else following
    if _void(following):
        return adjoins
    if not (amends or announces_correction(following)):
        return False
    start, said = asserted_from(following), _words(sentence)
    opening, instead = (following[:start], _words(following[start:]))
    if not start and not amends:
        # "We sold it. That was a mistake." regrets the sale, and doesn't deny it.
        regrets = "mistake" in instead and any(form_of(word) == "past" for word in said)
        return adjoins and bool(_ADMITS.search(following)) and not regrets
    points_back = any(word in _POINTS_BACK or word.isdigit() for word in instead[:1])
    same_subject = bool(_subject(instead)) and _subject(instead) == _subject(said)
    if _ADMITS.search(opening):
        return points_back or same_subject
    old, new = ({word for word in words if word.isdigit()} for words in (said, instead))
    in_common = bool(content(said) & content(instead))
    return (points_back or same_subject) and in_common and bool(old and new and not old & new)


def _void(piece: str) -> str | None:
    """Return the word such as "obsolete" if `piece` says nothing else, as in "This is obsolete"."""
    found = _VOID.fullmatch(" ".join(_words(piece))) if len(piece) <= LONGEST else None
    return found["word"] if found else None


def _subject(words: list[str]) -> str | None:
    return next((word for word in words if content([word])), None)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())
