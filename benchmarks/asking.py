"""Whether a reply to an agent's question ends a doubt: `python -m benchmarks.asking dev|test`.

Each memory is put in review by a scripted witness. The local reader then hears the exchange.
"""

import sys
from collections import Counter
from pathlib import Path

import stilltrue
from stilltrue import Status, Store


def outcome(store: Store, memory: str, question: str, reply: str) -> str:
    """Whether the exchange leaves a doubted memory `kept`, `retired` or `left` in review."""
    id = store.remember(memory, check=False).id
    store.testify("That may have changed.", id, "uncertain", source="witness")
    assert store.get(id).status is Status.NEEDS_REVIEW
    store.listen([{"role": "assistant", "content": question}, {"role": "user", "content": reply}])
    return {Status.ACTIVE: "kept", Status.NEEDS_REVIEW: "left"}.get(store.get(id).status, "retired")


def main(name: str) -> None:
    """Print each case that went otherwise than it should, and the counts."""
    lines = (Path(__file__).parent / "data" / f"asking-{name}.txt").read_text().splitlines()
    cases = [line.split(" | ") for line in lines if not line.startswith("#")]
    counts = Counter[str]()
    with stilltrue.open(":memory:") as store:
        for number, (memory, question, reply, wanted) in enumerate(cases):
            found = outcome(store.within(str(number)), memory, question, reply)
            if found == wanted:
                counts["left rightly" if found == "left" else "ended rightly"] += 1
            else:
                counts["left, though answered" if found == "left" else f"{found} wrongly"] += 1
                print(f"{found}, not {wanted}: {memory} | {question} | {reply}")
    print(f"{len(cases)} cases: {dict(sorted(counts.items()))}")


if __name__ == "__main__":
    main(sys.argv[1])
