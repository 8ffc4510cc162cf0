"""What is hidden as an email's old parts: of real emails, and of texts that are all news.

Run as `python -m benchmarks.replies CLONES [--dev] [--show]`. The emails' zones were marked by
Quagga's annotators. History is all that follows an email's first header. Where it is quoted
with ">", the body's other lines there are "inline": answers, footers and wrapped quotes.
"""

import re
from collections import Counter
from typing import Any

from benchmarks.outside.texts import Texts
from stilltrue.adapters.readers.english.replies import not_new


def zone(email: dict[str, Any], line: re.Match[str]) -> str:
    """What the annotators took a line for. A greeting or a farewell is neither old nor news."""
    marks = email["denotations"]
    here = {mark["type"] for mark in marks if mark["start"] <= line.start() < mark["end"]}
    if any(mark["type"] == "Header" and mark["start"] < line.end() for mark in marks):
        answers = "\n>" in email["text"][: line.start()] and line[0][0] != ">"
        return "inline" if answers and here == {"Body"} else "history"
    if any(kind.startswith("Body/Signature") for kind in here):
        return "signature"
    return "new" if here == {"Body"} and not line[0].startswith(">") else "neither"


def main() -> None:
    texts = Texts(__doc__)
    show = print if texts.arguments.show else lambda *_: None
    for corpus in ("ASF", "Enron/annotated_all"):
        hidden, total = Counter[str](), Counter[str]()
        for number, email in enumerate(texts.emails(corpus)):
            sender = email["meta"].get("header", {}).get("X-From")
            spans, lines = not_new(email["text"], sender), re.finditer(r"\S.*", email["text"])
            for line in (line for line in lines if re.search(r"\w", line[0])):
                kind, found = zone(email, line), any(a <= line.start() < b for a, b in spans)
                total[kind] += 1
                hidden[kind] += found
                if kind != "neither" and found == (kind in ("new", "inline")):
                    show(number, kind, line[0])
        for kind in ("history", "signature", "new", "inline"):
            print(f"{corpus}: {hidden[kind]} of {total[kind]} {kind} lines are hidden")
    logs = [(text, None) for text in texts.changelogs()]
    for name, rows in (("changelogs and pieces", logs), ("commit messages", texts.commits())):
        cut = [[text[a:b] for a, b in not_new(text, author)] for text, author in rows]
        show(*(repr(each)[:300] + "\n" for each in cut if each))
        print(f"{sum(map(bool, cut))} of {len(rows)} {name} have something hidden")


if __name__ == "__main__":
    main()
