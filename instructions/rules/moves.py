"""What a folder or a glob has become, given where each of its files went.

`went` has each file's old path, with its new one, or `None` if it was deleted.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from stilltrue.instructions.rules.staleness import is_glob, matcher, tail

Went = Mapping[str, str | None]

TOGETHER = 0.8
"""The share of the moved files that must have gone to one place, for that to be the new name."""
NAMED = 3
"""How many places are named for files that were scattered."""


def moved_folder(folder: str, went: Went) -> str | None:
    """The folder that `folder` was renamed to, if most of its files moved, and moved together."""
    homes = Counter(
        "/".join(new.split("/")[: -len(old.removeprefix(folder).split("/"))])
        for old, new in went.items()
        if new
    )
    home, count = homes.most_common(1)[0] if homes else ("", 0)
    return f"{home}/" if home and _is_most(count, went) else None


def moved_glob(glob: str, went: Went) -> str | None:
    """The glob that matches the files where they went, if most moved, and moved together.

    It has the same wildcards, with other folders around them or another ending after them.
    """
    moved = [(old.rstrip("/"), new.rstrip("/")) for old, new in went.items() if new]
    for each in dict.fromkeys(x for old, new in moved[:20] for x in _respelt(glob, old, new)):
        fits = matcher(each, anywhere=floats(glob))
        if each != glob and _is_most(sum(bool(fits(new)) for _, new in moved), went):
            return each
    return None


def floats(glob: str) -> bool:
    """Whether a glob starts with a wildcard, and so names no one folder."""
    return is_glob(glob.split("/")[0])


def rooted(glob: str, place: str) -> str:
    """A glob as it is written from the root, given one `place` that it matched."""
    end, parts = tail(glob), place.split("/")
    fits = matcher(end)
    depth = next((n for n in range(len(parts)) if fits("/".join(parts[n:]))), 0)
    return end if floats(end) else "/".join([*parts[:depth], end])


def whereabouts(places: Sequence[str], *, whole: bool) -> str | None:
    """Words for where some files are now, such as "in lib/ and web/".

    Unless they are the `whole` of what was there, the words start with "partly".
    """
    if not places:
        return None
    folders = Counter(posixpath.dirname(place.rstrip("/")) for place in places)
    while len(folders) > NAMED and (depth := max(x.count("/") for x in folders)):
        deepest = [x for x in folders if x.count("/") == depth]
        for folder in deepest:
            folders[posixpath.dirname(folder)] += folders.pop(folder)
    names = [f"{x or '.'}/" for x, _ in folders.most_common(NAMED)]
    if len(set(places)) == 1:
        names = [places[0]]
    if len(folders) > NAMED:
        names.append("elsewhere")
    listed = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    return f"in {listed}" if whole else f"partly in {listed}"


def _is_most(count: int, went: Went) -> bool:
    moved = sum(new is not None for new in went.values())
    return count * 2 > len(went) and count >= TOGETHER * moved


def _respelt(glob: str, old: str, new: str) -> Iterator[str]:
    """The globs that may match a file's `new` path in the way that `glob` matched its `old` one."""
    ending = re.split(r"[*?}/]", glob)[-1]
    stem, name = posixpath.basename(old).removesuffix(ending), posixpath.basename(new)
    if stem and name.startswith(stem) and ending and name != stem:
        glob = glob.removesuffix(ending) + name.removeprefix(stem)
    yield glob
    parts, before, after = glob.split("/"), old.split("/"), new.split("/")
    fixed = next((n for n, part in enumerate(parts) if is_glob(part)), len(parts))
    if fixed and (head := after[: fixed - len(before)]):
        yield "/".join([*head, *parts[fixed:]])
    if len(before) == len(after):
        renamed = dict(zip(before, after, strict=True))
        yield "/".join(renamed.get(part, part) for part in parts)
