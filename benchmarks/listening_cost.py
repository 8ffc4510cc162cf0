"""The CPU time of a turn: at 10,000 memories against another release, and late in a long chat.

Run as `python -m benchmarks.listening_cost CLONES PYTHON`, where PYTHON is an interpreter that has
the other release installed. That release has no `listen`, so it observes each turn.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import mean

import stilltrue
from benchmarks.outside import msc
from benchmarks.outside.clones import Clone
from benchmarks.outside.episodes import CHATS

MEMORIES, TURNS, EVERY = 10_000, 60, 37


def seconds(call: Callable[[], object]) -> float:
    began = time.process_time()
    call()
    return time.process_time() - began


def filled(chats: list[list[msc.Turn]]) -> stilltrue.Store:
    """A store of other conversations' facts, with its models loaded."""
    others = chats[CHATS["dev"].stop :]
    facts = dict.fromkeys(fact for turns in others for turn in turns for fact in turn.facts)
    store = stilltrue.open(":memory:")
    store.remember_all(map(stilltrue.NewMemory, islice(facts, MEMORIES)), check=False)
    store.within("warm").remember("Lunch is at noon.")
    store.within("warm").observe("Lunch has moved to one o'clock.")
    store.recall("lunch")
    return store


def pairs(chats: list[list[msc.Turn]]) -> list[list[dict[str, str]]]:
    """Turns from all over the test conversations, each after the one that it answers."""
    turns = [turn.text for chat in chats[CHATS["test"]] for turn in chat]
    return [
        [{"role": "assistant", "content": turns[at - 1]}, {"role": "user", "content": turns[at]}]
        for at in range(1, len(turns), EVERY)
    ]


def observe_each(chats: list[list[msc.Turn]]) -> None:
    """Time one observation for each line that comes in."""
    store = filled(chats)
    for _, turn in pairs(chats)[:TURNS]:
        input()
        print(seconds(partial(store.observe, turn["content"])), flush=True)


def compare(chats: list[list[msc.Turn]], clones: str, other: str) -> None:
    command = [other, "-m", "benchmarks.listening_cost", clones]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as old:
        store, ours, theirs = filled(chats), [], []
        store.within("warm").listen(pairs(chats)[-1])
        for number, messages in enumerate(pairs(chats)[:TURNS]):
            ours.append(seconds(partial(store.listen, messages, key=str(number))))
            print(file=old.stdin, flush=True)
            theirs.append(float(old.stdout.readline()))
    print(
        f"A turn at {MEMORIES:,} memories: {mean(ours):.2f} CPU s, against {mean(theirs):.2f}: "
        f"{mean(ours) / mean(theirs):.3f} of the time"
    )
    history = [message for pair in pairs(chats)[-100:] for message in pair]
    times: dict[int, list[float]] = {10: [], 100: []}
    for number, turn in enumerate(pairs(chats)[:20]):
        for length, found in times.items():
            found.append(last_call(store, f"{length}/{number}", history[: 2 * length - 2], turn))
    print(f"The hundredth call against the tenth: {mean(times[100]) / mean(times[10]):.2f} times")


def last_call(store: stilltrue.Store, key: str, history: list[dict], turn: list[dict]) -> float:
    """The time to send a history with one more turn, among the same memories at any length."""
    own = store.within(key)
    own.remember_all((stilltrue.NewMemory(x.text) for x in store.memories(limit=50)), check=False)
    own.listen(history, key=key, defer=True)
    own.retract_source("chat")  # The earlier turns stay heard, and leave no work or memories.
    return seconds(partial(own.listen, history + turn, key=key))


if __name__ == "__main__":
    found = msc.conversations(Clone(Path(sys.argv[1]), "Rsum"))
    compare(found, *sys.argv[1:]) if sys.argv[2:] else observe_each(found)
