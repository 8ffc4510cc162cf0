"""The terms by which recall matches a question with a memory: the stems of their words."""

import re
from functools import lru_cache
from unicodedata import normalize

from stilltrue.adapters.readers.english.certainty.words import vocabulary
from stilltrue.application.scripts import MARKS, character_pairs, lone_characters, spaced_only

LONGEST_STEM = 6
"""Stems are cut to this length, so that "allergy" finds "allergic" and other languages match."""

_WORD = re.compile(rf"[^\W_]+(?:[{MARKS}]+[^\W_]*)*")
_COMPOUND = re.compile(r"(?<![^\W_])[^\W_]+(?:[-./_]+[^\W_]+)+")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u064b-\u065f\u0670]")
"""The marks that writers often leave out: accents, and the vowels of Hebrew and Arabic."""
_DIGIT = re.compile(r"\d")
_FUNCTION_CHARACTERS = frozenset(
    "的了是我你您他她它们們在有不吗嗎呢吧啊这這那哪个個什么麼和也就都一私"
)
"""Chinese and Japanese characters that, like `_FUNCTION_WORDS`, say nothing of a text's subject."""
_FUNCTION_WORDS = vocabulary(
    """a about am an and any are as at be been but by can could d did do does for from had has have
    he her him his how i if in into is it its just ll m me my no not now of on or our out re s she
    so t than that the their them then there they this to up us user ve was we were what when where
    which who why will with would you your"""
)


def search_terms(text: str) -> list[str]:
    """Return the stem of each word except "the", "is" and the like.

    A compound such as `api-gateway` counts both whole and in parts. A script with no spaces gives
    pairs of characters, and each character that may be a word by itself.
    """
    text = normalize("NFC", _ACCENTS.sub("", normalize("NFKD", text)))
    spaced = spaced_only(text)
    terms = [compound.casefold() for compound in _COMPOUND.findall(spaced)]
    unspaced = [*character_pairs(text), *lone_characters(text)]
    terms += (term for term in unspaced if not _FUNCTION_CHARACTERS.issuperset(term))
    for word in _WORD.findall(spaced):
        lower = word.casefold()
        is_an_acronym = len(word) > 1 and word.isupper()  # "IT" and "US" are no pronouns.
        if is_an_acronym or lower not in _FUNCTION_WORDS:
            terms.append(lower if _DIGIT.search(lower) else _stem(lower))
    return terms


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    from snowballstemmer.english_stemmer import EnglishStemmer

    # A stemmer keeps its place in the word, so threads can't share one.
    return str(EnglishStemmer().stemWord(word))[:LONGEST_STEM]
