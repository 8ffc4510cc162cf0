"""Tunes the screen, so that evidence ranks the memory that it bears on above the others."""

import random
from collections.abc import Sequence

import torch
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AutoModel, AutoTokenizer

from training.examples import Pair, classes, rows

BASE = {
    "pretrained_model_name_or_path": "sentence-transformers/all-MiniLM-L6-v2",
    "revision": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
"""The weights that the screen's ONNX file was exported from."""
RANK, SCALE = 16, 2.0
EPOCHS, BATCH, RATE, SHARPNESS = 2, 128, 1e-3, 20
_BEARING = ("confirmed", *classes("stale"))


class Update(nn.Module):
    """A low-rank update of a matrix."""

    def __init__(self, matrix: nn.Linear) -> None:
        super().__init__()
        outputs, inputs = matrix.weight.shape
        self.down = nn.Parameter(torch.empty(RANK, inputs).uniform_(-1, 1) * inputs**-0.5)
        self.up = nn.Parameter(torch.zeros(outputs, RANK))
        matrix.register_forward_hook(lambda _, x, y: y + SCALE * x[0] @ self.down.T @ self.up.T)


def matches(pairs: Sequence[Pair]) -> list[tuple[str, str]]:
    """Evidence and its memory. Questions count, for recall's sake, and knock-ons count twice."""
    found = [(p.evidence, p.memory) for p in pairs if classes(p.label)[0] in _BEARING]
    for row in rows("pairs/*.jsonl"):
        kind = row.get("kind")
        if kind == "question" or (kind == "knock-on" and row["label"] in _BEARING):
            found.append((row["event"], row["memory"]))
    return [(evidence, memory) for evidence, memory in found if "[updates:" not in memory]


def tuned(pairs: Sequence[Pair]) -> bytes:
    """The file of updates, named as the matrices are in the base model."""
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(**BASE)
    model = AutoModel.from_pretrained(**BASE).eval().requires_grad_(False)
    matrices = model.encoder.named_modules(prefix="encoder")
    updates = {name: Update(each) for name, each in matrices if isinstance(each, nn.Linear)}
    optimizer = torch.optim.AdamW(nn.ModuleList(updates.values()).parameters())

    def embed(texts: Sequence[str]) -> Tensor:
        order, sums = sorted(range(len(texts)), key=lambda i: len(texts[i])), []
        for start in range(0, len(texts), 16):  # By length, so that little is padded.
            some = [texts[i] for i in order[start : start + 16]]
            x = tokenizer(some, padding=True, truncation=True, max_length=96, return_tensors="pt")
            sums.append((model(**x).last_hidden_state * x.attention_mask[..., None]).sum(1))
        return F.normalize(torch.cat(sums))[torch.tensor(order).argsort()]

    found, rng = matches(pairs), random.Random(0)
    order = [match for _ in range(EPOCHS) for match in rng.sample(found, len(found))]
    steps = len(order) // BATCH
    for step in range(steps):
        evidence, wanted = zip(*order[step * BATCH : (step + 1) * BATCH], strict=True)
        memories = list(dict.fromkeys(wanted))
        scores = SHARPNESS * embed(evidence) @ embed(memories).T
        F.cross_entropy(scores, torch.tensor([memories.index(each) for each in wanted])).backward()
        optimizer.param_groups[0]["lr"] = RATE * min((step + 1) / 5, 1 - step / steps)
        optimizer.step()
        optimizer.zero_grad()
    tensors = {f"{name}.down": each.down for name, each in updates.items()}
    tensors |= {f"{name}.up": SCALE * each.up for name, each in updates.items()}
    return save({name: value.detach().half() for name, value in tensors.items()})
