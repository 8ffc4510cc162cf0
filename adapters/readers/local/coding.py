"""Sorts the prompts to a coding agent, nearly all of which are orders for one task.

Among those a standing rule is rare, so the sorter's vote for one counts for less than in a chat.
"""

import re
from collections.abc import Mapping, Sequence

from attrs import evolve, frozen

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
    r"|\b(?:from now on|going forward|in (?:the )?future|whenever|(?:before|after) (?:each|every))\b"
    r"|\b(?:all|every|any)(?: of)?(?: my)? (?:project|repo)|^\W*(?:use|prefer|avoid)\b",
    re.IGNORECASE,
)


@frozen
class CodingSorter:
    """Stands in front of a sorter. What falls short of a rule is left to be a fact or a remark."""

    sorter: TurnSorter

    def reads(self, text: str) -> bool:
        """Whether the sorter can be trusted with a text's language."""
        reads = getattr(self.sorter, "reads", None)
        return reads is None or bool(reads(text))

    def sort_words(self, before: Exchange, turn: str) -> Sequence[WordVote]:
        """The sorter's votes, with that for an instruction made sure or taken away."""
        standing = [span for span in split_sentences(turn) if _STANDS.search(turn[slice(*span)])]
        return [
            WordVote(x.span, _decided(x.votes, any(a <= x.span[0] < b for a, b in standing)))
            for x in self.sorter.sort_words(before, turn)
        ]


def for_coding(reader: Reader) -> Reader:
    """The local reader with this sorter. A chat model needs none, and is returned as it is."""
    if isinstance(reader, LocalReader) and hasattr(reader.sorter, "sort_words"):
        return evolve(reader, sorter=CodingSorter(reader.sorter))  # type: ignore[arg-type]
    return reader


def _decided(votes: Mapping[str, float], stands: bool) -> dict[str, float]:
    rule = votes["instruction"]
    if stands:
        return {**votes, "instruction": min(1.0, rule * STANDING_WEIGHT)}
    if rule >= SURE_RULE:
        return dict(votes)
    return {**votes, "instruction": 0.0, "lasting": votes["lasting"] + rule}
