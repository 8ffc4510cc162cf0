"""Edits an instruction file: rewrites what was renamed, and moves stale text to an archive."""

import difflib
import io
import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from attrs import frozen

from stilltrue.adapters.files import markdown
from stilltrue.application.wording import one_line
from stilltrue.hosts import HostError
from stilltrue.instructions.checker.checking import Found
from stilltrue.instructions.checker.files import MemoryFile
from stilltrue.instructions.references.terms import Setting
from stilltrue.instructions.repository.git import Git
from stilltrue.instructions.rules import mending
from stilltrue.instructions.rules.sites import Broken

ARCHIVE_SUFFIX = ".stale"


@frozen
class Edit:
    """What `fix` did to a file. `settled` are the findings that need no further edit by hand."""

    diff: str
    archived: bool
    settled: Sequence[Found]


def is_certain(found: Found) -> bool:
    """Whether a statement can be removed without asking: all that it speaks of is proved gone."""
    if found.doubted or not found.broken or not all(each.gone_for_good for each in found.broken):
        return False
    site = found.broken[0].site
    gone = {each.site.reference.span: each.lost.thing.kind for each in found.broken}
    alone = not found.place.statement.block.holds_more
    return alone and mending.says_only(site.excerpt, site.part, gone)


def fix(file: MemoryFile, stale: Sequence[Found], agreed: Sequence[Found], git: Git | None) -> Edit:
    """Rewrite what was renamed, and archive statements that are certainly stale or `agreed` to.

    The archive is on disk first, and the file is replaced in one step, so no failure loses text.
    """
    if not file.prose:
        return Edit("", False, ())
    moved = [each for each in stale if each in agreed or is_certain(each)]
    kept = [each for each in stale if each not in moved]
    renames, rewritten = {}, []
    for broken in (broken for each in kept for broken in each.broken):
        if new := mending.rewritten(broken.mention, broken.site.words, broken.lost, broken.now):
            renames[broken.site.reference.span] = new
            rewritten.append(broken)
    if not moved and not renames:
        return Edit("", False, ())
    fixed = markdown.without(file.source, [each.place.statement for each in moved], renames)
    try:
        _replace(file, fixed, "".join(_entry(each) for each in moved), git)
    except (OSError, UnicodeError) as error:
        raise HostError(f"Can't fix {file.name}, which is as it was: {error}.") from error
    mended = [x for x in kept if x.broken and all(_is_mended(b, rewritten) for b in x.broken)]
    return Edit(_diff(file, fixed), bool(moved), [*moved, *mended])


def _is_mended(broken: Broken, rewritten: Sequence[Broken]) -> bool:
    """Whether a reference was rewritten, or else the folder that it is drawn or run under."""
    near = [each for each in rewritten if each.site.excerpt is broken.site.excerpt]
    reference = broken.site.reference
    is_under = reference.setting is Setting.DRAWING or bool(reference.folder)
    return broken in near or (
        is_under and any(mending.follows(broken.lost, broken.now, x.lost, x.now) for x in near)
    )


def _replace(file: MemoryFile, fixed: str, entries: str, git: Git | None) -> None:
    with tempfile.TemporaryDirectory(dir=file.path.parent, prefix=".stilltrue-") as folder:
        draft = Path(folder, file.path.name)
        _write(draft, "wb", fixed.encode(file.codec))
        shutil.copymode(file.path, draft)
        if file.path.read_bytes() != file.source.encode(file.codec):
            raise HostError(f"{file.name} changed during the check, so it was left alone.")
        if entries:
            archive = file.path.with_name(file.path.name + ARCHIVE_SUFFIX)
            if archive.is_symlink() or (archive.is_file() and archive.stat().st_nlink > 1):
                raise OSError(f"{archive.name} is a link, and may lead anywhere")
            if git and file.label:
                _ignore_alike(git, file.label)
            archive.touch(mode=draft.stat().st_mode & 0o666)
            _write(archive, "ab", entries.encode())
        draft.replace(file.path)


def _ignore_alike(git: Git, label: str) -> None:
    """If git ignores a file, have it ignore the archive too, to keep its text out of commits."""
    archive = label + ARCHIVE_SUFFIX
    if git.ignored([label, archive]) == [label] and not git.text("ls-files", "--", label):
        rules = git.private("info/exclude")
        rules.parent.mkdir(exist_ok=True)
        pattern = "".join(f"\\{x}" if x in "\\*?[" else x for x in archive)
        _write(rules, "ab", os.fsencode(f"\n/{pattern}\n"))
        if not git.ignored([archive]):
            raise OSError(f"git ignores it, but a rule keeps it from ignoring {archive}")


def _entry(found: Found) -> str:
    (file, statement), memory = found.place, found.finding.memory
    block = statement.block
    span = (
        block.lines
        if block.sentences == (statement.span,) and statement.asserts
        else statement.span
    )
    place = ", under ".join(filter(None, [f"Line {statement.line}", ": ".join(statement.context)]))
    why = "; ".join(map(str, found.finding.references))
    if not why and memory and (seen := memory.closed_by):
        why = f"{memory.status} by {seen.source} of {seen.at:%Y-%m-%d}: {seen.text}"
    text = file.source[slice(*span)]
    return f"{place}, {one_line(why)}\n{text}" + ("\n" if text.endswith("\n") else "\n\n")


def _diff(file: MemoryFile, fixed: str) -> str:
    old, new = (list(io.StringIO(each, newline="")) for each in (file.source, fixed))
    lines = difflib.unified_diff(old, new, file.name, file.name, n=0)
    return "".join(line if line.endswith(("\n", "\r")) else f"{line}\n" for line in lines)


def _write(path: Path, mode: str, data: bytes) -> None:
    with open(path, mode) as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
