"""Whether one text repeats another."""

import re

_PARTICULAR = re.compile(r"(?<=[\w,;:] )[A-Z]\w*|\w*\d\w*")
_SEVERAL = re.compile(r"\b(?:and|or|but|except)\b|;|[.!?] \w")


def echoes(text: str, memory: str) -> bool:
    """Whether `text` repeats `memory` exactly, but for spacing, a first capital and a last stop."""
    return _bare(text) == _bare(memory)


def quotes(text: str, memory: str) -> bool:
    """Whether a text contains the memory word for word."""
    return _bare(memory).casefold() in _bare(text).casefold()


def has_particulars_of(text: str, memory: str) -> bool:
    """Whether a text has all of a memory's names and numbers, and lists as many things."""
    particulars = {word.casefold() for word in _PARTICULAR.findall(memory)}
    lists_as_many = len(_SEVERAL.findall(text)) >= len(_SEVERAL.findall(memory))
    return lists_as_many and particulars <= set(re.findall(r"\w+", text.casefold()))


def says_one_thing(text: str) -> bool:
    """Whether a text has no second clause, sentence or item that could be true by itself."""
    return not (_SEVERAL.search(text) or "\n" in text.strip() or text.count(", ") > 1)


def _bare(text: str) -> str:
    """The text with single spaces, no capital that only opens it, and no final "." or "!"."""
    opening, _, rest = " ".join(text.split()).partition(" ")
    if opening.replace("'", "").isalpha() and (len(opening) > 1 or opening in "AI"):
        opening = opening[0].lower() + opening[1:]
    return re.sub(r"[.!]$", "", f"{opening} {rest}".rstrip())
