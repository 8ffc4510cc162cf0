"""Whether an order to forget reaches the right memory: `python -m benchmarks.forgetting dev|test`.

The screen, the reranker and the judge are real. The sorter is scripted to find every order, so this
measures the choice of the memory alone.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import stilltrue
from stilltrue.testing import ScriptedSorter

KINDS = {"*": "several", "-": "none"}


def cases(name: str) -> Iterator[tuple[list[str], list[tuple[str, str]]]]:
    """Each store's facts, and its orders with what they mean."""
    text = (Path(__file__).parent / "data" / f"forget-{name}.txt").read_text()
    for block in text.split("\n= ")[1:]:
        facts, *lines = block.strip().splitlines()
        split = (line.rpartition(" > ") for line in lines)
        yield facts.split("|"), [(order, meant) for order, _, meant in split]


def main(name: str) -> None:
    """Print each wrong forgetting, and the counts."""
    counts = Counter[tuple[str, str]]()
    sorter = ScriptedSorter(lambda _: "forget")
    for facts, orders in cases(name):
        with stilltrue.open(":memory:", sorter=sorter) as store:
            for fact in facts:
                store.remember(fact, check=False)
            for number, (order, meant) in enumerate(orders):
                heard = store.listen([{"role": "user", "content": order}], key=str(number))
                gone = [memory.text for memory in heard.forgotten]
                if not gone:
                    outcome = "asked" if heard.questions else "silent"
                elif meant not in KINDS and len(gone) == 1 and meant in gone[0]:
                    outcome = "forgotten rightly"
                else:
                    outcome = "forgotten wrongly"
                    print(f"{order} -> {gone}")
                counts[KINDS.get(meant, "one"), outcome] += 1
                store.retract(heard.reports[0].observation_id)
    for (kind, outcome), count in sorted(counts.items()):
        print(f"means {kind}: {outcome} {count}")


if __name__ == "__main__":
    main(sys.argv[1])
