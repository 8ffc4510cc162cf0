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
        """When each thing was there, and where. A path gets at least all that end with it.

        A name is looked for only in the work tree. `last_life` finds its past, which is slower.
        """

    def last_life(self, names: Mapping[str, Collection[int | None]]) -> Mapping[str, Life]:
        """The last life of each name that the code defined at one of the steps given for it.

        The work tree has none of them. A step of `None` stands for any recent step.
        """

    def instructions(self) -> Sequence[tuple[int, str]]:
        """The step and text of each committed version of each instruction file, oldest first.

        Each run of white space is one space.
        """

    def outside(self, paths: Collection[str]) -> Collection[str]:
        """The paths that git doesn't speak for: ignored, or beneath a link or a submodule."""

    def look_up(self, asked: Lookup) -> Answer:
        """What a runner would make of a name in the work tree, found without running anything."""

    def successor(self, thing: Thing, life: Life) -> str | None:
        """What something that has gone is now, if the history shows it."""

    def ended_by(self, thing: Thing, life: Life) -> Commit | None:
        """The commit that took something away. `None` if that is not committed yet."""
