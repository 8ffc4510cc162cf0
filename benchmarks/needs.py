"""Whether a request comes with the facts that it depends on, and with how many idle lines.

Run as `python -m benchmarks.needs CLONES [dev|test] [--show]`. The memories are facts about people
in Multi-Session Chat, and the requests are CLINC150's. `data/needs.jsonl` names both by checksum,
with model-made labels. Those that could be labelled either way were left out.

Each store is one made-up person: at most one home, job and state of health, up to two facts each
on diet and household, and the rest on no topic. The splits share only that rest.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median
from time import process_time
from typing import NamedTuple

import stilltrue
from benchmarks.corpus import cases
from benchmarks.outside import msc
from benchmarks.outside.clones import Clone, mark
from stilltrue.application.pipeline.index import index_memories, probes
from stilltrue.application.ports.storage import Probe
from stilltrue.application.queries.memories import live_query
from stilltrue.application.queries.needs import needed
from stilltrue.testing import ScriptedJudge
from training.prompts import aider_prompts

SIZES = (60, 400)
PEOPLE = 12
CLOSEST = 10
FACTS = {"diet": 2, "health": 1, "home": 1, "household": 2, "work": 1}
"""The most facts that a person has on each topic."""
SILENT = 0.25
"""How often a person has said nothing on a topic."""


class Request(NamedTuple):
    group: str
    text: str
    topics: list[str]


def in_split(checksum: str, split: str) -> bool:
    return ("dev", "test")[int(checksum, 16) % 2] == split


def facts(clones: Path, split: str) -> dict[str | None, list[str]]:
    """The facts by topic. Those on no topic are under None."""
    talks = msc.conversations(Clone(clones, "Rsum"))
    texts = {mark(fact): fact for talk in talks for turn in talk for fact in turn.facts}
    found = defaultdict(list)
    for row in cases("needs"):
        if "fact" in row and (row["topic"] is None or in_split(row["fact"], split)):
            found[row["topic"]].append(texts[row["fact"]])
    return found


def requests(clones: Path, split: str) -> list[Request]:
    """CLINC150's labelled requests, and coding prompts, which are presumed to need nothing."""
    parts = json.loads(Clone(clones, "oos-eval").read("data/data_full.json"))
    texts = {mark(text): text for part in parts.values() for text, _ in part}
    found = [
        Request("dependent" if row["topics"] else "other", texts[row["request"]], row["topics"])
        for row in cases("needs")
        if "request" in row and in_split(row["request"], split)
    ]
    prompts = {turn.text for _, turn in aider_prompts(Clone(clones, "aider"))}
    coding = sorted((x for x in prompts if in_split(mark(x), split) and x[:1] != "/"), key=mark)
    return found + [Request("coding", text, []) for text in coding[:100]]


def person(number: int, by_topic: dict[str | None, list[str]], size: int) -> dict[str, str | None]:
    """One store's memories, each with its topic. A person's own are the same at every size."""
    chance = random.Random(number)
    own: dict[str, str | None] = {
        text: topic
        for topic, most in FACTS.items()
        if chance.random() >= SILENT
        for text in chance.sample(by_topic[topic], chance.randint(1, most))
    }
    return own | dict.fromkeys(chance.sample(by_topic[None], size - len(own)))


class Tally:
    """What was served, over every store of one size."""

    def __init__(self) -> None:
        self.counts: Counter[tuple[str, str]] = Counter()
        self.seconds: list[float] = []
        self.mistakes: Counter[str] = Counter()

    def add(
        self, request: Request, memories: dict[str, str | None], ours: set[str], closest: set[str]
    ) -> None:
        wanted = {text for text, topic in memories.items() if topic in request.topics}
        for text in wanted:
            for row in ("all", str(memories[text])):
                self.counts[row, "facts"] += 1
                self.counts[row, "closest"] += text in closest
                self.counts[row, "needed"] += text in ours
                self.counts[row, "either"] += text in ours | closest
        self.counts[request.group, "requests"] += 1
        self.counts[request.group, "idle"] += len(ours - wanted)
        self.counts[request.group, "clean"] += ours <= wanted
        self.mistakes.update(
            f"{'missed' if text in wanted else 'idle'}: {text}" for text in ours ^ wanted
        )

    def print(self) -> None:
        counts = self.counts
        for row in ("all", *FACTS):
            total = counts[row, "facts"]
            shares = (
                f"{way} {counts[row, way] / (total or 1):4.0%}"
                for way in ("closest", "needed", "either")
            )
            print(f"  {row:10} {total:5} facts depended on:", *shares, sep="  ")
        for group in ("dependent", "other", "coding"):
            total = counts[group, "requests"]
            print(
                f"  {group:10} {total // PEOPLE:5} requests: {counts[group, 'idle'] / total:.2f} "
                f"idle lines each; {counts[group, 'clean'] / total:.0%} get none"
            )
        print(f"  CPU for a dependent request: {1000 * median(self.seconds):.1f} ms (median)")


def measure(
    memories: dict[str, str | None], asked: list[Request], known: list[Probe], tally: Tally
) -> None:
    """Put every request to one store. `known` keeps the requests' probes for the next store."""
    with stilltrue.open(":memory:", judge=ScriptedJudge()) as store:
        store.remember_all(map(stilltrue.NewMemory, memories), check=False, defer=True)
        context = store._context
        index_memories(context)
        known[:] = known or probes(context, [[request.text] for request in asked])
        for request, probe in zip(asked, known, strict=True):
            with context.reading(recent=True) as work:
                query, start = live_query(work, None), process_time()
                ours = needed(context, work, probe, query, None)
                if request.topics:
                    tally.seconds.append(process_time() - start)
                hits = work.stored.search(probe, query, CLOSEST) if request.topics else []
                closest = {work.text(hit.id) for hit in hits}
                tally.add(request, memories, set(map(work.text, ours)), closest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("split", nargs="?", choices=("dev", "test"), default="test")
    parser.add_argument("--show", action="store_true", help="list the commonest mistakes")
    arguments = parser.parse_args()
    by_topic = facts(arguments.clones, arguments.split)
    asked = requests(arguments.clones, arguments.split)
    known: list[Probe] = []
    for size in SIZES:
        tally = Tally()
        for number in range(PEOPLE):
            measure(person(number, by_topic, size), asked, known, tally)
        print(f"Among {size} memories, for {PEOPLE} people")
        tally.print()
        for mistake, count in tally.mistakes.most_common(25 if arguments.show else 0):
            print(f"  {count:5} {mistake}")


if __name__ == "__main__":
    main()
