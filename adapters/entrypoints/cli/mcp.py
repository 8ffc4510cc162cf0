"""The `mcp` command."""

import signal
from typing import Annotated

import typer

from stilltrue.adapters.entrypoints.cli import common as c
from stilltrue.adapters.entrypoints.cli.inputs import flag
from stilltrue.adapters.readers.variables import INSIDE_READER, text_setting


def mcp(
    allow_decisions: Annotated[
        bool,
        flag("--allow-decisions", "Let the agent keep, retire, restore, freeze, pin and forget."),
    ] = False,
    allow_erase: Annotated[bool, flag("--allow-erase", "Let the agent destroy text.")] = False,
    keep_remarks: c.KeepRemarks = None,
    db: c.Db = c.DB,
    namespace: c.Namespace = c.NAMESPACE,
    judge: c.JudgeName = None,
    reader: c.ReaderName = None,
    # Accepted like everywhere, but ignored: MCP is always JSON.
    _: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Serve the store to an agent, over MCP on standard input and output.

    Example: stilltrue mcp --db ~/memory.db
    """
    with c.needs_extra("mcp"):
        from stilltrue.adapters.entrypoints.mcp import build, idle
    # The SDK would wait for its read of standard input to end. Writes are atomic, so just stop.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if text_setting(INSIDE_READER):
        idle(c.installed_version()).run()
        return
    chosen = c.choice(judge, reader)
    with c.open_store(db, namespace, chosen, create=True, keep_remarks=keep_remarks) as store:
        build(
            store,
            version=c.installed_version(),
            remote_model=chosen != c.ALL_LOCAL,
            allow_decisions=allow_decisions,
            allow_erase=allow_erase,
        ).run()
