"""A process may fork with a store open, as gunicorn and multiprocessing do."""

import subprocess
import sys

import pytest

from tests.adapters.entrypoints.cli.running import ROOT
from tests.adapters.storage.support import open_store

pytestmark = pytest.mark.subprocess

_SCRIPT = """
import os, sys, threading
from tests.adapters.storage.support import open_store

db, own = sys.argv[1], sys.argv[2] == "own"
store, stop = open_store(db), threading.Event()
store.remember("Parent0 is here.")

def keep_reading():
    while not stop.is_set():
        store.memories()

(reader := threading.Thread(target=keep_reading)).start()
(ready, tell_ready), (closed, tell_closed) = os.pipe(), os.pipe()
for child in range(2):
    if os.fork() == 0:
        handle = open_store(db) if own else store
        handle.remember(f"Child{child}x0 is here.")
        os.write(tell_ready, b".")
        os.read(closed, 1)
        for number in range(1, 10):
            handle.remember(f"Child{child}x{number} is here.")
        os._exit(0)
os.read(ready, 1), os.read(ready, 1)
stop.set(), reader.join()
store.remember("Parent1 is here.")
store.close()
os.write(tell_closed, b"..")
sys.exit(os.wait()[1] or os.wait()[1])
"""


@pytest.mark.parametrize("handle", ["own", "inherited"])
def test_every_write_of_a_forked_child_is_kept(shared_db, handle):
    command = [sys.executable, "-c", _SCRIPT, shared_db, handle]
    subprocess.run(command, cwd=ROOT, check=True, timeout=120)
    with open_store(shared_db) as store:
        assert (len(store.memories()), store.verify()) == (22, [])
