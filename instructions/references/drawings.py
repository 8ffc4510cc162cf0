"""The paths in a drawn directory tree, each joined to the folders that it stands under."""

import re
from collections.abc import Iterator, Sequence

from stilltrue.instructions.references.terms import (
    Kind,
    Reference,
    Setting,
    Thing,
    path_in,
    plainly_path,
)

_BRANCH = re.compile(r"[├└┣┗][─━]|[|`+\\]--")
_ENTRY = re.compile(r"((?:[\W](?<![./@*<{\[(#]))*+)(\S+)(.*)")
_NOTE = re.compile(r"\s*$|\s{2}|\s+(?:[#(←→—–:<-]|//)")


def is_drawing(lines: Sequence[str]) -> bool:
    """Whether lines draw a directory tree: with branches such as `├─`, or by indenting paths."""
    if any(_BRANCH.search(line) for line in lines):
        return True
    entries = [entry for line in lines if (entry := _ENTRY.match(line))]
    plain = [x for x in entries if plainly_path(x[2]) and _NOTE.match(x[3])]
    return any(x[2].endswith("/") for x in plain) and len(plain) * 3 >= len(entries) * 2


def depth_of(line: str) -> int:
    """The column at which the name starts in a line of a drawn directory tree."""
    return len(entry[1]) if (entry := _ENTRY.match(line)) else 0


def in_drawing(lines: Sequence[tuple[int, str]]) -> Iterator[Reference]:
    """A reference for each entry of a drawn directory tree. `lines` come with their offsets.

    The top folder may stand for the repository itself, so each path is also tried without it.
    """
    above: list[tuple[int, str | None]] = []
    for start, line in lines:
        if not (entry := _ENTRY.match(line)) or entry[2][0] == "#":
            continue
        depth, name = len(entry[1]), path_in(entry[2].rstrip(",:"))
        if entry[1].endswith(("~", "$")):
            name = None  # What is drawn under `~/` or `$HOME/` is not in the repository.
        above = [each for each in above if each[0] < depth]
        above.append((depth, "." if entry[2] in (".", "./", "/") else name))
        parts = [part.strip("/") for _, part in above if part]
        if name and len(parts) == len(above) and (plainly_path(name) or _NOTE.match(entry[3])):
            ending = "/" if name.endswith("/") else ""
            paths = ["/".join(parts) + ending]
            if len(parts) > 1:
                paths.append("/".join([".", *parts[1:]]) + ending)
            span = start + depth, start + depth + len(name)
            yield Reference(span, tuple(Thing(Kind.PATH, x) for x in paths), Setting.DRAWING)
