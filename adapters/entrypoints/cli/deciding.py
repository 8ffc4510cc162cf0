"""The commands by which a person overrules the judge, or takes something back."""

import sys
from collections.abc import Callable
from typing import Annotated

import typer

from stilltrue.adapters.entrypoints.cli import common as c
from stilltrue.adapters.entrypoints.cli import inputs, showing
from stilltrue.application.store import Store
from stilltrue.domain.errors import InvalidInput

OptionalId = Annotated[
    str | None, typer.Argument(metavar="ID", help="The id of a memory or an observation.")
]


def _decision(name: str, done: str, help: str, reason: str) -> Callable[..., None]:
    """The command for the `Store` method with this name."""

    def command(
        id: inputs.Id,
        by: inputs.By = "user",
        why: Annotated[
            str | None, inputs.text_option("TEXT", "The reason, for the record.")
        ] = None,
        db: c.Db = c.DB,
        namespace: c.Namespace = c.NAMESPACE,
        as_json: c.Json = False,
    ) -> None:
        with c.open_store(db, namespace) as store:
            memory = getattr(store, name)(id, by=by, why=why)
            successors = [store.get(memory.successor_id)] if memory.successor_id else []
        if as_json:
            c.say_json(memory)
        else:
            c.say(f"{done} {showing.memory_lines([memory])[0]}")
            c.say(*showing.memory_lines(successors, indent="  replaced by "))

    command.__name__ = name
    command.__doc__ = f'{help}\n\nExample: stilltrue {name} 3f9a61c2 --by maya --why "{reason}"'
    return command


DECISIONS = [
    _decision(
        "keep", "Kept", "Say that a memory is true, ending its reviews and disputes.", "I checked"
    ),
    _decision("retire", "Retired", "Say that a memory is false.", "The office has closed"),
    _decision("restore", "Restored", "Bring a retired memory back.", "That was about staging"),
    _decision("freeze", "Froze", "Let no judge retire a memory.", "Set by contract"),
    _decision("unfreeze", "Unfroze", "Let evidence retire a memory again.", "The contract ended"),
    _decision("forget", "Forgot", "Stop serving a memory, but keep its text.", "Not useful"),
    _decision(
        "undo", "Undid the last decision on", "Take back the last decision on a memory.", "Wrong id"
    ),
]


def retract(
    id: OptionalId = None,
    source: Annotated[
        str | None, inputs.text_option("NAME", "Retract everything from this source instead.")
    ] = None,
    by: inputs.By = "user",
    defer: inputs.Defer = False,
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    judge: c.JudgeName = c.JUDGE,
    as_json: c.Json = False,
) -> None:
    """Make it as if an observation, or a whole source, had never come.

    Example: stilltrue retract --source scraper
    """
    if (id is None) == (source is None):
        raise InvalidInput("Give either an ID or --source NAME.")
    with c.open_store(db, namespace, judge) as store:
        if source is None:
            result = store.retract(id or "", by=by, defer=defer)
        else:
            result = store.retract_source(source, by=by, defer=defer)
    if as_json:
        c.say_json(result)
    else:
        records, changed = len(result.retracted), len(result.changed)
        c.say(
            f"Retracted {c.count(records, 'record')}, which changed {c.count(changed, 'memory')}."
        )
        c.say(*showing.memory_lines(result.changed, indent="  "))
        if result.pending:
            c.say(showing.pending_line(result.pending))
    c.fail_if(result.error)


def erase(
    id: OptionalId = None,
    everything: Annotated[
        bool, inputs.flag("--all", "Erase every text in the namespace instead.")
    ] = False,
    yes: Annotated[bool, inputs.flag("--yes", "With --all, don't ask first.")] = False,
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    as_json: c.Json = False,
) -> None:
    """Destroy the text of a record and of its copies. There is no undo.

    Example: stilltrue erase --all --namespace customer-42 --yes
    """
    if (id is not None) == everything:
        raise InvalidInput("Give either an ID, or --all for the whole namespace.")
    with c.open_store(db, namespace) as store:
        if everything:
            _confirm(store, yes)
        result = store.erase_namespace() if id is None else store.erase(id)
    if as_json:
        c.say_json(result)
        return
    which = "" if everything else ": " + ", ".join(map(c.short, result.erased))
    c.say(f"Erased the text of {c.count(len(result.erased), 'record')}{which}.")
    if result.still_in:
        c.say(f"The same text is still in: {', '.join(map(c.short, result.still_in))}.")


def _confirm(store: Store, yes: bool) -> None:
    name = store.namespace
    if name not in store.namespaces():
        raise InvalidInput(f"The namespace {name!r} holds nothing, so nothing was erased.")
    if yes:
        return
    if not sys.stdin.isatty():
        raise InvalidInput(f"This destroys every text in the namespace {name!r}. Add --yes.")
    typer.confirm(f"Destroy every text in the namespace {name!r}, for good?", abort=True, err=True)
