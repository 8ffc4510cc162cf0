"""Makes the screen's shipped linear map: `python -m training.screen`. It needs no PyTorch.

Each event learns to rank its own memory above all others (InfoNCE), while the map is held close
to the identity so that what the base model knows of other text is kept.
"""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file

from stilltrue.adapters.screens.embedding import EmbeddingScreen

ROOT = Path(__file__).parent.parent
LABELS = ("superseded", "contradicted", "partial", "confirmed")
STEPS, BATCH, RATE, MOMENTUM = 120, 512, 0.3, 0.9
SHARPNESS, PULL_TO_IDENTITY = 20, 0.05

Matrix = NDArray[np.float32]


def fit(events: Matrix, memories: Matrix, answers: NDArray[np.intp]) -> Matrix:
    """`answers` gives the row of `memories` that each event bears on."""
    identity = np.eye(events.shape[1], dtype=np.float32)
    weights, velocity, random = identity.copy(), 0 * identity, np.random.default_rng(0)
    for _ in range(STEPS):
        batch = random.choice(len(events), BATCH)
        asked, known = events[batch] @ weights, memories @ weights
        error = np.exp(SHARPNESS * _unit(asked) @ _unit(known).T)
        error /= error.sum(axis=1, keepdims=True)
        error[np.arange(BATCH), answers[batch]] -= 1
        error *= SHARPNESS / BATCH
        gradient = events[batch].T @ _through_unit(error @ _unit(known), asked)
        gradient += memories.T @ _through_unit(error.T @ _unit(asked), known)
        velocity = MOMENTUM * velocity + gradient + PULL_TO_IDENTITY * (weights - identity)
        weights -= RATE * velocity
    return weights


def _unit(rows: Matrix) -> Matrix:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _through_unit(gradient: Matrix, rows: Matrix) -> Matrix:
    along = (gradient * _unit(rows)).sum(axis=1, keepdims=True)
    return (gradient - _unit(rows) * along) / np.linalg.norm(rows, axis=1, keepdims=True)


def main() -> None:
    pairs = [
        pair
        for name in (
            "business",
            "engineering",
            "everyday",
            "neighbours",
            "personal",
            "software",
            "workplace",
        )
        for line in (ROOT / "training" / "pairs" / f"{name}.jsonl").read_text("utf-8").splitlines()
        if (pair := json.loads(line))["label"] in LABELS and "[updates:" not in pair["memory"]
    ]
    texts, answers = np.unique([pair["memory"] for pair in pairs], return_inverse=True)
    screen = EmbeddingScreen()
    events = np.array(screen.embed([pair["event"] for pair in pairs]), np.float32)
    weights = fit(events, np.array(screen.embed(texts.tolist()), np.float32), answers)
    save_file({"map": weights.astype(np.float16)}, ROOT / "adapters/screens/tuned.safetensors")
    print(f"Fitted on {len(pairs):,} pairs over {len(texts):,} memories.")


if __name__ == "__main__":
    main()
