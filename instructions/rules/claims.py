"""Finds the lines whose claims the repository's configuration contradicts."""

from collections.abc import Iterable, Iterator

from stilltrue.instructions.references.absence import Claim
from stilltrue.instructions.references.conventions import Topic, languages
from stilltrue.instructions.references.terms import Kind
from stilltrue.instructions.rules import configuration
from stilltrue.instructions.rules.repository import Repository
from stilltrue.instructions.rules.sites import Broken, Site, dated, mention_at
from stilltrue.instructions.rules.staleness import Break, Lives


def contradicted(repository: Repository, sites: Iterable[Site]) -> Iterator[Broken]:
    """The claims about style, ports and branches for which something else is configured."""
    configured = repository.configuration
    for site in sites:
        (thing,), mention = site.reference.things, mention_at(site)
        if mention.claim is Claim.ABSENT:
            continue
        if thing.name == Topic.PORT:
            mention = dated(site, mention, repository.instructions())
            found = configuration.of_port(thing, mention, configured)
            if found and (mention.written or 0) >= found.life.end and mention.claim is Claim.UNSURE:
                continue
        elif thing.name in (Topic.BRANCH, Topic.DEFAULT_BRANCH):
            found = configuration.of_branch(thing, configured.branches)
        else:
            start, end = site.excerpt.parts[site.part]
            text, at = site.excerpt.source[start:end], site.reference.span[0] - start
            named = languages(text, at, site.excerpt.context)
            found = configuration.of_style(thing, named, mention, configured)
        if found:
            life = found.life
            commit = repository.ended_by(thing, life) if life.place else None
            now = f"{life.value} in {life.place}" if life.place else life.value
            yield Broken(site, mention, Break(thing, life), commit, now, False, found.doubt)


def outgrown(repository: Repository, sites: Iterable[Site], lives: Lives) -> Iterator[Broken]:
    """The lines that require an older version of a language than the manifests allow."""
    for site in sites:
        thing = site.reference.things[0]
        if thing.kind is not Kind.VERSION or thing.name not in configuration.LANGUAGES:
            continue
        mention = mention_at(site)
        life = configuration.of_version(thing, mention, lives[thing])
        if life and mention.is_requirement and mention.claim is not Claim.ABSENT:
            commit = repository.ended_by(thing, life)
            yield Broken(site, mention, Break(thing, life), commit, life.value, False, None)
