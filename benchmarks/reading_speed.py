"""What each reader of a turn costs, and whether that grows faster than the text.

Run as `python -m benchmarks.reading_speed CLONES`. Growth is the CPU time for 4 times the text,
on the worst of some texts that repeat one piece: 4 is linear, and 16 is quadratic.
"""

from collections.abc import Callable, Sequence
from time import process_time
from typing import Any

from benchmarks.dates import AT
from benchmarks.outside.texts import Texts
from stilltrue.adapters.readers.english.clauses import clauses
from stilltrue.adapters.readers.english.dates import timing
from stilltrue.adapters.readers.english.quoted import not_own
from stilltrue.adapters.readers.english.replies import not_new
from stilltrue.adapters.readers.english.sentences import split_sentences
from stilltrue.adapters.readers.secrets import mask
from stilltrue.application.messages import messages_of

READERS: dict[str, Callable[[str], object]] = {
    "clauses": lambda text: clauses(text, (0, len(text))),
    "not_own": not_own,
    "mask": mask,
    "not_new": lambda text: not_new(text, "Meg"),
    "timing": lambda text: timing(text, AT),
}
PIECES = "a", "A1", " ", "\n", " 'a", "<a>", "> a\n", "key=", "eyJa.", "From: a\n", "I think a and "
PIECES += "password ", "a,password\n", "4111 "


def seconds(read: Callable[[Any], object], texts: Sequence[object]) -> float:
    """The mean CPU time, once whatever it needs is loaded."""
    read(texts[0])
    start = process_time()
    for text in texts:
        read(text)
    return (process_time() - start) / len(texts)


def main() -> None:
    chat = Texts(__doc__).chat()
    unit = seconds(split_sentences, chat)
    for name, read in READERS.items():
        times = [
            [seconds(read, [x * (n // len(x)) + "\n."] * 3) for n in (10_000, 40_000)]
            for x in PIECES
        ]
        short, long = max(times, key=lambda pair: pair[1])
        turn = seconds(read, chat)
        print(
            f"{name}: {turn * 1e6:.0f} µs a turn, {turn / unit:.2f} of splitting its sentences; "
            f"at worst {long * 1e3:.0f} ms for 40,000 characters, growth {long / short:.1f}"
        )
    history = [{"role": "user", "content": turn} for turn in chat[:200]]
    print(f"messages_of: {seconds(messages_of, [history] * 50) * 1e3:.2f} ms for 200 messages")


if __name__ == "__main__":
    main()
