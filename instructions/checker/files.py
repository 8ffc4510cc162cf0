"""Finds and reads a repository's instruction files, with all that they import."""

import codecs
import os
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

from attrs import evolve, frozen

from stilltrue.adapters.files import markdown
from stilltrue.adapters.files.text import MIB, decode, read_bytes
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.values import Span
from stilltrue.instructions.references import Excerpt, imports
from stilltrue.instructions.repository.git import Git
from stilltrue.instructions.rules.instruction_files import (
    DOCUMENTS,
    SETTINGS,
    home_of,
    imports_from_beside,
    is_changelog,
    is_instruction_file,
    is_procedure,
    is_prose,
)
from stilltrue.instructions.rules.sites import Page

MAX_BYTES = MIB
MAX_FILES = 2_000
IMPORT_DEPTH = 4

_IN_SETTINGS = re.compile(rf"(?:^|/)(?:{'|'.join(map(re.escape, SETTINGS))})(?:/|$)")


@frozen(eq=False)
class MemoryFile:
    """An instruction file as it was read.

    `name` is its path as shown to the user, `path` is its real path with links resolved, and
    `label` is its path from the repository's root, or `None` if it is outside. An imported file
    that is not `prose`, such as `package.json`, is read as code and never edited.
    """

    name: str
    path: Path
    label: str | None
    source: str
    codec: str
    statements: Mapping[Span, markdown.Statement]
    page: Page
    prose: bool = True


class _Wanted(NamedTuple):
    """A file to read. An agent finds it at the path `loaded_as`, or through `depth` imports."""

    name: str
    loaded_as: str | None = None
    importer: MemoryFile | None = None
    depth: int = 0


def repository_of(names: Sequence[str]) -> Git | None:
    """The one repository that holds these paths. If none does, that of the current folder."""
    homes = filter(None, (Git.around(Path(os.path.realpath(name))) for name in names))
    roots = {home.root: home for home in homes}
    if len(roots) > 1:
        raise InvalidInput("These files are in different repositories: check each apart.")
    return next(iter(roots.values()), None) or Git.around(Path.cwd())


def read_files(names: Sequence[str], git: Git | None, encoding: str | None) -> list[MemoryFile]:
    """These files, and the instruction files of these folders, with their imports, each once."""
    found: dict[Path, MemoryFile] = {}
    todo = [each for name in names for each in _files_in(name, git)]
    for wanted in todo:
        path = Path(os.path.realpath(wanted.name))
        if path in found or not (file := _read(wanted, path, git, encoding)):
            continue
        found[path] = file
        if len(found) > MAX_FILES:
            raise InvalidInput(f"There are over {MAX_FILES:,} files to check: name fewer.")
        if wanted.depth < IMPORT_DEPTH:
            todo += (_Wanted(_shown(x), None, file, wanted.depth + 1) for x in _imported(file, git))
    return list(found.values())


def _imported(file: MemoryFile, git: Git | None) -> Iterator[Path]:
    """The files that one imports with `@path`, if they are in its repository or its folder."""
    within = git.root if git and file.label else file.path.parent
    folders = [file.path.parent]
    if git and file.label and not file.page.imports_from_beside:
        folders.append(git.root / file.page.home)
    for target in (x for excerpt in file.page.excerpts for x in imports(excerpt)):
        paths = (Path(os.path.realpath(folder / target)) for folder in folders)
        for path in islice((x for x in paths if x.is_relative_to(within) and os.path.isfile(x)), 1):
            # What a skill or a command mentions is mostly the code that it is to work on.
            is_read = not file.page.procedure or path.name.endswith(DOCUMENTS)
            if is_read and not is_changelog(path.name):
                yield path


def _files_in(name: str, git: Git | None) -> list[_Wanted]:
    """The files that a name stands for: itself, or a folder's instruction files.

    A subfolder that has none, or a folder outside the repository, gives all its Markdown.
    """
    folder = Path(os.path.realpath(name))
    if not folder.is_dir():
        return [_Wanted(name)]
    label = git.name_of(folder) if git else None
    if git and label is not None:
        listed = [x for x in _listed(git) if f"/{x}".startswith(f"/{label}/".replace("//", "/"))]
        found, within = [git.root / x for x in listed if is_instruction_file(x)], git.root
        if not found and label:
            found = [git.root / x for x in listed if x.endswith(markdown.SUFFIXES)]
    else:
        found, within = sorted(x for x in folder.iterdir() if x.suffix in markdown.SUFFIXES), folder
    real: dict[Path, Path] = {}
    for each in found:
        real.setdefault(Path(os.path.realpath(each)), each)
    return [
        _Wanted(_shown(path), git.name_of(link) if git else None)
        for path, link in real.items()
        if path.is_relative_to(within) and path.is_file()
    ]


def _listed(git: Git) -> list[str]:
    """The repository's files, the shallowest first.

    Ignored files count, since a person's own instructions are usually ignored. Of the ignored
    folders, only those of agents' settings are searched, and so are the links there, by which
    several agents share one folder of skills.
    """
    found = {*git.fields("ls-files", "-z"), *git.status}
    for entry in [x for x in found if _IN_SETTINGS.search(x) and not x.endswith(".md")]:
        if entry.endswith("/") or os.path.islink(git.root / entry):
            found.update(_beneath(git, entry.rstrip("/")))
    return sorted(found, key=lambda path: (path.count("/"), path))


def _beneath(git: Git, folder: str, above: frozenset[Path] = frozenset()) -> Iterator[str]:
    """The files in a folder of an agent's settings, through any links within the repository."""
    real = Path(os.path.realpath(git.root / folder))
    if real in above or not real.is_relative_to(git.root) or git.root.is_relative_to(real):
        return
    _, folders, files = next(os.walk(real), ("", [], []))
    yield from (f"{folder}/{name}" for name in files)
    for inner in (f"{folder}/{name}" for name in folders):
        if is_instruction_file(f"{inner}/a.md") or is_instruction_file(f"{inner}/a.mdc"):
            yield from _beneath(git, inner, above | {real})


def _shown(path: Path) -> str:
    """A path as it is shown: relative if it is in the current repository or folder, else whole."""
    near = Git.around(Path.cwd())
    inside = path.is_relative_to(near.root if near else Path.cwd())
    return Path(os.path.relpath(path)).as_posix() if inside else str(path)


def _read(wanted: _Wanted, path: Path, git: Git | None, encoding: str | None) -> MemoryFile | None:
    """Read and parse one file. Its byte-order mark stays in `source`, so that a fix keeps it.

    `None` for an import that is an image or a mass of data.
    """
    name, importer = wanted.name, wanted.importer
    try:
        data = read_bytes("./-" if name == "-" else name, MAX_BYTES)
        text, codec = decode(data, name, encoding)
    except InvalidInput:
        if importer and not name.endswith(markdown.SUFFIXES):
            return None
        raise
    has_mark = data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    source = f"\ufeff{text}" if has_mark else text
    prose = not importer or is_prose(path.as_posix(), text)
    found = (
        markdown.everything(source, name)
        if prose
        else markdown.as_code(source, path.suffix[1:] or path.name)
    )
    excerpts = []
    for block, run in groupby(found, lambda each: each.block):
        statements = list(run)
        parts = tuple(each.span for each in statements)
        excerpts.append(Excerpt(source, block.form, parts, statements[0].context, block.language))
    label = git.name_of(path) if git else None
    page = _page(wanted, path, label, excerpts)
    return MemoryFile(name, path, label, source, codec, {x.span: x for x in found}, page, prose)


def _page(wanted: _Wanted, path: Path, label: str | None, excerpts: Sequence[Excerpt]) -> Page:
    """A file as the rules see it. An import is read as its importer is, and about its folder."""
    own = label if label and is_instruction_file(label) else wanted.loaded_as or label or ""
    page = Page(
        home_of(own),
        posixpath.dirname(label or ""),
        excerpts,
        procedure=is_procedure(own),
        imports_from_beside=imports_from_beside(own),
        loaded={x for each in excerpts for x in imports(each) if os.path.exists(path.parent / x)},
    )
    if wanted.importer and not is_instruction_file(own):
        above = wanted.importer.page
        return evolve(
            page,
            home=above.home,
            procedure=above.procedure,
            imports_from_beside=above.imports_from_beside,
            cited=above.procedure,
        )
    return page
