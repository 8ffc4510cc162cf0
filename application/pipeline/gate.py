"""Stands before a judge, and answers for the pairs that `rules/relevance` keeps from it."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from stilltrue.application.inputs import NewObservation
from stilltrue.application.ports.judge import Ask, Judge, Pair
from stilltrue.domain.rules.commits import Commit
from stilltrue.domain.rules.disposition import Policy, Votes
from stilltrue.domain.rules.relevance import Message, spared

REPOSITORY = "repository"
"""The source of what the tree shows, and the name that it votes under."""
WORDS = "words"
"""The voter for a commit that is about something else."""
SPARED = "veto"
"""The voter for a line that the tree or a later commit shows to be true."""


class Line(NamedTuple):
    """`held` are the names in it that the tree still has."""

    text: str
    at: datetime
    held: Collection[str]


def source_of(commit: Commit) -> str:
    """What a commit is called as evidence."""
    return f"commit {commit.id[:8]}"


class Gate:
    """A judge that sees every row of a file, but of `commits` only what could matter."""

    def __init__(self, judge: Judge, lines: Sequence[Line], commits: Sequence[Commit]) -> None:
        self._judge = judge
        self._spared: dict[str, set[str]] = {source_of(commit): set() for commit in commits}
        self._wanted: dict[str, set[str]] = {}
        self._lines = {line.text for line in lines}
        messages = [(each.at, source_of(each), Message(each.message)) for each in commits]
        for line in lines:
            near = {
                source: message
                for at, source, message in messages
                if at > line.at and message.could_matter(line.text)
            }
            verdicts = spared(line.text, line.held, list(near.values()))
            for source, is_spared in zip(near, verdicts, strict=True):
                if is_spared:
                    self._spared[source].add(line.text)
                else:
                    self._wanted.setdefault(source, set()).add(line.text)

    @property
    def name(self) -> str:
        """The judge's."""
        return self._judge.name

    @property
    def policy(self) -> Policy:
        """The judge's."""
        return self._judge.policy

    def admits(self, evidence: NewObservation) -> bool:
        """Whether it could matter to any line."""
        return evidence.source not in self._spared or evidence.source in self._wanted

    def spared(self, source: str) -> Collection[str]:
        """The lines that this commit may not be held against."""
        return self._spared.get(source, ())

    def vote(self, pairs: Sequence[Pair], ask: Ask) -> Sequence[Votes]:
        """A pair that is kept from the judge is unrelated, and its vote says who found it so."""
        voters = [self._voter(pair) for pair in pairs]
        passed = [pair for pair, voter in zip(pairs, voters, strict=True) if voter is None]
        votes = list(self._judge.vote(passed, ask)) if passed else []
        if len(votes) != len(passed):
            return []
        return [Votes(bears=0, still_true=1, model=x) if x else votes.pop(0) for x in voters]

    def _voter(self, pair: Pair) -> str | None:
        if pair.evidence_source == REPOSITORY:
            return REPOSITORY
        if pair.memory in self.spared(pair.evidence_source):
            return SPARED
        if pair.evidence_source not in self._spared:
            return None
        if pair.memory in self._lines and pair.memory not in self._wanted.get(
            pair.evidence_source, ()
        ):
            return WORDS
        memory = f"{pair.updates or ''} {pair.memory}".strip()
        return None if Message(pair.evidence).could_matter(memory) else WORDS
