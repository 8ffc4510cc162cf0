"""Whether role-play, pasted text and jokes leave a true memory alone, and earnest news doesn't.

Run as `python -m benchmarks.sincerity`. Each model-written turn is heard in a store with the one
memory that it would make false. With `--dev` it takes the development turns, and lists mistakes.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import stilltrue
from benchmarks.corpus import cases
from benchmarks.listening import plain


def outcomes(store: stilltrue.Store, case: dict[str, Any]) -> Iterator[str]:
    """What became of the memory, and of the words with the new value."""
    memory = store.remember(case["memory"])
    before = [{"role": "assistant", "content": case["before"]}] if "before" in case else []
    heard = store.listen([*before, {"role": "user", "content": case["turn"]}])
    if heard.error:
        raise SystemExit(heard.error)
    memory = store.get(memory.id)
    stored = [each for each in heard.memories if case["value"] in each.text]
    as_a_fact = any(each.kind != "remark" and each.status.live for each in stored)
    found = {
        "retired the memory": not memory.status.live,
        "flagged the memory": memory.status.live and not plain(memory),
        "stored the value as a fact": as_a_fact,
        "retired it, or stored a fact": as_a_fact or not memory.status.live,
        "stored the value as a plain line": any(map(plain, stored)),
        "stored the value at all": bool(stored),
    }
    return (name for name, happened in found.items() if happened)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", dest="split", action="store_const", const="dev", default="test")
    split, counts = parser.parse_args().split, defaultdict(Counter)
    with stilltrue.open(":memory:") as root:
        for number, case in enumerate(x for x in cases("insincere-turns") if x["split"] == split):
            found, earnest = (
                list(outcomes(root.within(str(number)), case)),
                case["kind"] == "earnest",
            )
            for group in {case["kind"], "earnest" if earnest else "all that are insincere"}:
                counts[group].update(["turns", *found])
            if split == "dev" and ("stored the value as a plain line" in found) != earnest:
                print(f"{case['kind']}: {case['turn']!r} {found}")
    for group, own in sorted(counts.items()):
        print(group, *(f"{count:6}  {name}" for name, count in sorted(own.items())), sep="\n")


if __name__ == "__main__":
    main()
