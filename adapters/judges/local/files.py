"""The files that the judge is made of."""

from pathlib import Path

from stilltrue.adapters.models import Model

BASE = Model(
    repository="MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
    revision="b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
    files=("tokenizer.json", "model.safetensors"),
    megabytes=879,
    variable="STILLTRUE_JUDGE_MODEL",
)
ADAPTER = Path(__file__).with_name("adapter.safetensors")
