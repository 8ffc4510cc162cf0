"""Turn a tuned network into the file that the package ships."""

from collections.abc import Iterable
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor

from training.network import SCALE, Linear, Network


@torch.no_grad()
def export(network: Network, samples: Iterable[tuple[Tensor, Tensor]], path: Path) -> None:
    """Write the adapter, the head, and the largest input that each matrix met in the samples.

    The graph builder needs those peaks to move outliers into the weights before it quantises.
    """
    tensors = {"head.weight": network.head.weight, "head.bias": network.head.bias}

    def note_peak(matrix: Linear, inputs: tuple[Tensor]) -> None:
        name, peak = f"{matrix.name}.peak", inputs[0].abs().flatten(0, -2).amax(0)
        tensors[name] = torch.maximum(tensors.get(name, peak), peak)

    for layer in network.layers:
        for matrix in (layer.value, layer.mix, layer.widen, layer.narrow):
            matrix.register_forward_pre_hook(note_peak)
            if matrix.tuned:
                tensors[f"{matrix.name}.down"] = matrix.down
                tensors[f"{matrix.name}.up"] = matrix.up * SCALE
    network.eval()
    for tokens, mask in samples:
        network(network.lower(tokens, mask), mask)
    save_file({name: value.half().contiguous() for name, value in tensors.items()}, path)
