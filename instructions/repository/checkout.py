"""The files that a task runner would see: those on disk, and any that a sparse checkout omits."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar, cast

from stilltrue.instructions.repository.formats import MALFORMED, parsed
from stilltrue.instructions.repository.timeline import LARGEST, Timeline

T = TypeVar("T")


class Unreadable(Exception):
    """A file is there, or may be, but what it holds can't be told. The argument is its path."""


def joined(folder: str, *parts: str) -> str:
    """Join and normalise a path. The repository's root is "" rather than "."."""
    path = posixpath.normpath(posixpath.join(folder, *parts))
    return "" if path == "." else path


class Checkout:
    """Reads a work tree's files by their paths from its root. No link out of it is followed."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._root = timeline, Path(os.path.realpath(timeline.git.root))
        self.text, self.data = cache(self._text), cache(self._data)
        self.names_in = cache(self._names_in)
        self._remembered: dict[tuple[object, str], object] = {}

    @cached_property
    def tracked(self) -> frozenset[str]:
        """The files that git has, or would add."""
        return frozenset(each.path for each in self._timeline.present)

    def has(self, path: str) -> bool:
        """Whether a file or a folder is there."""
        folder, name = posixpath.split(path)
        return not path or name in self.names_in(folder)

    def is_tracked_folder(self, path: str) -> bool:
        """Whether git has files beneath this path."""
        return path in self._tracked_names

    def may_come(self, path: str) -> bool:
        """Whether a path could exist without git knowing, so that its absence proves nothing.

        That is so if it is ignored, reached through a link, in a submodule or outside the
        repository.
        """
        if path.startswith(("/", "~", "..")) or f"{path}/".startswith(self._timeline.links):
            return True
        return self._real(path) != self._root / path or bool(self._timeline.git.ignored([path]))

    def glob(self, pattern: str) -> list[str]:
        """The paths that match, where no wildcard crosses a slash."""
        found = [""]
        for part in pattern.split("/"):
            names = ((x, name) for x in found for name in self.names_in(x))
            found = [
                joined(x, name) for x, name in names if name == part or fnmatchcase(name, part)
            ]
        return found

    def beneath(self, folder: str) -> Iterator[str]:
        """Every file in a folder, at any depth."""
        for name in self.names_in(folder):
            path = joined(folder, name)
            real = self._real(path)
            is_loop = real is not None and (self._real(folder) or real).is_relative_to(real)
            if not self.names_in(path):
                yield path
            elif not is_loop:
                yield from self.beneath(path)

    def bytes_at(self, path: str, step: int) -> bytes:
        """A file's content at a step of the `Timeline`, or nothing if it wasn't there."""
        versions = self._timeline.since(path, step)[:1] if path in self._timeline.versions else []
        return b"".join(data for x, data in self._timeline.read(versions) if x.step <= step)

    def remembered(self, read: Callable[["Checkout", str], T], folder: str) -> T:
        """The result of `read(self, folder)`, which is cached because such functions are slow."""
        if (read, folder) not in self._remembered:
            self._remembered[read, folder] = read(self, folder)
        return cast(T, self._remembered[read, folder])

    def _names_in(self, folder: str) -> list[str]:
        names = set(self._tracked_names.get(folder, ()))
        if real := self._real(folder):
            with suppress(OSError):
                names.update(os.listdir(real))
        return sorted(names)

    def _text(self, path: str) -> str | None:
        """A file's text, or `None` if there is no such file."""
        if (real := self._real(path)) is None:
            raise Unreadable(path)
        try:
            if real.is_file() and real.stat().st_size <= LARGEST:
                data = real.read_bytes()
            elif real.is_dir() or not self.has(path):
                return None
            elif path in self.tracked and not os.path.lexists(self._root / path):
                data = self.bytes_at(path, len(self._timeline.commits))
            else:
                raise Unreadable(path)
        except OSError as error:
            raise Unreadable(path) from error
        if b"\0" in data:
            raise Unreadable(path)
        return data.decode("utf-8-sig", "replace").replace("\r\n", "\n")

    def _data(self, path: str) -> dict[str, Any]:
        """The parsed content of a JSON, TOML or YAML file. It is empty if there is no such file."""
        if not self.has(path) or (text := self.text(path)) is None:
            return {}
        try:
            return dict(parsed(path, text).items())
        except MALFORMED as error:
            raise Unreadable(path) from error

    def _real(self, path: str) -> Path | None:
        if path.startswith("~") or "\0" in path:
            return None
        real = Path(os.path.realpath(self._root / path))
        return real if real.is_relative_to(self._root) else None

    @cached_property
    def _tracked_names(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for path in self.tracked:
            while path:
                path, name = posixpath.split(path)
                found[path].add(name)
        return dict(found)
