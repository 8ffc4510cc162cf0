"""What callers get back."""

from datetime import datetime

from attrs import field, frozen

from stilltrue.domain.rules.disposition import Disposition, Votes
from stilltrue.domain.rules.settlement import Action, Rule
from stilltrue.domain.values import Epistemic, Span, Stance, Status


@frozen(kw_only=True)
class Claim:
    """Another memory, as far as a reader of this one needs it."""

    id: str
    text: str


@frozen(kw_only=True)
class Evidence:
    """The passage of an observation that bore on a memory.

    `span` is the deciding sentence within `text`. Wherever an agent may read it, the text of an
    untrusted source is `None` and its names are left out. An erased or forgotten text is empty.
    """

    observation_id: str
    source: str
    speaker: str | None
    at: datetime
    trusted: bool
    text: str | None
    span: Span


@frozen(kw_only=True)
class Concern:
    """One reason that a memory is in review."""

    rule: Rule
    reason: str
    evidence: Evidence | None


@frozen(kw_only=True)
class Verdict:
    """What became of one pair."""

    memory_id: str
    text: str
    disposition: Disposition
    votes: Votes
    action: Action
    rule: Rule
    reason: str
    second_opinion: Votes | None = None
    evidence: Evidence | None = None
    claim_id: str | None = None


@frozen(kw_only=True)
class Report:
    """What an observation did. While pairs are `pending`, silence doesn't mean "no change".

    `observation_id` is empty for a memory that was stored without a check. `unread` has the
    passages that the judge couldn't read, with `None` for those of an untrusted source.
    """

    observation_id: str
    verdicts: tuple[Verdict, ...] = ()
    pending: int = 0
    screened_out: int = 0
    unread: tuple[str | None, ...] = ()
    error: str | None = None
    dry_run: bool = False


@frozen(kw_only=True)
class Memory:
    """A memory as it stands. `report` is set only on the one that `remember` returns."""

    id: str
    text: str
    status: Status
    stance: Stance
    source: str
    kind: str
    epistemic: Epistemic
    speaker: str | None
    at: datetime
    confirmed_at: datetime | None = None
    expires_at: datetime | None = None
    retired_at: datetime | None = None
    excerpt: str | None = None
    document_name: str | None = None
    frozen: bool = False
    erased: bool = False
    unchecked: bool = False
    closed_by: Evidence | None = None
    successor_id: str | None = None
    replaces: tuple[Claim, ...] = ()
    rivals: tuple[Claim, ...] = ()
    concerns: tuple[Concern, ...] = ()
    report: Report | None = field(default=None, eq=False)


@frozen(kw_only=True)
class Observation:
    """A stored observation."""

    id: str
    text: str
    source: str
    speaker: str | None
    at: datetime
    trusted: bool
    pending: bool
    retracted: bool
    erased: bool


@frozen(kw_only=True)
class Refusal:
    """A statement that was not admitted, with the words that it dropped or has no support for."""

    id: str
    text: str
    rejection: str
    sentence: str
    dropped: str
    source: str
    at: datetime


@frozen(kw_only=True)
class Mention:
    """A record that holds a name. `record` is `memory`, `observation` or `refusal`.

    `found_in` says where: `text`, `excerpt`, `speaker`, `source`, `document`, `by` and so on.
    """

    id: str
    record: str
    text: str
    speaker: str | None
    source: str
    at: datetime
    found_in: tuple[str, ...]


@frozen(kw_only=True)
class Backlog:
    """How many records were just checked, how many still wait, and the failure if there was one."""

    done: int
    pending: int
    error: str | None = None


@frozen(kw_only=True)
class Retraction:
    """The records taken back, the memories that now stand differently, and the pairs left open."""

    retracted: tuple[str, ...]
    changed: tuple[Memory, ...]
    pending: int = 0
    error: str | None = None


@frozen(kw_only=True)
class Erasure:
    """The records erased, and the others in the namespace that still hold one of their texts."""

    erased: tuple[str, ...]
    still_in: tuple[str, ...] = ()


@frozen(kw_only=True)
class Difference:
    """A memory that another policy treats differently. `None` is "unknown": a vote is missing."""

    memory_id: str
    text: str
    status: Status | None
    stance: Stance | None
    would_be: Status | None
    would_read: Stance | None
