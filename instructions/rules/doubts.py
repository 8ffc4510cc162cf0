"""Why a line may still be true, though the repository has lost what it names."""

import posixpath
import re
from collections.abc import Collection, Iterable

from attrs import evolve

from stilltrue.instructions.references.terms import Kind, Setting, Thing
from stilltrue.instructions.rules import code
from stilltrue.instructions.rules.configuration import LANGUAGES
from stilltrue.instructions.rules.instruction_files import SETTINGS
from stilltrue.instructions.rules.repository import Repository
from stilltrue.instructions.rules.sites import Broken
from stilltrue.instructions.rules.staleness import NOW, Lives

_LOWER_BOUND = re.compile(r">=|≥|\d\+|\bor (?:higher|later|newer|above)\b")
_PIN = re.compile(r"(?:^|/)(?:\.nvmrc|\.[\w-]+-versions?|\.?mise\.toml)$")
_COMPILERS = {"typescript": "*.{ts,tsx}", "coffeescript": "*.coffee", "sass": "*.{sass,scss}"}
"""The packages that are named after a language, which another tool may compile as well."""
_CONDITION = re.compile(r"\+\W{0,2}:")
_LABEL_END = re.compile(r"`?\]\(")
_REGISTRY = re.compile(r" (?:packages?(?! manager)|registry)\b", re.IGNORECASE)


def weighed(repository: Repository, found: Iterable[Broken], lives: Lives) -> list[Broken]:
    """The findings, each with a doubt if there is a reason for one."""
    found = list(found)
    asked = {each: name for each in found if not each.doubt and (name := _name_in_code(each))}
    in_code = repository.used(set(asked.values()))
    links = {(x.site.excerpt, x.site.reference.span[0]) for x in found}

    def doubt(each: Broken) -> str | None:
        if each in asked and asked[each] in in_code:
            return f"the code still names {asked[each]}, so a program or its user may make it"
        if _labels_sound_link(each, links):
            return "it is only the label of a link"
        return _of_kind(repository, each, lives)

    reasons = ((each, each.doubt or doubt(each)) for each in found)
    return [evolve(x, doubt=why, gone_for_good=False) if why else x for x, why in reasons]


def _name_in_code(found: Broken) -> str | None:
    """What code would have to name, if a deleted path were one that is made at run time.

    That is a program's own hidden folder, or else the whole path of a file that is no source code.
    """
    thing, life = found.lost
    if thing.kind is not Kind.PATH or found.now or code.is_source(life.place):
        return None
    top, slash, _ = life.place.partition("/")
    if slash and top.startswith(".") and top not in SETTINGS:
        return top
    return life.place if posixpath.splitext(life.place)[1] else None


def _labels_sound_link(found: Broken, broken: Collection[tuple[object, int]]) -> bool:
    """Whether a path is the text of a link whose target is not among the `broken` places."""
    excerpt = found.site.excerpt
    label = _LABEL_END.match(excerpt.source, found.site.reference.span[1])
    is_path = found.lost.thing.kind is Kind.PATH
    return is_path and label is not None and (excerpt, label.end()) not in broken


def _is_undeclared(thing: Thing, lives: Lives) -> bool:
    """Whether a dependency is lost altogether, rather than declared with another version."""
    is_package = thing.kind in (Kind.DEPENDENCY, Kind.VERSION)
    return is_package and all(life.end < NOW for life in lives[thing])


def _of_kind(repository: Repository, found: Broken, lives: Lives) -> str | None:
    site, (thing, life) = found.site, found.lost
    if thing.kind is Kind.NAME and code.is_import(life.value):
        return "the code only imported it, so it may be a library's"
    if _is_undeclared(thing, lives) and repository.still_names(life.place, thing.name):
        return f"{life.place} may still name it"
    if thing.kind is Kind.DEPENDENCY and thing.name in _COMPILERS:
        sources = Thing(Kind.PATH, _COMPILERS[thing.name])
        is_written = any(x.end == NOW for x in repository.lives([sources])[sources])
        return "there is still code in that language" if is_written else None
    if thing.kind is Kind.TOOL and site.reference.setting is Setting.PROSE:
        is_registry = _REGISTRY.match(site.excerpt.source, site.reference.span[1])
        return "the line may mean the registry" if is_registry else None
    if (
        thing.kind is Kind.VERSION
        and thing.name in LANGUAGES
        and _LOWER_BOUND.search(site.sentence)
    ):
        now = [x.place for x in lives[thing] if x.end == NOW]
        # "Go 1.22+: do this" says from which version on a rule holds.
        is_condition = _CONDITION.match(site.excerpt.source, site.reference.span[1])
        if is_condition or (now and all(map(_PIN.search, now))):
            return "the line gives only a lower bound"
    return None
