"""Looks for identifiers, flags and variables in code, as it is and as it was."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import islice

from ahocorasick_rs import BytesAhoCorasick

from stilltrue.instructions.repository.timeline import Timeline, Version
from stilltrue.instructions.rules import code
from stilltrue.instructions.rules.instruction_files import is_instruction_file
from stilltrue.instructions.rules.staleness import Life

RECENT = 2_000
"""How many recent old versions of files are searched for a name that an uncommitted line has."""
REACH = 200
"""How many bytes of a line of code are read on each side of a name."""
HOMES = 4
"""If several files defined a name, the history of at most this many of them is followed."""
KEPT = 64 * 2**20
"""How many bytes of the work tree's code are kept between searches."""

Test = Callable[[str, str, str, str], bool]


class Names:
    """The names in a repository's code. Prose is left out: a changelog names what was removed."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._kept: list[tuple[Version, bytes]] = []
        self._room = KEPT

    def present(self, names: Collection[str]) -> set[str]:
        """The names that the work tree has outside comments, or in the name of a file."""
        left, files = set(names), self._timeline.present
        if not left:
            return left
        paths = "\n".join(each.path for each in files).encode(errors="replace")
        left -= {name for name, _ in _Search(left, code.uses).hits(paths)}
        return (set(names) - left) | self.used(left)

    def used(self, names: Collection[str]) -> set[str]:
        """The names that the work tree's code has outside comments."""
        left = set(names)
        search = _Search(left, code.uses)
        for _, data in self._code() if left else ():
            left -= {name for name, _ in search.hits(data, left)}
            if not left:
                break
            if len(left) < 0.9 * search.size:  # A search for fewer names has fewer hits to test.
                search = _Search(left, code.uses)
        return set(names) - left

    def homes(self, names: Collection[str]) -> dict[str, set[str]]:
        """The files of the work tree that define each name."""
        return self._files_with(_Search(names, code.defines))

    def classes(self, names: Collection[str]) -> dict[str, set[str]]:
        """The files of the work tree that declare or extend each class."""
        return self._files_with(_Search(names, code.opens_class, code.BEFORE_CLASS))

    def last_lives(self, names: Mapping[str, Collection[int | None]]) -> dict[str, Life]:
        """When and where the code last defined each name, if it did at any of that name's steps.

        A step is a commit's number in the timeline. `Life.value` is the last line of code to define
        it.
        """
        homes: dict[str, dict[str, Version]] = defaultdict(dict)
        search = _Search(names, code.defines)
        versions = self._replaced({step for steps in names.values() for step in steps})
        for version, data in self._read(versions):
            for name, _ in search.hits(data):
                homes[name][version.path] = version
        return {
            name: max((self._follow(name, x) for x in islice(found.values(), HOMES)), key=_end)
            for name, found in homes.items()
        }

    def renamed(self, name: str, life: Life) -> str | None:
        """The name that took this one's place in the very line that defined it."""
        versions = self._timeline.since(life.place, life.end - 1)[:2]
        if self._timeline.without_data(versions) != versions:
            return None
        old, new = (data.decode(errors="replace") for _, data in self._timeline.read(versions))
        before, _, after = life.value.partition(name.lstrip("-"))
        found = re.findall(rf"{re.escape(before)}([\w-]+){re.escape(after)}", new)
        fresh: set[str] = {word for word in found if word not in old}
        if len(fresh) != 1 or len(before + after) < 6 or not self.present(fresh):
            return None
        dashes = "--" if name.startswith("--") else ""
        return dashes + fresh.pop()

    def _files_with(self, search: "_Search") -> dict[str, set[str]]:
        found = defaultdict(set)
        for version, data in self._code() if search.size else ():
            for name, _ in search.hits(data):
                found[name].add(version.path)
        return dict(found)

    def _read(self, versions: Sequence[Version]) -> Iterator[tuple[Version, bytes]]:
        return self._timeline.read(self._timeline.without_data(versions))

    @cached_property
    def _files(self) -> list[Version]:
        return self._timeline.without_data([x for x in self._timeline.present if _is_code(x)])

    def _code(self) -> Iterator[tuple[Version, bytes]]:
        """The work tree's code. It is searched several times, so what fits is kept in memory."""
        yield from self._kept
        for version, data in self._timeline.read(self._files[len(self._kept) :]):
            self._room -= len(data)
            if self._room >= 0:
                self._kept.append((version, data))
            yield version, data

    def _replaced(self, steps: Collection[int | None]) -> list[Version]:
        """The versions that code files had at these steps, if they have since changed or gone.

        A step of `None` stands for the `RECENT` versions that were replaced last.
        """
        timeline, found = self._timeline, set[Version]()
        dated = sorted(step for step in steps if step is not None)
        for versions in timeline.versions.values() if dated else ():
            if versions[-1].step > dated[0] and _is_code(versions[0]):
                then = (timeline.since(versions[0].path, step)[0] for step in dated)
                found.update(x for x in then if x.step <= dated[-1] and x is not versions[-1])
        if None in steps:
            changed = (x for some in reversed(timeline.changes) for x in some if _is_code(x))
            before = (timeline.since(x.path, x.step - 1)[0] for x in changed)
            found.update(
                islice((x for x in before if x is not timeline.versions[x.path][-1]), RECENT)
            )
        return sorted(each for each in found if each.blob)

    def _follow(self, name: str, version: Version) -> Life:
        """Trace a name's definition from this version of a file to its end, following any move."""
        timeline, search = self._timeline, _Search([name], code.defines)
        life = Life(version.path, version.step)
        for later, data in self._read(timeline.since(version.path, version.step)):
            if hit := next(search.hits(data), None):
                life = life._replace(value=hit[1])
                continue
            others = [x for x in timeline.changes[later.step] if x is not later and _is_code(x)]
            moved = next((x for x, data in self._read(others) if any(search.hits(data))), None)
            return self._follow(name, moved) if moved else life._replace(end=later.step)
        return life


class _Search:
    """Finds names in code. Only one that follows one of `leads` is put to the slower `test`."""

    def __init__(
        self, names: Collection[str], test: Test, leads: tuple[bytes, ...] = (b"",)
    ) -> None:
        self.size, self._test, self._leads = len(names), test, leads
        self._spellings = [(name, each) for name in names for each in code.spellings(name)]
        self._finder = BytesAhoCorasick([each.encode() for _, each in self._spellings])

    def hits(self, data: bytes, wanted: Collection[str] | None = None) -> Iterator[tuple[str, str]]:
        """Each name in `data` that `test` accepts, once, with the line of code that it is in."""
        if b"\0" in data[:1024]:
            return
        seen = set()
        for index, start, end in self._finder.find_matches_as_indexes(data, overlapping=True):
            name, spelling = self._spellings[index]
            if name in seen or (wanted is not None and name not in wanted):
                continue
            if not data.endswith(self._leads, 0, start):
                continue
            before = (
                data[max(start - REACH, 0) : start].rpartition(b"\n")[2].decode(errors="replace")
            )
            after = data[end : end + REACH].partition(b"\n")[0].decode(errors="replace").rstrip()
            if self._test(name, before, spelling, after):
                seen.add(name)
                yield name, (before + spelling + after).strip()


def _is_code(version: Version) -> bool:
    return _holds_code(version.path)


@lru_cache(maxsize=2**16)
def _holds_code(path: str) -> bool:
    return code.is_code(path) and not is_instruction_file(path)


def _end(life: Life) -> int:
    return life.end
