"""A file's bytes within a limit, its text, and the JSON in it. Every failure names the file."""

import codecs
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import Any, BinaryIO

import webencodings

from stilltrue.domain.errors import InvalidInput

MIB = 2**20


def name_of(path: str) -> str:
    """What a message calls the file."""
    return "standard input" if path == "-" else path


def opened(path: str) -> AbstractContextManager[BinaryIO]:
    """A file to read, or standard input for "-"."""
    try:
        return nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb")
    except OSError as error:
        raise InvalidInput(f"Can't read {path}: {error.strerror}.") from error


def read_bytes(path: str, limit: int) -> bytes:
    """The bytes of a file, which is refused unread if it is over the limit.

    A pipe's size is known only once it is read, so a long one is held on disk until then.
    """
    with opened(path) as stream:
        size = 0 if path == "-" else os.path.getsize(path)
        with SpooledTemporaryFile(size + 16 * MIB) as spool:
            while size <= limit and (chunk := stream.read(MIB)):
                spool.write(chunk)
                size = max(size, spool.tell())
            if size > limit:
                raise InvalidInput(f"{name_of(path)} is larger than {limit / MIB:g} MiB: split it.")
            spool.seek(0)
            return spool.read()


def decode(data: bytes, name: str, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the codec that read it. A byte-order mark outranks `encoding`, and is dropped.

    A caller that has no `--encoding` to offer passes None, and gets UTF-8.
    """
    with _decoding(name, encoding, lambda: 0) as known:
        text, used = webencodings.decode(data, known, errors="strict")
    return _without_nul(text, name, encoding), used.codec_info.name


def read_lines(stream: BinaryIO, name: str, encoding: str | None, limit: int) -> Iterator[str]:
    """The lines of a file of any size, decoded as by `decode`.

    It stops part of the way through a line of over `limit` characters, and yields that part.
    """
    lines_read = 0
    unfinished: list[str] = []  # The pieces of the line that no chunk has ended yet.
    with _decoding(name, encoding, lambda: lines_read) as known:
        chunks = iter(partial(stream.read, MIB), b"")
        texts, _ = webencodings.iter_decode(chunks, known, errors="strict")
        for text in texts:
            *ends, rest = _without_nul(text, name, encoding).split("\n")
            for end in ends:
                yield "".join([*unfinished, end])
                lines_read += 1
                unfinished = []
            unfinished.append(rest)
            if sum(map(len, unfinished)) > limit:
                break
    if any(unfinished):
        yield "".join(unfinished)


def with_plain_newlines(text: str) -> str:
    """The text with one kind of line ending, less the byte-order marks of joined files."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")


@contextmanager
def _decoding(
    name: str, encoding: str | None, lines_before: Callable[[], int]
) -> Iterator[webencodings.Encoding]:
    """Yield the encoding to decode with, and turn a failure into an error that names its line."""
    label = encoding or "utf-8"
    try:
        known = webencodings.lookup(label) or webencodings.Encoding(label, codecs.lookup(label))
        "".encode(known.codec_info.name)  # Python's codecs include some that aren't for text.
        yield known
    except UnicodeDecodeError as error:
        read = error.object[: error.start].decode(error.encoding, "replace")
        line = lines_before() + read.count("\n") + 1
        cause = f"{name}, line {line}: This is not {error.encoding.replace('charmap', label)} text."
        raise InvalidInput(f"{cause} {_fix(encoding, 'windows-1252')}") from error
    except InvalidInput:
        raise
    except (LookupError, ValueError) as error:
        raise InvalidInput(f"Can't read {name} as {label!r:.40}: try windows-1252.") from error


def _without_nul(text: str, name: str, encoding: str | None) -> str:
    """The text as it is, unless it holds a NUL, for which it is refused."""
    if "\0" in text:
        cause = f"{name} holds NUL characters: it isn't plain text, or is UTF-16 with no mark."
        raise InvalidInput(f"{cause} {_fix(encoding, 'utf-16le')}")
    return text


def _fix(encoding: str | None, likely: str) -> str:
    how = f"Name its encoding, as in --encoding {likely}, or save" if encoding else "Save"
    return f"{how} it as UTF-8."


def read_text(path: str, limit: int, encoding: str | None = None) -> str:
    """The whole text of a file of at most `limit` bytes, with its own line endings."""
    return decode(read_bytes(path, limit), name_of(path), encoding)[0]


def parse_json(text: str, name: str, line: int = 1) -> Any:
    """One JSON value, which starts on this line of the file."""
    try:
        return _JSON.decode(text)
    except json.JSONDecodeError as error:
        place = f"{name}, line {line + error.lineno - 1}, character {error.colno}"
        raise InvalidInput(f"{place}: This is not valid JSON ({error.msg}).") from error
    except KeyError as error:
        raise InvalidInput(f"{name}, line {line}: The name {error!s:.60} appears twice.") from error
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{name}, line {line}: This JSON is too long or deep.") from error


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        for name, _ in pairs:
            del found[name]  # Raises at the name that comes again.
    return found


_JSON = json.JSONDecoder(object_pairs_hook=_once_each)
