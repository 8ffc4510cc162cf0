"""DeBERTa in PyTorch, cut down to what tuning on two cores needs.

Only low-rank updates and the head are tuned. The judge's last layer computes only the first token,
which is all that its head reads of it.
"""

from collections.abc import Callable, Collection

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from stilltrue.adapters.readers.local.models import base
from stilltrue.adapters.readers.local.models.files import Encoder

SCALE = 2.0
HALVED = torch.cpu.get_capabilities().get("avx512_bf16", False)
"""Whether to multiply in bfloat16: twice as fast on such a CPU, and far slower on others."""
ROWS = torch.from_numpy(base.position_rows())
MATRICES = {
    "query": "attention.self.query_proj",
    "key": "attention.self.key_proj",
    "value": "attention.self.value_proj",
    "mix": "attention.output.dense",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
}

Weights = dict[str, Tensor]


class Linear(nn.Module):
    """A frozen matrix, with an update of that rank unless it is 0."""

    def __init__(self, weights: Weights, name: str, rank: int) -> None:
        super().__init__()
        self.name, self.rank = name, rank
        self.weight, self.bias = (
            weights[f"{name}.{part}"].to(torch.bfloat16 if HALVED else torch.float32)
            for part in ("weight", "bias")
        )
        if rank:
            outputs, inputs = self.weight.shape
            self.down = nn.Parameter(torch.empty(rank, inputs).uniform_(-1, 1) * inputs**-0.5)
            self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, x: Tensor) -> Tensor:
        rows = x.flatten(0, -2).to(self.weight.dtype)
        y = F.linear(rows, self.weight, self.bias)
        if self.rank:
            down, up = self.down.to(y.dtype), self.up.to(y.dtype)
            y.addmm_(F.linear(rows, down), up.T, alpha=SCALE)
        return y.unflatten(0, x.shape[:-1])


def norm(weights: Weights, name: str) -> Callable[[Tensor], Tensor]:
    """A frozen layer norm."""
    gain, bias = (weights[f"{name}.LayerNorm.{part}"].float() for part in ("weight", "bias"))
    return lambda x: F.layer_norm(x.float(), gain.shape, gain, bias, base.EPSILON)


def heads(x: Tensor) -> Tensor:
    """From (batch, token, width) to (head, batch, token, head width)."""
    return x.unflatten(-1, (-1, base.HEAD_WIDTH)).permute(2, 0, 1, 3).contiguous()


class Layer(nn.Module):
    """One encoder layer, with disentangled attention."""

    def __init__(self, weights: Weights, number: int, rank: int, tuned: Collection[str]) -> None:
        super().__init__()
        at = f"encoder.layer.{number}"
        self.query, self.key, self.value, self.mix, self.widen, self.narrow = (
            Linear(weights, f"{at}.{name}", rank * (matrix in tuned))
            for matrix, name in MATRICES.items()
        )
        self.mix_norm = norm(weights, f"{at}.attention.output")
        self.out_norm = norm(weights, f"{at}.output")

    def forward(self, x: Tensor, mask: Tensor, positions: Tensor, last: bool = False) -> Tensor:
        length = x.shape[1]
        query, key, value = (heads(part(x)) for part in (self.query, self.key, self.value))
        used = positions[None, ROWS[base.MAX_TOKENS - length : base.MAX_TOKENS + length - 1]]
        steps = torch.arange(length)
        distance = (steps[:, None] - steps + length - 1).expand(*query.shape[:2], -1, -1)

        def by_position(content: Tensor, projection: Linear, index: Tensor) -> Tensor:
            scores = content.flatten(1, 2) @ heads(projection(used))[:, 0].mT
            return scores.unflatten(1, content.shape[1:3]).gather(-1, index)

        scores = query @ key.mT + by_position(query, self.key, distance)
        scores = scores + by_position(key, self.query, distance.mT).mT
        attention = (scores * base.ATTENTION_SCALE + (~mask[:, None] * -1e9)).softmax(-1)
        context = (attention @ value).permute(1, 2, 0, 3).flatten(2)
        if last:
            x, context = x[:, :1], context[:, :1]
        x = self.mix_norm(x + self.mix(context))
        return self.out_norm(x + self.narrow(F.gelu(self.widen(x))))


class Network(nn.Module):
    """A base model with an adapter and a head, split where its frozen layers end."""

    def __init__(self, encoder: Encoder, *, frozen: int, rank: int, tuned: Collection[str]) -> None:
        super().__init__()
        stored = load_file(encoder.base.folder() / "model.safetensors")
        weights = {name.removeprefix("deberta."): value for name, value in stored.items()}
        self.frozen, self.each_token = frozen, encoder.each_token
        self.words = weights["embeddings.word_embeddings.weight"]
        self.word_norm = norm(weights, "embeddings")
        self.positions = norm(weights, "encoder")(weights["encoder.rel_embeddings.weight"])
        self.layers = nn.ModuleList(
            Layer(weights, number, rank * (number >= frozen), tuned)
            for number in range(encoder.layers)
        )
        features = encoder.width if encoder.each_token else 2 * encoder.width
        self.head = nn.Linear(features, len(encoder.outputs))
        nn.init.zeros_(self.head.weight)

    @torch.no_grad()
    def take_shipped(self, encoder: Encoder) -> None:
        """Take an encoder's shipped updates and head, which must have this network's shapes."""
        adapter = load_file(encoder.adapter)
        self.head.load_state_dict({x: adapter[f"head.{x}"] for x in ("weight", "bias")})
        for matrix in self.modules():
            if isinstance(matrix, Linear) and matrix.rank:
                matrix.down.copy_(adapter[f"{matrix.name}.down"])
                matrix.up.copy_(adapter[f"{matrix.name}.up"] / SCALE)

    @torch.no_grad()
    @torch.autocast("cpu", enabled=HALVED)
    def lower(self, tokens: Tensor, mask: Tensor) -> Tensor:
        """The states after the frozen layers, which training never changes."""
        x = self.word_norm(self.words[tokens])
        for layer in self.layers[: self.frozen]:
            x = layer(x, mask, self.positions)
        return x

    @torch.autocast("cpu", enabled=HALVED)
    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        """Logits for each token, or from the first token and the mean state of the layer before."""
        for layer in self.layers[self.frozen : -1]:
            x = layer(x, mask, self.positions)
        if self.each_token:
            x = self.layers[-1](x, mask, self.positions)
            return self.head(F.dropout(x, 0.1, self.training)).float()
        mean = (x * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        first = self.layers[-1](x, mask, self.positions, last=True)[:, 0]
        return self.head(F.dropout(torch.cat([first, mean], -1), 0.1, self.training)).float()
