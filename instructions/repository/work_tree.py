"""The `Repository` port on git."""

import os
import posixpath
import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache, cached_property

from stilltrue.instructions.references.terms import Kind, Thing
from stilltrue.instructions.repository.checkout import Checkout, Unreadable
from stilltrue.instructions.repository.configuration import Configuration
from stilltrue.instructions.repository.declarations import Declarations
from stilltrue.instructions.repository.git import too_shallow
from stilltrue.instructions.repository.log import commits
from stilltrue.instructions.repository.manifests import has_name
from stilltrue.instructions.repository.members import Members
from stilltrue.instructions.repository.names import Names
from stilltrue.instructions.repository.renames import Renames
from stilltrue.instructions.repository.resolver import Resolver
from stilltrue.instructions.repository.timeline import Timeline
from stilltrue.instructions.rules.commits import Commit
from stilltrue.instructions.rules.instruction_files import is_instruction_file, is_procedure
from stilltrue.instructions.rules.staleness import NOW, Life, is_glob, matcher, tail, witnesses
from stilltrue.instructions.rules.targets import Answer, Lookup

RECENT = 1_000
"""Manifests are read over this many commits, or back to the first instruction file if more."""

_BLANK_LINE = re.compile(rb"\n\r?\n")


class WorkTree:
    """Answers the rules' questions about a git repository, from its files and its history.

    `checked` are the instruction files being checked: their paths, or `None` for one outside it.
    """

    def __init__(self, timeline: Timeline, checked: Collection[str | None]) -> None:
        self._timeline, self._git, self._names = timeline, timeline.git, Names(timeline)
        self._files = [x for x in timeline.versions if x in checked or is_instruction_file(x)]
        self._declarations: Declarations | None = None
        self._checkout = Checkout(timeline)
        self._resolver = Resolver(self._checkout)
        self._renames = Renames(timeline, self._paths)
        self._commit = cache(lambda id: commits(self._git, "--max-count=1", id)[0])
        self._versions = cache(self._read_versions)
        self.today, self.configuration = len(timeline.commits), Configuration(timeline)
        self._first = min((timeline.versions[x][0].step for x in self._files), default=0)
        if self._git.edge.intersection(timeline.commits[:1]):
            born = [timeline.versions[x][0].step if x in self._files else 0 for x in checked if x]
            if None in checked or self._first == 0 or {0, len(timeline.commits)} & set(born):
                raise too_shallow("its history doesn't reach back to before these instructions")

    def lives(self, things: Collection[Thing]) -> Mapping[Thing, Sequence[Life]]:
        """The periods in which each thing existed, and in which file or folder."""
        present = self._names.present({x.name for x in things if x.kind is Kind.NAME})
        declared = [x for x in things if x.kind not in (Kind.PATH, Kind.NAME)]
        if self._declarations is None:
            first = first_manifest_step(self._timeline, self._first)
            self._declarations = Declarations(self._timeline, first, declared)
        found: dict[Thing, Sequence[Life]] = {x: self._declarations.lives(x) for x in declared}
        for thing in things:
            if thing.kind is Kind.PATH:
                found[thing] = self._paths(thing.name)
            elif thing.kind is Kind.NAME:
                found[thing] = [Life("", 0)] if thing.name in present else []
        return found

    def used(self, names: Collection[str]) -> Collection[str]:
        """The names that the code has outside comments."""
        return self._names.used(names)

    def still_names(self, manifest: str, dependency: str) -> bool:
        """Whether a manifest has a dependency's name anywhere, or can't be read to rule it out."""
        try:
            return has_name(self._checkout.text(manifest) or "", dependency)
        except Unreadable:
            return True

    def last_life(self, names: Mapping[str, Collection[int | None]]) -> Mapping[str, Life]:
        """When the code last defined each name, if it did at one of the steps given for it."""
        return self._names.last_lives(names) if names and self._timeline.has_old_code else {}

    def instructions(self, procedures: bool) -> Sequence[tuple[int, str]]:
        """Each step that wrote new paragraphs in instruction files, with those, oldest first."""
        return self._versions(procedures)

    def members(self, classes: Collection[str]) -> Members:
        """The methods of these classes."""
        return Members(self._timeline, self._names.classes(classes))

    def lost_on_branch(self, step: int) -> Collection[str]:
        """The files that were deleted or moved on the branch that a step merged, if it did."""
        id = self._timeline.commits[step]
        if not step or len(self._commit(id).parents) < 2:
            return ()
        options = "--format=", "--name-only", "-z", "--no-renames", "--no-show-signature"
        return self._git.fields("log", *options, "--diff-filter=D", f"{id}^..{id}", "--")

    def _read_versions(self, procedures: bool) -> Sequence[tuple[int, str]]:
        timeline = self._timeline
        paths = [x for x in self._files if procedures or not is_procedure(x)]
        versions = [x for path in paths for x in timeline.versions[path]]
        read = timeline.read([x for x in versions if x.step < len(timeline.commits)])
        first: dict[bytes, int] = {}
        for version, data in read:
            for paragraph in _BLANK_LINE.split(data):
                first[paragraph] = min(first.get(paragraph, version.step), version.step)
        new: dict[int, list[str]] = {}
        for paragraph, step in first.items():
            new.setdefault(step, []).append(" ".join(paragraph.decode(errors="replace").split()))
        return sorted((step, "\n".join(some)) for step, some in new.items())

    def outside(self, paths: Collection[str]) -> Collection[str]:
        """The paths that are ignored, or beneath a link or a submodule."""
        inside = [x for x in paths if x and not x.startswith(("..", "/"))]
        beyond = {x for x in inside if f"{x.rstrip('/')}/".startswith(self._timeline.links)}
        rest = [x for x in inside if x not in beyond and not self._beneath_link(x)]
        return {*(set(inside) - set(rest)), *self._git.ignored(rest)}

    def look_up(self, asked: Lookup) -> Answer:
        """Whether a task runner would still find the name in `asked`, such as a make target."""
        assert self._declarations
        return self._resolver.look_up(asked, self._declarations.family(*asked.lost))

    def successor(self, thing: Thing, life: Life) -> str | None:
        """What something that has gone is now, if the history shows it."""
        assert self._declarations
        match thing.kind:
            case Kind.PATH:
                return self._renames.successor(thing, life)
            case Kind.NAME:
                return self._names.renamed(thing.name, life)
            case Kind.TARGET:
                return self._declarations.renamed(thing, life)
            case Kind.VERSION:
                now = [x for x in self._declarations.lives(thing) if x.end == NOW and x.value]
                return min(now, key=lambda x: x.place != life.place).value if now else None
            case Kind.TOOL:
                rivals = self.lives(witnesses(thing)).items()
                now_used = [
                    (y.place.count("/"), x.name) for x, ys in rivals for y in ys if y.end == NOW
                ]
                return min(now_used)[1] if now_used else None
        return None

    def ended_by(self, thing: Thing, life: Life) -> Commit | None:
        """The commit that took something away. For a merge, the one on its branch that did."""
        if life.end == len(self._timeline.commits):
            return None
        id = self._timeline.commits[life.end]
        commit = self._commit(id)
        if len(commit.parents) < 2:
            return commit
        words = life.value if thing.kind in (Kind.VERSION, Kind.CONFIG) else thing.name
        words = words.rpartition(".")[2] if thing.kind is Kind.METHOD else words
        picks = "--diff-filter=D" if thing.kind in (Kind.PATH, Kind.TOOL) else f"-S{words}"
        options = "-1", "--format=%H", "--no-show-signature", "--no-renames", "--no-textconv", picks
        if self._git.promisor and picks.startswith("-S"):
            return commit  # To search the merged branch, git would fetch each version of the file.
        # By default git skips a branch on which a file both came and went.
        whole = ["--full-history"] if life.start == life.end else []
        made = self._git.text("log", *options, *whole, f"{id}^..{id}", "--", life.place).strip()
        return self._commit(made) if made else commit

    @cached_property
    def _all(self) -> list[Life]:
        return [life for lives in self._timeline.lives.values() for life in lives]

    @cached_property
    def _by_stem(self) -> dict[str, list[Life]]:
        found: dict[str, list[Life]] = {}
        for name, lives in self._timeline.lives.items():
            found.setdefault(name.partition(".")[0], []).extend(lives)
        return found

    def _paths(self, path: str) -> Sequence[Life]:
        end = tail(path)
        if not is_glob(end):
            return self._timeline.lives.get(posixpath.basename(end), ())
        if end.endswith(".*") and not is_glob(stem := posixpath.basename(end[:-2])):
            return self._by_stem.get(stem.partition(".")[0], ())
        fits, literal = matcher(end, anywhere=True), max(re.split(r"\{.*\}|[*?]+/?", end), key=len)
        return [life for life in self._all if literal in life.place and fits(life.place)]

    def _beneath_link(self, path: str) -> bool:
        folder = self._git.root / posixpath.dirname(path)
        return os.path.realpath(folder) != str(folder)


def first_manifest_step(timeline: Timeline, first: int) -> int:
    """The step from which manifests are read, given that of the `first` instruction file."""
    return max(min(first, len(timeline.commits) - RECENT), 0)
