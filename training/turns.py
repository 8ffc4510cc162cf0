"""The turns that the sorter learns from: labelled, written, and put together from those."""

import json
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus import cases
from benchmarks.corpus import rows as rows_of
from benchmarks.outside.clones import Clone, mark
from training import prompts, written_pairs
from training.examples import FRAMES, HERE, rows
from training.marks import Marked, Part, parsed, part
from training.spans import spans

INSINCERE = ("pretend", "pasted", "takenback")
NEAR_COPY = 0.6
"""A turn is dropped if it shares so much of its and a test text's pairs of adjacent words."""

_FROM_SPANS = {"lasting": "fact", "instruction": "rule", "forget": "forget"}
_DOUBTS = {"second-hand": "fact,reported", "unsure": "fact,hedged", "sure": "fact"}


class Turns(NamedTuple):
    """The `real` and `written` turns are for validation: nothing in `train` is made from them."""

    train: list[Marked]
    real: list[Marked]
    written: list[Marked]


def gather(clones: Path) -> Turns:
    """All the turns. A tenth of the written ones, and an eighth of the real, are held out."""
    rng, sources = random.Random(0), (list(prompts.labelled(clones)), list(_written()))
    own = [turn for source in sources for split, turn in source if split == "train"]
    real, written = ([turn for split, turn in each if split != "train"] for each in sources)
    facts = [x.text.strip() for turn in own for x in turn.parts if _is_a_plain_fact(x)]
    made = [
        *_with_other_words(own, facts, rng),
        *_in_earnest(own, rng),
        *_long(own, 160, rng),
        *_doubted(facts, 600, rng),
        *_with_inputs(clones),
        *_single_spans(clones, 600, rng),
    ]
    return Turns(_unlike_any_test([*own, *made]), real, written)


def _written() -> Iterator[tuple[str, Marked]]:
    for row in rows("written/turns.jsonl"):
        turn = Marked(parsed(row["turn"]), row.get("earlier", ""), row.get("before", ""))
        yield "validation" if int(mark(turn.text), 16) % 10 == 0 else "train", turn


def _is_a_plain_fact(span: Part) -> bool:
    starts = re.match(r"(?i)(?:i|i'?m|i'?ve|my|we|our)\b", span.text)
    return span.kind == "fact" and not span.flags and bool(starts) and len(span.text) < 110


def _ended(text: str) -> str:
    return text if text[-1] in ".!?" else text.rstrip(",;") + "."


def _with_other_words(
    turns: Sequence[Marked], facts: Sequence[str], rng: random.Random
) -> Iterator[Marked]:
    """Earnest facts in the place of insincere words, so that only their setting tells the kind."""
    for turn in turns:
        places = [n for n, each in enumerate(turn.parts) if each.kind in INSINCERE]
        if len(places) != 1 or len(turn.parts) == 1:
            continue
        old = turn.parts[places[0]]
        count = 1 if old.kind == "takenback" else rng.randint(1, 3)
        text = " ".join(_ended(each) for each in rng.sample(facts, count))
        if old.kind == "pasted" and (
            greeting := re.match(r"(?:Dear|Hi|Hello)[\w .]*,\s*", old.text)
        ):
            text = greeting[0] + text
        new = old._replace(text=text + old.text[len(old.text.rstrip()) :])
        yield turn._replace(parts=tuple(new if each is old else each for each in turn.parts))


def _in_earnest(turns: Sequence[Marked], rng: random.Random) -> Iterator[Marked]:
    """A joke with nothing to take it back, since an unlikely fact is a fact all the same."""
    for turn in turns:
        if turn.parts[0].kind == "takenback":
            request = [Part(rng.choice(FRAMES["requests"]), "task")] * rng.randint(0, 1)
            yield Marked((turn.parts[0]._replace(kind="told"), *request))


def _long(turns: Sequence[Marked], count: int, rng: random.Random) -> Iterator[Marked]:
    """Several earnest turns as one, so that length and paragraphs don't mean a paste."""
    earnest = [
        turn
        for turn in turns
        if turn.text.rstrip()[-1] in ".!?"
        and "dep" not in turn.parts[0].flags
        and all(each.kind not in INSINCERE for each in turn.parts)
        and any(each.kind in ("fact", "remark") for each in turn.parts)
    ]
    for _ in range(count):
        parts, gap = list[Part](), rng.choice((" ", " ", "\n", "\n\n"))
        for turn in rng.sample(earnest, rng.randint(2, 6)):
            *first, last = turn.parts
            parts += [*first, last._replace(text=last.text.rstrip() + gap)]
        yield Marked(tuple(parts))


def _doubted(facts: Sequence[str], count: int, rng: random.Random) -> Iterator[Marked]:
    """Facts and changes told at second hand, told unsurely, or told surely in words like those."""
    changes = [pair.evidence for pair in written_pairs.written() if pair.doubt is False]
    changes = [text for text in changes if written_pairs.PLAIN_SENTENCE.fullmatch(text)]
    for _ in range(count):
        kind = rng.choice(list(_DOUBTS))
        fact = rng.choice(changes if kind == "second-hand" else rng.choice((changes, facts)))
        text = written_pairs.framed(rng.choice(FRAMES[kind]), _ended(fact), rng)
        yield Marked((part(text, _DOUBTS[kind]),))


def _with_inputs(clones: Path) -> Iterator[Marked]:
    """People's tasks, each with the text that it is to be done on."""
    lines = Clone(clones, "self-instruct").read("data/seed_tasks.jsonl").strip().split("\n")
    for task in map(json.loads, lines):
        if 60 < len(given := task["instances"][0]["input"]) < 700:
            yield Marked((Part(task["instruction"] + "\n", "task"), Part(given, "pasted")))


def _single_spans(clones: Path, count: int, rng: random.Random) -> Iterator[Marked]:
    """Those of the small model's spans whose label means the same here, and bare questions."""
    found = []
    for span in spans(clones, rng):
        asks = span.label == "nothing" and re.match(r"(?i)(?:wh|how|can you|is )", span.text)
        if kind := _FROM_SPANS.get(span.label, "task" if asks else None):
            label = kind + ",dep" * bool(span.dependent and kind == "fact")
            found.append(Marked((part(span.text, label),), before=span.context))
    yield from rng.sample(found, count)


def _unlike_any_test(turns: Iterable[Marked]) -> list[Marked]:
    """The turns that nearly copy no story of the tests and no row of a test set."""
    texts = [row["turn"] for row in cases("insincere-turns")]
    texts += (row["sentence"] for row in cases("everyday-test"))
    texts += (row["event"] for row in cases("judge-test"))
    for path in (HERE.parent / "tests").rglob("*.jsonl"):
        for step in (step for story in rows_of(path) for step in story.get("steps", ())):
            texts += [step.get("text", ""), *(x["content"] for x in step.get("messages", ()))]
    holders: dict[tuple[str, str], list[set[tuple[str, str]]]] = {}
    for pairs in (_word_pairs(text) for text in texts if isinstance(text, str)):
        for pair in pairs:
            holders.setdefault(pair, []).append(pairs)

    def copies(text: str) -> bool:
        own = _word_pairs(text)
        others = (other for pair in own for other in holders.get(pair, ()))
        return any(len(own & other) >= NEAR_COPY * len(own | other) for other in others)

    return [turn for turn in turns if not copies(turn.text)]


def _word_pairs(text: str) -> set[tuple[str, str]]:
    words = re.findall(r"\w+", text.casefold())
    return set(pairwise(words))
