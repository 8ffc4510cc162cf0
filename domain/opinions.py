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
        """What it would have been under another policy. One with no votes stays as it is."""
        return Opinion.of(self.votes, policy) if self.votes else self

    @property
    def affirms(self) -> bool:
        """Whether the evidence says that the memory is so."""
        return self.disposition is Disposition.CONFIRMED and self.asserts


class DissentReason(StrEnum):
    """What else in the evidence speaks against retiring a memory."""

    TAKEN_BACK = "taken_back"
    """The rest of the turn takes the statement back."""
    BESIDE_A_QUESTION = "beside_a_question"
    """With the sentences beside it, the change reads as a question or an order."""
    CLAUSE_HOLDS = "clause_holds"
    """A clause of the memory is not stale, and can't be served by itself."""
    ONLY_PROPOSED = "only_proposed"
    """What introduces the change shows it to be a proposal or an order."""
    REASSERTED = "reasserted"
    """A later passage asserts the memory again."""


@frozen
class Dissent:
    """A reason against a retirement, and the opinion that shows it."""

    reason: DissentReason
    opinion: Opinion
