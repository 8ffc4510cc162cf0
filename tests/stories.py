"""Tells a story to a store, and lists the ways in which its outcome is not the one expected.

A story runs its `steps`, and then `recall(query, as_of=)`. A line of `render()` is *plain* if it
starts with "- " and has no mark but a speaker and the dates on which it was said or confirmed.

    Field              Each text in it
    live, gone         is, or is not, in a plain line
    served, retired    is, or is not, in a live memory of the recall, marked or not
    shown, absent      is, or is not, anywhere in `render()`, with or without dates
    first              is in the first memory
    ended              is in a memory that the store has retired, and in no live one
    kept               is served when the text itself is the query
    may_end            may be in a memory that is retired or flagged

A memory that is flagged or retired is a fault too, unless one of these fields accounts for it.
"""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

from stilltrue import ModelError, Status

DATA = Path(__file__).parent / "data"
STORIES = [
    json.loads(line)
    for name in ("scenarios.jsonl", "scenarios-reworded.jsonl", "chats.jsonl")
    for line in (DATA / name).read_text("utf-8").splitlines()
]

_LINE = re.compile(r"^- (?:\[(?P<marks>[^\]]*)\] )?(?P<text>.*)", re.MULTILINE)
_DATE = re.compile(r"(?:said|confirmed) \d{4}-\d\d-\d\d")


def moment(day):
    return day and datetime.fromisoformat(day).replace(tzinfo=UTC)


def tell(store, story):
    for step in story["steps"]:
        given = {name: value for name, value in step.items() if name != "op"}
        getattr(store, step["op"])(**given | {"at": moment(step["at"])})


def flagged(memory):
    """Whether it is still served, but in review or disputed."""
    return memory.status.live and (memory.status == "needs_review" or memory.stance == "disputed")


def plain_lines(found):
    """The text of each plain line of a recall."""
    speakers = {memory.speaker for memory in found.memories}
    return [
        line["text"]
        for line in _LINE.finditer(found.render(dates=True))
        if all(mark in speakers or _DATE.fullmatch(mark) for mark in line["marks"].split(", "))
    ]


def faults(store, story):
    """Each field that the store fails after the story, with the text that it fails for."""
    as_of = moment(story.get("as_of"))
    found = store.recall(story["query"], as_of=as_of)
    if found.error:
        raise ModelError(found.error)
    stored = store.memories(list(Status), as_of=as_of)
    plain, served = plain_lines(found), [memory.text for memory in found.memories]
    blocks = [found.render(dates=False), found.render(dates=True)]
    live = [memory.text for memory in stored if memory.status.live]
    retired = [memory.text for memory in stored if not memory.status.live]

    def wordings_served(query):
        memories = store.recall(query, as_of=as_of).memories
        ids = {id for memory in memories for id in (memory.id, *memory.also_said)}
        return [memory.text for memory in stored if memory.id in ids]

    checks = {
        "live": lambda text: _within(text, plain),
        "gone": lambda text: not _within(text, plain),
        "served": lambda text: _within(text, served),
        "retired": lambda text: not _within(text, served),
        "shown": lambda text: _within(text, blocks),
        "absent": lambda text: not _within(text, blocks),
        "first": lambda text: _within(text, served[:1]),
        "ended": lambda text: _within(text, retired) and not _within(text, live),
        "kept": lambda text: _within(text, wordings_served(text)),
    }
    unmet = [
        (field, text)
        for field, holds in checks.items()
        for text in _texts(story, field)
        if not holds(text)
    ]
    return unmet + list(_side_effects(story, stored))


def _side_effects(story, stored):
    for memory in stored:
        named = {
            field
            for field in ("ended", "retired", "may_end")
            if any(text in memory.text for text in _texts(story, field))
        }
        if not memory.status.live and not named:
            yield "wrongly retired", memory.text
        if flagged(memory) and "may_end" not in named:
            yield "wrongly flagged", memory.text


def _texts(story, field):
    texts = story.get(field, [])
    return [texts] if isinstance(texts, str) else texts


def _within(text, places):
    return any(text in place for place in places)
