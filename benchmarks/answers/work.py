"""The work folder, which keeps each step's results for the next. It holds outside text."""

import json
from pathlib import Path
from typing import Any, NamedTuple

BUDGET = 2_000
"""The characters of a block, for either memory."""
OURS, PLAIN = MEMORIES = "stilltrue", "plain"


class Block(NamedTuple):
    """`chosen` counts the memories found for the question, beside those that are always served."""

    text: str
    chosen: int


class Work(NamedTuple):
    """Each judge has its own stores, blocks and grades. The plain memory's blocks are shared."""

    folder: Path
    judge: str

    def store(self, conversation: str) -> Path:
        """A conversation's SQLite file."""
        return self.folder / self.judge / "stores" / f"{conversation}.db"

    def grading(self, split: str) -> Path:
        """The folder to give to the graders."""
        return self.folder / self.judge / f"grading-{split}"

    def key(self, split: str) -> Path:
        """The file that says whose each graded block is. It is outside the graders' folder."""
        return self.folder / self.judge / f"key-{split}.json"

    def blocks(self, memory: str, conversation: str) -> dict[str, Block]:
        """The blocks that were last written, by their question."""
        path = self._blocks(memory, conversation)
        rows = json.loads(path.read_text("utf-8")) if path.exists() else {}
        return {question: Block(*row) for question, row in rows.items()}

    def save_blocks(self, memory: str, conversation: str, blocks: dict[str, Block]) -> None:
        """Replace a memory's blocks for one conversation."""
        write_json(self._blocks(memory, conversation), blocks)

    def _blocks(self, memory: str, conversation: str) -> Path:
        owner = PLAIN if memory == PLAIN else self.judge
        return self.folder / owner / "blocks" / f"{conversation}.json"


def write_json(path: Path, value: Any) -> None:
    """Write a file that a person can read too."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=1, ensure_ascii=False), "utf-8")
