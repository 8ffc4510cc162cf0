"""When each target and dependency was declared, read from the history of the manifests."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from functools import cache
from itertools import groupby

from stilltrue.instructions.references.terms import Kind, Thing
from stilltrue.instructions.repository.manifests import LOCK_FILES, declared, reader_of
from stilltrue.instructions.repository.timeline import Timeline
from stilltrue.instructions.rules.staleness import NOW, Life, needs_no_history

SMALL = 200
"""Every version of a manifest of up to this many bytes is parsed.

Such a file, like `.nvmrc`, may hold only a number, so searching its changes for a name would fail.
"""

_WORD = re.compile(rb"[a-z0-9]+")
_KEYS = {b"version", b"name", b"description", b"dependencies", b"features", b"github"}
_FILE_TASK = re.compile(r"(?:.*/)?(?:\.?mise[/-]|x)tasks/(.+?)(?:\.\w+)?")


class Declarations:
    """What the manifests, such as `package.json`, declared from step `first` of the timeline on.

    Parsing is slow, so a version is skipped unless its change may touch one of the `asked` things
    that the work tree leaves in doubt. Only those things have exact dates.
    """

    def __init__(self, timeline: Timeline, first: int, asked: Collection[Thing]) -> None:
        self._timeline, self._declared = timeline, cache(declared)
        self._learn(len(timeline.commits), set())
        unsure = (x for x in asked if not needs_no_history(x, self.lives(x)))
        names = (x.name.lower().encode() for x in unsure)
        words = {max(_WORD.findall(name), key=len, default=b"") for name in names} - _KEYS
        self._learn(first, words | {word + b"js" for word in words})

    def lives(self, thing: Thing) -> list[Life]:
        """The periods in which a tool, target or dependency was declared.

        For a `VERSION` they are all those of its dependency, whatever version was declared.
        """
        if thing.kind is Kind.TOOL:
            return [
                x for name in LOCK_FILES[thing.name] for x in self._timeline.lives.get(name, ())
            ]
        if thing.kind is Kind.TARGET:
            return [x for each in self._targets if _answers(each, thing) for x in self._lives[each]]
        return self._lives.get(Thing(Kind.DEPENDENCY, thing.name), [])

    def family(self, target: Thing, life: Life) -> str:
        """The family of runner, such as "npm" or "make", that declared a target during `life`."""
        same = (x for x in self._targets if x.name == target.name and life in self._lives[x])
        return next((each.detail for each in same), target.detail)

    def renamed(self, target: Thing, life: Life) -> str | None:
        """What a lost target is now: its new name, or else the manifest that it has moved to.

        A new name is that of the only target that came as this one went, and runs the same command.
        """
        declared_as = (x for x in self._targets if _answers(x, target) and life in self._lives[x])
        old = next(declared_as, None)
        if old and "%" not in old.name and (new := self._last_name(old, life)):
            return target.name.removesuffix(old.name) + new.name  # It keeps an include's prefix.
        moved = [each.place for each in self.lives(target) if each.end == NOW]
        return f"{target.name} in {min(moved, key=len)}" if moved else None

    def _last_name(self, target: Thing, life: Life) -> Thing | None:
        """Follow a target through each rename in its manifest, from the end of `life` on."""
        if not reader_of(life.place):
            return None
        versions = self._timeline.read(self._timeline.since(life.place, life.end - 1))
        name, before = target, next(versions)[1]
        for _, data in versions:
            # Parsing is slow, and a target can't go while each line that has its name stays.
            changed = set(before.splitlines()) - set(data.splitlines())
            if any(name.name.rpartition(":")[2].encode() in line for line in changed):
                old, new = (self._declared(life.place, x) for x in (before, data))
                if old is None or new is None:
                    continue
                if name not in new:
                    came = (x for x in new if x not in old and x.kind is Kind.TARGET)
                    same = [x for x in came if new[x] and new[x] == old.get(name)]
                    if len(same) != 1:
                        return None
                    name = same[0]
            before = data
        is_there = any(x.end == NOW and x.place == life.place for x in self._lives.get(name, ()))
        return name if is_there and name != target else None

    def _learn(self, first: int, words: set[bytes]) -> None:
        self._lives: dict[Thing, list[Life]] = defaultdict(list)
        for thing, life in self._read(first, words):
            self._lives[thing].append(life)
        self._targets = [thing for thing in self._lives if thing.kind is Kind.TARGET]

    def _read(self, first: int, words: set[bytes]) -> Iterator[tuple[Thing, Life]]:
        """Every declared thing, with each period in which it was declared, from step `first` on.

        To save parsing, a change to a manifest is skipped if its lines have none of the `words`.
        """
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
    """Whether a declared target is the one asked for.

    A make rule may be a pattern, and other runners put a file's targets under a prefix.
    """
    if asked.detail not in ("", target.detail):
        return False
    if target.detail == "make" and "%" in target.name:
        return bool(asked.detail) and fnmatchcase(asked.name, target.name.replace("%", "*"))
    prefixed = asked.detail in ("task", "rake", "just") and asked.name.endswith(f":{target.name}")
    return prefixed or asked.name == target.name
