"""Everything that can happen to a memory or an observation.

No event holds a text. Texts are kept beside the log, so that erasing one rewrites no event.

A *topic* is the id of the memory at the root of a chain of successors. A successor is judged once
for each of its topics; any other memory has the single topic `None`.
"""

from datetime import datetime

from attrs import frozen

from stilltrue.domain.rules.disposition import Policy, Votes
from stilltrue.domain.rules.settlement import Rule, Voice
from stilltrue.domain.values import Epistemic, Moment, Span, Stance


@frozen(kw_only=True)
class Dated:
    """An event with a place in the order of things said."""

    moment: Moment

    @property
    def at(self) -> datetime:
        """When it was said, which may be long before it was recorded."""
        return self.moment.at


@frozen(kw_only=True)
class Statement(Dated):
    """One saying of a memory. `observation_id` is the same saying, as evidence."""

    source: str
    expires_at: datetime | None = None
    observation_id: str | None = None


@frozen(kw_only=True)
class Remembered(Statement):
    """A memory was stored. A `derived` one was cut from an observation, and needs a link."""

    kind: str
    speaker: str | None = None
    epistemic: Epistemic = Epistemic.WORLD
    stance: Stance | None = None
    document: str | None = None
    derived: bool = False


@frozen(kw_only=True)
class Repeated(Statement):
    """Exactly the same memory was stored again."""


@frozen(kw_only=True)
class Unsaid(Dated):
    """The saying of the memory at this moment was retracted."""


@frozen(kw_only=True)
class Linked(Dated):
    """This memory replaced another one, or disputes it."""

    predecessor_id: str
    observation_id: str
    topic: str
    disputes: bool = False


@frozen(kw_only=True)
class Unlinked:
    """A link no longer follows from the evidence."""

    link: Linked


@frozen(kw_only=True)
class Evidenced(Dated):
    """An event about one observation and one topic of a memory."""

    observation_id: str
    topic: str | None = None

    @property
    def key(self) -> tuple[str, str | None]:
        """What a memory has at most one judgment and one effect for."""
        return self.observation_id, self.topic


@frozen(kw_only=True)
class Judged(Evidenced):
    """A judge voted, and the pair bears.

    `span` is the deciding sentence within the observation, `context` is that with its qualifiers,
    and `stance` is read from `context`. `claim_id` is the memory that holds the new claim, should
    one be needed. `quotes` means that the evidence contains the memory word for word.
    """

    votes: Votes
    judge: str
    policy: Policy
    span: Span
    context: Span
    claim_id: str
    second_opinion: Votes | None = None
    stance: Stance = Stance.SETTLED
    trusted: bool = True
    voice: Voice = Voice.ENTITLED
    echo: bool = False
    quotes: bool = False
    denies: bool = False


@frozen(kw_only=True)
class Disregarded:
    """An observation that was judged against this memory was retracted."""

    observation_id: str


@frozen(kw_only=True)
class Effect(Evidenced):
    """What a judgment did. `claim_id` is the successor, or the other side of a dispute."""

    rule: Rule
    claim_id: str | None = None


@frozen(kw_only=True)
class Confirmed(Effect):
    """Evidence left the memory true. It is `asserted` if it was settled, and said so afresh."""

    asserted: bool = True


@frozen(kw_only=True)
class Disputed(Effect):
    """Evidence that isn't decisive says otherwise. Both claims stay live."""


@frozen(kw_only=True)
class SentToReview(Effect):
    """A person should look."""


@frozen(kw_only=True)
class Superseded(Effect):
    """Decisive evidence gave a new value."""


@frozen(kw_only=True)
class Refuted(Effect):
    """Decisive evidence made the memory false, and gave no new value."""


@frozen(kw_only=True)
class Undone(Evidenced):
    """An effect no longer follows, after a late arrival, a retraction or a decision."""


@frozen(kw_only=True)
class Decision(Dated):
    """A person's decision. Their reason is kept with the texts."""

    by: str


@frozen(kw_only=True)
class Kept(Decision):
    """The memory is true, whatever was said against it so far."""


@frozen(kw_only=True)
class Retired(Decision):
    """The memory is false."""


@frozen(kw_only=True)
class Restored(Decision):
    """The memory should not have been retired."""


@frozen(kw_only=True)
class Frozen(Decision):
    """No judge may retire the memory."""


@frozen(kw_only=True)
class Unfrozen(Decision):
    """A judge may retire the memory again."""


@frozen(kw_only=True)
class Forgotten(Decision):
    """The memory is no longer wanted, true or not."""


@frozen(kw_only=True)
class DecisionUndone(Decision):
    """The latest decision was taken back."""


@frozen(kw_only=True)
class Expired(Dated):
    """The memory's sentence is gone from its document."""


@frozen(kw_only=True)
class Unsourced(Dated):
    """A frozen memory's sentence is gone from its document, so a person should look."""


@frozen(kw_only=True)
class Queued:
    """The memory is pending against the stored observations dated `since` or later."""

    since: datetime


@frozen(kw_only=True)
class CaughtUp:
    """The memory, as it was at version `through`, was checked against stored observations."""

    through: int


@frozen(kw_only=True)
class Observed(Dated):
    """Evidence was stored.

    `memory_id` is set when the evidence is a memory being remembered, and `stance` when that was
    filed as less settled than its words are.
    """

    source: str
    speaker: str | None = None
    trusted: bool = True
    exhaustive: bool = False
    memory_id: str | None = None
    stance: Stance | None = None


@frozen
class Asked:
    """A pair that a judge saw. It has `votes` if it is unrelated, and a `Judged` event if not."""

    memory_id: str
    topic: str | None = None
    votes: Votes | None = None


@frozen(kw_only=True)
class Checked:
    """An observation was judged against some memories; if `complete`, against all that it needs."""

    pairs: tuple[Asked, ...]
    complete: bool = True
    screened_out: int = 0
    position: int = 0


@frozen(kw_only=True)
class Retracted:
    """The observation counts as never made."""

    by: str


@frozen(kw_only=True)
class Refused(Dated):
    """A statement was not admitted as a memory."""

    source: str
    rejection: str


@frozen(kw_only=True)
class Erased:
    """The record's texts were destroyed."""


Outcome = Confirmed | Disputed | SentToReview | Superseded | Refuted
Choice = Kept | Retired | Restored | Frozen | Unfrozen | Forgotten
MemoryEvent = (
    Remembered
    | Repeated
    | Unsaid
    | Linked
    | Unlinked
    | Judged
    | Disregarded
    | Outcome
    | Undone
    | Choice
    | DecisionUndone
    | Expired
    | Unsourced
    | Queued
    | CaughtUp
    | Erased
)
ObservationEvent = Observed | Checked | Retracted | Erased
Event = MemoryEvent | ObservationEvent | Refused
