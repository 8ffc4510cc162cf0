"""A reference in its place in an instruction file, and what is found against it."""

import posixpath
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from attrs import evolve, frozen

from stilltrue.instructions.references import Excerpt
from stilltrue.instructions.references.absence import claim
from stilltrue.instructions.references.conventions import states_requirement
from stilltrue.instructions.references.terms import Kind, Reference
from stilltrue.instructions.rules import staleness
from stilltrue.instructions.rules.commits import Commit
from stilltrue.instructions.rules.repository import Repository
from stilltrue.instructions.rules.staleness import Break, Mention


@frozen(eq=False)
class Page:
    """An instruction file. It is in the folder `beside`, and is about the folder `home`.

    It is a `procedure` if it belongs to a skill, a subagent or a command, and also `cited` if it is
    only a document that one of those imports. `loaded` are those of its imports that lead to
    something on disk, and with `imports_from_beside` each of them must.
    """

    home: str
    beside: str
    excerpts: Sequence[Excerpt]
    procedure: bool = False
    imports_from_beside: bool = False
    loaded: Collection[str] = ()
    cited: bool = False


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

    @property
    def sentence(self) -> str:
        """The sentence or line that it stands in."""
        return self.excerpt.source[slice(*self.excerpt.parts[self.part])]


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


_FOLDER = re.compile(r"[\w.@-]*(?:/[\w.@-]+)+/?|[\w.@-]+/|(?<=`)[\w.-]+(?=`)|^[\w-]+$")
_ITEM = re.compile(r"([ \t]*)(?:[-*+]|\d+[.)])\s+(?:[*`\[]*([\w.@/-]+/)(?![\w.@-]))?")


def mention_at(site: Site) -> Mention:
    """A reference with what its surroundings say of it, but no dates."""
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
        listed_under=_listed_under(excerpt),
        claim=claim(excerpt, site.part, site.reference),
        is_requirement=site.reference.things[0].kind is Kind.VERSION
        and states_requirement(*beside, excerpt.context),
        procedure=site.page.procedure,
    )


def _listed_under(excerpt: Excerpt) -> str:
    """The folder that a list item's parent item starts with, or "" if there is none."""
    *above, own = excerpt.source[: excerpt.parts[0][0]].split("\n")
    if item := _ITEM.match(own):
        for line in reversed(above):
            parent = _ITEM.match(line)
            if parent and len(parent[1]) < len(item[1]):
                return parent[2] or ""
            if line[:1].strip():
                break
    return ""


def dated(site: Site, mention: Mention, repository: Repository) -> Mention:
    """A mention with the steps that wrote it."""
    versions = repository.instructions(site.page.procedure)
    since, written = (
        staleness.first_step(" ".join(x.split()), versions) for x in (site.words, site.sentence)
    )
    return evolve(mention, since=since, written=written)
