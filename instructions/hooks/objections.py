"""Finds the lines of an agent's instruction files that its user has since contradicted.

The lines are mirrored into a namespace of their own, so they are never recalled. The user's live
memories are added there as evidence, and the lines are judged against them.
"""

from collections.abc import Mapping
from datetime import datetime

from attrs import evolve, frozen

from stilltrue import Backlog, Disposition, Memory, NotFound, Status, Store
from stilltrue.application.wording import in_context
from stilltrue.domain import events as e
from stilltrue.domain.hosting import CITATION
from stilltrue.domain.values import digest
from stilltrue.hosts import Item, Mirror
from stilltrue.instructions.hooks import reverts
from stilltrue.instructions.hooks.folder import Folder
from stilltrue.instructions.hooks.sayings import is_asserted
from stilltrue.instructions.lines import Lines
from stilltrue.instructions.repository.git import Git
from stilltrue.instructions.rules import tools
from stilltrue.instructions.rules.reach import holds_everywhere
from stilltrue.instructions.rules.relevance import terms
from stilltrue.readers import Candidate, Finding, Opinion, Reader, Reading, Request

HOST = "instructions"
BATCH = 100
"""How many new lines go into one transaction, which a prompt's own write may have to wait for."""
RIVAL_TOOLS = "rival tools"
"""The `found_by` of a doubt raised because the user has switched to a rival of a line's tool."""
_HARMLESS = (Disposition.UNRELATED, Disposition.CONFIRMED, Disposition.POSSIBLE)


@frozen
class Objection:
    """What the user said against a line, and when. Unless it is `sure`, the line is in doubt."""

    said: str
    at: datetime
    sure: bool
    memory: Memory


@frozen
class _LineReader:
    """Stands in front of the store's reader, to hold what the user said against the lines.

    It keeps that reader from the lines that share no word or kind of tool with what was said. It
    also puts a line in doubt if the user has taken up a rival of the tool that it names.
    """

    reader: Reader

    @property
    def name(self) -> str:
        return self.reader.name

    def read(self, request: Request) -> Reading:
        reading = self.reader.read(evolve(request, could_bear=_could_bear))
        said = in_context(request.text, request.before)
        findings = {x.candidate.key: x for x in reading.findings if _could_bear(x.candidate, said)}
        for line in request.candidates.offered:
            found = findings.get(line.key)
            lets_it_stand = not found or found.opinion.disposition in _HARMLESS
            if lets_it_stand and tools.displaces(said, in_context(line.text, line.context)):
                doubt = Opinion(Disposition.UNCERTAIN)
                findings[line.key] = Finding(candidate=line, opinion=doubt, found_by=RIVAL_TOOLS)
        return evolve(reading, findings=list(findings.values()))


def _could_bear(line: Candidate, said: str) -> bool:
    words = f"{line.replaced or ''} {in_context(line.text, line.context)}"
    return bool(terms(words) & terms(said)) or tools.akin(said, words)


def follows_lines(store: Store) -> bool:
    """Whether `follow_lines` has ever put any instruction lines in this store."""
    return _mirror(store).store.namespace in store.namespaces()


def follow_lines(store: Store, lines: Mapping[str, datetime | None]) -> None:
    """Make the store's copy of the instruction lines match `lines`, which maps text to date.

    A line that the store already has keeps its first date.
    """
    items = [Item(digest(text), text, at) for text, at in lines.items()]
    known_keys = {item.key for item in _mirror(store).known()}
    listed = [item for item in items if item.key in known_keys]
    new = [item for item in items if item.key not in known_keys]
    while True:
        listed += new[:BATCH]
        new = new[BATCH:]
        Mirror(store, Lines(HOST, listed)).take_in()
        if not new:
            return


def weigh(store: Store, *, limit: int | None = None) -> Backlog:
    """Judge the instruction lines against the user's memories, doing up to `limit` records."""
    if not follows_lines(store):
        return Backlog(done=0, pending=0)
    mirror = _mirror(store)
    mirror.cite_memories(exhaustive=tools.takes_one_up)
    lines = store.within(mirror.store.namespace, reader=_LineReader(store.reader))
    return lines.catch_up(limit=limit)


def objections(store: Store) -> dict[str, Objection]:
    """What the user has said against each instruction line, keyed by the line's text.

    It counts only while the memory that holds the user's words is live.
    """
    lines = _mirror(store).store
    retired = lines.memories([Status.SUPERSEDED, Status.REFUTED])
    found = {}
    for line in (*(each for each in retired if each.closed_by), *lines.review()):
        for observation_id in _evidence_against(lines, line):
            said = _cited_memory(store, lines.observation(observation_id).source)
            if said and said.status.live and _can_object(store, said):
                words = in_context(said.text, said.context)
                found[line.text] = Objection(words, said.at, sure=not line.status.live, memory=said)
    return found


def standing_objections(folder: Folder, git: Git, store: Store) -> dict[str, Objection]:
    """The objections, less those that a work tree has since outranked."""
    found = objections(store)
    reverted = reverts.taken_back(folder, git, (each.memory for each in found.values()))
    return {line: each for line, each in found.items() if each.memory.id not in reverted}


def _can_object(store: Store, said: Memory) -> bool:
    """Whether words say how things are in this repository.

    A request doesn't, and the repository's own lines win over a rule for all of them.
    """
    return is_asserted(store, said) and not holds_everywhere(in_context(said.text, said.context))


def _mirror(store: Store) -> Mirror:
    return Mirror(store, Lines(HOST))


def _evidence_against(lines: Store, line: Memory) -> list[str]:
    """The ids of the observations that now retire a line or put it in doubt, the latest last."""
    effects: list[e.Effect] = []
    for event in lines.history(line.id):
        if isinstance(event, e.Effect):
            effects.append(event)
        elif isinstance(event, e.Undone):
            effects = [each for each in effects if each.key != event.key]
    harmless = (e.Confirmed, e.Noted, e.Paused)
    return [effect.observation_id for effect in effects if not isinstance(effect, harmless)]


def _cited_memory(store: Store, source: str) -> Memory | None:
    """The user's memory that an observation with this source cites, if it cites one."""
    if not source.startswith(CITATION):
        return None
    try:
        return store.get(source.removeprefix(CITATION))
    except NotFound:
        return None
