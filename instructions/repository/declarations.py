"""The lives of targets and dependencies, from each version of each manifest."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from functools import cache
from itertools import groupby

from stilltrue.instructions.references.terms import Kind, Thing
from stilltrue.instructions.repository.manifests import LOCK_FILES, declared, reader_of
from stilltrue.instructions.repository.timeline import Timeline
from stilltrue.instructions.rules.staleness import NOW, Life, settled

SMALL = 200
"""A manifest this short may hold a version and no name, so each change to it is read."""

_WORD = re.compile(rb"[a-z0-9]+")
_KEYS = {b"version", b"name", b"description", b"dependencies", b"features", b"github"}
_FILE_TASK = re.compile(r"(?:.*/)?(?:\.?mise[/-]|x)tasks/(.+?)(?:\.\w+)?")


class Declarations:
    """What was declared from step `first` on.

    Parsing is the cost. So the dates are exact only for those of the `asked` things that the work
    tree alone doesn't settle.
    """

    def __init__(self, timeline: Timeline, first: int, asked: Collection[Thing]) -> None:
        self._timeline, self._declared = timeline, cache(declared)
        self._learn(len(timeline.commits), set())
        names = (x.name.lower().encode() for x in asked if not settled(x, self.lives(x)))
        words = {max(_WORD.findall(name), key=len, default=b"") for name in names} - _KEYS
        self._learn(first, words | {word + b"js" for word in words})

    def lives(self, thing: Thing) -> list[Life]:
        """A version's are those of its dependency."""
        if thing.kind is Kind.TOOL:
            return [
                x for name in LOCK_FILES[thing.name] for x in self._timeline.lives.get(name, ())
            ]
        if thing.kind is Kind.TARGET:
            return [x for each in self._targets if _answers(each, thing) for x in self._lives[each]]
        return self._lives.get(Thing(Kind.DEPENDENCY, thing.name), [])

    def family(self, target: Thing, life: Life) -> str:
        """The sort of manifest in which a target had this life."""
        same = (x for x in self._targets if x.name == target.name and life in self._lives[x])
        return next((each.detail for each in same), target.detail)

    def renamed(self, target: Thing, life: Life) -> str | None:
        """The one target that came as this one went and runs the same, or else its new manifest."""
        found = [
            thing.name
            for thing in self._targets
            for first, last in [(self._lives[thing][0], self._lives[thing][-1])]
            if (first.place, first.start, first.value) == (life.place, life.end, life.value or None)
            and last.end == NOW
        ]
        if len(found) == 1:
            return found[0]
        moved = [each.place for each in self.lives(target) if each.end == NOW]
        return f"{target.name} in {min(moved, key=len)}" if moved else None

    def _learn(self, first: int, words: set[bytes]) -> None:
        self._lives: dict[Thing, list[Life]] = defaultdict(list)
        for thing, life in self._read(first, words):
            self._lives[thing].append(life)
        self._targets = [thing for thing in self._lives if thing.kind is Kind.TARGET]

    def _read(self, first: int, words: set[bytes]) -> Iterator[tuple[Thing, Life]]:
        """A change is passed over if it touches none of the `words`."""
        timeline = self._timeline
        for life in (life for lives in timeline.lives.values() for life in lives):
            if "tasks/" in life.place and (task := _FILE_TASK.fullmatch(life.place)):
                yield Thing(Kind.TARGET, task[1].replace("/", ":"), "mise"), life
        wanted = [
            x for path in timeline.versions if reader_of(path) for x in timeline.since(path, first)
        ]
        for path, versions in groupby(timeline.read(wanted), lambda each: each[0].path):
            living: dict[Thing, Life] = {}
            before: set[bytes] = set()
            for version, data in versions:
                lines = set(data.splitlines())
                changed, before = _WORD.findall(b" ".join(lines ^ before).lower()), lines
                is_last = version is timeline.versions[path][-1]
                if words.isdisjoint(changed) and len(data) > SMALL and not is_last:
                    continue
                if (found := self._declared(path, data)) is None:
                    continue
                for thing in [x for x, life in living.items() if found.get(x) != life.value]:
                    yield thing, living.pop(thing)._replace(end=version.step)
                for thing in found.keys() - living.keys():
                    living[thing] = Life(path, version.step, NOW, found[thing])
            yield from living.items()


def _answers(target: Thing, asked: Thing) -> bool:
    """A make rule may be a pattern, and other runners put a file's targets under a prefix."""
    if asked.detail not in ("", target.detail):
        return False
    if target.detail == "make" and "%" in target.name:
        return bool(asked.detail) and fnmatchcase(asked.name, target.name.replace("%", "*"))
    prefixed = asked.detail in ("task", "rake", "just") and asked.name.endswith(f":{target.name}")
    return prefixed or asked.name == target.name
