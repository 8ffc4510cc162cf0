"""One of an agent's settings files: the hooks in it, and its bytes with ours put in or taken out.

The file may hold an API key, so all that is shown or kept of it is our own hooks and its `Outline`.
"""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from stilltrue.domain.errors import InvalidInput
from stilltrue.instructions.hooks import json_text
from stilltrue.instructions.hooks.agents import Agent
from stilltrue.instructions.hooks.json_text import Step


class Outline(TypedDict):
    """The shape of a settings file before our hooks, so that an undo removes only what we added.

    `version` is whether it had that key, and `hooks` is how many hooks it had. `empty` has the JSON
    path of each part of its "hooks" that was there but empty.
    """

    existed: bool
    blank: bool
    version: bool
    hooks: int
    empty: list[list[str]]


class Listed(NamedTuple):
    """A hook's place in the file, and its command if it has one."""

    path: tuple[Step, ...]
    command: str


class SettingsFile:
    """A settings file as it is edited in memory. `changes` describes each edit in a line."""

    def __init__(self, path: Path, data: bytes | None) -> None:
        self._path, self._exists = path, data is not None
        self._text = (data or b"").decode(errors="surrogateescape")
        self.changes: list[str] = []

    @property
    def data(self) -> bytes | None:
        """Its bytes now, or `None` if there should be no file."""
        return self._text.encode(errors="surrogateescape") if self._exists else None

    def outline(self) -> Outline:
        """The outline of the file as it is now."""
        settings = self._parsed()
        empty = [["hooks", event] for event, some in settings.get("hooks", {}).items() if not some]
        return Outline(
            existed=self._exists,
            blank=self._blank(),
            version="version" in settings,
            hooks=len(list(self.hooks())),
            empty=[["hooks"]] if settings.get("hooks") == {} else empty,
        )

    def hooks(self) -> Iterator[Listed]:
        """Every hook in the file, whether it stands alone or in a group."""
        for event, entries in self._parsed().get("hooks", {}).items():
            for number, entry in enumerate(entries):
                group = entry.get("hooks") if isinstance(entry, dict) else None
                if isinstance(group, list):
                    for index, hook in enumerate(group):
                        yield Listed(("hooks", event, number, "hooks", index), _command(hook))
                else:
                    yield Listed(("hooks", event, number), _command(entry))

    def install(self, agent: Agent, command: str, is_ours: Callable[[str], bool]) -> None:
        """Give each of the agent's two events this hook, in place of any other of ours."""
        entry = agent.entry(command)
        if self._blank():
            self._text, self._exists = self._text + "{}\n", True
        if agent.flat and "version" not in self._parsed():
            self._text = json_text.added(self._text, [], 1, "version")
            self.changes.append("+version: 1")
        if "hooks" not in self._parsed():
            self._text = json_text.added(self._text, [], {}, "hooks")
        for event in (agent.start, agent.prompt):
            if event not in self._parsed()["hooks"]:
                self._text = json_text.added(self._text, ["hooks"], [], event)
            if entry not in self._parsed()["hooks"][event]:
                self._take_out(event, is_ours)
                self._text = json_text.added(self._text, ["hooks", event], entry)
                self.changes.append(f"+hooks.{event}: {json.dumps(entry)}")

    def uninstall(self, agent: Agent, is_ours: Callable[[str], bool], before: Outline) -> None:
        """Take out our hooks, and whatever was added only to hold them."""
        for event in (agent.start, agent.prompt):
            self._take_out(event, is_ours)
            if self._parsed()["hooks"].get(event) == [] and ["hooks", event] not in before["empty"]:
                self._text = json_text.removed(self._text, ["hooks", event])
        if self._parsed()["hooks"] == {} and ["hooks"] not in before["empty"]:
            self._text = json_text.removed(self._text, ["hooks"])
        now = self.outline()
        version_is_ours = agent.flat and now["version"] and not before["version"]
        if version_is_ours and now["hooks"] <= before["hooks"]:  # Hooks added since may need it.
            self._text = json_text.removed(self._text, ["version"])
            self.changes.append("-version")
        if before["blank"] and not self._parsed():
            self._text, self._exists = self._text.partition("{")[0], before["existed"]

    def _take_out(self, event: str, is_ours: Callable[[str], bool]) -> None:
        """Remove our hooks of one event. They are not quoted: a user may have added a secret."""
        for path, command in reversed(list(self.hooks())):
            if path[1] == event and is_ours(command):
                entry = self._parsed()["hooks"][event][path[2]]
                alone = len(path) == 3 or len(entry["hooks"]) == 1
                self._text = json_text.removed(self._text, path[:3] if alone else path)
                self.changes.append(f"-hooks.{event}: stilltrue's hook")

    def _blank(self) -> bool:
        return not self._text.removeprefix("\ufeff").strip(" \t\r\n")

    def _parsed(self) -> dict[str, Any]:
        try:
            settings = {} if self._blank() else json.loads(self._text.removeprefix("\ufeff"))
        except (ValueError, RecursionError) as error:
            raise InvalidInput(
                f"{self._path} is not plain JSON: {error}. Mend it, or take out its comments. "
                "Nothing was written."
            ) from error
        hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
        if not isinstance(hooks, dict) or not all(isinstance(x, list) for x in hooks.values()):
            raise InvalidInput(
                f'{self._path} should be an object whose "hooks" have a list for each event. '
                "Nothing was written."
            )
        return settings


def _command(hook: object) -> str:
    command = hook.get("command") if isinstance(hook, dict) else None
    return command if isinstance(command, str) else ""
