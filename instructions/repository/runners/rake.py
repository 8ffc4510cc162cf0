"""How rake finds a task. A Rakefile is a program, so only its plainest lines are understood."""

import re
from collections.abc import Iterator

from stilltrue.instructions.repository.checkout import Checkout, joined
from stilltrue.instructions.rules.targets import DEFINED, Answer, Lookup, may_define

_RAKEFILES = ("Rakefile", "rakefile", "Rakefile.rb", "rakefile.rb")
_NAME = r"""[ (]+(?::(\w+)|["']([\w:./-]+)["']|(\w+):(?!:))(?=$|[\s,:){=])"""
_TASK = re.compile(rf"(?<![\w:])(?:(?:multi)?task|file|directory|[\w:]*Task\.new){_NAME}")
_NAMESPACE = re.compile(rf"namespace{_NAME}\)?\s+do$")
_HARMLESS = re.compile(
    r"""$|#|(?:end|\}|\])$|desc[ (]|def\s|\w+\s*=\s*(?:["'\d:]|%[wi]).*"""
    r"""|require[ (]+["'](?:rake|date|erb|fileutils|json|open3|pathname|set|time|tmpdir|yaml)["']"""
)


def targets(text: str) -> Iterator[tuple[str, str]]:
    """Each task that a Rakefile names literally, without its namespace and with no command."""
    return ((_name(task), "") for task in _TASK.finditer(text))


def answers(files: Checkout, folder: str, asked: Lookup) -> Iterator[Answer]:
    """Look for a task in a folder's Rakefiles. Ruby code that isn't understood gives a doubt."""
    names = [asked.call.manifest] if asked.call.manifest else _RAKEFILES
    if paths := [path for name in names if files.has(path := joined(folder, name))]:
        for path in (*paths, *files.glob(joined(folder, "rakelib/*.rake"))):
            yield from _in_file(path, files.text(path) or "", asked.call.name)


def _in_file(path: str, text: str, name: str) -> Iterator[Answer]:
    namespaces: list[tuple[int, str]] = []
    block = None  # The indentation of the task or the method whose body is being passed over.
    for number, line in enumerate(text.splitlines(), 1):
        code, indent = line.strip(), len(line) - len(line.lstrip())
        if not code or (block is not None and indent > block):
            continue
        namespaces = [each for each in namespaces if each[0] < indent]
        prefix, block = "".join(f"{each}:" for _, each in namespaces), None
        if namespace := _NAMESPACE.match(code):
            namespaces.append((indent, _name(namespace)))
        elif (task := _TASK.match(code)) and ";" not in code:
            block = indent
            if prefix + _name(task) == name:
                yield DEFINED
        elif _HARMLESS.match(code) and (code.startswith("#") or ";" not in code):
            block = indent if code.startswith("def") else None
        elif name.startswith(prefix):
            yield may_define(f"{path}:{number}")


def _name(match: re.Match[str]) -> str:
    return match[1] or match[2] or match[3]
