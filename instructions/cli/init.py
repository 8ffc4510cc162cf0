"""`stilltrue init`: sets up a coding agent's hooks in this repository, or shows their status."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import typer

import stilltrue
from stilltrue.adapters.entrypoints.cli import common as c
from stilltrue.adapters.entrypoints.cli.inputs import flag
from stilltrue.domain.errors import InvalidInput
from stilltrue.instructions.hooks import briefing, inspection, keeper
from stilltrue.instructions.hooks.agents import AGENTS, Agent
from stilltrue.instructions.hooks.folder import load
from stilltrue.instructions.hooks.objections import objections
from stilltrue.instructions.hooks.relay import LAST_ERROR
from stilltrue.instructions.hooks.settings import Edit, Setup, delete_copies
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
    as_json: c.Json = False,
) -> None:
    """Set up a coding agent to hear you, recall, and be told which instructions are stale.

    Example: stilltrue init claude
    """
    if os.name != "posix":
        raise InvalidInput("The hooks need Linux or macOS. On Windows, run the agent in WSL.")
    if status and (names or dry_run or yes or undo):
        raise InvalidInput("--status goes with no agent, and no option but --json.")
    if unknown := [name for name in names or () if name not in AGENTS]:
        raise InvalidInput(f"Unknown agent {unknown[0]!r:.40}: use claude, codex or cursor.")
    if (git := Git.around(Path.cwd())) is None:
        raise InvalidInput("This folder is not in a git repository. Run it in your project.")
    setup = Setup(git)
    if not dry_run:
        delete_copies(setup.folder.path.parent)
    if status:
        found = _status(setup, git)
        return c.say_json(found) if as_json else c.say(*_status_lines(found))
    agents = [AGENTS[name] for name in dict.fromkeys(names or (AGENTS if undo else _present(git)))]
    edits = setup.uninstall(agents) if undo else setup.install(agents)
    if not as_json:
        c.say(*(line for edit in edits for line in _diff_lines(edit)))
    if edits and not dry_run:
        if not yes and sys.stdin.isatty():
            typer.confirm("Make these edits?", default=True, abort=True, err=True)
        setup.apply(edits)
        if undo:
            keeper.stop(setup.folder.path.parent)
    store = str(setup.folder.store)
    if as_json:
        diffs = {str(edit.path): edit.diff for edit in edits}
        done = {"agents": [agent.name for agent in agents], "written": bool(edits) and not dry_run}
        c.say_json({**done, "edits": diffs, "store": store})
    else:
        c.say(*_outcome(agents, bool(edits), store, dry_run=dry_run, undo=undo))
    return None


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
        yield f"Your prompts will be kept, with secrets masked, in {store}."
        yield "The first session downloads about 1 GB of models, unless you have them."


def _status(setup: Setup, git: Git) -> dict[str, Any]:
    folder, stores = setup.folder, setup.folder.path.parent
    hooks = [
        {"agent": name, "settings": str(path), "current": commands == [setup.command(agent)] * 2}
        for name, agent in AGENTS.items()
        for path, commands in setup.installed(agent).items()
    ]
    process, memories, pending, stale = keeper.running(stores), 0, 0, list[str]()
    if folder.store.exists():
        with folder.noting_errors(), stilltrue.open(folder.store, read_only=True) as store:
            memories = len(store.memories())
            pending = sum(store.within(name).pending() for name in store.namespaces())
            against = objections(store)
            for each in filter(None, map(load, folder.files(inspection.SORT))):
                site = inspection.Site(folder, each["root"], each["extra"])
                if site.root == str(git.root) and (found := site.current()):
                    stale += briefing.stale_lines(found, against)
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
        "pending": pending,
        "models": "warm" if keeper.warm(stores) else "loading" if process else "cold",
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
    yield row("Backlog", c.count(status["pending"], "record"))
    process = f" (process {status['process']})" if status["process"] else ""
    yield row("Models", status["models"] + process)
    yield row(
        "Last error",
        f"{error['at'].astimezone():%Y-%m-%d %H:%M} {error['message']}" if error else "none",
    )
    if status["stale"]:
        yield "Stale lines"
        yield from status["stale"]
