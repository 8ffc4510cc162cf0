"""One team's sessions with coding agents, from entireio/cli: who typed which prompt, and when."""

import json
import subprocess
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus import cases
from benchmarks.outside.clones import Clone, mark
from stilltrue.instructions.hooks.transcripts import agents_words, fingerprint, users_words

LARGEST_TRANSCRIPT = 4 * 2**20
"""A transcript of this size or more is left out, since some mirrors of the repository lack it."""


class Prompt(NamedTuple):
    """A labelled prompt, with the agent's message `before` it and the spans labelled as `rules`."""

    at: datetime
    row: str
    person: str
    session: str
    before: str
    text: str
    rules: list[str]


def prompts(clones: Path, split: str) -> list[Prompt]:
    """The prompts of one split, oldest first. One with no transcript has its checkpoint's time."""
    clone, found = Clone(clones, "cli"), []
    authors = dict(_authors(clone))
    rows = sorted((x for x in cases("prompts") if x["split"] == split), key=lambda x: x["row"])
    for folder, some in groupby(rows, lambda x: x["row"].split(":")[0]):
        about = json.loads(clone.read(f"{folder}/metadata.json"))
        texts = clone.read(f"{folder}/prompt.txt").split("\n\n---\n\n")
        recorded = _recorded(clone, folder)
        for row in some:
            number = int(row["row"].split(":")[1])
            if mark(text := texts[number].strip()) != row["turn"]:
                raise SystemExit(f"The prompt {row['row']} is not the one that was labelled.")
            saved = datetime.fromisoformat(about["created_at"])
            guess = saved - timedelta(minutes=len(texts) - number)
            at, before = recorded.get(fingerprint(text), (guess, ""))
            ends = [*(start for start, _ in row["spans"][1:]), len(text)]
            spans = zip(row["spans"], ends, strict=True)
            rules = [text[start:end] for (start, label), end in spans if label.startswith("rule")]
            person = authors[f"{folder}/prompt.txt"]
            found.append(Prompt(at, row["row"], person, about["session_id"], before, text, rules))
    return sorted(found)


def _authors(clone: Clone) -> Iterator[tuple[str, str]]:
    """Each file, with the name of whoever committed it. The first to do so comes last."""
    log = clone.git(
        "log", "--format=%x00%an", "--name-only", "--no-renames", clone.source["commit"]
    )
    for entry in log.split("\0")[1:]:
        author, *paths = entry.strip().split("\n")
        yield from ((path, author) for path in paths)


def _recorded(clone: Clone, folder: str) -> dict[str, tuple[datetime, str]]:
    """By a prompt's fingerprint, when it was first typed and what the agent had just said."""
    try:
        data = clone.run("cat-file", "blob", f"{clone.source['commit']}:{folder}/full.jsonl")
    except subprocess.CalledProcessError:
        return {}
    found, before = dict[str, tuple[datetime, str]](), ""
    for line in data.splitlines() if len(data) < LARGEST_TRANSCRIPT else ():
        try:
            row = json.loads(line)
        except ValueError:
            continue
        if not isinstance(row, dict):
            continue
        if (typed := users_words(row)) and "timestamp" in row:
            found.setdefault(fingerprint(typed), (datetime.fromisoformat(row["timestamp"]), before))
            before = ""
        before = agents_words(row) or before
    return found
