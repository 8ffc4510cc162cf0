"""Tune the small model further, on people's own words: `python -m training.voices CLONES`.

In the first round of training, people's own chat is only ever harmless, so that sounding human
predicts "harmless". Here each real turn comes with a memory that it makes false, and with close
ones that it leaves true. Earlier examples are mixed in, so that they aren't forgotten.
"""

import argparse
import random
import re
from collections.abc import Iterator
from pathlib import Path

import torch

from benchmarks.outside.clones import mark
from training import prompts, train
from training.examples import FRAMES, Pair, rows
from training.tuning import Round, kept

ROUNDS = (Round(5e-4, 3e-4, 1), Round(3e-4, 0, 0.5))
_FIRST_PERSON = re.compile(r"\b(?:I|my|me)\b|:", re.IGNORECASE)


def in_peoples_words(clones: Path) -> Iterator[Pair]:
    """Model-written memories, each against a turn that a person wrote."""
    labels = rows("labels/changes.jsonl")
    turns = {name: prompts.turns_of(clones, name) for name in {row["source"] for row in labels}}
    for row in labels:
        text = turns[row["source"]][row["row"]].text
        if mark(text) != row["turn"]:
            raise ValueError(f"{row['source']}, row {row['row']}: the text has changed")
        yield from (Pair(memory, text, label) for memory, label in row["memories"])


def in_transcripts(pairs: list[Pair], rng: random.Random) -> Iterator[Pair]:
    """The pairs with a speaker's name before the evidence, where that changes nothing."""
    for pair in pairs:
        name = rng.choice(FRAMES["names"])
        if not _FIRST_PERSON.search(pair.evidence) and name not in pair.memory + pair.evidence:
            yield pair._replace(evidence=f"{name}: {pair.evidence}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="the folder of clones")
    parser.add_argument("--work", type=Path, default=Path("build/training/voices"))
    arguments, rng = parser.parse_args(), random.Random(0)
    clones, work = arguments.clones, arguments.work
    work.mkdir(parents=True, exist_ok=True)
    data = train.Data(*kept(work / "data.pickle", lambda: tuple(train.gather(clones))))
    pairs = [
        *in_peoples_words(clones),
        *rng.sample(data.core, 3500),
        *in_transcripts(rng.sample(data.core, 700), rng),
        *rng.sample(data.harmless, 3000),
        *rng.sample(data.doubted, 400),
    ]
    torch.manual_seed(0)
    network = train.small_network()
    network.start_from(train.SMALL, head=True)
    train.tune_and_ship(train.SMALL, network, pairs, ROUNDS, 32, clones, work)


if __name__ == "__main__":
    main()
