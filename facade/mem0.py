"""Keeps a user's memories in Mem0 honest, and never deletes one."""

from importlib.util import find_spec

from stilltrue.adapters.hosts.mem0 import mirror
from stilltrue.adapters.hosts.mem0_reads import attach

if find_spec("mem0") is None:
    raise ModuleNotFoundError(
        "stilltrue.mem0 needs mem0, which is in the mem0 extra. "
        'In a clone of stilltrue, run: pip install ".[mem0]"',
        name="mem0",
    )

__all__ = ["attach", "mirror"]
