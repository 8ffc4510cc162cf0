"""Which commit messages a judge may hold against which lines."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

_WORD = re.compile(r"\w+(?:[-./:]\w+)*")
_COMMON = frozenset(
    """a about add after all also an and any are as at be been before but by can change chore ci
    code do doe feat file fix for from has have how if in instead into is it its make may more must
    new no not now of on only or our out over refactor remove run set should so than that the their
    them then there these they this to up update us use used using via was we were what when where
    which will with you your""".split()  # noqa: SIM905
)
_REMOVES = re.compile(
    r"\b(?:(?:remov|delet|replac|renam|retir|deprecat|mov|migrat)(?:e[sd]?|ing)|drop(?:s|ped|ping)?"
    r"|(?:switch\w*|away) from|instead of|rid of|stop(?:ped)? using|no longer \w+|swap(?:s|ped)?)"
    r"(?: from)?\b((?:(?!\b(?:to|with|for|by|in|from|and|that|when)\b|\. )[^\n;(]){1,60})",
    re.IGNORECASE,
)
_SWITCHES = re.compile(
    r"\A(?:\S+: )?(?:we (?:have )?)?(?:(?:switch|migrat|mov)\w* (?:over )?to|adopt\w*|now use"
    r"|use \S+ (?:now|from now on))\b",
    re.IGNORECASE,
)
_STATES = re.compile(r"\b(?:is|are|now|no longer)\b")
_UPKEEP = re.compile(
    r"\W*(?:\S+: )?(?:updat|fix|add|test|doc|address|improv|clean|tidy|format|lint|merg|releas)",
    re.IGNORECASE,
)
_SENTENCES = re.compile(r"(?<=[.!?;]) |, (?:and|but) |\n\s*(?=[-*\n])|\n\n")
_ARRIVES = re.compile(
    r"\b(?:(?:chang|updat|switch|mov|migrat|revert|bump|downgrad|upgrad|return|reset|set|go|back)\w*\b"
    r"[^\n;]{0,80}?\bto|replac\w+\b[^\n;]{0,80}?\bwith|restor\w+|reinstat\w+|re-?add\w*"
    r"|br(?:ing|ought) back) (?:(?:the|using|port|version) )?[`\"']?(\w+(?:[-./:]\w+)*)"
    r"|(\w+)`? again\b",
    re.IGNORECASE,
)
_ALTERS = re.compile(
    r"\b(?:chang|switch|bump|upgrad|downgrad|rais|lower|increas|reduc)\w* (?:\S+ ){0,5}?(\S+)"
    r" (?:from \S+ )?(?:back )?to\b",
    re.IGNORECASE,
)


@lru_cache(maxsize=16384)
def terms(text: str) -> frozenset[str]:
    """A text's key words: in lower case, without a plural "s", and without very common words."""
    words = (word.casefold() for word in _WORD.findall(text))
    return frozenset(w.removesuffix("s") if len(w) > 3 else w for w in words) - _COMMON


class _Sentence(NamedTuple):
    """The terms of one sentence of a commit message.

    `about` has them all. `removed` are those that it takes away, `altered` those that it gives a
    new value, and `arrived` the new values. It `tells` how things are if it is the subject line or
    a statement, and doesn't just report upkeep such as a fix or a test.
    """

    about: frozenset[str]
    removed: frozenset[str]
    altered: frozenset[str]
    arrived: frozenset[str]
    tells: bool

    def touches(self, said: frozenset[str]) -> bool:
        """Whether this sentence may change an instruction line whose terms are `said`."""
        shared = said & self.about
        if not shared:
            return False
        if 2 * len(shared & self.removed) >= max(len(self.removed), 1) or shared & self.altered:
            return True
        shares_a_third = len(shared) > 1 and 3 * len(shared) >= len(self.about)
        if self.arrived and (self.arrived <= shared or shares_a_third):
            return True
        return self.tells and 2 * len(shared) >= len(self.about)


class Message:
    """A commit message, or a passage of one."""

    def __init__(self, text: str) -> None:
        self._sentences = [
            _Sentence(
                terms(each),
                terms(" ".join(_REMOVES.findall(each))),
                terms(" ".join(_ALTERS.findall(each))),
                terms(" ".join(word for found in _ARRIVES.findall(each) for word in found)),
                tells=(not place or bool(_STATES.search(each))) and not _UPKEEP.match(each),
            )
            for place, each in enumerate(_SENTENCES.split(text))
        ]
        self.about = frozenset[str]().union(*(each.about for each in self._sentences))
        self.removed = frozenset[str]().union(*(each.removed for each in self._sentences))
        self.arrived = frozenset[str]().union(*(each.arrived for each in self._sentences))
        self._switches = bool(_SWITCHES.search(text))

    def could_matter(self, line: str) -> bool:
        """Whether this message could make an instruction line stale, and so is worth judging.

        It could if it removes or changes something that the line names, or is mostly about the same
        things. One that only names what it switches to, as in "Switch to pnpm", may affect any
        line.
        """
        said = terms(line)
        return self._switches or (not said.isdisjoint(self.about) and self._touches(said))

    def vetoed(self, line: str, held: Collection[str]) -> bool:
        """Whether the work tree shows that this message can't make the line stale.

        `held` are the names in the line that the tree still has. The message is vetoed if it claims
        to remove one of them, or if there are some and it changes nothing in the line.
        """
        if held and not self._touches(terms(line)):
            return True
        return any(terms(name) and terms(name) <= self.removed for name in held)

    def _touches(self, said: frozenset[str]) -> bool:
        return any(sentence.touches(said) for sentence in self._sentences)


def spared(line: str, held: Collection[str], messages: Sequence[Message]) -> list[bool]:
    """For each message since a line was written, oldest first, whether the line is safe from it.

    It is if the work tree vetoes the message, if the message's new value is the line's own, or if a
    later message changes things back.
    """
    said = terms(line)
    returns = [(place, each) for place, each in enumerate(messages) if each.arrived & said]
    return [
        message.vetoed(line, held)
        or bool(message.arrived and message.arrived <= said)
        or any(_undoes(later, message, said) for after, later in returns if after > place)
        for place, message in enumerate(messages)
    ]


def _undoes(later: Message, message: Message, said: frozenset[str]) -> bool:
    """Whether `later` takes back what `message` changed, to a value among a line's terms `said`."""
    same_thing = message.about & later.about & (said | message.arrived)
    return bool(same_thing and (later.arrived & said) - message.arrived)
