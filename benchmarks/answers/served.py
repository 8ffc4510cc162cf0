"""What a block shows of a conversation, read from its text alone and alike for every memory.

A block shows a *passage* of a turn if one of its lines has, word for word, a whole sentence of that
turn or `RUN` of its words in a row. Case, punctuation and spacing are ignored. The passage counts
only if no turn has it but those that answer, and if one of its words is uncommon: in at most
`COMMON` of the conversation's turns. So one statement counts, and "That sounds great!" doesn't.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from benchmarks.outside.beam import NUMBER
from benchmarks.outside.talk import Change, Question, Turn

RUN = 6
SHORTEST_SENTENCE = 3
COMMON = 0.05

_WORD = re.compile(rf"{NUMBER}|[^\W\d_]+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_BRACKET = re.compile(r"- \[([^\]]*)\]")
_DATED = re.compile(r"(?:said|confirmed) \d{4}-\d\d-\d\d")

Passage = tuple[str, ...]


def lines(block: str) -> list[str]:
    """Each memory with its indented lines, as one line. Notices around them are left out."""
    found = re.findall(r"^- .*(?:\n[ \t].*)*", block, re.MULTILINE)
    return [" ".join(line.split()) for line in found]


class Transcript:
    """The turns of one conversation, to look for in blocks."""

    def __init__(self, turns: Sequence[Turn]) -> None:
        self._texts = {turn.id: turn.text for turn in turns}
        self._spaced = {turn.id: _spaced(_words(turn.text)) for turn in turns}
        self._speakers = {"assistant", *(turn.speaker for turn in turns)}
        counts = Counter(word for turn in turns for word in set(_words(turn.text)))
        self._common = {word for word, n in counts.items() if n > max(1, COMMON * len(turns))}

    def served(self, question: Question, block: str) -> list[bool]:
        """For each answering turn, whether the block shows a passage of it."""
        return [bool(self._shown(id, block, question.answering)) for id in question.answering]

    def has_answer_words(self, question: Question, block: str) -> bool | None:
        """Whether the passages shown have at least half of the answer's telling words.

        Those are the reference answer's uncommon words that an answering turn has and the question
        lacks. This tells the sentence that answers from another of the same turn. It is `None` if
        there are no such words, as when a date must be worked out.
        """
        said = {word for id in question.answering for word in _words(self._texts[id])}
        telling = (set(_words(question.answer)) & said) - set(_words(question.text)) - self._common
        shown = set().union(
            *(self._shown(x, block, question.answering) for x in question.answering)
        )
        return 2 * len(telling & shown) >= len(telling) if telling else None

    def has_new_value(self, change: Change, block: str) -> bool:
        """Whether a new number is in the block, in words of the turn that gave it."""
        return any(self._has(change.new, change.updated, line) for line in lines(block))

    def misleads(self, change: Change, block: str) -> bool:
        """Whether a line with no mark has an old number, and the new value is nowhere."""
        plain = filter(self._is_plain, lines(block))
        has_old = any(self._has(change.old, change.told, line) for line in plain)
        return has_old and not self.has_new_value(change, block)

    def _shown(self, id: str, block: str, answering: Collection[str]) -> set[str]:
        """The words of a turn's passages that are in the block, if any of those counts."""
        others = [text for other, text in self._spaced.items() if other not in answering]
        found = [passage for line in lines(block) for passage in self._passages(id, line)]
        telling = (_spaced(passage) for passage in found if not self._common.issuperset(passage))
        counts = any(all(passage not in other for other in others) for passage in telling)
        return {word for passage in found for word in passage} if counts else set()

    def _has(self, numbers: frozenset[str], id: str, line: str) -> bool:
        return any(numbers.intersection(passage) for passage in self._passages(id, line))

    def _passages(self, id: str, line: str) -> Iterator[Passage]:
        words, shown = _words(self._texts[id]), _spaced(_words(line))
        runs = (words[start : start + RUN] for start in range(len(words) - RUN + 1))
        sentences = map(_words, _SENTENCE_END.split(self._texts[id]))
        passages = [words, *runs, *(x for x in sentences if len(x) >= SHORTEST_SENTENCE)]
        return (passage for passage in passages if _spaced(passage) in shown)

    def _is_plain(self, line: str) -> bool:
        bracket = _BRACKET.match(line)
        marks = bracket[1].split(", ") if bracket else []
        return all(mark in self._speakers or _DATED.fullmatch(mark) for mark in marks)


def _words(text: str) -> Passage:
    return tuple(_WORD.findall(text.casefold()))


def _spaced(words: Passage) -> str:
    """With a space at each end, so that `in` matches only whole words."""
    return f" {' '.join(words)} "
