"""DeBERTa in PyTorch, cut down to what tuning on two cores needs.

Frozen matrices are bfloat16, position keys and queries are computed once, and the last layer
computes only the first token, which is all that the head reads of it.
"""

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from stilltrue.adapters.judges.local import base
from stilltrue.adapters.judges.local.files import BASE
from stilltrue.adapters.judges.local.wording import LABELS

FROZEN_LAYERS = 12
RANK = 16
SCALE = 2.0
ROWS = torch.from_numpy(base.position_rows())


class Linear(nn.Module):
    """A frozen matrix, with a low-rank update if it is tuned."""

    def __init__(self, weights: dict[str, Tensor], name: str, tuned: bool) -> None:
        super().__init__()
        self.name, self.tuned = name, tuned
        self.weight = weights[f"{name}.weight"].bfloat16()
        self.bias = weights[f"{name}.bias"].bfloat16()
        if tuned:
            outputs, inputs = self.weight.shape
            self.down = nn.Parameter(torch.empty(RANK, inputs).uniform_(-1, 1) * inputs**-0.5)
            self.up = nn.Parameter(torch.zeros(outputs, RANK))

    def forward(self, x: Tensor) -> Tensor:
        rows = x.bfloat16().flatten(0, -2)
        y = F.linear(rows, self.weight, self.bias)
        if self.tuned:
            y.addmm_(F.linear(rows, self.down.bfloat16()), self.up.bfloat16().T, alpha=SCALE)
        return y.unflatten(0, x.shape[:-1])


def norm(weights: dict[str, Tensor], name: str):
    """A frozen layer norm, in float32."""
    gain, bias = (weights[f"{name}.LayerNorm.{part}"].float() for part in ("weight", "bias"))
    return lambda x: F.layer_norm(x.float(), gain.shape, gain, bias, base.EPSILON)


def heads(x: Tensor) -> Tensor:
    """From (batch, token, width) to (head, batch, token, head width)."""
    return x.unflatten(-1, (base.HEADS, -1)).permute(2, 0, 1, 3).float().contiguous()


class Layer(nn.Module):
    """One encoder layer, with disentangled attention."""

    def __init__(self, weights: dict[str, Tensor], number: int, positions: Tensor) -> None:
        super().__init__()
        at, tuned = f"encoder.layer.{number}", number >= FROZEN_LAYERS
        self.last = number == base.LAYERS - 1
        self.query = Linear(weights, f"{at}.attention.self.query_proj", False)
        self.key = Linear(weights, f"{at}.attention.self.key_proj", False)
        self.value = Linear(weights, f"{at}.attention.self.value_proj", tuned)
        self.mix = Linear(weights, f"{at}.attention.output.dense", tuned)
        self.widen = Linear(weights, f"{at}.intermediate.dense", tuned)
        self.narrow = Linear(weights, f"{at}.output.dense", tuned)
        self.mix_norm = norm(weights, f"{at}.attention.output")
        self.out_norm = norm(weights, f"{at}.output")
        self.position_keys = heads(self.key(positions[None]))[:, 0, ROWS]
        self.position_queries = heads(self.query(positions[None]))[:, 0, ROWS]

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        length, half = x.shape[1], x.bfloat16()
        query, key, value = (heads(part(half)) for part in (self.query, self.key, self.value))
        used = slice(base.MAX_TOKENS - length, base.MAX_TOKENS + length - 1)
        steps = torch.arange(length)
        distance = (steps[:, None] - steps + length - 1).expand(*query.shape[:2], -1, -1)

        def by_position(content: Tensor, table: Tensor, index: Tensor) -> Tensor:
            scores = content.flatten(1, 2) @ table[:, used].mT
            return scores.unflatten(1, content.shape[1:3]).gather(-1, index)

        scores = query @ key.mT + by_position(query, self.position_keys, distance)
        scores = scores + by_position(key, self.position_queries, distance.mT).mT
        attention = (scores * base.ATTENTION_SCALE + (~mask[:, None] * -1e9)).softmax(-1)
        context = (attention @ value).bfloat16().permute(1, 2, 0, 3).flatten(2)
        if self.last:
            x, context = x[:, :1], context[:, :1]
        x = self.mix_norm(x + self.mix(context))
        return self.out_norm(x + self.narrow(F.gelu(self.widen(x))))


class Network(nn.Module):
    """The base model with an adapter and a head, split where the frozen layers end."""

    def __init__(self) -> None:
        super().__init__()
        stored = load_file(BASE.folder() / "model.safetensors")
        weights = {name.removeprefix("deberta."): value for name, value in stored.items()}
        self.words = weights["embeddings.word_embeddings.weight"]
        self.word_norm = norm(weights, "embeddings")
        positions = norm(weights, "encoder")(weights["encoder.rel_embeddings.weight"])
        self.layers = nn.ModuleList(Layer(weights, n, positions) for n in range(base.LAYERS))
        self.head = nn.Linear(2 * base.WIDTH, len(LABELS))
        nn.init.zeros_(self.head.weight)

    @torch.no_grad()
    def lower(self, tokens: Tensor, mask: Tensor) -> Tensor:
        """The states after the frozen layers, which training never changes."""
        x = self.word_norm(self.words[tokens])
        for layer in self.layers[:FROZEN_LAYERS]:
            x = layer(x, mask)
        return x

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        """Logits from the last layer's first token and the mean state of the layer before it."""
        for layer in self.layers[FROZEN_LAYERS:-1]:
            x = layer(x, mask)
        mean = (x * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        features = torch.cat([self.layers[-1](x, mask)[:, 0], mean], -1)
        return self.head(F.dropout(features, 0.1, self.training))
