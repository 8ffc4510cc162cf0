"""The commands that find what is stored about someone, and destroy it."""

import sys
from typing import Annotated

import typer

from stilltrue.adapters.entrypoints.cli import common as c
from stilltrue.adapters.entrypoints.cli import inputs, showing
from stilltrue.application.queries.namespaces import with_mirrors
from stilltrue.application.store import Store, context_of
from stilltrue.domain.errors import InvalidInput


def mentions(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A name, an address or other words.")],
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    as_json: c.Json = False,
) -> None:
    """List every record that holds a name, in its text or as its speaker or source.

    It shows text from untrusted sources, so keep its output from agents.

    Example: stilltrue mentions "Dana Whitfield"
    """
    with c.open_store(db, namespace) as store:
        found = store.mentions(name)
    rows = [
        [
            c.short(mention.id),
            mention.record,
            ", ".join(mention.found_in),
            showing.who(mention.source, mention.speaker),
            showing.stored(mention.text),
        ]
        for mention in found
    ]
    if as_json:
        c.say_json(found)
    elif found:
        c.say(*showing.table([showing.headings("ID", "RECORD", "FOUND IN", "FROM", "TEXT"), *rows]))
        c.say(f"{c.count(len(found), 'record')}. Choose among them: `stilltrue erase ID...`.")
    else:
        c.say("No record holds that.")


def erase(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="ID...", help="Memories or observations.")
    ] = None,
    everything: Annotated[
        bool, inputs.flag("--all", "Erase all in the namespace and its mirrors instead.")
    ] = False,
    conversation: Annotated[
        str | None, inputs.text_option("KEY", "Erase what was heard under this key instead.")
    ] = None,
    yes: Annotated[bool, inputs.flag("--yes", "With --all, don't ask first.")] = False,
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    as_json: c.Json = False,
) -> None:
    """Destroy the text and names of records, and of their copies. There is no undo.

    Example: stilltrue erase --all --namespace customer-42 --yes
    """
    choices = [bool(ids), conversation is not None, everything]
    if choices.count(True) != 1:
        raise InvalidInput("Give either an ID, a --conversation, or --all for the whole namespace.")
    with c.open_store(db, namespace, waits=everything) as store:
        if everything:
            _confirm(store, yes)
            result = store.erase_namespace()
        elif ids:
            result = store.erase(*ids)
        else:
            result = store.erase_conversation(conversation or "")
    if as_json:
        c.say_json(result)
        return
    which = f": {', '.join(map(c.short, result.erased))}" if ids else ""
    c.say(f"Erased the text of {c.count(len(result.erased), 'record')}{which}.")
    if result.still_in:
        c.say(f"The same text is still in: {', '.join(map(c.short, result.still_in))}.")


def _confirm(store: Store, yes: bool) -> None:
    name = store.namespace
    with_mirrors(context_of(store).storage, name)  # This raises if there is nothing to erase.
    if yes:
        return
    if not sys.stdin.isatty():
        raise InvalidInput(f"This destroys every text in the namespace {name!r}. Add --yes.")
    typer.confirm(f"Destroy every text in the namespace {name!r}, for good?", abort=True, err=True)
