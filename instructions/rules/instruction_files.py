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
SETTINGS = (
    *(".claude", ".cursor", ".github", ".windsurf", ".clinerules", ".junie"),
    *(".agents", ".codex", ".gemini", ".opencode"),
)
"""The folders in which agents keep instructions for the folder above."""
DOCUMENTS = (".md", ".mdc", ".markdown", ".mdx", ".txt", ".rst", ".adoc", ".org")

# A skill anywhere else, as in a plugin, is for the projects that install it.
_PROCEDURES = re.compile(
    rf"(?:^|/)(?:(?:{'|'.join(map(re.escape, SETTINGS))})/skills"
    r"|\.(?:claude|cursor|gemini|opencode)/(?:agents?|commands?)"
    r"|\.github/(?:agents|prompts|chatmodes)|\.windsurf/workflows)/.+\.md$"
)
_IMPORTERS = re.compile(r"(?:^|/)(?:(?:AGENTS?|CLAUDE|GEMINI)[\w.]*|\.claude/rules/.+)\.md$")
_BORROWED = re.compile(r"(?:^|/)(?:node_modules|vendor|third[_-]party)/")
_ARCHIVED = re.compile(r"(?:^|/)[._]?(?:archive[ds]?|attic)/", re.IGNORECASE)
_CHANGELOG = re.compile(
    r"(?:change[_-]?log|release[_-]?notes)(?:[._-].*)?|(?:changes|news|history|releases)(?:\.\w+)?",
    re.IGNORECASE,
)
# Programs read these, though they have no suffix, or that of plain text.
_FOR_PROGRAMS = re.compile(
    r"\..*|\w*file|(?:CODE)?OWNERS|BUILD|WORKSPACE"
    r"|(?:.*requirements.*|constraints.*|CMakeLists|robots|runtime)\.txt",
    re.IGNORECASE,
)


def is_borrowed(path: str) -> bool:
    """Whether a path is in vendored code, such as `node_modules/` or `vendor/`."""
    return bool(_BORROWED.search(path))


def is_instruction_file(path: str) -> bool:
    """Whether coding agents load this file as instructions.

    Those in vendored code or in an archive folder don't count.
    """
    if not path.endswith((".md", ".mdc", "rules")):
        return False
    is_loaded = _NAMES.search(path) or _PROCEDURES.search(path)
    return bool(is_loaded) and not (is_borrowed(path) or _ARCHIVED.search(path))


def is_procedure(path: str) -> bool:
    """Whether a file is part of a skill, a subagent or a command, which is loaded when needed."""
    return bool(_PROCEDURES.search(path))


def is_changelog(name: str) -> bool:
    """Whether a file of this name tells of past releases, and so rightly names what has gone."""
    return bool(_CHANGELOG.fullmatch(name))


def imports_from_beside(path: str) -> bool:
    """Whether a file's `@path` is relative to the file alone.

    In a skill, a command or a Cursor rule it may also be from the root, or be only a mention.
    """
    return bool(_IMPORTERS.search(path)) and not is_procedure(path)


def is_prose(path: str, text: str) -> bool:
    """Whether an imported file is written for a reader, and not for a program."""
    name = posixpath.basename(path)
    suffix = posixpath.splitext(name)[1].lower()
    if is_instruction_file(path) or suffix not in ("", ".txt"):
        return is_instruction_file(path) or suffix in DOCUMENTS
    if _FOR_PROGRAMS.fullmatch(name) or text.lstrip().startswith(("#!", "{", "<?")):
        return False
    # A list of names or of settings has no two words side by side, outside its comments.
    return bool(re.search(r"^[^#=\n]*(?:[^\W\d] [\w`@]|[^\0-\x7f]|`)|^@", text, re.MULTILINE))


def home_of(path: str) -> str:
    """The folder that a file's instructions are about: `web` for `web/.claude/rules/a.md`."""
    parts = posixpath.dirname(path).split("/")
    return "/".join(takewhile(lambda part: part not in SETTINGS, parts))
