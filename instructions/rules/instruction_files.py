"""Which files coding agents load as instructions, and which folder each speaks for."""

import posixpath
import re
from itertools import takewhile

_NAMES = re.compile(
    r"(?:^|/)(?:(?:AGENTS?|CLAUDE|GEMINI|MEMORY)(?:\.local|\.override)?\.md"
    r"|\.(?:cursor|windsurf|cline)rules|\.github/copilot-instructions\.md|\.junie/guidelines\.md"
    r"|(?:\.(?:claude|windsurf)/rules|\.clinerules|\.github/instructions)/.+\.md"
    r"|\.cursor/rules/.+\.mdc)$"
)
_BORROWED = re.compile(r"(?:^|/)(?:node_modules|vendor|third[_-]party)/")
_ARCHIVED = re.compile(r"(?:^|/)[._]?(?:archive[ds]?|attic)/", re.IGNORECASE)
SETTINGS = (".claude", ".cursor", ".github", ".windsurf", ".clinerules", ".junie")
"""The folders in which agents keep instructions for the folder above."""


def is_borrowed(path: str) -> bool:
    """Whether a path is in vendored code, such as `node_modules/` or `vendor/`."""
    return bool(_BORROWED.search(path))


def is_instruction_file(path: str) -> bool:
    """Whether coding agents load this file as instructions.

    Those in vendored code or in an archive folder don't count.
    """
    return bool(_NAMES.search(path)) and not (is_borrowed(path) or _ARCHIVED.search(path))


def home_of(path: str) -> str:
    """The folder that a file's instructions are about: `web` for `web/.claude/rules/a.md`."""
    parts = posixpath.dirname(path).split("/")
    return "/".join(takewhile(lambda part: part not in SETTINGS, parts))
