"""Reads a text's stance (how sure its words are) by rules, with no model and in linear time."""

from stilltrue.adapters.readers.english.certainty.correction import (
    announces_correction,
    asserted_from,
)
from stilltrue.adapters.readers.english.certainty.scope import read
from stilltrue.adapters.readers.english.certainty.words import vocabulary, words_of
from stilltrue.domain.values import Stance

__all__ = ["announces_correction", "asserted_stance", "first_person", "read_stance"]

_SELF = vocabulary("my me mine myself")
_NUMBERED = vocabulary("phase type class part stage level tier war chapter volume complex grade")


def read_stance(text: str) -> Stance:
    """Return how sure the text is, going by its most doubtful words that bear on a claim."""
    return read(text).stance


def asserted_stance(text: str) -> Stance:
    """Return the stance to store a text with, skipping an opening such as "That's wrong,"."""
    return read_stance(text[asserted_from(text) :])


def first_person(text: str) -> bool:
    """Whether the speaker speaks of themselves alone: "I", "my" or "me", and not "we"."""
    before = ""
    for word in words_of(text):
        if word.text == "i" and before not in _NUMBERED:
            return True
        if word.text in _SELF and before not in ("a", "the"):
            return True
        before = word.text
    return False
