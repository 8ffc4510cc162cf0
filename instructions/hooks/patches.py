"""Turns suggestions into the files' new contents, and into a diff that `git apply` takes."""

import difflib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from stilltrue.instructions.hooks.suggestions import Suggestion


class Patch(NamedTuple):
    """A file's bytes before and after. `old` is `None` for a new file."""

    path: str
    old: bytes | None
    new: bytes

    @property
    def diff(self) -> bytes:
        """The change as git writes one."""
        old, new = (_quoted(f"{side}/{self.path}") for side in "ab")
        head = b"diff --git %s %s\n" % (old, new)
        if self.old is None:
            head, old = head + b"new file mode 100644\n", b"/dev/null"
        before, after = (re.findall(rb"[^\n]*\n|[^\n]+", x) for x in (self.old or b"", self.new))
        lines = difflib.diff_bytes(difflib.unified_diff, before, after, old, new)
        unended = b"\n\\ No newline at end of file\n"
        return head + b"".join(x if x.endswith(b"\n") else x + unended for x in lines)


def patches(root: Path, suggestions: Sequence[Suggestion]) -> Iterator[Patch]:
    """One patch for each file that these suggestions edit."""
    for path in dict.fromkeys(each.path for each in suggestions):
        own = [each for each in suggestions if each.path == path]
        old = (root / path).read_bytes() if (root / path).exists() else None
        text = (old or b"").decode(errors="surrogateescape")
        for (start, end), new in sorted(((x.span, x.new) for x in own if x.span), reverse=True):
            text = text[:start] + new + text[end:]
        for each in own:
            if not each.span:
                text = _with_item(text, each.new)
        yield Patch(path, old, text.encode(errors="surrogateescape"))


def _with_item(text: str, item: str) -> str:
    """The text with one more list item at its end."""
    end = "\r\n" if "\r\n" in text else "\n"
    if text and not text.endswith("\n"):
        text += end
    last = text.splitlines()[-1] if text else ""
    if bullet := re.match(r"[-*+] ", last):
        return f"{text}{bullet[0]}{item}{end}"
    return f"{text}{end if last.strip() else ''}- {item}{end}"


def _quoted(path: str) -> bytes:
    name = os.fsencode(path)
    escaped = re.sub(rb'[^!-~]|["\\]', lambda found: b"\\%03o" % found[0][0], name)
    return name if escaped == name else b'"%s"' % escaped
