"""What a work tree's instruction files say, and which lines the repository shows to be stale.

That can take seconds, so it is found by a process of its own and kept until the tree changes.
"""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from threading import Thread
from typing import NamedTuple, TypedDict

from stilltrue.adapters.readers.secrets import mask
from stilltrue.application.inputs import MAX_MEMORY
from stilltrue.domain.values import digest
from stilltrue.instructions.hooks.folder import Folder, cause_of, load, save, stamp
from stilltrue.instructions.hooks.relay import launch, note_error
from stilltrue.instructions.repository.git import Git

SORT = "inspection"


class Line(TypedDict):
    """A line of an instruction file. `place` is its path and its number."""

    place: str
    text: str


class Stale(Line):
    """A line, and what the repository says against it."""

    reasons: list[str]


class Stated(Line):
    """A statement of an instruction file. `reading` adds its headings, and `at` is its date."""

    reading: str
    at: str | None


class Inspection(TypedDict):
    """What a check found in a work tree: its `stale` lines, and all that its files have `stated`.

    It is outdated once the digest `tree` changes, or the time or size of one of the `files`.
    """

    root: str
    extra: list[str]
    tree: str
    files: dict[str, list[int]]
    stale: list[Stale]
    stated: list[Stated]
    error: str | None


class Site(NamedTuple):
    """A work tree, and any `extra` folders that an agent loads with it."""

    folder: Folder
    root: str
    extra: list[str]

    @property
    def file(self) -> Path:
        """Where its inspection is kept."""
        return self.folder.file(SORT, self.root, self.extra)

    def last(self) -> Inspection | None:
        """The saved inspection, unless an instruction file that it read has been edited since."""
        found: Inspection | None = load(self.file)
        edited = not found or any(stamp(path) != was for path, was in found["files"].items())
        return None if edited else found

    def current(self, seconds: float | None = None) -> Inspection | None:
        """An inspection of the work tree as it is now.

        `None` if that takes longer than `seconds`. It is then finished in the background.
        """
        found = self.last()
        if found and not found["error"] and found["tree"] == self.tree(found["files"]):
            return found
        # Clear the old stale lines meanwhile, since they may be those of another branch.
        if old := load(self.file):
            save(self.file, {**old, "tree": "", "stale": [], "error": None})
        process = launch(SORT, str(self.folder.path), self.root, *self.extra)
        waiting = Thread(target=os.waitpid, args=(process, 0), daemon=True)
        waiting.start()
        waiting.join(seconds)
        return None if waiting.is_alive() else self.last()

    def tree(self, files: Iterable[str]) -> str:
        """A digest that changes with the commit, any edit, or a new file next to one of `files`."""
        git = Git(Path(self.root))
        head = git.text("rev-parse", "-q", "--verify", "HEAD", fine=1)
        edited = [str(git.root / path) for path, state in git.status.items() if state != "!!"]
        beside = sorted({*self.extra, *map(os.path.dirname, files)})
        return digest(head, ascii([list(git.status), *map(stamp, edited + beside)]))


def inspect(site: Site) -> Inspection:
    """Check a site's instruction files. A failure is returned as the inspection's `error`.

    The paths of the lines found are relative to the current folder.
    """
    # Imported here, so that a hook which has no need of the checker starts sooner.
    from stilltrue.instructions.checker import checking
    from stilltrue.instructions.checker.files import read_files

    found = Inspection(
        root=site.root, extra=site.extra, tree="", files={}, stale=[], stated=[], error=None
    )
    try:
        files = read_files([site.root, *site.extra], Git(Path(site.root)), None)
        found["files"] = {str(file.path): stamp(file.path) for file in files}
        found["tree"] = site.tree(found["files"])
        for each in checking.findings(site.root, site.extra):
            place, reasons = f"{each.path}:{each.line}", list(map(str, each.references))
            found["stale"].append(Stale(place=place, text=mask(each.text), reasons=reasons))
        found["stated"] = [
            Stated(
                place=f"{each.path}:{each.line}",
                text=mask(each.text),
                reading=mask(each.reading)[:MAX_MEMORY],
                at=each.at.isoformat() if each.at else None,
            )
            for each in checking.statements(site.root, site.extra)
        ]
    except Exception as error:
        found["error"] = cause_of(error)
        note_error(site.folder.path, f"The instruction files were not checked. {found['error']}")
    return found


if __name__ == "__main__":
    asked = Site(Folder(Path(sys.argv[1])), sys.argv[2], sys.argv[3:])
    with asked.folder.noting_errors():
        os.chdir(asked.root)
        save(asked.file, inspect(asked))
        asked.folder.due.touch()
