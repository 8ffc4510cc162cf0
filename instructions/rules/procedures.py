"""How far a finding in a skill, a subagent or a command can be trusted.

These are copied between projects, are full of examples, and often name what they will install. So a
line of theirs is stale only if it plainly pointed to something here, which then went.
"""

from collections.abc import Iterable, Iterator

from attrs import evolve

from stilltrue.adapters.files.blocks import Form
from stilltrue.instructions.references.absence import Claim
from stilltrue.instructions.references.terms import Kind, Setting
from stilltrue.instructions.rules.instruction_files import is_procedure
from stilltrue.instructions.rules.sites import Broken, Page, Site
from stilltrue.instructions.rules.staleness import Lives, matcher, places, tail

DEEP = 3
"""A path through this many folders is taken to be this project's, and no other's."""

_DOUBT = "a skill, a subagent or a command may mean an example, or something that it makes"


def is_checked(site: Site) -> bool:
    """Whether a reference is worth looking up.

    A procedure's methods, and the names in its code samples, are mostly its own or a library's.
    """
    kind = site.reference.things[0].kind
    is_sample = kind is Kind.METHOD or (kind is Kind.NAME and site.excerpt.form is Form.CODE)
    return not (is_sample and _is_own_text(site.page))


def weighed(found: Iterable[Broken], lives: Lives) -> Iterator[Broken]:
    """The findings, with a procedure's dropped or put in doubt unless they are sure."""
    for each in found:
        if not _is_own_text(each.site.page) or each.lost.thing.kind is Kind.CONFIG:
            yield each
            continue
        is_link = each.site.reference.setting is Setting.LINK
        was_true = _was_true(each, lives)
        if was_true and _is_sure(each):
            yield each
        elif is_link or (was_true and not _is_general(each) and not _is_payload(each)):
            yield evolve(each, doubt=each.doubt or _DOUBT, gone_for_good=False)


def _is_own_text(page: Page) -> bool:
    return page.procedure and not page.cited


def _was_true(found: Broken, lives: Lives) -> bool:
    """Whether the thing was there when the line was written. If not, the line never needed it."""
    written, (thing, life) = found.mention.written, found.lost
    if written is None:
        return found.commit is None
    if thing.kind is Kind.PATH:
        return written < life.end and any(x.start <= written for x in lives[thing])
    return written < life.end


def _is_general(found: Broken) -> bool:
    """Whether a path is a single folder, such as `src/`, which any project may have."""
    thing = found.lost.thing
    return thing.kind is Kind.PATH and thing.name.endswith("/") and "/" not in tail(thing.name)


def _is_payload(found: Broken) -> bool:
    """Whether the lost thing was in files that a skill kept, to copy to where the line says."""
    return is_procedure(f"{found.lost.life.place}.md") and not _is_where_said(found)


def _is_where_said(found: Broken) -> bool:
    thing, life = found.lost
    return any(matcher(place)(life.place) for place in places(found.mention, thing.name))


def _is_sure(found: Broken) -> bool:
    """Whether a line runs a target or a script, links to a file, or gives a deep path."""
    reference, (thing, life) = found.site.reference, found.lost
    is_plain = found.mention.claim is Claim.PRESENT
    if thing.kind is Kind.TARGET:
        return reference.call is not None and is_plain
    if thing.kind is not Kind.PATH or not _is_where_said(found):
        return False
    path = tail(thing.name)
    if (
        reference.setting is Setting.LINK
        or (path + "/" * thing.name.endswith("/")).count("/") >= DEEP
    ):
        return True
    # A skill may bring back a script that was deleted, but hardly one that has only moved.
    is_script = reference.setting is Setting.COMMAND and life.place.endswith(".sh")
    return is_script and is_plain and bool(found.now)
