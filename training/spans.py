"""Spans of a user's turn, labelled for whether they are worth keeping."""

import json
import random
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.outside import memora
from benchmarks.outside.clones import Clone
from training import chats
from training.examples import FRAMES, Span, classes, rows

_MAY_TELL = re.compile(r"name|change|update|remind|whisper|report|lost|damaged|declined|blocked")
"""CLINC's intents in which a request can come with a fact or a standing instruction."""
_CHATTER = re.compile(r".*\byour?\b.*|[\w ]{2,12}[.!]?", re.I)


def spans(folder: Path, rng: random.Random) -> list[Span]:
    """All of them. One that has no context of its own is mostly given some."""
    found = [*_written() * 2, *_labelled(folder), *_from_pairs(rng), *_outside(folder, rng)]
    found += _run_on(rng)
    before = [*FRAMES["contexts"], *(chats.sentences(text)[-1] for text in FRAMES["requests"])]
    told = [span.text for span in found if span.label == "lasting" and not span.dependent]
    contexts = (rng.choice(rng.choice(([""], before, before, told))) for _ in found)
    return [
        span._replace(context=span.context or context, text=_as_typed(span.text, rng))
        for span, context in zip(found, contexts, strict=True)
    ]


def _as_typed(text: str, rng: random.Random) -> str:
    """So that neither capitals nor a full stop tell the label."""
    return rng.choice((text, text, text, text.rstrip(".?"), text.lower().rstrip(".")))


def _written() -> list[Span]:
    return [
        Span(row.get("context", ""), row["span"], row["label"], row.get("dependent"))
        for row in rows("written/spans.jsonl")
    ]


def _run_on(rng: random.Random) -> Iterator[Span]:
    """Two things said in one breath are worth keeping if either is."""
    alone = [span for span in _written() if not span.context and len(span.text) < 60]
    chatter = [s for s in alone if s.label == "nothing" and _CHATTER.fullmatch(s.text)]
    facts = [span for span in alone if span.label == "lasting"]
    for span in (*rng.sample(facts, 130), *rng.sample(chatter, 50)):
        first, second = rng.sample([span.text, rng.choice(chatter).text], 2)
        yield span._replace(text=first.rstrip(".!?") + rng.choice((", ", " ")) + second)


def _labelled(folder: Path) -> list[Span]:
    known = chats.by_mark(folder)
    return [
        Span(*known[row["span"]], row["label"], row.get("dependent"))
        for row in rows("labels/spans.jsonl")
    ]


def _from_pairs(rng: random.Random) -> Iterator[Span]:
    """A memory is worth keeping, and so is the news of a change; a question is not."""
    pairs = [row for row in rows("pairs/*.jsonl") if row["event"] and "[" not in row["memory"]]
    one = [row for row in pairs if len(chats.sentences(row["event"])) == 1]
    facts = {row["memory"] for row in pairs if re.match(r"(?:I|My|We|Our)\b", row["memory"])}
    facts |= {fact for person in rows("written/people.jsonl") for fact in person["facts"]}
    named = {row["memory"] for row in pairs if row.get("kind") == "same-subject"}
    for text in (*rng.sample(sorted(facts), 350), *rng.sample(sorted(named), 80)):
        yield Span("", text, "lasting", False)
    changes = [row for row in one if row["label"] in classes("false")]
    for kinds, label in (
        (("announced", "count"), "lasting"),
        (("implied", "knock-on"), "asserted"),
    ):
        chosen = [row["event"] for row in changes if row.get("kind") in kinds]
        yield from (Span("", text, label) for text in rng.sample(chosen, 170))
    for row in one:
        if row.get("kind") == "question" and row["event"].endswith("?"):
            yield Span("", row["event"], "nothing")
    for row in changes:
        if asked := re.fullmatch(r'Asked "(.*)", the user said: (.*)', row["event"]):
            yield Span(asked[1], asked[2], "lasting", True)


def _outside(folder: Path, rng: random.Random) -> Iterator[Span]:
    """People's one-off requests, and the tastes and chatter of Memora's personas."""
    queries = json.loads(Clone(folder, "oos-eval").read("data/data_small.json"))["train"]
    asked = [text for text, intent in queries if not _MAY_TELL.search(intent)]
    tasks = Clone(folder, "self-instruct").read("human_eval/user_oriented_instructions.jsonl")
    orders = [chats.sentences(json.loads(line)["instruction"])[-1] for line in tasks.splitlines()]
    yield from (Span("", t, "nothing") for t in (*rng.sample(asked, 300), *rng.sample(orders, 150)))
    for persona in memora.TRAIN:
        sessions = memora.sessions(Clone(folder, "Memora"), "weekly", persona)
        told = [
            each.memory for each in memora.story(sessions) if each.kind in ("preference", "goal")
        ]
        yield from (Span("", text, "lasting", False) for text in [*filter(None, told)][:15])
        idle = [s["conversation"] for s in sessions if s["session_type"] == "no_memory"]
        for turns in rng.sample(idle, 25):
            place = rng.choice([i for i, t in enumerate(turns) if i and "user" in t["speaker"]])
            found = chats.spans(turns[place - 1]["message"], turns[place]["message"])
            yield Span(*rng.choice(found), "unkept")
