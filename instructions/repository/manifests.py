"""What a manifest declares: its targets, its dependencies with their versions, and its own name."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from stilltrue.instructions.references.terms import Kind, Thing, package
from stilltrue.instructions.repository.formats import MALFORMED, parsed
from stilltrue.instructions.repository.runners import just, makefile, mise, rake, task

LOCK_FILES = {
    "npm": ("package-lock.json", "npm-shrinkwrap.json"),
    "pnpm": ("pnpm-lock.yaml",),
    "yarn": ("yarn.lock",),
    "bun": ("bun.lock", "bun.lockb"),
    "uv": ("uv.lock",),
    "poetry": ("poetry.lock",),
    "pdm": ("pdm.lock",),
    "pipenv": ("Pipfile.lock",),
}

Declared = Iterator[tuple[Thing, str]]
Reader = Callable[[str, str], Declared]

_REQUIREMENT = re.compile(r"\s*([A-Za-z][\w.-]*)(?:\[[^\]]*\])?\s*([<>=~!(][^;#]*)?(?:$|[;#@])")
_DEPENDENCY_TABLE = re.compile(r"ependencies$|^engines$|^require|^catalog$")
_NAMES = re.compile(r"[\w-]+"), re.compile(r"[\w@][\w@/.-]*\w")
_PYTHON = ("pyproject.toml", "Pipfile", "hatch.toml", "poe_tasks.toml")


def declared(path: str, data: bytes) -> dict[Thing, str] | None:
    """What a manifest declares: each dependency with its version, each target with its command.

    `None` if the file is malformed.
    """
    reader, name = reader_of(path), posixpath.basename(path)
    assert reader
    found: dict[Thing, str] = {}
    try:
        for thing, value in reader(data.decode("utf-8-sig", "replace"), name) if data else ():
            found[thing] = " ".join(dict.fromkeys(filter(None, [found.get(thing), value])))
    except MALFORMED:
        return None
    return found


def has_name(text: str, dependency: str) -> bool:
    """Whether a manifest's text has a dependency's name, in any spelling and under any key.

    `tool.pytest` has the name `pytest`, but `pytest-cov` is another package's name.
    """
    words = {word for pattern in _NAMES for word in pattern.findall(text)}
    whole = re.search(rf"(?<![\w-]){re.escape(dependency)}(?![\w-])", text, re.IGNORECASE)
    return bool(whole) or any(package(word) == dependency for word in words)


def reader_of(path: str) -> Reader | None:
    """The function that parses this file, or `None` if the file is not a manifest."""
    if path.endswith(".toml") and mise.CONFIG.search(path):
        return _toml
    return _reader(posixpath.basename(path))


@cache
def _reader(name: str) -> Reader | None:
    return next((reader for pattern, reader in _READERS if pattern.fullmatch(name)), None)


def _needs(name: str, version: object = "") -> tuple[Thing, str]:
    version = version.get("version", "") if isinstance(version, dict) else version
    text = version.strip() if isinstance(version, str) else ""
    return Thing(Kind.DEPENDENCY, package(name)), text


def _runs(runner: str, name: str, command: object = "") -> tuple[Thing, str]:
    return Thing(Kind.TARGET, name, runner), str(command or "").strip()


def _json(text: str, name: str) -> Declared:
    data = parsed(name, text)
    runner = {"package.json": "npm", "composer.json": "composer"}.get(name, "deno")
    for key, value in data.items():
        if key in ("scripts", "tasks"):
            yield from (_runs(runner, *each) for each in value.items())
        elif _DEPENDENCY_TABLE.search(key) and isinstance(value, dict):
            yield from (_needs(*each) for each in value.items())
        elif key == "packageManager":
            yield _needs(*value.partition("+")[0].split("@", 1))
        elif key == "name":
            yield _needs(value)


def _toml(text: str, name: str) -> Declared:
    data = parsed(name, text)
    runner = "python" if name in _PYTHON else "mise"
    if name == "tasks.toml":
        data = {"tasks": data}
    for keys, value in _tables(data, ()):
        key, above = keys[-1], "".join(keys[-2:-1])
        if above in ("scripts", "tasks"):
            yield _runs(runner, key, value)
            aliases = value.get("alias", []) if isinstance(value, dict) else []
            yield from (
                _runs(runner, x) for x in ([aliases] if isinstance(aliases, str) else aliases)
            )
        elif re.search("dependenc|^requires$", f"{key} {above}") and isinstance(value, list):
            yield from _requirements("\n".join(x for x in value if isinstance(x, str)), name)
        elif above.endswith(("dependencies", "packages")) or above in ("tools", "versions"):
            yield _needs(key, value)
        elif key in ("requires-python", "rust-version", "channel"):
            yield _needs("python" if "python" in key else "rust", value)
        elif key == "name" and above in ("project", "package", "poetry"):
            yield _needs(value)


def _tables(
    table: Mapping[str, Any], above: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, value in table.items():
        yield (*above, key), value
        if isinstance(value, dict):
            yield from _tables(value, (*above, key))


def _requirements(text: str, name: str) -> Declared:
    found = filter(None, map(_REQUIREMENT.match, text.splitlines()))
    return (_needs(each[1], each[2]) for each in found)


def _targets(family: str, read: Callable[[str], Iterable[tuple[str, str]]]) -> Reader:
    """A reader for a file that holds only a runner's targets."""
    return lambda text, _: (_runs(family, *each) for each in read(text))


def _pinned(text: str, name: str) -> Declared:
    yield _needs(name.removeprefix(".").removesuffix("-version").replace("nvmrc", "node"), text)


def _listed(pattern: str) -> Reader:
    """A reader for a file with a name and a version to a line."""
    return lambda text, _: (_needs(*each) for each in re.findall(pattern, text, re.MULTILINE))


def _go(text: str, name: str) -> Declared:
    listed = re.findall(r"^(?:require|\t)? ?(go|\S+/\S+) v?(\d\S*)(?!.*// indirect)", text, re.M)
    for module, version in listed:
        yield _needs(module, version)
        yield _needs(posixpath.basename(re.sub(r"/v\d+$", "", module)), version)


_READERS: list[tuple[re.Pattern[str], Reader]] = [
    (re.compile(pattern), reader)
    for pattern, reader in (
        (r"(?:package|composer)\.json|deno\.jsonc?", _json),
        (r"(?:pyproject|hatch|poe_tasks)\.toml|Pipfile", _toml),
        (r"(?:Cargo|tasks|rust-toolchain|libs\.versions)\.toml", _toml),
        (r"[\w-]*requirements[\w-]*\.(?:txt|in)", _requirements),
        (r"(?:GNU)?[Mm]akefile(?:\.\w+)?|.*\.(?:mk|make?)", _targets("make", makefile.targets)),
        (r"\.?[Jj]ustfile|.*\.just", _targets("just", just.targets)),
        (r"[Tt]askfile[\w.]*\.ya?ml", _targets("task", task.targets)),
        (r"Rakefile|.*\.rake", _targets("rake", rake.targets)),
        (r"\.(?:python|node|ruby|go|java)-version|\.nvmrc", _pinned),
        (r"go\.mod", _go),
        (r"\.tool-versions", _listed(r"^([\w-]+) +(\S+)")),
        (r"pnpm-workspace\.yaml", _listed(r"""^ +["']?([\w@/.-]+)["']?: ["']?([\^~]?\d[\w.]*)""")),
        (
            r"Gemfile[\w.]*(?<!\.lock)|.*\.gemspec",
            _listed(r"""^\s*(?:gem|\S+_dependency)[ (]+["']([\w-]+)["'](?:, *["']([^"']*))?"""),
        ),
        (r"pom\.xml", _listed(r"<artifactId>([\w.-]+)</artifactId>(?:\s*<version>([^<]*))?")),
        (r"build\.gradle(?:\.kts)?", _listed(r"""["'][\w.-]+\.[\w-]+:([\w.-]+):(\d[\w.]*)""")),
        (
            r".*\.(?:csproj|props)",
            _listed(r'<Package\w+ Include="([\w.-]+)"(?: Version="([^"]*))?'),
        ),
    )
]
