"""What a shell command refers to: the script or target that it runs, its program and its paths."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from stilltrue.domain.text.references.terms import (
    ANYWHERE,
    Kind,
    Reference,
    Setting,
    Thing,
    as_package,
    names,
    path_in,
    plainly_path,
)

RUNNERS = {
    **dict.fromkeys(["npm", "pnpm", "yarn", "bun", "turbo", "nr"], "npm"),
    **dict.fromkeys(["poe", "pdm", "hatch", "uv", "poetry", "pipenv"], "python"),
    **{name: name for name in ("make", "just", "task", "mise", "rake", "composer", "deno")},
}
"""Each program that runs a project's own targets, and the sort of manifest that holds them."""
RIVALS = ({"npm", "pnpm", "yarn", "bun"}, {"uv", "poetry", "pdm", "pipenv"})
"""Package managers, of which a project has one."""

_WORD = re.compile(r"""&&|\|\||[;|]|#.*|\d?>>?\s*\S+|"[^"]*"|'[^']*'|[^\s;|&"']+""")
_ASSIGNS = re.compile(r"[A-Za-z_]\w*=")
_TARGET = re.compile(r"\w[\w:./-]*(?<![:.])")
_WRAPPERS = {"$", "%", "sudo", "time", "env", "npx", "bunx", "bundle", "exec"}
_VERBS = {"run", "run-script", "task", "r", "exec"}
_MOVES = {"-C", "--dir", "--directory", "--cwd", "--prefix"}
_PICKS = {"--filter", "-F", "-w", "--workspace", "workspace", "-p", "--package"}
_SPREADS = {"-r", "--recursive", "--workspaces", "-f", "--file", "--justfile", "--taskfile"}
_ELSEWHERE = {
    "-g",
    "--global",
    "global",
    "dlx",
    "create",
    "init",
    "tool",
    "publish",
    "view",
    "x",
    "pack",
}
_BUILT_IN = {"install", "i", "ci", "add", "remove", "update", "sync", "lock", "audit"}
_MAKES = {"mkdir", "touch", "rm", "echo", "curl", "wget", "tee"}
_SPANS_ONE = re.compile(r"[\w@./-]+")

Word = tuple[int, str]


def in_command(line: str, start: int, folder: str = "") -> tuple[list[Reference], str]:
    """The references of one line, and the folder that it leaves the shell in."""
    found: list[Reference] = []
    for words in _commands(line, start):
        while words and (words[0][1] in _WRAPPERS or _ASSIGNS.match(words[0][1])):
            at, word = words.pop(0)
            found += names(word.partition("=")[0], at, Setting.COMMAND)
        if words and words[0][1] not in _MAKES:
            found += (x._replace(folder=x.folder or folder) for x in _references(words))
        if len(words) == 2 and words[0][1] == "cd":
            folder = posixpath.normpath(posixpath.join(folder, words[1][1]))
    return found, folder


def _commands(line: str, start: int) -> Iterator[list[Word]]:
    words: list[Word] = []
    for match in _WORD.finditer(line):
        if match[0] in ("&&", "||", ";", "|"):
            yield words
            words = []
        elif match[0][0] in "\"'":
            words.append((start + match.start() + 1, match[0][1:-1]))
        elif not re.match(r"#|\d?>", match[0]):
            words.append((start + match.start(), match[0]))
    yield words


def _references(words: Sequence[Word]) -> Iterator[Reference]:
    program, texts = words[0][1], [text for _, text in words]
    folder = _folder(texts) if program in RUNNERS else ""
    taken = set()

    def reference(index: int, *things: Thing, length: int = 0) -> Reference:
        taken.add(index)
        at, text = words[index]
        return Reference((at, at + (length or len(text))), things, Setting.COMMAND, folder)

    if any(program in group for group in RIVALS):
        if _ELSEWHERE.intersection(texts):
            return
        if len(words) > 1 and not (texts[1] in ("install", "i") and _operands(texts, 2)):
            yield reference(0, Thing(Kind.TOOL, program))
    elif program not in RUNNERS and not plainly_path(program):
        yield reference(0, *as_package(program))
    for index, readings in _targets(program, texts):
        yield reference(index, *readings)
    for index, (at, text) in enumerate(words):
        picked = texts[index - 1] in _PICKS and (program in RUNNERS or program == "cargo")
        if index in taken or (program == "cp" and index == len(words) - 1):
            continue
        if text.startswith("-"):
            yield from names(text.partition("=")[0], at, Setting.COMMAND)
        elif picked and (things := as_package(text)):
            yield reference(index, *things, Thing(Kind.PATH, text))
        elif index and re.fullmatch(r"[a-z]+(?:_[a-z0-9]+){2,}|Test[A-Z]\w+", text):
            yield reference(index, Thing(Kind.NAME, text))
        elif texts[index - 1] == "-m" and program != "git" and _SPANS_ONE.fullmatch(text):
            yield reference(index, *as_package(text), *module(text))
        elif (path := path_in(text)) and (
            plainly_path(path) or texts[index - 1] in {"cd", *_MOVES}
        ):
            here = reference(index, Thing(Kind.PATH, path), length=len(path))
            yield here._replace(folder="") if texts[index - 1] in _MOVES else here


def module(dotted: str) -> tuple[Thing, ...]:
    """The file or the folder of a dotted module."""
    if not re.fullmatch(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+", dotted):
        return ()
    return tuple(Thing(Kind.PATH, dotted.replace(".", "/") + end) for end in (".py", "/"))


def _folder(texts: Sequence[str]) -> str:
    for text, value in zip(texts, [*texts[1:], ""], strict=True):
        flag, _, joined = text.partition("=")
        if flag in _MOVES:
            return joined or value
        if flag in _PICKS or flag in _SPREADS or flag == "turbo":
            return ANYWHERE
    return ""


def _operands(texts: Sequence[str], first: int) -> list[int]:
    """The places of the words that are neither a flag nor a flag's value."""
    return [
        index
        for index in range(first, texts.index("--") if "--" in texts else len(texts))
        if not texts[index].startswith("-")
        and "=" not in texts[index]
        and texts[index] not in _PICKS
        and texts[index - 1] not in {*_MOVES, *_PICKS, "-f", "-j", "--with", "--group", "--extra"}
    ]


def _targets(program: str, texts: Sequence[str]) -> Iterator[tuple[int, list[Thing]]]:
    """Without `run`, a word may be the runner's own. Most also run a dependency's program."""
    operands = _operands(texts, 1) if program in RUNNERS else []
    runs = bool(operands) and texts[operands[0]] in _VERBS and program not in ("make", "just")
    for index in operands if program == "make" else operands[runs : runs + 1]:
        name = texts[index]
        if program in ("uv", "poetry", "pipenv", "deno") and not runs:
            continue
        own = name in _BUILT_IN and not runs and program not in ("make", "just", "task", "rake")
        if own or (program == "bun" and not runs and name in ("test", "build")):
            continue
        if _TARGET.fullmatch(name) and not (plainly_path(name) and program != "make"):
            others = as_package(name) if program not in ("make", "just", "task", "npm") else ()
            yield index, [Thing(Kind.TARGET, name, RUNNERS[program]), *others]
