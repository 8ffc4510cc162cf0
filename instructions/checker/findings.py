"""What a check reports: each finding, and the stale references behind it."""

from collections.abc import Sequence
from datetime import datetime

from attrs import frozen

from stilltrue import Evidence, Memory
from stilltrue.adapters.readers.secrets import mask
from stilltrue.instructions.references.terms import Kind
from stilltrue.instructions.rules.sites import Broken
from stilltrue.instructions.rules.staleness import NOW, is_glob

LONGEST_SUBJECT = 200


@frozen(kw_only=True)
class StaleReference:
    """Something that a line names, and the repository had and has no longer.

    `now` is what it is called or has become, if the history shows that. `commit` is `None` for a
    change that is not committed yet. With a `doubt` it may still be there, for the reason given.
    It is not `dated` if no change to a file broke it: a branch, or a path that was never there.
    """

    kind: Kind
    name: str
    now: str | None
    commit: str | None
    at: datetime | None
    subject: str | None
    doubt: str | None = None
    dated: bool = True

    def __str__(self) -> str:
        if self.kind is Kind.IMPORT:
            meant = f"; the file is at {self.now}" if self.now else ""
            meant += f", but {self.doubt}" if self.doubt else ""
            return f"the import loads nothing: there is no {self.name}{meant}"
        kind = f"{self.kind} " if self.kind in (Kind.TARGET, Kind.DEPENDENCY, Kind.METHOD) else ""
        state = f"now {self.now}" if self.now else "gone"
        what = f"{kind}{self.name} {'seems' if self.doubt else 'is'} {state}"
        when = " (not committed yet)" if self.dated else ""
        if self.commit:
            when = f" (commit {self.commit[:8]}, {self.at:%Y-%m-%d}: {self.subject})"
        elif self.kind is Kind.PATH and not self.dated:
            what = f"{self.name} is not there"
        if self.kind is Kind.CHANGE:
            return f"{self.name} has changed{when}, and the reader points to a line {self.doubt}"
        return f"{what}{when}" + (f", but {self.doubt}" if self.doubt else "")


@frozen(kw_only=True)
class Finding:
    """A statement that is stale or in doubt. `text` is as the file has it, less its markup.

    `references` is what the repository shows. With a store, `memory` is the statement's record
    there, and `evidence` is all that stands against it.
    """

    path: str
    line: int
    text: str
    references: Sequence[StaleReference] = ()
    memory: Memory | None = None
    evidence: Sequence[Evidence] = ()


def described(broken: Broken) -> StaleReference:
    """A broken reference as it is reported. A path is given from the repository's root."""
    (thing, life), commit = broken.lost, broken.commit
    name = life.place if thing.kind is Kind.PATH and not is_glob(thing.name) else thing.name
    if thing.kind is Kind.IMPORT:
        name = life.place
    has_value = thing.kind in (Kind.VERSION, Kind.CONFIG)
    is_unsure = broken.doubt and thing.kind is not Kind.CONFIG
    return StaleReference(
        kind=thing.kind,
        name=_printable(f"{name} {thing.detail}" if has_value else name),
        now=None if is_unsure else broken.now and _printable(broken.now[:LONGEST_SUBJECT]),
        commit=commit.id if commit else None,
        at=commit.at if commit else None,
        subject=mask(commit.subject)[:LONGEST_SUBJECT] if commit else None,
        doubt=broken.doubt and _printable(broken.doubt),
        dated=life.end != NOW,
    )


def _printable(name: str) -> str:
    """A name without the bytes that aren't Unicode, which a file's name may have."""
    return name.encode(errors="replace").decode()
