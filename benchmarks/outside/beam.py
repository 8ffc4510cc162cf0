"""Whole conversations as raw turns, with the questions that should be answered from them."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus import cases
from benchmarks.outside.clones import Clone

AROUND = 20
"""How many messages are kept before a value is first told, and after it changes."""
LOCOMO = {"dev": slice(0, 2), "test": slice(2, 6)}

_NUMBER = re.compile(r"\d+(?:[,.:]\d+)*")


class Change(NamedTuple):
    """A chat in which the turn `told` gives one of the `old` numbers, and a later one the `new`."""

    messages: list[dict[str, object]]
    question: str
    told: str
    old: set[str]
    new: set[str]


def numbers(text: str) -> set[str]:
    """The numbers in a text, as they are written."""
    return set(_NUMBER.findall(text))


def changes(folder: Path, split: str) -> Iterator[Change]:
    """BEAM's knowledge updates whose answer has a number that the first telling lacks."""
    clone = Clone(folder, "BEAM")
    for row in (row for row in cases("beam-updates") if row["split"] == split):
        chat, first, last = f"chats/{row['chat']}", row["said"], row["updated"]
        asked = json.loads(clone.read(f"{chat}/probing_questions/probing_questions.json"))
        probe = next(x for x in asked["knowledge_update"] if str(last) in numbers(_updates(x)))
        messages = dict(_messages(json.loads(clone.read(f"{chat}/chat.json"))))
        told, answer = str(messages[first]["content"]), numbers(probe["answer"])
        before = numbers(told[slice(*row["span"])])
        old = before - answer - numbers(probe["question"])
        new = (answer & numbers(str(messages[last]["content"]))) - before
        near = [x for id, x in messages.items() if first - AROUND <= id <= last + AROUND]
        if old and new:
            yield Change(near, probe["question"], told, old, new)


def _updates(probe: dict[str, object]) -> str:
    ids = probe.get("source_chat_ids")
    return str(ids.get("updated_info")) if isinstance(ids, dict) else ""


def _messages(batches: list[dict]) -> Iterator[tuple[int, dict[str, object]]]:
    at = None
    for message in (x for batch in batches for turn in batch["turns"] for x in turn):
        if anchor := message.get("time_anchor"):
            at = datetime.strptime(anchor, "%B-%d-%Y").replace(hour=12, tzinfo=UTC)
        content = message["content"].split(" ->->")[0]
        yield int(message["id"]), {"role": message["role"], "content": content, "at": at}


class Questioned(NamedTuple):
    """Two people's turns, and each question with the turns that hold its answer."""

    messages: list[dict[str, object]]
    questions: list[tuple[str, list[str]]]


def questioned(folder: Path, split: str) -> Iterator[Questioned]:
    """LoCoMo's conversations, without the questions that are meant to have no answer."""
    for sample in json.loads(Clone(folder, "locomo").read("data/locomo10.json"))[LOCOMO[split]]:
        talk, turns = sample["conversation"], {}
        for session in (name for name in talk if re.fullmatch(r"session_\d+", name)):
            at = datetime.strptime(talk[f"{session}_date_time"] + "Z", "%I:%M %p on %d %B, %Y%z")
            for turn in talk[session]:
                said = {"role": "user", "name": turn["speaker"], "content": turn["text"]}
                turns[turn["dia_id"]] = said | {"at": at}
        questions = [
            (each["question"], [turns[id]["content"] for id in each["evidence"] if id in turns])
            for each in sample["qa"]
            if "answer" in each
        ]
        yield Questioned(list(turns.values()), [each for each in questions if each[1]])
