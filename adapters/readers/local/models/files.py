"""The three encoders, and the files that each is made of."""

from pathlib import Path

from attrs import evolve, frozen

from stilltrue.adapters.models import Model
from stilltrue.adapters.readers.local.models.wording import LABELS, OUTPUTS, WORD_OUTPUTS


@frozen(kw_only=True)
class Encoder:
    """A DeBERTa model from the hub, and the adapter in this package that tunes it."""

    name: str
    base: Model
    layers: int
    width: int
    outputs: tuple[str, ...]
    each_token: bool = False
    """It has outputs for each token, and not for the whole sequence."""

    @property
    def adapter(self) -> Path:
        """The file of tuned weights: low-rank updates, the head, and statistics for quantising."""
        return Path(__file__).with_name(f"{self.name}.safetensors")


SMALL = Encoder(
    name="small",
    base=Model(
        repository="MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33",
        revision="262ae02f29173eec1c250f90804dc7edc677dcff",
        files=("tokenizer.json", "model.safetensors"),
        megabytes=150,
        variable="STILLTRUE_SMALL_MODEL",
    ),
    layers=12,
    width=384,
    outputs=OUTPUTS,
)
LARGE = Encoder(
    name="large",
    base=Model(
        repository="MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
        revision="b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
        files=("model.safetensors",),  # It has the small model's vocabulary.
        megabytes=870,
        variable="STILLTRUE_JUDGE_MODEL",
    ),
    layers=24,
    width=1024,
    outputs=LABELS,
)
SORTER = evolve(LARGE, name="sorter", outputs=WORD_OUTPUTS, each_token=True)
