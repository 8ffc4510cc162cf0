"""Make the weights of the screen and the judge from nothing: `python -m training.train CLONES`."""

import argparse
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch

from stilltrue.adapters.models import open_tokenizer
from stilltrue.adapters.readers.local.models import encoders
from stilltrue.adapters.readers.local.models.files import LARGE, SMALL, Encoder
from stilltrue.adapters.readers.local.models.wording import LABELS, STALE, reading
from stilltrue.adapters.screens import tuned as tuned_screen
from training import calibrate, real_pairs, screen, written_pairs
from training.examples import Pair, Span
from training.network import MATRICES, Network
from training.shipping import ship
from training.spans import spans
from training.states import batches
from training.tuning import Round, encoded, kept, loss_of, tune

SMALL_ROUNDS = (Round(1e-3, 7e-4, 1), Round(7e-4, 3e-4, 0.4), Round(3e-4, 0, 0.3))
LARGE_ROUNDS = (Round(7e-4, 4e-4, 1), Round(4e-4, 2e-4, 0.2), Round(2e-4, 0, 0.15))
HARD = 1300
"""How many of the harmless pairs that the small model is least sure of teach the large one."""
_KINDS_OF_TEXT = {
    **dict.fromkeys(("chats", "decode", "beam", "memora"), "chats"),
    **dict.fromkeys(("changelogs", "manuals"), "manuals"),
    **dict.fromkeys(("written", "stream"), "written pairs"),
}


class Data(NamedTuple):
    """`core` teaches both models. `harmless` is plentiful and mostly easy."""

    core: list[Pair]
    harmless: list[Pair]
    doubted: list[Pair]
    spans: list[Span]


def gather(clones: Path) -> Data:
    """Put every source's examples together."""
    rng = random.Random(0)
    chat = [*written_pairs.people(), *real_pairs.personas(clones, "monthly", rng)]
    changes = [pair for pair in chat if pair.label != "harmless"]
    core = [
        *written_pairs.typed(written_pairs.written(), rng),
        *written_pairs.in_passing(350, rng),
        *real_pairs.labelled(clones),
        *real_pairs.removed(clones, 150, rng),
        *rng.sample(changes, min(300, len(changes))),
    ]
    harmless = [
        *(pair for pair in chat if pair.label == "harmless"),
        *real_pairs.kept_true(clones, rng),
        *real_pairs.small_talk(clones, 700, rng),
    ]
    return Data(core, harmless, list(written_pairs.doubted(1800, rng)), spans(clones, rng))


def train_small(data: Data, clones: Path, work: Path) -> None:
    """Every head, on everything but a part of the harmless pairs, which stays new to it."""
    torch.manual_seed(0)
    harmless = random.Random(0).sample(data.harmless, len(data.harmless) * 3 // 4)
    items = [*data.core, *harmless, *data.doubted, *data.spans]
    network = Network(SMALL, frozen=2, rank=32, tuned=MATRICES)
    _tune_and_ship(SMALL, network, items, SMALL_ROUNDS, 32, clones, work)


def hardest(pairs: Sequence[Pair]) -> list[Pair]:
    """The harmless pairs that the small model would pass on, which are all that the large meets."""
    found = encoders.run(SMALL, [encoders.tokens(*reading(p.memory, p.evidence)) for p in pairs])
    stale = [sum(encoders.shares(each, LABELS)[label] for label in STALE) for each in found]
    return [pairs[i] for i in sorted(range(len(pairs)), key=stale.__getitem__)[-HARD:]]


def train_large(pairs: Sequence[Pair], clones: Path, work: Path) -> None:
    """The top half of the layers, on pairs alone."""
    torch.manual_seed(0)
    tuned = ("value", "mix", "widen", "narrow")
    network = Network(LARGE, frozen=12, rank=16, tuned=tuned)
    _tune_and_ship(LARGE, network, pairs, LARGE_ROUNDS, 16, clones, work)


def _tune_and_ship(
    encoder: Encoder,
    network: Network,
    items: Sequence[Pair | Span],
    rounds: Sequence[Round],
    size: int,
    clones: Path,
    work: Path,
) -> None:
    """Tune one of the judge's models, and write its weights unless they are worse than the last."""
    tokenize = open_tokenizer(SMALL.base.folder())
    examples = [encoded(item, tokenize) for item in items]
    (work / encoder.name).mkdir(exist_ok=True)
    tune(network, examples, rounds, size, work / encoder.name)
    rng, held_out = (
        random.Random(0),
        kept(work / "development.pickle", lambda: _development(clones)),
    )
    development = {
        name: batches([encoded(x, tokenize) for x in pairs], lambda x: len(x.tokens), size, rng)
        for name, pairs in held_out.items()
    }
    samples = [each.tokens for each in rng.sample(examples, 64)]
    ship(network, encoder, development, lambda *given: loss_of(*given)[0], samples)


def _development(clones: Path) -> dict[str, list[Pair]]:
    """The stale pairs of the development sets and the closest true ones, by the kind of text."""
    found = defaultdict(list)
    for case in calibrate.development(clones):
        stale, fits = case.truth != "true", encoders.tokens(*reading(case.memory, case.evidence))
        if fits and (stale or case.rank == 1):
            pair = Pair(case.memory, case.evidence, "stale" if stale else "harmless")
            found[_KINDS_OF_TEXT[case.source]].append(pair)
    return dict(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="the folder of clones")
    parser.add_argument(
        "--work",
        type=Path,
        default=Path("build/training"),
        help="the folder for checkpoints, from which an interrupted run goes on",
    )
    arguments = parser.parse_args()
    work = arguments.work
    work.mkdir(parents=True, exist_ok=True)
    data = Data(*kept(work / "data.pickle", lambda: tuple(gather(arguments.clones))))
    print({name: len(part) for name, part in data._asdict().items()}, flush=True)
    tuned_screen.WEIGHTS.write_bytes(kept(work / "screen.pickle", lambda: screen.tuned(data.core)))
    train_small(data, arguments.clones, work)
    hard = kept(work / "hard.pickle", lambda: hardest(data.harmless))
    train_large([*data.core, *hard], arguments.clones, work)


if __name__ == "__main__":
    main()
