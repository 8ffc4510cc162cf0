"""Markdown memory files as a host: dated by git, and changed only when asked."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from attrs import frozen

from stilltrue.adapters.hosts import markdown
from stilltrue.adapters.hosts.git import TICK, Repository
from stilltrue.application.inputs import MAX_MEMORY, checked_text
from stilltrue.application.mirror import HostError, Item
from stilltrue.application.queries.render import one_line
from stilltrue.application.results import Memory
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.values import digest

MAX_BYTES = 2**20
ARCHIVE_SUFFIX = ".stale"


@frozen(eq=False)
class MemoryFile:
    """A file as it was read. `name` is the path as given, and `path` is where its links lead."""

    name: str
    path: Path
    source: str
    items: Mapping[markdown.Statement, Item]


class MemoryFiles:
    """The files of one check. A file that two names lead to is read once."""

    name = "check"

    def __init__(self, names: Sequence[str]) -> None:
        paths = {Path(os.path.realpath(name)): name for name in reversed(names)}
        sources = {path: _read(name, path) for path, name in reversed(paths.items())}
        homes = {path: Repository.around(path.parent) for path in sources}
        roots = {home.root: home for home in homes.values() if home}
        if len(roots) > 1:
            raise InvalidInput("These files are in different repositories: check each apart.")
        self.repository = next(iter(roots.values()), None) or Repository.around(Path.cwd())
        self.files = [
            _dated(paths[path], path, source, homes[path] and self.repository)
            for path, source in sources.items()
        ]

    def read(self) -> Iterator[Item]:
        """Every statement of every file."""
        for file in self.files:
            yield from file.items.values()

    def mark(self, item: Item, memory: Memory) -> None:
        """Nothing is written in a sync. `move_out` does that, a whole file at a time."""


def move_out(file: MemoryFile, stale: Mapping[markdown.Statement, Memory]) -> str:
    """Move statements to an archive beside the file, and return the file's new text.

    The archive is on disk first, and the file is replaced in one step, so no failure loses text.
    """
    fixed = markdown.without(file.source, stale)
    entries = "".join(_entry(file, statement, memory) for statement, memory in stale.items())
    try:
        with tempfile.TemporaryDirectory(dir=file.path.parent, prefix=".stilltrue-") as folder:
            draft = Path(folder, file.path.name)
            _write(draft, "wb", fixed)
            shutil.copymode(file.path, draft)
            if file.path.read_bytes() != file.source.encode():
                raise HostError(f"{file.name} changed during the check, so it was left alone.")
            archive = file.path.with_name(file.path.name + ARCHIVE_SUFFIX)
            archive.touch(mode=draft.stat().st_mode & 0o666)
            _write(archive, "ab", entries)
            draft.replace(file.path)
    except OSError as error:
        raise HostError(f"Can't fix {file.name}, which is as it was: {error}.") from error
    return fixed


def _entry(file: MemoryFile, statement: markdown.Statement, memory: Memory) -> str:
    block = statement.block
    span = block.lines if len(block.sentences) == 1 else statement.span
    place = ", under ".join(filter(None, [f"Line {statement.line}", ": ".join(statement.context)]))
    why = memory.status.value
    if seen := memory.closed_by:
        why = one_line(f"{why} by {seen.source} of {seen.at:%Y-%m-%d}: {seen.text}")
    text = file.source[slice(*span)]
    return f"{place}, {why}\n{text}" + ("\n" if text.endswith("\n") else "\n\n")


def _write(path: Path, mode: str, text: str) -> None:
    with open(path, mode) as stream:
        stream.write(text.encode())
        stream.flush()
        os.fsync(stream.fileno())


def _read(name: str, path: Path) -> str:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise InvalidInput(f"{name} is larger than {MAX_BYTES // 2**20} MiB: split it.")
        source = data.decode()
    except OSError as error:
        raise InvalidInput(f"Can't read {name}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidInput(f"{name}:{line}: This is not UTF-8 text. Save it as UTF-8.") from error
    if "\0" in source:
        raise InvalidInput(f"{name} holds NUL bytes, so it is not UTF-8 text. Save it as UTF-8.")
    return source


def _dated(name: str, path: Path, source: str, repository: Repository | None) -> MemoryFile:
    """A statement is as new as the newest of its lines, and newer than the commit that wrote it."""
    try:
        found = markdown.statements(source)
    except InvalidInput as error:
        raise InvalidInput(f"{name}: {error}") from error
    blamed = repository.blame(path) if repository else []
    saved = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    label = path.relative_to(repository.root).as_posix() if repository else str(path)
    items, line, offset = {}, 0, 0
    for statement in found:
        checked_text(f"statement at {name}:{statement.line}", statement.reading, MAX_MEMORY)
        start, end = statement.span
        line, offset = line + source.count("\n", offset, start), start
        commits = blamed[line : line + source.count("\n", start, end) + 1]
        at, commit = saved, "uncommitted"
        if repository and commits and all(commits):
            at, commit = max((repository.date(id) + TICK, id[:8]) for id in filter(None, commits))
        key = f"{label}@{commit}:{digest(statement.reading)[:12]}"
        items[statement] = Item(key, statement.reading, at)
    return MemoryFile(name, path, source, items)
