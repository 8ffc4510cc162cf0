"""What a reader makes of one memory and one piece of evidence, with or without a judge's votes."""

from enum import StrEnum

from attrs import field, frozen

from stilltrue.domain.rules.disposition import Disposition, Policy, Votes, dispose


@frozen
class Opinion:
    """How the evidence bears on the memory, and the `votes` that say so, if a judge gave any.

    A confirmation `asserts` the memory if it says that it is so, and is not merely compatible with
    it. Evidence is `doubted` if it is unsure or second-hand, whatever its words.
    """

    disposition: Disposition = field(converter=Disposition)
    votes: Votes | None = field(default=None, kw_only=True)
    asserts: bool = field(default=True, kw_only=True)
    doubted: bool = field(default=False, kw_only=True)
    readable: bool = field(default=True, kw_only=True)

    @classmethod
    def of(cls, votes: Votes, policy: Policy) -> "Opinion":
        """What these votes mean under a policy."""
        return cls(
            dispose(votes, policy),
            votes=votes,
            asserts=bool(policy.asserted(votes)),
            doubted=bool(policy.doubted(votes)),
            readable=bool(votes.readable),
        )

    def under(self, policy: Policy) -> "Opinion":
        """The opinion that its votes give under another policy. With no votes, it is unchanged."""
        return Opinion.of(self.votes, policy) if self.votes else self

    @property
    def pooled(self) -> bool:
        """Whether two models voted together."""
        return self.votes is not None and self.votes.pooled

    @property
    def affirms(self) -> bool:
        """Whether the evidence says that the memory is so."""
        return self.disposition is Disposition.CONFIRMED and self.asserts


class DissentReason(StrEnum):
    """What else in the evidence speaks against retiring a memory."""

    TAKEN_BACK = "taken_back"
    """The rest of the turn takes the statement back, as in "I quit. Just kidding."

    Yet the whole turn still reads as against the memory, so the two readings disagree.
    """
    BESIDE_A_QUESTION = "beside_a_question"
    """One sentence alone reads as a change, but its whole passage only asks, supposes or orders.

    An example is "Suppose this. I moved to Oslo."
    """
    CLAUSE_HOLDS = "clause_holds"
    """The memory has several clauses, and they are not all plainly false, yet it can't be split.

    No clause is false when read alone, or one is unsure, or a true one makes no sense by itself. To
    retire the whole memory might then lose something true.
    """
    ONLY_PROPOSED = "only_proposed"
    """A heading or lead-in shows that the change is only a proposal or an order.

    An example is the list item "Deploys go out on Fridays", under "We could change these:".
    """
    ONLY_TOGETHER = "only_together"
    """Several sentences read as a change, but none of them alone bears on the memory.

    The local models read sentences that contradict each other as a change to whatever they meet.
    """
    REASSERTED = "reasserted"
    """A later passage of the same text, after the change, says that the memory is true."""


@frozen
class Dissent:
    """A reason against a retirement, and the opinion that shows it."""

    reason: DissentReason
    opinion: Opinion
