"""How evidence bears on a memory, and how a judge's votes come to mean that."""

from enum import StrEnum
from numbers import Real
from typing import Any

from attrs import Attribute, field, frozen
from attrs.validators import optional

from stilltrue.domain.errors import InvalidInput


def _probability(_: object, attribute: "Attribute[Any]", value: object) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InvalidInput(f"{attribute.name} must be a number from 0 to 1, not {value!r}")


@frozen(kw_only=True)
class Votes:
    """What a judge thinks of one memory, given one piece of evidence.

    `replaces` and `partial` are stage two: a judge may leave them out unless
    `Policy.needs_stage_two`. `asserts` tells "it is so" from "nothing here is against it"; left
    out, a confirmation is taken to assert the memory. A judge that can't read the texts (another
    language, say) sets `readable=False`, and such votes never retire or confirm a memory.

    `doubt` is the chance that the evidence is unsure or second-hand. It can hold a retirement back,
    but never causes one. `model` says which model voted, where a judge is made of several. Votes
    are `provisional` if they come from a quick model that only clears harmless pairs, and hands any
    other pair to a slower one. They are `pooled` if they are two models' votes taken together, and
    so hold their own second opinion.
    """

    bears: float = field(validator=_probability)
    still_true: float = field(validator=_probability)
    directive: float = field(default=0.0, validator=_probability)
    hypothetical: float = field(default=0.0, validator=_probability)
    replaces: float | None = field(default=None, validator=optional(_probability))
    partial: float | None = field(default=None, validator=optional(_probability))
    asserts: float | None = field(default=None, validator=optional(_probability))
    doubt: float | None = field(default=None, validator=optional(_probability))
    readable: bool = True
    model: str | None = None
    provisional: bool = False
    pooled: bool = False


@frozen(kw_only=True)
class Policy:
    """The thresholds that turn votes into a disposition. Each judge brings its own defaults.

    Evidence that would leave a memory alone is a `possible` change if its `still_true` is under
    `possible_below`. With 0, none is.
    """

    bears_min: float = field(default=0.6, validator=_probability)
    directive_min: float = field(default=0.7, validator=_probability)
    hypothetical_min: float = field(default=0.7, validator=_probability)
    confirm_min: float = field(default=0.6, validator=_probability)
    contradict_max: float = field(default=0.4, validator=_probability)
    margin: float = field(default=0.05, validator=_probability)
    partial_min: float = field(default=0.85, validator=_probability)
    replace_min: float = field(default=0.6, validator=_probability)
    assert_min: float = field(default=0.5, validator=_probability)
    doubt_min: float = field(default=0.5, validator=_probability)
    possible_below: float = field(default=0.0, validator=_probability)

    def __attrs_post_init__(self) -> None:
        if not 0 <= self.contradicts_to < self.confirms_from <= 1:
            raise InvalidInput(
                "a policy needs 0 <= contradict_max - margin < confirm_min + margin <= 1, "
                f"but these are {self.contradicts_to} and {self.confirms_from}"
            )

    @property
    def confirms_from(self) -> float:
        """The lowest `still_true` that confirms. Rounded, so that 0.6 + 0.05 is 0.65."""
        return round(self.confirm_min + self.margin, 9)

    @property
    def contradicts_to(self) -> float:
        """The highest `still_true` that counts as a change."""
        return round(self.contradict_max - self.margin, 9)

    def asserted(self, votes: Votes) -> bool:
        """Whether confirming evidence says that the memory is so."""
        return votes.asserts is None or votes.asserts >= self.assert_min

    def doubted(self, votes: Votes) -> bool:
        """Whether the judge finds the evidence unsure or second-hand."""
        return votes.doubt is not None and votes.doubt >= self.doubt_min

    def needs_stage_two(self, votes: Votes) -> bool:
        """Whether these votes show a change, so that `replaces` and `partial` are needed too."""
        return dispose(votes, self) in _CHANGES


class Disposition(StrEnum):
    """How a piece of evidence bears on a memory."""

    UNRELATED = "unrelated"
    DIRECTIVE = "directive"
    HYPOTHETICAL = "hypothetical"
    CONFIRMED = "confirmed"
    PARTIAL = "partial"
    SUPERSEDED = "superseded"
    CONTRADICTED = "contradicted"
    UNCERTAIN = "uncertain"
    POSSIBLE = "possible"

    @property
    def weight(self) -> int:
        """Of several dispositions on one memory, the one with the highest weight counts."""
        return _BY_WEIGHT.index(self)

    @property
    def reports_nothing(self) -> bool:
        """Whether the evidence only asks, plans or gives an order."""
        return self in (Disposition.DIRECTIVE, Disposition.HYPOTHETICAL)

    @property
    def falsifies(self) -> bool:
        """Whether the memory is false if the evidence is right."""
        return self in (Disposition.SUPERSEDED, Disposition.CONTRADICTED)

    @property
    def stale(self) -> bool:
        """Whether the memory is false, in whole or in part, if the evidence is right."""
        return self in _CHANGES

    @property
    def against(self) -> bool:
        """Whether the memory is likely enough to be false, in whole or in part, to be marked."""
        return self is Disposition.UNCERTAIN or self in _CHANGES


_CHANGES = (Disposition.PARTIAL, Disposition.SUPERSEDED, Disposition.CONTRADICTED)
_BY_WEIGHT = (
    Disposition.UNRELATED,
    Disposition.DIRECTIVE,
    Disposition.HYPOTHETICAL,
    Disposition.CONFIRMED,
    Disposition.POSSIBLE,
    Disposition.UNCERTAIN,
    Disposition.PARTIAL,
    Disposition.CONTRADICTED,
    Disposition.SUPERSEDED,
)


def dispose(votes: Votes, policy: Policy) -> Disposition:
    """Read votes against a policy."""
    outright = _outright(votes, policy)
    affirms = outright is Disposition.CONFIRMED and policy.asserted(votes)
    hints = votes.readable and votes.still_true < policy.possible_below
    return Disposition.POSSIBLE if hints and not (outright.against or affirms) else outright


def _outright(votes: Votes, policy: Policy) -> Disposition:
    """What the votes mean, apart from any possible change. The first rule that matches wins."""
    if votes.bears < policy.bears_min:
        return Disposition.UNRELATED
    if votes.directive >= policy.directive_min:
        return Disposition.DIRECTIVE
    if votes.hypothetical >= policy.hypothetical_min:
        return Disposition.HYPOTHETICAL
    if not votes.readable:
        return Disposition.UNCERTAIN
    if votes.still_true >= policy.confirms_from:
        return Disposition.CONFIRMED
    if votes.still_true > policy.contradicts_to:
        return Disposition.UNCERTAIN
    if votes.partial is not None and votes.partial >= policy.partial_min:
        return Disposition.PARTIAL
    if votes.replaces is not None and votes.replaces >= policy.replace_min:
        return Disposition.SUPERSEDED
    return Disposition.CONTRADICTED
