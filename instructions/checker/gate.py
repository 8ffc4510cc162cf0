"""Limits which commit messages the store's reader may hold against which instruction lines.

The rules for that are in `rules/relevance`.
"""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from attrs import evolve

from stilltrue import Disposition, NewObservation
from stilltrue.instructions.rules.commits import Commit
from stilltrue.instructions.rules.relevance import Message, spared
from stilltrue.readers import Candidate, Finding, Opinion, Reader, Reading, Request

REPOSITORY = "repository"
"""The `source` of evidence that comes from the repository's files and history, not from a model."""
SPARED = "veto"
"""The `found_by` of a finding that a commit is unrelated to a line, made without the reader.

It is given when the work tree or a later commit shows that the commit didn't make the line stale.
"""


class Line(NamedTuple):
    """An instruction line and when it was written. `held` are its references that still resolve."""

    text: str
    at: datetime
    held: Collection[str]


def source_of(commit: Commit) -> str:
    """The `source` under which a commit's message is stored as evidence: `commit 1a2b3c4d`."""
    return f"commit {commit.id[:8]}"


class Gate:
    """Wraps a reader, so that each of `commits` is read only against the lines it could affect.

    Other evidence, such as the rows of `check --file`, is read against every candidate.
    """

    def __init__(self, reader: Reader, lines: Sequence[Line], commits: Sequence[Commit]) -> None:
        self._reader = reader
        # Both map a commit's label, such as "commit 1a2b3c4d", to the texts of lines. `_spared` has
        # those that the work tree or a later commit shows it didn't make stale, and `_wanted` those
        # that the reader must judge.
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
            each_spared = spared(line.text, line.held, list(near.values()))
            for source, is_spared in zip(near, each_spared, strict=True):
                if is_spared:
                    self._spared[source].add(line.text)
                else:
                    self._wanted.setdefault(source, set()).add(line.text)

    @property
    def name(self) -> str:
        """The name of the reader behind the gate."""
        return self._reader.name

    def admits(self, evidence: NewObservation) -> bool:
        """Whether the evidence could matter to any line."""
        return evidence.source not in self._spared or evidence.source in self._wanted

    def spared(self, source: str) -> Collection[str]:
        """The lines that this commit may not be held against."""
        return self._spared.get(source, ())

    def read(self, request: Request) -> Reading:
        """The reader's findings on the lines that the evidence may be held against."""
        source = request.source
        # What the repository shows was stored with its findings, so no reader is needed.
        if source == REPOSITORY:
            request.candidates.closest()
            return Reading()
        if source not in self._spared:
            return self._reader.read(request)

        def could_bear(line: Candidate, words: str) -> bool:
            about = f"{line.replaced or ''} {line.text}".strip()
            return self._may_read(source, line.text) and Message(words).could_matter(about)

        reading = self._reader.read(evolve(request, could_bear=could_bear))
        findings = [x for x in reading.findings if self._may_read(source, x.candidate.text)]
        vetoes = [
            Finding(candidate=line, opinion=Opinion(Disposition.UNRELATED), found_by=SPARED)
            for line in request.candidates.offered
            if line.text in self._spared[source]
        ]
        return evolve(reading, findings=[*findings, *vetoes])

    def _may_read(self, source: str, text: str) -> bool:
        """Whether a commit may be read against a text.

        If that is a line, the commit must be able to matter to it. Any other text is a part of a
        line that was split, or a successor, and may always be read.
        """
        return text in self._wanted.get(source, ()) or text not in self._lines
