"""How often the screen passes a stale memory to the judge, among 10,000 memories.

Run as `python -m benchmarks.screen [judge-dev]`. The judge here finds nothing stale, so each
observation gets only the first shortlist.
"""

import sys
from collections import Counter
from itertools import count, islice, product

import stilltrue
from benchmarks.corpus import cases
from stilltrue.testing import ScriptedJudge

SIZE = 10_000
KINDS = ("announced", "implied", "knock-on")
_SYLLABLES = ("ka", "lo", "mi", "ren", "tos", "vel", "dar", "nu", "shi", "bor", "el", "qua")


def look_alikes() -> list[str]:
    """The stream's memories, then the same about other people, services and customers."""
    texts = [row["text"] for row in cases("stream-memories")]
    names = ["".join(parts).title() for parts in product(_SYLLABLES, repeat=3)]

    def variant(number: int) -> str:
        words = texts[number % len(texts)].split()
        named = (i for i, word in enumerate(words) if word != "The" and not word.islower())
        words[next(named, 0)] = names[number * 7 % len(names)]
        return " ".join(words)

    return [*texts, *islice(map(variant, count()), SIZE)]


def main() -> None:
    pairs = cases(sys.argv[1] if sys.argv[1:] else "judge-test")
    texts = list(dict.fromkeys([*(pair["memory"] for pair in pairs), *look_alikes()]))[:SIZE]
    passed: Counter[str] = Counter()
    total: Counter[str] = Counter()
    with stilltrue.open(":memory:", judge=ScriptedJudge()) as store:
        store.remember_all(map(stilltrue.NewMemory, texts), check=False, defer=True)
        for pair in pairs:
            if pair["label"] in ("superseded", "contradicted"):
                kind = pair["kind"] if pair["kind"] in KINDS else "other kinds"
                verdicts = store.observe(pair["event"], dry_run=True).verdicts
                total[kind] += 1
                passed[kind] += any(verdict.text == pair["memory"] for verdict in verdicts)
    print(f"Stale memories passed to the judge, among {len(texts):,}")
    for kind in sorted(total):
        print(f"{passed[kind] / total[kind]:7.1%}  {kind} ({passed[kind]} of {total[kind]})")


if __name__ == "__main__":
    main()
