"""The terms by which recall matches a question with a memory: the stems of their words."""

import re
from functools import lru_cache
from itertools import pairwise
from unicodedata import normalize

from stilltrue.adapters.readers.english.certainty.words import vocabulary

LONGEST_STEM = 6
"""Stems are cut to this length, so that "allergy" finds "allergic" and other languages match."""

_WORD = re.compile(r"[^\W_]+")
_COMPOUND = re.compile(r"(?<![^\W_])[^\W_]+(?:[-./_]+[^\W_]+)+")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]+")
"""Thai, Japanese and Chinese, which put no spaces between words."""
_ACCENTS = re.compile("[\u0300-\u036f]")
_FUNCTION_WORDS = vocabulary(
    """a about am an and any are as at be been but by can could d did do does for from had has have
    he her him his how i if in into is it its just ll m me my no not now of on or our out re s she
    so t than that the their them then there they this to up us user ve was we were what when where
    which who why will with would you your"""
)


def search_terms(text: str) -> list[str]:
    """Return the stem of each word except "the", "is" and the like.

    A compound such as `api-gateway` counts both whole and in parts. Thai, Japanese and Chinese give
    pairs of characters.
    """
    text = _ACCENTS.sub("", normalize("NFKD", text))
    terms = [compound.casefold() for compound in _COMPOUND.findall(text)]
    for run in _UNSPACED.findall(text):
        terms += [first + second for first, second in pairwise(run)] or [run]
    for word in _WORD.findall(_UNSPACED.sub(" ", text)):
        lower = word.casefold()
        is_an_acronym = len(word) > 1 and word.isupper()  # "IT" and "US" are no pronouns.
        if is_an_acronym or lower not in _FUNCTION_WORDS:
            terms.append(_stem(lower) if lower.isalpha() else lower)
    return terms


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    from snowballstemmer.english_stemmer import EnglishStemmer

    # A stemmer keeps its place in the word, so threads can't share one.
    return str(EnglishStemmer().stemWord(word))[:LONGEST_STEM]
