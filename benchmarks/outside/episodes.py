"""The development and test sets: what one store is told, and what should come of it."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus import cases
from benchmarks.outside import memora, msc, projects, prose
from benchmarks.outside.clones import SOURCES, Clone, mark

CHATS = {"test": slice(0, 26), "dev": slice(26, 46)}
"""Which of Multi-Session Chat's conversations are replayed."""
PER_PROJECT = 160
PER_PERSONA = {"test": 175, "dev": 60}


class Observation(NamedTuple):
    """`stale` must go, `either` may, and with `rest_true` every other memory must stay."""

    text: str
    stale: frozenset[str] = frozenset()
    either: frozenset[str] = frozenset()
    rest_true: bool = False


class Forget(NamedTuple):
    """A memory is taken out, whether or not it was found stale."""

    text: str


Episode = list[str | Observation | Forget]
"""What happens, in order. A text alone is a memory."""


def chats(folder: Path, split: str) -> Iterator[Episode]:
    """Each person's turns of the last two sessions, against every fact drawn from them before."""
    changed = {(row["conversation"], row["turn"]): row["facts"] for row in cases("chats-changed")}
    for number, turns in list(enumerate(msc.conversations(Clone(folder, "Rsum"))))[CHATS[split]]:
        for speaker in ("bot_0", "bot_1"):
            episode: Episode = []
            known: dict[str, str] = {}
            for place, turn in enumerate(turns):
                if turn.speaker != speaker:
                    continue
                if turn.session > 2:
                    either = frozenset(known[fact] for fact in changed.get((number, place), ()))
                    episode.append(Observation(turn.text, either=either, rest_true=True))
                episode += [fact for fact in turn.facts if mark(fact) not in known]
                known |= {mark(fact): fact for fact in turn.facts}
            yield episode


def changelogs(folder: Path, split: str) -> Iterator[Episode]:
    """Changelog entries and commits, against the sentences that the manual kept through them."""
    for clone in _projects(folder, split):
        entries = sorted(projects.new_entries(clone), key=mark)[: PER_PROJECT * 2 // 3]
        commits = sorted(projects.new_commits(clone), key=mark)[: PER_PROJECT - len(entries)]
        told = sorted([*entries, *commits], key=mark)
        yield [*projects.kept(clone), *(Observation(text, rest_true=True) for text in told)]


def manuals(folder: Path, split: str) -> Iterator[Episode]:
    """Sentences that a commit made false, hidden in the manual, against its entry or message."""
    for clone in _projects(folder, split):
        rows = [row for row in cases("manuals-stale") if row["project"] == clone.name]
        pairs = [projects.labelled(clone, row) for row in rows]
        memories = dict.fromkeys([*projects.kept(clone), *(sentence for sentence, _ in pairs)])
        yield [*memories, *(Observation(text, frozenset([old])) for old, text in pairs)]


def decode(folder: Path, split: str) -> Iterator[Episode]:
    """What someone said of themselves, alone in a store, and their later turn against it."""
    table = Clone(folder, "ProSeCCo").read(
        "comparativeCorpusAnalysis/decode_parsed/contradiction_df.tsv"
    )
    rows = list(csv.DictReader(io.StringIO(table), delimiter="\t"))
    for number in next(row["rows"] for row in cases("decode-rows") if row["split"] == split):
        memory, later = rows[number]["seg1"].strip(), rows[number]["seg2"].strip()
        yield [memory, Observation(later, frozenset([memory]))]


def beam(folder: Path, split: str) -> Iterator[Episode]:
    """A clause with a value, among the openings of other turns, and the turn that updates it."""
    clone = Clone(folder, "BEAM")
    for row in cases("beam-updates"):
        if row["split"] != split:
            continue
        batches = json.loads(clone.read(f"chats/{row['chat']}/chat.json"))
        messages = (message for batch in batches for turn in batch["turns"] for message in turn)
        said = {m["id"]: m["content"].split(" ->->")[0] for m in messages if m["role"] == "user"}
        old = said[row["said"]][slice(*row["span"])]
        earlier = (text for id, text in said.items() if id < row["updated"] and id != row["said"])
        openings = (re.split(r", (?=[a-z])", prose.split(text)[0])[0] for text in earlier)
        others = [text for text in openings if 30 <= len(text) <= 200 and "?" not in text]
        yield [*dict.fromkeys([*others, old]), Observation(said[row["updated"]], frozenset([old]))]


def personas(folder: Path, split: str) -> Iterator[Episode]:
    """Memora's changes of taste, goal and task, among all that the persona told before."""
    clone = Clone(folder, "Memora")
    for persona in memora.TEST if split == "test" else memora.DEV:
        told = list(memora.story(memora.sessions(clone, "quarterly", persona)))
        changes = list(islice((each for each in told if each.ends), PER_PERSONA[split]))
        episode: Episode = []
        for each in told[: told.index(changes[-1]) + 1]:
            if each.ends:
                episode.append(Observation(each.text, frozenset([each.ends])))
                episode.append(Forget(each.ends))
            if each.memory:
                episode.append(each.memory)
        yield episode


def _projects(folder: Path, split: str) -> list[Clone]:
    return [Clone(folder, name) for name, source in SOURCES.items() if source["use"] == split]


SETS: dict[str, Callable[[Path, str], Iterator[Episode]]] = {
    "chats": chats,
    "changelogs": changelogs,
    "manuals": manuals,
    "decode": decode,
    "beam": beam,
    "memora": personas,
}
