"""Runs git in one work tree, and changes no file or branch there. It prefers plumbing commands."""

import os
import subprocess
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from stilltrue.domain.errors import InvalidInput

BATCH = 400


class Git:
    """Runs git commands in the work tree at `root`."""

    def __init__(self, root: Path) -> None:
        self.root = root

    @classmethod
    def around(cls, folder: Path) -> "Git | None":
        """The work tree that holds a folder, if one does."""
        root = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)
        return None if root is None else cls(root)

    def name_of(self, path: Path) -> str | None:
        """A path as git writes it, from the root. `None` if it is outside the work tree."""
        if not path.is_relative_to(self.root):
            return None
        return "/".join(path.relative_to(self.root).parts)

    def private(self, name: str) -> Path:
        """A path inside the git directory, which no commit or status ever shows."""
        return self.root / self.text("rev-parse", "--git-path", name).rstrip("\n")

    @cached_property
    def edge(self) -> frozenset[str]:
        """The commits whose parents a shallow clone lacks."""
        listed = self.private("shallow")
        ids = listed.read_text().split() if listed.exists() else []
        found = zip(ids, self.objects(ids), strict=True)
        return frozenset(id for id, body in found if b"\nparent " in body.partition(b"\n\n")[0])

    @cached_property
    def status(self) -> dict[str, str]:
        """Each path that differs from the last commit or is ignored, with git's two letters."""
        options = "--untracked-files=all", "--ignored=matching", "--ignore-submodules=all"
        entries = self.fields("status", "--porcelain", "-z", "--no-renames", *options)
        return {entry[3:]: entry[:2] for entry in entries}

    @cached_property
    def promisor(self) -> str | None:
        """The remote that has what a partial clone lacks. `None` for a whole clone."""
        keys = r"^(remote\..*\.promisor|extensions\.partialclone)$"
        for entry in self.fields("config", "-z", "--get-regexp", keys, fine=1):
            key, _, value = entry.partition("\n")
            if key.startswith("extensions."):
                return value
            if value.lower() not in ("false", "no", "off", "0"):
                return key.removeprefix("remote.").removesuffix(".promisor")
        return None

    def lacks(self, id: str) -> bool:
        """Whether this is a partial clone that would have to fetch an object."""
        return bool(self.promisor) and id not in self._held

    def fetch(self, ids: Collection[str]) -> None:
        """Fetch objects that a partial clone lacks, in one request, as git would each."""
        advice = "Check again when the remote can be reached, or use a clone made without --filter."
        if os.environ.get("GIT_NO_LAZY_FETCH", "").lower() in ("1", "true", "yes", "on"):
            raise InvalidInput("This clone lacks old files, and GIT_NO_LAZY_FETCH forbids a fetch.")
        settings = "fetch.negotiationAlgorithm=noop", "maintenance.auto=false", "gc.auto=0"
        options = "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--quiet"
        command = ["fetch", *options, "--filter=blob:none", "--stdin", "--", str(self.promisor)]
        try:
            self._run(command, "".join(f"{id}\n" for id in sorted(ids)), settings=settings)
        except InvalidInput as error:
            raise InvalidInput(f"{error}\nNothing was checked. {advice}") from error
        vars(self).pop("_held", None)
        if any(map(self.lacks, ids)):
            raise InvalidInput(f"{self.promisor} didn't send all that was asked for. {advice}")

    @cached_property
    def _held(self) -> frozenset[str]:
        options = "--batch-all-objects", "--unordered", "--batch-check=%(objectname)"
        return frozenset(self.text("cat-file", *options).split())

    def sizes(self, ids: Collection[str]) -> dict[str, int]:
        """The size of each of these objects that the clone has."""
        given = "".join(f"{id}\n" for id in ids if not self.lacks(id))
        lines = self._run(["cat-file", "--batch-check"], given).splitlines() if given else []
        return {x[0].decode(): int(x[-1]) for x in map(bytes.split, lines) if x[-1].isdigit()}

    def ignored(self, paths: Sequence[str]) -> list[str]:
        """The paths that an ignore rule matches, whether or not they exist or are tracked."""
        given = "".join(f"./{path}\0" for path in paths)
        found = self.fields("check-ignore", "--no-index", "-z", "--stdin", given=given, fine=1)
        return [path.removeprefix("./") for path in found]

    def objects(self, ids: Sequence[str]) -> Iterator[bytes]:
        """The content of each of these git objects, in order."""
        for first in range(0, len(ids), BATCH):
            batch, at = ids[first : first + BATCH], 0
            data = self._run(["cat-file", "--batch"], "".join(f"{id}\n" for id in batch))
            for id in batch:
                start = data.index(b"\n", at) + 1
                size = data[at:start].split()[-1]
                if not size.isdigit():
                    raise InvalidInput(f"This clone lacks the object {id}: fetch all its history.")
                at = start + int(size) + 1
                yield data[start : at - 1]

    def fields(self, *arguments: str, given: str = "", fine: int = 0) -> list[str]:
        """The NUL-separated output of a git command, which is `given` some standard input.

        The exit status `fine` counts as success, as 0 does.
        """
        return os.fsdecode(self._run(arguments, given, fine)).split("\0")[:-1]

    def text(self, *arguments: str, fine: int = 0) -> str:
        """The output of a git command. The exit status `fine` counts as success, as 0 does."""
        return self._run(arguments, "", fine).decode(errors="replace")

    def _run(
        self, arguments: Sequence[str], given: str, fine: int = 0, settings: Sequence[str] = ()
    ) -> bytes:
        literal = ["--literal-pathspecs"] if "--" in arguments else []
        options = [*literal, *(word for each in settings for word in ("-c", each))]
        command = ["git", "--no-optional-locks", *options, "-C", str(self.root), *arguments]
        try:
            done = subprocess.run(command, input=os.fsencode(given), capture_output=True)
        except FileNotFoundError as error:
            raise InvalidInput(
                "git is needed to read the history, and isn't on the PATH."
            ) from error
        if done.returncode not in (0, fine):
            reason = done.stderr.decode(errors="replace").strip()
            raise InvalidInput(f"git {arguments[0]} failed: {reason}")
        return done.stdout


def too_shallow(reason: str) -> InvalidInput:
    """The error for a clone with too little history."""
    return InvalidInput(
        f"This clone is shallow and {reason}, so it can't be checked. Run `git fetch --unshallow` "
        "first, or on GitHub Actions check out with `fetch-depth: 0`."
    )
