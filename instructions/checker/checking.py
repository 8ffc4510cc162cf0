"""One check of some instruction files: find their stale lines, and record those in a store."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from attrs import evolve, frozen

from stilltrue import Evidence, Memory, Store
from stilltrue.adapters.files import markdown
from stilltrue.adapters.readers.secrets import mask
from stilltrue.application.inputs import MAX_MEMORY, MAX_OBSERVATION, NewObservation, checked_text
from stilltrue.domain import events as e
from stilltrue.domain.errors import InvalidInput, ModelError
from stilltrue.domain.sayings import unless_future
from stilltrue.hosts import Item
from stilltrue.instructions.checker import recording
from stilltrue.instructions.checker.dating import dated
from stilltrue.instructions.checker.files import MemoryFile, read_files
from stilltrue.instructions.checker.findings import Finding, described
from stilltrue.instructions.checker.gate import REPOSITORY, Gate, Line, source_of
from stilltrue.instructions.repository.git import Git
from stilltrue.instructions.repository.log import Log
from stilltrue.instructions.repository.partial import Say, whole_timeline
from stilltrue.instructions.repository.timeline import Timeline
from stilltrue.instructions.repository.work_tree import WorkTree
from stilltrue.instructions.rules.commits import Commit, as_evidence
from stilltrue.instructions.rules.sites import Broken, Site
from stilltrue.instructions.rules.survey import Survey, survey

if TYPE_CHECKING:
    from stilltrue.adapters.readers.chat import ChatReader
    from stilltrue.instructions.checker.diffs import Reading

StrPath = str | os.PathLike[str]

_LOGGER = logging.getLogger(__name__)


class Place(NamedTuple):
    """A statement in its file."""

    file: MemoryFile
    statement: markdown.Statement


class Found(NamedTuple):
    """A finding, with what it takes to fix it.

    `broken` are the statement's stale references. It is `partly_true` if one of its clauses still
    holds, and `doubted` if it names something that seems gone but may still be there.
    """

    finding: Finding
    place: Place
    broken: Sequence[Broken]
    partly_true: bool = False
    doubted: bool = False

    @property
    def stale(self) -> bool:
        """Whether the statement is stale, and not just in doubt."""
        memory = self.finding.memory
        return not memory.status.live if memory else bool(self.broken)

    @property
    def needs_consent(self) -> bool:
        """Whether only the judge calls the whole statement stale, so that a fix must ask first."""
        return not (self.broken or self.partly_true or self.doubted)


@frozen(kw_only=True)
class Statement:
    """A sentence or a table row of an instruction file.

    `reading` is its `text` together with the headings above it, and `at` is when it was written.
    """

    path: str
    line: int
    text: str
    reading: str
    at: datetime | None


def findings(
    folder: StrPath = ".", extra: Iterable[StrPath] = (), *, store: Store | None = None
) -> list[Finding]:
    """The stale lines of the instruction files of the repository that holds `folder`.

    `extra` names more files or folders, such as an agent's memories. No model is used. With a
    `store` the findings are recorded there, and those that a person has overruled are left out.
    """
    checked = _check_of(folder, extra)
    if checked.git is None:
        raise InvalidInput(f"{os.fspath(folder)} is not in a git repository.")
    found = checked.recorded(store, whole=True) if store else checked.found()
    return [each.finding for each in found if each.stale]


def doubts(
    folder: StrPath = ".", extra: Iterable[StrPath] = (), *, reader: "ChatReader | None" = None
) -> list[Finding]:
    """The lines in doubt, of the files that `findings` would check.

    A chat `reader` also holds their prose against the diffs of what it names.
    """
    checked = _check_of(folder, extra)
    if checked.git is None:
        raise InvalidInput(f"{os.fspath(folder)} is not in a git repository.")
    found = checked.with_doubts(checked.found())
    if reader:
        found = checked.with_diffs(found, reader)
    if checked.diffs and checked.diffs.error:
        raise ModelError(checked.diffs.error)
    return [each.finding for each in found if not each.stale]


def statements(folder: StrPath = ".", extra: Iterable[StrPath] = ()) -> list[Statement]:
    """Every statement of the files that `findings` would check."""
    checked = _check_of(folder, extra)
    found: list[Statement] = []
    for file in checked.files:
        said = [each for each in file.statements.values() if each.asserts]
        found += (
            Statement(path=file.name, line=each.line, text=each.text, reading=item.text, at=item.at)
            for each, item in zip(said, dated(file, said, checked.log), strict=True)
        )
    return found


def _check_of(folder: StrPath, extra: Iterable[StrPath]) -> "Check":
    if not os.path.isdir(folder):
        raise InvalidInput(f"{os.fspath(folder)} is not a folder.")
    git = Git.around(Path(os.path.realpath(folder)))
    names = [*([str(git.root)] if git else []), *(os.fspath(each) for each in extra)]
    return Check(read_files(names, git, None), git)


class Check:
    """One check of some instruction files against the repository that they describe.

    `say` is told of anything that has to be fetched, or is left unread.
    """

    def __init__(
        self, files: Sequence[MemoryFile], git: Git | None, say: Say = _LOGGER.info
    ) -> None:
        self.files, self.git, self._say = files, git, say
        self._pages = {file.page: file for file in files}
        self.judgment: recording.Judgment | None = None
        """A summary of the judge's work. `None` unless `recorded` was given commits or rows."""
        self.diffs: Reading | None = None
        """A summary of the chat reader's work on the diffs. `None` until `with_diffs`."""

    @cached_property
    def timeline(self) -> Timeline:
        """The history of the repository's files."""
        assert self.git
        return whole_timeline(self.git, [file.label for file in self.files], self._say)

    @cached_property
    def tree(self) -> WorkTree:
        """The repository, as the rules ask about it."""
        return WorkTree(self.timeline, [file.label for file in self.files])

    @cached_property
    def log(self) -> Log | None:
        """The repository's commits. A partial clone first fetches what it takes to date lines."""
        if self.git is None:
            return None
        return Log(self.timeline.git if self.git.promisor else self.git)

    @cached_property
    def survey(self) -> Survey:
        """The files' references, sorted into those that are stale, in doubt and still true."""
        if self.git is None or not self.files:
            return Survey((), (), ())
        return survey(self.tree, list(self._pages))

    def found(self) -> list[Found]:
        """What the repository shows to be stale, with no store."""
        return [Found(_finding(place, some), place, some) for place, some in self._broken.items()]

    def recorded(
        self,
        store: Store,
        *,
        whole: bool,
        revisions: str | None = None,
        rows: Sequence[NewObservation] | None = None,
        progress: recording.Progress | None = None,
    ) -> list[Found]:
        """Record the check in a store, and return what is stale or in doubt there.

        With `whole` the store gets every statement, and otherwise only those with a stale
        reference. The store's reader is asked only if there is evidence for it to read: the commit
        messages of the range `revisions`, or the observations in `rows`.
        """
        records = recording.records_of(store)
        judging = revisions is not None or rows is not None
        commits = self._commits(revisions) if revisions is not None else []
        items = dict(self._items(whole=whole, judging=judging))
        memories = dict(zip(items, recording.take_in(store, list(items.values())), strict=True))
        testimonies: dict[str, list[recording.Testimony]] = defaultdict(list)
        for place, some in self._broken.items():
            testimonies[memories[place].id] += map(_testimony, some)
        upheld = recording.record_testimony(records, testimonies)
        if judging:
            gate = Gate(records.reader, self._lines(memories), commits)
            evidence = [*(rows or ()), *_observations(commits)]
            self.judgment = recording.judge(records, [*memories.values()], evidence, gate, progress)
        found = []
        for place, before in memories.items():
            memory = records.get(before.id)
            broken = [
                x for x in self._broken.get(place, ()) if (memory.id, _testimony(x)) in upheld
            ]
            judged = judging and place.statement.asserts
            # The store may also hold what an earlier run found, with evidence that this one lacks.
            against = [
                each
                for each in _against(records, memory)
                if (broken if each.source == REPOSITORY else judged)
            ]
            if against or (broken and not memory.status.live):
                finding = evolve(_finding(place, broken), memory=memory, evidence=against)
                found.append(Found(finding, place, broken, _partly_true(records, memory)))
        return self.with_doubts(found)

    def with_doubts(self, found: Sequence[Found]) -> list[Found]:
        """`found`, plus the references that may or may not be stale, in the files' order.

        Those prove nothing, so they are reported but never stored.
        """
        by_place = {each.place: each for each in found}
        for place, some in self._by_place(self.survey.doubted).items():
            doubts = _finding(place, some)
            if each := by_place.get(place):
                references = [*each.finding.references, *doubts.references]
                finding = evolve(each.finding, references=references)
                by_place[place] = each._replace(finding=finding, doubted=True)
            else:
                by_place[place] = Found(doubts, place, (), doubted=True)
        return self._in_order(by_place.values())

    def with_diffs(
        self, found: Sequence[Found], reader: "ChatReader", revisions: str | None = None
    ) -> list[Found]:
        """`found`, plus the other statements that a reader doubts on seeing the diffs.

        Given a range of `revisions`, it sees only what has changed since the first of them.
        """
        from stilltrue.instructions.checker.diffs import read_diffs  # It loads the chat adapters.

        first, ids = 0, self.timeline.commits
        if self.log and revisions is not None:
            given = {commit.id for commit in self.log.range(revisions)}
            first = next((step for step, id in enumerate(ids) if id in given), len(ids)) - 1
        self.diffs = read_diffs(self, reader, {each.place for each in found}, first)
        if self.diffs.left and not self.diffs.error:
            self._say(f"The reader has yet to see {self.diffs.left:,} of the lines: check again.")
        doubted = (
            Found(evolve(_finding(place, ()), references=[doubt]), place, (), doubted=True)
            for place, doubt in self.diffs.doubts.items()
        )
        return self._in_order([*found, *doubted])

    def _in_order(self, found: Iterable[Found]) -> list[Found]:
        order = {file: number for number, file in enumerate(self.files)}
        return sorted(found, key=lambda x: (order[x.place.file], x.place.statement.span))

    def _items(self, *, whole: bool, judging: bool) -> Iterator[tuple[Place, Item]]:
        for file in self.files:
            places = (Place(file, each) for each in file.statements.values())
            said = [
                x.statement for x in places if (whole and x.statement.asserts) or x in self._broken
            ]
            for each, item in zip(
                said, dated(file, said, self.log if whole else None), strict=True
            ):
                if judging and each.asserts:
                    checked_text(f"statement at {file.name}:{each.line}", each.reading, MAX_MEMORY)
                yield Place(file, each), item

    def _lines(self, memories: Mapping[Place, Memory]) -> list[Line]:
        held = defaultdict(set)
        for site in (*self.survey.held, *(each.site for each in self.survey.doubted)):
            held[self.place(site)].add(site.words)
        return [Line(each.text, each.at, held[place]) for place, each in memories.items()]

    @cached_property
    def _broken(self) -> dict[Place, list[Broken]]:
        return self._by_place(self.survey.broken)

    def _by_place(self, references: Iterable[Broken]) -> dict[Place, list[Broken]]:
        found = defaultdict(list)
        for each in references:
            found[self.place(each.site)].append(each)
        return dict(found)

    def place(self, site: Site) -> Place:
        """The statement that a reference stands in."""
        file = self._pages[site.page]
        return Place(file, file.statements[site.excerpt.parts[site.part]])

    def _commits(self, revisions: str) -> list[Commit]:
        if self.log is None:
            raise InvalidInput("--git-log needs a git repository, and there is none here.")
        return as_evidence(self.log.range(revisions))


def _finding(place: Place, broken: Sequence[Broken]) -> Finding:
    """A statement's finding. A wrapped sentence is given the line of its first stale reference."""
    file, statement = place
    before = file.source[statement.span[0] : broken[0].site.reference.span[0]] if broken else ""
    return Finding(
        path=file.name,
        line=statement.line + (before.count("\n") or before.count("\r")),
        text=statement.text,
        references=list(dict.fromkeys(map(described, broken))),
    )


def _testimony(broken: Broken) -> recording.Testimony:
    return recording.Testimony(str(described(broken)), broken.commit.at if broken.commit else None)


def _observations(commits: Iterable[Commit]) -> Iterator[NewObservation]:
    """Each commit's message with its secrets masked, in pieces if it is too long."""
    for commit in commits:
        at, message = unless_future(commit.at, datetime.now(UTC)), mask(commit.message)
        for start in range(0, len(message), MAX_OBSERVATION):
            if (text := message[start : start + MAX_OBSERVATION]).strip():
                key = f"{commit.id}/{start}"
                yield NewObservation(text, source=source_of(commit), at=at, key=key)


def _against(store: Store, memory: Memory) -> list[Evidence]:
    """The evidence that keeps a memory in doubt, or that retired it and then each successor."""
    if memory.closed_by:
        chain = memory, *store.why(memory.id).successors
        return [each.closed_by for each in chain if each.closed_by]
    found = [concern.evidence for concern in memory.concerns if concern.evidence]
    if memory.rivals:
        events = store.history(memory.id)
        disputing = {event.observation_id for event in events if isinstance(event, e.Disputed)}
        seen = (step.evidence for step in store.why(memory.id).steps if step.evidence)
        found += (each for each in seen if each.observation_id in disputing)
    return list(dict.fromkeys(found))


def _partly_true(store: Store, memory: Memory) -> bool:
    return any(isinstance(x, e.Effect) and x.survivor_ids for x in store.history(memory.id))
