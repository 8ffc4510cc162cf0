"""Reads a reader's settings from environment variables."""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from stilltrue.domain.errors import InvalidInput

READER = "STILLTRUE_READER"
"""Chooses the reader of the command, the server, MCP and the hooks, but never the library's."""
INSIDE_READER = "STILLTRUE_INSIDE_READER"
"""Set for a command that reads for us. Our hooks and MCP server do nothing under it."""


def text_setting(variable: str) -> str:
    """A variable's value, which is empty if it is unset."""
    return os.environ.get(variable, "").strip()


def json_setting(variable: str, what: str, is_valid: Callable[[Any], bool]) -> Any:
    """A variable's value as JSON, or `None` if it is unset. The error says `what` it must be."""
    if not (text := text_setting(variable)):
        return None
    with suppress(ValueError):
        if is_valid(value := json.loads(text)):
            return value
    raise InvalidInput(f"{variable} must be {what}.")
