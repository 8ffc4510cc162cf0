"""Other people's repositories, read from a folder of clones. None of their text is kept here."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stilltrue.instructions.rules.instruction_files import is_instruction_file

HERE = Path(__file__).parent
SOURCES: dict[str, dict[str, str]] = json.loads((HERE / "sources.json").read_text("utf-8"))


def git(folder: Path, *arguments: str, check: bool = True) -> str:
    """What git prints."""
    run = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=check)
    return run.stdout.decode(errors="replace")


class Project:
    """One source, up to the commit that `sources.json` names."""

    def __init__(self, clones: Path, name: str) -> None:
        self.name, self.folder, self.head = name, clones / name, SOURCES[name]["commit"]
        if not self.folder.is_dir():
            url = f"https://github.com/{SOURCES[name]['repository']}"
            raise SystemExit(f"{self.folder} is missing. In {clones}, run: git clone {url} {name}")

    def edits(self) -> list[tuple[str, list[str]]]:
        """The commits that changed instruction files, oldest first, each with those files."""
        options = "--first-parent", "-m", "--reverse", "--no-renames", "--name-only"
        listed = git(self.folder, "log", *options, "--format=%x00%H", self.head).split("\0")[1:]
        found = ((id[:12], paths) for id, *paths in map(str.splitlines, listed))
        return [
            (id, some) for id, paths in found if (some := [*filter(is_instruction_file, paths)])
        ]

    def snapshots(self, count: int) -> list[str]:
        """The last commit, and others spread evenly back to the first instruction file."""
        since = f"{self.edits()[0][0]}..{self.head}"
        ids = git(self.folder, "rev-list", "--first-parent", since).split()
        return [ids[len(ids) * n // count][:12] for n in range(count)]

    @contextmanager
    def work_tree(self) -> Iterator[Path]:
        """A work tree to move about in, so that the clone's own is left alone."""
        with tempfile.TemporaryDirectory() as scratch:
            tree = Path(scratch, self.name)
            git(self.folder, "worktree", "add", "--detach", "--no-checkout", str(tree), self.head)
            try:
                yield tree
            finally:
                git(self.folder, "worktree", "remove", "--force", str(tree))


def labels(name: str) -> dict[str, str]:
    """A file of labels: each line has a label, a space, and what it labels."""
    path = HERE / f"{name}.txt"
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    return {key: label for label, _, key in (line.partition(" ") for line in lines)}
