"""What the models learn from: two texts, and what is known of the answer."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from stilltrue.adapters.readers.local.models.wording import LABELS, STALE

HERE = Path(__file__).parent
FRAMES: dict[str, list[str]] = json.loads((HERE / "written/frames.json").read_text("utf-8"))

_SEVERAL = {
    "harmless": LABELS[: -len(STALE)],
    "stale": STALE,
    "false": STALE[1:],
    "unkept": ("passing", "nothing"),
    "asserted": ("lasting", "passing"),
}


class Pair(NamedTuple):
    """A memory and later evidence. `doubt` is None where it isn't known."""

    memory: str
    evidence: str
    label: str
    doubt: bool | None = None


class Span(NamedTuple):
    """A span of a user's turn, and what came before it."""

    context: str
    text: str
    label: str
    dependent: bool | None = None


def classes(label: str) -> tuple[str, ...]:
    """The classes that a label allows. Much real text is only known to be in one of several."""
    return _SEVERAL.get(label, (label,))


def rows(pattern: str) -> list[dict[str, Any]]:
    """The rows of the JSON Lines files that match."""
    files = sorted(HERE.glob(pattern))
    return [json.loads(line) for path in files for line in path.read_text("utf-8").splitlines()]
