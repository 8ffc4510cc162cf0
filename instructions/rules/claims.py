"""Finds the lines whose claims the repository's configuration contradicts."""

from collections.abc import Iterable, Iterator

from stilltrue.instructions.references.absence import Claim
from stilltrue.instructions.references.conventions import Topic, languages
from stilltrue.instructions.references.terms import Kind
from stilltrue.instructions.rules import configuration
from stilltrue.instructions.rules.repository import Repository
from stilltrue.instructions.rules.sites import Broken, Site, dated, mention_at
from stilltrue.instructions.rules.staleness import NOW, Break, Life, Lives, Mention


def contradicted(repository: Repository, sites: Iterable[Site]) -> Iterator[Broken]:
    """The claims about style, ports and branches for which something else is configured."""
    configured = repository.configuration
    for site in sites:
        (thing,), mention = site.reference.things, mention_at(site)
        if mention.claim is Claim.ABSENT:
            continue
        if thing.name == Topic.PORT:
            mention = dated(site, mention, repository)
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
        if found and _is_about_us(site, mention, found.life, repository):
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
        is_claimed = mention.is_requirement and mention.claim is not Claim.ABSENT
        if life and is_claimed and _is_about_us(site, mention, life, repository):
            commit = repository.ended_by(thing, life)
            yield Broken(site, mention, Break(thing, life), commit, life.value, False, None)


def _is_about_us(site: Site, mention: Mention, before: Life, repository: Repository) -> bool:
    """Whether a claim may be held against a setting, which came at the end of the period `before`.

    A procedure is often shared between projects. One that disagreed from the day it was written
    gives an example, or speaks of another project.
    """
    if not mention.procedure:
        return True
    written = dated(site, mention, repository).written
    return written is not None and written < before.end < NOW
