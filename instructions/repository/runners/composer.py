"""How Composer finds a script: by its name, an alias or an abbreviation, or through a plugin."""

import re
from collections.abc import Iterator

from stilltrue.instructions.repository.checkout import Checkout, joined
from stilltrue.instructions.rules.targets import DEFINED, Answer, Lookup, is_chore, may_define


def answers(files: Checkout, folder: str, asked: Lookup) -> Iterator[Answer]:
    """Look for a script in `composer.json`. After `composer run`, no abbreviation is accepted."""
    name, path = asked.call.name, joined(folder, "composer.json")
    config = files.data(path)
    scripts, extra = list(config.get("scripts") or {}), config.get("extra") or {}
    aliases = [x for some in (config.get("scripts-aliases") or {}).values() for x in some]
    if name in scripts or name in aliases:
        yield DEFINED
    if "merge-plugin" in extra or any("script" in key for key in extra):
        yield may_define(f"a plugin that {path} sets up")
    if asked.call.program and not asked.call.verb:
        start = re.compile("[^:]*:".join(map(re.escape, name.split(":"))), re.IGNORECASE)
        if len(longer := list(filter(start.match, scripts))) == 1:
            yield Answer(doubt=f"Composer may take it as short for {longer[0]}")
        plugins = (config.get("config") or {}).get("allow-plugins") or {}
        if (plugins is True or any(plugins.values())) and not is_chore(name):
            yield may_define(f"a plugin that {path} allows")
