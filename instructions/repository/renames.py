"""Follows files, folders and globs through a branch's renames, to where they are now."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from itertools import pairwise

from stilltrue.instructions.references.terms import Thing
from stilltrue.instructions.repository.timeline import Timeline, Version
from stilltrue.instructions.rules import moves
from stilltrue.instructions.rules.staleness import NOW, Life, is_glob, matcher

STEPS = 5
NEARBY = 50
"""A move may take up to `STEPS` commits, of the `NEARBY` before the last file left."""
FOLLOWED = 30
"""How many of some scattered files are followed, to say where they went."""


class Renames:
    """Says where things went. `lives` gives those of every path that ends like a path or a glob."""

    def __init__(self, timeline: Timeline, lives: Callable[[str], Sequence[Life]]) -> None:
        self._timeline, self._lives, self._at = timeline, lives, cache(self._read)

    def successor(self, thing: Thing, life: Life) -> str | None:
        """The new path or glob for one that has gone, or else words for where its files are."""
        if is_glob(thing.name):
            now = self._glob(moves.rooted(thing.name, life.place), life)
            return f"{now}/" if now and is_glob(now) and thing.name.endswith("/") else now
        if life.place.endswith("/"):
            return self._folder(life)
        if (now := self._file(life)) or "/" in thing.name:
            return now
        # A bare name may have stood for several files, of which this was only the last.
        namesakes = self._lives(thing.name)
        return None if any(x.end == NOW for x in namesakes) else self._scattered(_last(namesakes))

    def _file(self, life: Life) -> str | None:
        while life.end != NOW:
            if not (later := self._life(self._at(life.end).get(life.place), life.end)):
                return None
            life = later
        return life.place

    def _folder(self, life: Life) -> str | None:
        while life.end != NOW:
            files = self._left(life)
            if not (later := self._life(self._new_folder(life, files), life.end)):
                return self._scattered(files)
            life = later
        return life.place

    def _new_folder(self, life: Life, files: Sequence[Life]) -> str | None:
        new = moves.moved_folder(life.place, {x.place: self._next(x) for x in files})
        first = min((x.end for x in files), default=life.end)
        later = self._life(new, life.end)
        # Files that trickled into a folder which was already there don't give this one its name.
        last = {x.place: self._next(x) for x in files if x.end == life.end}
        if later and later.start < first and moves.moved_folder(life.place, last) != new:
            return None
        return new

    def _glob(self, glob: str, life: Life) -> str | None:
        while True:
            matched = self._matched(glob)
            last = _last([x for x in matched if x.end <= life.end])
            new = moves.moved_glob(glob, {x.place: self._next(x) for x in last})
            found = self._matched(new) if new else []
            first = min((x.end for x in last), default=life.end)
            # A glob that already had files of its own would say more than the old one did.
            shared = any(x.start < first < x.end for x in found)
            later = max(found, key=lambda x: x.end, default=life)
            if not new or shared or later.end <= life.end:
                return self._scattered(last)
            if later.end == NOW:
                return new
            glob, life = new, later

    def _matched(self, glob: str) -> list[Life]:
        """The lives of the files that a glob matches, or of the folders if it matches no file."""
        fits = matcher(glob, anywhere=moves.floats(glob))
        found = [life for life in self._lives(glob) if fits(life.place.rstrip("/"))]
        return [life for life in found if not life.place.endswith("/")] or found

    def _left(self, folder: Life) -> list[Life]:
        """The last files to leave a folder."""
        steps = self._timeline.changes[max(folder.end - NEARBY, folder.start) : folder.end + 1]
        gone = (x for some in steps for x in some if not x.blob)
        return _last([Life(x.path, 0, x.step) for x in gone if x.path.startswith(folder.place)])

    def _next(self, life: Life) -> str | None:
        """The path that a file or a folder was given when it left this one."""
        if life.place.endswith("/"):
            return self._new_folder(life, self._left(life))
        return self._at(life.end).get(life.place)

    def _scattered(self, lives: Sequence[Life]) -> str | None:
        files = [y for x in lives for y in (self._left(x) if x.place.endswith("/") else [x])]
        moved = [x for x in files if self._next(x)]
        sample = moved[:: len(moved) // FOLLOWED + 1]
        places = [place for place in map(self._file, sample) if place]
        whole = len(moved) == len(files) and len(places) == len(sample)
        return moves.whereabouts(places, whole=whole)

    def _life(self, place: str | None, step: int) -> Life | None:
        """The life that a place had just after a step."""
        lives = self._timeline.lives.get(posixpath.basename((place or "").rstrip("/")), ())
        return next((x for x in lives if x.place == place and x.end > step), None)

    def _read(self, step: int) -> dict[str, str]:
        """The new path of each file that was renamed at a step."""
        timeline = self._timeline
        gone, came = timeline.gone_and_new(step)
        if not (gone and came):
            return {}
        found = self._seen_by_git(step, [*gone, *came])

        def pair(key: Callable[[Version], Hashable]) -> None:
            """Add the files that are still unpaired, and alone on each side in having a key."""
            taken = set(found.values())
            old = _by(key, (x for x in gone if x.path not in found))
            new = _by(key, (x for x in came if x.path not in taken))
            for each in old.keys() & new.keys() - {None}:
                if len(old[each]) == len(new[each]) == 1:
                    found[old[each][0]] = new[each][0]

        # Git sees no rename in a file that isn't staged, or that was mostly rewritten as it moved.
        if step == len(timeline.commits):
            suffixes = {posixpath.splitext(x.path)[1] for x in gone if x.path not in found}
            like = [x for x in (*gone, *came) if posixpath.splitext(x.path)[1] in suffixes]
            content = {x: hash(data) for x, data in timeline.read(timeline.without_data(like))}
            pair(lambda x: (content[x], posixpath.basename(x.path)) if x in content else None)
            pair(content.get)
        else:
            pair(lambda x: (x.blob, posixpath.basename(x.path)))
        pair(lambda x: posixpath.splitext(x.path)[0])
        pair(self._rare_name)
        return found

    def _rare_name(self, version: Version) -> str | None:
        """A file's name, unless it is one like `index.ts`, which files had side by side."""
        name = posixpath.basename(version.path)
        lives = sorted(self._timeline.lives.get(name, ()), key=lambda life: life.start)
        return name if all(a.end <= b.start for a, b in pairwise(lives)) else None

    def _seen_by_git(self, step: int, files: Sequence[Version]) -> dict[str, str]:
        git, ids = self._timeline.git, self._timeline.commits
        options = "-M", "-z", "--name-status", "--diff-filter=R"
        if step == len(ids):
            fields = git.fields("diff-index", *options, ids[-1])
        else:
            # To compare a file that a partial clone lacks, git would fetch it.
            lacking = (posixpath.splitext(x.path) for x in files if git.lacks(str(x.blob)))
            skipped = {
                f":(exclude)*{end}" if end else f":(exclude,literal){x}" for x, end in lacking
            }
            fields = git.fields("diff-tree", "-r", *options, ids[step - 1], ids[step], *skipped)
        return dict(zip(fields[1::3], fields[2::3], strict=True))


def _last(lives: Sequence[Life]) -> list[Life]:
    """Those of some ended lives that ended last, and at about the same time."""
    steps = sorted({life.end for life in lives})[-STEPS:]
    return [life for life in lives if life.end >= max(steps[0], steps[-1] - NEARBY)]


def _by(key: Callable[[Version], Hashable], files: Iterable[Version]) -> dict[Hashable, list[str]]:
    found = defaultdict(list)
    for each in files:
        found[key(each)].append(each.path)
    return found
