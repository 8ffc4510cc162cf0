"""The sets of conversations, and questions that have nothing to do with any of them."""

import json
from itertools import islice
from pathlib import Path

from benchmarks.outside import beam, locomo, realmem
from benchmarks.outside.clones import Clone
from benchmarks.outside.talk import Conversation

SETS = {
    "locomo": locomo.conversations,
    "beam": beam.conversations,
    "changes": beam.changes,
    "realmem": realmem.conversations,
}
UNRELATED = 100


def conversations(
    clones: Path, name: str, split: str, most: int | None = None
) -> list[Conversation]:
    """The conversations of a set's "dev" or "test" split, or only the first `most`."""
    return list(islice(SETS[name](clones, split), most))


def unrelated_questions(clones: Path, split: str) -> list[str]:
    """The first of CLINC150's out-of-scope questions."""
    rows = json.loads(Clone(clones, "oos-eval").read("data/data_full.json"))
    return [text for text, _ in rows["oos_val" if split == "dev" else "oos_test"][:UNRELATED]]
