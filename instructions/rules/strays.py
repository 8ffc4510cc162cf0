"""Paths that the branch never had, but that are plainly meant as this repository's.

Most paths that never resolved are examples, outputs or another project's, and are no finding.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache

from stilltrue.instructions.references.absence import Claim
from stilltrue.instructions.references.terms import Kind, Setting, Thing
from stilltrue.instructions.rules import staleness
from stilltrue.instructions.rules.repository import Repository
from stilltrue.instructions.rules.sites import Broken, Site, dated, mention_at
from stilltrue.instructions.rules.staleness import NOW, Break, Life, Lives, Mention

_MADE_UP = re.compile(
    r"[\[{*$?]|path/to|(?<![a-z])(?:my|your|another|other|foo|bar|baz|x+|xyz|new|some|name|example|sample|file"
    r"|feature|module|component|local|te?mp)(?![a-z])|(?:^|/)(?:My|Your|New|Foo|Some)[A-Z]|Example"
    r"|(?<![A-Za-z])(?:[XYN]{1,4}|NAME|ID)(?![A-Za-z])|[a-z]Name\b"
)
_PUTS = re.compile(r"\b(?:add|creat|writ|sav|put|plac|stor|generat|go(?:es)? in)", re.IGNORECASE)
_SUFFIX = re.compile(r"\.\w+$")


class Strays:
    """The references to paths of several parts that never resolved.

    `lost_folders` has a reference to the folder that such a path starts with, where that folder
    did exist and has gone. It is judged like any other, with `lives`.
    """

    def __init__(self, repository: Repository, sites: Sequence[Site], lives: Lives) -> None:
        self._repository = repository
        self._lost_on_branch = cache(repository.lost_on_branch)
        self.lives: dict[Thing, Sequence[Life]] = {}
        self.lost_folders: list[Site] = []
        self._left: list[tuple[Site, Mention, Life | None]] = []
        for site in sites:
            thing = site.reference.things[0]
            if thing.kind is not Kind.PATH or "/" not in thing.name.lstrip("./"):
                continue
            if site.page.procedure:
                continue  # Skills, subagents and commands are full of examples.
            if site.reference.setting is Setting.PROSE and not _is_shaped(thing.name):
                continue  # As in "and/or".
            ends = staleness.matcher(staleness.tail(thing.name), anywhere=True)
            if site.words not in thing.name or any(ends(x.place) for x in lives[thing]):
                continue
            mention = mention_at(site)
            if mention.claim is not Claim.ABSENT and not staleness.ever_resolved(mention, lives):
                self._take(site, mention, thing.name)

    def found(self) -> Iterator[Broken]:
        """The paths that only a merged branch had, which are stale, and those in doubt."""
        repository, found = self._repository, []
        for site, mention, folder in self._left:
            mention = dated(site, mention, repository)
            thing = site.reference.things[0]
            if life := self._life_on_branch(mention, thing.name):
                found.append((site, mention, life))
            elif folder and _is_plainly_ours(site, mention, folder):
                rest = thing.name.rstrip("/").rpartition("/")[2] + "/" * thing.name.endswith("/")
                found.append((site, mention, Life(folder.place + rest, NOW)))
        outside = repository.outside({y for *_, x in found for y in (x.place, f"{x.place}/")})
        for site, mention, life in found:
            lost = Break(site.reference.things[0], life)
            if life.place in outside or f"{life.place}/" in outside:
                continue
            if life.end == NOW:
                doubt = "no commit had it, so it may be an example or still to come"
                yield Broken(site, mention, lost, None, None, False, doubt)
            else:
                yield Broken(site, mention, lost, repository.ended_by(*lost), None, False, None)

    def _take(self, site: Site, mention: Mention, path: str) -> None:
        """Sort a path by the deepest of its folders that ever existed."""
        ends = [x.end() for x in re.finditer(r"(?<=[^./])/(?=.)", path)]
        for end in reversed(ends):
            thing = Thing(Kind.PATH, path[:end])
            if staleness.is_glob(thing.name):
                continue
            if thing not in self.lives:
                self.lives |= self._repository.lives([thing])
            places = {f"{x}/" for x in staleness.places(mention, thing.name)}
            lives = [x for x in self.lives[thing] if x.place in places]
            if living := next((x for x in lives if x.end == NOW), None):
                self._left.append((site, mention, living if end == ends[-1] else None))
                return
            if lives:
                start = site.reference.span[0]
                if site.words == path:
                    narrowed = site.reference._replace(span=(start, start + end), things=(thing,))
                    self.lost_folders.append(site._replace(reference=narrowed))
                return
        self._left.append((site, mention, None))

    def _life_on_branch(self, mention: Mention, path: str) -> Life | None:
        """A path's life on the merged branch that brought its mention, as a step of no length."""
        step = mention.since
        if step is None or staleness.is_glob(path) or not (lost := self._lost_on_branch(step)):
            return None
        for place in staleness.places(mention, path):
            if place in lost:
                return Life(place, step, step)
            if any(each.startswith(f"{place}/") for each in lost):
                return Life(f"{place}/", step, step)
        return None


def starts_longer_path(site: Site) -> bool:
    """Whether a reference is only the folder at the start of a path, as in `src/<name>.ts`."""
    end = site.reference.span[1]
    return site.words.endswith("/") and bool(
        re.match(r"[\w.<\[{(*]\S", site.excerpt.source[end : end + 2])
    )


def would_make_folder(site: Site) -> bool:
    """Whether a line says to put a file in a folder, which git lacks for as long as it is empty."""
    return starts_longer_path(site) and bool(_PUTS.search(site.sentence))


def _is_shaped(path: str) -> bool:
    return path.endswith("/") or bool(_SUFFIX.search(path))


def _is_plainly_ours(site: Site, mention: Mention, folder: Life) -> bool:
    """Whether a line points to a path in this living folder, and doesn't just make one up."""
    path = site.reference.things[0].name
    name = posixpath.basename(path.rstrip("/"))
    if mention.claim is not Claim.PRESENT or _MADE_UP.search(name) or name.startswith("."):
        return False
    if folder.place.startswith(".") and not folder.place.startswith(".github/"):
        return False  # Tools keep their state and a person's own settings there.
    if site.reference.setting is Setting.LINK:
        return bool(_SUFFIX.search(name))
    is_deep = "/" in folder.place.rstrip("/") or site.reference.setting is Setting.TICKS
    return (
        _is_shaped(path)
        and is_deep
        and site.reference.setting in (Setting.TICKS, Setting.PROSE, Setting.DRAWING)
    )
