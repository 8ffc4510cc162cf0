"""Fit how the judge's two models are pooled, and all its thresholds, on the development sets.

Run as `python -m training.calibrate CLONES`. It writes `calibration.json` beside the weights, and
needs no PyTorch. The pairs are those that the screen shortlists, each read once:
`benchmarks.real_text --dev` shows what the whole pipeline makes of them.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import attrs
import numpy as np

import stilltrue
from benchmarks.corpus import cases
from benchmarks.outside.episodes import SETS, Episode, Observation
from benchmarks.real_text import replay
from stilltrue.adapters.readers.local.models import encoders
from stilltrue.adapters.readers.local.models.calibration import FILE, Calibration, log_odds
from stilltrue.adapters.readers.local.models.files import LARGE, SMALL
from stilltrue.adapters.readers.local.models.judge import CLOSEST
from stilltrue.adapters.readers.local.models.wording import STALE, reading
from stilltrue.testing import ScriptedJudge

FATES = ("left alone", "noted", "in review", "retired")
COSTS = {
    "true": (0, 0.15, 0.8, 10),
    "stale in part": (7, 3, 0, 10),
    "stale": (7, 3, 2, 0),
}
"""What each of `FATES` costs, for each kind of memory."""
GRID = {
    "notes_from": (0.02, 0.03, 0.05, 0.1, 0.2),
    "reviews_from": (0.5, 0.55, 0.6, 0.65, 0.7),
    "retires_from": tuple(percent / 100 for percent in range(71, 96)),
    "partial_from": (0.1, 0.2, 0.3, 0.4),
}
"""The thresholds that are tried. A change must be likelier than not to mark a memory."""


class Case(NamedTuple):
    """A pair, where `rank` is the memory's place among the closest, and `truth` is in `COSTS`."""

    source: str
    memory: str
    evidence: str
    rank: int
    truth: str


class Outputs(NamedTuple):
    """Both models' log odds of a change for each case. NaN is for a model that isn't run."""

    small: np.ndarray
    large: np.ndarray
    partial: np.ndarray


def development(clones: Path) -> Iterator[Case]:
    """Every pair whose answer is known. Which passage of several makes a memory stale is not."""
    for row in cases("judge-dev"):
        truth = "stale" if row["label"] in STALE else "true"
        truth = "stale in part" if row["label"] == "partial" else truth
        yield Case("written", row["memory"], row["event"], 1, truth)
    sets = {name: make(clones, "dev") for name, make in SETS.items()} | {"stream": [_stream()]}
    for name, episodes in sets.items():
        judge = ScriptedJudge()
        for seen, _, _ in replay(episodes, stilltrue.open(":memory:", judge=judge)):
            for text in sorted(seen.stale):
                if pairs := [pair for pair in judge.asked if pair.memory == text]:
                    closest = min(pairs, key=lambda pair: pair.rank)
                    yield Case(name, text, closest.evidence, closest.rank, "stale")
            for pair in judge.asked:
                if seen.rest_true and pair.memory not in seen.stale | seen.either:
                    yield Case(name, pair.memory, pair.evidence, pair.rank, "true")
            judge.asked.clear()


def _stream() -> Episode:
    """The stream's changes are never applied here, so what one made stale isn't counted again."""
    texts = {row["id"]: row["text"] for row in cases("stream-memories")}
    episode: Episode = list(texts.values())
    touched: frozenset[str] = frozenset()
    for row in cases("stream-dev"):
        stale = frozenset(texts[id] for id in row["stale"])
        touched |= stale | {texts[id] for id in row["unsettled"]}
        episode.append(Observation(row["text"], stale, touched, rest_true=True))
    return episode


def read(found: Sequence[Case]) -> Outputs:
    """Run the small model on all, and the large one on all that it might be given."""
    sequences = [encoders.tokens(*reading(case.memory, case.evidence)) for case in found]
    small = np.array([log_odds(each) for each in encoders.run(SMALL, sequences)])
    passed = np.flatnonzero(_passed(found, small, min(GRID["notes_from"])))
    large, partial = np.full((2, len(found)), np.nan)
    outputs = encoders.run(LARGE, [sequences[number] for number in passed])
    large[passed] = [log_odds(each) for each in outputs]
    partial[passed] = [encoders.shares(each, STALE)["partial"] for each in outputs]
    return Outputs(small, large, partial)


def pooling(found: Sequence[Case], outputs: Outputs) -> dict[str, float]:
    """The logistic regression of staleness on both models' log odds, by Newton's method."""
    both = ~np.isnan(outputs.large)
    inputs = np.column_stack([outputs.large, outputs.small, np.ones(len(found))])[both]
    stale, weights = np.array([case.truth != "true" for case in found])[both], np.zeros(3)
    for _ in range(30):
        chance = _chance(inputs @ weights)
        curvature = (inputs.T * chance * (1 - chance)) @ inputs
        weights -= np.linalg.solve(curvature, inputs.T @ (chance - stale))
    return dict(zip(("large", "small", "bias"), weights.round(3).tolist(), strict=True))


def fates(found: Sequence[Case], outputs: Outputs, given: Calibration) -> np.ndarray:
    """For each case, the index in `FATES` of what would become of its memory."""
    chance = _chance(given.large * outputs.large + given.small * outputs.small + given.bias)
    retired = (chance >= given.retires_from) & (outputs.partial < given.partial_from)
    steps = np.sum([chance > given.notes_from, chance > given.reviews_from, retired], axis=0)
    return steps * _passed(found, outputs.small, given.notes_from)


def _passed(found: Sequence[Case], small: np.ndarray, least: float) -> np.ndarray:
    return np.array([case.rank <= CLOSEST for case in found]) | (_chance(small) > least)


def _chance(odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-odds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    pairs = dict.fromkeys(development(parser.parse_args().clones))
    found = [case for case in pairs if encoders.tokens(*reading(case.memory, case.evidence))]
    outputs, costs = read(found), np.array([COSTS[case.truth] for case in found])
    weights = pooling(found, outputs)
    tried = (dict(zip(GRID, values, strict=True)) for values in product(*GRID.values()))

    def cost(given: Calibration) -> float:
        return costs[np.arange(len(found)), fates(found, outputs, given)].sum()

    best = min((Calibration(**weights, **thresholds) for thresholds in tried), key=cost)
    FILE.write_text(json.dumps(attrs.asdict(best), indent=2) + "\n", "utf-8")
    print(best, f"costs {cost(best):.0f}")
    kinds = [(case.truth, case.source) for case in found]
    counts = Counter(zip(kinds, fates(found, outputs, best).tolist(), strict=True))
    for kind in sorted(set(kinds)):
        own = (f"{counts[kind, number]} {fate}" for number, fate in enumerate(FATES))
        print(f"{', '.join(kind)}: {', '.join(own)}")


if __name__ == "__main__":
    main()
