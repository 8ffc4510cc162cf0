"""Votes on each word of a user's turn, having read the whole turn and the exchange before it."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from stilltrue.adapters.models import cores
from stilltrue.adapters.readers.local.models import encoders
from stilltrue.adapters.readers.local.models.english import is_english
from stilltrue.adapters.readers.local.models.files import SORTER
from stilltrue.adapters.readers.local.models.wording import FLAGS, STANCES, WORD_KINDS
from stilltrue.application.ports.judge import Exchange, WordVote
from stilltrue.domain.values import Span

WINDOW = 320
"""The most tokens of a turn that are read at once."""
EARLIER, REPLY = 48, 32
"""The most tokens that are read of the user's earlier turn, and of the reply to it."""

_WORD = re.compile(r"[^\s。！？，]{1,24}[。！？，]?|\n\s*")
_LINE_BREAK = "¶"
"""Stands for a line break, which the vocabulary lacks, and which often opens a paste."""


class Word(NamedTuple):
    """A word or line break of a turn, and its tokens."""

    span: Span
    tokens: list[int]


class Window(NamedTuple):
    """One input of the model. Each word comes with the place of its first token in that."""

    tokens: list[int]
    words: list[tuple[Span, int]]


class LocalSorter:
    """Sorts with a tuning of the large model, which is fetched and loaded on first use."""

    @property
    def turns_at_once(self) -> int:
        """One for each core, since a turn of ordinary length runs on one thread."""
        return cores()

    def reads(self, text: str) -> bool:
        """Whether a text is in English, the one language that the model was tuned on."""
        return is_english(text)

    def sort_words(self, before: Exchange, turn: str) -> Sequence[WordVote]:
        """The votes on each word of a turn, in order."""
        inputs = list(windows(before, turn))
        outputs = encoders.run_by_token(SORTER, [window.tokens for window in inputs])
        return [
            WordVote(span, _votes(rows[place]))
            for window, rows in zip(inputs, outputs, strict=True)
            for span, place in window.words
            if not turn[slice(*span)].isspace()
        ]


def windows(before: Exchange, turn: str) -> Iterator[Window]:
    """A turn as the model's inputs, in training and in use.

    A long turn is cut, at the end of a sentence if it can be. Each later part is read after the
    turn's opening, which says what a paste is, and after the words that lead up to the part.
    """
    from stilltrue.adapters.readers.local.models.base import joined

    words = _words(turn)
    earlier, reply = _tokens(_words(before.earlier)), _tokens(_words(before.reply))
    user, assistant = encoders.tokens_of(["User:", "Assistant:"])
    context = [*user, *_ends(earlier, EARLIER)] if earlier else []
    context += [*assistant, *reply[-REPLY:]] if reply else []
    done: list[int] = []
    start = 0
    while start < len(words):
        part = words[start : _end_of_window(turn, words, start)]
        place, placed = len(context) + 2, []
        for word in part:
            placed.append((word.span, place))
            place += len(word.tokens)
        yield Window(joined(context, _tokens(part)), placed)
        done = _ends([*done, *_tokens(part)], EARLIER + REPLY)
        context, start = [*user, *done], start + len(part)


def _words(text: str) -> list[Word]:
    found = list(_WORD.finditer(text))
    tokens = encoders.tokens_of([x[0].strip() or _LINE_BREAK for x in found])
    return [Word(x.span(), own) for x, own in zip(found, tokens, strict=True) if own]


def _tokens(words: Sequence[Word]) -> list[int]:
    return list(chain.from_iterable(word.tokens for word in words))


def _ends(tokens: list[int], most: int) -> list[int]:
    """The tokens, less as much of their middle as leaves `most`."""
    return tokens if len(tokens) <= most else [*tokens[: most // 2], *tokens[-most // 2 :]]


def _end_of_window(turn: str, words: Sequence[Word], start: int) -> int:
    """The index of the first word that is left for the next window."""
    size, after_a_stop = 0, None
    for index in range(start, len(words)):
        size += len(words[index].tokens)
        if size > WINDOW:
            return after_a_stop or max(index, start + 1)
        if size > WINDOW // 2 and turn[words[index].span[1] - 1] in ".!?\n。":
            after_a_stop = index + 1
    return len(words)


def _votes(logits: encoders.Logits) -> dict[str, float]:
    flags = {flag: encoders.chance(logits[flag]) for flag in FLAGS}
    return encoders.shares(logits, WORD_KINDS) | encoders.shares(logits, STANCES) | flags
