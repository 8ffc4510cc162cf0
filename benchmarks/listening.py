"""Raw turns go into `listen`, and the top 5 of `recall` come out, beside a plain vector memory.

Run as `python -m benchmarks.listening CLONES [PART...]`. With `--dev` it plays the development
conversations and lists the mistakes. Those of the test conversations are never shown. `--every N`
plays only each Nth conversation.
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

import stilltrue
from benchmarks.corpus import cases
from benchmarks.outside import msc
from benchmarks.outside.clones import Clone
from benchmarks.outside.beam import changes, numbers, questioned
from benchmarks.outside.episodes import CHATS
from stilltrue import Memory, Recall, Store
from stilltrue.adapters.readers.english.sentences import split_sentences
from stilltrue.adapters.screens.tuned import TunedScreen
from stilltrue.application.queries.render import marks
from stilltrue.testing import ScriptedJudge

TOP = 5
UNRELATED = 100

Outcomes = Iterator[tuple[str, bool]]
"""For each case of a measure, whether it counts."""
Show = Callable[[str], None]


class VectorMemory:
    """Every sentence of the user's, under any name, ranked by the same screen, and never judged."""

    def __init__(self, messages: Sequence[dict]) -> None:
        said = [
            (each.get("name"), each["content"][slice(*span)])
            for each in messages
            if each["role"] == "user"
            for span in split_sentences(each["content"])
        ]
        self._texts = [text for _, text in said]
        self._screen = TunedScreen()
        self._vectors = np.array(self._screen.embed([f"{x}: {y}" if x else y for x, y in said]))

    def top(self, question: str) -> list[str]:
        scores = self._vectors @ self._screen.embed([question])[0]
        return [self._texts[place] for place in np.argsort(-scores)[:TOP]]


def plain(memory: Memory) -> bool:
    """Whether it is served with no mark but its speaker."""
    return memory.status.live and len(marks(memory)) == bool(memory.speaker)


def hear(store: Store, messages: Sequence[dict], *, defer: bool = False) -> stilltrue.Heard:
    heard = store.listen(messages, key="chat", defer=defer)
    if heard.error:
        raise SystemExit(heard.error)
    return heard


def changed(clones: Path, split: str, every: int, show: Show) -> Outcomes:
    """BEAM: a value is told, and changes. Only the pairs that bear on what is served are judged."""
    for change in list(changes(clones, split))[::every]:
        now = change.messages[-1]["at"]
        with stilltrue.open(":memory:", clock=lambda now=now: now) as store:
            hear(store, change.messages, defer=True)
            found = store.recall(change.question, TOP, settle=10_000)
        if found.error or any(memory.unchecked for memory in found.memories):
            raise SystemExit(found.error or "A line was left unchecked.")
        top = Recall(memories=found.memories[:TOP], ended=found.ended)
        ours = [memory.text for memory in top.memories if plain(memory)], top.render()
        theirs = VectorMemory(change.messages).top(change.question)
        for name, (lines, block) in {"": ours, ", by vectors": (theirs, " ".join(theirs))}.items():
            new = any(change.new & numbers(line) for line in lines)
            old = any(change.old & numbers(line) for line in lines if line in change.told)
            yield f"changed values: the new is plain and the old is not{name}", new and not old
            yield f"changed values: the new is absent{name}", not change.new & numbers(block)
            if not name and (old or not new):
                show(f"{change.question} {change.old} -> {change.new}\n{block}\n")


def kept(clones: Path, split: str, every: int, show: Show) -> Outcomes:
    """Multi-Session Chat: each person in turn is the user, and the other the assistant."""
    telling = {row["conversation"]: row["turns"] for row in cases("chats-telling")}
    changing = {(row["conversation"], row["turn"]) for row in cases("chats-changed")}
    chats = list(enumerate(msc.conversations(Clone(clones, "Rsum"))))
    for number, turns in chats[CHATS[split]][::every]:
        for user in ("bot_0", "bot_1"):
            with stilltrue.open(":memory:") as store:
                facts, messages = dict[str, None](), []
                for place, turn in enumerate(turns):
                    role = "user" if turn.speaker == user else "assistant"
                    messages.append({"role": role, "content": turn.text})
                    if role == "assistant":
                        continue
                    heard = hear(store, messages)
                    if turn.facts:
                        yield "turns with an annotated fact: stored one", bool(heard.memories)
                        facts |= {x.id: None for x in heard.memories if plain(x)}
                    elif turn.session <= 2 and place not in telling.get(number, [place]):
                        yield "turns with nothing lasting: stored one", bool(heard.memories)
                    if (number, place) in changing:  # What this turn bore on may well be stale.
                        for verdict in (x for each in heard.reports for x in each.verdicts):
                            if verdict.action not in ("none", "confirm"):
                                facts.pop(verdict.memory_id, None)
                for memory in map(store.get, facts):
                    yield "true facts that were stored: no longer plain", not plain(memory)
                    yield "true facts that were stored: retired", not memory.status.live
                    if not plain(memory):
                        show(Recall(memories=(memory,)).render().splitlines()[-2:])


def floor(clones: Path, split: str, every: int, show: Show) -> Outcomes:
    """LoCoMo: its questions, and CLINC150's that are out of scope. No judge is needed."""
    unrelated = json.loads(Clone(clones, "oos-eval").read("data/data_full.json"))
    for talk in list(questioned(clones, split))[::every]:
        vectors = VectorMemory(talk.messages)
        with stilltrue.open(":memory:", judge=ScriptedJudge()) as store:
            hear(store, talk.messages)
            for question, turns in talk.questions:
                floored, bare = (store.recall(question, TOP, floor=x) for x in (True, False))
                tops = ([x.text for x in found.memories[:TOP]] for found in (floored, bare))
                ours, without, theirs = (
                    any(text in turn for text in top for turn in turns)
                    for top in (*tops, vectors.top(question))
                )
                yield "questions: a turn with the answer is served", ours
                yield "questions: a turn with the answer is served, by vectors", theirs
                if without:
                    yield "answers: lost to the floor", not ours
            for question, _ in unrelated["oos_val" if split == "dev" else "oos_test"][:UNRELATED]:
                found = store.recall(question, TOP).memories
                yield "unrelated questions: get nothing", all(x.kind != "fact" for x in found)


PARTS = {"changed": changed, "kept": kept, "floor": floor}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--every", type=int, default=1)
    arguments = parser.parse_args()
    split, show = ("dev", print) if arguments.dev else ("test", lambda _: None)
    for part in arguments.parts or PARTS:
        counts = Counter(PARTS[part](arguments.clones, split, arguments.every, show))
        for measure in dict.fromkeys(measure for measure, _ in counts):
            yes, total = counts[measure, True], counts[measure, True] + counts[measure, False]
            print(f"{yes / total:6.1%}  {measure} ({yes} of {total})", flush=True)


if __name__ == "__main__":
    main()
