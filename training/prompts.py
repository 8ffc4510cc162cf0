"""Turns that others wrote, with the model-labelled spans of `labels/prompts.jsonl`.

`python -m training.prompts CLONES` checks every label against its text, and counts the labels.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.outside.clones import Clone, mark
from training import chats
from training.marks import Marked, cut

_LABELS = Path(__file__).parent / "labels/prompts.jsonl"
_AIDER_ENTRY = re.compile(
    r"^# aider chat started at (?P<started>.+)"
    r"|(?P<prompt>(?:^#### .*  \n)+)"
    r"|^>.*\n"  # The program's own notices, which are neither the user's nor the model's.
    r"|(?P<reply>^.*\n)",
    re.M,
)


class Turn(NamedTuple):
    """A user's message, the message `before` it, and the user's `earlier` one, where known."""

    conversation: str
    before: str
    text: str
    earlier: str = ""


def labelled(folder: Path) -> Iterator[tuple[str, Marked]]:
    """Each labelled turn, after its split. Raises `ValueError` if a text has changed."""
    turns = {name: turns_of(folder, name) for name in _READERS}
    for label in _labels():
        source, row = label["source"], label["row"]
        turn = turns[source][row]
        if mark(turn.text) != label["turn"]:
            raise ValueError(f"{source}, row {row}: the text has changed")
        yield label["split"], Marked(cut(turn.text, label["spans"]), turn.earlier, turn.before)


def turns_of(folder: Path, source: str) -> dict[str, Turn]:
    """A source's turns, by the row that labels know them by."""
    return dict(_READERS[source](Clone(folder, source)))


def _labels() -> list[dict[str, Any]]:
    return [json.loads(line) for line in _LABELS.read_text("utf-8").splitlines()]


def _open_assistant(clone: Clone) -> Iterator[tuple[str, Turn]]:
    """A row is a line number. A conversation is a whole tree of replies."""
    lines = clone.read("original-data/en-validation.jsonl").rstrip("\n").split("\n")
    messages = [json.loads(line) for line in lines]
    texts = {message["message_id"]: message["text"] for message in messages}
    parents = {message["message_id"]: message["parent_id"] for message in messages}
    for number, message in enumerate(messages, 1):
        if message["role"] == "prompter" and not message["deleted"]:
            parent = message["parent_id"]
            before, earlier = texts.get(parent, ""), texts.get(parents.get(parent), "")
            yield str(number), Turn(message["message_tree_id"], before, message["text"], earlier)


def aider_prompts(clone: Clone) -> Iterator[tuple[str, Turn]]:
    """A row is a prompt's number in the file. A conversation is one run of the program."""
    started, reply, number, answered = "", "", 0, False
    for entry in _AIDER_ENTRY.finditer(clone.read("tests/fixtures/chat-history.md")):
        if entry["started"]:
            started, reply = entry["started"], ""
        elif entry["prompt"]:
            number, answered = number + 1, False
            text = re.sub(r"^#### (.*)  $", r"\1", entry["prompt"], flags=re.M)
            yield str(number), Turn(started, reply.strip(), text.strip())
        elif entry["reply"]:
            # A command such as /add gets no reply, so the last reply stands until the next begins.
            if not answered and entry["reply"].strip():
                reply, answered = "", True
            reply += entry["reply"]


def _schema_guided(clone: Clone) -> Iterator[tuple[str, Turn]]:
    """A row is the id of a dialogue of the training split, and a turn's index in it."""
    rows = (label["row"] for label in _labels() if label["source"] == clone.name)
    for number in {int(row.split("_")[0]) for row in rows}:  # An id starts with its file's number.
        for dialogue in json.loads(clone.read(f"train/dialogues_{number:03}.json")):
            name, before, earlier = dialogue["dialogue_id"], "", ""
            for index, turn in enumerate(dialogue["turns"]):
                if turn["speaker"] == "USER":
                    yield f"{name}:{index}", Turn(name, before, turn["utterance"], earlier)
                earlier, before = before, turn["utterance"]


def _topical(clone: Clone) -> Iterator[tuple[str, Turn]]:
    """A row is a conversation's number, and a turn's index in it."""
    for number, turns in enumerate(chats.topical(clone.folder)):
        for index in range(1, len(turns)):
            earlier = turns[index - 2] if index > 1 else ""
            yield f"{number}:{index}", Turn(str(number), turns[index - 1], turns[index], earlier)


def _consultations(clone: Clone) -> Iterator[tuple[str, Turn]]:
    """A row is the number of a patient's answer. Fifty in a row count as one conversation."""
    for number, (asked, answer) in enumerate(chats.consultations(clone.folder)):
        yield str(number), Turn(str(number // 50), asked, answer)


def _mentoring(clone: Clone) -> Iterator[tuple[str, Turn]]:
    """A row is the number of a dialogue, of a session in it, and of a turn in that."""
    rows = (label["row"] for label in _labels() if label["source"] == clone.name)
    for name in {row.split(":")[0] for row in rows}:
        sessions = json.loads(clone.read(f"dataset/dialogue_{name}.json"))["sessions"]
        for number, session in enumerate(sessions):
            said = [each.partition(": ")[2] for each in session["text"].split("\n\n")]
            for index in range(1, len(said)):
                yield f"{name}:{number}:{index}", Turn(name, said[index - 1], said[index])


_READERS = {
    "oasst-fi": _open_assistant,
    "aider": aider_prompts,
    "schema-guided": _schema_guided,
    "Topical-Chat": _topical,
    "MTS-Dialog": _consultations,
    "MemoryCode": _mentoring,
}

if __name__ == "__main__":
    counts = Counter(x.kind for _, turn in labelled(Path(sys.argv[1])) for x in turn.parts)
    print(*(f"{kind:12} {count:5}" for kind, count in counts.most_common()), sep="\n")
    print(f"{counts.total()} spans match their checksums")
