"""Runs `instructions/hooks/relay.py`. Users' agent settings name this path, so it can't move.

It imports neither stilltrue nor `runpy`, since an agent waits for it at every prompt.
"""

from pathlib import Path

if __name__ == "__main__":
    relay = Path(__file__).parents[3] / "instructions/hooks/relay.py"
    exec(
        compile(relay.read_bytes(), relay, "exec"), {"__name__": "__main__", "__file__": str(relay)}
    )
