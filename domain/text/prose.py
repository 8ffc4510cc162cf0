"""Finds a sentence in a document, however either is spaced or wrapped."""

import re

_WORD_END = re.compile(r"[^\w\s]*(?:\s|$)")


class Prose:
    """A document, ready for many searches."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._places = [at for at, letter in enumerate(text) if not letter.isspace()]
        self._squeezed = "".join(text.split())

    def holds(self, sentence: str) -> bool:
        """Whether it has these very words: "retries: 30" doesn't hold "retries: 3"."""
        wanted = "".join(sentence.split())
        at = self._squeezed.find(wanted) if wanted else -1
        while at >= 0:
            start, end = self._places[at], self._places[at + len(wanted) - 1] + 1
            opens = not self._text[start - 1 : start].isalnum()
            closed = wanted[-1] in ".!?" and self._text[end : end + 1].isupper()
            if opens and (closed or _WORD_END.match(self._text, end)):
                return True
            at = self._squeezed.find(wanted, at + 1)
        return False
