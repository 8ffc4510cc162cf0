"""Where sentences are cut, against the parses of the English Web Treebank's annotators.

Run as `python -m benchmarks.clauses CLONES [--dev] [--show]`. A cut is right if it falls before
a clause or predicate that is coordinated with the main one, or set beside it.
"""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from benchmarks.outside.texts import Texts
from stilltrue.adapters.readers.english.clauses import clauses


class Token(NamedTuple):
    start: int
    tag: str
    head: int
    relation: str


def parse(block: str) -> tuple[str, dict[int, Token]]:
    """A sentence, and its words by their numbers."""
    lines = block.split("\n")
    text = next(line[9:] for line in lines if line.startswith("# text = "))
    tokens, at = {}, 0
    for row in (line.split("\t") for line in lines):
        if row[0].isdigit():
            at = max(text.find(row[1], at), at)
            tokens[int(row[0])] = Token(at, row[3], int(row[6]), row[7].split(":")[0])
            at += len(row[1])
    return text, tokens


def starts(tokens: dict[int, Token]) -> dict[int, bool]:
    """Where each clause beside the main one starts, and whether "and" or "but" comes before."""

    def above(number: int) -> list[int]:
        return [number, *above(tokens[number].head)] if number else []

    found = {}
    for number, token in tokens.items():
        relations = {each.relation for each in tokens.values() if each.head == number}
        path = {tokens[each].relation for each in above(number)}
        copular = any(x.head == token.head and x.relation == "cop" for x in tokens.values())
        predicate = token.tag in ("VERB", "AUX") or relations & {"nsubj", "cop"}
        if token.head and path <= {"root", "conj", "parataxis"} and (predicate or copular):
            words = [x for n, x in tokens.items() if number in above(n)]
            first = next(x for x in words if x.relation not in ("cc", "punct") or x is token)
            found[first.start] = bool(predicate) and "cc" in relations
    return found


def main() -> None:
    texts, count = Texts(__doc__), Counter[str]()
    for text, tokens in map(parse, texts.parsed()):
        gold, found = starts(tokens), clauses(text, (0, len(text)))
        cuts = set()
        for before, clause in pairwise(found):
            met = {at for at in gold if before.span[1] <= at <= clause.span[0] + 1}
            cuts |= met
            count.update(cuts=1, right=bool(met), harmful=not met and clause.stands)
            if texts.arguments.show and not met:
                print("wrong:", clause.stands, text[: clause.span[0]], "||", text[clause.span[0] :])
        for at in (at for at, joined in gold.items() if joined):
            count.update(joined=1, found=at in cuts)
            if texts.arguments.show and at not in cuts:
                print("missed:", text[:at], "||", text[at:])
    print(f"{count['right']} of {count['cuts']} cuts are right")
    print(f"{count['harmful']} of the others leave a clause that is said to stand")
    print(f"{count['found']} of {count['joined']} clauses after a conjunction are found")


if __name__ == "__main__":
    main()
