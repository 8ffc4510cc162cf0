"""RealMemBench: simulated projects with an assistant. All of it is for development.

Its questions are turns of the chat itself. So that one store can serve them, and never holds what
came after them, each chat is cut in two: the first part is heard, and the questions are those of
the second part whose evidence is all in the first. The cut is where that gives the most questions.
"""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.outside.clones import Clone
from benchmarks.outside.talk import TURN_GAP, Conversation, Question, Turn

SUFFIX = "_dialogues_256k.json"


class _Placed(NamedTuple):
    """A question, with the numbers of its own session and of the last that it draws on."""

    question: Question
    session: int
    last_evidence: int


def conversations(folder: Path, split: str) -> Iterator[Conversation]:
    """One conversation for each persona."""
    if split != "dev":
        return
    clone = Clone(folder, "RealMemBench")
    for path in (path for path in clone.paths("dataset") if path.endswith(SUFFIX)):
        name = "realmem-" + Path(path).name.removesuffix(SUFFIX)
        sessions = json.loads(clone.read(path))["dialogues"]
        yield _conversation(name, sorted(sessions, key=lambda session: session["current_time"]))


def _conversation(name: str, sessions: list[dict[str, Any]]) -> Conversation:
    placed = list(_questions(sessions))

    def across(cut: int) -> list[Question]:
        return [each.question for each in placed if each.last_evidence < cut <= each.session]

    cut = max(range(len(sessions)), key=lambda cut: len(across(cut)))
    turns: list[Turn] = []
    for number, session in enumerate(sessions[:cut]):
        for place, turn in enumerate(session["dialogue_turns"]):
            at, role = _day(session, hour=12) + len(turns) * TURN_GAP, turn["speaker"].lower()
            turns.append(Turn(f"{number}:{place}", str(number), None, role, turn["content"], at))
    return Conversation(name, turns, across(cut))


def _questions(sessions: list[dict[str, Any]]) -> Iterator[_Placed]:
    """The reference answer is the data's own notes that the assistant's reply drew on."""
    numbers = {session["session_uuid"]: number for number, session in enumerate(sessions)}
    for number, session in enumerate(sessions):
        for turn, reply in pairwise(session["dialogue_turns"]):
            notes = reply.get("memory_used") if turn.get("is_query") else None
            if not notes or any(note.get("session_uuid") not in numbers for note in notes):
                continue
            sources = [(numbers[note["session_uuid"]], note["content"]) for note in notes]
            answering = (
                f"{source}:{place}"
                for source, content in sources
                for place in _places(sessions[source], content)
            )
            question = Question(
                text=turn["content"],
                kind=turn["category_name"].lower(),
                answer=" ".join(content for _, content in sources),
                answering=tuple(dict.fromkeys(answering)),
                asked=_day(session, hour=18),
            )
            yield _Placed(question, number, max(source for source, _ in sources))


def _places(session: dict[str, Any], content: str) -> Iterator[int]:
    """Where the turn that a note quotes is. The notes' own turn numbers are often off."""
    for note in session["extracted_memory"]:
        if note["content"] == content and (quoted := note.get("source_content_snapshot")):
            for place, turn in enumerate(session["dialogue_turns"]):
                if quoted[:60] in turn["content"]:
                    yield place


def _day(session: dict[str, Any], hour: int) -> datetime:
    return datetime.fromisoformat(session["current_time"][:10]).replace(hour=hour, tzinfo=UTC)
