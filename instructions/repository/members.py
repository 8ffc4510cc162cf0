"""Follows the methods of the repository's own classes, whose names may live on in other classes."""

import posixpath
from collections.abc import Collection, Iterator

from stilltrue.instructions.repository.timeline import Timeline
from stilltrue.instructions.rules import code
from stilltrue.instructions.rules.staleness import NOW, Life


class Members:
    """The methods of some classes, given the files that declare or extend each class now."""

    def __init__(self, timeline: Timeline, homes: dict[str, set[str]]) -> None:
        self._timeline, self._homes = timeline, homes
        files = [timeline.versions[x][-1] for x in {x for some in homes.values() for x in some}]
        self._texts = {x.path: data.decode(errors="replace") for x, data in timeline.read(files)}

    def lacks(self, owner: str, method: str) -> bool:
        """Whether the class is the repository's own, and none of its files has the method."""
        texts = [self._texts[path] for path in self._homes.get(owner, ())]
        return bool(texts) and not any(code.may_offer(method, text) for text in texts)

    def parent(self, owner: str) -> str | None:
        """A class or a mixin from which this class may inherit methods."""
        found = (code.parent_of(owner, self._texts[x]) for x in sorted(self._homes[owner]))
        return next(filter(None, found), None)

    def last_life(self, owner: str, method: str, since: int) -> Life | None:
        """When the class lost the method, if it had it at or after a step."""
        return max(self._lives(owner, method, since), key=lambda x: x.end, default=None)

    def _lives(self, owner: str, method: str, since: int) -> Iterator[Life]:
        timeline = self._timeline
        paths = sorted(self._with_namesakes(self._homes[owner]))
        living: dict[str, Life] = {}
        versions = timeline.without_data([x for y in paths for x in timeline.since(y, since)])
        for version, data in timeline.read(versions):
            text = data.decode(errors="replace") if method.encode() in data else ""
            if code.declares_method(owner, method, text):
                living[version.path] = Life(version.path, version.step)
            elif life := living.pop(version.path, None):
                yield life._replace(end=version.step)

    def _with_namesakes(self, homes: Collection[str]) -> set[str]:
        """These files, and the lost files with their names, from which they may have moved."""
        lives = (x for path in homes for x in self._timeline.lives[posixpath.basename(path)])
        return {*homes, *(x.place for x in lives if x.end != NOW and not x.place.endswith("/"))}
