"""Turn a tuned network into the file that the package ships."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor

from training.network import SCALE, Linear, Network


@torch.no_grad()
def export(network: Network, samples: Iterable[tuple[Tensor, Tensor]], path: Path) -> None:
    """Write the adapter, the head, and the centre and spread of each matrix's input channels.

    The graph builder uses those to even out the channels before it quantises them.
    """
    tensors = {"head.weight": network.head.weight, "head.bias": network.head.bias}
    inputs = defaultdict(list)
    hooks = [
        matrix.register_forward_pre_hook(lambda m, x: inputs[m].append(x[0].flatten(0, -2)))
        for layer in network.layers
        for matrix in (layer.value, layer.mix, layer.widen, layer.narrow)
    ]
    network.eval()
    for tokens, mask in samples:
        network(network.lower(tokens, mask), mask)
    for hook in hooks:
        hook.remove()
    sparse = {layer.narrow for layer in network.layers}  # Mostly near zero, after the GELU.
    for matrix, rows in inputs.items():
        x = torch.cat(rows).float()
        spread = x.amax(0).clamp(min=1) if matrix in sparse else x.std(0).clamp(min=0.01)
        tensors |= {f"{matrix.name}.centre": x.mean(0), f"{matrix.name}.spread": spread}
    for matrix in network.modules():
        if isinstance(matrix, Linear) and matrix.rank:
            tensors |= {f"{matrix.name}.down": matrix.down, f"{matrix.name}.up": matrix.up * SCALE}
    save_file({name: value.half().contiguous() for name, value in tensors.items()}, path)
