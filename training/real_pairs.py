"""Pairs from text that others wrote. Most are labelled for nothing, by what stayed true."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.outside import memora, projects, prose
from benchmarks.outside.clones import SOURCES, Clone
from stilltrue.adapters.screens.embedding import EmbeddingScreen
from training import chats
from training.examples import Pair, rows

LONGEST = 300
_CODE = re.compile(r"``?([A-Za-z_-][\w.-]{3,})(?:\(\))?``?")
_ENDS_IT = re.compile(
    r"(?:Removed?|Drop(?:ped)?|Renamed?) (?:the )?(?:deprecated )?`[^.]*\.?.{0,30}"
)
_OF_ONESELF = re.compile(r"\bI(?:'m| am| have| love| like| live| work| play| watch| used| never)\b")
_REACTION = re.compile(r"\?|\b(?:know|knew|heard|sure|idea|that|it|surprised|talking|chat)\b", re.I)
_SCREEN = EmbeddingScreen()


def closest(memories: Sequence[str], texts: Sequence[str], most: int) -> list[list[str]]:
    """For each text, the memories that the untuned screen ranks highest."""
    known, asked = (np.array(_SCREEN.embed(each)) for each in (memories, texts))
    return [[memories[i] for i in np.argsort(-row)[:most]] for row in asked @ known.T]


def labelled(folder: Path) -> Iterator[Pair]:
    """Sentences that a commit edited or deleted, against its changelog entry or message."""
    for row in rows("labels/manuals.jsonl"):
        sentence, evidence = projects.labelled(Clone(folder, row["project"]), row)
        if len(evidence) <= 2 * LONGEST:
            yield Pair(sentence, evidence, row["label"], False)


def kept_true(folder: Path, rng: random.Random) -> Iterator[Pair]:
    """Entries and commits, against close sentences that the manual kept through them."""
    for clone in _manuals(folder):
        told = []
        for texts, most in ((projects.new_entries(clone), 170), (projects.new_commits(clone), 70)):
            short = [text for text in texts if len(text) <= LONGEST]
            told += rng.sample(short, min(most, len(short)))
        for text, near in zip(told, closest(projects.kept(clone), told, 12), strict=True):
            yield from (Pair(old, text, "harmless") for old in (*near[:2], rng.choice(near[2:])))


def removed(folder: Path, count: int, rng: random.Random) -> Iterator[Pair]:
    """Real entries that remove or rename something, made to name what a real sentence tells of.

    Each also comes with a name that is only nearly the same, which leaves the sentence true.
    """
    clones = _manuals(folder)
    logs = [clone.read(clone.source["changelog"], clone.source["until"]) for clone in clones]
    entries = [e for log in logs for e in prose.entries(log) if _ENDS_IT.fullmatch(e)]
    entries = [entry for entry in entries if _CODE.search(entry) and len(entry) < 140]
    sentences = [
        (sentence, names[0])
        for clone in clones
        for sentence in projects.kept(clone)
        if len(names := _CODE.findall(sentence)) == 1
        and len(sentence) < 170
        and re.search(r"[_-]|[a-z][A-Z]", names[0])
        and re.search(r"\b(?:[Uu]se|[Ss]et|[Pp]ass|option|setting|flag|argument)\b", sentence)
    ]
    for sentence, name in rng.sample(sentences, min(count, len(sentences))):
        joint = "-" if "-" in name else "_"
        twin = name + joint + rng.choice(("file", "limit", "all", "mode", "hook", "path", "cache"))
        for named, label in ((name, "stale"), (twin, "harmless")):
            entry = rng.choice(entries)
            yield Pair(sentence, entry.replace(_CODE.findall(entry)[0], named, 1), label)


def small_talk(folder: Path, count: int, rng: random.Random) -> Iterator[Pair]:
    """What people said of themselves, against their closest later turns in the same chat."""
    for chat in rng.sample(chats.topical(folder), count):
        turns = [turn for turn in chat[rng.randrange(2) :: 2] if len(turn) <= LONGEST]
        for place, turn in enumerate(turns[:-2]):
            own = filter(_OF_ONESELF.search, chats.sentences(turn))
            if fact := next((text for text in own if not _REACTION.search(text)), None):
                later = closest(turns[place + 1 :], [fact], 2)[0]
                yield from (Pair(fact, text, "harmless") for text in later)
                break


def personas(folder: Path, period: str, rng: random.Random) -> Iterator[Pair]:
    """Memora's turns, against what they end and against close memories about something else."""
    for persona in memora.TRAIN:
        told = list(memora.story(memora.sessions(Clone(folder, "Memora"), period, persona)))
        told = [each for each in told if len(each.text) <= LONGEST]
        keys = {each.memory: each.key for each in told if each.memory}
        changes = [each for each in told if each.ends]
        chosen = [*changes, *rng.sample(told, len(changes) // 2)]
        ranked = closest(list(keys), [each.text for each in chosen], 8)
        for each, near in zip(chosen, ranked, strict=True):
            if each.ends:
                yield Pair(each.ends, each.text, "false")
            about = {each.key, keys.get(each.ends)}
            others = (old for old in near if keys[old] not in about and "used to" not in old)
            named = each.text.casefold()
            if old := next((o for o in others if keys[o][1].casefold() not in named), None):
                yield Pair(old, each.text, "harmless")


def _manuals(folder: Path) -> list[Clone]:
    names = (name for name, s in SOURCES.items() if s["use"] == "train" and "manual" in s)
    return [Clone(folder, name) for name in names]
