"""Finds the references of instruction files that their repository no longer resolves."""

import posixpath
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from attrs import evolve, frozen

from stilltrue.instructions.references import Excerpt, references
from stilltrue.instructions.references.absence import claim, is_optional
from stilltrue.instructions.references.terms import Kind, Reference, Thing
from stilltrue.instructions.rules import imports, mending, staleness, targets
from stilltrue.instructions.rules.commits import Commit
from stilltrue.instructions.rules.repository import Repository
from stilltrue.instructions.rules.staleness import NOW, Break, Life, Lives, Mention


@frozen(eq=False)
class Page:
    """An instruction file. It is in the folder `beside`, and is about the folder `home`.

    It is a `procedure` if it belongs to a skill, a subagent or a command. `loaded` are those of its
    imports that lead to something on disk, and with `imports_from_beside` each of them must.
    """

    home: str
    beside: str
    excerpts: Sequence[Excerpt]
    procedure: bool = False
    imports_from_beside: bool = False
    loaded: Collection[str] = ()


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
    return _with_imports(repository, sites, Survey(broken, doubted, held))


def _with_imports(repository: Repository, sites: Sequence[Site], found: Survey) -> Survey:
    """The survey, with each import that loads nothing as stale, whatever its history."""
    known = {each.site: each for each in found.broken}
    unloaded = {}
    for site in sites:
        must_load = site.reference.imported and site.page.imports_from_beside
        if must_load and (each := _unloaded(repository, site, known.get(site))):
            unloaded[site] = each
    return Survey(
        list((known | unloaded).values()),
        [each for each in found.doubted if each.site not in unloaded],
        [site for site in found.held if site not in unloaded],
    )


def _unloaded(repository: Repository, site: Site, known: Broken | None) -> Broken | None:
    """What is wrong with an import, if it loads nothing. `known` is what its history shows."""
    path, beside = site.reference.things[0].name, site.page.beside
    place = imports.place_of(path, beside)
    if not place or path in site.page.loaded or imports.is_there(repository, place):
        return None
    if known and known.lost.life.place.rstrip("/") == place:
        return known
    sentence = site.excerpt.source[slice(*site.excerpt.parts[site.part])]
    if is_optional(sentence) or not imports.is_path(repository, path, beside):
        return None
    now = imports.meant(repository, path, beside)
    if not now and repository.outside([place]):
        return None  # An ignored file is one that each person may make, or not.
    lost = Break(Thing(Kind.IMPORT, path), Life(place, 0, 0))
    return Broken(site, mention_of(site), lost, None, now, gone_for_good=False, doubt=None)


def _unresolved(repository: Repository, sites: Sequence[Site], lives: Lives) -> dict[Site, Mention]:
    """The references that once may have resolved and now don't, each with when it was written."""

    def may_have_gone(thing: Thing) -> bool:
        if not lives[thing]:
            # An identifier's past is looked up later, so it may have existed. Nothing else did.
            return thing.kind is Kind.NAME
        return any(life.end < NOW for life in lives[thing])

    mentions = {x: mention_of(x) for x in sites if any(map(may_have_gone, x.reference.things))}
    versions = cache(repository.instructions)
    return {
        site: _dated(site, mention, versions(site.page.procedure))
        for site, mention in mentions.items()
        if not staleness.resolves(mention, lives)
    }


def _past_of_names(repository: Repository, mentions: Iterable[Mention]) -> Lives:
    """The last life of each name that the code defined when a line that mentions it was written."""
    steps, in_procedures = (defaultdict[str, set[int | None]](set) for _ in range(2))
    for mention in mentions:
        for thing in mention.reference.things:
            if thing.kind is Kind.NAME:
                asked = in_procedures if mention.procedure else steps
                asked[thing.name] |= {mention.since, mention.written}
    # Names that are asked for together are searched for at each other's steps. Procedures have many
    # names, so they are asked for apart, and a new skill changes no other file's findings.
    rest = {name: some for name, some in in_procedures.items() if name not in steps}
    found = {**repository.last_life(steps), **repository.last_life(rest)}
    return {Thing(Kind.NAME, name): [life] for name, life in found.items()}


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


def mention_of(site: Site) -> Mention:
    """A reference with what stands around it, but no dates."""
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
        procedure=site.page.procedure,
    )


def _dated(site: Site, mention: Mention, versions: Sequence[tuple[int, str]]) -> Mention:
    line = site.excerpt.source[slice(*site.excerpt.parts[site.part])]
    since, written = (
        staleness.first_step(" ".join(x.split()), versions) for x in (site.words, line)
    )
    return evolve(mention, since=since, written=written)
