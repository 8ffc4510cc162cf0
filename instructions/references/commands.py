"""What a shell command refers to: the script or target that it runs, its program and its paths."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from stilltrue.instructions.references.runners import (
    MOVES,
    RUNNERS,
    calls,
    folder_of,
    operands,
    picks,
)
from stilltrue.instructions.references.terms import (
    Kind,
    Reference,
    Setting,
    Thing,
    as_package,
    names,
    path_in,
    plainly_path,
)

RIVALS = ({"npm", "pnpm", "yarn", "bun"}, {"uv", "poetry", "pdm", "pipenv"})
"""Groups of package managers. A project normally uses only one of each group."""

_WORD = re.compile(r"""&&|\|\||[;|]|#.*|\d?>>?\s*\S+|"[^"]*"|'[^']*'|[^\s;|&"']+""")
_ASSIGNS = re.compile(r"[A-Za-z_]\w*=")
_WRAPPERS = {"$", "%", "sudo", "time", "env", "npx", "bunx", "bundle", "exec"}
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
_MAKES = {"mkdir", "touch", "rm", "echo", "curl", "wget", "tee"}
_SPANS_ONE = re.compile(r"[\w@./-]+")

Word = tuple[int, str]


def in_command(line: str, start: int, folder: str = "") -> tuple[list[Reference], str]:
    """The references in a shell line run from `folder`, and the folder after any `cd` in it."""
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
    folder = folder_of(texts) if program in RUNNERS else ""
    taken = set()

    def reference(index: int, *things: Thing, length: int = 0) -> Reference:
        taken.add(index)
        at, text = words[index]
        return Reference((at, at + (length or len(text))), things, Setting.COMMAND, folder)

    if any(program in group for group in RIVALS):
        if _ELSEWHERE.intersection(texts):
            return
        installs = len(words) > 1 and texts[1] in ("install", "i")
        if len(words) > 1 and not (installs and len(operands(texts)) > 1):
            yield reference(0, Thing(Kind.TOOL, program))
    elif program not in RUNNERS and not plainly_path(program):
        yield reference(0, *as_package(program))
    for index, call, readings in calls(texts) if program in RUNNERS else ():
        yield reference(index, *readings)._replace(call=call)
    for index, (at, text) in enumerate(words):
        picked = texts[index - 1] in picks(program)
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
        elif (path := path_in(text)) and (plainly_path(path) or texts[index - 1] in {"cd", *MOVES}):
            here = reference(index, Thing(Kind.PATH, path), length=len(path))
            yield here._replace(folder="") if texts[index - 1] in MOVES else here


def module(dotted: str) -> tuple[Thing, ...]:
    """The paths that a Python module may have: `a.b` gives `a/b.py` and `a/b/`."""
    if not re.fullmatch(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+", dotted):
        return ()
    return tuple(Thing(Kind.PATH, dotted.replace(".", "/") + end) for end in (".py", "/"))
