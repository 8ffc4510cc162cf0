"""Markdown memory files as a host: dated by git, and changed only when asked."""

import codecs
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from attrs import frozen

from stilltrue.adapters.files import markdown
from stilltrue.adapters.files.text import MIB, decode, read_bytes
from stilltrue.adapters.hosts.git import TICK, Repository
from stilltrue.application.inputs import MAX_MEMORY, checked_text
from stilltrue.application.ports.host import HostError, Item
from stilltrue.application.queries.render import one_line
from stilltrue.application.results import Memory
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.values import digest

MAX_BYTES = MIB
ARCHIVE_SUFFIX = ".stale"


@frozen(eq=False)
class MemoryFile:
    """A file as it was read. `name` is the path as given, and `path` is where its links lead."""

    name: str
    path: Path
    source: str
    codec: str
    items: Mapping[markdown.Statement, Item]


class MemoryFiles:
    """The files of one check. A file that two names lead to is read once."""

    name = "check"

    def __init__(self, names: Sequence[str], encoding: str | None = None) -> None:
        paths = {Path(os.path.realpath(name)): name for name in reversed(names)}
        sources = {path: _read(name, encoding) for path, name in reversed(paths.items())}
        homes = {path: Repository.around(path.parent) for path in sources}
        roots = {home.root: home for home in homes.values() if home}
        if len(roots) > 1:
            raise InvalidInput("These files are in different repositories: check each apart.")
        self.repository = next(iter(roots.values()), None) or Repository.around(Path.cwd())
        self.files = [
            _dated(paths[path], path, *source, homes[path] and self.repository)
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
            _write(draft, "wb", fixed.encode(file.codec))
            shutil.copymode(file.path, draft)
            if file.path.read_bytes() != file.source.encode(file.codec):
                raise HostError(f"{file.name} changed during the check, so it was left alone.")
            archive = file.path.with_name(file.path.name + ARCHIVE_SUFFIX)
            archive.touch(mode=draft.stat().st_mode & 0o666)
            _write(archive, "ab", entries.encode())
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


def _write(path: Path, mode: str, data: bytes) -> None:
    with open(path, mode) as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())


def _read(name: str, encoding: str | None) -> tuple[str, str]:
    """The text and its codec. The byte-order mark stays, so that a fix writes it back."""
    data = read_bytes("./-" if name == "-" else name, MAX_BYTES)
    text, codec = decode(data, name, encoding)
    marked = data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return "\ufeff" * marked + text, codec


def _dated(
    name: str, path: Path, source: str, codec: str, repository: Repository | None
) -> MemoryFile:
    """A statement is as new as the newest of its lines, and newer than the commit that wrote it."""
    found = markdown.statements(source, name)
    blamed = repository.blame(path) if repository else []
    saved = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    label = path.relative_to(repository.root).as_posix() if repository else str(path)
    items, line, offset = {}, 0, 0
    for statement in found:
        checked_text(f"statement at {name}:{statement.line}", statement.reading, MAX_MEMORY)
        start, end = statement.span
        # Git counts lines in bytes, and in UTF-16 some letters hold the byte that ends one.
        line, offset = line + source[offset:start].encode(codec).count(b"\n"), start
        commits = blamed[line : line + source[start:end].encode(codec).count(b"\n") + 1]
        at, commit = saved, "uncommitted"
        if repository and commits and all(commits):
            at, commit = max((repository.date(id) + TICK, id[:8]) for id in filter(None, commits))
        key = f"{label}@{commit}:{digest(statement.reading)[:12]}"
        items[statement] = Item(key, statement.reading, at)
    return MemoryFile(name, path, source, codec, items)
