"""The port to a repository: what its work tree has, and what its history had."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol

from stilltrue.instructions.references.terms import Thing
from stilltrue.instructions.rules.commits import Commit
from stilltrue.instructions.rules.staleness import Life
from stilltrue.instructions.rules.targets import Answer, Lookup


class Repository(Protocol):
    """One work tree with the history of its branch. Paths are from its root, with slashes."""

    def lives(self, things: Collection[Thing]) -> Mapping[Thing, Sequence[Life]]:
        """When each was there, and where. For a path, at least all that end with it.

        A name is looked for only in the work tree, since finding its past takes `last_life`.
        """

    def last_life(self, names: Mapping[str, Collection[int | None]]) -> Mapping[str, Life]:
        """Of these names, which the work tree lacks, those that it defined at one of their steps.

        `None` stands for any recent step.
        """

    def instructions(self) -> Sequence[tuple[int, str]]:
        """Each committed version of each instruction file, oldest first, with single spaces."""

    def outside(self, paths: Collection[str]) -> Collection[str]:
        """Those that git doesn't speak for: ignored, in a submodule, or there but not tracked."""

    def look_up(self, asked: Lookup) -> Answer:
        """What a runner would make of a name in the work tree, found without running anything."""

    def successor(self, thing: Thing, life: Life) -> str | None:
        """What something that has gone is now, if the history shows it."""

    def ended_by(self, thing: Thing, life: Life) -> Commit | None:
        """The commit that took something away. `None` if that is not committed yet."""
