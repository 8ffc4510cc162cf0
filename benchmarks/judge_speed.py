"""The local judge against `transformers` in float32, on the same weights, pairs and cores.

Run `python -m benchmarks.judge_speed`, with the packages in training/requirements.txt.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
from safetensors.torch import load_file
from transformers import AutoModel, AutoTokenizer

from benchmarks.corpus import cases
from stilltrue.adapters.judges.local import LocalJudge
from stilltrue.adapters.judges.local.files import ADAPTER, BASE
from stilltrue.adapters.judges.local.judge import votes_from
from stilltrue.adapters.judges.local.wording import LABELS, reading, texts
from stilltrue.adapters.models import cores
from stilltrue.adapters.screens import embedding as screen
from stilltrue.application.ports.judge import Ask, Pair
from stilltrue.domain.rules.disposition import Votes, dispose

BATCH = 16
START = """
import time
began = time.perf_counter()
from stilltrue.adapters.judges.local import LocalJudge
from stilltrue.adapters.screens.embedding import EmbeddingScreen
from stilltrue.application.ports.judge import Ask, Pair
judge, screen = LocalJudge(), EmbeddingScreen()
ask = Ask(policy=judge.policy)
screen.embed(["Deploys moved to 18:00."])
judge.vote([Pair(memory="Deploys run at 14:00.", evidence="Deploys moved to 18:00.")], ask)
seconds = time.perf_counter() - began
longest = "The figures were discussed. " * 99
screen.embed([longest] * 32)
judge.vote([Pair(memory=longest, evidence="Hello.")] * 2, ask)
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(f"{seconds:.1f} s to the first vote; peak {int(peak) / 1000:.0f} MB with the longest input")
"""


class Reference:
    """The base model as `transformers` runs it, with the adapter merged in and the same head."""

    def __init__(self) -> None:
        source = {"pretrained_model_name_or_path": BASE.repository, "revision": BASE.revision}
        self.tokenizer = AutoTokenizer.from_pretrained(**source)
        self.model = AutoModel.from_pretrained(**source, dtype=torch.float32).eval()
        self.adapter = {name: value.float() for name, value in load_file(ADAPTER).items()}
        for name, module in self.model.named_modules():
            if f"{name}.up" in self.adapter:
                module.weight.data += self.adapter[f"{name}.up"] @ self.adapter[f"{name}.down"]

    @torch.inference_mode()
    def vote(self, pairs: list[Pair]) -> list[Votes]:
        premises, hypotheses = zip(*(reading(*texts(pair)) for pair in pairs), strict=True)
        inputs = self.tokenizer(list(premises), list(hypotheses), padding=True, return_tensors="pt")
        *_, before, last = self.model(**inputs, output_hidden_states=True).hidden_states
        mask = inputs["attention_mask"][..., None]
        features = torch.cat([last[:, 0], (before * mask).sum(1) / mask.sum(1)], -1)
        logits = features @ self.adapter["head.weight"].T + self.adapter["head.bias"]
        rows = logits.softmax(-1).tolist()
        return [votes_from(dict(zip(LABELS, row, strict=True))) for row in rows]

    def length(self, pair: Pair) -> int:
        return len(self.tokenizer(*reading(*texts(pair)))["input_ids"])


def starts() -> None:
    """Time new processes: the first has the downloads but no graph, and the second has both."""
    models = (BASE, screen.MODEL)
    size = sum((model.folder() / name).stat().st_size for model in models for name in model.files)
    print(f"Download: {size / 1e6:.0f} MB")
    with tempfile.TemporaryDirectory() as cache:
        env = os.environ | {model.variable: str(model.folder()) for model in models}
        env["STILLTRUE_CACHE"] = cache
        for name in ("First start", "Later start"):
            result = subprocess.check_output([sys.executable, "-c", START], env=env, text=True)
            print(f"{name}: {result.strip()}")
        built = sum(path.stat().st_size for path in Path(cache).rglob("*"))
        print(f"Graph on disk: {built / 1e6:.0f} MB")


def main() -> None:
    starts()
    torch.set_num_threads(cores())
    reference, judge = Reference(), LocalJudge()
    rows = cases("judge-dev")
    labels = {Pair(memory=row["memory"], evidence=row["event"]): row["label"] for row in rows}
    pairs = sorted(labels, key=reference.length)  # So that the reference pads as little as it can.
    runners = (reference.vote, lambda batch: judge.vote(batch, Ask(policy=judge.policy)))
    seconds, votes = [0.0, 0.0], ([], [])
    for run in runners:
        run(pairs[:2])
    for start in range(0, len(pairs), BATCH):  # In turns, so that other load slows both alike.
        for side, run in enumerate(runners):
            began = time.perf_counter()
            votes[side].extend(run(pairs[start : start + BATCH]))
            seconds[side] += time.perf_counter() - began
    exact, ours = ([dispose(each, judge.policy) for each in side] for side in votes)
    same = sum(a == b for a, b in zip(exact, ours, strict=True))
    added = sum(
        b.falsifies and not a.falsifies and labels[pair] not in ("superseded", "contradicted")
        for pair, a, b in zip(pairs, exact, ours, strict=True)
    )
    errors = [abs(a.still_true - b.still_true) for a, b in zip(*votes, strict=True)]
    count = len(pairs)
    print(
        f"{count} pairs of {sum(map(reference.length, pairs)) / count:.0f} tokens, {cores()} cores",
        f"transformers: {seconds[0] / count * 1000:.0f} ms a pair",
        f"Local judge: {seconds[1] / count * 1000:.0f} ms, {seconds[0] / seconds[1]:.1f}x as fast",
        f"Same disposition: {same} ({same / count:.1%}); added wrong retirements: {added}",
        f"Error in still_true: mean {sum(errors) / count:.4f}, largest {max(errors):.3f}",
        sep="\n",
    )


if __name__ == "__main__":
    main()
