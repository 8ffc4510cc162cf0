"""How Task finds a task: by its name, an alias or a wildcard, in a Taskfile or an included one."""

import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from stilltrue.instructions.repository.checkout import Checkout, Unreadable, joined
from stilltrue.instructions.repository.formats import from_yaml, listed
from stilltrue.instructions.rules.targets import DEFINED, Answer, Lookup, may_define

_TASKFILES = [
    f"{name}{dist}.{suffix}"
    for name in ("Taskfile", "taskfile")
    for dist in ("", ".dist")
    for suffix in ("yml", "yaml")
]
_MERGE = "<<"


def targets(text: str) -> Iterator[tuple[str, str]]:
    """Each task and each alias."""
    return ((name, "") for name in _names(from_yaml(text)))


def answers(files: Checkout, folder: str, asked: Lookup) -> Iterator[Answer]:
    """Look for a task in a folder's Taskfile, and in those that it includes.

    An included file's tasks are called `namespace:task`, and `namespace` alone runs its `default`.
    """
    for path in _taskfiles(files, joined(folder, asked.call.manifest)):
        yield from _in_file(files, path, asked.call.name, set())


def _in_file(files: Checkout, path: str, name: str, seen: set[tuple[str, str]]) -> Iterator[Answer]:
    if (path, name) in seen:
        return
    seen.add((path, name))
    try:
        data = from_yaml(files.text(path) or "")
    except ValueError as error:
        raise Unreadable(path) from error
    names, includes = list(_names(data)), data.get("includes") or {}
    if any(fnmatchcase(name, each) for each in names):
        yield DEFINED
    if _MERGE in (*data, *names, *includes):
        yield may_define(path)
    for namespace, include in includes.items():
        include = include if isinstance(include, dict) else {"taskfile": include}
        if _MERGE in include:
            yield may_define(path)
        for inner in _names_within(name, namespace, include):
            source = include.get("taskfile", "")
            place = joined(posixpath.dirname(path), source)
            found = _taskfiles(files, place)
            elsewhere = any(mark in source for mark in ("{{", "$", "://", "@"))
            if not found and (
                elsewhere or include.get("optional") != "true" or files.may_come(place)
            ):
                yield may_define(f"a file that {path} includes")
            for each in found:
                yield from _in_file(files, each, inner, seen)


def _taskfiles(files: Checkout, place: str) -> list[str]:
    """The Taskfiles at a path: the file itself, or those with a standard name in that folder."""
    paths = [joined(place, x) for x in _TASKFILES] if files.names_in(place) else [place]
    return [path for path in paths if path and files.has(path)]


def _names(data: dict[str, Any]) -> Iterator[str]:
    for name, task in (data.get("tasks") or {}).items():
        yield name
        if isinstance(task, dict):
            yield from (each for each in listed(task.get("aliases")) if isinstance(each, str))


def _names_within(name: str, namespace: str, include: dict[str, Any]) -> Iterator[str]:
    """The names that `name` may have inside an included Taskfile: `docs:build` gives `build`."""
    if include.get("flatten") == "true":
        yield name
    for prefix in (namespace, *listed(include.get("aliases"))):
        if name == prefix:
            yield "default"
        elif name.startswith(prefix + ":"):
            yield name.removeprefix(prefix + ":")
