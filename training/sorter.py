"""Make the sorter's weights: `python -m training.sorter CLONES`."""

import argparse
import random
import time
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from stilltrue.adapters.readers.english.language import English
from stilltrue.adapters.readers.local.models.files import SORTER
from stilltrue.adapters.readers.local.models.sorter import windows
from stilltrue.adapters.readers.local.models.wording import FLAGS, STANCES, WORD_KINDS
from stilltrue.application.pipeline.placing import OPENING
from stilltrue.application.ports.judge import Exchange
from training import turns
from training.marks import Marked, Part
from training.network import MATRICES, Network
from training.shipping import ship
from training.states import States, Tokens, batches
from training.tuning import kept

BATCH, RATE, FURTHER_RATE = 16, 1e-3, 6e-4
STARTS_WEIGHT = 2.0

_KINDS = {
    "fact": ("lasting",),
    "rule": ("instruction",),
    "remark": ("passing",),
    "told": ("lasting", "passing"),
    "task": ("nothing",),
    "forget": ("forget",),
    "pretend": ("pretended",),
    "pasted": ("pasted",),
    "takenback": ("taken_back",),
}
_STATEMENTS = ("fact", "rule", "remark")


class Example(NamedTuple):
    """One window of a turn. Each row of the tensors is for the word whose token is at `places`."""

    tokens: Tokens
    places: Tensor
    weights: Tensor
    kinds: Tensor
    """Which kinds are right."""
    stances: Tensor
    """The right stance's number, or -1 for a word of no statement."""
    flags: Tensor
    """1 or 0 for each of `FLAGS`, or -1 where it doesn't apply."""


def exchange(turn: Marked) -> Exchange:
    """What came before a turn, as `listen` would give it to the sorter."""
    last = English().last_sentence
    return Exchange(
        turn.earlier, last(turn.before, OPENING, question=True) or last(turn.before, OPENING)
    )


def examples(turn: Marked) -> Iterator[Example]:
    """A turn's windows. A word of a long span counts for less than one of a short span."""
    ends = list(accumulate(len(each.text) for each in turn.parts))
    for window in windows(exchange(turn), turn.text):
        words = [(span, place) for span, place in window.words if turn.text[slice(*span)].strip()]
        numbers = [bisect_right(ends, end - 1) for (_, end), _ in words]
        sizes, parts = Counter(numbers), [turn.parts[number] for number in numbers]
        starts = [n != before for n, before in zip(numbers, [None, *numbers], strict=False)]
        if words:
            yield Example(
                tuple(window.tokens),
                torch.tensor([place for _, place in words]),
                torch.tensor([sizes[number] ** -0.7 for number in numbers]),
                torch.tensor([[kind in _KINDS[x.kind] for kind in WORD_KINDS] for x in parts]),
                torch.tensor([_stance(each) for each in parts]),
                torch.tensor(list(map(_flags, parts, starts))),
            )


def _stance(part: Part) -> int:
    if part.kind not in _STATEMENTS:
        return -1
    return next((n for n, stance in enumerate(STANCES) if stance in part.flags), 0)


def _flags(part: Part, starts: bool) -> list[float]:
    states = part.kind in _STATEMENTS
    return [*(float(x in part.flags) if states else -1.0 for x in ("dep", "asked")), float(starts)]


def loss_of(logits: Tensor, batch: Sequence[Example]) -> Tensor:
    """The mean loss of the words' kinds, stances and flags."""
    rows = torch.cat([own[each.places] for own, each in zip(logits, batch, strict=True)])
    weights, kinds, stances, flags = (torch.cat([x[n] for x in batch]) for n in range(2, 6))
    kind, stance, flag = rows.split([len(WORD_KINDS), len(STANCES), len(FLAGS)], -1)
    loss = -kind.log_softmax(-1).masked_fill(~kinds, -1e4).logsumexp(-1)
    loss = loss + F.cross_entropy(stance, stances, ignore_index=-1, reduction="none")
    raised = F.binary_cross_entropy_with_logits(flag, flags.clamp(min=0), reduction="none")
    raised = raised * (flags >= 0)
    loss = loss + raised[:, :-1].sum(-1) / 2
    return (loss * weights).sum() / weights.sum() + STARTS_WEIGHT * raised[:, -1].mean()


def _batches(some: Sequence[Example], rng: random.Random) -> list[list[Example]]:
    return batches(some, lambda each: len(each.tokens), BATCH, rng)


def tune(network: Network, train: Sequence[Example], rate: float, work: Path) -> None:
    """Train for one epoch, going on from any checkpoint in `work`."""
    states, checkpoint = States(network, work / "states.db"), work / "checkpoint.pt"
    optimizer = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), fused=True)
    rng, done, recent, began = random.Random(0), 0, [], time.process_time()
    steps = _batches(train, rng)
    print(len(train), "examples,", sum(len(x.tokens) for x in train), "tokens", flush=True)
    if checkpoint.exists():
        weights, moments, done = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimizer.load_state_dict(moments)
    network.train()
    for step, batch in list(enumerate(steps, 1))[done:]:
        torch.manual_seed(step)
        optimizer.param_groups[0]["lr"] = rate * min(step / 40, 1 - (step - 1) / len(steps))
        loss = loss_of(network(*states([each.tokens for each in batch])), batch)
        loss.backward()
        recent.append(loss.item())
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        if step % 50 == 0 or step == len(steps):
            torch.save((network.state_dict(), optimizer.state_dict(), step), work / "new.pt")
            (work / "new.pt").replace(checkpoint)
            spent, mean = time.process_time() - began, fmean(recent[-50:])
            print(f"step {step}/{len(steps)}, {spent:.0f} CPU s: loss {mean:.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="the folder of clones")
    parser.add_argument("--work", type=Path, default=Path("build/training/sorter"))
    parser.add_argument("--further", action="store_true", help="start from the shipped weights")
    arguments = parser.parse_args()
    work = arguments.work / ("further" if arguments.further else "first")
    work.mkdir(parents=True, exist_ok=True)
    data = turns.Turns(*kept(work / "data.pickle", lambda: tuple(turns.gather(arguments.clones))))
    torch.manual_seed(0)
    network = Network(SORTER, frozen=16, rank=16, tuned=MATRICES)
    train = [each for turn in data.train for each in examples(turn)]
    if arguments.further:
        network.take_shipped(SORTER)
    tune(network, train, FURTHER_RATE if arguments.further else RATE, work)
    development = {
        name: _batches([each for turn in some for each in examples(turn)], random.Random(0))
        for name, some in (("real turns", data.real), ("written turns", data.written))
    }
    samples = [each.tokens for each in random.Random(0).sample(train, 64)]
    ship(network, SORTER, development, loss_of, samples)


if __name__ == "__main__":
    main()
