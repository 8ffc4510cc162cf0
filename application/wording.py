"""How a text is written out: to be understood alone, or to fit on one line."""

import re
import unicodedata

_WE = re.compile(r"\b(?:([Oo]urs?)|([Ww]e)(['’](?:re|ve|ll|d))?|us|ourselves)\b(?![-/.]\w)")
_VERBS = {"re": " is", "ve": " has", "ll": " will", "d": " would"}
_BIDI = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def in_context(text: str, context: str | None, organisation: str | None = None) -> str:
    """The text after the `context` that it needs, with any `organisation` for "we" and "our"."""
    if context and context.rstrip().endswith("?"):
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


def is_control(letter: str) -> bool:
    """Whether it is a control character, or changes the direction of writing."""
    return unicodedata.category(letter) == "Cc" or unicodedata.bidirectional(letter) in _BIDI
