"""Replays a stream of observations, mostly chatter, over memories with many look-alikes.

Run as `python -m benchmarks.stream [STREAM]`: `test`, `test-2` or `dev`. The mistakes of the last
are listed. Those of the test streams are never shown, so that nobody tunes on them.
"""

import sys
from collections import Counter

import stilltrue
from benchmarks.corpus import cases
from stilltrue import Action, Verdict


def grade(verdict: Verdict, stale: set[str], unsettled: set[str]) -> str | None:
    """What a verdict counts as. A successor is never listed as stale, so it counts as true."""
    if verdict.action in (Action.NONE, Action.CONFIRM):
        return None
    if verdict.action is Action.NOTE:
        if verdict.memory_id in unsettled:
            return "doubtful, noted"
        return "stale, noted" if verdict.memory_id in stale else "needlessly noted"
    if verdict.memory_id in stale:
        return "stale, retired" if verdict.action.retires else "stale, flagged"
    if verdict.action.retires:
        return "wrongly retired"
    return "doubtful, flagged" if verdict.memory_id in unsettled else "needlessly flagged"


def main() -> None:
    which = sys.argv[1] if sys.argv[1:] else "test"
    memories, stream, dev = cases("stream-memories"), cases(f"stream-{which}"), which == "dev"
    counts: Counter[str | None] = Counter()
    with stilltrue.open(":memory:") as store:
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
                if dev and outcome in ("wrongly retired", "needlessly flagged"):
                    print(f"{outcome} ({verdict.rule}): {verdict.text} | {row['text']}")
    print(
        f"{len(stream)} observations over {len(memories):,} memories, judged by {store.judge.name}"
    )
    for name in sorted(filter(None, counts)):
        print(f"{counts[name]:5}  {name}")
    for name in ("wrongly retired", "needlessly flagged"):
        print(f"{100 * counts[name] / len(stream):5.1f}  {name} per 100 observations")


if __name__ == "__main__":
    main()
