"""How uv, Poetry, PDM, Hatch and Pipenv find a name: as a script, or as a program."""

import re
from collections.abc import Iterator
from typing import Any

from stilltrue.instructions.references.terms import Kind
from stilltrue.instructions.repository.checkout import Checkout, joined
from stilltrue.instructions.repository.manifests import declared
from stilltrue.instructions.repository.runners import poe
from stilltrue.instructions.rules.targets import DEFINED, Answer, Lookup, as_program, may_define

_MANIFESTS = ("pyproject.toml", "hatch.toml", "Pipfile")
_SCRIPT_TABLES = ("scripts", "gui-scripts", "extra-scripts", "console_scripts", "gui_scripts")
_LOCK_FILES = ("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "Pipfile.lock")
# Files that may also declare programs or dependencies. They are searched for the name, not parsed.
_UNPARSED = (
    *("setup.py", "setup.cfg", "Cargo.toml", "environment.y*ml"),
    *("*requirements*.txt", "requirements/*"),
)
_ENTRY_POINT = re.compile(r"[\w.]+:[\w.]+")


def answers(files: Checkout, folder: str, asked: Lookup) -> Iterator[Answer]:
    """Look for a name among a Python project's scripts and the programs of its environment.

    Poe is the exception: it runs only its own tasks.
    """
    program, name = asked.call.program, asked.call.name
    if program in ("poe", ""):
        yield from poe.answers(files, folder, name)
    if program == "poe":
        return
    manifests = [path for each in _MANIFESTS if files.has(path := joined(folder, each))]
    for path in manifests:
        yield from _in_table(files.data(path), path, name)
    if program:
        yield from _in_environment(files, folder, name)
        yield as_program(asked, (x for path in manifests for x in _unread(files, path, asked)))


def _in_table(table: dict[str, Any], path: str, name: str) -> Iterator[Answer]:
    for key, value in table.items():
        if key in _SCRIPT_TABLES and isinstance(value, dict):
            if name in value:
                yield DEFINED
        elif key == "dynamic" and {"scripts", "gui-scripts", "entry-points"} & set(value):
            yield may_define(f"the build backend of {path}")
        elif "script" in key.replace("description", "") and _has_word(str(value), name):
            yield may_define(path)
        elif isinstance(value, dict):
            yield from _in_table(value, path, name)


def _in_environment(files: Checkout, folder: str, name: str) -> Iterator[Answer]:
    if re.fullmatch(r"python[\d.]*", name):
        yield DEFINED
    for place in (f".venv/bin/{name}", f".venv/Scripts/{name}.exe"):
        if files.has(path := joined(folder, place)):
            yield Answer(doubt=f"{path} is installed")
    locked = re.compile(rf'^(?:name = "{re.escape(name)}"| +"{re.escape(name)}": {{)', re.MULTILINE)
    for path in filter(files.has, (joined(folder, each) for each in _LOCK_FILES)):
        if locked.search(files.text(path) or ""):
            yield Answer(doubt=f"{path} has a package of that name")
    for path in (x for pattern in _UNPARSED for x in files.glob(joined(folder, pattern))):
        if _has_word(files.text(path) or "", name):
            yield may_define(path)


def _unread(files: Checkout, path: str, asked: Lookup) -> list[str]:
    """The dependencies in the manifest at `path` that may provide the program being looked up.

    If that used to be the project's own entry point, only those that were added since count.
    """
    thing, life = asked.lost
    now = _dependencies(path, (files.text(path) or "").encode())
    if thing.kind is Kind.TARGET and _ENTRY_POINT.fullmatch(life.value):
        return sorted(now - _dependencies(path, files.bytes_at(path, life.end - 1)))
    return sorted(now)


def _dependencies(path: str, data: bytes) -> set[str]:
    things = declared(path, data) or {}
    return {x.name for x in things if x.kind is Kind.DEPENDENCY} - {"python"}


def _has_word(text: str, word: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text))
