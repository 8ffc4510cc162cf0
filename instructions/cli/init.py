"""`stilltrue init`: sets up a coding agent's hooks in this repository, or shows their status."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Any

import typer

import stilltrue
from stilltrue.adapters.entrypoints.cli import common as c
from stilltrue.adapters.entrypoints.cli.inputs import flag
from stilltrue.domain.errors import InvalidInput
from stilltrue.instructions.cli.here import repository_here
from stilltrue.instructions.hooks import briefing, inspection, keeper, personal, precedence
from stilltrue.instructions.hooks.agents import AGENTS, Agent
from stilltrue.instructions.hooks.folder import load, replace
from stilltrue.instructions.hooks.objections import standing_objections
from stilltrue.instructions.hooks.relay import INIT_READER, LAST_ERROR, make_private
from stilltrue.instructions.hooks.settings import Edit, Setup, delete_copies
from stilltrue.instructions.hooks.suggestions import suggestions
from stilltrue.instructions.repository.git import Git


def init(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[AGENT]...", help="claude, codex or cursor. By default, those that you have."
        ),
    ] = None,
    dry_run: Annotated[bool, flag("--dry-run", "Show the edits, and make none.")] = False,
    yes: Annotated[bool, flag("--yes", "Make the edits without asking.")] = False,
    undo: Annotated[bool, flag("--undo", "Take the hooks out. The store stays.")] = False,
    status: Annotated[
        bool, flag("--status", "Show the hooks, the store, its backlog and the last error.")
    ] = False,
    reader: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL",
            help="Have your own model read this repository's prompts: a URL, chat, a command, or "
            "local. Without it, the hooks go by STILLTRUE_READER.",
        ),
    ] = None,
    warnings_only: Annotated[
        bool | None,
        flag(
            "--warnings-only/--with-memories", "Only tell the agent of stale lines. Keep nothing."
        ),
    ] = None,
    as_json: c.Json = False,
) -> None:
    """Set up a coding agent to hear you, recall, and be told which instructions are stale.

    Example: stilltrue init claude
    """
    if os.name != "posix":
        raise InvalidInput("The hooks need Linux or macOS. On Windows, run the agent in WSL.")
    if status and (names or dry_run or yes or undo or (reader, warnings_only) != (None, None)):
        raise InvalidInput("--status goes with no agent, and no option but --json.")
    if undo and reader is not None:
        raise InvalidInput("Give --undo or --reader, not both.")
    if warnings_only is not None and (undo or (warnings_only and reader is not None)):
        raise InvalidInput("--warnings-only goes with neither --undo nor --reader.")
    if unknown := [name for name in names or () if name not in AGENTS]:
        raise InvalidInput(f"Unknown agent {unknown[0]!r:.40}: use claude, codex or cursor.")
    setup = Setup(git := repository_here())
    if not dry_run:
        delete_copies(setup.folder.path.parent)
    if status:
        found = _status(setup, git)
        return c.say_json(found) if as_json else c.say(*_status_lines(found))
    agents = [AGENTS[name] for name in dict.fromkeys(names or (AGENTS if undo else _present(git)))]
    reader_name = None if reader is None else _name_of(reader)
    edits = setup.uninstall(agents) if undo else setup.install(agents)
    if not as_json:
        c.say(*(line for edit in edits for line in _diff_lines(edit)))
    if edits and not dry_run:
        if not yes and sys.stdin.isatty():
            typer.confirm("Make these edits?", default=True, abort=True, err=True)
        setup.apply(edits)
        if undo:
            keeper.stop(setup.folder.path.parent)
    if not dry_run:
        _keep_reader(setup, reader, undo=undo)
        _keep_mode(setup, warnings_only, undo=undo)
    quiet = setup.folder.warnings_only.exists() if warnings_only is None else warnings_only
    store = str(setup.folder.store)
    if as_json:
        diffs = {str(edit.path): edit.diff for edit in edits}
        done = {"agents": [agent.name for agent in agents], "written": bool(edits) and not dry_run}
        c.say_json(
            {**done, "edits": diffs, "store": store, "reader": reader_name, "warnings_only": quiet}
        )
    else:
        chose = (reader, warnings_only) != (None, None)
        if edits or not chose or dry_run:
            c.say(*_outcome(agents, bool(edits), store, dry_run=dry_run, undo=undo))
        if (edits or warnings_only is not None) and not (dry_run or undo):
            c.say(*_what_is_kept(store, warnings_only=quiet))
        if reader_name and not dry_run:
            c.say(f"This repository's prompts and instructions will be read by {reader_name}.")
    return None


def _name_of(reader: str) -> str:
    """The name of the reader that `--reader` chooses. A wrong choice fails here, not in a hook."""
    with stilltrue.open(":memory:", reader=reader) as store:
        return store.reader.name


def _keep_reader(setup: Setup, reader: str | None, *, undo: bool) -> None:
    """Keep the choice beside the store, where no repository can write. It goes with the hooks."""
    file = setup.folder.path / INIT_READER
    if reader is not None:
        make_private(setup.folder.path)
        replace(file, os.fsencode(reader))
        # No keeper has this mark, so the last one stops now. The next hook names the new one.
        setup.folder.use_reader("" if reader == "local" else "-changed")
    elif undo and not any(setup.installed(agent) for agent in AGENTS.values()):
        file.unlink(missing_ok=True)


def _keep_mode(setup: Setup, warnings_only: bool | None, *, undo: bool) -> None:
    """Keep the choice of `--warnings-only`. A later `init` that makes none leaves it as it is."""
    gone = undo and not any(setup.installed(agent) for agent in AGENTS.values())
    if warnings_only:
        make_private(setup.folder.path)
        replace(setup.folder.warnings_only, b"")
    elif gone or warnings_only is False:
        setup.folder.warnings_only.unlink(missing_ok=True)


def _present(git: Git) -> list[str]:
    found = [
        name
        for name, agent in AGENTS.items()
        if agent.home.is_dir() or (git.root / f".{name}").is_dir() or shutil.which(name)
    ]
    if not found:
        raise InvalidInput("No agent was found here. Name one: claude, codex or cursor.")
    return found


def _diff_lines(edit: Edit) -> Iterator[str]:
    for line in edit.diff.split("\n"):
        shown = "".join(x if x.isprintable() else " " for x in line)
        colour = None if os.environ.get("NO_COLOR") else {"-": "red", "+": "green"}.get(line[:1])
        yield typer.style(shown, colour) if colour else shown


def _outcome(
    agents: Sequence[Agent], edited: bool, store: str, *, dry_run: bool, undo: bool
) -> Iterator[str]:
    if not edited:
        yield "There is nothing to undo." if undo else "Already set up; nothing was changed."
    elif dry_run:
        yield "Nothing was written."
    elif undo:
        yield "The hooks are gone."
        if os.path.exists(store):
            yield f"What was heard stays in {store}."
    else:
        yield from (f"{agent.title} is set up: {agent.next_step}." for agent in agents)


def _what_is_kept(store: str, *, warnings_only: bool) -> Iterator[str]:
    if warnings_only:
        yield "The agent will be told of stale lines. No prompt is kept, and no model is used."
    else:
        yield f"Your prompts will be kept, with secrets masked, in {store}."
        yield "The first session downloads up to 1 GB of models, unless you have them."


def _status(setup: Setup, git: Git) -> dict[str, Any]:
    folder, stores = setup.folder, setup.folder.path.parent
    hooks = [
        {"agent": name, "settings": str(path), "current": commands == [setup.command(agent)] * 2}
        for name, agent in AGENTS.items()
        for path, commands in setup.installed(agent).items()
    ]
    mark = folder.reader_mark
    process, memories, pending, stale = keeper.running(stores, mark), 0, 0, list[str]()
    inspected, against, own, edits = [], {}, [], []
    rules, read_only = [], partial(stilltrue.open, read_only=True)
    with folder.noting_errors():
        saved = filter(None, map(load, folder.files(inspection.SORT)))
        sites = (inspection.Site(folder, each["root"], each["extra"]) for each in saved)
        inspected = list(filter(None, (x.current() for x in sites if x.root == str(git.root))))
    if folder.store.exists():
        with folder.noting_errors(), read_only(folder.store) as store:
            memories = len(store.memories())
            pending = sum(store.within(name).pending() for name in store.namespaces())
            against = standing_objections(folder, git, store)
            own = precedence.own_rules(store, inspected)
            for found in inspected[:1]:
                edits = suggestions(folder, read_only, found, against)
    for found in inspected:
        stale += briefing.stale_lines(found, against)
    with folder.noting_errors():
        rules = personal.rules(folder, read_only)
    overruled = precedence.overruled(folder, rules, own)
    errors = [
        {"at": datetime.fromtimestamp(x.stat().st_mtime, UTC), "message": x.read_text("utf-8")}
        for x in (folder.path / LAST_ERROR, stores / LAST_ERROR)
        if x.exists()
    ]
    return {
        "hooks": hooks,
        "lacking": [
            {"agent": name, "worktree": str(tree)}
            for name, agent in AGENTS.items()
            for tree in setup.lacking(agent)
        ],
        "store": str(folder.store),
        "memories": memories,
        "warnings_only": folder.warnings_only.exists(),
        "personal_store": str(personal.folder_beside(folder).store),
        "personal": [
            {"id": rule.id, "text": rule.text, "overruled_by": overruled.get(rule.id)}
            for rule in rules
        ],
        "suggestions": len(edits),
        "pending": pending,
        "reader": load(folder.file(keeper.READER_NAME, mark)) if mark else "local",
        "models": "warm" if keeper.warm(stores, mark) else "loading" if process else "cold",
        "process": process,
        "last_error": max(errors, key=lambda each: str(each["at"]), default=None),
        "stale": list(dict.fromkeys(stale)),
    }


def _status_lines(status: dict[str, Any]) -> Iterator[str]:
    def row(label: str, text: str) -> str:
        return f"{label:<13}{c.paint(text)}"

    for hook in status["hooks"]:
        mend = " (edited, copied, or of another installation: run `stilltrue init`)"
        yield row(AGENTS[hook["agent"]].title, hook["settings"] + ("" if hook["current"] else mend))
    for each in status["lacking"]:
        yield row(AGENTS[each["agent"]].title, f"none in {each['worktree']}: run `stilltrue init`")
    if not status["hooks"]:
        yield row("Hooks", "none: run `stilltrue init`")
    error = status["last_error"]
    yield row("Store", status["store"])
    yield row("Memories", f"{status['memories']:,}")
    if status["warnings_only"]:
        yield row("Keeping", "nothing: warnings only")
    yield row(
        "Personal", f"{c.count(len(status['personal']), 'rule')} in {status['personal_store']}"
    )
    for rule in status["personal"]:
        lost = f' (overruled here by "{rule["overruled_by"]}")' if rule["overruled_by"] else ""
        yield row("", f"{rule['id'][:8]} {rule['text']}{lost}")
    if status["suggestions"]:
        yield row("Suggestions", f"{status['suggestions']:,}: run `stilltrue suggest`")
    yield row("Backlog", c.count(status["pending"], "record"))
    yield row("Reader", status["reader"] or "your own model, which has not started yet")
    process = f" (process {status['process']})" if status["process"] else ""
    yield row("Models", status["models"] + process)
    yield row(
        "Last error",
        f"{error['at'].astimezone():%Y-%m-%d %H:%M} {error['message']}" if error else "none",
    )
    if status["stale"]:
        yield "Stale lines"
        yield from status["stale"]
