"""The loop that tunes either encoder: one pass over everything, then passes over what is hard."""

import pickle
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import torch
from torch import Tensor
from torch.nn import functional as F

from stilltrue.adapters.readers.local.models.base import joined
from stilltrue.adapters.readers.local.models.wording import (
    KINDS,
    LABELS,
    OUTPUTS,
    STALE,
    reading,
    sorting,
)
from training.examples import Pair, Span, classes
from training.network import Network
from training.states import States, Tokens, batches

T = TypeVar("T")

LEARNT = 0.9
"""Of the examples whose label last had this probability, a round revisits only a share."""
SMOOTHING = 0.01


class Round(NamedTuple):
    first_rate: float
    last_rate: float
    revisit: float


class Example(NamedTuple):
    """`among` are the outputs that compete, `right` those allowed, and `flag` a yes-or-no one."""

    tokens: Tokens
    among: tuple[str, ...]
    right: tuple[str, ...]
    flag: str
    raised: bool | None


def encoded(item: Pair | Span, tokenize: Callable[[str], list[int]]) -> Example:
    """What the network is shown, and what it should answer."""
    if isinstance(item, Pair):
        tokens = joined(*map(tokenize, reading(item.memory, item.evidence)))
        return Example(tuple(tokens), LABELS, classes(item.label), "doubt", item.doubt)
    tokens = joined(*map(tokenize, sorting(item.context, item.text)))
    return Example(tuple(tokens), KINDS, classes(item.label), "dependent", item.dependent)


def loss_of(logits: Tensor, batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
    """The mean loss, and the probability that each example's label had.

    Beside the cross-entropy there is a term for the mistake that matters, stale against true, and
    one for the flag, where it is known and the network has it.
    """
    names = OUTPUTS[: logits.shape[1]]

    def mask(chosen: Callable[[Example], Sequence[str]]) -> Tensor:
        return torch.tensor([[name in chosen(each) for name in names] for each in batch])

    def side(each: Example) -> Sequence[str]:
        stale = each.right[0] in STALE
        return [name for name in each.among if (name in STALE) == stale]

    among = mask(lambda each: each.among)
    logs = logits.masked_fill(~among, -1e4).log_softmax(-1)
    right = logs.masked_fill(~mask(lambda each: each.right), -1e4).logsumexp(-1)
    sided = logs.masked_fill(~mask(side), -1e4).logsumexp(-1)
    even = (logs * among).sum(-1) / among.sum(-1)
    flags = mask(lambda each: [each.flag] * (each.raised is not None))
    raised = torch.tensor([float(bool(each.raised)) for each in batch])[:, None].expand_as(logits)
    flagged = (F.binary_cross_entropy_with_logits(logits, raised, reduction="none") * flags).sum(-1)
    loss = flagged - right - 0.7 * sided - SMOOTHING * even
    return loss.mean(), (right - flagged).detach().exp()


def tune(
    network: Network, examples: Sequence[Example], rounds: Sequence[Round], size: int, work: Path
) -> None:
    """Run the rounds in batches of that size. It goes on from any checkpoint in `work`."""
    states, checkpoint = States(network, work / "states.db"), work / "checkpoint.pt"
    optimizer = torch.optim.AdamW(network.parameters(), betas=(0.9, 0.98), fused=True)
    done, fit, before = (0, 0), {}, {}
    if checkpoint.exists():
        weights, moments, done, fit, before = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimizer.load_state_dict(moments)
    network.train()
    for number, (first_rate, last_rate, revisit) in list(enumerate(rounds))[done[0] :]:
        rng, recent, began = random.Random(number), [], time.process_time()
        chosen = [e for e in examples if rng.random() < revisit or before.get(e.tokens, 0) < LEARNT]
        steps = batches(chosen, lambda each: len(each.tokens), size, rng)
        for step, batch in list(enumerate(steps, 1))[done[1] :]:
            torch.manual_seed(number * len(examples) + step)
            rate = first_rate + (last_rate - first_rate) * step / len(steps)
            optimizer.param_groups[0]["lr"] = rate * (1 if number else min(1, step / 30))
            loss, right = loss_of(network(*states([each.tokens for each in batch])), batch)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            fit.update(zip((each.tokens for each in batch), right.tolist(), strict=True))
            recent += right.tolist()
            if step % 50 == 0 or step == len(steps):
                done = (number, step)
                if step == len(steps):
                    done, before = (number + 1, 0), dict(fit)
                saved = network.state_dict(), optimizer.state_dict(), done, fit, before
                torch.save(saved, checkpoint.with_suffix(".new"))
                checkpoint.with_suffix(".new").replace(checkpoint)
                print(
                    f"{work.name}, round {number + 1}, step {step}/{len(steps)}, "
                    f"{time.process_time() - began:.0f} CPU s: "
                    f"mean probability of the label {sum(recent) / len(recent):.3f}",
                    flush=True,
                )
                recent = []


def kept(path: Path, make: Callable[[], T]) -> T:
    """What `make` gives, which is made once and then read from the file."""
    if not path.exists():
        path.with_suffix(".new").write_bytes(pickle.dumps(make()))
        path.with_suffix(".new").replace(path)
    return pickle.loads(path.read_bytes())
