"""The commits of a range, and the commit that wrote each line of a file."""

import re
from datetime import UTC, datetime
from typing import NamedTuple

from attrs import evolve

from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.values import TICK
from stilltrue.instructions.repository.git import Git, too_shallow
from stilltrue.instructions.rules.commits import Commit

_BLAMED = re.compile(r"^([0-9a-f]{40,64}) (\d+) \d+", re.MULTILINE)


class Origin(NamedTuple):
    """The commit that wrote a line, and the line's number there."""

    commit: str
    line: int


def commits(git: Git, *revisions: str) -> list[Commit]:
    """The commits that `git rev-list` gives, newest first, with git's own dates."""
    options = "--topo-order", "--encoding=UTF-8", "--format=%x00%H %ct %P%n%B%x00"
    found = []
    for record in git.text("rev-list", *options, *revisions, "--").split("\0")[1::2]:
        head, _, message = record.partition("\n")
        id, seconds, *parents = head.split()
        found.append(Commit(id, datetime.fromtimestamp(int(seconds), UTC), message, tuple(parents)))
    return found


class Log:
    """A branch's commits, each dated later than its parents.

    Git's own dates tie within a second and after a rebase, and clocks can be wrong.
    """

    def __init__(self, git: Git) -> None:
        self._git = git
        self._dates: dict[str, datetime] = {}

    def range(self, revisions: str) -> list[Commit]:
        """The commits of a range such as `main..HEAD`, newest first."""
        if not revisions.strip() or revisions.startswith("-"):
            raise InvalidInput(f"{revisions!r} is not a range of commits, such as main..HEAD.")
        found = commits(self._git, revisions)
        if self._git.edge.intersection(each.id for each in found):
            raise too_shallow(f"{revisions} reaches its edge")
        self._learn_dates(revisions)
        return [evolve(each, at=self._dates[each.id]) for each in found]

    def blame(self, path: str) -> list[Origin | None]:
        """The origin of each line of a file, or `None` for one that is not committed.

        Changing a line's spacing, or moving it, doesn't count as writing it.
        """
        born = self._git.text("rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--")
        if not born or not self._git.text("ls-tree", "HEAD", "--", path):
            return []
        listed = self._git.text("config", "--path", "--get-all", "blame.ignoreRevsFile", fine=1)
        files = [name for name in listed.splitlines() if (self._git.root / name).is_file()]
        options = ["--no-ignore-revs-file", *(f"--ignore-revs-file={name}" for name in files)]
        # A partial clone would fetch, one by one, the files of other branches and those beside it.
        options.append("--first-parent" if self._git.promisor else "-C8")
        blamed = self._git.text("blame", "--porcelain", "-w", "-M", *options, "--", path)
        found = _BLAMED.findall(blamed)
        if self._git.edge.intersection(id for id, _ in found):
            raise too_shallow(f"the lines of {path} can't be dated")
        return [Origin(id, int(line)) if id.strip("0") else None for id, line in found]

    def date(self, commit: str) -> datetime:
        """When a commit of the current branch was made."""
        if commit not in self._dates:
            self._learn_dates("HEAD")
        return self._dates[commit]

    def _learn_dates(self, revisions: str) -> None:
        named = self._git.text("rev-parse", revisions, "--").split()
        tips = [each.lstrip("^") for each in named if each != "--"]
        order = "--topo-order", "--reverse", "--timestamp", "--parents"
        for line in self._git.text("rev-list", *order, *tips, "--").splitlines():
            seconds, id, *parents = line.split()
            after = (self._dates[parent] + 2 * TICK for parent in parents)
            self._dates[id] = max([datetime.fromtimestamp(int(seconds), UTC), *after])
