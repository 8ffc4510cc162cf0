import numpy as np
import pytest

from benchmarks.corpus import cases
from stilltrue.adapters.screens.embedding import EmbeddingScreen
from stilltrue.adapters.screens.tuned import TunedScreen


def mean_reciprocal_rank(screen, pairs, memories):
    known, asked = (np.array(screen.embed(t)) for t in (memories, [p["event"] for p in pairs]))
    scores = asked @ (known / np.linalg.norm(known, axis=1, keepdims=True)).T
    own = scores[range(len(pairs)), [memories.index(pair["memory"]) for pair in pairs]]
    return (1 / (scores >= own[:, None]).sum(axis=1)).mean()


@pytest.mark.model
def test_tuning_ranks_implied_changes_that_it_never_saw_above_the_base_model():
    rows = cases("judge-dev")
    memories = sorted({row["memory"] for row in rows})
    pairs = [row for row in rows if row["kind"] in ("implied", "knock-on")]
    tuned, base = (
        mean_reciprocal_rank(s(), pairs, memories) for s in (TunedScreen, EmbeddingScreen)
    )
    assert tuned > base


def test_its_vectors_are_never_mixed_with_the_base_models():
    assert TunedScreen().name != EmbeddingScreen().name
