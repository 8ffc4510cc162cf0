"""Runs the command in a process of its own, with the real models or the tiny world's."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[4]

_MAIN = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts ignoring it.
from stilltrue.adapters.entrypoints.cli.main import main
main()
"""
_WORLD = f"""
import sys; sys.path.append({str(ROOT)!r})
from stilltrue.adapters import wiring
from stilltrue.testing import ScriptedJudge, WordScreen
from tests.world import read
wiring.choose_judge = lambda name: ScriptedJudge(read)
wiring.TunedScreen = WordScreen
"""


def command(*args, scripted=False, before=""):
    return [sys.executable, "-c", f"{_WORLD * scripted}\n{before}\n{_MAIN}", *map(str, args)]


def start(*args, scripted=False, before="", env=None, **options):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        command(*args, scripted=scripted, before=before),
        env={**os.environ, **(env or {})},
        text=True,
        **(pipes | options),
    )


def finish(process):
    """The exit status, stdout and stderr."""
    try:
        out, err = process.communicate(timeout=300)
    finally:
        process.kill()
    return process.returncode, out, err
