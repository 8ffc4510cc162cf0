"""Finds the files of an export, in a zip of zips or a folder, and unpacks no others."""

import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from attrs import frozen

from stilltrue.adapters.files.text import MIB, name_of, opened
from stilltrue.domain.errors import InvalidInput

MAX_UNPACKED = 16 * 1024 * MIB
"""The most that is copied to a temporary folder: inner zips, a mailbox, or standard input."""
MAX_DEPTH = 3
"""How many zips may lie one inside another."""
MAX_INNER_ZIPS = 100
MAX_FILES = 500_000
MAX_RATIO = 200
"""How many times its packed size a large file may be. Chats and mail pack to about a tenth."""

_ZIP_ERRORS = zipfile.BadZipFile, zlib.error, EOFError, RuntimeError


@frozen
class File:
    """A file that has not been read. `name` is for messages, and `path` is where it lies."""

    name: str
    path: str
    size: int
    opener: Callable[[], AbstractContextManager[IO[bytes]]]
    on_disk: Path | None = None
    packed_size: int | None = None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open it, and turn any failure to unpack it into an error that names it."""
        if self.packed_size is not None and self.size > max(MAX_RATIO * self.packed_size, 16 * MIB):
            raise InvalidInput(f"{self.name} unpacks to more than {MAX_RATIO} times its size.")
        try:
            with self.opener() as stream:
                yield stream
        except _ZIP_ERRORS as error:
            raise InvalidInput(f"Can't unpack {self.name}: {error}.") from error

    def read(self, most: int | None = None) -> bytes:
        """Its bytes, or the first `most`."""
        with self.open() as stream:
            return stream.read(self.size if most is None else most)


def refuse_if_larger(files: list[File], limit: int, name: str) -> None:
    """Refuse these files of the export `name` unread, if together they are over the limit."""
    if sum(file.size for file in files) > limit:
        how = "is larger than" if files[0].name == name else "unpacks to more than"
        raise InvalidInput(f"{name} {how} {limit / MIB:g} MiB: split it.")


class Unpacker(ExitStack):
    """Holds the open zips and temporary copies of one export until it has been read."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self._path, self._name = path, name_of(path)
        self._copied = 0

    def lone_file(self) -> File | None:
        """The export itself, or `None` if it is a folder."""
        if self._path == "-":
            path = self.on_disk(File(self._name, "-", 0, partial(opened, "-")))
        elif (path := Path(self._path)).is_dir():
            return None
        elif not path.is_file():  # A pipe can be read only once, and a missing file is refused.
            path = self.on_disk(File(self._name, path.name, 0, partial(opened, self._path)))
        return _on_disk(path, self._name, Path(self._path).name)

    def layers(self, outer: File | None) -> Iterator[list[File]]:
        """The files of a zip, or else of the folder; then those of the zips in it, and so on."""
        files = self._unzipped(outer) if outer else self._in_folder()
        depth = 1 if outer else 0
        while True:
            yield files
            inner = [file for file in files if file.path.lower().endswith(".zip")]
            if not inner:
                return
            if (depth := depth + 1) > MAX_DEPTH:
                raise InvalidInput(f"{self._name} has zips more than {MAX_DEPTH} deep: unpack it.")
            if len(inner) > MAX_INNER_ZIPS:
                raise InvalidInput(f"{self._name} holds more than {MAX_INNER_ZIPS} zips.")
            refuse_if_larger([x for x in inner if not x.on_disk], MAX_UNPACKED, self._name)
            files = [file for each in inner for file in self._unzipped(each)]

    def on_disk(self, file: File) -> Path:
        """Where a file can be read in any order: in its own place, or in a temporary copy."""
        if file.on_disk:
            return file.on_disk
        self._refuse_past_limit(file.size)
        try:
            path = Path(self.enter_context(TemporaryDirectory())) / "copy"
            with file.open() as stream, path.open("wb") as copy:
                while chunk := stream.read(MIB):
                    self._refuse_past_limit(len(chunk))
                    self._copied += copy.write(chunk)
        except OSError as error:
            raise InvalidInput(f"Can't copy {file.name}: {error.strerror}.") from error
        return path

    def _refuse_past_limit(self, more: int) -> None:
        if self._copied + more > MAX_UNPACKED:
            limit = f"{MAX_UNPACKED / MIB:g} MiB"
            raise InvalidInput(f"{self._name} unpacks to more than {limit}: unpack it yourself.")

    def _unzipped(self, outer: File) -> list[File]:
        try:
            archive = self.enter_context(zipfile.ZipFile(self.on_disk(outer)))
        except (*_ZIP_ERRORS, OSError) as error:
            raise InvalidInput(f"Can't unpack {outer.name}: {error}.") from error
        return self._listed(
            File(
                name=f"{outer.name}, {each.filename}",
                path=each.filename.replace("\\", "/"),
                size=each.file_size,
                opener=partial(archive.open, each),
                packed_size=each.compress_size,
            )
            for each in archive.infolist()
            if not each.is_dir()
        )

    def _in_folder(self) -> list[File]:
        folder = Path(self._path)
        paths = (path for path in folder.rglob("*") if path.is_file())
        return self._listed(_on_disk(x, str(x), x.relative_to(folder).as_posix()) for x in paths)

    def _listed(self, files: Iterator[File]) -> list[File]:
        found = list(islice(files, MAX_FILES + 1))
        if len(found) > MAX_FILES:
            raise InvalidInput(f"{self._name} holds more than {MAX_FILES:,} files.")
        # macOS adds a file named "._NAME" beside each one that it zips.
        return sorted((x for x in found if "/._" not in f"/{x.path}"), key=lambda x: x.path)


def _on_disk(path: Path, name: str, inner_path: str) -> File:
    return File(name, inner_path, path.stat().st_size, partial(opened, str(path)), on_disk=path)
