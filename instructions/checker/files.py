"""Finds and reads a repository's instruction files, with all that they import."""

import codecs
import os
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from attrs import frozen

from stilltrue.adapters.files import markdown
from stilltrue.adapters.files.blocks import Form
from stilltrue.adapters.files.text import MIB, decode, read_bytes
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.values import Span
from stilltrue.instructions.references import Excerpt, imports
from stilltrue.instructions.repository.git import Git
from stilltrue.instructions.rules.instruction_files import SETTINGS, home_of, is_instruction_file
from stilltrue.instructions.rules.sites import Page

MAX_BYTES = MIB
MAX_FILES = 2_000
IMPORT_DEPTH = 4


@frozen(eq=False)
class MemoryFile:
    """An instruction file as it was read.

    `name` is its path as shown to the user, `path` is its real path with links resolved, and
    `label` is its path from the repository's root, or `None` if it is outside.
    """

    name: str
    path: Path
    label: str | None
    source: str
    codec: str
    statements: Mapping[Span, markdown.Statement]
    page: Page


def repository_of(names: Sequence[str]) -> Git | None:
    """The one repository that holds these paths. If none does, that of the current folder."""
    homes = filter(None, (Git.around(Path(os.path.realpath(name))) for name in names))
    roots = {home.root: home for home in homes}
    if len(roots) > 1:
        raise InvalidInput("These files are in different repositories: check each apart.")
    return next(iter(roots.values()), None) or Git.around(Path.cwd())


def read_files(names: Sequence[str], git: Git | None, encoding: str | None) -> list[MemoryFile]:
    """These files, and the instruction files of these folders. Each is read once."""
    todo = [(each, None, 0) for name in names for each in _files_in(name, git)]
    return list(_with_imports(todo, git, encoding))


def _with_imports(
    given: Sequence[tuple[str, str | None, int]], git: Git | None, encoding: str | None
) -> Iterator[MemoryFile]:
    """Read the files `given`, and the Markdown files that they import with `@path`.

    Each is given as (name, home, depth of import). A file's home is the folder that its
    instructions are about. An imported file takes its importer's, unless it is an instruction file
    itself.
    """
    todo, seen = list(given), set[Path]()
    for name, home, depth in todo:
        path = Path(os.path.realpath(name))
        if path in seen:
            continue
        seen.add(path)
        if len(seen) > MAX_FILES:
            raise InvalidInput(f"There are over {MAX_FILES:,} files to check: name fewer.")
        file = _read(name, path, git, home, encoding)
        yield file
        if depth >= IMPORT_DEPTH:
            continue
        prose = (x for x in file.statements.values() if x.block.form is Form.PARAGRAPH)
        for target in (each for x in prose for each in imports(x.text)):
            found = Path(os.path.realpath(path.parent / target))
            within = git.root if git and file.label else path.parent
            if (
                found.suffix in markdown.SUFFIXES
                and found.is_relative_to(within)
                and found.is_file()
            ):
                todo.append((_shown(found), file.page.home, depth + 1))


def _files_in(name: str, git: Git | None) -> list[str]:
    """The files that a name stands for: itself, or a folder's instruction files.

    A subfolder that has none, or a folder outside the repository, gives all its Markdown.
    """
    folder = Path(os.path.realpath(name))
    if not folder.is_dir():
        return [name]
    label = git.name_of(folder) if git else None
    if git and label is not None:
        listed = [x for x in _listed(git) if f"/{x}".startswith(f"/{label}/".replace("//", "/"))]
        found, within = [git.root / x for x in listed if is_instruction_file(x)], git.root
        if not found and label:
            found = [git.root / x for x in listed if x.endswith(markdown.SUFFIXES)]
    else:
        found, within = sorted(x for x in folder.iterdir() if x.suffix in markdown.SUFFIXES), folder
    real = dict.fromkeys(Path(os.path.realpath(each)) for each in found)
    return [_shown(each) for each in real if each.is_relative_to(within) and each.is_file()]


def _listed(git: Git) -> list[str]:
    """The repository's files, the shallowest first.

    Ignored files count, since a person's own instructions are usually ignored. Of the ignored
    folders, only those of agents' settings are searched.
    """
    found = {*git.fields("ls-files", "-z"), *git.status}
    for folder in [x for x in found if x.endswith("/") and set(SETTINGS) & set(x.split("/"))]:
        patterns = ["*.md", "rules/**/*.md*"]
        if "/rules/" in folder:
            patterns.append("**/*.md*")
        for pattern in patterns:
            found.update(str(git.name_of(x)) for x in (git.root / folder).glob(pattern))
    return sorted(found, key=lambda path: (path.count("/"), path))


def _shown(path: Path) -> str:
    """A path as it is shown: relative if it is in the current repository or folder, else whole."""
    near = Git.around(Path.cwd())
    inside = path.is_relative_to(near.root if near else Path.cwd())
    return Path(os.path.relpath(path)).as_posix() if inside else str(path)


def _read(
    name: str, path: Path, git: Git | None, home: str | None, encoding: str | None
) -> MemoryFile:
    """Read and parse one file. Its byte-order mark stays in `source`, so that a fix keeps it."""
    data = read_bytes("./-" if name == "-" else name, MAX_BYTES)
    text, codec = decode(data, name, encoding)
    has_mark = data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    source = f"\ufeff{text}" if has_mark else text
    found = markdown.everything(source, name)
    excerpts = []
    for block, run in groupby(found, lambda each: each.block):
        statements = list(run)
        parts = tuple(each.span for each in statements)
        excerpts.append(Excerpt(source, block.form, parts, statements[0].context, block.language))
    label = git.name_of(path) if git else None
    if home is None or is_instruction_file(label or ""):
        home = home_of(label or "")
    page = Page(home, posixpath.dirname(label or ""), excerpts)
    return MemoryFile(name, path, label, source, codec, {x.span: x for x in found}, page)
