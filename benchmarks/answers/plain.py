"""The plain memory: whole turns with their speaker and date, searched by words and by meaning."""

import re
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing

import numpy as np

from benchmarks.outside.talk import Turn
from stilltrue import Screen

SHORTEST_CUT = 100
"""Less room than this holds little more than a line's bracket."""


class PlainMemory:
    """Ranks turns by BM25 and by a screen's cosine, each standardised and then added."""

    def __init__(self, turns: Sequence[Turn], screen: Screen) -> None:
        self._turns, self._screen = turns, screen
        self._texts = [f"{x.speaker}: {x.text}" if x.speaker else x.text for x in turns]
        self._vectors = np.array(screen.embed(self._texts))

    def rank(self, questions: Sequence[str]) -> list[list[Turn]]:
        """For each question, every turn, best first."""
        by_meaning = np.array(self._screen.embed(questions)) @ self._vectors.T
        scores = _standardised(self._bm25(questions)) + _standardised(by_meaning)
        return [[self._turns[at] for at in np.argsort(-row, kind="stable")] for row in scores]

    def _bm25(self, questions: Sequence[str]) -> np.ndarray:
        scores = np.zeros((len(questions), len(self._texts)))
        with closing(sqlite3.connect(":memory:")) as db:
            db.execute("CREATE VIRTUAL TABLE turns USING fts5(text, tokenize='porter unicode61')")
            db.executemany("INSERT INTO turns(rowid, text) VALUES (?, ?)", enumerate(self._texts))
            for row, question in zip(scores, questions, strict=True):
                words = dict.fromkeys(re.findall(r"[^\W_]+", question.lower()))
                any_word = " OR ".join(f'"{word}"' for word in words) or '""'
                found = db.execute("SELECT rowid, -rank FROM turns(?)", [any_word])
                for place, score in found:
                    row[place] = score
        return scores


def block(ranked: Iterable[Turn], budget: int, *, cut: bool) -> str:
    """The best turns that fit. One that doesn't is skipped, or with `cut` it fills what is left."""
    lines, room = [], budget
    for line in map(_line, ranked):
        if len(line) > room and cut and room >= SHORTEST_CUT:
            line = line[:room].rsplit(" ", 1)[0]
        if len(line) <= room:
            lines.append(line)
            room -= len(line) + 1
    return "\n".join(lines)


def _line(turn: Turn) -> str:
    """In the form of `Recall.render`, so that both memories pay the same for a line."""
    speaker = "assistant" if turn.role == "assistant" else turn.speaker
    bracket = ", ".join(filter(None, [speaker, f"said {turn.at:%Y-%m-%d}"]))
    return f"- [{bracket}] {' '.join(turn.text.split())}"


def _standardised(scores: np.ndarray) -> np.ndarray:
    spread = scores.std(axis=1, keepdims=True)
    return (scores - scores.mean(axis=1, keepdims=True)) / np.where(spread, spread, 1)
