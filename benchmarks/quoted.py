"""What is taken for someone else's words: of people's own chat, and of material for a task.

Run as `python -m benchmarks.quoted CLONES [--dev]`. Self-Instruct's authors wrote the tasks. Each
is sent as its instruction, a blank line and its input, which is often only a word or a list.
"""

from benchmarks.outside.texts import Texts
from stilltrue.adapters.readers.english.quoted import not_own


def main() -> None:
    texts = Texts(__doc__)
    chat = texts.chat()
    parted = sum(bool(not_own(turn)) for turn in chat)
    print(f"{parted} of {len(chat)} chat turns have a part set aside")
    tasks = [(asked, given) for asked, given in texts.tasks() if given]
    found = 0
    for asked, given in tasks:
        spans = not_own(f"{asked}\n\n{given}")
        found += sum(
            end - max(start, len(asked)) for start, end in spans if end > len(asked)
        ) >= 0.9 * len(given)
    print(f"{found} of {len(tasks)} tasks have their input set aside")


if __name__ == "__main__":
    main()
