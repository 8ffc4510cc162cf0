"""When an `@path` import loads nothing, and which file it was meant to load.

An import is relative to its own file, and an agent that can't find it says nothing. So it is held
against that one place, whether or not a file was ever there.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence

from stilltrue.instructions.references.absence import is_optional
from stilltrue.instructions.references.terms import Kind, Thing
from stilltrue.instructions.rules.instruction_files import DOCUMENTS, is_borrowed
from stilltrue.instructions.rules.repository import Repository
from stilltrue.instructions.rules.sites import Broken, Site, mention_at
from stilltrue.instructions.rules.staleness import NOW, Break, Life, matcher, tail

_PLACEHOLDER = re.compile(r"(?:^|/)path/to/")


def unloaded(
    repository: Repository, sites: Iterable[Site], broken: Iterable[Broken]
) -> Iterator[Broken]:
    """The imports that load nothing, less those whose own file is among the `broken` paths."""
    lost_at = {each.site: each.lost.life.place.rstrip("/") for each in broken}
    for site in sites:
        if not (site.reference.imported and site.page.imports_from_beside):
            continue
        path, beside = site.reference.things[0].name, site.page.beside
        place = _place_of(path, beside)
        if not place or path in site.page.loaded or _is_there(repository, place):
            continue
        if lost_at.get(site) == place or is_optional(site.sentence):
            continue
        if not _is_path(repository, path, beside):
            continue
        now = _meant(repository, path, beside)
        # An ignored file is one that each person may make, or not.
        if not now and repository.outside([place]):
            continue
        was_there = bool(_from_above(repository, path, beside))
        if not was_there and _is_named_with_at(repository, path):
            continue
        doubt = None if was_there or now else _doubt(repository, site, path)
        lost = Break(Thing(Kind.IMPORT, path), Life(place, 0, 0))
        yield Broken(site, mention_at(site), lost, None, now, gone_for_good=False, doubt=doubt)


def _is_named_with_at(repository: Repository, path: str) -> bool:
    """Whether the `@` is part of a file's name: such a file is there, or the code names one."""
    name = Thing(Kind.NAME, f"@{path}")
    return bool(repository.lives([name])[name])


def _doubt(repository: Repository, site: Site, path: str) -> str | None:
    """Why an import that never loaded anything here may load something where it is installed."""
    if site.page.home or any(life.end == NOW for life in _lives(repository, path)):
        return "no commit had it there, so this may be a template that is installed elsewhere"
    return None


def _place_of(path: str, beside: str) -> str | None:
    """Where an import in the folder `beside` leads. `None` if that is outside the repository."""
    place = posixpath.normpath(posixpath.join(beside, path))
    return None if path.startswith(("/", "~")) or place.split("/")[0] in (".", "..") else place


def _is_there(repository: Repository, place: str) -> bool:
    """Whether git has a file or a folder at this place."""
    return any(x.end == NOW and x.place.rstrip("/") == place for x in _lives(repository, place))


def _is_path(repository: Repository, path: str, beside: str) -> bool:
    """Whether the words after an `@` are meant as a file.

    A person (`@alice`), a team or a package (`@acme/ui`) and a decorator (`@app.route`) are not.
    """
    if _PLACEHOLDER.search(path) or path.endswith("/"):
        return False
    if path.startswith(("./", "../")) or path.endswith(DOCUMENTS):
        return True
    if _from_above(repository, path, beside):
        return True
    first, slash, _ = path.partition("/")
    suffix = posixpath.splitext(path)[1]
    is_file_name = bool(suffix and _lives(repository, f"*{suffix}"))
    if not slash:
        return is_file_name
    # The names of packages and teams are in lower case.
    starts_here = any(_is_there(repository, posixpath.join(x, first)) for x in _above(beside))
    return starts_here and (is_file_name or not path.islower())


def _meant(repository: Repository, path: str, beside: str) -> str | None:
    """The file that an import which loads nothing was meant to load, if only one fits.

    That is the file at this path from a folder above, wherever it has gone since. Failing that, it
    is the only file whose path ends with this one.
    """
    for life in _from_above(repository, path, beside)[:1]:
        if life.end == NOW:
            return life.place
        now = repository.successor(Thing(Kind.PATH, life.place), life)
        return now if now and _is_there(repository, now) else None
    fits = matcher(tail(path), anywhere=True)
    present = (x.place for x in _lives(repository, path) if x.end == NOW and fits(x.place))
    found = [x for x in present if not is_borrowed(x) and not x.endswith("/")]
    return found[0] if len(found) == 1 and "/" in tail(path) else None


def _from_above(repository: Repository, path: str, beside: str) -> list[Life]:
    """The files ever at this path from `beside` or a folder above: the latest, nearest first."""
    places = [_place_of(x, folder) for folder in _above(beside) for x in (path, tail(path))]
    found = [life for life in _lives(repository, path) if life.place in places]
    return sorted(found, key=lambda life: (-life.end, places.index(life.place)))


def _above(folder: str) -> list[str]:
    return [folder, *_above(posixpath.dirname(folder))] if folder else [""]


def _lives(repository: Repository, path: str) -> Sequence[Life]:
    thing = Thing(Kind.PATH, path)
    return repository.lives([thing])[thing]
