"""How Poe the Poet finds a task: in its configuration, in a group, or in an included file."""

import posixpath
from collections.abc import Iterator

from stilltrue.instructions.repository.checkout import Checkout, joined
from stilltrue.instructions.repository.formats import listed
from stilltrue.instructions.rules.targets import DEFINED, Answer, may_define

_CONFIGS = ("pyproject.toml", "poe_tasks.toml", "poe_tasks.yaml", "poe_tasks.json")


def answers(files: Checkout, folder: str, name: str) -> Iterator[Answer]:
    """Look for a task in Poe's configuration. An `include_script` can't be read, so is a doubt."""
    seen: set[str] = set()
    for config in _CONFIGS:
        yield from _in_file(files, joined(folder, config), name, seen)


def _in_file(files: Checkout, path: str, name: str, seen: set[str]) -> Iterator[Answer]:
    if path in seen:
        return
    seen.add(path)
    data = files.data(path)
    config = data.get("tool", {}).get("poe") or data.get("tool.poe") or data
    if any(name in each.get("tasks", {}) for each in (config, *config.get("groups", {}).values())):
        yield DEFINED
    if config.get("include_script") or "<<" in (*config, *config.get("tasks", {})):
        yield may_define(path)
    for include in listed(config.get("include")):
        source = include["path"] if isinstance(include, dict) else include
        place = joined(posixpath.dirname(path), source)
        if files.has(place):
            yield from _in_file(files, place, name, seen)
        elif "$" in source or files.may_come(place):
            yield may_define(f"a file that {path} includes")
