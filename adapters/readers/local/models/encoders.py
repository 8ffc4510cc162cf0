"""The process's one copy of each encoder and of their vocabulary, loaded when first needed."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from stilltrue.adapters.models import Lazy, open_tokenizer
from stilltrue.adapters.readers.local.models.files import LARGE, SMALL, SORTER, Encoder

if TYPE_CHECKING:
    from stilltrue.adapters.readers.local.models.runtime import Runtime

Logits = Mapping[str, float]


def tokens(premise: str, hypothesis: str) -> list[int] | None:
    """The tokens of both texts, or None if they are too many for the models. Nothing is cut off."""
    from stilltrue.adapters.readers.local.models import base

    with _VOCABULARY.use() as tokenize:
        joined = base.joined(tokenize(premise), tokenize(hypothesis))
    return joined if len(joined) <= base.MAX_TOKENS else None


def tokens_of(texts: Sequence[str]) -> list[list[int]]:
    """The tokens of each text, with no markers."""
    with _VOCABULARY.use() as tokenize:
        return list(map(tokenize, texts))


def rank(word: str) -> int | None:
    """A word's place in the vocabulary, which is in order of frequency, if it is there whole."""
    with _VOCABULARY.use() as tokenize:
        found = tokenize(re.split("['’]", word)[0])
    return found[0] if len(found) == 1 else None


def run(encoder: Encoder, sequences: Sequence[Sequence[int]]) -> list[Logits]:
    """The outputs for each sequence, by name. With no sequence, the encoder isn't loaded."""
    return [rows[0] for rows in run_by_token(encoder, sequences)]


def run_by_token(encoder: Encoder, sequences: Sequence[Sequence[int]]) -> list[list[Logits]]:
    """Like `run`, but with the outputs for each token, if the encoder has those."""
    if not sequences:
        return []
    with _RUNTIMES[encoder].use() as runtime:
        found = runtime.logits(sequences)
    return [[dict(zip(encoder.outputs, row, strict=True)) for row in rows] for rows in found]


def shares(logits: Logits, names: Sequence[str]) -> dict[str, float]:
    """Return the softmax of the logits with these names, whose classes exclude each other."""
    top = max(logits[name] for name in names)
    weights = {name: math.exp(logits[name] - top) for name in names}
    total = sum(weights.values())
    return {name: weight / total for name, weight in weights.items()}


def chance(logit: float) -> float:
    """Return the sigmoid of a logit: the probability of yes for a yes-or-no output."""
    return (1 + math.tanh(logit / 2)) / 2


def _load(encoder: Encoder) -> "Runtime":
    from stilltrue.adapters.readers.local.models.runtime import Runtime

    return Runtime(encoder)


_VOCABULARY = Lazy(SMALL.base, lambda: open_tokenizer(SMALL.base.folder()))
_RUNTIMES = {each: Lazy(each.base, partial(_load, each)) for each in (SMALL, LARGE, SORTER)}
