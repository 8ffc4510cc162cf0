"""Runs ctxlint, and keeps its results on disk, as they depend on none of this project's code."""

import json
import os
import platform
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

from benchmarks.instructions.commands import best_time, output
from benchmarks.instructions.projects import git


class Ctxlint:
    """`script` is its `dist/index.js`, and `cache` is the folder for its results."""

    def __init__(self, script: Path, cache: Path) -> None:
        self._command = "node", str(script.resolve()), "--format", "json"
        self._version = sha256(script.read_bytes()).hexdigest()
        self._cache = cache

    def flagged(self, tree: Path) -> set[tuple[str, int]]:
        """Any complaint about a path or a command counts, even a warning, and at any depth."""
        options = "--checks", "paths,commands", "--depth", "10"

        def lint() -> list[tuple[str, int]]:
            return [
                (os.path.relpath(os.path.realpath(tree / file["path"]), tree), issue["line"])
                for file in json.loads(output([*self._command, *options], tree))["files"]
                for issue in file["issues"]
            ]

        return {(path, line) for path, line in self._kept(tree, " ".join(options), lint)}

    def time(self, tree: Path) -> tuple[float, float]:
        """CPU and wall seconds, with its defaults. Each machine takes its own."""
        question = f"time on {platform.node()}"
        cpu, wall = self._kept(tree, question, lambda: best_time(self._command, tree))
        return cpu, wall

    def _kept(self, tree: Path, question: str, answer: Callable[[], Any]) -> Any:
        """The commit stands for the tree's history, and the index for its files."""
        key = self._version, question, git(tree, "rev-parse", "HEAD"), git(tree, "ls-files", "-s")
        path = self._cache / f"{sha256(repr(key).encode()).hexdigest()}.json"
        if not path.exists():
            self._cache.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(f".{os.getpid()}")
            partial.write_text(json.dumps(answer()), "utf-8")
            partial.replace(path)
        return json.loads(path.read_text("utf-8"))
