"""Every version of every file along a branch's first parents, ending with the work tree."""

import os
import posixpath
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from stilltrue.adapters.files.text import MIB, opened
from stilltrue.instructions.repository.git import Git
from stilltrue.instructions.rules.code import is_source
from stilltrue.instructions.rules.staleness import NOW, Life

LARGEST = 8 * MIB
"""A file of more bytes than this is taken to be data, and is not read."""
LARGEST_OTHER = MIB
"""The same for a file that isn't in a programming language, when names are looked for."""

_UNCOMMITTED = "work tree"
_SUBMODULE, _SYMLINK = "160000", "120000"


class Version(NamedTuple):
    """What a file held from commit number `step` on. `blob` is `None` if it was deleted then."""

    path: str
    step: int
    blob: str | None


class Timeline:
    """The history of every file on the checked-out branch, counted in steps.

    Step `n` is `commits[n]`, oldest first. The step after the last is what is not committed yet.
    """

    def __init__(self, git: Git) -> None:
        self.git = git
        options = "--first-parent", "--reverse", "--ignore-missing"
        self.commits = git.text("rev-list", *options, "HEAD", "--").split()
        self.versions: dict[str, list[Version]] = defaultdict(list)
        self.changes: list[list[Version]] = [[] for _ in range(len(self.commits) + 1)]
        self.has_old_code = True
        """False for a partial clone that lacks too much of it to fetch."""
        self._modes: dict[str, str] = {}
        for version in (*self._committed(), *self._uncommitted()):
            self.versions[version.path].append(version)
            self.changes[version.step].append(version)

    @cached_property
    def present(self) -> list[Version]:
        """The files of the work tree, less the ignored ones."""
        return [versions[-1] for versions in self.versions.values() if versions[-1].blob]

    @cached_property
    def links(self) -> tuple[str, ...]:
        """The submodules and symbolic links, each with a slash: git sees nothing beneath them."""
        modes = ((x.path, self._modes.get(x.path)) for x in self.present)
        return tuple(f"{path}/" for path, mode in modes if mode in (_SUBMODULE, _SYMLINK))

    @cached_property
    def lives(self) -> dict[str, list[Life]]:
        """The periods in which each file and folder existed, keyed by its base name.

        A folder exists for as long as it has files.
        """
        found: dict[str, list[Life]] = defaultdict(list)
        born: dict[str, int] = {}
        held: Counter[str] = Counter()

        def count(place: str, change: int, step: int) -> None:
            """Add an entry to a place or take one away, and tell its folder if it comes or goes."""
            held[place] += change
            comes_or_goes = held[place] == (1 if change > 0 else 0)
            if comes_or_goes and place:
                folder, name = posixpath.split(place.rstrip("/"))
                if change > 0:
                    born[place] = step
                else:
                    found[name].append(Life(place, born.pop(place), step))
                count(folder and f"{folder}/", change, step)

        for step, changes in enumerate(self.changes):
            # New files come first, so that a folder whose files are all replaced lives on.
            for version in sorted(changes, key=lambda each: not each.blob):
                if bool(version.blob) != (version.path in born):
                    count(version.path, 1 if version.blob else -1, step)
        for place, step in born.items():
            found[posixpath.basename(place.rstrip("/"))].append(Life(place, step, NOW))
        return dict(found)

    def since(self, path: str, step: int) -> list[Version]:
        """The version that a file had at a step, if any, and all the later ones."""
        versions = self.versions[path]
        return versions[max(bisect_right(versions, step, key=lambda x: x.step) - 1, 0) :]

    def gone_and_new(self, step: int) -> tuple[list[Version], list[Version]]:
        """The last versions of the files that went at a step, and the first of those that came."""
        gone, new = [], []
        for version in self.changes[step]:
            before = self.since(version.path, step - 1)[0]
            was_there = before.step < step and bool(before.blob)
            if was_there and not version.blob:
                gone.append(before)
            elif version.blob and not was_there:
                new.append(version)
        return gone, new

    def without_data(self, versions: Sequence[Version]) -> list[Version]:
        """These versions, less those that are large and those that a partial clone lacks.

        Only their sizes are looked at. Source code in git's history is taken to be small.
        """
        stored = {x for x in versions if self.is_stored(x)}
        sizes = self.git.sizes({str(x.blob) for x in stored if not is_source(x.path)})

        def is_small(version: Version) -> bool:
            if is_source(version.path):
                return version not in stored or not self.git.lacks(str(version.blob))
            if version in stored:
                return sizes.get(str(version.blob), LARGEST) <= LARGEST_OTHER
            try:
                return os.lstat(f"{self.git.root}/{version.path}").st_size <= LARGEST_OTHER
            except OSError:
                return True

        return [each for each in versions if not each.blob or is_small(each)]

    def read(self, versions: Sequence[Version]) -> Iterator[tuple[Version, bytes]]:
        """Each version with its content, in order. A deleted file's content is empty."""
        stored = [self.is_stored(each) for each in versions]
        blobs = self.git.objects(
            [str(x.blob) for x, kept in zip(versions, stored, strict=True) if kept]
        )
        for version, kept in zip(versions, stored, strict=True):
            yield version, next(blobs) if kept else self._on_disk(version)

    def is_stored(self, version: Version) -> bool:
        """Whether to read a version from git, and not from the disk.

        The disk is quicker for a file's last version, but a sparse checkout may not have it.
        """
        if version.blob in (None, _UNCOMMITTED) or self._modes[version.path] == _SUBMODULE:
            return False
        is_last = version is self.versions[version.path][-1]
        return not (is_last and os.path.lexists(f"{self.git.root}/{version.path}"))

    def _on_disk(self, version: Version) -> bytes:
        path = f"{self.git.root}/{version.path}"
        if not version.blob or os.path.islink(path) or not os.path.isfile(path):
            return b""
        if os.path.getsize(path) > LARGEST:
            return b""
        with opened(path) as stream:
            return stream.read()

    def _committed(self) -> Iterator[Version]:
        pairs = zip(self.commits, ["", *self.commits], strict=False)
        given = "".join(f"{id} {parent}".strip() + "\n" for id, parent in pairs)
        options = "--stdin", "--root", "--always", "-r", "-z", "--no-renames", "--no-abbrev"
        fields, step = iter(self.git.fields("diff-tree", *options, given=given)), -1
        for field in fields:
            if not field.startswith(":"):
                step += 1
                continue
            (_, mode, _, blob, letter), path = field.split(), next(fields)
            if letter != "D":
                self._modes[path] = mode
            yield Version(path, step, None if letter == "D" else blob)

    def _uncommitted(self) -> Iterator[Version]:
        for path, letters in self.git.status.items():
            if letters != "!!":
                there = os.path.lexists(self.git.root / path)
                yield Version(path.rstrip("/"), len(self.commits), _UNCOMMITTED if there else None)
