"""The local judge on the blind test pairs, through the whole pipeline, with its trade-off drawn.

Run as `python -m benchmarks.judge_quality`; it needs matplotlib. The tables are those of
`stilltrue eval judge`, less the list of mistakes, so that nobody tunes on them by accident.
"""

from functools import partial
from pathlib import Path

import attrs
from matplotlib.figure import Figure

from benchmarks.corpus import cases
from stilltrue.adapters import wiring
from stilltrue.adapters.entrypoints.cli.common import say
from stilltrue.adapters.entrypoints.cli.evaluating import judge_report
from stilltrue.adapters.entrypoints.evaluation.judge import Case, Scores, evaluate
from stilltrue.adapters.readers.local.models import LocalJudge
from stilltrue.adapters.screens.tuned import TunedScreen

PLOT = Path(__file__).parent.parent / "docs" / "images" / "trade-off.png"


def draw(scores: Scores) -> None:
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    thresholds = [each.threshold for each in scores.trade_off]
    for name, label in (("missed", "Stale, not retired"), ("wrong", "Wrongly retired")):
        rates = [getattr(each, name) for each in scores.trade_off]
        axes.plot(thresholds, [100 * r.count / r.total for r in rates], marker="o", label=label)
    axes.axvline(scores.policy.contradicts_to, color="grey", linestyle=":", label="Default")
    axes.set(xlabel="Retire when still_true is at most", ylabel="% of cases", ylim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(PLOT, dpi=130)


def main() -> None:
    pairs = [Case(**row) for row in cases("judge-test")]
    scratch = partial(wiring.open, ":memory:")
    scores = evaluate(pairs, scratch, judge=LocalJudge(), screen=TunedScreen())
    say(*judge_report(attrs.evolve(scores, wrong_retirements=())))
    draw(scores)


if __name__ == "__main__":
    main()
