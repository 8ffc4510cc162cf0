"""How many sentences of real chat and real manuals are given an end, and how many wrongly.

Run as `python -m benchmarks.dates CLONES [--dev] [--show]`. Each is taken as said on one Tuesday.
A model read every held-out sentence that was given an end. `data/ends-read.jsonl` says of each
whether it would still be true and current after that end, which makes the end wrong.
"""

from datetime import UTC, datetime
from subprocess import CalledProcessError

from benchmarks.corpus import cases
from benchmarks.outside.clones import mark
from benchmarks.outside.texts import Texts
from stilltrue.adapters.readers.english.dates import timing
from stilltrue.adapters.readers.english.sentences import split_sentences

AT = datetime(2025, 6, 10, 12, tzinfo=UTC)


def main() -> None:
    texts = Texts(__doc__)
    wrong = {row["sentence"]: row["wrong"] for row in cases("ends-read")}
    for name, read in (
        ("chat", texts.chat),
        ("support", texts.support),
        ("emails", lambda: [email["text"] for email in texts.emails("Enron/annotated_all")]),
        ("manuals", texts.manuals),
    ):
        try:
            found = read()
        except (SystemExit, CalledProcessError) as missing:
            print(f"{name}: skipped. {missing}")
            continue
        sentences = {text[a:b]: None for text in found for a, b in split_sentences(text)}
        ended = {each: ends for each in sentences if (ends := timing(each, AT).ends)}
        labels = [wrong.get(mark(sentence)) for sentence in ended]
        print(
            f"{name}: {len(ended)} of {len(sentences)} sentences end, "
            f"{labels.count(True)} wrongly; {labels.count(None)} of them are unread"
        )
        for sentence, ends in ended.items() if texts.arguments.show else ():
            print(f"  {mark(sentence)} {ends:%Y-%m-%d} {' '.join(sentence.split())}")


if __name__ == "__main__":
    main()
