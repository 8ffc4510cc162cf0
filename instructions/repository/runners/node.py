"""How npm, pnpm, Yarn and Bun find a name: as a script, as a default, or as a program."""

import posixpath
from collections.abc import Iterator
from typing import Any

from stilltrue.instructions.repository.checkout import Checkout, joined
from stilltrue.instructions.repository.runners import node_programs
from stilltrue.instructions.rules.targets import DEFINED, Answer, Lookup, is_chore, may_define

_MANIFESTS = ("package.json", "package.yaml", "package.json5")
_BUN_SUFFIXES = ("ts", "tsx", "js", "jsx", "mjs", "cjs", "mts", "cts")


def answers(files: Checkout, folder: str, asked: Lookup) -> Iterator[Answer]:
    """Look for a name among a folder's package scripts, and then among installed programs.

    npm and Turborepo run only scripts, but the other runners fall back on a dependency's program.
    """
    program, name = asked.call.program, asked.call.name
    if program == "bun":
        stems = joined(folder, name), joined(folder, name, "index")
        if any(files.has(f"{stem}.{suffix}") for stem in stems for suffix in _BUN_SUFFIXES):
            yield DEFINED
    for path in filter(files.has, (joined(folder, each) for each in _MANIFESTS)):
        package = files.data(path)
        if asked.call.verb != "exec" and _has_script(files, folder, package, name):
            yield DEFINED
        if program == "yarn":
            yield from _in_yarn(files, folder, package, asked)
        if program in ("pnpm", "yarn", "bun", "nr"):
            yield from node_programs.answers(files, folder, package, asked)


def _has_script(files: Checkout, folder: str, package: dict[str, Any], name: str) -> bool:
    """Whether a package has a script, or gets it by default, as `start` if it has `server.js`."""
    if name in (package.get("scripts") or {}) or name == "env":
        return True
    if name == "restart":
        return _has_script(files, folder, package, "start")
    implied_by = {"start": "server.js", "install": "binding.gyp"}.get(name)
    return implied_by is not None and files.has(joined(folder, implied_by))


def _in_yarn(
    files: Checkout, folder: str, package: dict[str, Any], asked: Lookup
) -> Iterator[Answer]:
    """Look where only Yarn 2 and later do: in plugins, and in other workspaces for `a:b` names."""
    name, settings = asked.call.name, joined(folder, ".yarnrc.yml")
    manager = package.get("packageManager", "")
    is_modern = files.has(settings) or (manager.startswith("yarn@") and manager[5:7] != "1.")
    if is_modern and ":" in name and package.get("workspaces"):
        manifests = (x for x in sorted(files.tracked) if posixpath.basename(x) == "package.json")
        naming = (x for x in manifests if name in (files.text(x) or ""))
        if any(name in (files.data(x).get("scripts") or {}) for x in naming):
            yield DEFINED
    if not asked.call.verb and files.data(settings).get("plugins") and not is_chore(name):
        yield may_define(f"a plugin in {settings}")
