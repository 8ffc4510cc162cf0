"""Tells whether a sentence is English, the only language that `absence` and `mending` can read.

No model is used, since a check loads none.
"""

import re
from functools import lru_cache

from stilltrue.adapters.files.blocks import Form
from stilltrue.instructions.references import REACH, TICKS, Excerpt

LONGEST_LABEL = 4
ENGLISH_SHARE = 0.05
"""A file counts as English if at least this share of its words are in `_COMMON`."""

# Common English words, without those that other languages share, such as "in", "is" and "was".
_COMMON = """
    about add after always and any are at be before by call can check does each edit for from has
    have here how if into it its keep must never not of only or our read run runs see set should
    that the their then there these this to under use used uses using what when where which with
    you your
"""
_COMMON_WORDS = frozenset(_COMMON.split())
_NOT_PROSE = re.compile(r"\]\([^()]*\)|(?<![\w.@/-])[\w.@-]*[/.]\w[\w./-]*", re.ASCII)
_WORD = re.compile(r"[^\W\d_]+")


def seems_english(excerpt: Excerpt, part: int) -> bool:
    """Whether a sentence may be English. With no common English word, its whole file decides."""
    words = _words(excerpt, part)
    if not words or _COMMON_WORDS.intersection(words):
        return True
    return all(word.isascii() for word in words) and _is_english_file(excerpt.source)


def is_english(excerpt: Excerpt, part: int) -> bool:
    """Whether a sentence is surely English: it has a common word, or is only a short label."""
    words = _words(excerpt, part)
    is_label = len(words) <= LONGEST_LABEL
    return bool(_COMMON_WORDS.intersection(words)) or (is_label and seems_english(excerpt, part))


@lru_cache(maxsize=8)
def _is_english_file(source: str) -> bool:
    words = _WORD.findall(source.lower())
    return sum(word in _COMMON_WORDS for word in words) >= ENGLISH_SHARE * len(words)


def _words(excerpt: Excerpt, part: int) -> list[str]:
    """The words of prose, less code, paths and the targets of links."""
    if excerpt.form in (Form.CODE, Form.FRONT_MATTER):
        return []
    text = excerpt.source[slice(*excerpt.parts[part])][:REACH]
    return _WORD.findall(_NOT_PROSE.sub(" ", TICKS.sub(" ", text)).lower())
