"""What `listen` keeps of people's own chats, and whether true facts then stay plain.

Run as `python -m benchmarks.listening CLONES`. With `--dev` it plays the development
conversations and lists the mistakes. Those of the test conversations are never shown. `--every N`
plays only each Nth conversation.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import stilltrue
from benchmarks.corpus import cases
from benchmarks.outside import msc
from benchmarks.outside.clones import Clone
from benchmarks.outside.episodes import CHATS
from stilltrue import Memory, Recall, Store
from stilltrue.application.queries.render import marks

Outcomes = Iterator[tuple[str, bool]]
"""For each case of a measure, whether it counts."""
Show = Callable[[str], None]


def plain(memory: Memory) -> bool:
    """Whether it is served with no mark but its speaker."""
    return memory.status.live and len(marks(memory)) == bool(memory.speaker)


def hear(store: Store, messages: Sequence[dict]) -> stilltrue.Heard:
    heard = store.listen(messages, key="chat")
    if heard.error:
        raise SystemExit(heard.error)
    return heard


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
                    yield "true facts that were stored: with a note", bool(memory.notes)
                    if not plain(memory) or memory.notes:
                        show(Recall(memories=(memory,)).render().splitlines()[-2:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--dev", action="store_true")
    parser.add_argument("--every", type=int, default=1)
    arguments = parser.parse_args()
    split, show = ("dev", print) if arguments.dev else ("test", lambda _: None)
    counts = Counter(kept(arguments.clones, split, arguments.every, show))
    for measure in dict.fromkeys(measure for measure, _ in counts):
        yes, total = counts[measure, True], counts[measure, True] + counts[measure, False]
        print(f"{yes / total:6.1%}  {measure} ({yes} of {total})", flush=True)


if __name__ == "__main__":
    main()
