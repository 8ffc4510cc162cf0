"""Fetches what a check needs and a partial clone lacks, in one request.

Left to itself, git would make a request for each version of each file.
"""

import posixpath
from collections.abc import Callable, Collection, Iterator
from itertools import islice

from stilltrue.instructions.repository.config_files import may_set_ports, style_reader
from stilltrue.instructions.repository.git import Git
from stilltrue.instructions.repository.manifests import reader_of
from stilltrue.instructions.repository.names import RECENT
from stilltrue.instructions.repository.timeline import Timeline, Version
from stilltrue.instructions.repository.work_tree import first_manifest_step
from stilltrue.instructions.rules import code
from stilltrue.instructions.rules.instruction_files import DOCUMENTS, is_instruction_file

MOST_CODE = 50_000
"""If a clone lacks more versions of code files than this, none of those is fetched."""

Say = Callable[[str], object]


def whole_timeline(git: Git, checked: Collection[str | None], say: Say) -> Timeline:
    """The branch's timeline, once the clone has what it takes to check the files `checked`."""
    if not git.promisor:
        return Timeline(git)
    trees = git.text("rev-list", "--format=%T", "--ignore-missing", "HEAD", "--").splitlines()[1::2]
    if lacking := {id for id in trees if git.lacks(id)}:
        say(f"This clone has no trees: fetching {len(lacking):,} from {git.promisor}.")
        git.fetch(lacking)
    timeline = Timeline(git)
    files = [x for x in timeline.versions if x in checked or is_instruction_file(x)]
    first = min((timeline.versions[x][0].step for x in files), default=0)

    def ids(versions: Iterator[Version]) -> set[str]:
        return {str(x.blob) for x in versions if timeline.is_stored(x) and git.lacks(str(x.blob))}

    wanted, old_code = ids(_described(timeline, files, first)), ids(_code(timeline, first))
    if len(old_code) > MOST_CODE:
        say(
            f"This clone lacks {len(old_code):,} versions of code files, which is too many to "
            "fetch. Names in the code, and files that changed as they moved, are not followed."
        )
        timeline.has_old_code = False
    else:
        wanted |= old_code
    if wanted:
        say(
            f"This clone has no blobs: fetching {len(wanted):,} old versions of files from "
            f"{git.promisor}, in one request."
        )
        git.fetch(wanted)
    return timeline


def _described(timeline: Timeline, files: Collection[str], first: int) -> Iterator[Version]:
    """The versions of the instruction files, the manifests and the configuration."""
    start = first_manifest_step(timeline, first)
    for path, versions in timeline.versions.items():
        name = posixpath.basename(path)
        if path in files or style_reader(name):
            yield from versions
        elif reader_of(path) or may_set_ports(name):
            yield from timeline.since(path, start)


def _code(timeline: Timeline, first: int) -> Iterator[Version]:
    """The versions in which names are looked for, and those that may show a file to be renamed."""
    small = {x.path for x in timeline.without_data(timeline.present)}

    def is_text(path: str) -> bool:
        """Whether a file's old versions are likely to be small. Their sizes can't be known yet."""
        return code.is_source(path) or path.endswith(DOCUMENTS) or path in small

    paths = {x for x in timeline.versions if is_text(x) and not code.is_media(x)}
    for path in filter(code.is_code, paths):
        yield from timeline.since(path, first)
    changed = (x for some in reversed(timeline.changes) for x in some if x.path in paths)
    replaced = (timeline.since(x.path, x.step - 1)[0] for x in changed if code.is_code(x.path))
    yield from islice((x for x in replaced if x is not timeline.versions[x.path][-1]), RECENT)
    for step in range(1, len(timeline.changes)):
        gone, came = timeline.gone_and_new(step)
        if gone and came:
            yield from (x for x in (*gone, *came) if x.path in paths)
