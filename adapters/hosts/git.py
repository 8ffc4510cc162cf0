"""What git knows: the messages of a range of commits, and the commit that wrote each line."""

import re
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

from attrs import frozen

from stilltrue.domain.errors import InvalidInput

TICK = timedelta(microseconds=1)

_BLAMED = re.compile(r"^([0-9a-f]{40,64}) \d+ \d+", re.MULTILINE)
_REVERTS = re.compile(r"^This reverts commit ([0-9a-f]{40,64})", re.MULTILINE)
_TRAILER = re.compile(r"^(?:[\w-]+-by|Change-Id|Cc): .*$", re.MULTILINE | re.IGNORECASE)


@frozen
class Commit:
    """A commit. `at` is its date, moved on where needed to come after that of every parent."""

    id: str
    at: datetime
    message: str


class Repository:
    """A work tree."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._dates: dict[str, datetime] = {}

    @classmethod
    def around(cls, folder: Path) -> "Repository | None":
        """The work tree that holds a folder, if one does."""
        root = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
        return None if root is None else cls(root)

    def private(self, name: str) -> Path:
        """A path inside the git directory, which no commit or status ever shows."""
        return self.root / self._git("rev-parse", "--git-path", name).rstrip("\n")

    def log(self, revisions: str) -> list[Commit]:
        """The range's commits, oldest first, less merges, reverts and what those took back."""
        if not revisions.strip() or revisions.startswith("-"):
            raise InvalidInput(f"{revisions!r} is not a range of commits, such as main..HEAD.")
        form = "--format=%x00%H%n%B"
        listing = self._git("rev-list", "--topo-order", "--encoding=UTF-8", form, revisions, "--")
        merges = set(self._git("rev-list", "--merges", revisions, "--").split())
        records = [re.sub(r"commit \w+\n\Z", "", each) for each in listing.split("\0")[1:]]
        messages = {id: message for id, _, message in (each.partition("\n") for each in records)}
        self._refuse_cut_history(revisions, messages)
        self._learn_dates(revisions)
        commits, undone = [], set[str]()
        for id, message in messages.items():
            if id in undone:
                continue
            reverted = _REVERTS.findall(message)
            undone.update(reverted)
            text = _TRAILER.sub("", message).strip()
            if text and not reverted and id not in merges:
                commits.append(Commit(id, self._dates[id], text))
        return commits[::-1]

    def blame(self, path: Path) -> list[str | None]:
        """The commit of each line, if it has one. Spacing and moves don't count."""
        name = path.relative_to(self.root).as_posix()
        born = self._git("rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--")
        if not born or not self._git("ls-tree", "HEAD", "--", name):
            return []
        found = _BLAMED.findall(self._git("blame", "--porcelain", "-w", "-M", "--", name))
        return [id if id.strip("0") else None for id in found]

    def date(self, commit: str) -> datetime:
        """When a commit of the current branch was made."""
        if commit not in self._dates:
            self._learn_dates("HEAD")
        return self._dates[commit]

    def _learn_dates(self, revisions: str) -> None:
        """Git's own dates tie within a second and after a rebase, and clocks can be wrong."""
        tips = [x.lstrip("^") for x in self._git("rev-parse", revisions, "--").split() if x != "--"]
        order = "--topo-order", "--reverse", "--timestamp", "--parents"
        for line in self._git("rev-list", *order, *tips, "--").splitlines():
            seconds, id, *parents = line.split()
            after = (self._dates[parent] + 2 * TICK for parent in parents)
            self._dates[id] = max([datetime.fromtimestamp(int(seconds), UTC), *after])

    def _refuse_cut_history(self, revisions: str, commits: dict[str, str]) -> None:
        shallow = self.private("shallow")
        if shallow.exists() and commits.keys() & set(shallow.read_text().split()):
            raise InvalidInput(
                f"This clone is shallow and {revisions} reaches its edge, so commits are missing "
                "and lines can't be dated. Run `git fetch --unshallow` first."
            )

    def _git(self, *arguments: str) -> str:
        command = ["git", "--literal-pathspecs", "-C", str(self.root), *arguments]
        try:
            done = subprocess.run(command, capture_output=True, check=False)
        except FileNotFoundError as error:
            raise InvalidInput("git is needed to date lines, and isn't on the PATH.") from error
        if done.returncode:
            reason = done.stderr.decode(errors="replace").strip()
            raise InvalidInput(f"git {arguments[0]} failed: {reason}")
        return done.stdout.decode(errors="replace")
