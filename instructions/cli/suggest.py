"""`stilltrue suggest`: the edits to the instruction files that the user's own words call for."""

from collections.abc import Sequence
from typing import Annotated

import typer

from stilltrue.adapters.entrypoints.cli import common as c
from stilltrue.adapters.entrypoints.cli.inputs import flag
from stilltrue.domain.errors import Error, InvalidInput
from stilltrue.instructions.cli.here import hooks_here
from stilltrue.instructions.hooks import briefing, suggestions
from stilltrue.instructions.hooks.hearing import open_store
from stilltrue.instructions.hooks.inspection import Site
from stilltrue.instructions.hooks.objections import standing_objections
from stilltrue.instructions.hooks.patches import patches
from stilltrue.instructions.hooks.suggestions import Suggestion


def suggest(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Only these. By default, all.")
    ] = None,
    apply: Annotated[bool, flag("--apply", "Make the edits.")] = False,
    decline: Annotated[bool, flag("--decline", "Never suggest these edits again.")] = False,
    as_json: c.Json = False,
) -> None:
    """Print a diff that brings the instruction files into line with what you told your agent.

    Example: stilltrue suggest | git apply
    """
    if apply and decline:
        raise InvalidInput("Give --apply or --decline, not both.")
    git, folder = hooks_here()
    found = Site(folder, str(git.root), []).current()
    if found is None or found["error"]:
        raise Error(f"The instruction files were not read. {found['error'] if found else ''}")
    with open_store(folder.store) as store:
        against = standing_objections(folder, git, store)
        pending = sum(store.within(name).pending() for name in store.namespaces())
    chosen = _chosen(suggestions.suggestions(folder, open_store, found, against), ids)
    edits = list(patches(git.root, chosen))
    diff = b"".join(edit.diff for edit in edits)
    if decline:
        suggestions.note(folder, suggestions.DECLINED, chosen)
    for edit in edits if apply else ():
        (git.root / edit.path).write_bytes(edit.new)
    if as_json:
        c.say_json(
            {"suggestions": chosen, "diff": diff.decode(errors="replace"), "pending": pending}
        )
        return
    for each in chosen:
        c.note(("Applied " if apply else "Declined " if decline else "") + briefing.offer(each))
    if not chosen:
        c.note("There is nothing to suggest.")
    if pending:
        c.note(f"There may be more: the hooks have yet to read {c.count(pending, 'record')}.")
    if not (apply or decline):
        typer.echo(diff, nl=False)


def _chosen(found: Sequence[Suggestion], ids: Sequence[str] | None) -> list[Suggestion]:
    if unknown := sorted(set(ids or ()) - {each.id for each in found}):
        raise InvalidInput(f"No suggestion has the id {unknown[0]!r:.40}. Run `stilltrue suggest`.")
    return [each for each in found if not ids or each.id in ids]
