"""Which repository a store's folder belongs to, even after the repository is moved or copied.

A repository names its folder in a file, the pointer, and so does any copy of it. The folder
therefore records where that file is and when it was written. A move takes the file away from there
and keeps its time. A copy leaves it there, and is usually newer.
"""

import os
import re
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import TypedDict

from stilltrue.domain.values import digest
from stilltrue.instructions.hooks import inspection
from stilltrue.instructions.hooks.folder import Folder, load, save, stamp, stores_folder
from stilltrue.instructions.hooks.relay import POINTER, shared_git
from stilltrue.instructions.repository.git import Git

OWNER = "owner.json"


class Owner(TypedDict):
    """A pointer's path, and when it was written: 0 if `init --undo` has removed it."""

    pointer: str
    written: int


def folder_of(git: Git) -> Folder:
    """A repository's store folder: the one that it names, if it owns that, or else a free one."""
    stores, named = stores_folder(), _name_in(pointer_of(git))
    if named and owns(git, Folder(stores / named)):
        return Folder(stores / named)
    usual = usual_name(git)
    names = chain([usual], (f"{usual}-{number}" for number in count(2)))
    folders = (Folder(stores / name) for name in names)
    return next(folder for folder in folders if _is_free(folder, git))


def owns(git: Git, folder: Folder) -> bool:
    """Whether a repository that names this folder is the one that it was made for."""
    pointer = pointer_of(git)
    owner = load(folder.path / OWNER)
    if not owner:
        return _made_for(folder) in (None, pointer)
    recorded = Path(owner["pointer"])
    if _name_in(recorded) == folder.path.name:
        return recorded.parent.samefile(pointer.parent)
    return _written(pointer) <= int(owner["written"])


def claim(git: Git, folder: Folder) -> None:
    """Record where the folder's repository is now."""
    pointer = pointer_of(git)
    owner = Owner(pointer=str(pointer), written=_written(pointer))
    if load(folder.path / OWNER) != owner:
        save(folder.path / OWNER, owner)


def admit(git: Git, folder: Folder) -> bool:
    """Whether this repository owns the store's folder, so that its hooks may use it.

    If not, it is a copy. The file in which it names the folder is then touched, so that it can't
    pass for the original once that has moved.
    """
    if owns(git, folder):
        claim(git, folder)
        return True
    with suppress(OSError):
        os.utime(pointer_of(git))
    return False


def pointer_of(git: Git) -> Path:
    """The path of the pointer: the file in the shared git directory that names a store's folder."""
    return shared_git(git.root) / POINTER


def usual_name(git: Git) -> str:
    """The name for a repository's folder.

    It depends on the first commits, to tell it from another project that was once at this path.
    """
    shared = shared_git(git.root)
    first = git.text("rev-list", "--max-parents=0", "--ignore-missing", "HEAD", "--")
    name = shared.parent.name if shared.name == ".git" else shared.name
    return f"{re.sub(r'[^A-Za-z0-9]+', '-', name)[:40]}-{digest(ascii(str(shared)), first)[:12]}"


def _is_free(folder: Folder, git: Git) -> bool:
    """Whether no other repository owns a folder, as one that has moved from this path may."""
    owner: Owner | None = load(folder.path / OWNER)
    return not owner or owner["pointer"] == str(pointer_of(git))


def _made_for(folder: Folder) -> Path | None:
    """The pointer of the repository that a folder with no owner was made for, if that can be told.

    Release 0.2 recorded no owner, so this looks among the work trees that it inspected.
    """
    for found in filter(None, map(load, folder.files(inspection.SORT))):
        git = Git(Path(found["root"]))
        if _name_in(pointer_of(git)) == folder.path.name and usual_name(git) == folder.path.name:
            return pointer_of(git)
    return None


def _name_in(pointer: Path) -> str | None:
    with suppress(OSError):
        if re.fullmatch(r"[\w-]{1,80}", name := pointer.read_text("ascii", "replace").strip()):
            return name
    return None


def _written(pointer: Path) -> int:
    return next(iter(stamp(pointer)), 0)
