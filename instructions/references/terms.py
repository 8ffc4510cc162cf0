"""What a reference is, and what one word of an instruction file can stand for."""

import re
from enum import Enum, StrEnum, auto
from functools import lru_cache
from typing import NamedTuple

from stilltrue.domain.values import Span


class Kind(StrEnum):
    """The sorts of thing in a repository that an instruction can refer to.

    A `TARGET` is a script or task that a runner such as make runs. A `TOOL` is a package manager,
    known by its lock file. A `NAME` is an identifier, flag or variable in the code, and a `METHOD`
    one that is named with its class. `CONFIG` is a value that is configured, such as a port.
    An `IMPORT` is an `@path` that leads to no file, and a `CHANGE` is a line of a diff.
    """

    PATH = "path"
    TARGET = "target"
    DEPENDENCY = "dependency"
    VERSION = "version"
    TOOL = "tool"
    NAME = "name"
    METHOD = "method"
    CONFIG = "config"
    IMPORT = "import"
    CHANGE = "change"


class Thing(NamedTuple):
    """Something that a repository may have, such as a path, a make target or a dependency.

    `detail` is a `TARGET`'s family of runner, such as "npm", a `VERSION`'s number, or the value
    that is claimed for a `CONFIG`.
    """

    kind: Kind
    name: str
    detail: str = ""


class Setting(Enum):
    """Where a reference stands, which says how literally to take it."""

    PROSE = auto()
    TICKS = auto()
    LINK = auto()
    COMMAND = auto()
    DRAWING = auto()
    EXAMPLE = auto()


class Call(NamedTuple):
    """A name that a runner is asked to run, after a `verb` such as `run` or with none.

    `manifest` is the file that the command has it read, and `variables` those that it sets.
    `option` stands just before the name and is not known, so the name may be its value.
    """

    program: str
    name: str
    verb: str = ""
    manifest: str = ""
    variables: tuple[str, ...] = ()
    option: str = ""


class Reference(NamedTuple):
    """A span of an instruction file, and each thing in the repository that it may mean.

    In a command, `folder` is where that is run, and `call` is what it asks of a task runner. It is
    `imported` if it stands after an `@`.
    """

    span: Span
    things: tuple[Thing, ...]
    setting: Setting
    folder: str = ""
    call: Call | None = None
    imported: bool = False


ANYWHERE = "*"
"""The `folder` of a command that may run in any package, such as `pnpm -r build`."""
LONGEST = 200
WILDCARDS = 4

_PATH = re.compile(r"[\w.@*?\[(+$/-][\w.@*?\[\](){},+$/ -]*")
_FILE = re.compile(
    r"\.[A-Za-z]\w{0,11}$|\.\{[\w,]+\}$"
    r"|(?i:make|just|rake|task|docker|container|gem|pip|pod|brew|proc|fast|caddy|tilt|jenkins)file$"
)
_PLACE = re.compile(r"(?::\d+(?:[-:,]\d+)*|#[\w.-]*|::?[A-Za-z_][\w:.]*(?:\(\))?)$")
_PACKAGE = re.compile(r"@?[A-Za-z][\w.-]*(?:/[\w.-]+)*")
_PINNED = re.compile(
    rf"({_PACKAGE.pattern})(?:\[[\w,-]+\])? ?(?:@|==|>=|~=| )[v^~]?(\d+(?:\.\d+)*)"
)
_NAME = re.compile(r"(?<![\w-])(?:--)?[A-Za-z_][\w]*(?:-[A-Za-z0-9]\w*)*")
_COINED = re.compile(r"[A-Za-z0-9][_-][A-Za-z0-9]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|^--\w{3}")
_SPELLINGS = {"tailwind": "tailwindcss", "golang": "go", "postgresql": "postgres"}


def path_in(word: str) -> str | None:
    """A word as a path, or `None` if it can't be one. `a.py:12` and `a.py#top` both give `a.py`."""
    word = _PLACE.sub("", word).replace("\\", "/").removesuffix("/...")
    if len(word) > LONGEST or len(re.findall(r"\*+", word)) > WILDCARDS:
        return None
    fits = _PATH.fullmatch(word) and re.search(r"[^\W\d]", word)
    return word if fits and "//" not in word and "..." not in word else None


def folder_before_placeholder(word: str) -> str | None:
    """The folder that a pattern for paths starts with: `src/` for `src/<name>.ts`."""
    found = re.match(r"((?:[\w.@-]+/)+)[\w.-]*<[\w -]+>\S*$", word)
    return path_in(found[1]) if found else None


def plainly_path(path: str) -> bool:
    """Whether a word is clearly a path: it has a slash or a suffix, or is like `Makefile`."""
    return "/" in path or bool(_FILE.search(path))


@lru_cache(maxsize=4096)
def package(name: str) -> str:
    """One spelling for a package: "Next.js" is `next`, and "Foo_Bar" is `foo-bar`."""
    plain = re.sub(r"(?<=\w{3})\.?js$", "", name.lower().replace("_", "-"))
    return _SPELLINGS.get(plain, plain)


def as_package(word: str) -> tuple[Thing, ...]:
    """The dependency that a word would be, with its version if it has one."""
    if pinned := _PINNED.fullmatch(word):
        return (Thing(Kind.VERSION, package(pinned[1]), pinned[2]),)
    return (Thing(Kind.DEPENDENCY, package(word)),) if _PACKAGE.fullmatch(word) else ()


def coined(word: str) -> bool:
    """Whether a word is shaped like an identifier, a flag or a variable, and unlike English."""
    return 4 < len(word) <= LONGEST and bool(_COINED.search(word))


def names(code: str, start: int, setting: Setting) -> list[Reference]:
    """The identifiers, flags and variables in some code."""
    return [
        Reference((start + at.start(), start + at.end()), (Thing(Kind.NAME, at[0]),), setting)
        for at in _NAME.finditer(code)
        if coined(at[0])
    ]
