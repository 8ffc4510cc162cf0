"""Score the shipped judge on the development pairs: `python -m training.calibrate`.

It prints what each retirement threshold would do, and then the mistakes at the shipped one.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path

from attrs import evolve

from stilltrue.adapters.judges.local import LocalJudge
from stilltrue.application.ports.judge import Ask, Pair
from stilltrue.domain.rules.disposition import Disposition, Policy, Votes, dispose

DEVELOPMENT = Path(__file__).parents[1] / "benchmarks/data/judge-dev.jsonl"
STALE = ("superseded", "contradicted")


def outcome(first: Votes, second: Votes, policy: Policy) -> str:
    """What becomes of the memory if the evidence is settled: retired, review or kept."""
    disposition = dispose(first, policy)
    if disposition.falsifies:
        return "retired" if dispose(second, policy).falsifies else "review"
    return "review" if disposition in (Disposition.PARTIAL, Disposition.UNCERTAIN) else "kept"


def summary(labels: Sequence[str], votes: Sequence[tuple[Votes, Votes]], policy: Policy) -> str:
    """One line of counts."""
    stale, true, right = [], [], 0
    for label, (first, second) in zip(labels, votes, strict=True):
        right += dispose(first, policy) == label.replace("holds", "confirmed")
        if label != "partial":
            (stale if label in STALE else true).append(outcome(first, second, policy))
    return (
        f"right {right / len(labels):.1%}; "
        f"of {len(true)} true: {true.count('retired')} retired, {true.count('review')} in review; "
        f"of {len(stale)} stale: {stale.count('retired')} retired, {stale.count('kept')} missed"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="?", type=Path, default=DEVELOPMENT)
    lines = parser.parse_args().pairs.read_text(encoding="utf-8").splitlines()
    rows, judge = [json.loads(line) for line in lines], LocalJudge()
    pairs = [Pair(memory=row["memory"], evidence=row["event"]) for row in rows]
    asks = (Ask(policy=judge.policy, second_opinion=second) for second in (False, True))
    votes = list(zip(*(judge.vote(pairs, ask) for ask in asks), strict=True))
    for limit in (0.3, 0.2, 0.15, 0.1, 0.07, 0.05, 0.03):
        policy = evolve(judge.policy, contradict_max=limit + judge.policy.margin)
        print(f"still_true <= {limit:.2f}:", summary([r["label"] for r in rows], votes, policy))
    for row, (first, second) in zip(rows, votes, strict=True):
        wanted = "retired" if row["label"] in STALE else "kept"
        found = outcome(first, second, judge.policy)
        if found != ("review" if row["label"] == "partial" else wanted):
            print(
                f"{row['label']}, but {found} ({first.still_true:.2f}, {second.still_true:.2f}): "
                f"{row['memory']} | {row['event']}"
            )


if __name__ == "__main__":
    main()
