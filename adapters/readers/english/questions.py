"""Reads the question that an assistant put to the user: what sort it is, and what it is about."""

import re

from stilltrue.adapters.readers.english.certainty.words import vocabulary
from stilltrue.adapters.readers.english.quoted import not_own
from stilltrue.adapters.readers.english.sentences import split_sentences
from stilltrue.application.ports.language import Asks
from stilltrue.domain.values import blanked

_NEAR_THE_END = 600
_QUOTED = re.compile(r'"[^"\n]{1,200}"|“[^”\n]{1,200}”')
_PREFACE = r"(?:[^?]*(?:[,:;.!—–]| -) +)?\W*(?:(?:and|so|but) )?"
_AUXILIARY = r"(?:am|is|are|was|were|do|does|did|have|has|had|will|would|can|could|should)"
_YES_OR_NO = re.compile(rf"(?i){_PREFACE}(?:{_AUXILIARY}|(?:you )?still)\b[^.]*\?|.*\bright\?")
_OPEN = re.compile(r"(?i)(?:^|[,:;—–] *)\W*(?:wh(?:at|o|ere|en|ich|y)|how)\b|\bor\b")
_NEGATION = re.compile(r"(?i)n['’]t\b|\b(?:not|never|no|without)\b")
_OFFER = re.compile(
    r"(?i)\b(?:(?:shall|should|can|could|may) (?:i|we)|would you (?:like|prefer)|want me to"
    r"|(?:do )?you want|would (?:it|that) help)\b(?! (?:just )?(?:check|confirm|ask))"
)
_FORGETTING = re.compile(
    r"(?i)\bbe forgotten\?|\bwhich should be:"
    r"|\b(?:i|me to) (?:go ahead and )?forget\b|\b(?:delete|erase|remove)\b.*\bmemory\b"
)
_CHECKS_UP = re.compile(r"(?i)\b(?:still|chang\w+|true|right|correct|accurate|the case)\b")
_POINTS_BACK = re.compile(
    rf"(?i){_PREFACE}(?:(?:is|has|does|are|do) (?:that|this|it|anything|you)\b ?)?(?:still ?)?"
    r"(?:so|true|the case|right|correct|accurate|current|changed|hold|apply|there)?\?"
)
_STILL_SO = r"is (?:that|this|it) still (?:so|true|the case|right|correct|accurate)"
_AS_YOU = {"i": "you", "me": "you", "my": "your", "we": "you", "us": "you", "our": "your"}
_HELPING = vocabulary("am m is s are re do does")
"""The words that a question adds to a statement, or moves: "you live" is "do you live"."""


def check_up(message: str, sentences_back: int) -> str:
    """A message's last question, if it asks whether something holds or should be forgotten.

    Unlike any other, such a question needs what it quotes. If it only points back, as "Is that
    still so?" does, it comes with the sentence before it.
    """
    message = message.replace("**", "")
    hidden = _without_quotations(message)
    own = blanked(hidden, not_own(hidden))
    spans = split_sentences(own)[-sentences_back - 1 :]
    asking = [number for number, (_, end) in enumerate(spans) if own[end - 1] == "?"]
    if not asking or asking[-1] < len(spans) - sentences_back:
        return ""
    start, end = spans[asking[-1]]
    question = own[start:end]
    if not (_CHECKS_UP.search(question) or _FORGETTING.search(question)):
        return ""
    if asking[-1] and _POINTS_BACK.fullmatch(question):
        before = spans[asking[-1] - 1][0]
        start = before if own[before:end] == hidden[before:end] else start
    return message[start:end] if own[start:end] == hidden[start:end] else ""


def asks_several(message: str) -> bool:
    """Whether a message has more than one question near its end, so that "yes" may mean either."""
    hidden = _without_quotations(message[-_NEAR_THE_END:])
    return len(re.findall(r"\?+(?![\w?.=])", blanked(hidden, not_own(hidden)))) > 1


def asks(question: str) -> Asks:
    """What sort of answer a question wants."""
    hidden = _without_quotations(question)
    last = hidden[slice(*split_sentences(hidden)[-1])]
    negative = _NEGATION.search(last)
    if _FORGETTING.search(last):
        return Asks.OFFER if negative or re.search(r"(?i)\bkeep\b", last) else Asks.FORGET
    if _OFFER.search(last):
        return Asks.OFFER
    # "No" to "Don't you live there?" can mean either.
    polar = _YES_OR_NO.fullmatch(last) and not (negative or _OPEN.search(last))
    return Asks.YES_OR_NO if polar else Asks.OPEN


def asks_if_still_so(question: str, memory: str, ours: str) -> bool:
    """Whether a question is `ours`, or plainly asks the same of this memory."""
    asked = re.sub(rf"{_STILL_SO}$", "is that still so", " ".join(_words(question)))
    if f" {asked}".endswith(" " + " ".join(_words(ours))):
        return True
    if _NEGATION.search(memory) or not re.match(rf"(?i){_AUXILIARY}\b.*\bstill\b", question):
        return False
    stated = [_AS_YOU.get(word, word) for word in _words(memory)]
    return _gist(_words(question)) == _gist(stated)


def quotations(question: str) -> list[str]:
    """What a question quotes, in order."""
    return [each[1:-1] for each in _QUOTED.findall(question)]


def _without_quotations(text: str) -> str:
    """The text with as many letters in place of each short quotation, so that none splits it."""

    def hide(found: re.Match[str]) -> str:
        ends_a_sentence = found[0][-2] == "." and re.match(r" [A-Z]", text[found.end() :][:2])
        return "X" * (len(found[0]) - 1) + ("." if ends_a_sentence else "X")

    return _QUOTED.sub(hide, text)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _gist(words: list[str]) -> list[str]:
    return [word for word in words if word not in _HELPING and word != "still"]
