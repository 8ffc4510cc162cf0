"""Whether a package's dependencies have a program, as their manifests or a lock file list it."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from stilltrue.instructions.repository.checkout import Checkout, Unreadable, joined
from stilltrue.instructions.rules.targets import DEFINED, Answer, Lookup, as_program

_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
# In the lock files of pnpm and Yarn: a package's name, and the lines indented below it.
_PNPM_ENTRY = re.compile(r"^  '?/?(@?[^@\s']+)@.*\n((?:    .*\n)*)", re.MULTILINE)
_YARN_ENTRY = re.compile(r'^"(@?[^@\s"]+)@.*\n((?:  .*\n)*)', re.MULTILINE)
_YARN_PROGRAMS = re.compile(r"^  bin:\n((?:    .*\n)*)", re.MULTILINE)
_BUN_ENTRY = re.compile(r'^    "[^"]+": \["(@?[^@"]+)@(.*)', re.MULTILINE)
_BUN_PROGRAMS = re.compile(r'"bin": (\{[^}]*\}|")')

Programs = dict[str, set[str] | None]
"""Each package's programs, or `None` if it has some whose names are not given."""


def answers(
    files: Checkout, folder: str, package: dict[str, Any], asked: Lookup
) -> Iterator[Answer]:
    """Look for a program of this name among those of a package's dependencies.

    One that is only an indirect dependency's, or is left from an old install, gives just a doubt.
    """
    name, unread = asked.call.name, []
    locked = files.remembered(_locked, folder)
    for dependency in (each for section in _SECTIONS for each in package.get(section) or {}):
        programs = _installed(files, folder, dependency)
        if programs is None:
            programs = locked.get(dependency)
        if programs is None:
            programs = files.remembered(_own_packages, "").get(dependency)
        if programs is None:
            unread.append(dependency)
        elif name in programs:
            yield DEFINED
    if name in _programs(package.get("name", ""), package):
        yield Answer(doubt="the package has a program of that name")
    if files.has(installed := joined(folder, "node_modules/.bin", name)):
        yield Answer(doubt=f"{installed} is installed")
    for dependency, programs in locked.items():
        if name in ({dependency} if programs is None else programs):
            yield Answer(doubt=f"the locked package {dependency} may provide it")
    yield as_program(asked, unread)


def _programs(name: str, package: dict[str, Any]) -> set[str]:
    """A package's programs. If `bin` is just one path, the program has the package's name."""
    programs = package.get("bin") or {}
    return {posixpath.basename(name)} if isinstance(programs, str) else set(programs)


def _installed(files: Checkout, folder: str, dependency: str) -> set[str] | None:
    for home in _upward(folder):
        with suppress(Unreadable):
            if package := files.data(joined(home, "node_modules", dependency, "package.json")):
                if "bin" in package.get("directories", {}):  # Its programs are not listed.
                    return None
                return _programs(dependency, package)
    return None


def _own_packages(files: Checkout, folder: str) -> Programs:
    found: Programs = {}
    for path in sorted(files.tracked):
        if path.startswith(folder) and posixpath.basename(path) == "package.json":
            with suppress(Unreadable):
                if name := files.data(path).get("name"):
                    found[name] = _programs(name, files.data(path))
    return found


def _locked(files: Checkout, folder: str) -> Programs:
    """The programs of each package in the nearest lock files, over all its locked versions."""
    found: Programs = {}
    with suppress(Unreadable):
        for name, programs in _entries(files, folder):
            before = found.get(name, set())
            found[name] = None if before is None or programs is None else before | programs
    return found if found or not folder else files.remembered(_locked, posixpath.dirname(folder))


def _entries(files: Checkout, folder: str) -> Iterator[tuple[str, set[str] | None]]:
    """Each package in a folder's lock files, with its programs. Yarn 1 lists no programs.

    Most are searched as text, since a large lock file takes seconds to parse.
    """
    npm = files.data(joined(folder, "package-lock.json"))
    for path, package in npm.get("packages", {}).items():
        if "node_modules/" in path and not package.get("link"):
            name = path.rpartition("node_modules/")[2]
            yield name, _programs(name, package)
    for name, lines in _PNPM_ENTRY.findall(files.text(joined(folder, "pnpm-lock.yaml")) or ""):
        yield name, None if "hasBin: true" in lines else set()
    yarn = files.text(joined(folder, "yarn.lock")) or ""
    for name, lines in _YARN_ENTRY.findall(yarn) if "\n__metadata:" in yarn else ():
        listed = "".join(_YARN_PROGRAMS.findall(lines))
        yield name, set(re.findall(r'^    "?([^\s":]+)', listed, re.MULTILINE))
    for name, rest in _BUN_ENTRY.findall(files.text(joined(folder, "bun.lock")) or ""):
        if rest.startswith("workspace:"):
            continue
        listed = "".join(_BUN_PROGRAMS.findall(rest))
        if listed == '"':  # "bin" is one path, so the program has the package's name.
            yield name, {posixpath.basename(name)}
        else:
            yield name, set(re.findall(r'"([^"]+)":', listed))


def _upward(folder: str) -> Iterator[str]:
    yield folder
    if folder:
        yield from _upward(posixpath.dirname(folder))
