"""Credentials that are missed, and other things that are masked.

Run as `python -m benchmarks.secrets CLONES [--dev] [--show]`. The cases of `secrets-test.jsonl`
are model-written, and nothing was tuned on them. In one, `{hex:32}` is a value made at run time,
and what stands between « and » is the credential. A case with a `question` is the reply to it.
"""

import random
import re
import string
from collections import Counter

from benchmarks.corpus import cases
from benchmarks.outside.texts import Texts
from stilltrue.adapters.readers.secrets import mask

ALPHABETS = {
    "hex": "0123456789abcdef",
    "digits": string.digits,
    "upper": string.ascii_uppercase + "234567",
    "alnum": string.ascii_letters + string.digits,
    "url": string.ascii_letters + string.digits + "_-",
    "base64": string.ascii_letters + string.digits + "+/",
}
DRAWS = 20


def right(case: dict[str, str], chance: random.Random) -> bool:
    """Whether no four characters of a credential are left or, with none, nothing is changed."""
    marked = re.sub(
        r"\{(\w+):(\d+)\}",
        lambda x: "".join(chance.choices(ALPHABETS[x[1]], k=int(x[2]))),
        case["text"],
    )
    text, rest = re.sub("[«»]", "", marked), re.sub("«[^»]*»", "[secret]", marked)
    secrets, masked = re.findall("«([^»]*)»", marked), mask(text, case.get("question", ""))
    if not secrets:
        return masked == text
    # A shorter credential, such as a card's security code, is one piece.
    pieces = (x[at : at + 4] for x in secrets for at in range(max(len(x) - 3, 1)))
    return masked != text and not any(x in masked and x not in rest for x in pieces)


def main() -> None:
    texts, chance = Texts(__doc__), random.Random(0)
    show = print if texts.arguments.show else lambda *_: None
    wrong, total = Counter[str](), Counter[str]()
    for case in cases("secrets-dev" if texts.arguments.dev else "secrets-test"):
        failed = sum(not right(case, chance) for _ in range(DRAWS))
        total[case["kind"]] += 1
        wrong[case["kind"]] += bool(failed)
        if failed:
            show(f"  {failed} of {DRAWS}: {case['text']!r}")
    for kind, count in total.items():
        print(f"{kind}: {wrong[kind]} of {count} cases are wrong in any of {DRAWS} draws")
    for name, found in (
        ("chat turns", texts.chat() + texts.support()),
        ("sentences of manuals", texts.manuals()),
        ("commit messages", [message for message, _ in texts.commits()]),
    ):
        changed = [masked for text in found if (masked := mask(text)) != text]
        for masked in changed:
            show(" ", re.findall(r".{0,60}\[secret\].{0,30}", masked))
        print(f"{len(changed)} of {len(found)} {name} have something masked")


if __name__ == "__main__":
    main()
