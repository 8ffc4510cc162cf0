"""Finds the references of instruction files that their repository no longer resolves."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from stilltrue.instructions.references import references
from stilltrue.instructions.references.terms import Kind, Reference, Thing
from stilltrue.instructions.rules import (
    claims,
    doubts,
    imports,
    mending,
    methods,
    procedures,
    staleness,
    strays,
    targets,
)
from stilltrue.instructions.rules.repository import Repository
from stilltrue.instructions.rules.sites import Broken, Page, Site, dated, mention_at
from stilltrue.instructions.rules.staleness import NOW, Lives, Mention


class Survey(NamedTuple):
    """The references that are stale, those in doubt, and those that the tree bears out."""

    broken: Sequence[Broken]
    doubted: Sequence[Broken]
    held: Sequence[Site]


def survey(repository: Repository, pages: Sequence[Page]) -> Survey:
    """Check every reference in these instruction files against the repository.

    Reading the history is slow, so each step asks only about what the one before left open.
    """
    every = [site for page in pages for site in _sites(page) if procedures.is_checked(site)]
    kinds = Kind.CONFIG, Kind.METHOD
    claimed, called = ([x for x in every if x.reference.things[0].kind is y] for y in kinds)
    sites = [x for x in every if x.reference.things[0].kind not in kinds]
    lives = dict(repository.lives({x for site in sites for x in site.reference.things}))
    unknown = strays.Strays(repository, sites, lives)
    lives |= unknown.lives
    sites += unknown.lost_folders
    mentions = _unresolved(repository, sites, lives)
    lives |= _past_of_names(repository, mentions.values())
    lives |= repository.lives(_witnesses(mentions.values(), lives) - lives.keys())

    lost = {}
    for site, mention in mentions.items():
        if found := staleness.broken(mention, lives, repository.today):
            lost[site] = found
    paths = {
        site: staleness.expected_at(mentions[site], found)
        for site, found in lost.items()
        if found.thing.kind is Kind.PATH and not staleness.moved_deeper(found, lives)
    }
    outside = set(repository.outside({path for some in paths.values() for path in some}))

    held = [site for site in sites if site not in lost and _is_there(site.reference, lives)]
    broken = []
    ended_by, successor = cache(repository.ended_by), cache(repository.successor)
    for site, found in lost.items():
        lookup = targets.lookup(mentions[site], found)
        defined, doubt = repository.look_up(lookup) if lookup else targets.UNDEFINED
        if defined:
            held.append(site)
        elif outside.isdisjoint(paths.get(site, ())):
            commit, now = ended_by(*found), successor(*found)
            if not now and strays.would_make_folder(site):
                continue
            proved = mending.proved_gone(mentions[site], found, now, lives)
            gone_for_good = bool(commit) and proved and not doubt
            gone_for_good = gone_for_good and not strays.starts_longer_path(site)
            broken.append(Broken(site, mentions[site], found, commit, now, gone_for_good, doubt))
    more = [
        *claims.contradicted(repository, claimed),
        *claims.outgrown(repository, [x for x in sites if x not in lost], lives),
        *methods.removed(repository, called),
        *unknown.found(),
    ]
    unloaded = imports.unloaded(repository, every, [x for x in broken if not x.doubt])
    # Of two findings about the same words, the first is the more exact.
    ranked = [*unloaded, *broken, *more]
    by_words = {(x.site.page, x.site.reference.span[0]): x for x in reversed(ranked)}
    order = {page: number for number, page in enumerate(pages)}
    broken = [by_words[x] for x in sorted(by_words, key=lambda x: (order[x[0]], x[1]))]
    against = {x.site for x in broken}
    broken = doubts.weighed(repository, procedures.weighed(broken, lives), lives)
    return Survey(
        [x for x in broken if not x.doubt],
        [x for x in broken if x.doubt],
        [x for x in held if x not in against],
    )


def _unresolved(repository: Repository, sites: Sequence[Site], lives: Lives) -> dict[Site, Mention]:
    """The references that once may have resolved and now don't, each with when it was written."""

    def may_have_gone(thing: Thing) -> bool:
        if not lives[thing]:
            # An identifier's past is looked up later, so it may have existed. Nothing else did.
            return thing.kind is Kind.NAME
        return any(life.end < NOW for life in lives[thing])

    mentions = {x: mention_at(x) for x in sites if any(map(may_have_gone, x.reference.things))}
    return {
        site: dated(site, mention, repository)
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
