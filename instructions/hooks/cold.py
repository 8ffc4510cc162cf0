"""Answers one hook without models, when the keeper (the process that holds them) doesn't.

The hook's socket is standard input. Afterwards the keeper is started, if it isn't running.
"""

import socket
import time

from stilltrue.instructions.hooks import hearing
from stilltrue.instructions.hooks.answer import Hook, answer, read_call
from stilltrue.instructions.hooks.hearing import open_store
from stilltrue.instructions.hooks.keeper import running
from stilltrue.instructions.hooks.relay import launch

RECORD_SECONDS = 1
"""How long to wait after a hook for the agent to write the prompt to its transcript."""

if __name__ == "__main__":
    with socket.socket(fileno=0) as line:
        hook = Hook.of(read_call(line), warm=False)
        answer(line, hook, open_store)
    with hook.folder.noting_errors():
        stores = hook.folder.path.parent
        if not (hook.folder.warnings_only.exists() or running(stores)):
            launch("keeper", str(stores))
        # Settle the waiting prompts here, since the keeper may have to download its models first.
        if hook.folder.files(hearing.SORT):
            time.sleep(RECORD_SECONDS)
            hearing.settle(hook.folder, open_store)
