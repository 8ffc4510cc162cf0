"""What one finding does to a memory. The first row of `TABLE` that applies decides, for good."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from attrs import evolve, frozen

from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.values import Stance


class Action(StrEnum):
    """What is done to the memory."""

    NONE = "none"
    CONFIRM = "confirm"
    NOTE = "note"
    REVIEW = "review"
    DISPUTE = "dispute"
    PAUSE = "pause"
    SUPERSEDE = "supersede"
    REFUTE = "refute"

    @property
    def changes(self) -> bool:
        """Whether the memory is marked or retired. A confirmation or a note leaves it plain."""
        return self not in (Action.NONE, Action.CONFIRM, Action.NOTE)

    @property
    def retires(self) -> bool:
        """Whether the memory stops being served."""
        return self in (Action.SUPERSEDE, Action.REFUTE)


class Rule(StrEnum):
    """The rule that chose an action."""

    UNRELATED = "unrelated"
    NOT_A_REPORT = "not_a_report"
    ANOTHER_SPEAKER = "another_speaker"
    UNTRUSTED = "untrusted"
    UNVOUCHED = "unvouched"
    ECHO = "echo"
    CONTESTED = "contested"
    CONFIRMED = "confirmed"
    PARTIAL = "partial"
    UNCERTAIN = "uncertain"
    UNREADABLE = "unreadable"
    NOT_DECISIVE = "not_decisive"
    FROZEN = "frozen"
    SECOND_OPINION = "second_opinion"
    UNCLEAR_SPEAKER = "unclear_speaker"
    SIMULTANEOUS = "simultaneous"
    DECISIVE = "decisive"
    ONE_OF_SEVERAL = "one_of_several"
    BACKED = "backed"
    UPHELD = "upheld"
    NOT_LIVE = "not_live"
    DOCUMENT = "document"
    DOUBTED = "doubted"
    UNSEEN = "unseen"
    BOTH_TRUE = "both_true"
    UNDECIDED = "undecided"
    LAPSED = "lapsed"
    RETRACTED = "retracted"
    UPGRADE = "upgrade"
    AUTHORITY = "authority"
    SLOT = "slot"
    PLAN = "plan"
    TEMPORARY = "temporary"
    TAKEN_BACK = "taken_back"
    POSSIBLE = "possible"
    ANSWERED = "answered"

    @property
    def doubt(self) -> bool:
        """Whether a review for this reason is cleared by evidence that asserts the memory."""
        return self not in _FOR_A_PERSON


_FOR_A_PERSON = (
    Rule.PARTIAL,
    Rule.ONE_OF_SEVERAL,
    Rule.FROZEN,
    Rule.UNDECIDED,
    Rule.DOCUMENT,
    Rule.LAPSED,
    Rule.RETRACTED,
)
"""The reasons for a review that evidence can't clear by saying that the memory is true."""


class Voice(StrEnum):
    """Whether the evidence's speaker can speak for the memory."""

    ENTITLED = "entitled"
    UNCLEAR = "unclear"
    ANOTHER = "another"


@frozen(kw_only=True)
class Case:
    """Everything that `settle` looks at. With the defaults, nothing stands in a finding's way."""

    # What the reader found.
    disposition: Disposition
    second_opinion: Disposition | None = None
    certain: bool = False
    """The finding is from a source that knows, such as a file tree, and needs no second opinion."""
    by_slot: bool = False
    """The evidence is a newer value in the memory's slot: one field of a system of record."""
    readable: bool = True
    doubted: bool = False
    """The words read as settled, but the reader finds them unsure or second-hand."""
    taken_back: bool = False
    """The rest of the evidence's turn takes it back."""
    announced: bool = False
    """The change is due on a later day."""
    temporary: bool = False
    """The evidence names its own end, as "in Oslo until Friday" does, and the memory names none."""
    in_part: bool = False
    """Some clauses of the memory stay true."""

    # The evidence.
    stance: Stance = Stance.SETTLED
    trusted: bool = True
    vouched: bool = True
    """Nothing suggests that a program wrote the evidence, or that it is an old turn sent again."""
    voice: Voice = Voice.ENTITLED
    echo: bool = False
    """The evidence only repeats the memory's own text."""
    denies: bool = False
    """The evidence was stored with the stance `disputed` or `refuted`."""
    simultaneous: bool = False
    """Nothing says whether the evidence or the memory came first."""
    answers: bool = False
    """The evidence is the reply to a question about the memory, by one who could settle it."""

    # The memory, when the evidence was said.
    live: bool = True
    frozen: bool = False
    outranked: bool = False
    """The evidence is outranked: the memory has a higher authority."""
    derived: bool = False
    """The store made the memory itself, out of some evidence or a clause of another memory."""
    other_topics: bool = False
    """The memory replaced several others, and the evidence ends only some of what it says.

    A new job doesn't end the address in "I moved to Oslo to join Acme", which retiring would lose.
    """
    held: bool = False
    """An older release left the memory live on this evidence, and an upgrade retires nothing."""

    # What people have decided.
    both_true: bool = False
    """The memory and the evidence's claim were found to be true together."""
    unseen: bool = False
    """A person kept or restored the memory while the evidence still waited to be read."""
    backed: bool = False
    """The memory was kept or restored after the evidence."""
    agreed: bool = False
    """A person retired the memory after this evidence, which has a new value or a true clause."""


@frozen
class Settlement:
    """An action, and the rule that chose it."""

    action: Action
    rule: Rule


class Row(NamedTuple):
    """A row of the table."""

    action: Action
    rule: Rule
    applies: Callable[[Case], bool]


def _confirms(case: Case) -> bool:
    return case.disposition is Disposition.CONFIRMED


def _possible(case: Case) -> bool:
    return case.disposition is Disposition.POSSIBLE


def _against(case: Case) -> bool:
    return case.disposition.against


def _replaces(case: Case) -> bool:
    return case.disposition is Disposition.SUPERSEDED


def _hedged(case: Case) -> bool:
    return not case.stance.decisive


def _seconded(case: Case) -> bool:
    return case.certain or (case.second_opinion is not None and case.second_opinion.falsifies)


def _upheld(case: Case) -> bool:
    """Whether a person agreed with a change that, without them, would wait in review."""
    if not (case.agreed and case.disposition.falsifies):
        return False
    return settle(evolve(case, agreed=False)).action is Action.REVIEW


TABLE = (
    # The evidence has no say.
    Row(Action.NONE, Rule.NOT_LIVE, lambda c: not c.live),
    Row(Action.NONE, Rule.UNRELATED, lambda c: c.disposition is Disposition.UNRELATED),
    Row(Action.NONE, Rule.NOT_A_REPORT, lambda c: c.disposition.reports_nothing),
    # "I quit. Just kidding." changes no other memory. If "I quit" was stored, that goes to review.
    Row(Action.REVIEW, Rule.TAKEN_BACK, lambda c: c.taken_back and c.echo and _against(c)),
    Row(Action.NONE, Rule.TAKEN_BACK, lambda c: c.taken_back),
    Row(Action.NONE, Rule.BOTH_TRUE, lambda c: c.both_true and (_against(c) or _possible(c))),
    Row(Action.NONE, Rule.ANOTHER_SPEAKER, lambda c: c.voice is Voice.ANOTHER),
    Row(Action.NONE, Rule.ECHO, lambda c: c.echo and (_possible(c) or not c.denies)),
    # An untrusted source can only raise a doubt.
    Row(Action.NONE, Rule.UNTRUSTED, lambda c: not c.trusted and not _against(c)),
    Row(Action.REVIEW, Rule.UNTRUSTED, lambda c: not c.trusted),
    # The memory stays plain, with these words under it. That is safe whoever vouches for them.
    Row(Action.NOTE, Rule.POSSIBLE, _possible),
    # A row below would ask for a review, but a person has already agreed with the evidence.
    Row(Action.REVIEW, Rule.ONE_OF_SEVERAL, lambda c: _upheld(c) and c.other_topics),
    Row(Action.SUPERSEDE, Rule.UPHELD, lambda c: _upheld(c) and _replaces(c)),
    Row(Action.REFUTE, Rule.UPHELD, _upheld),
    # A turn that nobody vouches for can only raise a doubt.
    Row(Action.NONE, Rule.UNVOUCHED, lambda c: not c.vouched and _confirms(c)),
    Row(Action.REVIEW, Rule.UNVOUCHED, lambda c: not c.vouched),
    # The evidence doesn't say that the memory is false.
    Row(Action.REVIEW, Rule.CONTESTED, lambda c: _confirms(c) and c.denies),
    Row(Action.CONFIRM, Rule.ANSWERED, lambda c: _confirms(c) and c.answers and not _hedged(c)),
    Row(Action.CONFIRM, Rule.CONFIRMED, _confirms),
    Row(Action.REVIEW, Rule.PARTIAL, lambda c: c.disposition is Disposition.PARTIAL),
    Row(Action.REVIEW, Rule.UNCERTAIN, lambda c: not c.disposition.falsifies and c.readable),
    Row(Action.REVIEW, Rule.UNREADABLE, lambda c: not c.disposition.falsifies),
    # It says so, but is hedged or second-hand.
    Row(Action.NONE, Rule.NOT_A_REPORT, lambda c: _hedged(c) and c.announced),
    Row(Action.REVIEW, Rule.UNSEEN, lambda c: _hedged(c) and c.unseen),
    # A claim that was cut from evidence lives as long as it disputes something. If two of one
    # moment could dispute each other, both would outlive the evidence, so this is only a review.
    Row(Action.REVIEW, Rule.SIMULTANEOUS, lambda c: _hedged(c) and c.simultaneous and c.derived),
    Row(Action.NONE, Rule.BACKED, lambda c: _hedged(c) and c.backed),
    Row(Action.DISPUTE, Rule.NOT_DECISIVE, _hedged),
    # It plainly says so, but something stands in the way.
    Row(Action.REVIEW, Rule.FROZEN, lambda c: c.frozen),
    Row(Action.REVIEW, Rule.AUTHORITY, lambda c: c.outranked),
    Row(Action.REVIEW, Rule.SECOND_OPINION, lambda c: not _seconded(c)),
    Row(Action.REVIEW, Rule.UNCLEAR_SPEAKER, lambda c: c.voice is Voice.UNCLEAR),
    Row(Action.REVIEW, Rule.SIMULTANEOUS, lambda c: c.simultaneous),
    Row(Action.REVIEW, Rule.DOUBTED, lambda c: c.doubted),
    Row(Action.PAUSE, Rule.TEMPORARY, lambda c: c.temporary),
    Row(Action.REVIEW, Rule.UNSEEN, lambda c: c.unseen),
    Row(Action.REVIEW, Rule.UPGRADE, lambda c: c.held),
    Row(Action.NONE, Rule.BACKED, lambda c: c.backed),
    Row(Action.REVIEW, Rule.ONE_OF_SEVERAL, lambda c: c.other_topics),
    # A plan for only a part is recorded like any plan, but on its day it goes to review.
    Row(Action.SUPERSEDE, Rule.PARTIAL, lambda c: c.announced and c.in_part and _replaces(c)),
    Row(Action.REFUTE, Rule.PARTIAL, lambda c: c.announced and c.in_part),
    # The memory is retired: at once, or on the day that was announced.
    Row(Action.SUPERSEDE, Rule.SLOT, lambda c: c.by_slot),
    Row(Action.SUPERSEDE, Rule.DECISIVE, _replaces),
    Row(Action.REFUTE, Rule.DECISIVE, lambda c: True),
)


def settle(case: Case) -> Settlement:
    """Decide what happens to a memory."""
    row = next(row for row in TABLE if row.applies(case))
    return Settlement(row.action, row.rule)
