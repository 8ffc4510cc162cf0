"""Finds a phrase in a document, however either is spaced, wrapped or typeset."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from stilltrue.domain.values import Span

# Scripts from U+2E80 on put no spaces between words, and may be wrapped anywhere.
_TOKEN = re.compile(r"[^\W\d_\u2e80-\U0010ffff]+|\d+|\S")
_CLOSED = re.compile(r"[^\w\s]{0,20}(?:\s|$)|(?<=[.!?。])(?![a-z\d])")
_TYPOGRAPHY = str.maketrans("‘’ʼ“”„–—‑", "'''\"\"\"---")
_RUN = 4


def tokens_of(text: str) -> list[str]:
    """Return the words and marks of a text, which are the same however it is typeset."""
    return _TOKEN.findall(text.translate(_TYPOGRAPHY))


class Prose:
    """A document, indexed so that a search costs the phrase's length and not the document's."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = tokens_of(text)
        self._starts = [token.start() for token in _TOKEN.finditer(text.translate(_TYPOGRAPHY))]
        self._indexes: dict[int, dict[tuple[str, ...], list[int]]] = {}

    def quoted(self, phrase: str) -> list[Span]:
        """Return where the phrase stands in whole words or, if nowhere, inside words."""
        whole = [span for span in self._find(phrase) if self._whole(*span)]
        return whole or list(self._inside_words("".join(tokens_of(phrase))))

    def holding(self, sentence: str) -> list[Span]:
        """Return the spans where the text has `sentence` with nothing joined on to either end.

        "retries: 3.5" doesn't hold "retries: 3".
        """
        return [
            (start, end)
            for start, end in self._find(sentence)
            if not self._text[start - 1 : start].isalnum() and _CLOSED.match(self._text, end)
        ]

    def _find(self, phrase: str) -> Iterator[Span]:
        """Yield each span of the phrase. For speed, only its rarest run of words is looked up."""
        wanted = tokens_of(phrase)
        if not wanted:
            return
        length = min(len(wanted), _RUN)
        index = self._index(length)
        found = (index.get(run, []) for run in _runs(wanted, length))
        offset, places = min(enumerate(found), key=lambda each: len(each[1]))
        end = 0
        for first in (place - offset for place in places):
            if first >= end and self._tokens[first : first + len(wanted)] == wanted:
                end = first + len(wanted)
                yield self._span(first, end)

    def _index(self, length: int) -> dict[tuple[str, ...], list[int]]:
        if length not in self._indexes:
            self._indexes[length] = defaultdict(list)
            for at, run in enumerate(_runs(self._tokens, length)):
                self._indexes[length][run].append(at)
        return self._indexes[length]

    def _inside_words(self, wanted: str) -> Iterator[Span]:
        squeezed, offsets = self._squeezed
        end = 0
        while wanted and (start := squeezed.find(wanted, end)) >= 0:
            end = start + len(wanted)
            yield self._span(bisect_right(offsets, start) - 1, bisect_left(offsets, end))

    @cached_property
    def _squeezed(self) -> tuple[str, list[int]]:
        """The text with no spaces, and the offset of each token in that."""
        return "".join(self._tokens), [0, *accumulate(map(len, self._tokens))]

    def _span(self, first: int, end: int) -> Span:
        return self._starts[first], self._starts[end - 1] + len(self._tokens[end - 1])

    def _whole(self, start: int, end: int) -> bool:
        edges = self._text[start - 1 : start] + self._text[end : end + 1]
        return not any(each.isascii() and each.isalnum() for each in edges)


def _runs(tokens: list[str], length: int) -> Iterator[tuple[str, ...]]:
    return zip(*(tokens[at:] for at in range(length)), strict=False)
