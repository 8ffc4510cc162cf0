"""What a large model says of each stale pair alone: the mark for `benchmarks.chat_reader`.

`python -m benchmarks.pairs_alone CLONES` prints DECODE's and BEAM's test pairs, shuffled among as
many true ones. Given a file of a model's answers after that, it counts them.
"""

import json
import random
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.outside.episodes import SETS, Observation
from stilltrue.application.wording import words

_BRIEF = """\
Each line has a number, something that a person said, and something that they said later.
Is the first still true? Answer with one line for each: its number, a space, and one word.
retire: it is out of date, in whole or in part. doubt: it may be. keep: it can be relied on.
"""


def pairs(clones: Path) -> Iterator[tuple[str, str, str]]:
    """Each pair's set, memory and later turn. A true pair's memory shares the most words."""
    for name in ("decode", "beam"):
        for *_, seen in SETS[name](clones, "test"):
            yield from ((name, memory, seen.text) for memory in seen.stale)
    true = []
    for episode in SETS["chats"](clones, "test"):
        known = []
        for step in episode:
            if not isinstance(step, Observation):
                known.append(step)
            elif others := [text for text in known if text not in step.either]:
                shared = {text: len(words(text) & words(step.text)) for text in others}
                true.append(("true", max(shared, key=shared.get), step.text))
    yield from random.Random(0).sample(true, 258)


def main(clones: str, answers: str | None = None) -> None:
    found = list(pairs(Path(clones)))
    random.Random(0).shuffle(found)
    if answers is None:
        lines = (f"{n} {json.dumps(x[1])} {json.dumps(x[2])}" for n, x in enumerate(found))
        print(_BRIEF, *lines, sep="\n")
        return
    given = (line.split() for line in Path(answers).read_text("utf-8").splitlines())
    for key, count in sorted(Counter((found[int(n)][0], word) for n, word in given).items()):
        print(*key, count)


if __name__ == "__main__":
    main(*sys.argv[1:])
