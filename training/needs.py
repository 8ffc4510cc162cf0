"""Fits the screen's two classifiers of topics to the model-written `written/needs.json`.

Run `python -m training.needs` whenever that file or the screen's weights change. It takes about a
minute, and needs neither PyTorch nor the clones.
"""

import json
import random
import re
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors.numpy import save

from stilltrue.adapters.screens.topics import HEADS, TOPICS, Head, Matrix, closeness
from stilltrue.adapters.screens.tuned import TunedScreen

EXAMPLES = Path(__file__).parent / "written/needs.json"
WORDINGS = 12
"""How many times an example is drawn, with other words in its slots and other punctuation."""
JOINED = 1_500
"""How many pairs of statements are joined, since people say several things in one breath."""
RIDGE = 0.1
DIRECTION_RIDGE = 10.0


class Example(NamedTuple):
    """The wordings of one written example, and the topics that it depends on or states."""

    wordings: list[str]
    topics: frozenset[str]


def made_from() -> dict[str, str]:
    """What the heads must have been fitted to. It is written in their file."""
    examples = sha256(EXAMPLES.read_text("utf-8").encode()).hexdigest()[:8]
    return {"made_from": f"{TunedScreen().name} {examples} {','.join(TOPICS)}"}


def drawn(written: dict[str, Any], part: str) -> list[Example]:
    """The requests or the statements, with their slots filled."""

    def wordings(text: str) -> list[str]:
        chance = random.Random(text)
        filled = (
            re.sub(r"\{(\w+)\}", lambda slot: chance.choice(written["fillers"][slot[1]]), text)
            for _ in range(WORDINGS)
        )
        endings = ["", "?", "."] if part == "requests" else ["", ".", ".", "!"]
        return sorted({each.rstrip("?.!") + chance.choice(endings) for each in filled})

    return [
        Example(wordings(text), frozenset(group["topics"]))
        for group in written[part]
        for text in group["examples"]
    ]


def joined(statements: list[Example]) -> list[Example]:
    """Two statements as one, which states whatever either does."""
    chance, found = random.Random(0), []
    for _ in range(JOINED):
        pair = chance.sample(statements, 2)
        first, second = (chance.choice(each.wordings) for each in pair)
        text = first.rstrip(".!") + chance.choice([" and ", ", and ", ". "]) + second
        found.append(Example([text], pair[0].topics | pair[1].topics))
    return found


def embedded(examples: list[Example]) -> tuple[Matrix, Matrix]:
    """Each wording's vector, and its 1 or 0 for each topic."""
    texts = [text for each in examples for text in each.wordings]
    labels = [[name in each.topics for name in TOPICS] for each in examples for _ in each.wordings]
    return np.array(TunedScreen().embed(texts), np.float32), np.array(labels, np.float32)


def prototypes(examples: list[Example], vectors: Matrix) -> Matrix:
    """The mean of each example's wordings, whose vectors lead `vectors`. Rounded as it is saved."""
    ends = np.cumsum([len(each.wordings) for each in examples])
    means = np.array([own.mean(axis=0) for own in np.split(vectors, ends)[:-1]])
    unit = means / np.linalg.norm(means, axis=1, keepdims=True)
    return unit.astype(np.float16).astype(np.float32)


def fitted(centres: Matrix, vectors: Matrix, labels: Matrix) -> Head:
    """Kernel ridge regression, with only the prototypes as its basis."""
    kernel = closeness(vectors, centres).astype(np.float64)
    penalty = RIDGE * closeness(centres, centres) + 1e-4 * np.eye(len(centres))
    votes = np.linalg.solve(kernel.T @ kernel + penalty, kernel.T @ labels)
    return Head(centres, votes.astype(np.float32))


def directions(vectors: Matrix, labels: Matrix) -> Matrix:
    """For each topic, the best linear score, which a vector index can search by."""
    centred = vectors - vectors.mean(axis=0)
    penalty = DIRECTION_RIDGE * np.eye(vectors.shape[1])
    weights = np.linalg.solve(centred.T @ centred + penalty, centred.T @ labels).T
    return np.ascontiguousarray(weights / np.linalg.norm(weights, axis=1, keepdims=True), "float32")


def main() -> None:
    written = json.loads(EXAMPLES.read_text("utf-8"))
    arrays = {}
    for part in ("requests", "statements"):
        examples = drawn(written, part)
        vectors, labels = embedded(examples + (joined(examples) if part == "statements" else []))
        head = fitted(prototypes(examples, vectors), vectors, labels)
        arrays[f"{part}.prototypes"] = head.prototypes.astype(np.float16)
        arrays[f"{part}.votes"] = np.ascontiguousarray(head.votes)
        if part == "statements":
            arrays["directions"] = directions(vectors, labels)
        print(f"{len(examples)} {part}, in {len(vectors)} wordings")
    HEADS.write_bytes(save(arrays, metadata=made_from()))


if __name__ == "__main__":
    main()
