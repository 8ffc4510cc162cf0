"""The CPU time until an import of chats is searchable, and what that makes for 5,000 turns.

Run as `python -m benchmarks.importing CLONES`. The turns are RealMemBench's, each session a chat.
The sorter and the screen are the real ones. A judge that finds nothing stands in for the real one,
which only a recall and an order to forget would call. `--judge` uses and times the real one.
"""

import argparse
from itertools import groupby
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import stilltrue
from benchmarks.measuring import cpu
from benchmarks.outside import realmem
from benchmarks.outside.talk import Turn
from stilltrue.adapters.readers.local.models import LocalSorter
from stilltrue.testing import ScriptedJudge

YEAR, RECALLS = 5_000, 3


def store_turns(store: stilltrue.Store, turns: list[Turn]) -> None:
    for session, own in groupby(turns, lambda turn: turn.session):
        messages = [{"role": turn.role, "content": turn.text, "at": turn.at} for turn in own]
        store.listen(messages, key=session, defer=True)


def measure(store: stilltrue.Store, turns: list[Turn], questions: list[str], judge: bool) -> None:
    said = [turn.text for turn in turns if turn.role == "user"]
    print(f"{len(said)} turns of {mean(len(text.split()) for text in said):.0f} words on average")

    def report(step: str, seconds: float) -> None:
        each = seconds / len(said)
        print(f"{step}: {each * 1000:.0f} ms a turn; {each * YEAR / 60:.1f} CPU minutes a year")

    warm = store.within("warm")  # Loading the models is no part of a turn's cost.
    warm.listen([{"role": "user", "content": "I live in Leeds."}])
    warm.recall("Where do I live?")

    report("Stored", cpu(store_turns, store, turns))
    times, began = [process_time()], perf_counter()
    store.make_searchable(progress=lambda *_: times.append(process_time()))
    report("Searchable", process_time() - times[0])
    print(f"That kept {(process_time() - times[0]) / (perf_counter() - began):.1f} cores busy")
    half = len(times) // 2
    first, second = times[half] - times[0], process_time() - times[half]
    print(f"The second half took {second / first:.2f} times as long as the first")
    print(f"{len(store.memories())} memories; {store.pending()} records wait to be judged")
    for question in questions:
        began = process_time()
        lines = store.recall(question).memories
        unchecked = sum(line.unchecked for line in lines)
        print(
            f"A recall: {process_time() - began:.1f} s; {len(lines)} lines, {unchecked} unchecked"
        )
    if judge:
        report("Judged", cpu(lambda: store.catch_up(newest_first=True)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--turns", type=int, default=256, help="how many turns of the user's")
    parser.add_argument("--judge", action="store_true", help="use the real judge, and time it")
    options = parser.parse_args()
    chat = next(realmem.conversations(options.clones, "dev"))
    places = [number for number, turn in enumerate(chat.turns) if turn.role == "user"]
    sample = chat.turns[: places[: options.turns][-1] + 1]
    asked = [question.text for question in chat.questions[:RECALLS]]
    chosen = "local" if options.judge else ScriptedJudge({})
    with (
        TemporaryDirectory() as folder,
        stilltrue.open(f"{folder}/year.db", judge=chosen, sorter=LocalSorter()) as opened,
    ):
        measure(opened, sample, asked, options.judge)
