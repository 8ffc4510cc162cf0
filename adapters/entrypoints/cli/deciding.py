"""The commands by which a person overrules the judge, or takes something back."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

import typer

from stilltrue.adapters.entrypoints.cli import common as c
from stilltrue.adapters.entrypoints.cli import inputs, showing
from stilltrue.application.results import Memory
from stilltrue.application.store import Store
from stilltrue.domain.errors import InvalidInput

OptionalId = Annotated[
    str | None, typer.Argument(metavar="ID", help="The id of a memory or an observation.")
]


Why = Annotated[str | None, inputs.text_option("TEXT", "The reason, for the record.")]
IfVersion = Annotated[
    int | None, inputs.text_option("N", "Refuse if it has changed since this version, from `why`.")
]


def keep(
    id: inputs.Id,
    both: Annotated[
        bool, inputs.flag("--both", "Its rivals are true as well, so don't end them.")
    ] = False,
    by: inputs.By = "user",
    why: Why = None,
    if_version: IfVersion = None,
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    as_json: c.Json = False,
) -> None:
    """Say that a memory is true, ending its reviews and its rivals.

    Example: stilltrue keep 3f9a61c2 --by maya --why "I checked"
    """
    with c.open_store(db, namespace) as store:
        act = partial(store.keep, by=by, why=why, version=if_version, both=both)
        _decide(store, id, "Kept", act, as_json)


def _decision(name: str, done: str, help: str, reason: str) -> Callable[..., None]:
    """Make the command that calls the `Store` method `name`, and reports it as `done`."""

    def command(
        id: inputs.Id,
        by: inputs.By = "user",
        why: Why = None,
        if_version: IfVersion = None,
        db: c.Db = c.DB,
        namespace: c.Namespace = c.NAMESPACE,
        as_json: c.Json = False,
    ) -> None:
        with c.open_store(db, namespace) as store:
            act = partial(getattr(store, name), by=by, why=why, version=if_version)
            _decide(store, id, done, act, as_json)

    command.__name__ = name
    command.__doc__ = f'{help}\n\nExample: stilltrue {name} 3f9a61c2 --by maya --why "{reason}"'
    return command


def _decide(store: Store, id: str, done: str, act: Callable[[str], Memory], as_json: bool) -> None:
    """Make a decision, and show the other memories that it touched."""
    before = store.get(id)
    memory = act(id)
    if as_json:
        c.say_json(memory)
        return
    c.say(f"{done} {showing.memory_lines([memory])[0]}")
    if memory.successor_id:
        c.say(*showing.memory_lines([store.get(memory.successor_id)], indent="  replaced by "))
    touched = [before.successor_id, *(rival.id for rival in (*before.rivals, *memory.rivals))]
    others = [each for each in dict.fromkeys(touched) if each and each != memory.successor_id]
    c.say(*showing.memory_lines([store.get(each) for each in others], indent="  and now "))


def dismiss(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="As `review` names it.")],
    trusted: Annotated[
        bool, inputs.flag("--trusted", "Dismiss its trusted evidence, and not its untrusted.")
    ] = False,
    all_namespaces: inputs.AllNamespaces = False,
    by: inputs.By = "user",
    why: Why = None,
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    as_json: c.Json = False,
) -> None:
    """End every review that an untrusted source caused.

    Example: stilltrue dismiss "web form" --by maya
    """
    with c.open_store(db, namespace, waits=all_namespaces) as store:
        names = store.namespaces() if all_namespaces else None
        found = store.dismiss(source, trusted=trusted, by=by, why=why, namespaces=names)
    if as_json:
        c.say_json(found)
    elif found:
        c.say(f"Dismissed it for {c.count(len(found), 'memory')}.")
        c.say(*showing.memory_lines(found, indent="  "))
    else:
        trust = "trusted" if trusted else "untrusted"
        c.say(f"No {trust} evidence from it holds a memory in review.")


DECISIONS: list[Callable[..., None]] = [
    keep,
    _decision("retire", "Retired", "Say that a memory is false.", "The office has closed"),
    _decision("restore", "Restored", "Bring a retired memory back.", "That was about staging"),
    _decision("freeze", "Froze", "Let no judge retire a memory.", "Set by contract"),
    _decision("unfreeze", "Unfroze", "Let evidence retire a memory again.", "The contract ended"),
    _decision("pin", "Pinned", "Serve a memory in every recall.", "It is an allergy"),
    _decision("unpin", "Unpinned", "Serve a memory only when it is relevant.", "The trip is over"),
    _decision("forget", "Forgot", "Stop serving a memory, but keep its text.", "Not useful"),
    _decision(
        "undo", "Undid the last decision on", "Take back the last decision on a memory.", "Wrong id"
    ),
    dismiss,
]


def retract(
    id: OptionalId = None,
    source: Annotated[
        str | None, inputs.text_option("NAME", "Retract everything from this source instead.")
    ] = None,
    whole_import: Annotated[
        bool, inputs.flag("--import", "Retract every turn that was heard together with turn ID.")
    ] = False,
    by: inputs.By = "user",
    defer: inputs.Defer = False,
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    judge: c.JudgeName = None,
    reader: c.ReaderName = None,
    as_json: c.Json = False,
) -> None:
    """Make it as if an observation, or a whole source, had never come.

    Example: stilltrue retract --source scraper
    """
    if (id is None) == (source is None):
        raise InvalidInput("Give either an ID or --source NAME.")
    if whole_import and id is None:
        raise InvalidInput("--import takes the ID of a turn, and no --source.")
    with c.open_store(db, namespace, c.choice(judge, reader)) as store:
        if whole_import:
            result = store.retract_import(id or "", by=by, defer=defer)
        elif source is None:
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
