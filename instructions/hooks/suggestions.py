"""The edits to the instruction files that the user's own words call for.

They are worked out afresh from the files and the store, so one that has been made is gone.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from attrs import frozen

from stilltrue import Memory, Stance, Store
from stilltrue.adapters.files import markdown
from stilltrue.adapters.readers.english.search_terms import search_terms
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.values import INSTRUCTION, Span, digest
from stilltrue.instructions.hooks import noise, personal, reverts
from stilltrue.instructions.hooks.agents import CLAUDE
from stilltrue.instructions.hooks.folder import Folder, Opener, load, save
from stilltrue.instructions.hooks.inspection import Inspection, Stated
from stilltrue.instructions.hooks.objections import Objection
from stilltrue.instructions.repository.git import Git
from stilltrue.instructions.rules.reach import holds_everywhere
from stilltrue.instructions.rules.rewording import as_a_line, with_new_value

SORT = "suggestions"
DECLINED, OFFERED = "declined.json", "offered.json"
"""The files that list the suggestions which the user has declined, and which an agent was given."""
_EMPHASIS = frozenset(search_terms("always never please don ever must should make sure only"))


@frozen(kw_only=True)
class Suggestion:
    """One edit of the file at `path`, and the user's words that call for it.

    `new` replaces the statement `old`, which is on `line` and at `span`. With none, it is added.
    """

    id: str
    path: str
    new: str
    said: str
    memory_id: str
    old: str | None = None
    line: int | None = None
    span: Span | None = None


def suggestions(
    folder: Folder, open_store: Opener, found: Inspection, against: Mapping[str, Objection]
) -> list[Suggestion]:
    """The edits for one work tree that nobody has declined."""
    git, made = Git(Path(found["root"])), list[Suggestion]()
    for line in found["stated"] if against else ():
        if (objection := against.get(line["reading"])) and (edit := _mend(git, line, objection)):
            made.append(edit)
    mending = {each.memory_id for each in made}
    with open_store(folder.store) as store:
        rules = [x for x in _rules(folder, store, open_store) if x.id not in mending]
    rules = [rule for rule in rules if not _is_stated(rule, found["stated"], against)]
    reverted = reverts.taken_back(folder, git, rules)
    made += filter(None, (_addition(git, rule) for rule in rules if rule.id not in reverted))
    declined = listed(folder, DECLINED)
    return list({each.id: each for each in made if each.id not in declined}.values())


def refresh(
    folder: Folder, open_store: Opener, found: Inspection, against: Mapping[str, Objection]
) -> list[Suggestion]:
    """The suggestions that no agent has been given. Their ids are saved, for `unoffered`."""
    offered = listed(folder, OFFERED)
    waiting = [x for x in suggestions(folder, open_store, found, against) if x.id not in offered]
    save(folder.file(SORT, found["root"]), [each.id for each in waiting])
    return waiting


def unoffered(folder: Folder, root: Path) -> bool:
    """Whether the last `refresh` left any for an agent. It is cheap enough for every prompt."""
    return bool(set(load(folder.file(SORT, str(root))) or ()) - set(listed(folder, OFFERED)))


def listed(folder: Folder, name: str) -> list[str]:
    """The ids in one of the two lists."""
    return load(folder.path / name) or []


def note(folder: Folder, name: str, some: Sequence[Suggestion]) -> None:
    """Add these suggestions to one of the two lists."""
    save(folder.path / name, [*listed(folder, name), *(each.id for each in some)])


def _mend(git: Git, line: Stated, objection: Objection) -> Suggestion | None:
    """The edit for a line, unless it is outside the work tree or no new words are plain."""
    name, _, number = line["place"].rpartition(":")
    if not (path := _inside(git, name)) or objection.memory.stance is not Stance.SETTLED:
        return None
    with suppress(OSError, UnicodeError, InvalidInput):
        source, memory = (git.root / path).read_bytes().decode(), objection.memory
        for each in markdown.statements(source):
            if (each.line, each.text) != (int(number), line["text"]):
                continue
            old = source[slice(*each.span)]
            new = with_new_value(old, objection.said)
            if not new and objection.sure and _can_be_a_line(memory) and "|" not in old:
                new = as_a_line(memory.text)
            if new and new != old:
                return Suggestion(
                    id=digest(path, old, memory.id)[:8],
                    path=path,
                    new=new,
                    said=objection.said,
                    memory_id=memory.id,
                    old=old,
                    line=each.line,
                    span=each.span,
                )
    return None


def _rules(folder: Folder, store: Store, open_store: Opener) -> Iterator[Memory]:
    """The user's plain standing instructions for this repository alone."""
    shared = personal.moved(folder, open_store)
    for memory in store.memories():
        is_own = memory.id not in shared and not holds_everywhere(memory.text)
        if memory.kind == INSTRUCTION and is_own and _can_be_a_line(memory):
            yield memory


def _can_be_a_line(memory: Memory) -> bool:
    is_unfit = memory.context or noise.is_in_doubt(memory) or "[secret]" in memory.text
    return noise.is_lasting(memory) and not is_unfit


def _is_stated(rule: Memory, lines: Sequence[Stated], against: Mapping[str, Objection]) -> bool:
    """Whether a line that stands has most of a rule's terms, as it does if someone reworded it."""
    wanted = set(search_terms(rule.text)) - _EMPHASIS
    standing = (line["reading"] for line in lines if line["reading"] not in against)
    return any(4 * len(wanted.intersection(search_terms(x))) >= 3 * len(wanted) for x in standing)


def _addition(git: Git, rule: Memory) -> Suggestion | None:
    if not (path := _inside(git, _file_for(git.root, rule))):
        return None
    new = as_a_line(rule.text)
    return Suggestion(id=digest(rule.id)[:8], path=path, new=new, said=rule.text, memory_id=rule.id)


def _file_for(root: Path, rule: Memory) -> str:
    """The file that the agent which heard a rule will load: `AGENTS.md`, if that will do."""
    own = next((x for x in ("CLAUDE.md", ".claude/CLAUDE.md") if (root / x).is_file()), None)
    to_claude = rule.source.endswith(CLAUDE.name)
    if not (root / "AGENTS.md").is_file():
        return own or ("CLAUDE.md" if to_claude else "AGENTS.md")
    if own and to_claude and b"AGENTS.md" not in (root / own).read_bytes():
        return own
    return "AGENTS.md"


def _inside(git: Git, name: str) -> str | None:
    """A file's own path from the root, past any link. `None` if that leaves the work tree."""
    path = git.name_of(Path(os.path.realpath(git.root / name)))
    return None if not path or ".git" in path.split("/") else path
