"""What a repository's configuration sets, and since when."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from stilltrue.instructions.repository import config_files
from stilltrue.instructions.repository.timeline import Timeline, Version
from stilltrue.instructions.rules.configuration import Branches, Configured
from stilltrue.instructions.rules.instruction_files import is_borrowed
from stilltrue.instructions.rules.staleness import Life

_NOT_OURS = re.compile(r"(?:^|/)_*(?:tests?|fixtures?|testdata|examples?|templates?|samples?)_*/")


class Configuration:
    """Reads configuration files, each only when a line asks about it."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline

    @cached_property
    def styles(self) -> list[Configured]:
        """The styles and editions that the work tree sets."""
        files = [x for x in self._own if config_files.style_reader(_name(x))]
        return [
            Configured(topic, language, value, version.path)
            for version, data in self._timeline.read(files)
            for topic, language, value in sorted(config_files.values(_name(version), data))
        ]

    def before(self, now: Configured) -> Life:
        """The period before a file set this value, which ends with the step that set it."""
        versions = self._timeline.versions[now.place]
        end = versions[-1].step
        for version, data in self._timeline.read(versions[::-1]):
            if now[:3] not in config_files.values(_name(version), data):
                break
            end = version.step
        return Life(now.place, 0, end, now.value)

    def languages(self, folder: str) -> list[str]:
        """The languages of the code beneath a folder, the one with most files first."""
        paths = (x.path for x in self._own if not folder or x.path.startswith(f"{folder}/"))
        found = (config_files.LANGUAGE_OF.get(path.rpartition(".")[2]) for path in paths)
        return [language for language, _ in Counter(filter(None, found)).most_common()]

    def port_changes(self, port: str, since: int) -> Iterator[Life]:
        """The periods, after a step, in which a file had a port that none has now.

        `Life.value` has the ports that came in its place and are still there.
        """
        if any(port in some for some in self._ports.values()):
            return
        timeline = self._timeline
        files = (timeline.since(path, since) for path, some in self._ports.items() if some)
        last: dict[str, set[str]] = {}
        changed = timeline.without_data([x for some in files if some[1:] for x in some])
        for version, data in timeline.read(changed):
            had = last.pop(version.path, None)
            if had is None and port.encode() not in data:
                continue
            ports = config_files.ports(data)
            if port in ports:
                last[version.path] = ports
            elif had and (new := (ports - had) & self._ports[version.path]):
                yield Life(version.path, since, version.step, " or ".join(sorted(new)))

    @cached_property
    def branches(self) -> Branches:
        """The branches that this clone knows, its own and its remotes'."""
        shape = "--format=%(refname) %(symref)"
        listed = self._timeline.git.text("for-each-ref", shape, "refs/heads", "refs/remotes")
        refs = dict(line.partition(" ")[::2] for line in listed.splitlines())
        names = {re.sub(r"^refs/(?:heads|remotes/[^/]+)/", "", ref) for ref in refs}
        remote = {ref.split("/", 3)[-1] for ref in refs if ref.startswith("refs/remotes/")}
        default = refs.get("refs/remotes/origin/HEAD", "").removeprefix("refs/remotes/origin/")
        return Branches(frozenset(names), frozenset(remote), default)

    @cached_property
    def _ports(self) -> dict[str, set[str]]:
        files = [x for x in self._own if config_files.may_set_ports(_name(x))]
        return {x.path: config_files.ports(data) for x, data in self._timeline.read(files)}

    @cached_property
    def _own(self) -> list[Version]:
        present = self._timeline.present
        return [x for x in present if not (_NOT_OURS.search(x.path) or is_borrowed(x.path))]


def _name(version: Version) -> str:
    return posixpath.basename(version.path)
