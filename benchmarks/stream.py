"""Replays a stream of observations, mostly chatter, over memories with many look-alikes.

Run as `python -m benchmarks.stream [STREAM]`: `test`, `test-2` or `dev`. The mistakes of the last
are listed. Those of the test streams are never shown, so that nobody tunes on them.
"""

import sys
import time
from collections import Counter
from collections.abc import Sequence

import stilltrue
from benchmarks.corpus import cases
from stilltrue import Action, Ask, Judge, Pair, Rule, Verdict, Votes


class Timed:
    """A judge that counts its pairs and its seconds, for each reading."""

    def __init__(self, judge: Judge) -> None:
        self.judge, self.name, self.policy = judge, judge.name, judge.policy
        self.pairs: Counter[bool] = Counter()
        self.seconds = {False: 0.0, True: 0.0}

    def vote(self, pairs: Sequence[Pair], ask: Ask) -> Sequence[Votes]:
        start = time.perf_counter()
        votes = self.judge.vote(pairs, ask)
        self.seconds[ask.second_opinion] += time.perf_counter() - start
        self.pairs[ask.second_opinion] += len(pairs)
        return votes


def grade(verdict: Verdict, stale: set[str], unsettled: set[str]) -> str | None:
    """What a verdict counts as. A successor is never listed as stale, so it counts as true."""
    if verdict.action in (Action.NONE, Action.CONFIRM):
        return None
    if verdict.memory_id in stale:
        return "stale, retired" if verdict.action.retires else "stale, flagged"
    if verdict.action.retires:
        return "wrongly retired"
    return "doubtful, flagged" if verdict.memory_id in unsettled else "needlessly flagged"


def main() -> None:
    which = sys.argv[1] if sys.argv[1:] else "test"
    memories, stream, dev = cases("stream-memories"), cases(f"stream-{which}"), which == "dev"
    with stilltrue.open(":memory:") as default:
        judge = Timed(default.judge)
    counts: Counter[str | None] = Counter()
    with stilltrue.open(":memory:", judge=judge) as store:
        stored = store.remember_all(
            (stilltrue.NewMemory(row["text"]) for row in memories), check=False
        )
        ids = {row["id"]: memory.id for row, memory in zip(memories, stored, strict=True)}
        for row in stream:
            stale, unsettled = ({ids[id] for id in row[key]} for key in ("stale", "unsettled"))
            report = store.observe(row["text"])
            if report.error:
                sys.exit(report.error)
            counts.update({"stale": len(stale), "doubtful": len(unsettled)})
            counts["stale, screened out"] += len(stale - {v.memory_id for v in report.verdicts})
            for verdict in report.verdicts:
                outcome = grade(verdict, stale, unsettled)
                counts[outcome] += 1
                if verdict.rule is Rule.SECOND_OPINION:
                    counts[f"second opinion held back: {outcome}"] += 1
                if dev and outcome in ("wrongly retired", "needlessly flagged"):
                    print(f"{outcome} ({verdict.rule}): {verdict.text} | {row['text']}")
    print(f"{len(stream)} observations over {len(memories):,} memories, judged by {judge.name}")
    for name in sorted(filter(None, counts)):
        print(f"{counts[name]:5}  {name}")
    for name in ("wrongly retired", "needlessly flagged"):
        print(f"{100 * counts[name] / len(stream):5.1f}  {name} per 100 observations")
    share = judge.seconds[True] / sum(judge.seconds.values())
    print(f"{judge.pairs[False] / len(stream):5.1f}  pairs judged for each observation")
    print(f"{judge.pairs[True]:5}  second opinions, {share:.1%} of the judge's time")


if __name__ == "__main__":
    main()
