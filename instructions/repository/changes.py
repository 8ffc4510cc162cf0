"""What was committed to a file since a step, and which commit changed a line."""

from functools import cache

from stilltrue.instructions.repository.timeline import Timeline, Version
from stilltrue.instructions.rules.hunks import Hunk, hunks


class Changes:
    """The diffs of a branch's files. A change that was later undone is in none of them."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._between = timeline, cache(self._diff)

    def since(self, path: str, step: int) -> list[Hunk]:
        """A file's diff from a step on. It is empty if the file came later, or is large."""
        versions = self._versions(path, step)
        if len(versions) < 2 or versions[0].step > step:
            return []
        return self._between(versions[0], versions[-1])

    def text(self, path: str) -> str:
        """A file as it was last committed."""
        data = self._timeline.git.objects([str(self._versions(path, 0)[-1].blob)])
        return next(data).decode(errors="replace")

    def step_of(self, path: str, step: int, words: str, *, added: bool) -> int:
        """The last step after `step` at which a file gained these words, or else lost them."""
        timeline = self._timeline
        versions = timeline.without_data(self._versions(path, step))
        counts = [data.decode(errors="replace").count(words) for _, data in timeline.read(versions)]
        changes = zip(versions[1:], counts, counts[1:], strict=False)
        steps = [x.step for x, old, new in changes if (new > old if added else new < old)]
        return steps[-1] if steps else versions[-1].step

    def _versions(self, path: str, step: int) -> list[Version]:
        timeline = self._timeline
        if path not in timeline.versions or f"{path}/" in timeline.links:
            return []
        return [x for x in timeline.since(path, step) if x.step < len(timeline.commits)]

    def _diff(self, old: Version, new: Version) -> list[Hunk]:
        git, ids = self._timeline.git, [old.blob, new.blob]
        if not (old.blob and new.blob) or any(git.lacks(str(id)) for id in ids):
            return []
        if len(self._timeline.without_data([old, new])) < 2:
            return []
        options = "--no-ext-diff", "--no-textconv", "--no-color", "--unified=3", "-b"
        return list(hunks(new.path, git.text("diff", *options, old.blob, new.blob)))
