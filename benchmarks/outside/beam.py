"""BEAM: long simulated chats with an assistant, in which some values are later changed."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from benchmarks.corpus import cases
from benchmarks.outside.clones import Clone
from benchmarks.outside.talk import TURN_GAP, Change, Conversation, Question, Turn, time_asked

CHATS = {
    "dev": [f"100K/{number}" for number in range(1, 21) if number % 3 == 0],
    "test": [f"100K/{number}" for number in range(1, 21) if number % 3 != 0],
}
"""Every third chat is for development, as in `beam-updates.jsonl`."""
ANSWER_FIELDS = {
    "information_extraction": "answer",
    "knowledge_update": "answer",
    "temporal_reasoning": "answer",
    "multi_session_reasoning": "answer",
    "contradiction_resolution": "ideal_answer",
    "preference_following": "preference_being_tested",
    "instruction_following": "instruction_being_tested",
}
"""The kinds that a block of facts can answer. Abstention has no answer, and summaries and the
order of events need the whole chat."""
AROUND = 20
"""How many turns an excerpt keeps before a value is first told, and after it changes."""
NUMBER = r"\d+(?:[,.:]\d+)*"


def conversations(folder: Path, split: str) -> Iterator[Conversation]:
    """The whole chats of about 100,000 tokens."""
    clone = Clone(folder, "BEAM")
    for chat in CHATS[split]:
        turns = list(_turns(clone, chat))
        yield Conversation(_name("beam", chat), turns, list(_questions(clone, chat, turns)))


def changes(folder: Path, split: str) -> Iterator[Conversation]:
    """An excerpt around each labelled change of a number, in these chats and in longer ones."""
    clone = Clone(folder, "BEAM")
    labelled = (row["chat"] for row in cases("beam-updates") if row["split"] == split)
    for chat in dict.fromkeys(labelled):
        turns = list(_turns(clone, chat))
        for question in _questions(clone, chat, turns):
            if change := question.change:
                first, last = int(change.told) - AROUND, int(change.updated) + AROUND
                near = [turn for turn in turns if first <= int(turn.id) <= last]
                asked = question._replace(answering=(change.updated,), asked=time_asked(near))
                yield Conversation(_name("changes", f"{chat}/{change.updated}"), near, [asked])


def _name(prefix: str, path: str) -> str:
    return f"{prefix}-{path.replace('/', '-')}"


def _turns(clone: Clone, chat: str) -> Iterator[Turn]:
    for number, batch in enumerate(json.loads(clone.read(f"chats/{chat}/chat.json"))):
        for message in (message for exchange in batch["turns"] for message in exchange):
            if anchor := message.get("time_anchor"):
                noon = datetime.strptime(anchor, "%B-%d-%Y").replace(hour=12, tzinfo=UTC)
            id, text = int(message["id"]), message["content"].split(" ->->")[0]
            yield Turn(str(id), str(number), None, message["role"], text, noon + id * TURN_GAP)


def _questions(clone: Clone, chat: str, turns: list[Turn]) -> Iterator[Question]:
    probes = json.loads(clone.read(f"chats/{chat}/probing_questions/probing_questions.json"))
    texts = {turn.id: turn.text for turn in turns}
    for kind, field in ANSWER_FIELDS.items():
        for probe in probes[kind]:
            sources = probe.get("source_chat_ids")
            is_update = kind == "knowledge_update" and isinstance(sources, dict)
            named = _numbers(str(sources.get("updated_info") if is_update else sources))
            yield Question(
                text=probe["question"],
                kind=kind.replace("_", " "),
                answer=str(probe.get(field, "")),
                answering=tuple(id for id in texts if id in named),
                asked=time_asked(turns),
                change=_change(chat, probe, named, texts) if is_update else None,
            )


def _change(
    chat: str, probe: dict[str, Any], updating: frozenset[str], texts: dict[str, str]
) -> Change | None:
    """The update's label, if its answer has a number that the first telling lacks."""
    for row in cases("beam-updates"):
        told, updated = str(row["said"]), str(row["updated"])
        if row["chat"] == chat and updated in updating:
            before, answer = _numbers(texts[told][slice(*row["span"])]), _numbers(probe["answer"])
            old = before - answer - _numbers(probe["question"])
            new = (answer & _numbers(texts[updated])) - before
            if old and new:
                return Change(told, updated, old, new)
    return None


def _numbers(text: str) -> frozenset[str]:
    return frozenset(re.findall(NUMBER, text))
