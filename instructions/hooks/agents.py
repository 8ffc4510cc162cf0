"""What differs between the agents: their settings, events and replies."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import frozen

from stilltrue.instructions.hooks.relay import START_SECONDS


@frozen(kw_only=True)
class Agent:
    """One coding agent.

    `settings` is its settings file in a repository, and `user_settings` the one in its own folder,
    which the environment `variable` may move. `start` and `prompt` are its names for the two
    events, and `session` is the payload's field that names the conversation.

    A `flat` agent uses Cursor's format for settings and replies. A `deaf` one may ignore the reply
    to its prompt hook, so it is given memories when a session starts. One that `inherits` runs the
    main checkout's hooks in a worktree that has none.
    """

    name: str
    title: str
    settings: str
    user_settings: str = "hooks.json"
    variable: str = ""
    start: str = "SessionStart"
    prompt: str = "UserPromptSubmit"
    session: str = "session_id"
    flat: bool = False
    deaf: bool = False
    inherits: bool = False
    next_step: str

    @property
    def home(self) -> Path:
        """The agent's own folder."""
        return Path(os.environ.get(self.variable) or Path.home() / f".{self.name}").absolute()

    def entry(self, command: str) -> dict[str, Any]:
        """The entry for the agent's settings file that makes it run `command` at an event."""
        hook = {"command": command, "timeout": 2 * START_SECONDS}
        return hook if self.flat else {"hooks": [{"type": "command", **hook}]}

    def reply(self, event: object, text: str, warning: str = "") -> dict[str, Any]:
        """A hook's reply, which adds `text` to the agent's context and shows the user `warning`."""
        if self.flat:
            said = {"additional_context": text} if text else {}
            return {"continue": True, **said} if event == self.prompt else said
        added = {"hookEventName": event, "additionalContext": text}
        reply: dict[str, Any] = {"hookSpecificOutput": added} if text else {}
        return {**reply, "systemMessage": warning} if warning else reply


CLAUDE = Agent(
    name="claude",
    title="Claude Code",
    settings=".claude/settings.local.json",
    user_settings="settings.json",
    variable="CLAUDE_CONFIG_DIR",
    inherits=True,
    next_step="start a new session",
)
CODEX = Agent(
    name="codex",
    title="Codex",
    settings=".codex/hooks.json",
    variable="CODEX_HOME",
    next_step="start it here, trust the folder, and trust both hooks in /hooks",
)
CURSOR = Agent(
    name="cursor",
    title="Cursor",
    settings=".cursor/hooks.json",
    start="sessionStart",
    prompt="beforeSubmitPrompt",
    session="conversation_id",
    flat=True,
    deaf=True,
    next_step="open a new chat",
)
AGENTS = {agent.name: agent for agent in (CLAUDE, CODEX, CURSOR)}


def auto_memory(home: Path, root: Path, checkout: Path, transcript: object) -> Path | None:
    """The folder of Claude Code's own notes, which all worktrees of the main `checkout` share."""
    settings: dict[str, Any] = {}
    for path in (
        home / "settings.json",
        root / ".claude/settings.json",
        checkout / CLAUDE.settings,
    ):
        with suppress(OSError, ValueError, TypeError):
            settings.update(json.loads(path.read_bytes()))
    if settings.get("autoMemoryEnabled") is False:
        return None
    places = [home / "projects" / re.sub("[^A-Za-z0-9]", "-", str(checkout)) / "memory"]
    # The transcript is in the project's folder, whose name may be shortened or custom.
    if isinstance(transcript, str):
        places.append(Path(transcript).expanduser().parent / "memory")
    if isinstance(chosen := settings.get("autoMemoryDirectory"), str):
        places = [Path(chosen).expanduser()]
    return next((each for each in places if each.is_absolute() and os.path.isdir(each)), None)
