"""Finds the lines in which a maintainer may have mended a reference. It uses none of the checker.

A candidate is a line that a commit edited or deleted, losing a path, a name, a command or a version
that a plain search doesn't find in that commit's code. Each is then read, and labelled in
`mends.txt`.
"""

import difflib
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.instructions.projects import Project, git

MOST = 40
LONGEST_DELETION = 3
"""More lines than this, deleted together, are a reorganisation."""

_PATH = r"(?<![\w:/.-])[\w.@*-]+(?:/[\w.@*\[\]-]+)+/?|[\w.-]+/(?!\w)|\b[\w-]+\.[a-z]{2,5}\b(?![/(])"
_COMMAND = r"\b(?:npm|pnpm|yarn|bun|make|just|task|mise|rake|poetry|uv)(?: run)? [a-z][\w:-]+"
_VERSION = r"\b[A-Z][A-Za-z.]+\W{1,4}v?\d+(?:\.\d+)*\b"
_NAME = r"--[a-z][\w-]+|\b\w+[_-][\w-]+|\b\w*[a-z][A-Z]\w+"


class Candidate(NamedTuple):
    """`lost` is what the line at the commit's parent has, and its file then has no longer."""

    commit: str
    path: str
    line: int
    old: str
    new: str
    lost: list[str]


def candidates(project: Project) -> list[Candidate]:
    """Oldest first: all of them, or an even sample, so that no one project outweighs the rest."""
    found = list(_all(project))
    return [found[len(found) * n // MOST] for n in range(MOST)] if len(found) > MOST else found


def _all(project: Project) -> Iterator[Candidate]:
    for commit, paths in project.edits():
        for path in paths:
            old, new = (
                git(project.folder, "show", f"{at}:{path}", check=False)
                for at in (f"{commit}^", commit)
            )
            for number, line, mended in _edited(old.split("\n"), new.split("\n")) if new else ():
                lost = [x for x in _tokens(line) if x not in new or _moved(x, line, mended)]
                if lost := [x for x in lost if _lacks(project, commit, path, x, bool(mended))]:
                    yield Candidate(commit, path, number, line, mended, lost)


def _edited(old: list[str], new: list[str]) -> Iterator[tuple[int, str, str]]:
    for kind, first, last, start, end in difflib.SequenceMatcher(
        None, old, new, False
    ).get_opcodes():
        for number in range(first, last) if kind != "equal" else ():
            alike = difflib.get_close_matches(old[number], new[start:end], 1, 0.6)
            if alike or last - first <= LONGEST_DELETION:
                yield number + 1, old[number], "".join(alike)


def _tokens(line: str) -> set[str]:
    line = re.sub(r"https?://\S+", "", line)
    code = " ".join(re.findall(r"`([^`]+)`", line))
    names = re.findall(_NAME, re.sub(_PATH, "", code)) + re.findall(r"`([\w@/.-]+)`", line)
    return {*re.findall(f"{_PATH}|{_COMMAND}|{_VERSION}", line), *names}


def _moved(token: str, line: str, mended: str) -> bool:
    return "/" in token and bool(mended) and token not in _tokens(mended)


def _lacks(project: Project, commit: str, path: str, token: str, mended: bool) -> bool:
    if re.fullmatch(_VERSION, token):
        return mended
    if re.fullmatch(_PATH, token):
        token = token.rstrip("/.")
        places = (posixpath.join(base, token) for base in ("", posixpath.dirname(path)))
        files = git(project.folder, "ls-tree", "-rt", "--name-only", commit).split("\n")
        if any(posixpath.normpath(place) in files for place in places):
            return False
        return (mended and "/" in token) or not any(x.endswith(f"/{token}") for x in files)
    word, prose = token.split()[-1], (":!*.md", ":!*.mdx", ":!*.mdc", ":!*.rst")
    if " " in token and mended:
        return True
    return not git(project.folder, "grep", "-lIFw", "-e", word, commit, "--", *prose, check=False)
