"""Finds what stands in for words, in the scripts that don't mark words off with spaces."""

import re
from itertools import pairwise
from unicodedata import category

_HAN = "\u3005\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_KANA = "\u3041-\u309a\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff"
_HANGUL = "\uac00-\ud7a3"
_THAI_AND_LAO = "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u0edc-\u0edf"
_KHMER_AND_BURMESE = "\u1780-\u17d3\u1000-\u103f\u1050-\u108f"

MARKS = "".join(x for x in map(chr, range(0x300, 0x3100)) if category(x) in ("Mn", "Mc"))
"""Accents, vowel signs and tone marks, which belong to a word although `\\w` doesn't match them."""
UNSPACED = re.compile(f"[{_HAN}{_KANA}{_HANGUL}{_THAI_AND_LAO}{_KHMER_AND_BURMESE}]+")
"""A run of such a script. Korean counts, since it joins particles and endings to its words."""

_CHARACTER = re.compile(f".[{MARKS}]*")
_MAY_BE_A_WORD = re.compile(f"[{_HAN}]|.[{MARKS}]+")
_KOREAN_START = re.compile(f"(?<![{_HANGUL}])[{_HANGUL}](?=[{_HANGUL}])")


def spaced_only(text: str) -> str:
    """The text with a space for each unspaced run, which sets free the names and numbers in it."""
    return UNSPACED.sub(" ", text)


def character_pairs(text: str) -> list[str]:
    """Each two neighbouring characters of the unspaced runs. A character includes its marks."""
    runs = map(_CHARACTER.findall, UNSPACED.findall(text))
    return [first + second for run in runs for first, second in pairwise(run)]


def lone_characters(text: str) -> list[str]:
    """The characters of the unspaced runs that may be whole words, such as 猫, 집 or ปู."""
    runs = map(_CHARACTER.findall, UNSPACED.findall(text))
    found = [x for run in runs for x in run if len(run) == 1 or _MAY_BE_A_WORD.fullmatch(x)]
    return found + _KOREAN_START.findall(text)
