"""Reads other people's repositories from a folder of clones. None of their text is kept here.

`python -m benchmarks.outside.clones` prints the commands that fill the folder.
"""

import json
import subprocess
from hashlib import sha256
from pathlib import Path

SOURCES: dict[str, dict[str, str]] = json.loads(
    Path(__file__).with_name("sources.json").read_text("utf-8")
)


class Clone:
    """One source, at the commit that `sources.json` names."""

    def __init__(self, folder: Path, name: str) -> None:
        self.folder, self.name, self.source = folder, name, SOURCES[name]
        self._path = folder / name
        if not self._path.is_dir():
            raise SystemExit(f"{self._path} is missing. In {folder}, run: {command(name)}")

    def run(self, *arguments: str) -> bytes:
        """What git writes."""
        return subprocess.check_output(["git", "-C", str(self._path), *arguments])

    def git(self, *arguments: str) -> str:
        """The same, as text."""
        return self.run(*arguments).decode("utf-8", "replace")

    def read(self, path: str, commit: str | None = None) -> str:
        """One file."""
        return self.git("show", f"{commit or self.source['commit']}:{path}")

    def paths(self, folder: str, commit: str | None = None) -> list[str]:
        """Every file under a folder."""
        listed = self.git("ls-tree", "-rz", "--name-only", commit or self.source["commit"], folder)
        return listed.split("\0")[:-1]


def mark(text: str) -> str:
    """How a label names a text without holding it."""
    return sha256(text.encode()).hexdigest()[:8]


def command(name: str) -> str:
    """The command that clones a source."""
    return f"git clone --bare https://github.com/{SOURCES[name]['repository']} {name}"


if __name__ == "__main__":
    print(*map(command, SOURCES), sep="\n")
