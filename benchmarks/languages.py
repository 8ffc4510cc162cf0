"""Both screens in Spanish, German and Chinese, and with English memories and foreign words.

Run as `python -m benchmarks.languages CLONES`. Each language has one store: the memories of 60
pairs of `judge-test`, which a model translated, and 500 sentences of XQuAD, which people did.
No judge is asked. `changes` gives the pairs as episodes, for any reader to replay.
"""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import stilltrue
from benchmarks.corpus import cases
from benchmarks.outside.clones import Clone
from benchmarks.outside.episodes import Episode, Observation
from stilltrue import NewMemory, Screen, Store
from stilltrue.adapters.readers.english.sentences import split_sentences
from stilltrue.application.ports.reader import Reading, Request
from stilltrue.testing import ScriptedJudge

LANGUAGES = ("es", "de", "zh")
OTHERS, QUESTIONS, LOOK_ALIKES = 500, 60, 500
DEPTHS = (12, 150)
BLOCK = 2_000


class Asked(NamedTuple):
    """A question, and the memory that answers it."""

    question: str
    answer: str


def changes(
    language: str, told_in: str | None = None, *, stale: int = 25, harmless: int = 15
) -> Iterator[Episode]:
    """All 60 memories in `language`, and then changes and harmless turns, each to be a dry run.

    Those are in `told_in`, if it is given. There are at most 40 changes and 20 harmless turns.
    """
    rows, told_in = cases("translations"), told_in or language
    episode: Episode = [row[language]["memory"] for row in rows]
    for row in [row for row in rows if row["stale"]][:stale]:
        episode.append(Observation(row[told_in]["event"], frozenset([row[language]["memory"]])))
    for row in [row for row in rows if not row["stale"]][:harmless]:
        episode.append(Observation(row[told_in]["event"], rest_true=True))
    yield episode


def xquad(clones: Path, language: str) -> tuple[list[str], dict[str, Asked]]:
    """At least `OTHERS` sentences, and by its id the first question about each paragraph."""
    articles = json.loads(Clone(clones, "xquad").read(f"xquad.{language}.json"))["data"]
    sentences, questions = list[str](), dict[str, Asked]()
    for paragraph in (each for article in articles for each in article["paragraphs"]):
        if len(set(sentences)) >= OTHERS:
            break
        text, asked = paragraph["context"], paragraph["qas"][0]
        spans = split_sentences(text)
        sentences += (text[slice(*span)] for span in spans)
        answer = next(span for span in spans if span[1] > asked["answers"][0]["answer_start"])
        questions[asked["id"]] = Asked(asked["question"], text[slice(*answer)])
    return sentences, questions


class Ranker:
    """A reader that finds nothing, and notes which memories it was offered at each depth."""

    name = "ranker"

    def __init__(self) -> None:
        self.offered: dict[int, set[str]] = {}

    def read(self, request: Request) -> Reading:
        for depth in DEPTHS:
            request.candidates.closest(depth)
            self.offered[depth] = {each.text for each in request.candidates.offered}
        return Reading()


def shortlisted(store: Store, language: str, told_in: str) -> list[int]:
    """How many of the 40 changes find their stale memory, at each depth."""
    ranker, found = Ranker(), dict.fromkeys(DEPTHS, 0)
    (episode,) = changes(language, told_in, stale=40, harmless=0)
    for change in (step for step in episode if isinstance(step, Observation)):
        report = store.within("default", reader=ranker).observe(change.text, dry_run=True)
        if report.error:
            raise SystemExit(report.error)
        for depth in DEPTHS:
            found[depth] += change.stale <= ranker.offered[depth]
    return list(found.values())


def recalled(store: Store, questions: Sequence[Asked]) -> int:
    """How many of the questions have their answer in the block."""
    blocks = (store.recall(each.question, limit=10).render(BLOCK) for each in questions)
    return sum(
        " ".join(each.answer.split())[:80] in " ".join(block.split())
        for each, block in zip(questions, blocks, strict=True)
    )


def measure(clones: Path, screen: str | Screen, language: str) -> Iterator[list[object]]:
    """A row of figures for each language in which the memories of `language` are asked about."""
    rows, (sentences, answers) = cases("translations"), xquad(clones, language)
    memories = [*(row[language]["memory"] for row in rows), *sentences]
    if language == "en":
        memories += (row["text"] for row in cases("stream-memories")[:LOOK_ALIKES])
    with stilltrue.open(":memory:", judge=ScriptedJudge(), screen=screen) as store:
        store.remember_all(map(NewMemory, dict.fromkeys(memories)), check=False)
        for told_in in ("en", *LANGUAGES) if language == "en" else (language,):
            own = [Asked(row[told_in]["question"], row[language]["memory"]) for row in rows]
            asked = xquad(clones, told_in)[1]
            shared = [id for id in answers if id in asked][:QUESTIONS]
            others = [Asked(asked[id].question, answers[id].answer) for id in shared]
            recalls = recalled(store, own), recalled(store, others)
            yield [language, told_in, *recalls, *shortlisted(store, language, told_in)]


def main(clones: Path) -> None:
    print("screen | memories | words | own of 60 | XQuAD of 60 | top 12 of 40 | top 150 of 40")
    for screen in ("english", "multilingual"):
        for language in ("en", *LANGUAGES):
            for row in measure(clones, screen, language):
                print(screen, *row, sep=" | ", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
