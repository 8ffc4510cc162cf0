"""The port to a repository: what its work tree has, and what its history had."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol

from stilltrue.instructions.references.terms import Thing
from stilltrue.instructions.rules.commits import Commit
from stilltrue.instructions.rules.configuration import Configuration
from stilltrue.instructions.rules.staleness import Life
from stilltrue.instructions.rules.targets import Answer, Lookup


class Members(Protocol):
    """The methods of some classes."""

    def lacks(self, owner: str, method: str) -> bool:
        """Whether the class is the repository's own, and none of its files has the method."""

    def parent(self, owner: str) -> str | None:
        """A class or a mixin from which this class may inherit methods."""

    def last_life(self, owner: str, method: str, since: int) -> Life | None:
        """When the class lost the method, if it had it at or after a step."""


class Repository(Protocol):
    """One work tree with the history of its branch. Paths are from its root, with slashes."""

    @property
    def today(self) -> int:
        """The step of the work tree, which follows that of the last commit."""

    @property
    def configuration(self) -> Configuration:
        """What the repository configures."""

    def members(self, classes: Collection[str]) -> Members:
        """The methods of these classes."""

    def lost_on_branch(self, step: int) -> Collection[str]:
        """The files that were deleted or moved on the branch that a step merged, if it did."""

    def lives(self, things: Collection[Thing]) -> Mapping[Thing, Sequence[Life]]:
        """The periods in which each thing existed, and where.

        A path gets at least those of every path that ends with it. An identifier (`Kind.NAME`) is
        looked for only in the work tree: `last_life` finds its past, which is slower.
        """

    def used(self, names: Collection[str]) -> Collection[str]:
        """Those of the names that the code has outside comments. A file's name doesn't count."""

    def still_names(self, manifest: str, dependency: str) -> bool:
        """Whether a manifest has a dependency's name anywhere, or can't be read to rule it out."""

    def last_life(self, names: Mapping[str, Collection[int | None]]) -> Mapping[str, Life]:
        """When and where the code last defined each of these names, which it no longer has.

        A name is found only if it was defined at one of the steps (commit numbers) given for it. A
        step of `None` stands for any recent step.
        """

    def instructions(self, procedures: bool) -> Sequence[tuple[int, str]]:
        """Each step that wrote new paragraphs in instruction files, with those, oldest first.

        Skills, subagents and commands count only with `procedures`. A paragraph is one line, in
        which each run of white space is one space.
        """

    def outside(self, paths: Collection[str]) -> Collection[str]:
        """Those of the paths that git can't see: ignored, or beneath a link or a submodule."""

    def look_up(self, asked: Lookup) -> Answer:
        """Whether a task runner would still find the name in `asked`. Nothing is run."""

    def successor(self, thing: Thing, life: Life) -> str | None:
        """What something that has gone is now, if the history shows it."""

    def ended_by(self, thing: Thing, life: Life) -> Commit | None:
        """The commit that took something away. `None` if that is not committed yet."""
