"""What callers get back."""

from datetime import date, datetime
from enum import StrEnum

from attrs import field, frozen

from stilltrue.application.metadata import Metadata
from stilltrue.domain.rules.disposition import Disposition, Votes
from stilltrue.domain.rules.settlement import Action, Rule
from stilltrue.domain.turns.hearing import Skip
from stilltrue.domain.values import Epistemic, Span, Stance, Status


@frozen(kw_only=True)
class Claim:
    """Another memory, as far as it must be shown with this one."""

    id: str
    text: str


@frozen(kw_only=True)
class Neighbour:
    """Words that were said beside a memory in a chat: another memory, or a question with no id."""

    id: str | None
    text: str
    speaker: str | None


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
    context: str | None = None


@frozen(kw_only=True)
class Concern:
    """One reason that a memory is in review."""

    rule: Rule
    reason: str
    evidence: Evidence | None


@frozen(kw_only=True)
class Note:
    """Later words that hint at a change in a memory, which is still served as plain.

    `said_on` is the day on the speaker's calendar. If the words are a memory too, as a statement
    in a chat is, that is `memory_id`.
    """

    text: str
    said_on: date
    speaker: str | None
    evidence: Evidence
    memory_id: str | None = None


@frozen(kw_only=True)
class Verdict:
    """A line of a report: what was found of one memory, and what was done to it.

    With `due`, the action waits until then. It has `votes` only if a judge gave any.
    """

    memory_id: str
    text: str
    disposition: Disposition
    votes: Votes | None
    action: Action
    rule: Rule
    reason: str
    second_opinion: Votes | None = None
    evidence: Evidence | None = None
    claim_id: str | None = None
    due: datetime | None = None
    survivor_ids: tuple[str, ...] = ()
    stale_part: str | None = None


@frozen(kw_only=True)
class Report:
    """What an observation did. While pairs are `pending`, silence doesn't mean "no change".

    `observation_id` is empty for a memory that was stored without a check. `unread` has the
    passages that were not read, with `None` for those of an untrusted source.
    """

    observation_id: str
    verdicts: tuple[Verdict, ...] = ()
    pending: int = 0
    screened_out: int = 0
    unread: tuple[str | None, ...] = ()
    error: str | None = None
    dry_run: bool = False

    @property
    def changes(self) -> dict[str, Action]:
        """What is done to each memory that is marked or retired, by its id."""
        return {x.memory_id: x.action for x in self.verdicts if x.action.changes}


@frozen(kw_only=True)
class Fact:
    """Something lasting that an observation says, and that applying it would not store."""

    text: str
    kind: str
    stance: Stance


@frozen(kw_only=True)
class Preview:
    """What an observation would do, after `done` steps. Only the last, of `total`, has `facts`.

    `outdated` are the facts that the text itself goes on to change, which are not among `facts`.
    """

    done: int
    total: int
    report: Report
    facts: tuple[Fact, ...] = ()
    outdated: tuple[Fact, ...] = ()


@frozen(kw_only=True)
class Memory:
    """A memory as it stands. `report` is set only on the one that `remember` returns.

    `context` is the question or words that it can't be understood without. `on` is the day that its
    "tomorrow" or "20 April" meant, and `planned_for` when the change that it announces falls due.
    With `date_passed`, what it speaks of as coming has come.
    If it was retired in part, `stale_part` is what ended and `survivor_ids` hold the rest. In a
    recall, `also_said` are the other wordings that it stands for. `paused_by` are the live
    memories that say otherwise for a time. `version` counts its events.

    `said_on`, `confirmed_on` and `ended_on` are days on the speaker's calendar, and `said_again_on`
    the last on which it was said, if that is a later one. One that is `pinned` is served by every
    recall while it is live. In a recall and in `why`, `before` and `after` were said around it.
    `notes` are the newest two later statements that hint at a change, oldest first.
    """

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
    said_on: date | None = None
    said_again_on: date | None = None
    confirmed_on: date | None = None
    ended_on: date | None = None
    frozen: bool = False
    pinned: bool = False
    before: tuple[Neighbour, ...] = ()
    after: tuple[Neighbour, ...] = ()
    erased: bool = False
    unchecked: bool = False
    closed_by: Evidence | None = None
    successor_id: str | None = None
    replaces: tuple[Claim, ...] = ()
    rivals: tuple[Claim, ...] = ()
    concerns: tuple[Concern, ...] = ()
    paused_by: tuple[Claim, ...] = ()
    notes: tuple[Note, ...] = ()
    namespace: str = "default"
    context: str | None = None
    on: date | None = None
    planned_for: datetime | None = None
    date_passed: bool = False
    stale_part: str | None = None
    survivor_ids: tuple[str, ...] = ()
    also_said: tuple[str, ...] = ()
    slot: str | None = None
    authority: float = 0.0
    organisation: str | None = None
    metadata: Metadata = field(factory=dict, hash=False)
    version: int = field(default=1, eq=False)
    report: Report | None = field(default=None, eq=False)


@frozen(kw_only=True)
class Skipped:
    """A message that may be new, but was not heard. `index` is its place in the call, from 0."""

    index: int
    reason: Skip


@frozen(kw_only=True)
class Heard:
    """What a chat's new turns came to: the `memories` stored, and a report for each turn.

    `forget` are the memories that the user's orders to forget may mean, and `forgotten` those of
    them that were forgotten. `questions` are for the user, where an order was not carried out.
    `retracted` are those that an edit took out of their message. `unread` are the passages of
    all the reports that were not judged, such as those in a language that the reader lacks.
    """

    memories: tuple[Memory, ...]
    reports: tuple[Report, ...]
    pending: int = 0
    forget: tuple[Memory, ...] = ()
    forgotten: tuple[Memory, ...] = ()
    questions: tuple[str, ...] = ()
    retracted: tuple[Memory, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    unread: tuple[str | None, ...] = ()
    error: str | None = None


@frozen(kw_only=True)
class Observation:
    """A stored observation, or a turn of a chat. With a `memory_id`, it is that memory's words."""

    id: str
    text: str
    source: str
    speaker: str | None
    at: datetime
    trusted: bool
    pending: bool
    retracted: bool
    erased: bool
    retracted_by: str | None = None
    memory_id: str | None = None
    authority: float = 0.0
    organisation: str | None = None
    metadata: Metadata = field(factory=dict, hash=False)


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
    """A record that holds a name. `record` is `memory`, `observation`, `turn` or `refusal`.

    `found_in` says where: `text`, `excerpt`, `speaker`, `source`, `document`, `by` and so on.
    """

    id: str
    namespace: str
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
class Workload:
    """The records that wait for a judge, since when, and the memories that wait for a person."""

    namespace: str
    pending: int
    pending_since: datetime | None
    reviews: int


@frozen(kw_only=True)
class Retraction:
    """The records taken back, the memories that now stand differently, and the pairs left open."""

    retracted: tuple[str, ...]
    changed: tuple[Memory, ...]
    pending: int = 0
    error: str | None = None


class RereadOutcome(StrEnum):
    """What came of a doubt when a reader went through the queue. Only the first two change it."""

    RETIRED = "retired"
    CLEARED = "cleared"
    UNSURE = "unsure"
    LEFT = "left"
    """It is no doubt for a reader to settle, so none was asked."""
    FAILED = "failed"


@frozen(kw_only=True)
class Rereading:
    """One doubt about a memory, the `evidence` that the `reader` was given, and what came of it."""

    memory_id: str
    text: str
    outcome: RereadOutcome
    reason: str
    reader: str
    evidence: Evidence | None = None


@frozen(kw_only=True)
class Erasure:
    """The records erased, and the others in the namespace that still hold one of their texts."""

    erased: tuple[str, ...]
    still_in: tuple[str, ...] = ()


@frozen(kw_only=True)
class Difference:
    """A memory that another policy treats differently. `None` is "unknown": a vote is missing.

    `notes` and `would_have_notes` count the notes that are shown under it.
    """

    memory_id: str
    text: str
    status: Status | None
    stance: Stance | None
    would_be: Status | None
    would_read: Stance | None
    notes: int = 0
    would_have_notes: int | None = 0
