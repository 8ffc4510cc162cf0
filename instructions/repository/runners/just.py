"""How just finds a recipe: in a justfile, in what that imports, or in one of its modules."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from stilltrue.instructions.repository.checkout import Checkout, joined
from stilltrue.instructions.rules.targets import DEFINED, Answer, Lookup, may_define

_STRING = r"""'''.*?'''|\"\"\".*?\"\"\"|```.*?```|'[^']*'|"(?:\\.|[^"\\])*"|`[^`]*`"""
_TOKEN = re.compile(rf"{_STRING}|#[^\n]*|\\\n|[^'\"`#\\\n()\[\]{{}}]+|.", re.DOTALL)
_BODY = re.compile(r"(?:[ \t].*(?:\n|\Z)|\n)*")
_NAME = r"[A-Za-z_][\w-]*"
_ATTRIBUTES = re.compile(rf"(?:\[(?:{_STRING}|[^\]'\"`])*\]\s*)*", re.DOTALL)
_ALIAS = re.compile(rf"alias\s+({_NAME})\s*:=")
_SETTING = re.compile(
    rf"(?:(?:export|eager|set)\s+)*{_NAME}(?:\([\w\s,-]*\))?\s*:=|(?:set|unexport)\s+{_NAME}$"
)
_IMPORT = re.compile(r"""import(\?)?\s*(x?["'].*["'])$""")
_MODULE = re.compile(rf"""mod(\?)?\s+({_NAME})\s*(x?["'].*["'])?$""")
_RECIPE = re.compile(rf"@?({_NAME})(?:\s[^:]*)?:", re.DOTALL)
_FALLBACK = re.compile(r"set\s+fallback(?:\s*:=\s*true)?$")


class _Item(NamedTuple):
    line: int
    head: str
    body: str


def targets(text: str) -> Iterator[tuple[str, str]]:
    """Each recipe with its body, and each alias."""
    for item in _items(text.replace("\r\n", "\n")):
        if name := _name_of(item.head):
            yield name, item.body


def answers(files: Checkout, folder: str, asked: Lookup) -> Iterator[Answer]:
    """Look for a recipe in a folder's justfile.

    `a::b` is the recipe `b` of the module `a`. A module's name alone can be run too.
    """
    manifest = asked.call.manifest
    for path in [joined(folder, manifest)] if manifest else _justfiles(files, folder):
        if files.has(path):
            yield from _in_file(files, path, asked.call.name, set())


def _in_file(files: Checkout, path: str, name: str, seen: set[tuple[str, str]]) -> Iterator[Answer]:
    if (path, name) in seen:
        return
    seen.add((path, name))
    folder, (first, _, rest) = posixpath.dirname(path), name.partition("::")

    def follow(paths: list[str], optional: str | None, name: str, line: int) -> Iterator[Answer]:
        found = [each for each in paths if files.has(each) and not files.names_in(each)]
        if not found and (not optional or not paths or any(map(files.may_come, paths))):
            yield may_define(f"{path}:{line}")
        for each in found:
            yield from _in_file(files, each, name, seen)

    for line, head, _ in _items(files.text(path) or ""):
        if included := _IMPORT.match(head):
            yield from follow(_literal(folder, included[2]), included[1], name, line)
        elif module := _MODULE.match(head):
            if module[2] == name:
                yield DEFINED
            elif module[2] == first:
                yield from follow(_sources(files, folder, first, module[3]), module[1], rest, line)
        elif defined := _name_of(head):
            if defined == name:
                yield DEFINED
        elif not _SETTING.match(head) or (_FALLBACK.match(head) and not folder):
            yield may_define(f"{path}:{line}")


def _justfiles(files: Checkout, folder: str) -> list[str]:
    names = (x for x in files.names_in(folder) if x.lower() in ("justfile", ".justfile"))
    return [joined(folder, name) for name in names]


def _literal(folder: str, string: str) -> list[str]:
    """The path in a justfile's string, as a list. It is empty for `x"..."`, which needs a shell."""
    return [] if string.startswith("x") else [joined(folder, string.strip("'\""))]


def _sources(files: Checkout, folder: str, module: str, string: str | None) -> list[str]:
    """Where a module's file may be."""
    found = []
    for path in _literal(folder, string) if string else [joined(folder, module)]:
        found += [path, f"{path}.just", f"{path}/mod.just", *_justfiles(files, path)]
    return found


def _name_of(head: str) -> str | None:
    found = _ALIAS.match(head) or (None if _SETTING.match(head) else _RECIPE.match(head))
    return found[1] if found else None


def _items(text: str) -> Iterator[_Item]:
    """A justfile's top-level items, each with its indented body. Comments and attributes go."""
    at, line = 0, 1
    while at < len(text):
        start, head, depth = at, "", 0
        for token in _TOKEN.finditer(text, at):
            at = token.end()
            if token[0] == "\n" and depth <= 0:
                break
            if token[0] in ("(", "[", "{"):
                depth += 1
            elif token[0] in (")", "]", "}"):
                depth -= 1
            head += " " if token[0].startswith(("#", "\\\n")) else token[0]
        body = _BODY.match(text, at)
        assert body
        at = body.end()
        if depth:  # An open bracket has swallowed the rest of the file.
            yield _Item(line, "(", "")
        elif head := _ATTRIBUTES.sub("", head.strip(), count=1):
            yield _Item(line, head, body[0])
        line += text.count("\n", start, at)
