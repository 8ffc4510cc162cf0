"""Which of developers' prompts to a coding agent are kept as standing rules.

Run as `python -m benchmarks.sorting CLONES`. The prompts are one team's, from entireio/cli, and
their spans are model-labelled. With `--dev` it takes the development part, and lists the mistakes.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import stilltrue
from benchmarks.corpus import cases
from benchmarks.outside.clones import Clone, mark
from stilltrue.testing import ScriptedJudge, WordScreen


def prompts(clones: Path, split: str) -> Iterator[tuple[str, set[str]]]:
    """Each prompt, and the kinds of its spans."""
    clone = Clone(clones, "cli")
    for row in (row for row in cases("prompts") if row["split"] == split):
        folder, number = row["row"].split(":")
        text = clone.read(f"{folder}/prompt.txt").split("\n\n---\n\n")[int(number)].strip()
        if mark(text) != row["turn"]:
            raise SystemExit(f"The prompt {row['row']} is not the one that was labelled.")
        yield text, {label.split(",")[0] for _, label in row["spans"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--dev", dest="split", action="store_const", const="dev", default="test")
    arguments, counts = parser.parse_args(), Counter[tuple[str, bool]]()
    with stilltrue.open(":memory:", judge=ScriptedJudge(), screen=WordScreen()) as root:
        for number, (text, labels) in enumerate(prompts(arguments.clones, arguments.split)):
            heard = root.within(str(number)).listen([{"role": "user", "content": text}])
            kinds = {memory.kind for memory in heard.memories}
            if "rule" in labels:
                counts["with a rule: none is kept as one", "instruction" not in kinds] += 1
            else:
                counts["with no rule: one is kept", "instruction" in kinds] += 1
            if labels <= {"task", "pasted"}:
                counts["that tell nothing: a fact is kept", "fact" in kinds] += 1
                counts["that tell nothing: a remark is kept", "remark" in kinds] += 1
            if arguments.split == "dev" and ("rule" in labels) != ("instruction" in kinds):
                print("Missed:" if "rule" in labels else "Kept:", repr(text))
    for measure in sorted({measure for measure, _ in counts}):
        yes, total = counts[measure, True], counts[measure, True] + counts[measure, False]
        print(f"{yes / total:6.1%}  of prompts {measure} ({yes} of {total})")


if __name__ == "__main__":
    main()
