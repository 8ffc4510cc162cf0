"""When each statement of a file was written."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime

from stilltrue.adapters.files.blocks import Form
from stilltrue.adapters.files.markdown import Statement
from stilltrue.application.inputs import MAX_MEMORY
from stilltrue.domain.values import TICK
from stilltrue.hosts import Item
from stilltrue.instructions.checker.files import MemoryFile
from stilltrue.instructions.repository.log import Log

_MODIFIED = re.compile(r"""modified: *["']?([^"']+)["']?""")


def dated(file: MemoryFile, statements: Iterable[Statement], log: Log | None) -> Iterator[Item]:
    """Each statement as an `Item`, dated by when it was written and keyed as `FILE@COMMIT:LINE`.

    The date is just after the commit that wrote the newest of its lines. If any of them is not
    committed, it is when the file was saved.
    """
    blamed = log.blame(file.label) if log and file.label else []
    stated = None if blamed else _modified(file)
    saved = stated or datetime.fromtimestamp(file.path.stat().st_mtime, UTC)
    line, offset = 0, 0
    for statement in statements:
        start, end = statement.span
        # Git counts lines in bytes, and in UTF-16 some letters hold the byte that ends one.
        line, offset = line + file.source[offset:start].encode(file.codec).count(b"\n"), start
        origins = blamed[line : line + file.source[start:end].encode(file.codec).count(b"\n") + 1]
        at, place = saved, f"uncommitted:{statement.line}"
        if log and origins and all(origins):
            at, (id, number) = max((log.date(x.commit) + TICK, x) for x in filter(None, origins))
            place = f"{id[:8]}:{number}"
        yield Item(f"{file.label or file.path}@{place}", statement.reading[:MAX_MEMORY].strip(), at)


def _modified(file: MemoryFile) -> datetime | None:
    """The `modified:` date in a file's front matter, if it has one.

    For a file that an agent rewrites, that is more reliable than the file system's time.
    """
    for each in file.statements.values():
        if each.block.form is Form.FRONT_MATTER and (found := _MODIFIED.fullmatch(each.text)):
            with suppress(ValueError):
                at = datetime.fromisoformat(found[1].strip())
                return at if at.tzinfo else at.replace(tzinfo=UTC)
    return None
