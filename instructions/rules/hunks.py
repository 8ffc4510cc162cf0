"""Which parts of a diff are worth showing to a reader, beside a sentence that names its file."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from stilltrue.instructions.rules.relevance import terms

ROOM = 6_000
"""How many characters of diff are shown with one sentence."""
LONGEST_LINE = 300
LONGEST_HUNK = 40
USES = 5
"""How many of the places where a file has a name are taken to be about it."""

_HEAD = re.compile(r"^@@ -\S+ \+(\d+).*\n", re.MULTILINE)
_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


class Hunk(NamedTuple):
    """Some lines of a unified diff, each with its sign. `start` is their place in the new file."""

    path: str
    start: int
    lines: tuple[str, ...]

    @property
    def size(self) -> int:
        """About how many characters it takes to show."""
        return sum(min(len(line), LONGEST_LINE) + 8 for line in self.lines)

    def side(self, sign: str) -> str:
        """The text as it was, for "-", or as it is, for "+"."""
        return "\n".join(line[1:] for line in self.lines if line[0] in (sign, " "))


def hunks(path: str, diff: str) -> Iterator[Hunk]:
    """The hunks of one file's unified diff."""
    pieces = _HEAD.split(diff)
    for start, body in zip(pieces[1::2], pieces[2::2], strict=True):
        lines = (line.rstrip("\r") or " " for line in body.removesuffix("\n").split("\n"))
        yield Hunk(path, int(start), tuple(line for line in lines if line[0] in "-+ "))


def about(name: str, text: str, found: Sequence[Hunk]) -> list[Hunk]:
    """The hunks that touch a line with this name, or the block under it, in the new `text`."""
    lines, word = text.split("\n"), re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])")
    inside: set[int] = set()
    for first in [number for number, line in enumerate(lines) if word.search(line)][:USES]:
        last = first + 1
        while last < len(lines) and _is_under(lines[last], lines[first]):
            last += 1
        inside.update(range(first + 1, last + 1))
    return [hunk for hunk in found if not inside.isdisjoint(_changed_places(hunk))]


def chosen(sentence: str, found: Collection[Hunk]) -> tuple[list[Hunk], int]:
    """The hunks to show with a sentence, and how well the best fits it.

    If they don't all fit in `ROOM`, those are shown whose changes share the most words with it.
    """
    words = _words(sentence)

    def fit(hunk: Hunk) -> int:
        old, new = (_words(hunk.side(sign)) for sign in "-+")
        changed = _words("\n".join(line for line in hunk.lines if line[0] != " "))
        return 3 * len(words & old - new) + len(words & changed)

    fits = {hunk: fit(hunk) for hunk in found}
    all_fit = sum(hunk.size for hunk in found) <= ROOM
    room, shown = ROOM, []
    for hunk in sorted(fits, key=lambda hunk: -fits[hunk]):
        if hunk.size <= room and (all_fit or fits[hunk]):
            room -= hunk.size
            shown.append(hunk)
    return sorted(shown), max((fits[hunk] for hunk in shown), default=0)


def in_pieces(hunk: Hunk) -> Iterator[Hunk]:
    """A hunk in pieces of `LONGEST_HUNK` lines, less any in which nothing changed."""
    start = hunk.start
    for first in range(0, len(hunk.lines), LONGEST_HUNK):
        lines = hunk.lines[first : first + LONGEST_HUNK]
        if any(line[0] != " " for line in lines):
            yield Hunk(hunk.path, start, lines)
        start += sum(line[0] != "-" for line in lines)


@lru_cache(maxsize=4096)
def _words(text: str) -> frozenset[str]:
    """A text's key words, with `maxRetries` and `MAX_RETRIES` each as two."""
    return terms(" ".join(_PARTS.findall(text)))


def _is_under(line: str, above: str) -> bool:
    """Whether a line belongs to the block that another opens, going by its indentation."""
    deeper = len(line) - len(line.lstrip()) > len(above) - len(above.lstrip())
    return deeper or line.strip()[:1] in ("", ")", "{")


def _changed_places(hunk: Hunk) -> Iterator[int]:
    """The new file's lines that were added, or that stand next to a removal."""
    number = hunk.start
    for line in hunk.lines:
        if line[0] == "-":
            yield number - 1
            continue
        if line[0] == "+":
            yield number
        number += 1
