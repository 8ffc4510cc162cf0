"""`stilltrue everywhere`: makes one of this repository's memories a personal rule."""

from typing import Annotated

from stilltrue.adapters.entrypoints.cli import common as c
from stilltrue.adapters.entrypoints.cli.inputs import Id, flag
from stilltrue.domain.errors import InvalidInput
from stilltrue.instructions.cli.here import hooks_here
from stilltrue.instructions.hooks import personal
from stilltrue.instructions.hooks.hearing import open_store


def everywhere(
    id: Id,
    undo: Annotated[
        bool,
        flag("--undo", "Leave a personal rule to its own repository. `init --status` has its id."),
    ] = False,
    as_json: c.Json = False,
) -> None:
    """Serve a memory of this repository's hooks in all of your repositories.

    Example: stilltrue everywhere 3f9a61c2
    """
    _, folder = hooks_here(needs_store=not undo)
    if undo:
        if not (home := personal.folder_beside(folder)).store.exists():
            raise InvalidInput("You have no personal rules.")
        with open_store(home.store) as rules:
            rule = rules.forget(id, by=personal.GIVEN_BACK)
    else:
        with open_store(folder.store) as store:
            memory = store.get(id)
        if not memory.status.live:
            raise InvalidInput(f"That memory is {memory.status}, so it can't be a personal rule.")
        rule = personal.add(folder, memory, open_store)
        folder.due.touch()
    if as_json:
        return c.say_json(rule)
    done = "No longer a personal rule:" if undo else "Now a personal rule:"
    return c.say(f"{done} {c.short(rule.id)} {c.paint(rule.text)}")
