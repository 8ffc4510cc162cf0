"""What a command line asks of a task runner or a package manager: which names, and where."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stilltrue.instructions.references.terms import (
    ANYWHERE,
    Call,
    Kind,
    Thing,
    as_package,
    plainly_path,
)


class Syntax(NamedTuple):
    """How to parse the command line of a task runner or a package manager.

    `family` is the sort of manifest that holds its targets, and `verbs` are the words, such as
    `run`, that come before a target's name. With no verb, a word in `own` is a built-in command; if
    `own` is `None`, every word is. `folders`, `manifests` and `values` are the options that take a
    folder, a manifest, or another value. Each list is one string of words.
    """

    family: str
    verbs: str = ""
    own: str | None = ""
    folders: str = ""
    manifests: str = ""
    values: str = ""


_NODE_COMMANDS = "add audit bin config help i import info install link outdated remove rm unlink"
RUNNERS = {
    "npm": Syntax("npm", "run run-script", None),
    "pnpm": Syntax(
        "npm",
        "run run-script exec",
        f"{_NODE_COMMANDS} approve-builds ci dedupe deploy docs doctor env fetch licenses list "
        "login logout ls patch prune rebuild root self-update server setup store up update "
        "upgrade version why",
    ),
    "yarn": Syntax(
        "npm",
        "run exec",
        f"{_NODE_COMMANDS} autoclean cache check constraints dedupe explain licenses list login "
        "logout node npm patch plugin rebuild search set stage tag unplug up upgrade "
        "upgrade-interactive version versions why workspaces",
    ),
    "bun": Syntax(
        "npm", "run", f"{_NODE_COMMANDS} build exec patch pm repl test update upgrade why"
    ),
    "turbo": Syntax(
        "npm", "run", "boundaries daemon gen generate info link login logout ls prune query watch"
    ),
    "nr": Syntax("npm"),
    "deno": Syntax("deno", "task run", None, manifests="-c --config"),
    "poe": Syntax("python", folders="--root"),
    "pdm": Syntax(
        "python",
        "run",
        "add build cache config export fix import info install list lock new outdated python "
        "remove search self show sync update use venv",
    ),
    "hatch": Syntax("python", "run", None),
    "uv": Syntax("python", "run", None, folders="--project", values="--group --extra --python"),
    "poetry": Syntax("python", "run", None, folders="-P --project"),
    "pipenv": Syntax("python", "run", None),
    "make": Syntax("make", manifests="-f --file --makefile", values="-I -o -W"),
    "just": Syntax("just", manifests="-f --justfile", values="-d --working-directory"),
    "task": Syntax("task", folders="-d", manifests="-t --taskfile"),
    "rake": Syntax("rake", manifests="-f --rakefile"),
    "mise": Syntax(
        "mise",
        "run r",
        "activate b backends bin-paths cache cfg completion config deactivate deps doctor dr e "
        "edit en env exec fmt gen generate github help i implode install latest link list ln lock "
        "ls ls-remote mcp outdated p plugins prep prepare prune registry remove reshim rm search "
        "self-update set settings sh shell sync t tasks test-tool tool trust u uninstall unset "
        "unuse up upgrade use v version w watch where which x",
        folders="--cd",
        values="-E --env",
    ),
    "composer": Syntax(
        "composer",
        "run run-script",
        "about archive audit browse bump check-platform-reqs clear-cache config create-project "
        "depends diagnose dump-autoload exec fund global help i init install licenses list "
        "outdated prohibits reinstall remove require search self-update show status suggests "
        "update upgrade validate why",
        folders="-d --working-dir",
    ),
}
"""Each program that runs a project's own targets."""
MOVES = {"-C", "--dir", "--directory", "--cwd", "--prefix"}
"""The options whose value is the folder that a program is to work in, as in `make -C docs`."""

_PICKS = {"--filter", "-F", "-w", "--workspace", "workspace", "-p", "--package"}
_SPREADS = {"-r", "--recursive", "--workspaces", "-ws", "-T", "--top-level", "turbo"}
_NPM_SHORTHANDS = {"test", "start", "stop", "restart"}
# Options with which a command works even if the project doesn't define the name that it runs.
_SELF_SUFFICIENT = {"-g", "--global", "--global-justfile", "--if-present", "--with", "--eval"}
_SWITCH = re.compile(
    r"-[Bknqrsvw]|-j\d*|-.*=.*|--no-[\w-]+|--(?:all-\w+|bun|dev|dry|dry-run|force|frozen|locked"
    r"|parallel|quiet|recursive|silent|stream|verbose|watch|workspace-root|workspaces)"
)
_TARGET = re.compile(r"\w[\w:./-]*(?<![:.])")


def folder_of(words: Sequence[str]) -> str:
    """The folder that a runner's command names: `docs` for `make -C docs`, and "" if it has none.

    It is `ANYWHERE` if the command picks workspace packages or names its own manifest.
    """
    syntax = RUNNERS[words[0]]
    if syntax.family != "make" and any(x.partition("=")[0] in _PICKS | _SPREADS for x in words):
        return ANYWHERE
    folder = _value(words, {*MOVES, *syntax.folders.split()})
    return folder or (ANYWHERE if _value(words, set(syntax.manifests.split())) else "")


def picks(program: str) -> set[str]:
    """The options with which a program picks a package. For pnpm, `-w` is the workspace's root."""
    if program == "cargo" or (program in RUNNERS and RUNNERS[program].family in ("npm", "python")):
        return _PICKS - {"-w"} if program == "pnpm" else _PICKS
    return {"--filter"} if program == "deno" else set()


def calls(words: Sequence[str]) -> Iterator[tuple[int, Call, list[Thing]]]:
    """Each name that a runner is asked to run: its index, the call, and what the name may be."""
    program, syntax = words[0], RUNNERS[words[0]]
    places = operands(words)
    verb = words[places.pop(0)] if places and words[places[0]] in syntax.verbs.split() else ""
    for index in places if program == "make" else places[:1]:
        name, before = words[index], words[index - 1]
        # Most runners leave all that follows the name to the script.
        own = words if program in ("npm", "make", "rake", "task") else words[:index]
        options = {word.partition("=")[0] for word in own}
        if not _TARGET.fullmatch(name) or (plainly_path(name) and program != "make"):
            continue
        if options & _SELF_SUFFICIENT or (not verb and _is_own(program, name)):
            continue
        call = Call(
            program,
            name,
            verb,
            manifest=_value(own, set(syntax.manifests.split())),
            variables=tuple(x.partition("=")[0] for x in words if re.match(r"\w+=", x)),
            option=before if before.startswith("-") and not _SWITCH.fullmatch(before) else "",
        )
        things = [] if verb == "exec" else [Thing(Kind.TARGET, name, syntax.family)]
        if program not in ("make", "just", "task", "npm"):
            things += as_package(name)
        yield index, call, things


def renamed_call(call: Call | None, name: str) -> str | None:
    """The words that run `name` in place of the call's own name, if any do.

    `npm test` becomes `npm run unit`, since `unit` is no shorthand.
    """
    if call is None or call.verb or not _is_own(call.program, name):
        return name
    verbs = RUNNERS[call.program].verbs.split()
    return f"{verbs[0]} {name}" if verbs else None


def _is_own(program: str, word: str) -> bool:
    if program == "npm":
        return word not in _NPM_SHORTHANDS
    own = RUNNERS[program].own
    return own is None or word in own.split()


def operands(words: Sequence[str]) -> list[int]:
    """The indexes of a runner's arguments that are neither an option nor an option's value."""
    syntax = RUNNERS[words[0]]
    valued = {*MOVES, *picks(words[0])}
    valued.update(syntax.folders.split(), syntax.manifests.split(), syntax.values.split())
    return [
        index
        for index in range(1, words.index("--") if "--" in words else len(words))
        if not (words[index].startswith("-") or "=" in words[index] or words[index].isdigit())
        and words[index] not in valued
        and words[index - 1] not in valued
    ]


def _value(words: Sequence[str], options: set[str]) -> str:
    """What one of these options is given, as in `--dir a`, `--dir=a` or `-Ca`."""
    for word, following in zip(words, [*words[1:], ""], strict=True):
        option, _, joined = word.partition("=")
        if option in options:
            return joined or following
        if word[:2] in options:
            return word[2:]
    return ""
