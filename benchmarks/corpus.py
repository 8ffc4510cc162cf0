"""The model-labelled cases in `benchmarks/data`."""

import json
from pathlib import Path
from typing import Any

DATA = Path(__file__).parent / "data"


def rows(path: Path) -> list[dict[str, Any]]:
    """The rows of any JSON Lines file."""
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def cases(name: str) -> list[dict[str, Any]]:
    """The rows of one file in `DATA`."""
    return rows(DATA / f"{name}.jsonl")
