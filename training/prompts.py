"""People's prompts to assistants, as the model-labelled spans of `labels/prompts.jsonl`.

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

_LABELS = Path(__file__).parent / "labels/prompts.jsonl"
_AIDER_ENTRY = re.compile(
    r"^# aider chat started at (?P<started>.+)"
    r"|(?P<prompt>(?:^#### .*  \n)+)"
    r"|^>.*\n"  # The program's own notices, which are neither the user's nor the model's.
    r"|(?P<reply>^.*\n)",
    re.M,
)


class Turn(NamedTuple):
    """A user's message, and the assistant's message before it, if there is one."""

    conversation: str
    before: str
    text: str


class LabelledSpan(NamedTuple):
    """A span of a turn. The README in this folder defines the labels."""

    source: str
    turn: Turn
    split: str
    random: bool
    start: int
    end: int
    kind: str
    stance: str | None
    dependent: bool
    corrects: bool

    @property
    def text(self) -> str:
        """The span's own words."""
        return self.turn.text[self.start : self.end]


def labelled_spans(folder: Path) -> Iterator[LabelledSpan]:
    """Every labelled span. Raises `ValueError` if a text is not the one that was labelled."""
    turns = {name: dict(read(Clone(folder, name))) for name, read in _READERS.items()}
    for label in _labels():
        source, row = label["source"], label["row"]
        turn = turns[source][row]
        for checksum, *fields in label["spans"]:
            span = LabelledSpan(source, turn, label["split"], label["random"], *fields)
            if mark(span.text) != checksum:
                raise ValueError(f"{source}, row {row}: the text at {span.start} has changed")
            yield span


def _labels() -> list[dict[str, Any]]:
    return [json.loads(line) for line in _LABELS.read_text("utf-8").splitlines()]


def _open_assistant(clone: Clone) -> Iterator[tuple[str, Turn]]:
    """A row is a line number. A conversation is a whole tree of replies."""
    lines = clone.read("original-data/en-validation.jsonl").rstrip("\n").split("\n")
    messages = [json.loads(line) for line in lines]
    texts = {message["message_id"]: message["text"] for message in messages}
    for number, message in enumerate(messages, 1):
        if message["role"] == "prompter" and not message["deleted"]:
            before = texts.get(message["parent_id"], "")
            yield str(number), Turn(message["message_tree_id"], before, message["text"])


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
            name, before = dialogue["dialogue_id"], ""
            for index, turn in enumerate(dialogue["turns"]):
                if turn["speaker"] == "USER":
                    yield f"{name}:{index}", Turn(name, before, turn["utterance"])
                before = turn["utterance"]


_READERS = {"oasst-fi": _open_assistant, "aider": aider_prompts, "schema-guided": _schema_guided}

if __name__ == "__main__":
    counts = Counter((s.source, s.kind) for s in labelled_spans(Path(sys.argv[1])))
    for (source, kind), count in sorted(counts.items()):
        print(f"{source:14} {kind:12} {count:5}")
    print(f"{counts.total()} spans match their checksums")
