"""Everything that can happen to a memory or an observation.

No event holds a text, a name, or anything that could confirm a guess at one. Those are kept beside
the log, so that erasing them rewrites no event.

Three words recur here:

- A *saying* is one time that a memory was stored. The same memory can be said many times.
- A *host* is another memory system, such as Mem0, whose *items* the store follows.
- A *topic* is the id of the memory at the root of a chain of successors. If "I moved to Oslo to
  join Acme" replaces both an address and a job, it has two topics. It is judged once for each, so
  that news of another job leaves the address alone. Any other memory has the single topic `None`.
"""

from datetime import date, datetime, timedelta
from enum import StrEnum

from attrs import evolve, frozen

from stilltrue.domain.opinions import Dissent, Opinion
from stilltrue.domain.rules.disposition import Disposition, Policy, Votes
from stilltrue.domain.rules.settlement import Rule, Voice
from stilltrue.domain.values import Epistemic, Moment, Span, Stance, Timing


@frozen(kw_only=True)
class Dated:
    """An event with a place in the order of things said."""

    moment: Moment

    @property
    def at(self) -> datetime:
        """When it was said, which may be long before it was recorded."""
        return self.moment.at


@frozen(kw_only=True)
class Said(Dated):
    """Something said. With `whole_day`, only its date is known, and `at` is that day's start.

    `offset` is the speaker's zone, in seconds east of UTC.
    """

    whole_day: bool = False
    offset: int = 0

    @property
    def day(self) -> date:
        """The day on the speaker's calendar."""
        return (self.at + timedelta(seconds=self.offset)).date()


@frozen(kw_only=True)
class Dating:
    """What the dates in one clause meant when it was said.

    `whole` is true if the text says nothing but this clause. `announces` is true if the clause
    tells of a lasting change that is still to come, as "I will move on 1 May" does.
    """

    span: Span
    timing: Timing
    whole: bool = True
    announces: bool = False


@frozen(kw_only=True)
class Saying(Said):
    """One time that a memory was said, which is event `number` of its record.

    A new memory can also be evidence against older ones, and `observation_id` is the observation
    that holds it as such. If a host holds the memory, `item` stands in for its key there.
    A `remark` was said in a chat, and states nothing lasting.
    """

    number: int = 1
    expires_at: datetime | None = None
    observation_id: str | None = None
    item: str | None = None
    dates: tuple[Dating, ...] = ()
    remark: bool = False


@frozen(kw_only=True)
class Remembered(Saying):
    """A memory was stored. `slot` stands in for its slot's name, which an event may not hold.

    A `derived` memory was made by the store: it was cut from an observation, or it is the part that
    stayed true of the memory `part_of`. It is served only while it is `Linked` to another memory,
    or if a person has backed it.
    """

    epistemic: Epistemic = Epistemic.WORLD
    stance: Stance | None = None
    derived: bool = False
    part_of: str | None = None
    authority: float = 0.0
    slot: str | None = None


@frozen(kw_only=True)
class Repeated(Saying):
    """Exactly the same memory was stored again."""


@frozen(kw_only=True)
class Unsaid:
    """One saying of the memory was retracted."""

    number: int


@frozen(kw_only=True)
class Absent:
    """A host no longer lists the memory as this item."""

    item: str
    since: datetime


@frozen(kw_only=True)
class Returned:
    """A host lists an item again that was `Absent`."""

    item: str


COPY = "copy"
"""The `item` that stands for a memory's copy: what was written back to a host that lacked it."""


@frozen(kw_only=True)
class WrittenBack:
    """The memory was copied to its host. If the host stops listing the copy, it was deleted."""


@frozen(kw_only=True)
class TakenOut:
    """The store is removing the memory's copy from the host, to write it again if it comes back."""


@frozen(kw_only=True)
class Withheld:
    """How a host last listed the item of an erased memory.

    The text is gone, so only another date or length can show that the item was edited later.
    `marking` is true if the store is about to mark the item as hidden. That write may change the
    item's date, and must not be taken for an edit.
    """

    item: str
    at: datetime | None
    length: int | None
    hidden: bool
    marking: bool = False


@frozen(kw_only=True)
class Linked(Dated):
    """This memory replaced its predecessor, or `disputes` it.

    If `planned`, the predecessor is not retired yet: this memory replaces it on a later day, or
    only pauses it.
    """

    predecessor_id: str
    observation_id: str
    topic: str
    disputes: bool = False
    planned: bool = False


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
        """The observation and topic. A memory has at most one finding and one effect for each."""
        return self.observation_id, self.topic


@frozen
class Survivor:
    """A clause that stays true when the rest of its memory is retired.

    `id` is the id that it gets as a memory of its own. `lead` is the earlier words that its grammar
    needs: "Ana", for the second clause of "Ana lives in Oslo and works at Acme".
    """

    id: str
    span: Span
    lead: Span | None = None


@frozen(kw_only=True)
class Judged(Evidenced):
    """A finding that bears on the memory, with all that `settle` needs to know of its evidence.

    `ports/reader.Finding` explains the fields that come from the reader, and `settlement.Case` the
    flags. `policy` is what any votes were held against.
    """

    opinion: Opinion
    found_by: str
    span: Span
    context: Span
    claim_id: str
    """The id of the memory that holds the evidence's claim, if that replaces or disputes this."""
    policy: Policy | None = None
    second_opinion: Opinion | None = None
    dissent: Dissent | None = None
    certain: bool = False
    by_slot: bool = False
    """The evidence is a newer value in the memory's slot, so it ends the memory on every topic."""
    stance: Stance = Stance.SETTLED
    voice: Voice = Voice.ENTITLED
    taken_back: bool = False
    due: datetime | None = None
    temporary: bool = False
    stale: tuple[Span, ...] = ()
    survivors: tuple[Survivor, ...] = ()
    trusted: bool = True
    vouched: bool = True
    authority: float = 0.0
    whole_day: bool = False
    offset: int = 0
    echo: bool = False
    quotes: bool = False
    """The evidence contains the memory word for word."""
    denies: bool = False
    unseen_by: tuple[Moment, ...] = ()
    """When a person kept or restored the memory while this evidence still waited to be read."""
    answers: bool = False
    """The evidence is from the reply to a question about the memory, by one who could settle it."""
    reread: bool = False
    """It takes the place of an earlier finding on the same evidence: see `Reread`."""
    heading: Span | None = None
    """The heading of the list that `span` is in, if those words can't be understood without it."""

    @property
    def disposition(self) -> Disposition:
        """How the evidence bears on the memory."""
        return self.opinion.disposition

    @property
    def votes(self) -> Votes | None:
        """The judge's votes, if a judge found this."""
        return self.opinion.votes

    @property
    def other_opinion(self) -> Opinion | None:
        """Any dissent, or else the second opinion."""
        return self.dissent.opinion if self.dissent else self.second_opinion

    @property
    def cross_check(self) -> Opinion | None:
        """What must agree before the memory is retired. Pooled votes hold their own."""
        return self.other_opinion or (self.opinion if self.opinion.pooled else None)

    @property
    def seconded(self) -> bool:
        """Whether the cross-check too finds the memory false, or none is needed."""
        return self.certain or bool(self.cross_check and self.cross_check.disposition.falsifies)

    def under(self, policy: Policy) -> "Judged":
        """The same finding, had its votes met another policy."""
        second, dissent = self.second_opinion, self.dissent
        return evolve(
            self,
            opinion=self.opinion.under(policy),
            second_opinion=second.under(policy) if second else None,
            dissent=Dissent(dissent.reason, dissent.opinion.under(policy)) if dissent else None,
        )


@frozen(kw_only=True)
class Rescheduled:
    """The plan that an observation announced has changed.

    `due` is its date now, or `None` if it was called off. It is `doubted` if it is in review or in
    a dispute.
    """

    observation_id: str
    due: datetime | None
    doubted: bool = False


@frozen(kw_only=True)
class Held:
    """An upgrade's rules would have let this observation retire the memory, so a person decides."""

    observation_id: str


@frozen(kw_only=True)
class Disregarded:
    """An observation that was judged against this memory was retracted."""

    observation_id: str


@frozen(kw_only=True)
class Effect(Evidenced):
    """What a finding did. `claim_id` is the successor, or the other side of a dispute.

    With `due`, the effect waits until then. `survivor_ids` are the clauses of a retired memory that
    stay true, and are served in its place.
    """

    rule: Rule
    claim_id: str | None = None
    due: datetime | None = None
    survivor_ids: tuple[str, ...] = ()


@frozen(kw_only=True)
class Confirmed(Effect):
    """Evidence left the memory true.

    It is `asserted` if the evidence states the memory as settled fact, and is not a quotation of
    it. Only that clears a doubt.
    """

    asserted: bool = True


@frozen(kw_only=True)
class Noted(Effect):
    """Evidence hints at a change. The memory stays plain, and is shown with those words."""


@frozen(kw_only=True)
class Disputed(Effect):
    """Evidence that isn't decisive says otherwise. Both claims stay live."""


@frozen(kw_only=True)
class SentToReview(Effect):
    """A person should look. With a `claim_id`, that memory is in dispute with this one too."""


@frozen(kw_only=True)
class Paused(Effect):
    """Decisive evidence says otherwise for a time. The memory is marked while that claim lives."""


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
    """A person's decision. It is recorded with the same moment on the `others` that it touches.

    To *back* a memory is to keep or restore it. That may contradict newer memories, so the memory
    is then stored as evidence to check against them, and `observation_id` is that evidence.
    """

    others: tuple[str, ...] = ()
    observation_id: str | None = None


@frozen(kw_only=True)
class Kept(Decision):
    """The memory is true, whatever was seen against it. With `both`, so are its rivals."""

    both: bool = False


@frozen(kw_only=True)
class Overruled(Decision):
    """A rival was kept, and this memory ends. It is `replaced` if that rival is the newer."""

    rival_id: str
    replaced: bool


@frozen(kw_only=True)
class Reconciled(Decision):
    """A rival was kept, and this memory is true as well."""

    rival_id: str


@frozen(kw_only=True)
class Challenged(Decision):
    """A memory was brought back beside what had ended it, so it and these are in dispute."""

    rival_ids: tuple[str, ...]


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
class Pinned(Decision):
    """The memory, or whatever replaces it, is served by every recall."""


@frozen(kw_only=True)
class Unpinned(Decision):
    """The memory no longer holds a pin, or hands one on."""


@frozen(kw_only=True)
class Forgotten(Decision):
    """The memory is no longer wanted, true or not."""


@frozen(kw_only=True)
class Dismissed(Decision):
    """The reviews that these observations caused are ended. That doesn't back the memory."""

    evidence_ids: tuple[str, ...]


@frozen(kw_only=True)
class Reread(Decision):
    """A reader went over the evidence behind a review, and its findings replace these.

    It is a decision only in that it can be undone. It backs nothing.
    """

    replaced: tuple[Judged, ...]


@frozen(kw_only=True)
class DecisionUndone(Decision):
    """The decision that was made at `decided` was taken back."""

    decided: Moment


@frozen(kw_only=True)
class Expired(Dated):
    """The memory's sentence is gone from its document."""


@frozen(kw_only=True)
class Flagged(Dated):
    """Something other than evidence would have ended the memory, so a person should look."""

    rule: Rule


@frozen(kw_only=True)
class Asked(Dated):
    """An assistant asked about the memory, and this turn came next, whether it answered or not.

    It `could_settle` if the question was about a doubt that the turn's speaker may end.
    """

    turn_id: str
    could_settle: bool


@frozen(kw_only=True)
class Queued:
    """The memory has yet to be checked against the stored observations dated `since` or later."""

    since: datetime


@frozen(kw_only=True)
class CaughtUp:
    """The memory, as it was at version `through`, was checked against stored observations."""

    through: int


@frozen(kw_only=True)
class Observed(Said):
    """Evidence was stored.

    `memory_id` is set when the evidence is a memory being remembered, and `stance` when that was
    filed as less settled than its words are. A statement of a turn has its `turn_id`, and is
    `continued` if the speaker went on after it. One that is not `asserted`, such as a question,
    is evidence against nothing.
    """

    trusted: bool = True
    exhaustive: bool = False
    memory_id: str | None = None
    stance: Stance | None = None
    dates: tuple[Dating, ...] = ()
    authority: float = 0.0
    slot: str | None = None
    turn_id: str | None = None
    continued: bool = False
    asserted: bool = True
    vouched: bool = True


@frozen(kw_only=True)
class Heard(Said):
    """A user's turn in a chat was stored.

    `conversation` stands in for the key of its conversation, and `order` is where the turn sorts in
    that. `opens` is true of the first turn of a conversation that has no key. `message_id` stands
    in for the message's id. `own_time` is the time that the message gave, and `call_time` the one
    given to `listen`. Once the text is erased, only these and `length` can show that a turn which
    is sent again was already heard. `previous` is the user's turn that it follows. The turn's
    context is from that one if it `quotes_previous`, and otherwise from the reply between them.

    It is not `vouched` for if it may not be what the user said just then: a program may have
    written it, or it may be an old turn that was sent again. Its facts are kept, but it retires
    nothing, revives nothing, and gives no standing instruction.
    """

    length: int
    conversation: str | None = None
    opens: bool = False
    order: tuple[int, ...] = ()
    previous: str | None = None
    quotes_previous: bool = False
    remark_seconds: float | None = 0
    """How long its remarks are to live: `None` is for ever, and with 0 none is kept."""
    message_id: str | None = None
    own_time: str | None = None
    call_time: str | None = None
    trusted: bool = True
    authority: float = 0.0
    vouched: bool = True
    may_forget: bool = False
    """Whether an order to forget in it is carried out, or only reported."""
    may_instruct: bool = True
    """False if it was said to someone else, so that what it asks is no standing instruction."""
    after_several_questions: bool = False
    """The assistant had asked more than one thing, so a "yes" or a "no" may be to any of them."""


@frozen(kw_only=True)
class Vouched:
    """A turn that still waited to be read was shown to be the user's own."""


@frozen
class Part:
    """A statement of a turn, and the observation that it is stored as."""

    span: Span
    observation_id: str


@frozen(kw_only=True)
class Sorted:
    """A turn was read. In the `forget` spans the user asks for something to be forgotten.

    The `unread` spans are too far into a turn, or in another language. The `own` spans are the
    speaker's own words, as against what the turn quotes. The reader found the `disowned` ones not
    to be.
    """

    parts: tuple[Part, ...]
    forget: tuple[Span, ...] = ()
    unread: tuple[Span, ...] = ()
    own: tuple[Span, ...] = ()
    disowned: tuple[Span, ...] = ()
    unsure: tuple[Span, ...] = ()
    """Those of the `forget` spans that the reader was not sure of."""
    to_obey: bool = False
    """Whether each `forget` span waits for an `Ordered`. Format 2 only reported them."""
    asked_about: tuple[str, ...] = ()
    """The memories that the question before the turn was about, and so may repeat."""


class Obedience(StrEnum):
    """What came of an order to forget. It is only `LISTED` if its turn may not forget."""

    FORGOTTEN = "forgotten"
    UNSURE = "unsure"
    NOT_FOUND = "not_found"
    PROTECTED = "protected"
    LISTED = "listed"


@frozen(kw_only=True)
class Ordered(Dated):
    """A turn's next order to forget was decided, with the memories that it forgot or may mean.

    Each that it forgot has a `Forgotten` with the same moment.
    """

    outcome: Obedience
    memory_ids: tuple[str, ...]


@frozen(kw_only=True)
class Retained:
    """A turn was kept when others of its age were erased. Only its speaker's own words stay.

    If only its remarks keep it, it is looked at again after they expire, which is at `until`.
    """

    until: datetime | None = None


@frozen
class Compared:
    """One topic of a memory was compared with the observation.

    If the observation `bears` on it, the finding is a `Judged` event of that memory. If not, this
    keeps any `votes`, and who it was `found_by` if that was not the store's reader.
    """

    memory_id: str
    topic: str | None = None
    bears: bool = True
    votes: Votes | None = None
    found_by: str | None = None

    @property
    def key(self) -> tuple[str, str | None]:
        """The memory and topic. An observation is compared with each only once."""
        return self.memory_id, self.topic


@frozen
class KeptVotes:
    """A judge's votes on one topic of a memory and the passage with this number, kept for later."""

    memory_id: str
    topic: str | None
    passage: int
    votes: Votes


@frozen(kw_only=True)
class Checked:
    """An observation was read against some memories; if `complete`, against all that it needs.

    `reach` is how many of the closest memories were offered for a passage, at most. `unread` is the
    passages that the reader couldn't read. If the budget ran out, `left` is the number of pairs
    still to read, and `kept_votes` saves the next attempt from asking the judge the same again.
    """

    pairs: tuple[Compared, ...] = ()
    complete: bool = True
    screened_out: int = 0
    reach: int = 0
    unread: tuple[Span, ...] = ()
    kept_votes: tuple[KeptVotes, ...] = ()
    left: int = 0


@frozen(kw_only=True)
class Retracted:
    """The observation counts as never made."""


@frozen(kw_only=True)
class Redacted:
    """This span of the record's text was blanked, because a memory cut from it was erased."""

    span: Span


@frozen(kw_only=True)
class ContextErased:
    """Words or a name that this record had copied from another were erased along with the other."""


@frozen(kw_only=True)
class Refused(Dated):
    """A statement was not admitted as a memory."""

    rejection: str


@frozen(kw_only=True)
class Erased:
    """The record's texts and names were destroyed.

    It is `gone` if nobody asked for that: its host had dropped it, or it is a turn that expired.
    Otherwise a host may still list the text, which must not be stored again. `length` is kept so
    that an item of another length can be recognised as an edit, and let in.
    """

    gone: bool = False
    length: int | None = None


@frozen(kw_only=True)
class Requested:
    """A request with an idempotency key was done, and answered with these records."""

    route: str
    ids: tuple[str, ...]


@frozen(kw_only=True)
class Mirrored:
    """This namespace holds a host's memories for a parent namespace, and is erased along with it.

    An event may hold no name, so `parent` is a length: the parent's name is that many characters
    from the start of this namespace's name.
    """

    parent: int


Outcome = Confirmed | Noted | Disputed | SentToReview | Paused | Superseded | Refuted
Choice = (
    Kept
    | Overruled
    | Reconciled
    | Challenged
    | Retired
    | Restored
    | Frozen
    | Unfrozen
    | Pinned
    | Unpinned
    | Forgotten
    | Dismissed
    | Reread
)
MemoryEvent = (
    Remembered
    | Repeated
    | Unsaid
    | Absent
    | Returned
    | WrittenBack
    | TakenOut
    | Withheld
    | Linked
    | Unlinked
    | Judged
    | Held
    | Rescheduled
    | Disregarded
    | Outcome
    | Undone
    | Choice
    | DecisionUndone
    | Expired
    | Flagged
    | Asked
    | Queued
    | CaughtUp
    | Erased
)
Note = Requested | Mirrored
Opening = Remembered | Observed | Heard | Refused | Note
TurnEvent = Vouched | Sorted | Ordered | Retained
Event = MemoryEvent | TurnEvent | Checked | Retracted | Redacted | ContextErased | Opening
