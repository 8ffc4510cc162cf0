"""Each of the judge's models against `transformers` in float32, on the same weights and pairs.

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
from transformers import AutoModel

from benchmarks.corpus import cases
from stilltrue.adapters.readers.local.models import encoders
from stilltrue.adapters.readers.local.models.files import LARGE, SMALL, Encoder
from stilltrue.adapters.readers.local.models.judge import POLICY, votes_from
from stilltrue.adapters.readers.local.models.wording import LABELS, OUTPUTS, reading
from stilltrue.adapters.screens import embedding as screen
from stilltrue.domain.rules.disposition import dispose

START = """
import time
from stilltrue import Ask, Pair
from stilltrue.adapters.readers.local.models import LocalJudge
from stilltrue.adapters.screens.tuned import TunedScreen
judge, screen = LocalJudge(), TunedScreen()
def vote(evidence, memory="Deploys run at 14:00.", times=1):
    screen.embed([memory] * times)
    pairs = [Pair(memory=memory, evidence=evidence)] * times
    votes = judge.vote(pairs, Ask(policy=judge.policy))[0]
    return f"{time.process_time():.1f} CPU s to the first vote of the {votes.model} model"
print(vote("Thanks, see you tomorrow."), vote("Deploys moved to 18:00."), sep=", ", end="; ")
vote("The figures were never discussed.", "The figures were discussed. " * 98, times=4)
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(f"peak {int(peak) * 1024 / 1e6:.0f} MB with the longest input")
"""


class Reference:
    """A base model as `transformers` runs it, with the adapter merged in and the same head."""

    def __init__(self, encoder: Encoder) -> None:
        self.model = AutoModel.from_pretrained(
            encoder.base.repository, revision=encoder.base.revision, dtype=torch.float32
        ).eval()
        self.adapter = {name: value.float() for name, value in load_file(encoder.adapter).items()}
        for name, module in self.model.named_modules():
            if f"{name}.up" in self.adapter:
                module.weight.data += self.adapter[f"{name}.up"] @ self.adapter[f"{name}.down"]

    @torch.inference_mode()
    def run(self, sequences: list[list[int]]) -> list[encoders.Logits]:
        """The outputs for sequences of one length."""
        states = self.model(torch.tensor(sequences), output_hidden_states=True).hidden_states
        features = torch.cat([states[-1][:, 0], states[-2].mean(1)], -1)
        logits = features @ self.adapter["head.weight"].T + self.adapter["head.bias"]
        return [dict(zip(OUTPUTS, row, strict=False)) for row in logits.tolist()]


def starts() -> None:
    """Time new processes: the first has the downloads but no graph, and the second has both."""
    models = (SMALL.base, LARGE.base, screen.MODEL)
    size = sum((model.folder() / name).stat().st_size for model in models for name in model.files)
    print(f"Download: {size / 1e6:.0f} MB")
    with tempfile.TemporaryDirectory() as cache:
        env = os.environ | {model.variable: str(model.folder()) for model in models}
        env["STILLTRUE_CACHE"] = cache
        for name in ("First start", "Later start"):
            result = subprocess.check_output([sys.executable, "-c", START], env=env, text=True)
            print(f"{name}: {result.strip()}")
        built = sum(path.stat().st_size for path in Path(cache).rglob("*"))
        print(f"Graphs on disk: {built / 1e6:.0f} MB")


def compare(encoder: Encoder) -> None:
    """Run the development pairs both ways, in turns, so that other load slows both alike."""
    by_length: dict[int, list[list[int]]] = {}
    for row in cases("judge-dev"):
        tokens = encoders.tokens(*reading(row["memory"], row["event"]))
        by_length.setdefault(len(tokens), []).append(tokens)
    runners = (Reference(encoder).run, lambda batch: encoders.run(encoder, batch))
    seconds, votes = [0.0, 0.0], ([], [])
    for run in runners:
        run([tokens])
    for batch in by_length.values():
        for side, run in enumerate(runners):
            began = time.process_time()
            votes[side].extend(votes_from(encoders.shares(each, LABELS)) for each in run(batch))
            seconds[side] += time.process_time() - began
    both = list(zip(*votes, strict=True))
    same = sum(dispose(exact, POLICY) == dispose(ours, POLICY) for exact, ours in both)
    errors = [abs(exact.still_true - ours.still_true) for exact, ours in both]
    exact, ours = (each / len(both) * 1000 for each in seconds)
    print(
        f"The {encoder.name} model: {ours:.0f} CPU ms a pair, against {exact:.0f}: "
        f"{exact / ours:.1f} times as fast",
        f"  Same disposition: {same} of {len(both)}",
        f"  Error in still_true: mean {sum(errors) / len(both):.4f}, largest {max(errors):.3f}",
        sep="\n",
    )


if __name__ == "__main__":
    starts()
    torch.set_num_threads(1)
    for each in (SMALL, LARGE):
        compare(each)
