"""The tuned screen against the untuned one, on text that others wrote.

Run as `python -m benchmarks.screens CLONES`. It counts the stale memories that each screen ranks
among the closest, which both of the judge's models read, and those that it shortlists at all.
"""

import sys
from collections import Counter
from pathlib import Path

import stilltrue
from benchmarks.outside.episodes import SETS
from benchmarks.real_text import replay
from stilltrue.adapters.readers.local.models.judge import CLOSEST
from stilltrue.adapters.screens.embedding import EmbeddingScreen
from stilltrue.adapters.screens.tuned import TunedScreen
from stilltrue.testing import ScriptedJudge


def main(clones: Path) -> None:
    for name in ("manuals", "beam"):
        episodes = [*SETS[name](clones, "dev"), *SETS[name](clones, "test")]
        for label, screen in (("tuned", TunedScreen()), ("untuned", EmbeddingScreen())):
            judge, counts = ScriptedJudge(), Counter[str]()
            store = stilltrue.open(":memory:", judge=judge, screen=screen)
            for seen, _, _ in replay(episodes, store):
                ranks = [pair.rank for pair in judge.asked if pair.memory in seen.stale]
                counts["stale"] += 1
                counts["shortlisted"] += bool(ranks)
                counts["among the closest"] += any(rank <= CLOSEST for rank in ranks)
                judge.asked.clear()
            print(f"{name}, {label}:", *(f"{n} {what};" for what, n in counts.items()), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
