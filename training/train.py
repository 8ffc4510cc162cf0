"""Tune the local judge and write its weights: `python -m training.train`."""

import argparse
import json
import random
import time
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from stilltrue.adapters.judges.local.base import joined
from stilltrue.adapters.judges.local.files import ADAPTER, BASE
from stilltrue.adapters.judges.local.wording import LABELS, reading
from stilltrue.adapters.models import open_tokenizer
from training.export import export
from training.network import Network

HERE = Path(__file__).parent
BATCH = 16
SECOND_READING_SHARE = 0.2
LEARNT = 0.9  # Of the examples whose label last had this probability, a round revisits a share.
STALE = torch.tensor([label in ("partial", "superseded", "contradicted") for label in LABELS])

Tokens = tuple[int, ...]


class Example(NamedTuple):
    tokens: Tokens
    label: int


def files_of(rounds: list[dict]) -> list[Path]:
    """The files of pairs that the rounds bring in."""
    return [HERE / "pairs" / f"{name}.jsonl" for each in rounds for name in each["adds"]]


def examples(files: Iterable[Path]) -> list[Example]:
    """Every pair in its first reading, and a fixed share in its second too."""
    tokenize = open_tokenizer(BASE.folder())
    found = []
    for path in files:
        for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            twice = zlib.crc32(row["event"].encode()) / 2**32 < SECOND_READING_SHARE
            for second in (False, True)[: 1 + twice]:
                texts = reading(row["memory"], row["event"], second=second)
                found.append(
                    Example(tuple(joined(*map(tokenize, texts))), LABELS.index(row["label"]))
                )
    return found


def batches(chosen: list[Example], rng: random.Random) -> list[list[Example]]:
    """Shuffled batches of nearly equal length, so that little is spent on padding."""
    ordered = sorted(chosen, key=lambda example: len(example.tokens) + rng.random() * 2)
    groups = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
    return rng.sample(groups, len(groups))


def padded(rows: list[Tensor]) -> tuple[Tensor, Tensor]:
    """One tensor of the rows, and the mask of their real tokens."""
    lengths = torch.tensor([len(row) for row in rows])
    return pad_sequence(rows, batch_first=True), torch.arange(lengths.max()) < lengths[:, None]


def lower_states(network: Network, batch: list[Example], cache: dict[Tokens, Tensor]):
    """The batch's states after the frozen layers, computed once for each example."""
    if new := [example.tokens for example in batch if example.tokens not in cache]:
        states = network.lower(*padded([torch.tensor(tokens) for tokens in new]))
        for tokens, state in zip(new, states, strict=True):
            cache[tokens] = state[: len(tokens)].half()
    states, mask = padded([cache[example.tokens] for example in batch])
    return states.float(), mask


def loss_of(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy, and a second term for the mistake that matters: stale against true."""
    odds = logits[:, STALE].logsumexp(-1) - logits[:, ~STALE].logsumexp(-1)
    stale = F.binary_cross_entropy_with_logits(odds, STALE[labels].float())
    return F.cross_entropy(logits, labels, label_smoothing=0.02) + 0.5 * stale


def train_round(network, optimizer, number: int, plan: list[dict], cache, fit) -> None:
    """One pass over the files that have joined so far. `fit` is how well each example is known."""
    rng = random.Random(number)
    torch.manual_seed(number)
    known, revisit = examples(files_of(plan[: number + 1])), plan[number]["revisit"]
    chosen = [e for e in known if fit.get(e.tokens, 0) < LEARNT or rng.random() < revisit]
    steps, (start, end) = batches(chosen, rng), plan[number]["rate"]
    began, recent = time.monotonic(), []
    for step, batch in enumerate(steps):
        warm = min(1, (step + 1) / 20) if number == 0 else 1
        optimizer.param_groups[0]["lr"] = warm * (start + (end - start) * step / len(steps))
        labels = torch.tensor([example.label for example in batch])
        logits = network(*lower_states(network, batch, cache))
        loss_of(logits, labels).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        right = logits.detach().softmax(-1)[range(len(batch)), labels].tolist()
        fit.update(zip((example.tokens for example in batch), right, strict=True))
        recent += right
        if step % 25 == 24 or step == len(steps) - 1:
            print(
                f"round {number + 1}, step {step + 1}/{len(steps)}, "
                f"{time.monotonic() - began:.0f} s: "
                f"mean probability of the label {sum(recent) / len(recent):.3f}",
                flush=True,
            )
            recent = []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--work",
        type=Path,
        default=Path("build/training"),
        help="the folder for checkpoints; finished rounds found there are not run again",
    )
    parser.add_argument("--out", type=Path, default=ADAPTER, help="where the weights go")
    arguments = parser.parse_args()
    work = arguments.work
    work.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    network = Network()
    optimizer = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), fused=True)
    states = work / "states.pt"
    cache, fit = torch.load(states) if states.exists() else {}, {}
    plan = json.loads((HERE / "rounds.json").read_text())
    for number in range(len(plan)):
        checkpoint = work / f"round-{number + 1}.pt"
        if checkpoint.exists():
            weights, moments, fit = torch.load(checkpoint)
            network.load_state_dict(weights)
            optimizer.load_state_dict(moments)
            continue
        train_round(network, optimizer, number, plan, cache, fit)
        torch.save((network.state_dict(), optimizer.state_dict(), fit), checkpoint)
        torch.save(cache, states)
    seen = random.Random(0).sample(examples(files_of(plan)), 48)
    export(network, (padded([torch.tensor(example.tokens)]) for example in seen), arguments.out)


if __name__ == "__main__":
    main()
