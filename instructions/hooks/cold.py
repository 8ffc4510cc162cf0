"""Answers one hook, whose socket is standard input, with no model. Then it starts the keeper."""

import socket
import time

from stilltrue.instructions.hooks import hearing
from stilltrue.instructions.hooks.answer import Hook, answer, read_call
from stilltrue.instructions.hooks.hearing import open_store
from stilltrue.instructions.hooks.keeper import running
from stilltrue.instructions.hooks.relay import launch

RECORD_SECONDS = 1
"""How long after its hooks an agent has usually recorded a prompt."""

if __name__ == "__main__":
    with socket.socket(fileno=0) as line:
        hook = Hook.of(read_call(line), warm=False)
        answer(line, hook, open_store)
    with hook.folder.noting_errors():
        if not running(stores := hook.folder.path.parent):
            launch("keeper", str(stores))
        if hook.folder.files(hearing.SORT):  # The keeper may have its models to download first.
            time.sleep(RECORD_SECONDS)
            hearing.settle(hook.folder, open_store)
