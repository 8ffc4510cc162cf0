"""A tiny world for tests of the use cases: "The <thing> is <value>." and a judge that reads it."""

import re
from datetime import UTC, datetime, timedelta

import stilltrue
from stilltrue.testing import ScriptedJudge, ScriptedSorter, WordScreen

_CLAIM = re.compile(r"[Tt]he (\w+) (?:is|may be) (\w+)")
_SPECIAL = {"gone": "contradicted", "tweaked": "partial", "odd": "uncertain"}


def day(number):
    return datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=number)


def read(pair):
    believed, said = dict(_CLAIM.findall(pair.memory)), dict(_CLAIM.findall(pair.evidence))
    things = believed.keys() & said.keys()
    if pair.updates:
        things &= dict(_CLAIM.findall(pair.updates)).keys()
    if not things:
        return "unrelated"
    if "?" in pair.evidence:
        return "hypothetical"
    if pair.evidence.startswith("Store that"):
        return "directive"
    changed = sorted(said[thing] for thing in things if said[thing] != believed[thing])
    return _SPECIAL.get(changed[0], "superseded") if changed else "confirmed"


class Clock:
    def __init__(self, now):
        self.now = now

    def __call__(self):
        return self.now


class FlakyJudge(ScriptedJudge):
    down = False

    def vote(self, pairs, ask):
        if self.down:
            raise ConnectionError("no route to the judge")
        return super().vote(pairs, ask)


class Floored(WordScreen):
    """Finds no answer to a question that shares no word with a memory."""

    def floor(self, question, vector):
        return 0.5


def open_world(db=":memory:", judge=None, **options):
    options.setdefault("sorter", ScriptedSorter())
    options.setdefault("screen", WordScreen())
    return stilltrue.open(db, judge=judge or ScriptedJudge(read), **options)


def undated(block):
    """A rendered block without its days, for a test that says things by the real clock."""
    return re.sub(r"(, )?said \d{4}-\d\d-\d\d", "", block).replace("- [] ", "- ")


def live(store, **when):
    return sorted(memory.text for memory in store.memories(**when))


def story(store, id):
    return [type(event).__name__ for event in store.history(id)]
