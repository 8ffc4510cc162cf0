"""What one large call costs: python -m benchmarks.batch_scale

The judge and the screen take no time. Times are CPU time, the least of three runs taken in turns.
"""

import contextlib
import io
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

import stilltrue
from benchmarks.measuring import cpu
from stilltrue.adapters.entrypoints.cli.main import main as command
from stilltrue.testing import ScriptedJudge, WordScreen
from tests.world import day, open_world

BOXES = [stilltrue.NewMemory(f"The box{n} is full.", at=day(0)) for n in range(200)]


def identical_lines(count: int, *flags: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "lines.txt")).write_text("The door is red.\n" * count)
        arguments = ["stilltrue", "remember", "--file", str(file), "--db", f"{folder}/m.db", *flags]

        def remember() -> None:
            try:
                command()
            except SystemExit as exit:
                assert not exit.code

        with (
            patch("stilltrue.adapters.wiring.TunedScreen", WordScreen),
            patch("stilltrue.adapters.wiring.choose_judge", lambda _: ScriptedJudge()),
            patch("sys.argv", arguments),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            return cpu(remember)


def document(count: int, *, replaced: bool) -> float:
    """The time to draw so many memories from one document, or to take a tenth of it out."""
    lines = [f"The limit of queue {n} is {n % 97} jobs." for n in range(count)]
    named = {"document": "\n".join(lines), "document_name": "limits"}
    memories = (
        stilltrue.NewMemory(f"Queue {n} takes {n % 97} jobs.", quote=line, **named)
        for n, line in enumerate(lines)
    )
    with open_world() as store:
        drawing = cpu(lambda: store.remember_all(memories, check=False))
        if not replaced:
            return drawing
        edited = "\n".join(line for n, line in enumerate(lines) if n % 10)
        replacing = cpu(store.replace_document, "limits", edited)
        assert len(store.memories("expired")) == count // 10
        return replacing


def growth(name: str, job: Callable[[int], float], small: int) -> None:
    runs = [(job(small), job(10 * small)) for _ in range(3)]
    few, many = map(min, zip(*runs, strict=True))
    print(f"{name}, {small:,} then {10 * small:,}: {few:.2f} s, {many:.2f} s ({many / few:.1f}x)")


def long_list() -> None:
    text = "".join(f"- Item {n} was seen.\n" for n in range(5_000))[:100_000]
    with open_world() as store:
        store.remember_all(BOXES, check=False)
        report = store.observe(text)
        at_once = len(store.judge.asked)
        assert store.catch_up().pending == 0
        asked = Counter((pair.memory, pair.evidence) for pair in store.judge.asked)
    print(
        f"A list of {len(text):,} characters: {at_once:,} pairs in the call, {report.pending:,} "
        f"reported pending, {asked.total() - at_once:,} in catch_up, "
        f"{asked.total() - len(asked)} twice"
    )


def behind_a_backlog(size: int) -> tuple[int, float]:
    """The change that matters is the last in the backlog."""
    with open_world() as store:
        store.remember_all(
            [stilltrue.NewMemory("The door is red.", at=day(0)), *BOXES], check=False
        )
        texts = [
            *(f"The box{n % 200} is full, says {n}." for n in range(size)),
            "The door is blue.",
        ]
        store.observe_all(map(stilltrue.NewObservation, texts), defer=True)
        for calls in range(1, 100):
            (line,) = store.recall("door", 1).memories
            if not line.unchecked:
                assert line.text == texts[-1]
                return calls, len(store.judge.asked)
    raise SystemExit("The line was never checked.")


def main() -> None:
    identical_lines(2), document(10, replaced=True)  # Imports, and compiles the patterns.
    growth("remember --file, identical lines", identical_lines, 300)
    growth("The same with --check", lambda count: identical_lines(count, "--check"), 300)
    growth("remember_all from one document", lambda n: document(n, replaced=False), 400)
    growth("replace_document", lambda n: document(n, replaced=True), 400)
    long_list()
    for size in (100, 1_000, 10_000):
        calls, pairs = behind_a_backlog(size)
        print(f"recall behind {size:,} observations: checked in {calls} calls, with {pairs} pairs")


if __name__ == "__main__":
    main()
