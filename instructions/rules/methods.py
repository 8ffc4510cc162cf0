"""Finds the lines that name a method which its class has lost."""

from collections.abc import Iterator, Sequence
from functools import cache

from stilltrue.instructions.references.absence import Claim
from stilltrue.instructions.rules.repository import Repository
from stilltrue.instructions.rules.sites import Broken, Site, dated, mention_at
from stilltrue.instructions.rules.staleness import Break


def removed(repository: Repository, sites: Sequence[Site]) -> Iterator[Broken]:
    """The methods that their class had when the line was written, and has no longer.

    If the class inherits from another, the method may have moved there, so it is only in doubt.
    """
    if not sites:
        return
    members = repository.members({x.reference.things[0].name.partition(".")[0] for x in sites})
    lacks, last_life = cache(members.lacks), cache(members.last_life)
    for site in sites:
        (thing,) = site.reference.things
        owner, _, method = thing.name.partition(".")
        if not lacks(owner, method) or (mention := mention_at(site)).claim is Claim.ABSENT:
            continue
        mention = dated(site, mention, repository)
        life = last_life(owner, method, mention.since or 0)
        if life is None:
            continue
        written = repository.today if mention.written is None else mention.written
        if mention.claim is Claim.PRESENT or written < life.end:
            parent = members.parent(owner)
            doubt = parent and f"{owner} may inherit it from {parent}"
            commit = repository.ended_by(thing, life)
            yield Broken(site, mention, Break(thing, life), commit, None, False, doubt)
