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
_DENIAL = r"(?:\b(?:not|never|no|avoid|instead of|rather than|used to)\b|n['’]t\b)"
_DENIED = rf"{_DENIAL}[^.,;:]*$"
_TAKES_UP = re.compile(
    r"\b(?:us(?:e|es|ing)|(?:switch|mov|migrat)\w+(?: over)?(?: from \S+)? to|(?:we're|we are) on)"
    r" `?(\w+)`?(?=\s*(?:$|[.,;!](?!\w)|(?:now|instead|everywhere|here|these days|from now"
    r"|last \w+|yesterday|today)\b(?! for| in| on the)))"
)
_ANSWERS = re.compile(
    r'^asked "[^?]*\b(?:use|using|prefer)\b[^?]*\?", the user said: `?(\w+)`?[.!]?$'
)
"""A bare answer to the question of which tool is used, as `in_context` words one."""
_OURS = re.compile(r"\b(?:we|i|this (?:project|repo\w*)|the (?:project|repo\w*))\b", re.IGNORECASE)
_NAMES = re.compile(r"(?<![\w./@-])\w+(?![\w/-]|\.\w| (?:registry|packages?|tokens?)\b)")


def takes_one_up(said: str) -> bool:
    """Whether the words take up any of these tools, as in "we use pnpm now"."""
    return any(family & _taken_up(said) for family in _RIVALS)


def is_our_choice(said: str) -> bool:
    """Whether the words say that a tool is the one in use, and don't just ask for it this once."""
    if (answers := _ANSWERS.match(said.casefold())) is None and said.rstrip().endswith("?"):
        return False
    return bool(answers or _OURS.search(said)) and takes_one_up(said)


def is_one(word: str) -> bool:
    """Whether a word is the name of one of these tools."""
    return any(word in family for family in _RIVALS)


def denies(said: str) -> bool:
    """Whether the words hold a denial, such as "never" or "instead of"."""
    return bool(re.search(_DENIAL, said, re.IGNORECASE))


def swapped(said: str, line: str) -> str | None:
    """The line with the tool that `said` adopts in place of its one rival there, if it has one."""
    taken, named = _taken_up(said), _affirmed(_NAMES, line)
    for family in _RIVALS:
        if len(family & taken) == len(family & named) == 1 and not taken & named:
            return _renamed(line, *(family & named), *(family & taken))
    return None


def _renamed(line: str, old: str, new: str) -> str:
    return _NAMES.sub(lambda word: new if _usual(word[0].casefold()) == old else word[0], line)


def akin(said: str, line: str) -> bool:
    """Whether the user's words and an instruction line name tools for one job, as npm and yarn."""
    ours, theirs = _affirmed(_NAMES, said), _affirmed(_NAMES, line)
    return any(family & ours and family & theirs for family in _RIVALS)


def displaces(said: str, line: str) -> bool:
    """Whether `said` plainly adopts a tool, and `line` names a rival of it but not the tool."""
    taken, named = _taken_up(said), _affirmed(_NAMES, line)
    return any(family & taken and family & named and not taken & named for family in _RIVALS)


def _taken_up(said: str) -> set[str]:
    # The question before an answer names tools too, but takes up none.
    answer = said.rpartition('", the user said: ')[2]
    return _affirmed(_ANSWERS, said) | _affirmed(_TAKES_UP, answer)


def _usual(name: str) -> str:
    return _SAME.get(name, name)


def _affirmed(pattern: re.Pattern[str], text: str) -> set[str]:
    """The names that a pattern finds, less those that follow a denial such as "never"."""
    text, names = text.casefold(), set()
    for match in pattern.finditer(text):
        if not re.search(_DENIED, text[: match.start()][-80:]):
            names.add(_usual(match[match.lastindex or 0]))
    return names
