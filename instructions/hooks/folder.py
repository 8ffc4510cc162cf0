"""The folder that one user has for one repository: its store, and what the hooks keep beside it."""

import json
import os
import stat
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from attrs import frozen

from stilltrue import Store
from stilltrue.adapters.readers.secrets import mask
from stilltrue.domain.errors import Error
from stilltrue.domain.values import digest
from stilltrue.instructions.hooks.relay import note_error, shared_git
from stilltrue.instructions.repository.git import Git

KEPT_SECONDS = 30 * 86_400

Opener = Callable[[Path], Store]


@frozen
class Folder:
    """One repository's folder.

    Beside the store it has JSON files: which repository owns it, the stale lines found in each work
    tree, what each session was told, what each settings file had before our hooks, and a note for
    each prompt that is not yet known to have been typed by the user.
    """

    path: Path

    @property
    def store(self) -> Path:
        """The database."""
        return self.path / "store.db"

    @property
    def due(self) -> Path:
        """A marker file that tells the keeper, our background process, that there is work here."""
        return self.path / "due"

    @property
    def warnings_only(self) -> Path:
        """A marker file that has the hooks give the stale lines alone, and keep nothing."""
        return self.path / "warnings-only"

    @property
    def reader_mark(self) -> str:
        """The `reader_mark` of the latest hook. Only that reader's keeper may read this store."""
        return load(self.path / "reader.json") or ""

    def use_reader(self, mark: str) -> None:
        """Hand the store's pending work to the keeper of the reader with this mark."""
        if mark != self.reader_mark:
            save(self.path / "reader.json", mark)

    def file(self, sort: str, *about: object) -> Path:
        """The path of the JSON file of one `sort` for the things in `about`: `SORT-DIGEST.json`."""
        return self.path / f"{sort}-{digest(ascii(about))}.json"

    def files(self, sort: str) -> list[Path]:
        """The files of one sort. Those that have not been written for 30 days are deleted first."""
        for path in self.path.glob(f"{sort}-*.json"):
            if (seen := stamp(path)) and seen[0] / 1e9 < time.time() - KEPT_SECONDS:
                path.unlink(missing_ok=True)
        return sorted(self.path.glob(f"{sort}-*.json"))

    @contextmanager
    def noting_errors(self) -> Iterator[None]:
        """Swallow any exception of the block, and save its message for `init --status` to show."""
        try:
            yield
        except Exception as error:
            note_error(self.path, cause_of(error))


def cause_of(error: Exception) -> str:
    """An error's message, with any secret in it masked."""
    return mask((str(error) if isinstance(error, Error | OSError) else repr(error))[:2_000])


def stores_folder() -> Path:
    """The folder that holds the folders of all the user's repositories."""
    data = Path(os.environ.get("XDG_DATA_HOME", ""))
    return (data if data.is_absolute() else Path.home() / ".local/share") / "stilltrue"


def work_trees(git: Git) -> list[Path]:
    """A repository's work trees, the main checkout first.

    In a copied repository git also lists those of the original, which are left out.
    """
    lines = git.text("worktree", "list", "--porcelain").split("\n")
    listed = (Path(x.removeprefix("worktree ")) for x in lines if x.startswith("worktree "))
    own = (x.resolve() for x in (*listed, git.root) if shared_git(x) == shared_git(git.root))
    return list(dict.fromkeys(own))


def stamp(path: str | Path) -> list[int]:
    """A file's time and size, which show when it changes. Empty if there is no such file."""
    try:
        found = os.stat(path)
    except OSError:
        return []
    return [found.st_mtime_ns, found.st_size]


def load(path: Path) -> Any:
    """What `save` wrote. All of it can be made again, so a missing or damaged file is `None`."""
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def save(path: Path, value: object) -> None:
    """Write a value to a file as JSON, whole or not at all."""
    replace(path, json.dumps(value).encode())


def replace(path: Path, data: bytes) -> None:
    """Write a file whole or not at all. It keeps its mode, and a new one is its owner's alone."""
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        draft.write_bytes(data)
        draft.chmod(stat.S_IMODE(path.stat().st_mode) if path.exists() else 0o600)
        draft.replace(path)
