"""The valid split of Multi-Session Chat: people's chats, and the facts that annotators drew."""

import json
from typing import NamedTuple

from benchmarks.outside import prose
from benchmarks.outside.clones import Clone

SESSIONS = (1, 2, 3, 4)


class Turn(NamedTuple):
    session: int
    speaker: str
    text: str
    facts: list[str]


def conversations(clone: Clone) -> list[list[Turn]]:
    """Each pair of people's turns, over all their sessions."""
    found: dict[str, list[Turn]] = {}
    for session in SESSIONS:
        lines = clone.read(f"data/msc/msc/msc_personasummary/session_{session}/valid.txt")
        for row in map(json.loads, lines.strip().split("\n")):
            found.setdefault(row["initial_data_id"], []).extend(
                Turn(session, turn["id"], turn["text"].strip(), _facts(turn))
                for turn in row["dialog"]
            )
    return list(found.values())


def _facts(turn: dict[str, str]) -> list[str]:
    return [fact for fact in prose.split(turn.get("persona_text") or "") if fact]
