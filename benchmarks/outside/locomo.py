"""LoCoMo: very long conversations between two people, who are both users.

A turn is only what its speaker wrote. The machine-made captions of shared pictures are left out,
so no memory can answer a question whose answer is only in a picture.
"""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from benchmarks.outside.clones import Clone
from benchmarks.outside.talk import TURN_GAP, Conversation, Question, Turn, time_asked

SPLITS = {"dev": slice(0, 2), "test": slice(2, None)}
KINDS = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
"""By category. The fifth, adversarial, is left out: its questions are meant to have no answer."""


def conversations(folder: Path, split: str) -> Iterator[Conversation]:
    """The conversations of one split."""
    for sample in json.loads(Clone(folder, "locomo").read("data/locomo10.json"))[SPLITS[split]]:
        turns = list(_turns(sample["conversation"]))
        questions = [_question(row, turns) for row in sample["qa"] if row["category"] in KINDS]
        yield Conversation(f"locomo-{sample['sample_id']}", turns, questions)


def _turns(talk: dict[str, Any]) -> Iterator[Turn]:
    for session in (name for name in talk if re.fullmatch(r"session_\d+", name)):
        began = datetime.strptime(talk[f"{session}_date_time"] + "Z", "%I:%M %p on %d %B, %Y%z")
        for place, turn in enumerate(talk[session]):
            at = began + place * TURN_GAP
            yield Turn(turn["dia_id"], session, turn["speaker"], "user", turn["text"], at)


def _question(row: dict[str, Any], turns: list[Turn]) -> Question:
    named = re.findall(r"D\d+:\d+", " ".join(row["evidence"]))  # Some entries hold several ids.
    answering = tuple(turn.id for turn in turns if turn.id in named)
    kind = KINDS[row["category"]]
    return Question(row["question"], kind, str(row["answer"]), answering, time_asked(turns))
