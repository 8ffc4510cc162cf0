"""Whether the sorter keeps something of the turns from which annotators drew a fact.

Run as `python -m benchmarks.sorting CLONES [--dev]`. A turn is kept if one of its sentences is
more likely than not to be lasting or a standing instruction. The annotators passed over many facts
that they had noted before, so a model read again the turns of two sessions that they left bare.
"""

import argparse
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

from benchmarks.corpus import cases
from benchmarks.outside import msc
from benchmarks.outside.clones import Clone
from benchmarks.outside.episodes import CHATS
from stilltrue.adapters.readers.local.models import LocalSorter


def worth(before: str, turn: str) -> float:
    """How likely the best sentence of a turn is to be worth keeping."""
    first, rest = (re.split(r"(?<=[.!?])\s+", text) for text in (before, turn))
    found = LocalSorter().sort(list(pairwise([first[-1], *rest])))
    return max(each["lasting"] + each["instruction"] for each in found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--dev", action="store_true")
    arguments = parser.parse_args()
    telling = {row["conversation"]: row["turns"] for row in cases("chats-telling")}
    chats = list(enumerate(msc.conversations(Clone(arguments.clones, "Rsum"))))
    kept: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for number, turns in chats[CHATS["dev" if arguments.dev else "test"]]:
        for place, turn in enumerate(turns):
            follows = place and turns[place - 1].session == turn.session
            groups = ["with an annotated fact" if turn.facts else "with no annotated fact"]
            if not turn.facts and turn.session <= 2 and place not in telling.get(number, [place]):
                groups.append("with nothing lasting")
            total.update(groups)
            if worth(turns[place - 1].text if follows else "", turn.text) >= 0.5:
                kept.update(groups)
    for group, count in sorted(total.items()):
        print(f"{kept[group] / count:6.1%}  of turns {group} are kept ({kept[group]} of {count})")


if __name__ == "__main__":
    main()
