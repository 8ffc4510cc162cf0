"""Finds where a text uses a name that has an alias, and writes the other name in its place."""

import re
from collections.abc import Iterable, Sequence
from itertools import permutations

from attrs import evolve

from stilltrue.application.names.giving import CAPITAL, OPENER
from stilltrue.application.ports.reader import Alias
from stilltrue.domain.values import Span

_LOOK_BACK = 60
_DETERMINER = r"\b(?i:an?|the|my|our|your|his|her|their|another|other)"
_AS_A_WORD = r"(?i)\b(?:(?:re|nick)?name[ds]?(?: is| to)?|call(?:s|ed)?(?: \w+)?|as|goes by) \W?$"
"""What comes before a name that is spoken of, as in "it is now called Ledger"."""


def may_use(text: str, alias: Alias) -> bool:
    """Whether the text has the name in any letter case, and not as a part of a longer name."""
    return any(
        found[0].startswith(alias.name)
        or alias.name.islower()
        or not re.search(rf"{_DETERMINER} $", _before(text, found))  # "The bill" is not Bill.
        for found in _occurrences(text, alias)
    )


def with_other_names(text: str, aliases: Iterable[Alias]) -> str:
    """The text, with `alias.other` in place of `alias.name` wherever that is surely meant."""
    uses = [(span, alias.other) for alias in aliases for span in _sure_uses(text, alias)]
    done = len(text)
    for (start, end), other in sorted(uses, reverse=True):
        if end <= done:
            text, done = text[:start] + other + text[end:], start
    return text


def in_the_names_of(memory: str, text: str, aliases: Sequence[Alias]) -> str:
    """The text, calling each person or thing what the memory does.

    Where either has both names, it may be about the names themselves, so nothing is changed.
    """
    fitting = []
    for given in aliases:
        for alias, reverse in permutations(
            [given, evolve(given, name=given.other, other=given.name)]
        ):
            if _sure_uses(memory, reverse) and not (
                may_use(memory, alias) or may_use(text, reverse)
            ):
                fitting.append(alias)
    return with_other_names(text, fitting)


def _occurrences(text: str, alias: Alias) -> list[re.Match[str]]:
    """Where the text has `alias.name`, in any letter case, and not as a part of another name.

    If Robert Lind is Bob, then so is "Bob Lind", but neither "Bob Hill" nor "Billy Bob".
    """
    name, others = re.escape(alias.name), alias.other.split()
    surname = rf"(?: {re.escape(others[-1])})?" if len(others) > 1 else ""
    pattern = rf"(?<![\w/.-])(?i:{name}){surname}(?![\w/-]|\.\w)"
    return [
        found
        for found in re.finditer(pattern, text)
        if not re.match(rf" (?!{OPENER}){CAPITAL}", text[found.end() : found.end() + _LOOK_BACK])
        and not re.search(rf"\w (?!{OPENER}){CAPITAL}\w* $", _before(text, found))
    ]


def _sure_uses(text: str, alias: Alias) -> list[Span]:
    spans = []
    for found in _occurrences(text, alias):
        before = _before(text, found)
        spelled_so = found[0].startswith(alias.name) or alias.name.islower()
        ends_a_name = re.search(rf"\b(?!{OPENER}){CAPITAL}\w* $", before)
        # "My cousin Peggy" is not the landlady who is called that.
        role = re.search(rf"(?:{_DETERMINER}|['’]s) (?:[a-z]+ )?([a-z-]+),? $", before)
        another = role and alias.name[0].isupper() and role[1] not in alias.said.lower()
        if spelled_so and not (ends_a_name or another or re.search(_AS_A_WORD, before)):
            # "The billing service" becomes "Ledger", with no article.
            article = re.search(r"\b(?i:the|our) $", before) if alias.name.islower() else None
            dropped = len(article[0]) if article and not alias.other.islower() else 0
            spans.append((found.start() - dropped, found.end()))
    return spans


def _before(text: str, found: re.Match[str]) -> str:
    return text[max(0, found.start() - _LOOK_BACK) : found.start()]
