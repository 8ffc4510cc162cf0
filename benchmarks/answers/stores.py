"""Fills one stilltrue store for each conversation, and asks it questions."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import stilltrue
from benchmarks.answers.work import BUDGET, Block
from benchmarks.outside.talk import Conversation, Turn
from stilltrue.testing import ScriptedJudge

SETTLE_ALL = 100_000
"""More pairs than any recall has pending, so that no line is served unchecked."""


class Clock:
    """Shows the conversation's own time, on which expiry and "last week" depend."""

    def __init__(self, now: datetime) -> None:
        self.now = now

    def __call__(self) -> datetime:
        return self.now


def fill(path: Path, conversation: Conversation, judge: str, *, defer: bool, **models: Any) -> None:
    """Listen to each session in turn. The file appears only once all of them are heard."""
    path.parent.mkdir(parents=True, exist_ok=True)
    clock = Clock(conversation.turns[0].at)
    with TemporaryDirectory(dir=path.parent) as folder:
        unfinished = Path(folder, path.name)
        with stilltrue.open(unfinished, judge=_judge(judge), clock=clock, **models) as store:
            for session, group in groupby(conversation.turns, lambda turn: turn.session):
                turns = list(group)
                clock.now = turns[-1].at
                _check(store.listen(map(_message, turns), key=session, defer=defer).error)
            if defer:  # A recall reads the turns that wait, and judges only what it serves.
                _check(store.recall(conversation.turns[-1].text, 1, settle=SETTLE_ALL).error)
        unfinished.rename(path)


def ask(
    path: Path, questions: Iterable[tuple[str, datetime]], judge: str, limit: int, **models: Any
) -> Iterator[tuple[str, Block]]:
    """Each question with its block. What a recall had to judge stays judged in the store."""
    if not path.exists():
        raise SystemExit(f"{path} is missing. Run `fill` first, with the same options.")
    questions = sorted(questions, key=lambda question: question[1])
    if not questions:
        return
    clock = Clock(questions[0][1])
    with stilltrue.open(path, judge=_judge(judge), clock=clock, **models) as store:
        for text, asked in questions:
            clock.now = asked
            found = store.recall(text, limit, settle=SETTLE_ALL)
            _check(found.error)
            if any(memory.unchecked for memory in found.memories):
                raise SystemExit(f"A line was left unchecked in {path}.")
            # Nothing is pinned here, so only standing instructions are served whatever is asked.
            chosen = [x for x in (*found.memories, *found.ended) if x.kind != "instruction"]
            yield text, Block(found.render(BUDGET), len(chosen))


def _judge(name: str) -> str | stilltrue.Judge:
    return ScriptedJudge() if name == "idle" else name


def _message(turn: Turn) -> dict[str, object]:
    return {
        "id": turn.id,
        "role": turn.role,
        "name": turn.speaker,
        "content": turn.text,
        "at": turn.at,
    }


def _check(error: str | None) -> None:
    if error:
        raise SystemExit(error)
