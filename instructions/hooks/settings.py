"""Works out the edits that set an agent up in a repository, or take that back, and makes them."""

import os
import re
import shlex
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from stilltrue.adapters.entrypoints.hooks import relay as entry_point
from stilltrue.adapters.files.text import MIB, read_bytes
from stilltrue.domain.errors import InvalidInput
from stilltrue.instructions.hooks import ownership, relay
from stilltrue.instructions.hooks.agents import AGENTS, Agent
from stilltrue.instructions.hooks.folder import load, replace, save, work_trees
from stilltrue.instructions.hooks.settings_file import Outline, SettingsFile
from stilltrue.instructions.repository.git import Git

OUTLINE = "outline"
_NOTE = b"# stilltrue init"


class Edit(NamedTuple):
    """A file's bytes before and after, with `None` where there is no file.

    `changes` are the lines shown to the user. `outline` describes a settings file before it first
    gets our hooks, and is saved so that an undo can restore it.
    """

    path: Path
    old: bytes | None
    new: bytes | None
    changes: Sequence[str]
    outline: Outline | None = None

    @property
    def diff(self) -> str:
        """The edit as a diff with no context, since the rest of the file may hold a secret."""
        was, now = (os.devnull if x is None else str(self.path) for x in (self.old, self.new))
        return "\n".join([f"--- {was}", f"+++ {now}", *self.changes])


class Setup:
    """One user's hooks in one repository."""

    def __init__(self, git: Git) -> None:
        self._git, self._trees = git, work_trees(git)
        self.folder = ownership.folder_of(git)

    def command(self, agent: Agent) -> str:
        """The command that the agent's hooks run.

        It never fails: were stilltrue uninstalled, Python would exit 2 and so block every prompt.
        """
        words = sys.executable, "-EP", entry_point.__file__, agent.name, str(self.folder.path)
        return f"{shlex.join(words)} || true"

    def installed(self, agent: Agent) -> dict[Path, list[str]]:
        """Each file that has hooks of ours for this agent, with their commands."""
        found = {}
        for path in self._candidates(agent):
            is_ours = self._recogniser(path, agent)
            data = _read(path) or b""
            if is_ours(data.decode(errors="replace")):
                commands = (hook.command for hook in SettingsFile(path, data).hooks())
                found[path] = list(filter(is_ours, commands))
        return {path: commands for path, commands in found.items() if commands}

    def lacking(self, agent: Agent) -> list[Path]:
        """The worktrees that lack this agent's hooks, such as those added after `init` was run."""
        found = self.installed(agent)
        if not found or agent.inherits or _real(agent.home / agent.user_settings) in found:
            return []
        return [tree for tree in self._trees if _real(tree / agent.settings) not in found]

    def install(self, agents: Sequence[Agent]) -> list[Edit]:
        """The edits that set these agents up. Codex and Cursor need them in every worktree."""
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
        return _changes([self._exclusion(ignored, wanted=True), *edits, self._pointer(wanted=True)])

    def uninstall(self, agents: Sequence[Agent]) -> list[Edit]:
        """The edits that take these agents' hooks out.

        The store stays. So does the file that names its folder, if another agent uses it or the
        name couldn't be worked out again. A settings file that we made, and that has gained other
        settings since, stays ignored by git.
        """
        edits = [self._edit(x, each, wanted=False) for each in agents for x in self.installed(each)]
        others = any(self.installed(each) for each in AGENTS.values() if each not in agents)
        staying = {x.path for x in edits if x.new and not self._outline(x.path)["existed"]}
        if not others and self.folder.path.name == ownership.usual_name(self._git):
            edits.append(self._pointer(wanted=False))
        paths = {x: {_real(tree / x.settings) for tree in self._trees} for x in agents}
        restored = [agent for agent in agents if not paths[agent] & staying]
        return _changes([*edits, self._exclusion(restored, wanted=False)])

    def apply(self, edits: Sequence[Edit]) -> None:
        """Make all of these edits, or none."""
        relay.make_private(self.folder.path)
        for edit in edits:
            if _read(edit.path) != edit.old:
                raise InvalidInput(f"{edit.path} has just been changed. Run this again.")
        done: list[Edit] = []
        try:
            for edit in edits:
                if edit.outline:
                    save(self.folder.file(OUTLINE, str(edit.path)), edit.outline)
                _write(edit.path, edit.new)
                done.append(edit)
            ownership.claim(self._git, self.folder)
        except OSError:
            for edit in done:
                _write(edit.path, edit.old)
            raise

    def _candidates(self, agent: Agent) -> list[Path]:
        paths = [*(tree / agent.settings for tree in self._trees), agent.home / agent.user_settings]
        return list(dict.fromkeys(map(_real, paths)))

    def _recogniser(self, path: Path, agent: Agent) -> Callable[[str], bool]:
        """A test of whether a hook's command in the settings file at `path` is this repository's.

        In a work tree's own file any stilltrue hook counts, since it may have been copied along
        with the repository. A shared file may have other repositories' hooks, so it must name our
        folder.
        """
        in_a_tree = path in (tree / agent.settings for tree in self._trees)
        local = in_a_tree and path != _real(agent.home / agent.user_settings)
        folder = "" if local else rf".*/{self.folder.path.name}(?![\w-])"
        ours = re.compile(rf"/hooks/relay\.py'? {agent.name} {folder}")
        return lambda command: bool(ours.search(command))

    def _edit(self, path: Path, agent: Agent, *, wanted: bool) -> Edit:
        old = _read(path)
        file, is_ours = SettingsFile(path, old), self._recogniser(path, agent)
        outline = None if any(is_ours(x.command) for x in file.hooks()) else file.outline()
        if wanted:
            file.install(agent, self.command(agent), is_ours)
        else:
            file.uninstall(agent, is_ours, self._outline(path))
        return Edit(path, old, file.data, file.changes, outline)

    def _outline(self, path: Path) -> Outline:
        """A file's outline before it had our hooks. If none was kept, assume that we made it."""
        return load(self.folder.file(OUTLINE, str(path))) or SettingsFile(path, None).outline()

    def _pointer(self, *, wanted: bool) -> Edit:
        path, name = ownership.pointer_of(self._git), self.folder.path.name
        new = f"{name}\n".encode() if wanted else None
        return Edit(path, _read(path), new, [f"+{name}" if wanted else f"-{name}"])

    def _exclusion(self, agents: Sequence[Agent], *, wanted: bool) -> Edit:
        """The edit to `info/exclude` that has git ignore these agents' settings, or no longer."""
        path = _real(self._git.private("info/exclude"))
        old = _read(path)
        new, changes = old or b"", list[str]()
        for agent in agents:
            rule = b"%s\n/%s\n" % (_NOTE, agent.settings.encode())
            if wanted and rule not in new:
                new = rule + new
                changes += (f"+{line}" for line in rule.decode().splitlines())
            elif rule in new and not wanted:
                new = new.replace(rule, b"")
                changes += (f"-{line}" for line in rule.decode().splitlines())
        return Edit(path, old, new if new or old is not None else None, changes)


def delete_copies(stores: Path) -> None:
    """Delete the copies of settings files that release 0.2 kept, since they may hold API keys.

    Each is replaced by its `Outline`, which is all that an undo needs.
    """
    for copy in stores.glob("*/before-*.json"):
        with suppress(InvalidInput):  # It was not a settings file.
            if isinstance(text := load(copy), str):
                outline = SettingsFile(copy, text.encode("latin-1")).outline()
                save(copy.with_name(copy.name.replace("before", OUTLINE)), outline)
        copy.unlink(missing_ok=True)


def _shared(tree: Path, name: str) -> bool:
    """Whether a settings file is unsafe for personal hooks, since others may share it.

    It is if git tracks the file, its folder or its link's target, or if its folder is a link.
    """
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
        with suppress(OSError):  # Remove the file's folder too, which fails unless it is empty.
            path.parent.rmdir()
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace(path, data)
