"""Finds the hooks' store for the repository that a command is run in."""

import os
from contextlib import suppress
from pathlib import Path

from stilltrue.adapters.entrypoints.cli import common as c
from stilltrue.domain.errors import InvalidInput
from stilltrue.instructions.hooks import ownership
from stilltrue.instructions.hooks.folder import Folder
from stilltrue.instructions.repository.git import Git


def repository_here() -> Git:
    """The work tree that holds the current folder."""
    if (git := Git.around(Path.cwd())) is None:
        raise InvalidInput("This folder is not in a git repository. Run it in your project.")
    return git


def hooks_here(*, needs_store: bool = True) -> tuple[Git, Folder]:
    """That work tree, and the folder of its hooks' store."""
    folder = ownership.folder_of(git := repository_here())
    if needs_store and not folder.store.exists():
        raise InvalidInput("No hook has heard anything here. Set them up with `stilltrue init`.")
    return git, folder


def default_store() -> str:
    """The store for a command that was given none: this folder's own, or else the hooks'."""
    if os.path.exists(c.DB):
        return c.DB
    with suppress(InvalidInput):
        if ownership.pointer_of(git := repository_here()).exists():
            folder = ownership.folder_of(git)
            may_start = folder.path.is_dir() and not folder.warnings_only.exists()
            if may_start or folder.store.exists():
                return str(folder.store)
    return c.DB
