"""Finds labels: the words, and names in code, that name a credential ("PIN", `DB_PASSWORD`)."""

import re
import string
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from stilltrue.adapters.readers.credentials.meanings import Around, ends_name, meaning_of
from stilltrue.adapters.readers.credentials.names import KINDS, WHOLE_WORDS, Kind
from stilltrue.adapters.readers.credentials.values import MASK, parts
from stilltrue.adapters.readers.credentials.words import PROPERTIES
from stilltrue.adapters.readers.english.certainty.words import vocabulary

if TYPE_CHECKING:
    from ahocorasick_rs import AhoCorasick


_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.$-"
_REST_OF_NAME = r"\d{0,2}(?:_[A-Za-z\d]{1,20}|(?<=[a-z])[A-Z][a-z]{1,20}){0,3}"
# Endings that leave a name's meaning as it is: `PASSWORD_PROD` holds a password as surely as
# `PASSWORD` does. Any other ending makes `Label.sure` false.
_STAGES = vocabulary(
    """again base confirm confirmation dev live new old prod production stage staging test value"""
)
_REACH = 60


class Label(NamedTuple):
    kind: Kind
    start: int
    end: int
    word: str
    """The key of `KINDS` that was found, in lower case, such as `password`."""
    name: str
    """The whole label as written, such as `--db-password`."""
    before: str
    """The text just before the label, up to `_REACH` characters."""
    sure: bool
    """False if the word may mean something else here, so its value must look like a credential."""


def labels(text: str) -> Iterator[Label]:
    """Yield each word or name in the text that names a credential, in order."""
    # `lower` must keep the offsets of `text`, and "İ".lower() is two characters long. A lone
    # surrogate (half an emoji) becomes "?", as the searcher takes only valid Unicode.
    lower = text.replace("İ", "i").lower().encode(errors="replace").decode()
    for _, start, end in _searcher().find_matches_as_indexes(lower, overlapping=True):
        if not text.startswith(MASK, start - 1) and (label := _label(text, lower, start, end)):
            yield label


@cache
def _searcher() -> "AhoCorasick":
    from ahocorasick_rs import AhoCorasick

    return AhoCorasick(list(KINDS))


def _joined(text: str, at: int) -> bool:
    """Whether offset `at` is inside a word. In `dbPass`, a new word starts at the capital."""
    pair = text[max(at - 1, 0) : at + 1]
    alphabetic = len(pair) == 2 and pair.isalpha() and max(pair) < "\u0530"
    return alphabetic and not (pair[0].islower() and pair[1].isupper())


def _label(text: str, lower: str, start: int, end: int) -> Label | None:
    word = lower[start:end]
    if _joined(text, end):
        return None
    before = text[max(start - _REACH, 0) : start]
    clause = re.split(r"[\n,;:=]|\. ", before[-30:])[-1]
    qualifiers = ["", *parts(re.sub(r"['’]s ", " ", clause))][-2:]
    if word in WHOLE_WORDS and _joined(text, start) and not ends_name(qualifiers[-1], word):
        return None
    if word == "passwd" and before.endswith(("/", "ht", "ch")):  # /etc/passwd, htpasswd, chpasswd
        return None
    prefix = before[len(before.rstrip(_NAME_CHARACTERS)) :]
    suffix = found[0] if (found := re.compile(_REST_OF_NAME).match(text, end)) else ""
    extra = set(parts(suffix))
    if not PROPERTIES.isdisjoint(extra) or extra & KINDS.keys():
        return None
    around = Around(before.lower(), qualifiers, prefix, lower[end : end + _REACH])
    if not (meaning := meaning_of(word, around)):
        return None
    start, end = start - len(prefix), end + len(suffix)
    return Label(
        kind=meaning.kind,
        start=start,
        end=end,
        word=word,
        name=text[start:end],
        before=text[max(start - _REACH, 0) : start],
        sure=meaning.sure and extra <= _STAGES,
    )
