"""How mise finds a task: in any of its configuration files, or as a script in a task folder."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from stilltrue.instructions.repository.checkout import Checkout, joined
from stilltrue.instructions.repository.formats import listed
from stilltrue.instructions.rules.targets import DEFINED, Answer, Lookup, may_define

CONFIG = re.compile(
    r"(?:^|/)(?:\.?(?:mise|rtx)(?:\.[\w-]+)*|\.?mise/(?:config(?:\.[\w-]+)*|conf\.d/[^/]+))\.toml$"
)
"""The path of a configuration file, for any environment."""

_HOMES = (".config/mise", ".mise", "mise")
_CONFIG_FOLDERS = ("", ".config", *_HOMES, *(f"{home}/conf.d" for home in _HOMES))
_TASK_FOLDERS = ("mise-tasks", ".mise-tasks", *(f"{home}/tasks" for home in _HOMES))
_HEADER = re.compile(r"^(?:#|//|::)\s*\[?(?:MISE|mise)\]?\s(.*)", re.MULTILINE)


def answers(files: Checkout, folder: str, asked: Lookup) -> Iterator[Answer]:
    """Look for a task in a folder's mise files. Those of every environment count."""
    name, sources = asked.call.name, [joined(folder, each) for each in _TASK_FOLDERS]
    paths = (x for each in _CONFIG_FOLDERS for x in files.glob(joined(folder, each, "*.toml")))
    for path in filter(CONFIG.search, paths):
        config = files.data(path)
        yield from _in_table(config.get("tasks", {}), path, name)
        for include in listed(config.get("task_config", {}).get("includes")):
            source = joined(folder, include)
            found = files.glob(source)
            sources += found
            if not found and (re.search(r"\{[{%]|::|\$", include) or files.may_come(source)):
                yield may_define(f"a file that {path} includes")
    for source in filter(files.has, sources):
        if not files.names_in(source) and files.may_come(source):
            yield may_define(source)
        for path in files.beneath(source) if files.names_in(source) else [source]:
            if path.endswith(".toml"):
                yield from _in_table(files.data(path), path, name)
            else:
                yield from _in_script(files, path, source, name)


def _in_table(tasks: dict[str, Any], path: str, name: str) -> Iterator[Answer]:
    for key, task in tasks.items():
        settings = task if isinstance(task, dict) else {}
        names = [key, *listed(settings.get("alias")), *listed(settings.get("aliases"))]
        if name in names or name == posixpath.splitext(key)[0]:
            yield DEFINED
        elif any("{{" in each for each in names):
            yield may_define(path)


def _in_script(files: Checkout, path: str, source: str, name: str) -> Iterator[Answer]:
    """Whether the script at `path`, in the task folder `source`, is the task `name`.

    `db/seed.sh` is the task `db:seed` or `db:seed.sh`, and a `#MISE` header may give it aliases.
    """
    full = path.removeprefix(f"{source}/").replace("/", ":")
    if name in (x.removesuffix(":_default") for x in (full, posixpath.splitext(full)[0])):
        yield DEFINED
    header = " ".join(_HEADER.findall(files.text(path) or ""))
    for aliases in re.findall(r"\balias(?:es)?\s*=\s*(\[[^\]]*\]|\S+)", header):
        if name in re.findall(r"[\w:.-]+", aliases):
            yield DEFINED
