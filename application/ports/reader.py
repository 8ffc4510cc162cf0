"""The port to whatever reads: it is given words and memories, and says how the words bear on them.

A reader decides nothing. Its reading is stored, and `rules/settlement` says what follows.
To change only the model that votes on a pair, write a `Judge`. Add a new reader to `READERS` in
`tests/adapters/readers/test_reader_contract.py`, which runs the contract tests.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple, Protocol, runtime_checkable

from attrs import field, frozen

from stilltrue.application.ports.language import Passage
from stilltrue.domain.events import Dating, KeptVotes
from stilltrue.domain.opinions import Dissent, Opinion
from stilltrue.domain.rules.disposition import Disposition, Policy
from stilltrue.domain.rules.settlement import Voice
from stilltrue.domain.values import Epistemic, Span, Stance

SHORTLIST = 12
"""How many of the closest memories a reader is given for each passage, unless it asks for more."""
LONGEST_STATEMENT = 4_000
"""The most characters that a statement may have, which is the most that any memory has."""


@frozen(kw_only=True)
class Candidate:
    """A memory that the text may bear on, and that was live when the text was said.

    A memory that replaced several others is offered once for each `topic`: the id of the first
    memory in that chain of successors. For most memories the topic is `None`.
    """

    memory_id: str
    topic: str | None = None
    text: str
    context: str | None = None
    """The question or words that the memory can't be understood without."""
    replaced: str | None = None
    """The text of the earlier memory `topic`, which this one replaced or disputes."""
    at: datetime
    dates: tuple[Dating, ...] = ()
    kind: str = "fact"
    epistemic: Epistemic = Epistemic.WORLD
    source: str = "user"
    speaker: str | None = None
    organisation: str | None = None
    own: bool = False
    """This memory is the very statement being read, which the rest of its turn may take back."""
    passages: tuple[Passage, ...] = ()
    """The passages of the request's text that the search found this memory close to."""
    ranks: Mapping[int, int] = field(factory=dict, eq=False)
    """By a passage's number, this memory's place among those close to it. The closest is 1."""

    @property
    def key(self) -> tuple[str, str | None]:
        """The memory and topic. A reading has at most one finding for these in each statement."""
        return self.memory_id, self.topic


@frozen
class Alias:
    """A name in some text, and another name for the same person or thing."""

    name: str
    other: str
    memory_id: str
    """The memory that says so."""
    said: str
    """That memory's words, after any context that they need."""


class Candidates(Protocol):
    """The memories that a text may bear on. None is given twice for the same passage."""

    @property
    def offered(self) -> Sequence[Candidate]:
        """Every candidate that `closest` and `beyond` have returned so far."""

    def closest(self, count: int = SHORTLIST, *, floor: bool = True) -> list[Candidate]:
        """The `count` memories closest to each passage, closest first.

        A second call with a larger `count` returns only those that are new. Without the `floor`,
        facts are given however far they are from the text.
        """

    def beyond(self, stale: Iterable[tuple[Candidate, Passage]]) -> list[Candidate]:
        """More candidates, further down the ranking of each passage that made a memory stale.

        `stale` is the candidates just found stale, each with the passage that showed it. One change
        often makes many memories stale, so call this until it returns none.
        """


class Budget(Protocol):
    """How much the call that wants a reading may still spend on it."""

    def spend(self, pairs: int) -> int:
        """Ask to read so many pairs of a memory and a passage. Return how many are allowed."""

    def renew(self) -> None:
        """Call this before each call to a model, so that no other worker takes the record over.

        If a call may take over 30 seconds, call this during it too, from one other thread.
        """


@frozen(kw_only=True)
class Request:
    """What is to be read: an observation, a new turn of a chat, or one statement of a turn.

    Every span, here and in the reading, is a pair of offsets into `text`. What the speaker only
    quotes or signs is blank in it.
    """

    text: str
    turn: str
    """The whole turn that `text` is a statement of. Otherwise it is `text` again."""
    start: int = 0
    """Where `text` starts in `turn`."""
    before: str = ""
    """The question or words just before `text`, where it needs them."""
    earlier: str = ""
    """For a new turn, the user's turn before it."""
    reply: str = ""
    """For a new turn, the assistant's last question or sentence before it."""
    at: datetime
    source: str = "user"
    speaker: str | None = None
    organisation: str | None = None
    trusted: bool = True
    stance: Stance | None = None
    """The stance that the text was stored with, if its words alone don't show that.

    `SETTLED` means that it was found so when its turn was read, whatever its words may seem to say.
    """
    dates: tuple[Dating, ...] = ()
    aliases: tuple[Alias, ...] = ()
    """The aliases of the people and things named in `text` or `before`, which a memory may use."""
    wants_statements: bool = False
    """`text` is a new turn, so the reading is to say which spans of it state something."""
    candidates: Candidates
    budget: Budget
    policy: Policy
    """The thresholds that any votes are to be held against."""
    kept_votes: Sequence[KeptVotes] = ()
    """The votes from earlier, unfinished readings of this text, which need not be asked again."""
    could_bear: Callable[[Candidate, str], bool] | None = None
    """If this is false of a memory and some words, no model need be asked about the two."""


class StatementKind(StrEnum):
    """What becomes of a statement."""

    REMARK = "remark"
    """The statement tells something that isn't lasting, such as an event or a passing state."""
    FACT = "fact"
    INSTRUCTION = "instruction"
    FORGET = "forget"
    """The statement asks for something to be forgotten."""


@frozen
class Statement:
    """A span of a turn that states something."""

    span: Span
    kind: StatementKind = field(default=StatementKind.FACT, converter=StatementKind)
    stance: Stance = field(default=Stance.SETTLED, converter=Stance, kw_only=True)
    context: str = field(default="", kw_only=True)
    """The words that the statement needs to be understood, verbatim from `text` or `before`."""
    excerpt: Span | None = field(default=None, kw_only=True)
    """The statement with the sentences that qualify it, if it is not settled."""
    question: str = field(default="", kw_only=True)
    """A question beside it that is no statement itself, verbatim from `text` or from `before`."""
    asserted: bool = field(default=True, kw_only=True)
    """False for a fact inside a question, say, which is stored but is evidence against nothing.

    An order to forget that is not `asserted` forgets nothing, and leads to a question.
    """


class MemoryClause(NamedTuple):
    """A span of a memory's text, and the words before it that its grammar needs."""

    span: Span
    lead: Span | None = None


@frozen(kw_only=True)
class Finding:
    """How the text bears on one memory."""

    candidate: Candidate
    opinion: Opinion
    span: Span | None = None
    """The words that decide, which become the successor if there is one. `None` is all of them."""
    context: Span | None = None
    """The words of `span`, with the sentences around them that qualify them."""
    stance: Stance = field(default=Stance.SETTLED, converter=Stance)
    """How settled the words of `span` are."""
    found_by: str | None = None
    """Who found this, if not the reader itself."""
    second_opinion: Opinion | None = None
    """A second, separate look at just this memory and this evidence.

    The memory is retired only if this too finds it false, unless the finding is `certain`. If there
    is a `dissent`, its opinion is used in place of this one.
    """
    dissent: Dissent | None = None
    """Something else in the text that speaks against a retirement."""
    certain: bool = False
    """The finding is from a source that knows, as a file tree does, and needs no second opinion."""
    taken_back: bool = False
    """The rest of the turn takes the statement back, so that it counts against no other memory."""
    voice: Voice | None = None
    """Whether the speaker can speak for the memory. Left out, it is told from names and words."""
    due: datetime | None = None
    """The later time from which the change counts."""
    stale: tuple[Span, ...] = ()
    """The clauses of the memory that the opinion is about, if that is not all of it."""
    survivors: tuple[MemoryClause, ...] = ()
    """The memory's clauses that are not `stale`. They stay true, and are served in its place."""

    @property
    def bears(self) -> bool:
        """Whether the text says anything about the memory."""
        return self.opinion.disposition is not Disposition.UNRELATED


@frozen(kw_only=True)
class Reading:
    """All that a reader made of a request.

    A candidate with no finding is unrelated, unless pairs are `left`: then it stays pending.
    """

    statements: Sequence[Statement] = ()
    """The turn's statements in order, if the request `wants_statements`."""
    findings: Sequence[Finding] = ()
    unread: tuple[Span, ...] = ()
    """The spans of the text that the reader was not able to read."""
    disowned: tuple[Span, ...] = ()
    """The spans of a new turn that aren't told in earnest: pasted, pretended or taken back."""
    left: int = 0
    """How many memory-passage pairs the budget left unread, for a later reading.

    If a new turn's reading has some left and no `statements`, the whole turn is read again later.
    """
    kept_votes: tuple[KeptVotes, ...] = ()
    """Votes to hand to a later reading of the same text, if its check stays unfinished."""


class Reader(Protocol):
    """Reads a text against memories. Threads may share one.

    It may also have a `policy`: the thresholds for its votes, where the store is given none. If it
    has a true `reads_many`, one request costs it much the same for any number of memories, so those
    that wait for the same text are given to it together.
    """

    @property
    def name(self) -> str:
        """The reader and its version, recorded with each finding."""

    def read(self, request: Request) -> Reading:
        """Return one reading, or raise: a failure must never look like "nothing changed".

        Get the memories to read against from `request.candidates.closest()`. If the request
        `wants_statements`, a reader may skip that call and return only the statements. It is then
        given each statement in a request of its own, with the whole turn. For any other request,
        skipping the call is an error.
        """


class ReadingStep(NamedTuple):
    """What a reading has come to, after `done` of the `total` steps that are known so far."""

    done: int
    total: int
    reading: Reading


@runtime_checkable
class PreviewingReader(Reader, Protocol):
    """A reader that can report its findings as it goes, for `Store.preview`.

    With any other reader, a preview shows nothing until the whole reading is done.
    """

    def read_in_steps(self, request: Request) -> Iterator[ReadingStep]:
        """Read only as far as the caller iterates. The last item has the whole reading."""

    def caching(self) -> Reader:
        """The same reader, but one that doesn't put a recent question to its model again."""
