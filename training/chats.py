"""People's chats that may be trained on, as turns and as the spans that `listen` sorts."""

import csv
import io
import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from benchmarks.outside.clones import Clone, mark

_BREAK = re.compile(r"(?<=[.!?])\s+")
_LINE = re.compile(r"^\s*(Doctor|Patient):\s*(.+?)\s*$", re.M)


def topical(folder: Path) -> list[list[str]]:
    """The turns of Topical-Chat's conversations, in which two people take turns."""
    clone = Clone(folder, "Topical-Chat")
    files = (f"conversations/{a}_{b}.json" for a in ("valid", "test") for b in ("freq", "rare"))
    chats = (chat for path in files for chat in json.loads(clone.read(path)).values())
    return [[" ".join(turn["message"].split()) for turn in chat["content"]] for chat in chats]


def consultations(folder: Path) -> Iterator[tuple[str, str]]:
    """Each of a doctor's turns in MTS-Dialog, with the patient's answer."""
    table = Clone(folder, "MTS-Dialog").read("Main-Dataset/MTS-Dialog-TrainingSet.csv")
    for row in csv.DictReader(io.StringIO(table)):
        lines = _LINE.findall(row["dialogue"])
        for (first, asked), (second, answer) in pairwise(lines):
            if (first, second) == ("Doctor", "Patient"):
                yield asked, answer


def sentences(turn: str) -> list[str]:
    """A turn's sentences, however they are capitalised."""
    return _BREAK.split(turn.strip())


def spans(before: str, turn: str) -> list[tuple[str, str]]:
    """Each sentence of a turn, after the sentence that comes before it."""
    return list(pairwise([sentences(before)[-1], *sentences(turn)]))


def by_mark(folder: Path) -> dict[str, tuple[str, str]]:
    """Every span of both sources, as labels name it."""
    turns = [pair for chat in topical(folder) for pair in pairwise(chat)]
    found = (span for pair in (*turns, *consultations(folder)) for span in spans(*pair))
    return {mark("\n".join(span)): span for span in found}
