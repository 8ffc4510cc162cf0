"""Scores the certainty detector and admission, and shows that their time is linear.

python -m benchmarks.certainty [--held-out] [--bioscope FILE] [--clones FOLDER] [--time]
"""

import argparse
import html
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import attrs

import stilltrue
from benchmarks.corpus import DATA, cases, rows
from stilltrue.adapters.entrypoints.cli.evaluating import CORPUS
from stilltrue.adapters.entrypoints.evaluation.certainty import Case, Expect, Rate, score
from stilltrue.adapters.readers.english.certainty import read_stance
from stilltrue.adapters.readers.english.sentences import qualify, split_sentences
from stilltrue.domain.values import Stance
from stilltrue.testing import ScriptedJudge, WordScreen

SMALL, GROWTH = 25_000, 8
TEXTS = {
    "prose": "Dr. Lee says v1.2 may be faster, though we ran it once. It isn't cheap.\n",
    "one sentence": "it may not be so and ",
    "refutations": "Sam said the claim that it may leak is false, but ",
    "commas": "not, ",
    "open brackets": '("a. ',
    "one word": "a-",
    "dots": ".",
    "blank space": " " * 500 + "a\n",
    "list items": "- a\n",
    "adverbs": "not really ",
    "links": "http://",
}


def served_with_excerpt(case: Case) -> bool:
    with stilltrue.open(":memory:", judge=ScriptedJudge(), screen=WordScreen()) as store:
        store.remember(
            case.statement, source="case", document=case.sentence, quote=case.quote, check=False
        )
        return case.sentence in store.recall(case.statement).render()


def score_corpus(path: Path) -> None:
    labelled = [
        Case(
            row["sentence"],
            row["quote"],
            row["statement"],
            Stance(row["stance"]),
            Expect(row["expect"]),
        )
        for row in rows(path)
    ]
    scores = score(labelled, qualify=qualify, served_with_excerpt=served_with_excerpt)
    print(f"{path.name:26}{'with the comparison':24}quote check alone")
    for field in attrs.fields(type(scores.with_comparison)):
        ours = getattr(scores.with_comparison, field.name)
        if ours.total:
            print(f"  {field.name:24}{ours!s:24}{getattr(scores.without_comparison, field.name)}")


def show_doubt(name: str, sentences: Iterable[tuple[str, bool]]) -> None:
    """Each sentence comes with whether it is doubtful."""
    unsettled = defaultdict(list)
    for sentence, doubtful in sentences:
        unsettled[doubtful].append(read_stance(sentence) is not Stance.SETTLED)
    print(f"{name}: read as unsettled")
    for label, doubtful in (("doubtful", True), ("plain", False)):
        print(f"  {label:24}{Rate(sum(unsettled[doubtful]), len(unsettled[doubtful]))}")


def score_bioscope(path: Path, held_out: bool) -> None:
    """Each line holds a `sentence` and the list of its `speculation` cues."""
    sentences = [(row["sentence"], bool(row["speculation"])) for row in rows(path)]
    show_doubt("BioScope, even lines (tuned on)", sentences[1::2])
    if held_out:
        show_doubt("BioScope, odd lines (held out)", sentences[::2])


def score_outside(clones: Path) -> None:
    """The labels name each sentence by its repository, file and offsets."""
    kinds = defaultdict(list)
    for source in cases("stance-outside"):
        clone = clones / source["repository"].partition("/")[2]
        if not clone.is_dir():
            raise SystemExit(
                f"In {clones}, run: git clone https://github.com/{source['repository']}"
            )
        for path, labels in source["files"].items():
            show = ["git", "-C", str(clone), "show", f"{source['commit']}:{path}"]
            text = subprocess.check_output(show).decode("utf-8", "replace")
            kinds[source["kind"]] += [
                (html.unescape(text[start:end]), bool(doubtful)) for start, end, doubtful in labels
            ]
    for kind, sentences in kinds.items():
        show_doubt(f"Outside text, {kind} (held out)", sentences)


def seconds(work: Callable[[str], object], text: str) -> float:
    times = []
    for _ in range(2):
        start = time.process_time()
        work(text)
        times.append(time.process_time() - start)
    return max(min(times), 1e-6)


def show_growth() -> None:
    steps: dict[str, Callable[[str], object]] = {
        "read_stance": read_stance,
        "split": split_sentences,
        "qualify": lambda text: qualify("It is so.", quote=text.strip()[:4], document=text),
    }
    print(f"Time for {GROWTH} times the text (linear is {GROWTH}, quadratic is {GROWTH**2})")
    print(f"  {'':16}" + "".join(f"{name:>13}" for name in steps))
    for name, unit in TEXTS.items():
        text = unit * (SMALL // len(unit))
        ratios = (seconds(work, text * GROWTH) / seconds(work, text) for work in steps.values())
        print(f"  {name:16}" + "".join(f"{ratio:13.1f}" for ratio in ratios), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true", help="score the held-out cases too")
    parser.add_argument("--bioscope", type=Path, metavar="FILE")
    parser.add_argument("--clones", type=Path, metavar="FOLDER", help="score outside text")
    parser.add_argument("--time", action="store_true", help="show how time grows with length")
    arguments = parser.parse_args()
    score_corpus(DATA / "certainty-dev.jsonl")
    score_corpus(DATA / "support-dev.jsonl")
    if arguments.held_out:
        score_corpus(CORPUS)
        score_corpus(DATA / "support-test.jsonl")
        everyday = ((row["sentence"], row["doubtful"]) for row in cases("everyday-test"))
        show_doubt("everyday-test.jsonl", everyday)
    if arguments.clones:
        score_outside(arguments.clones)
    if arguments.bioscope:
        score_bioscope(arguments.bioscope, arguments.held_out)
    if arguments.time:
        show_growth()


if __name__ == "__main__":
    main()
