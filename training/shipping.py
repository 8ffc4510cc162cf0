"""Ships a tuned network, unless the weights that it would replace are better."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from typing import TypeVar

import torch
from torch import Tensor

from stilltrue.adapters.readers.local.models.files import Encoder
from training.export import export
from training.network import Network
from training.states import Tokens, padded

Batch = TypeVar("Batch", bound=Sequence)


@torch.no_grad()
def ship(
    network: Network,
    encoder: Encoder,
    development: Mapping[str, Sequence[Batch]],
    loss_of: Callable[[Tensor, Batch], Tensor],
    samples: Iterable[Tokens],
) -> None:
    """Write the encoder's weights, or stop if they have a higher loss on any development set."""

    def mean_loss(model: Network, batches: Sequence[Batch]) -> float:
        total = 0.0
        for batch in batches:
            tokens, mask = padded([torch.tensor(each.tokens) for each in batch])
            total += float(loss_of(model.eval()(model.lower(tokens, mask), mask), batch))
        return total / len(batches)

    if encoder.adapter.exists():
        last, worse = deepcopy(network), []
        last.take_shipped(encoder)
        for name, batches in development.items():
            before, now = mean_loss(last, batches), mean_loss(network, batches)
            print(f"{encoder.name}, loss on {name}: {before:.4f}, now {now:.4f}", flush=True)
            worse += [name] if now > before else []
        if worse:
            raise SystemExit(
                f"The {encoder.name} model is not shipped: worse on {', '.join(worse)}."
            )
    export(network, (padded([torch.tensor(tokens)]) for tokens in samples), encoder.adapter)
