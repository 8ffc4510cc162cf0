"""The chat reader on text that others wrote, with a model's replies replayed from files.

1. `python -m benchmarks.chat_reader run CLONES FOLDER [SET...]` hears each turn through `listen`,
   and writes each prompt that has no reply to FOLDER.
2. `… pack FOLDER COUNT` shuffles those into so many files, for a model that sees nothing else.
3. `… unpack FOLDER` stores the answers. Repeat from 1 until no turn is left unanswered.

The set `implied` needs `--implied FILE`: JSON Lines of a `memory` and an `event` that ends it.
"""

import argparse
import logging
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import stilltrue
from benchmarks import languages
from benchmarks.corpus import rows
from benchmarks.outside.clones import mark
from benchmarks.outside.episodes import SETS, Episode, Observation
from benchmarks.real_text import measure
from stilltrue.adapters.entrypoints.evaluation.reader import still_clock, try_turn
from stilltrue.adapters.readers.chat import instructions
from stilltrue.adapters.readers.chat.files import PROMPT, REPLY, Files
from stilltrue.chat import ChatReader

IMPLIED = {"test": slice(0, 120), "dev": slice(120, 140)}
OTHERS = slice(140, 640)
LANGUAGES = ("es", "de", "zh", "en-es", "en-zh")
"""The language of the memories, and then that of the turns, if it is another."""
_BRIEF = """\
Below is a system message, and then unrelated messages, each under `=== ID`. Answer each as if it
were the only one. Write one line for each: its ID, a space, and your reply.

"""


def implied(path: Path, split: str) -> Iterator[Episode]:
    """Implied changes, with all their memories in one store among 500 others."""
    cases = sorted({x["memory"]: x for x in rows(path)}.values(), key=lambda x: mark(x["memory"]))
    changes = cases[IMPLIED[split]]
    memories = sorted(x["memory"] for x in [*changes, *cases[OTHERS]])
    yield [*memories, *(Observation(x["event"], frozenset([x["memory"]])) for x in changes)]


def run(arguments: argparse.Namespace) -> None:
    logging.disable(logging.WARNING)
    split = "dev" if arguments.dev else "test"
    for name in arguments.sets:
        screen = None
        if name == "implied":
            episodes = implied(arguments.implied, split)
        elif name in LANGUAGES:
            episodes, screen = languages.changes(*name.split("-")), "multilingual"
        else:
            episodes = SETS[name](arguments.clones, split)
        reader = ChatReader(Files(arguments.folder), thrifty=arguments.thrifty)
        errors = Counter[str]()

        def hear(store: stilltrue.Store, text: str, errors=errors) -> stilltrue.Report:
            report = try_turn(store, text)
            if report.error:
                errors["unanswered" if "no reply yet" in report.error else report.error] += 1
            return report

        show = print if arguments.dev else lambda _: None
        with stilltrue.open(":memory:", reader=reader, screen=screen, clock=still_clock) as root:
            counts = measure(episodes, show, root, hear) + errors
        print(name, *(f"{counts[key]:6}  {key}" for key in sorted(counts)), sep="\n")
        turns, used = counts["observations"], reader.usage
        tokens = (used.input_tokens + used.output_tokens) / turns
        print(f"{used.requests / turns:.2f} requests and {tokens:,.0f} tokens a turn", flush=True)


def pack(arguments: argparse.Namespace) -> None:
    """Write files of the unanswered prompts. Each has one system message, which it gives once."""
    folder, by_system = arguments.folder, defaultdict(list)
    for path in sorted(folder.glob(f"*{PROMPT}")):
        if not path.with_suffix(REPLY).exists():
            text = path.read_text("utf-8")
            system = next(each for each in instructions.SCHEMAS if text.startswith(each))
            by_system[system].append(f"=== {path.stem}\n{text.removeprefix(system).lstrip()}")
    whole = sum(len(item) for items in by_system.values() for item in items)
    for system, items in by_system.items():
        random.Random(0).shuffle(items)
        count = max(1, round(arguments.count * sum(map(len, items)) / whole))
        for some in filter(None, (items[number::count] for number in range(count))):
            text = f"{_BRIEF}{system}\n\n" + "\n".join(some)
            path = folder / f"batch-{mark(text)}.txt"
            path.write_text(text, "utf-8")
            print(path, len(some), "prompts,", len(text), "characters")


def unpack(arguments: argparse.Namespace) -> None:
    """Store the replies in each `batch-*.answers`."""
    for path in arguments.folder.glob("batch-*.answers"):
        for line in filter(str.strip, path.read_text("utf-8").split("\n")):
            name, _, reply = line.partition(" ")
            (arguments.folder / name).with_suffix(REPLY).write_text(reply, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    steps = parser.add_subparsers(required=True)
    running, packing, unpacking = (steps.add_parser(x.__name__) for x in (run, pack, unpack))
    running.add_argument("clones", type=Path)
    for step, function in ((running, run), (packing, pack), (unpacking, unpack)):
        step.add_argument("folder", type=Path)
        step.set_defaults(function=function)
    running.add_argument("sets", nargs="+", metavar="SET", choices=[*SETS, *LANGUAGES, "implied"])
    running.add_argument("--implied", type=Path)
    running.add_argument("--dev", action="store_true")
    running.add_argument("--thrifty", action="store_true")
    packing.add_argument("count", type=int)
    arguments = parser.parse_args()
    arguments.function(arguments)


if __name__ == "__main__":
    main()
