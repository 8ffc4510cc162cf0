"""Other people's text of each kind that a store reads: a part to work on, and a part held out.

Beside those of `clones.py`, the folder needs a clone of each repository in `MORE`.
"""

import argparse
import json
import re
import subprocess
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

from benchmarks.outside import msc, prose
from benchmarks.outside.clones import SOURCES, Clone

MORE = {
    "HPI-Information-Systems/Quagga": "4ba5be0fd4a0",
    "UniversalDependencies/UD_English-EWT": "15d613d8447b",
    "jkkummerfeld/irc-disentanglement": "82ed04f9627a",
}
COMMITS = 3_000
"""The most that are read of one project."""


class Texts:
    """Whole projects and whole conversations fall on one side."""

    def __init__(self, description: str | None) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("clones", type=Path)
        parser.add_argument("--dev", action="store_true")
        parser.add_argument("--show", action="store_true", help="list what is counted")
        self.arguments = parser.parse_known_args()[0]
        self._folder, self._dev = self.arguments.clones, self.arguments.dev

    def chat(self) -> list[str]:
        """Turns of Multi-Session Chat's valid split."""
        chats = msc.conversations(Clone(self._folder, "Rsum"))[self._dev :: 2]
        return [turn.text for turns in chats for turn in turns]

    def support(self) -> list[str]:
        """Turns of Ubuntu's IRC channel."""
        logs = self._files(
            "jkkummerfeld/irc-disentanglement", rf"data/{self._split}/.*\.ascii\.txt"
        )
        return [turn for log in logs for turn in re.findall(r"(?m)^\[.*?> (.*)", log)]

    def manuals(self) -> list[str]:
        """Sentences of the projects' manuals."""
        found = (
            sentence
            for clone in self._projects()
            for page in _pages(self._folder / clone.name, clone.source["commit"], _manual(clone))
            for sentence in prose.sentences(page)
        )
        return list(dict.fromkeys(found))

    def changelogs(self) -> list[str]:
        """Whole changelogs, and each cut into pieces of 40 lines."""
        kept = [clone for clone in self._projects() if "changelog" in clone.source]
        logs = [clone.read(clone.source["changelog"], clone.source["until"]) for clone in kept]
        return logs + [piece for log in logs for piece in re.findall(r"(?:.*\n){1,40}", log)]

    def commits(self) -> list[tuple[str, str]]:
        """Each commit's message and author."""
        form = "--format=%B%x01%an%x00"
        logs = (x.git("log", f"-{COMMITS}", form, x.source["commit"]) for x in self._projects())
        rows = (row.strip().rpartition("\1") for log in logs for row in log.split("\0")[:-1])
        return [(message, author) for message, _, author in rows]

    def emails(self, corpus: str) -> list[dict[str, Any]]:
        """Quagga's emails, from "ASF" or "Enron/annotated_all", with their annotators' zones."""
        pattern = rf"Datasets/{corpus}/{'train' if self._dev else 'test'}/.*\.ann"
        return [json.loads(each) for each in self._files("HPI-Information-Systems/Quagga", pattern)]

    def tasks(self) -> list[tuple[str, str]]:
        """The instruction and the input of each task that Self-Instruct's authors wrote."""
        path = "data/seed_tasks" if self._dev else "human_eval/user_oriented_instructions"
        lines = Clone(self._folder, "self-instruct").read(f"{path}.jsonl").strip().split("\n")
        return [(x["instruction"], x["instances"][0]["input"]) for x in map(json.loads, lines)]

    def parsed(self) -> list[str]:
        """Sentences of the English Web Treebank, in CoNLL-U."""
        files = self._files(
            "UniversalDependencies/UD_English-EWT", f"en_ewt-ud-{self._split}.conllu"
        )
        return next(files).strip().split("\n\n")

    @property
    def _split(self) -> str:
        return "dev" if self._dev else "test"

    def _projects(self) -> list[Clone]:
        names = [name for name, source in SOURCES.items() if "manual" in source]
        return [Clone(self._folder, x) for x in names if (SOURCES[x]["use"] != "test") == self._dev]

    def _files(self, repository: str, pattern: str) -> Iterator[str]:
        return _pages(self._folder / repository.split("/")[1], MORE[repository], pattern)


def _manual(clone: Clone) -> str:
    return rf"{clone.source['manual']}/.*\.(?:md|rst)"


def _pages(clone: Path, commit: str, pattern: str) -> Iterator[str]:
    git = ["git", "-C", str(clone)]
    listed = subprocess.check_output([*git, "ls-tree", "-r", commit], text=True).splitlines()
    ids = [row.split()[2] for row in listed if re.fullmatch(pattern, row.split("\t")[1])]
    asked = "\n".join(ids).encode()
    stream = BytesIO(subprocess.check_output([*git, "cat-file", "--batch"], input=asked))
    while header := stream.readline():
        yield stream.read(int(header.split()[2]) + 1).decode("utf-8", "replace")
