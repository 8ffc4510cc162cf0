"""Runs a coding agent as a bare chat model, or refuses it.

A prompt holds stored and pasted text, so the agent must have no tool that such text could drive.
Agents keep gaining flags that add tools, so only the flags that are listed here are let through.
"""

import json
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from stilltrue.adapters.readers.chat.process import Program
from stilltrue.domain.errors import InvalidInput, ModelError

_SYSTEM = "Follow the instructions at the start of the message, and reply with JSON only."
"""Replaces the agent's own system prompt, which is thousands of tokens about coding."""
_WITH_TOOLS = re.compile(
    "agent|aider|amp|auggie|cline|copilot|crush|cursor-agent|droid|gemini(-cli)?|goose|kimi"
    "|kiro-cli|opencode(-ai)?|openhands|pi|q|qwen(-code)?|vibe"
)
"""Coding agents whose tools we don't know how to turn off."""
_LAUNCHERS = re.compile(
    "(ba|da|fi|z)?sh|bunx?|cmd|deno|env|gh|mise|nice|node|nohup|np[mx]|pipx|pnp[mx]|powershell"
    "|pwsh|stdbuf|sudo|time|timeout|uvx?|wsl|xargs|yarn"
)
"""Programs that run another, to which we then couldn't add our flags."""


class Agent(Protocol):
    """A coding agent, with the user's flags."""

    model: str

    def ask(self, program: Program, prompt: str) -> str:
        """Run the agent with no tools, and return its reply."""


class Claude:
    """Claude Code."""

    _ALLOWED = ("--model", "--fallback-model", "--effort", "--max-budget-usd")
    _ADDED: Mapping[str, str | None] = {
        "--print": None,
        "--safe-mode": None,  # No CLAUDE.md, skills, plugins, hooks or MCP servers.
        "--tools": "",
        "--strict-mcp-config": None,
        "--disable-slash-commands": None,
        "--no-session-persistence": None,
        "--settings": '{"disableAllHooks":true}',
        "--output-format": "text",
        "--system-prompt": _SYSTEM,
    }
    # Even with no tools, `@path` in a prompt would send that file to the model.
    _VARIABLES: Mapping[str, str] = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}

    def __init__(self, arguments: Sequence[str]) -> None:
        implied = {**self._ADDED, "-p": None}
        rest = [word for word in arguments if word != "--bare"]
        given = list(_own_flags("claude", rest, self._ALLOWED, implied))
        self.model = dict(given).get("--model", "")
        self._arguments = ["--bare"] if "--bare" in arguments else []
        self._arguments += [f"{flag}={value}" for flag, value in given] + _words(self._ADDED)

    def ask(self, program: Program, prompt: str) -> str:
        """Run the agent with no tools, and return its reply."""
        return program.run(self._arguments, prompt, self._VARIABLES)


class Codex:
    """Codex, which has no one switch for its tools."""

    _ALLOWED = ("-m", "--model", "--local-provider", "-c", "--config")
    _ALLOWED_SETTING = re.compile(
        r"(?:model|model_provider|model_providers\.[\w.-]+|model_reasoning_effort|model_verbosity"
        r"|service_tier)\s*="
    )
    _ADDED: Mapping[str, str | None] = {
        "--skip-git-repo-check": None,
        "--ephemeral": None,
        "--sandbox": "read-only",
    }
    _FEATURES = (
        *("apps", "browser_use", "code_mode", "code_mode_only", "computer_use", "goals", "hooks"),
        *("image_generation", "memories", "multi_agent", "multi_agent_v2", "plugins"),
        *("shell_snapshot", "shell_tool", "sleep_tool", "tool_suggest", "unified_exec"),
        "view_image",
    )
    _SETTINGS = (
        *(f"features.{name}=false" for name in _FEATURES),
        'web_search="disabled"',
        "agents.enabled=false",
        "tools.update_plan.enabled=false",
        "tools.experimental_request_user_input.enabled=false",
        "skills.include_instructions=false",
        "skills.bundled.enabled=false",
        "project_doc_max_bytes=0",
        "include_environment_context=false",
        "include_permissions_instructions=false",
        'history.persistence="none"',
        "notify=[]",
    )
    _NO_TOOLS: Mapping[str, object] = {
        "tool_mode": None,
        "experimental_supported_tools": [],
        "multi_agent_version": None,
        "apply_patch_tool_type": None,
        "supports_search_tool": False,
        "shell_type": "disabled",
    }
    """A model's entry in Codex's catalog gives it tools, whatever the settings say."""
    # With no place to execute in, Codex refuses any tool that touches files or runs commands.
    _VARIABLES: Mapping[str, str] = {"CODEX_EXEC_SERVER_URL": "none"}

    def __init__(self, arguments: Sequence[str]) -> None:
        implied = {**self._ADDED, "exec": None, "e": None, "-": None, "-s": "read-only"}
        rest = [word for word in arguments if word != "--oss"]
        self._arguments = ["--oss"] if "--oss" in arguments else []
        self.model = ""
        for flag, value in _own_flags("codex", rest, self._ALLOWED, implied):
            if flag in ("-c", "--config") and not self._ALLOWED_SETTING.match(value):
                raise InvalidInput(
                    "As a reader, codex must have no tools, so -c may set only the model, "
                    "its provider, model_reasoning_effort, model_verbosity and service_tier."
                )
            if flag in ("-m", "--model"):
                self.model = value
            self._arguments += [flag, value]

    def ask(self, program: Program, prompt: str) -> str:
        """Run the agent with no tools, and return its reply."""
        catalog, servers = self._sources_of_tools(program)
        with TemporaryDirectory(prefix="stilltrue-codex-") as folder:
            files = {"model_catalog_json": catalog, "model_instructions_file": _SYSTEM}
            settings = [*self._SETTINGS, f"mcp_servers={{{servers}}}"]
            for name, text in files.items():
                (path := Path(folder, name)).write_text(text, "utf-8")
                settings.append(f"{name}={json.dumps(str(path), ensure_ascii=False)}")
            arguments = ["exec", *self._arguments, *_words(self._ADDED), *_config(settings), "-"]
            # `$name` would load that skill. Users' texts are JSON strings, so it can be escaped.
            inert = re.sub(r"\$(?=[^\W\d])", r"\\u0024", prompt)
            return program.run(arguments, inert, self._VARIABLES)

    def _sources_of_tools(self, program: Program) -> tuple[str, str]:
        """Codex's catalog of models with no tools in it, and TOML that disables each MCP server.

        Ignoring the user's whole configuration would also drop their provider, and so send their
        text somewhere that they didn't choose.
        """
        off = _config(self._SETTINGS)
        try:
            models = json.loads(program.run([*off, "debug", "models", "--bundled"]))["models"]
            servers = json.loads(program.run([*off, "mcp", "list", "--json"]))
            return (
                json.dumps({"models": [{**each, **self._NO_TOOLS} for each in models]}),
                ",".join(f"{json.dumps(each['name'])}={{enabled=false}}" for each in servers),
            )
        except (ValueError, LookupError, TypeError):
            raise ModelError(
                "This codex doesn't list its models and MCP servers as expected, so its tools "
                "can't be turned off. Update it, or give the reader a URL."
            ) from None


_AGENTS: Mapping[str, type[Claude | Codex]] = {
    "claude": Claude,
    "claude-code": Claude,
    "codex": Codex,
}


def recognise(paths: Sequence[str], arguments: Sequence[str]) -> Agent | None:
    """The agent that a program is, going by its `paths`. `None` if it is no known agent."""
    names = [_program_name(path) for path in paths]
    for name in names:
        if name in _AGENTS:
            return _AGENTS[name](arguments)
    if any(map(_LAUNCHERS.fullmatch, names)):
        names += map(_program_name, re.split(r"[\s;|&()'\"]+", " ".join(arguments)))
    for name in names:
        if name in _AGENTS:
            raise InvalidInput(
                f"Start the reader's command with {name.partition('-')[0]} itself, "
                "or its tools can't be turned off."
            )
        if _WITH_TOOLS.fullmatch(name):
            raise InvalidInput(
                f"{name} is a coding agent whose tools can't be turned off, so it can't be a "
                "reader. Use claude, codex, or the URL of its model."
            )
    return None


def _program_name(path: str) -> str:
    """A program's name, with no folder, no ending that only says how to run it, and no version."""
    return re.sub(r"(?:\.(?:exe|cmd|bat|ps1|[cm]?js)|@.*)$", "", os.path.basename(path).lower())


def _own_flags(
    agent: str,
    arguments: Sequence[str],
    allowed: Collection[str],
    implied: Mapping[str, str | None],
) -> Iterator[tuple[str, str]]:
    """Each `allowed` flag with its value. One that repeats what is `implied` is passed over."""
    words = iter(arguments)
    for word in words:
        if word in implied and implied[word] is None:
            continue
        flag, joined, rest = word.partition("=")
        value = rest if joined else next(words, None)
        if flag in allowed and value and not value.startswith("-"):
            yield flag, value
        elif value is None or implied.get(flag) != value:
            shown = flag if re.fullmatch(r"-\w|--[A-Za-z-]+", flag) else "that argument"
            raise InvalidInput(
                f"As a reader, {agent} must have no tools, so it can't be given {shown} here. "
                f"It takes a value for {', '.join(allowed)}."
            )


def _words(flags: Mapping[str, str | None]) -> list[str]:
    return [word for pair in flags.items() for word in pair if word is not None]


def _config(settings: Sequence[str]) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]
