"""Sorts the prompts to a coding agent, nearly all of which are orders for one task.

Among those a standing rule is rare, so the sorter's vote for one counts for less than in a chat.
"""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence

from attrs import evolve, frozen

from stilltrue.adapters.readers.english.orders import wish
from stilltrue.adapters.readers.english.sentences import split_sentences
from stilltrue.adapters.readers.local.reader import LocalReader
from stilltrue.application.ports.judge import Exchange, TurnSorter, WordVote
from stilltrue.application.ports.reader import Reader

SURE_RULE = 0.8
"""The vote from which words are a rule, though they aren't worded as one."""
STANDING_WEIGHT = 2.5
"""What the vote for a rule is multiplied by, in a sentence that is worded as one."""

_STANDS = re.compile(
    r"(?:^\W*|[,;:] |\b(?:should|must|please|and|you|we|to) )(?:always|never(?! mind))\b"
    r"|\b(?:from now on|going forward|in (?:the )?future|whenever)\b"
    r"|\b(?:before|after) (?:each|every)\b"
    r"|\b(?:all|every|any)(?: of)?(?: my)? (?:project|repo)|^\W*(?:use|prefer|avoid)\b",
    re.IGNORECASE,
)
_OF_MEMORY = re.compile(r"\b(?:forget|remember)", re.IGNORECASE)


@frozen
class CodingSorter:
    """Stands in front of a sorter. What falls short of a rule is left to be a fact or a remark."""

    sorter: TurnSorter

    def reads(self, text: str) -> bool:
        """Whether the sorter can be trusted with a text's language."""
        reads = getattr(self.sorter, "reads", None)
        return reads is None or bool(reads(text))

    def sort_words(self, before: Exchange, turn: str) -> Sequence[WordVote]:
        """The sorter's votes, weighed by how each word's sentence is worded."""
        votes = list(self.sorter.sort_words(before, turn))
        starts = [word.span[0] for word in votes]
        for start, end in split_sentences(turn):
            sentence = turn[start:end]
            stands, forgets = bool(_STANDS.search(sentence)), _is_forget_that(sentence)
            for place in range(bisect_left(starts, start), bisect_left(starts, end)):
                span, vote = votes[place].span, _weighed(votes[place].votes, stands)
                votes[place] = WordVote(span, {**vote, "forget": 1.0} if forgets else vote)
        return votes


def for_coding(reader: Reader) -> Reader:
    """The local reader with this sorter. A chat model needs none, and is returned as it is."""
    if isinstance(reader, LocalReader) and hasattr(reader.sorter, "sort_words"):
        return evolve(reader, sorter=CodingSorter(reader.sorter))  # type: ignore[arg-type]
    return reader


def _is_forget_that(sentence: str) -> bool:
    """Whether a sentence is no more than that order, which the sorter takes for "never mind".

    "Delete that" and "remove that" are left alone, since they are about code.
    """
    if not _OF_MEMORY.search(sentence):
        return False
    wanted = wish(sentence)
    return wanted.plain and not wanted.subject


def _weighed(votes: Mapping[str, float], stands: bool) -> dict[str, float]:
    rule = votes["instruction"]
    if stands:
        return {**votes, "instruction": min(1.0, rule * STANDING_WEIGHT)}
    if rule >= SURE_RULE:
        return dict(votes)
    return {**votes, "instruction": 0.0, "lasting": votes["lasting"] + rule}
