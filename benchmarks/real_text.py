"""The default judge and screen on text that others wrote, through the whole pipeline.

Run as `python -m benchmarks.real_text CLONES [SET...]`. With `--dev` it replays the development
sets, and lists the mistakes. Those of the test sets are never shown, so that nobody tunes on them.
Every observation is a dry run, so that one mistake neither hides nor causes another.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path

import stilltrue
from benchmarks.outside.episodes import SETS, Episode, Forget, Observation
from stilltrue import Action, Disposition, Report, Store

Tell = Callable[[Store, str], Report]


def dry_run(store: Store, text: str) -> Report:
    """What an observation would do."""
    return store.observe(text, dry_run=True)


def replay(
    episodes: Iterable[Episode], root: Store, tell: Tell = dry_run
) -> Iterator[tuple[Observation, Report, Store]]:
    """Each observation, its report, and its episode's own namespace of an empty store."""
    for number, episode in enumerate(episodes):
        store, ids = root.within(f"episode-{number}"), {}
        for kind, steps in groupby(episode, type):
            if kind is str:
                stored = store.remember_all(map(stilltrue.NewMemory, steps), check=False)
                ids |= {memory.text: memory.id for memory in stored}
                continue
            for step in steps:
                if isinstance(step, Forget):
                    store.forget(ids[step.text])
                else:
                    yield step, tell(store, step.text), store


def outcomes(observation: Observation, report: Report) -> Iterator[tuple[str, str]]:
    """What became of each stale memory, and of each other one that was touched."""
    verdicts = {verdict.text: verdict for verdict in report.verdicts}
    for text in observation.stale - set(verdicts):
        yield "stale, screened out", text
    for text, verdict in verdicts.items():
        spared = verdict.action in (Action.NONE, Action.CONFIRM)
        fate = "missed" if spared else "retired" if verdict.action.retires else "flagged"
        if verdict.action == "note":
            fate = "noted"
        if verdict.action.retires and verdict.disposition is Disposition.PARTIAL:
            fate = "retired in part"
        if text in observation.stale:
            yield f"stale, {fate}", text
        elif not spared and text in observation.either:
            yield f"changed, {fate}", text
        elif not spared and observation.rest_true:
            yield f"true, {fate}", text


def measure(
    episodes: Iterable[Episode], show: Callable[[str], None], root: Store, tell: Tell = dry_run
) -> Counter[str]:
    """The counts of one set. `show` is given each mistake.

    Where the other memories are known to be true, each text is also the query of a recall. A line
    of that has a needless note if any earlier text of the episode would have left one on it.
    """
    counts, noted = Counter[str](), set[tuple[str, str]]()
    for observation, report, store in replay(episodes, root, tell):
        if observation.rest_true:
            served = [(store.namespace, x.text) for x in store.recall(observation.text).memories]
            counts["served lines"] += len(served)
            counts["served lines with a needless note"] += len(noted.intersection(served))
        counts.update({"observations": 1, "pairs": len(report.verdicts)})
        counts.update(f"pairs read by {x.votes.model}" for x in report.verdicts if x.votes)
        rules = {verdict.text: verdict.rule for verdict in report.verdicts}
        for outcome, text in outcomes(observation, report):
            counts[outcome] += 1
            if outcome == "true, noted":
                noted.add((store.namespace, text))
            if not outcome.startswith(("changed", "stale, retired")):
                show(f"{outcome} ({rules.get(text)}): {text} | {observation.text}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(SETS))
    parser.add_argument("--dev", action="store_true")
    arguments = parser.parse_args()
    for name in arguments.sets or SETS:
        episodes = SETS[name](arguments.clones, "dev" if arguments.dev else "test")
        with stilltrue.open(":memory:") as root:
            counts = measure(episodes, print if arguments.dev else lambda _: None, root)
        print(name, *(f"{counts[key]:6}  {key}" for key in sorted(counts)), sep="\n", flush=True)


if __name__ == "__main__":
    main()
