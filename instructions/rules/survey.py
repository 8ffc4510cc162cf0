"""Finds the references of instruction files that their repository no longer resolves."""

import posixpath
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from attrs import evolve, frozen

from stilltrue.instructions.references import Excerpt, references
from stilltrue.instructions.references.absence import claim
from stilltrue.instructions.references.terms import Kind, Reference, Thing
from stilltrue.instructions.rules import mending, staleness, targets
from stilltrue.instructions.rules.commits import Commit
from stilltrue.instructions.rules.repository import Repository
from stilltrue.instructions.rules.staleness import NOW, Break, Lives, Mention


@frozen(eq=False)
class Page:
    """An instruction file. It is in the folder `beside`, and is about the folder `home`."""

    home: str
    beside: str
    excerpts: Sequence[Excerpt]


class Site(NamedTuple):
    """A reference, and the sentence or line of a block that it stands in."""

    page: Page
    excerpt: Excerpt
    part: int
    reference: Reference

    @property
    def words(self) -> str:
        """The reference as it is written."""
        return self.excerpt.source[slice(*self.reference.span)]


@frozen(eq=False)
class Broken:
    """A stale reference, with the `commit` that broke it and what the `lost` thing is `now`.

    It is `gone_for_good` if nothing took that thing's place. With a `doubt`, the reference may
    still hold, for the reason given.
    """

    site: Site
    mention: Mention
    lost: Break
    commit: Commit | None
    now: str | None
    gone_for_good: bool
    doubt: str | None


class Survey(NamedTuple):
    """The references that are stale, those in doubt, and those that the tree bears out."""

    broken: Sequence[Broken]
    doubted: Sequence[Broken]
    held: Sequence[Site]


_FOLDER = re.compile(r"[\w.@-]*(?:/[\w.@-]+)+/?|[\w.@-]+/|(?<=`)[\w.-]+(?=`)|^[\w-]+$")


def survey(repository: Repository, pages: Sequence[Page]) -> Survey:
    """Check every reference in these instruction files against the repository.

    Reading the history is slow, so each step asks only about what the one before left open.
    """
    sites = [site for page in pages for site in _sites(page)]
    lives = dict(repository.lives({x for site in sites for x in site.reference.things}))
    mentions = _unresolved(repository, sites, lives)
    lives |= _past_of_names(repository, mentions.values())
    lives |= repository.lives(_witnesses(mentions.values(), lives) - lives.keys())

    lost = {}
    for site, mention in mentions.items():
        if found := staleness.broken(mention, lives):
            lost[site] = found
    paths = {
        site: staleness.expected_at(mentions[site], found)
        for site, found in lost.items()
        if found.thing.kind is Kind.PATH
    }
    outside = set(repository.outside({path for some in paths.values() for path in some}))

    held = [site for site in sites if site not in lost and _is_there(site.reference, lives)]
    broken, doubted = list[Broken](), list[Broken]()
    for site, found in lost.items():
        lookup = targets.lookup(mentions[site], found)
        defined, doubt = repository.look_up(lookup) if lookup else targets.UNDEFINED
        if defined:
            held.append(site)
        elif outside.isdisjoint(paths.get(site, ())):
            commit, now = repository.ended_by(*found), repository.successor(*found)
            proved = mending.proved_gone(mentions[site], found, now, lives)
            gone_for_good = bool(commit) and proved and not doubt
            each = Broken(site, mentions[site], found, commit, now, gone_for_good, doubt)
            (doubted if doubt else broken).append(each)
    return Survey(broken, doubted, held)


def _unresolved(repository: Repository, sites: Sequence[Site], lives: Lives) -> dict[Site, Mention]:
    """The references that once may have resolved and now don't, each with when it was written."""

    def may_have_gone(thing: Thing) -> bool:
        if not lives[thing]:
            # An identifier's past is looked up later, so it may have existed. Nothing else did.
            return thing.kind is Kind.NAME
        return any(life.end < NOW for life in lives[thing])

    mentions = {x: _mention(x) for x in sites if any(map(may_have_gone, x.reference.things))}
    versions = repository.instructions() if mentions else ()
    return {
        site: _dated(site, mention, versions)
        for site, mention in mentions.items()
        if not staleness.resolves(mention, lives)
    }


def _past_of_names(repository: Repository, mentions: Iterable[Mention]) -> Lives:
    """The last life of each name that the code defined when a line that mentions it was written."""
    steps = defaultdict[str, set[int | None]](set)
    for mention in mentions:
        for thing in mention.reference.things:
            if thing.kind is Kind.NAME:
                steps[thing.name] |= {mention.since, mention.written}
    return {Thing(Kind.NAME, name): [life] for name, life in repository.last_life(steps).items()}


def _witnesses(mentions: Iterable[Mention], lives: Lives) -> set[Thing]:
    once_there = (x for mention in mentions for x in mention.reference.things if lives[x])
    return {witness for thing in once_there for witness in staleness.witnesses(thing)}


def _is_there(reference: Reference, lives: Lives) -> bool:
    return any(life.end == NOW for thing in reference.things for life in lives[thing])


def _sites(page: Page) -> Iterator[Site]:
    for excerpt in page.excerpts:
        starts = [start for start, _ in excerpt.parts]
        for reference in references(excerpt):
            yield Site(page, excerpt, bisect(starts, reference.span[0]) - 1, reference)


def _mention(site: Site) -> Mention:
    excerpt, (start, end) = site.excerpt, site.reference.span
    first, last = excerpt.parts[site.part]
    beside = (
        excerpt.source[max(first, start - 200) : start],
        excerpt.source[end : min(last, end + 200)],
    )
    named = (x for text in (*excerpt.context, *beside) for x in _FOLDER.findall(text))
    folders = [x for x in named if "." not in posixpath.basename(x)[1:]]
    return Mention(
        reference=site.reference,
        home=site.page.home,
        beside=site.page.beside,
        folders=tuple(dict.fromkeys(folders)),
        claim=claim(excerpt, site.part, site.reference),
    )


def _dated(site: Site, mention: Mention, versions: Sequence[tuple[int, str]]) -> Mention:
    line = site.excerpt.source[slice(*site.excerpt.parts[site.part])]
    since, written = (
        staleness.first_step(" ".join(x.split()), versions) for x in (site.words, line)
    )
    return evolve(mention, since=since, written=written)
