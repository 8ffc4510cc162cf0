"""Knows which tools do the same job, so that "we use pnpm now" puts "run npm ci" in doubt.

A small judge often doesn't know which tools are rivals. This rule never retires anything.
"""

import re

_RIVALS = [
    frozenset(family.split())
    for family in (
        "npm pnpm yarn bun",
        "pip pipenv poetry pdm uv",
        "conda mamba micromamba pixi",
        "nvm fnm volta",
        "jest vitest mocha jasmine",
        "pytest unittest",
        "rspec minitest",
        "cypress playwright puppeteer selenium",
        "webpack vite rspack parcel turbopack",
        "eslint tslint biome oxlint",
        "prettier biome dprint",
        "flake8 pylint ruff",
        "mypy pyright pyrefly",
        "maven mvn gradle",
        "cmake meson bazel",
        "lerna nx turborepo",
        "docker podman",
        "terraform opentofu pulumi",
        "react preact vue svelte angular",
        "prisma drizzle typeorm sequelize",
        "postgres postgresql mysql mariadb",
    )
]
_SAME = {"mvn": "maven", "postgres": "postgresql"}
_DENIED = r"(?:\b(?:not|never|no|avoid|instead of|rather than|used to)\b|n['’]t\b)[^.,;:]*$"
_TAKES_UP = re.compile(
    r"\b(?:us(?:e|es|ing)|(?:switch|mov|migrat)\w+(?: over)?(?: from \S+)? to|(?:we're|we are) on)"
    r" `?(\w+)`?(?=\s*(?:$|[.,;!](?!\w)|(?:now|instead|everywhere|here|these days|from now"
    r"|last \w+|yesterday|today)\b(?! for| in| on the)))"
)
_NAMES = re.compile(r"(?<![\w./@-])\w+(?![\w/-]|\.\w| (?:registry|packages?|tokens?)\b)")


def takes_one_up(said: str) -> bool:
    """Whether the words take up any of these tools, as in "we use pnpm now"."""
    return any(family & _affirmed(_TAKES_UP, said) for family in _RIVALS)


def akin(said: str, line: str) -> bool:
    """Whether the user's words and an instruction line name tools for one job, as npm and yarn."""
    ours, theirs = _affirmed(_NAMES, said), _affirmed(_NAMES, line)
    return any(family & ours and family & theirs for family in _RIVALS)


def displaces(said: str, line: str) -> bool:
    """Whether `said` plainly adopts a tool, and `line` names a rival of it but not the tool."""
    taken, named = _affirmed(_TAKES_UP, said), _affirmed(_NAMES, line)
    return any(family & taken and family & named and not taken & named for family in _RIVALS)


def _affirmed(pattern: re.Pattern[str], text: str) -> set[str]:
    """The names that a pattern finds, less those that follow a denial such as "never"."""
    text, names = text.casefold(), set()
    for match in pattern.finditer(text):
        if not re.search(_DENIED, text[: match.start()][-80:]):
            name = match[match.lastindex or 0]
            names.add(_SAME.get(name, name))
    return names
