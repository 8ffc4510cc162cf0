"""How often a shuffled history ends differently from the same one in date order.

Run as `python -m benchmarks.order [HISTORIES]`. The screen is the real one, and nothing is
`exhaustive`. The judge answers from the stream's labels, so a difference can only come from which
pairs were judged.
"""

import random
import sys
from datetime import UTC, datetime, timedelta
from functools import cache

import stilltrue
from benchmarks.corpus import cases
from stilltrue.adapters.screens.tuned import TunedScreen
from stilltrue.testing import ScriptedJudge

OBSERVATIONS, OTHERS = 30, 150
START = datetime(2025, 1, 1, tzinfo=UTC)

Step = tuple[str, str, datetime]


class KeptScreen:
    """The real screen, embedding each text once."""

    def __init__(self) -> None:
        screen = TunedScreen()
        self.name, self._one = screen.name, cache(lambda text: screen.embed([text])[0])

    def embed(self, texts: list[str]) -> list[list[float]]:
        return [self._one(text) for text in texts]


def ending(steps: list[Step], judge: ScriptedJudge, screen: KeptScreen) -> set[tuple[str, str]]:
    with stilltrue.open(":memory:", judge=judge, screen=screen) as store:
        for use, text, at in steps:
            if use == "remember":
                store.remember(text, at=at, check=False)
            else:
                store.observe(text, at=at)
        return {(memory.text, memory.status) for memory in store.memories()}


def main() -> None:
    texts = {row["id"]: row["text"] for row in cases("stream-memories")}
    stream = cases("stream-dev")
    stale = [(texts[id], row["text"]) for row in stream for id in row["stale"]]
    changes = dict.fromkeys(stale, "superseded")
    screen, different, lines, missed, total = KeptScreen(), 0, 0, 0, 0
    histories = int(sys.argv[1]) if sys.argv[1:] else 40
    for seed in range(histories):
        chance = random.Random(seed)
        rows = chance.sample(stream, OBSERVATIONS)
        ids = {*(id for row in rows for id in row["stale"]), *chance.sample(sorted(texts), OTHERS)}
        steps = [
            ("remember", texts[id], START + timedelta(minutes=n))
            for n, id in enumerate(sorted(ids))
        ]
        steps += [
            ("observe", row["text"], START + timedelta(days=n)) for n, row in enumerate(rows, 1)
        ]
        dated = ending(steps, ScriptedJudge(changes), screen)
        shuffled = ending(chance.sample(steps, len(steps)), ScriptedJudge(changes), screen)
        different, lines = (
            different + (dated != shuffled),
            lines + len(dated - shuffled) + len(shuffled - dated),
        )
        total += sum(len(row["stale"]) for row in rows)
        missed += len({text for text, _ in shuffled - dated} & {text for text, _ in stale})
    print(f"{different} of {histories} shuffled histories ended differently,")
    print(f"in {lines} live memories, over {total} changes.")
    print(f"Stale memories that only the shuffled order served: {missed}")


if __name__ == "__main__":
    main()
