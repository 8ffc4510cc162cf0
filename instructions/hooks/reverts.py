"""Finds the memories that the work tree has outranked: those of a change that was taken back.

After "rename DomService to DomExtractor", a commit and its revert, the tree has the last word. Such
a memory is neither served nor held against a line, for as long as the tree says so.
"""

import re
from collections.abc import Iterable
from datetime import datetime

from stilltrue import Memory
from stilltrue.domain.values import digest
from stilltrue.instructions.hooks.folder import Folder, load, save
from stilltrue.instructions.repository.git import Git

SORT = "reverts"
MOST_NAMES = 6
"""How many of a memory's names are looked up, since each costs a search of the tree."""
_CODE_NAME = re.compile(
    r"`([\w./-]{3,})`|(?<![\w./-])((?=[\w./-]*(?:[a-z][A-Z]|\w[_/]\w|\w\.[a-z]))\w[\w./-]*\w)"
)
_PROSE = (".md", ".mdc")


def taken_back(folder: Folder, git: Git, memories: Iterable[Memory]) -> set[str]:
    """The ids of those of these memories that a later commit took back. A pinned one never is."""
    named = [x for x in memories if _names(x.text) and not (x.pinned or x.frozen)]
    if not named or not (head := git.text("rev-parse", "-q", "--verify", "HEAD", fine=1).strip()):
        return set()
    record = folder.file(SORT, str(git.root))
    known, found = (load(record) or {}).get(head, {}), set()
    for memory in named:
        said = max(memory.at, memory.confirmed_at or memory.at)
        key = digest(memory.id, str(said), str(memory.said_again_on))
        if key not in known:
            known[key] = _was_reverted(git, _names(memory.text), said)
            save(record, {head: known})
        if known[key]:
            found.add(memory.id)
    return found


def _names(text: str) -> list[str]:
    found = (quoted or bare for quoted, bare in _CODE_NAME.findall(text))
    inside = (x.removeprefix("./") for x in found if not x.startswith("/") and ".." not in x)
    return list(dict.fromkeys(inside))[:MOST_NAMES]


def _was_reverted(git: Git, names: list[str], said: datetime) -> bool:
    """Whether a commit since then removed one of the names, and so put back what was before.

    It did if that name had only come after the words, or if an old name among them has returned.
    A name that simply goes, as the user asked, shows nothing of the kind.
    """
    then = git.text(
        "rev-list", "-1", "--first-parent", f"--before={said.isoformat()}", "HEAD"
    ).strip()
    if not then or not git.text("rev-list", "-1", f"{then}..HEAD"):
        return False
    present = [name for name in names if _has(git, "HEAD", name)]
    lost = [x for x in names if x not in present and _changes(git, f"{then}..HEAD", x)]
    if not lost:
        return False
    if any(not _has(git, then, name) for name in lost):
        return True
    return any(not _has(git, then, name) and _changes(git, then, name) for name in present)


def _has(git: Git, commit: str, name: str) -> bool:
    """Whether a commit has the name as a path, or in a file that isn't prose."""
    files = git.fields("grep", "-lzIwF", "-e", name, commit, fine=1)
    in_code = any(not file.endswith(_PROSE) for file in files)
    return in_code or bool(git.text("ls-tree", commit, "--", name))


def _changes(git: Git, commits: str, name: str) -> bool:
    """Whether one of the latest of these commits adds or removes the name."""
    latest = git.text("rev-list", "--max-count=200", commits)
    for how in ([f"-S{name}"], ["--", name]):
        options = "--stdin", "--root", "-r", "-z", "--name-only", "--no-commit-id"
        files = git.fields("diff-tree", *options, *how, given=latest)
        if any(not file.endswith(_PROSE) for file in files):
            return True
    return False
