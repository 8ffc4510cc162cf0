"""How Deno finds a task: in its own configuration, or among the scripts of a `package.json`."""

from collections.abc import Iterator

from stilltrue.instructions.repository.checkout import Checkout, joined
from stilltrue.instructions.rules.targets import DEFINED, Answer, Lookup


def answers(files: Checkout, folder: str, asked: Lookup) -> Iterator[Answer]:
    """Look for a task in Deno's configuration. For `deno run`, the import map counts too."""
    call = asked.call
    for name in filter(None, (call.manifest, "deno.json", "deno.jsonc", "package.json")):
        config = files.data(joined(folder, name))
        sections = ["tasks", "scripts", "imports"] if call.verb == "run" else ["tasks", "scripts"]
        if any(call.name in (config.get(section) or {}) for section in sections):
            yield DEFINED
