"""The ports to the two models that the local reader is made from: a judge and a sorter."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from attrs import field, frozen

from stilltrue.domain.rules.disposition import Policy, Votes
from stilltrue.domain.values import Span


@frozen(kw_only=True)
class Pair:
    """One memory and one later passage of evidence, as a judge sees them.

    `updates` is set when the memory is a successor. It is the text that the memory replaced, no
    longer believed, without which "Make that 18:00" would mean nothing. `due` asks for the votes as
    they will be once the future date that the evidence names has come. `rank` is the
    memory's place among those closest to the evidence, so a judge can take care over the first.
    """

    memory: str
    evidence: str
    updates: str | None = None
    memory_kind: str = "fact"
    memory_source: str = "user"
    memory_speaker: str | None = None
    evidence_source: str = "user"
    evidence_speaker: str | None = None
    due: bool = False
    rank: int = field(default=1, eq=False)


@frozen(kw_only=True)
class Ask:
    """The options for one call of `Judge.vote`.

    With `second_opinion`, a judge that would only repeat itself must read the pair another way. It
    may leave out the votes `replaces` and `partial` where `policy.needs_stage_two` is false.
    """

    policy: Policy
    second_opinion: bool = False


class Judge(Protocol):
    """A model that votes. It decides nothing. Threads may share one.

    It may have a method `reads(text)`. A passage that this is false of is reported as unread.
    """

    @property
    def name(self) -> str:
        """The judge and its version, recorded with each vote."""

    @property
    def policy(self) -> Policy:
        """The thresholds that this judge was calibrated for."""

    def vote(self, pairs: Sequence[Pair], ask: Ask) -> Sequence[Votes]:
        """Return one `Votes` for each pair, in order, or raise: a failure is never a "no"."""


class Sorter(Protocol):
    """A model that votes on what each span of a user's turn is. It decides nothing."""

    def sort(self, spans: Sequence[tuple[str, str]]) -> Sequence[Mapping[str, float]]:
        """For each pair of what came before and a span, return probabilities by name.

        `lasting`, `instruction`, `forget`, `passing` and `nothing` add up to 1. `dependent` is
        that the span can't be understood alone.
        """


class Exchange(NamedTuple):
    """What came before a turn: the user's `earlier` turn, and the end of the `reply` to that."""

    earlier: str = ""
    reply: str = ""


class WordVote(NamedTuple):
    """Probabilities by name, for the statement that one word of a turn is part of."""

    span: Span
    votes: Mapping[str, float]


class TurnSorter(Protocol):
    """A sorter that reads a whole turn at once, and so can tell what isn't said in earnest.

    It may have a method `reads(text)`. What that is false of is kept, whatever the votes on it.
    """

    def sort_words(self, before: Exchange, turn: str) -> Sequence[WordVote]:
        """Return the votes on each word of the turn, in order.

        The five kinds of a `Sorter` add up to 1 with `pretended`, `pasted` and `taken_back`. So do
        `settled`, `hedged` and `reported`. `dependent` is as for a `Sorter`, `asked` is that the
        statement sits inside a question, and `starts` is that it begins with this word.
        """
