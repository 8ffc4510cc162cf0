"""The words of a text, and how it is written out: to be understood alone, or on one line."""

import re
import unicodedata

from stilltrue.application.scripts import character_pairs, spaced_only

BORROWED = ("context", "asked", "reply")
"""The names of the texts that a record copies from what was said around it."""
QUESTION_MARKS = ("?", "\uff1f", "\u061f")
"""The question marks of Latin script, of Chinese and Japanese, and of Arabic."""
RENDERED_LINE = re.compile(r"^- (?:\[[^\]\n]*\] )?(.+(?:\n  .*)*)", re.MULTILINE)
"""What may be a memory as `render` writes it. The group is its text, with any further lines."""

_WORD = re.compile(r"\w+(?:[-.]\w+)*")
_PART = re.compile(r"[^\W_]+")
_COMMON = frozenset(
    _PART.findall(
        "a about an and any are as at be been but by can could did do doe for from had has have he "
        "her his how i if in into is it its just me my no not now of on or our out s she so t than "
        "that the their them then there they thi to up us user was we were what when where which "
        "who why will with would you your"
    )
)
_WE = re.compile(r"\b(?:([Oo]urs?)|([Ww]e)(['’](?:re|ve|ll|d))?|us|ourselves)\b(?![-/.]\w)")
_VERBS = {"re": " is", "ve": " has", "ll": " will", "d": " would"}
_BIDI = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def words(text: str) -> frozenset[str]:
    """The words that two texts might share: `api-gateway` counts whole and in parts.

    A script with no spaces gives pairs of characters.
    """
    lower = spaced_only(text).casefold()
    found = {*_WORD.findall(lower), *_PART.findall(lower), *character_pairs(text)}
    return frozenset(w.removesuffix("s") if len(w) > 3 else w for w in found) - _COMMON


def in_context(text: str, context: str | None, organisation: str | None = None) -> str:
    """The text after the `context` that it needs, with any `organisation` for "we" and "our"."""
    if context and context.rstrip().endswith(QUESTION_MARKS):
        text = f'Asked "{context}", the user said: {text}'
    elif context:
        text = f"{context} {text}"
    if not organisation:
        return text

    def named(we: re.Match[str]) -> str:
        possessive, _, contraction = we.groups()
        if possessive:
            return f"{organisation}'s"
        if contraction:
            return organisation + _VERBS[contraction[1:]]
        return organisation

    return _WE.sub(named, text)


def says_we(text: str) -> bool:
    """Whether the text says "we", "us" or "our", and so speaks for a group."""
    return bool(_WE.search(text))


def one_line(text: str) -> str:
    """Text with no line break, control character or change of writing direction."""
    if not text.isprintable():
        text = "".join(" " if is_control(letter) else letter for letter in text)
    return " ".join(text.split())


def quoted(text: str, most: int) -> str:
    """Up to `most` characters of a text, on one line, in quotation marks that it can't close."""
    text = re.sub('["“”]', "'", one_line(text))
    return f'"{text}"' if len(text) <= most else f'"{text[:most]}..."'


def is_control(letter: str) -> bool:
    """Whether it is a control character, or changes the direction of writing."""
    return unicodedata.category(letter) == "Cc" or unicodedata.bidirectional(letter) in _BIDI
