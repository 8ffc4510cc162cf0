"""Works out the edits that set an agent up in a repository, or take that back, and makes them."""

import difflib
import json
import os
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from stilltrue.adapters.entrypoints.hooks import relay
from stilltrue.adapters.entrypoints.hooks.agents import AGENTS, Agent
from stilltrue.adapters.entrypoints.hooks.folder import (
    Folder,
    load,
    pointer_of,
    replace,
    save,
    usual_name,
    work_trees,
)
from stilltrue.adapters.files.text import MIB, read_bytes
from stilltrue.adapters.repository.git import Git
from stilltrue.domain.errors import InvalidInput

Settings = dict[str, Any]
_NOTE = b"# stilltrue init"


class Edit(NamedTuple):
    """A file's bytes before and after, with `None` where there is no file."""

    path: Path
    old: bytes | None
    new: bytes | None

    @property
    def diff(self) -> str:
        """Only the lines that change: the others may hold a key."""
        old, new = (
            (x or b"").decode("utf-8-sig", "replace").splitlines() for x in (self.old, self.new)
        )
        was, now = (os.devnull if x is None else str(self.path) for x in (self.old, self.new))
        return "\n".join(difflib.unified_diff(old, new, was, now, n=0, lineterm=""))


class Setup:
    """One user's hooks in one repository."""

    def __init__(self, git: Git) -> None:
        self._git, self._trees = git, work_trees(git)
        self.folder = Folder.of(git)

    def command(self, agent: Agent) -> str:
        """If stilltrue is ever uninstalled Python exits 2, which would block every prompt."""
        words = sys.executable, "-EP", relay.__file__, agent.name, str(self.folder.path)
        return f"{shlex.join(words)} || true"

    def installed(self, agent: Agent) -> dict[Path, list[str]]:
        """Each file that has hooks of ours for this agent, with their commands."""
        found = {}
        for path in self._candidates(agent):
            if self.folder.path.name.encode() in (data := _read(path) or b""):
                hooks = _parsed(path, data).get("hooks", {}).values()
                listed = (x for some in hooks for entry in some for x in _hooks_of(entry))
                found[path] = [x["command"] for x in listed if self._is_ours(x, agent)]
        return {path: commands for path, commands in found.items() if commands}

    def install(self, agents: Sequence[Agent]) -> list[Edit]:
        """The edits, for every worktree: Codex and Cursor run no hook in one that lacks them."""
        edits, ignored = [], []
        for agent in agents:
            if any(_shared(tree, agent.settings) for tree in self._trees):
                wanted = [_real(agent.home / agent.user_settings)]
            else:
                wanted = [_real(tree / agent.settings) for tree in self._trees]
                if not all(Git(tree).ignored([agent.settings]) for tree in self._trees):
                    ignored.append(agent)
            for path in dict.fromkeys([*wanted, *self.installed(agent)]):
                edits.append(self._edit(path, agent, wanted=path in wanted))
        pointer = pointer_of(self._git)
        edits.append(Edit(pointer, _read(pointer), f"{self.folder.path.name}\n".encode()))
        return _changes([self._exclusion(ignored, wanted=True), *edits])

    def uninstall(self, agents: Sequence[Agent]) -> list[Edit]:
        """The store stays, and so does the pointer if nothing else would lead to it.

        A file that has gained other settings meanwhile stays ignored.
        """
        edits = [self._edit(x, each, wanted=False) for each in agents for x in self.installed(each)]
        others = any(self.installed(each) for each in AGENTS.values() if each not in agents)
        if not others and self.folder.path.name == usual_name(self._git):
            edits.append(Edit(pointer := pointer_of(self._git), _read(pointer), None))
        staying = {x.path for x in edits if x.new is not None and x.new != self._before(x.path)}
        paths = {x: {_real(tree / x.settings) for tree in self._trees} for x in agents}
        restored = [agent for agent in agents if not paths[agent] & staying]
        return _changes([*edits, self._exclusion(restored, wanted=False)])

    def apply(self, edits: Sequence[Edit]) -> None:
        """Make all of them, or none."""
        relay.make_private(self.folder.path)
        for edit in edits:
            if _read(edit.path) != edit.old:
                raise InvalidInput(f"{edit.path} has just been changed. Run this again.")
        done: list[Edit] = []
        try:
            for edit in edits:
                if self.folder.path.name.encode() not in (edit.old or b""):
                    before = None if edit.old is None else edit.old.decode("latin-1")
                    save(self.folder.file("before", str(edit.path)), before)
                _write(edit.path, edit.new)
                done.append(edit)
        except OSError:
            for edit in done:
                _write(edit.path, edit.old)
            raise

    def _candidates(self, agent: Agent) -> list[Path]:
        paths = [*(tree / agent.settings for tree in self._trees), agent.home / agent.user_settings]
        return list(dict.fromkeys(map(_real, paths)))

    def _is_ours(self, hook: object, agent: Agent) -> bool:
        """Whichever Python it names. The user's own file may have other repositories' hooks."""
        command = hook.get("command") if isinstance(hook, dict) else None
        ours = rf"/hooks/relay\.py'? {agent.name} .*/{self.folder.path.name}\b"
        return isinstance(command, str) and bool(re.search(ours, command))

    def _edit(self, path: Path, agent: Agent, *, wanted: bool) -> Edit:
        old = _read(path)
        settings, entry = _parsed(path, old), agent.entry(self.command(agent))
        hooks = settings.get("hooks", {})
        for event in (agent.start, agent.prompt):
            entries = hooks.get(event, [])
            if not (wanted and entry in entries):
                hooks[event] = [*self._without_ours(entries, agent), *[entry] * wanted]
            if not hooks[event]:
                del hooks[event]
        settings = {**({"version": 1} if agent.flat else {}), **settings, "hooks": hooks}
        for same in (old, self._before(path)):
            if _essence(settings) == _essence(_parsed(path, same)):
                return Edit(path, old, same)
        return Edit(path, old, _written(settings if hooks else _without(settings, "hooks"), old))

    def _before(self, path: Path) -> bytes | None:
        """The file as it was before it had our hooks."""
        text: str | None = load(self.folder.file("before", str(path)))
        return None if text is None else text.encode("latin-1")

    def _without_ours(self, entries: list[Any], agent: Agent) -> Iterator[Any]:
        for entry in entries:
            others = [hook for hook in _hooks_of(entry) if not self._is_ours(hook, agent)]
            if others == _hooks_of(entry):
                yield entry
            elif others:
                yield {**entry, "hooks": others}

    def _exclusion(self, agents: Sequence[Agent], *, wanted: bool) -> Edit:
        """The list of ignored files that is never committed."""
        old = _read(path := _real(self._git.private("info/exclude")))
        new = old or b""
        for rule in (b"%s\n/%s\n" % (_NOTE, agent.settings.encode()) for agent in agents):
            if not wanted:
                new = new.replace(rule, b"")
            elif rule not in new:
                new = rule + new
        return Edit(path, old, new if new or old is not None else None)


def _shared(tree: Path, name: str) -> bool:
    """Whether a commit would take the file, or has chosen where it leads."""
    git = Git(tree)
    names = {name, os.path.dirname(name), git.name_of(_real(tree / name)) or name}
    return os.path.islink(tree / os.path.dirname(name)) or bool(
        names & set(git.fields("ls-files", "-z", "--", *names))
    )


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _changes(edits: Sequence[Edit]) -> list[Edit]:
    return [edit for edit in edits if edit.old != edit.new]


def _read(path: Path) -> bytes | None:
    return read_bytes(str(path), 8 * MIB) if path.exists() else None


def _write(path: Path, data: bytes | None) -> None:
    if data is None:
        path.unlink()
        with suppress(OSError):  # It goes only if it is empty.
            path.parent.rmdir()
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace(path, data)


def _parsed(path: Path, data: bytes | None) -> Settings:
    try:
        settings = json.loads(data) if data and data.strip() else {}
    except (ValueError, RecursionError) as error:
        raise InvalidInput(
            f"{path} is not plain JSON: {error}. Mend it, or take out its comments. "
            "Nothing was written."
        ) from error
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or not all(isinstance(x, list) for x in hooks.values()):
        raise InvalidInput(
            f'{path} should be an object whose "hooks" have a list for each event. '
            "Nothing was written."
        )
    return dict(settings)


def _hooks_of(entry: object) -> list[Any]:
    grouped = entry.get("hooks") if isinstance(entry, dict) else None
    return grouped if isinstance(grouped, list) else [entry]


def _essence(settings: Settings) -> Settings:
    """Without what says nothing."""
    hooks = {event: some for event, some in settings.get("hooks", {}).items() if some}
    return {**settings, "hooks": hooks} if hooks else _without(settings, "hooks", "version")


def _without(settings: Settings, *names: str) -> Settings:
    return {name: value for name, value in settings.items() if name not in names}


def _written(settings: Settings, old: bytes | None) -> bytes:
    """With the file's own indentation and line ends."""
    indent = re.search(rb"\n([ \t]+)", old or b"")
    text = json.dumps(settings, indent=indent[1].decode() if indent else 2, ensure_ascii=False)
    end = "\r\n" if b"\r\n" in (old or b"") else "\n"
    return f"{text}\n".replace("\n", end).encode(errors="backslashreplace")
