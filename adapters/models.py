"""Where the local models' files come from, and where what is built from them is kept."""

import os
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import Any, Generic, TypeVar

from attrs import frozen

from stilltrue.adapters.download import download
from stilltrue.domain.errors import ModelError

T = TypeVar("T")

_CHECKSUMS = "checksums"


@frozen(kw_only=True)
class Model:
    """Some files of one revision of a model on the Hugging Face hub.

    `variable` is the environment variable with which a user names a folder that holds them.
    """

    repository: str
    revision: str
    files: tuple[str, ...]
    megabytes: int
    variable: str

    def folder(self) -> Path:
        """The folder that `variable` names, or else the hub's cache, filled on first use."""
        if named := os.environ.get(self.variable):
            folder = Path(named).expanduser()
            if missing := self._missing(folder):
                raise ModelError(
                    f"{self.variable} names {folder}, which lacks {', '.join(missing)}. "
                    f"Copy them there from {self._address}, or unset {self.variable}."
                )
            return folder
        return self._cached() or self._download()

    @property
    def _address(self) -> str:
        return f"https://huggingface.co/{self.repository}/tree/{self.revision}"

    def _missing(self, folder: Path) -> list[str]:
        return [name for name in self.files if not os.path.isfile(folder / name)]

    def _cached(self) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        first = self.files[0]
        found = try_to_load_from_cache(self.repository, first, _hub_cache(), self.revision)
        if not isinstance(found, str):
            return None
        folder = Path(found.removesuffix(str(Path(first))))
        return None if self._missing(folder) else folder

    def _download(self) -> Path:
        print(f"Downloading {self.repository} ({self.megabytes} MB), once.", file=sys.stderr)
        try:
            return download(self.repository, self.revision, self.files, _hub_cache())
        except OSError as error:
            raise ModelError(
                f"could not download {self.repository}: {error}\n"
                f"Try again with a network and {self.megabytes} MB of free disk, or copy "
                f"{', '.join(self.files)} from {self._address} into a folder, "
                f"and set {self.variable} to it."
            ) from error


class Lazy(Generic[T]):
    """A model that is loaded when first needed, once, however many threads ask.

    It is loaded again only if the model's variable comes to name another folder.
    """

    def __init__(self, model: Model, load: Callable[[], T]) -> None:
        self._model = model
        self._load = load
        self._loaded: T | None = None
        self._loaded_from: str | None = None
        """What the model's variable held when it was loaded."""
        self._lock = Lock()

    @contextmanager
    def use(self) -> Iterator[T]:
        """Yield the model. Whatever fails, in loading or in use, is a `ModelError`."""
        try:
            with self._lock:
                named = os.environ.get(self._model.variable)
                if self._loaded is None or self._loaded_from != named:
                    self._loaded = self._load()
                    self._loaded_from = named
                model = self._loaded
            yield model
        except ModelError:
            raise
        except Exception as error:  # The runtimes' errors share no narrower base.
            raise ModelError(
                f"could not run {self._model.repository}: {error}\n"
                f"If its files in {self._model.folder()} are damaged, delete or replace them."
            ) from error


def cores() -> int:
    """How many threads a model uses: the cores that this process may run on, up to 8."""
    if hasattr(os, "sched_getaffinity"):
        return min(8, len(os.sched_getaffinity(0)))
    return min(8, os.cpu_count() or 1)


def open_tokenizer(folder: Path) -> Callable[[str], list[int]]:
    """A function from a text to all of its tokens: none cut off, and no markers added."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return lambda text: list(tokenizer.encode(text, add_special_tokens=False).ids)


def open_session(graph: Path | bytes, *, threads: int) -> Any:
    """An ONNX Runtime session that holds no core and little memory while it is idle."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Or its import makes a device id and reports.
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # It keeps a plan for every length of input.
    options.log_severity_level = 4  # Errors are raised, so they need not be printed too.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def built_once(name: str, build: Callable[[Path], None]) -> Path:
    """A folder in the cache that `build` has filled. It appears whole or not at all.

    One whose files have changed since is built again.
    """
    folder = _cache_folder() / name
    try:
        if not _intact(folder):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix="unfinished-", dir=folder.parent) as scratch:
                with suppress(FileNotFoundError):  # A damaged folder is deleted with the scratch.
                    folder.rename(Path(scratch) / "damaged")
                draft = Path(scratch) / name
                draft.mkdir()
                build(draft)
                (draft / _CHECKSUMS).write_bytes(_checksums(draft))
                for path in draft.iterdir():
                    with path.open("rb+") as file:
                        os.fsync(file.fileno())
                draft.rename(folder)
    except OSError as error:
        if not _intact(folder):  # Otherwise another process finished first.
            raise ModelError(
                f"could not write to the model cache {folder.parent}: {error}\n"
                "Make room there, or set STILLTRUE_CACHE to a folder that can be written."
            ) from error
    return folder


def _intact(folder: Path) -> bool:
    try:
        return (folder / _CHECKSUMS).read_bytes() == _checksums(folder)
    except OSError:
        return False


def _checksums(folder: Path) -> bytes:
    lines = []
    for path in sorted(set(folder.iterdir()) - {folder / _CHECKSUMS}):
        checksum = 0
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                checksum = zlib.crc32(block, checksum)
        lines.append(f"{checksum:08x} {path.name}\n")
    return "".join(lines).encode()


def _cache_folder() -> Path:
    """Where files that can be built again are kept."""
    if named := os.environ.get("STILLTRUE_CACHE"):
        return Path(named).expanduser()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "stilltrue"


def _hub_cache() -> Path | None:
    """Downloads are shared with the hub's other clients, unless the user names a cache."""
    return _cache_folder() / "hub" if os.environ.get("STILLTRUE_CACHE") else None
