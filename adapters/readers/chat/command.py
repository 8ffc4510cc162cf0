"""A chat model behind a command, which reads a prompt on stdin and prints its reply."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence

from stilltrue.adapters.readers.chat import agents
from stilltrue.adapters.readers.chat.model import TIMEOUT, Prompt, Reply
from stilltrue.adapters.readers.chat.process import Program
from stilltrue.adapters.readers.secrets import mask
from stilltrue.domain.errors import InvalidInput

_CHOICES = "A reader is local, chat, an http:// or https:// URL, or a command line."
_SHELL_SYNTAX = re.compile(r"\|\|?|&&?|;|<|\d?>.*")


class ChatCommand:
    """A command for `ChatReader`, as a line or as a list of words. Each prompt is one run of it.

    It runs with no shell, in an empty folder, for at most `timeout` seconds. `claude` and `codex`
    are run with their tools off, and other coding agents are refused.
    """

    def __init__(self, command: str | Sequence[str], *, timeout: float = TIMEOUT) -> None:
        if not timeout > 0:
            raise InvalidInput("A command's timeout is a number of seconds above 0.")
        words = _split(command) if isinstance(command, str) else list(map(os.fspath, command))
        if not words or any("\0" in word for word in words):
            raise InvalidInput(_CHOICES)
        first, *self._arguments = words
        path = shutil.which(first)
        self._agent = agents.recognise([first, os.path.realpath(path or first)], self._arguments)
        if path is None:
            # What stands in a program's place may be a URL with a password, or `KEY=value`.
            shown = f" {mask(first)}" if re.fullmatch(r"[\w./-]{1,200}", first) else " of that name"
            raise InvalidInput(f"There is no program{shown}. {_CHOICES}")
        secrets = [word.split("=", 1)[-1] for word in self._arguments if not _is_flag(word)]
        self._program = Program(os.path.abspath(path), timeout, secrets)

    @property
    def name(self) -> str:
        """The program's name, and the model that an agent was given. Arguments may be secret."""
        model = self._agent.model if self._agent else ""
        return f"{os.path.basename(self._program.path)} {mask(model)}".strip()

    def replies(self, prompts: Sequence[Prompt]) -> Iterator[Reply]:
        """Run the command for each prompt in turn."""
        for prompt in prompts:
            if self._agent:
                yield Reply(self._agent.ask(self._program, prompt.text))
            else:
                yield Reply(self._program.run(self._arguments, prompt.text))

    def close(self) -> None:
        """Stop any run that is under way. Later ones fail."""
        self._program.closed.set()


def _split(line: str) -> list[str]:
    try:
        words = shlex.split(line if os.name == "posix" else line.replace("\\", "\\\\"))
    except ValueError as error:
        raise InvalidInput(f"The reader's command line can't be read: {error}.") from None
    if any(map(_SHELL_SYNTAX.fullmatch, words)):
        raise InvalidInput("The reader's command runs with no shell: put pipes in a script.")
    return [os.path.expanduser(word) if word.startswith("~/") else word for word in words]


def _is_flag(word: str) -> bool:
    return bool(re.fullmatch(r"--[a-z-]+", word))
