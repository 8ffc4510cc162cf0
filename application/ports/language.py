"""The port to what can be read from a text with no model. Each answer is a pure function of it."""

from collections.abc import Sequence
from datetime import date, datetime
from enum import StrEnum
from typing import NamedTuple, Protocol

from attrs import evolve, frozen

from stilltrue.domain.events import Dating
from stilltrue.domain.rules.settlement import Voice
from stilltrue.domain.values import Days, Epistemic, Span, Stance


@frozen
class Passage:
    """A run of sentences, and the heading that it stands under.

    `frame` is what else introduces it: outer headings, and the sentence before its list.
    `closing` is the sentence after its list. `number` is its place among the text's passages.
    """

    sentences: tuple[Span, ...]
    heading: str = ""
    frame: tuple[str, ...] = ()
    closing: str = ""
    number: int = 0

    @property
    def span(self) -> Span:
        """Where it lies in the text."""
        return self.sentences[0][0], self.sentences[-1][1]

    def read(self, text: str) -> str:
        """The passage's words in `text`, after any heading, as a model is shown them."""
        body = text[slice(*self.span)]
        return f"{self.heading}: {body}" if self.heading else body

    def runs(self, length: int) -> list["Passage"]:
        """Every run of this many of its sentences."""
        starts = range(len(self.sentences) - length + 1)
        return [evolve(self, sentences=self.sentences[i : i + length]) for i in starts]


class ListItem(NamedTuple):
    """Some words in an item of a list, and the heading that the item stands under."""

    span: Span
    heading: Span


class Rejection(StrEnum):
    """Why a statement is not admitted."""

    STRIPPED_QUALIFIER = "stripped_qualifier"
    UNSUPPORTED = "unsupported"
    QUOTE_NOT_FOUND = "quote_not_found"


@frozen
class Qualification:
    """Whether a statement is admitted, with the verbatim excerpt.

    `dropped` holds the words at fault: the excerpt's that were stripped, or the statement's that
    are unsupported.
    """

    rejection: Rejection | None
    stance: Stance
    sentence: str
    dropped: tuple[str, ...]


class Document(Protocol):
    """A text that statements are drawn from."""

    def qualify(self, statement: str, *, quote: str, stance: Stance) -> Qualification:
        """Compare a statement with the sentences that hold its quote."""

    def backs(self, sentence: str, stance: Stance) -> bool:
        """Whether the document still has this sentence, and doesn't deny it or add to its doubt.

        `stance` is how settled it was when a memory was drawn from it.
        """


class Words(NamedTuple):
    """Some words, and whose they are."""

    text: str
    speaker: str | None = None
    organisation: str | None = None


class Wish(NamedTuple):
    """What an order to forget names. With no `subject`, it points at what was just said.

    It is `plain` if it surely asks to forget one thing now, with no exception or condition.
    """

    subject: str
    plain: bool


class Asks(StrEnum):
    """What an assistant's question wants."""

    YES_OR_NO = "yes_or_no"
    OPEN = "open"
    """A bare "yes" or "no" would settle nothing: it asks "where", has an "or" or is negative."""
    OFFER = "offer"
    """It asks what the assistant is to do, and not what is so."""
    FORGET = "forget"
    """It asks whether something, or which of several things, is to be forgotten."""


class ShortAnswer(NamedTuple):
    """A turn's first sentence, which opens with "yes" or "no". `yes` is `None` for "not sure"."""

    span: Span
    yes: bool | None
    bare: bool
    """The sentence says no more than that, as "No, I don't" does."""
    alone: bool
    """Nothing follows the sentence that could take it back."""
    lead_end: int
    """Where the "yes" or "no" ends."""
    value: str = ""
    """The name or number that is all the rest of a "no", as in "No, Bristol"."""


class Choice(NamedTuple):
    """The words that choose, and the index of each thing that they choose."""

    span: Span
    chosen: tuple[int, ...]


class Language(Protocol):
    """Finds the parts of a text, how settled it is, and whose words are whose."""

    def passages(self, text: str) -> list[Passage]:
        """Split a text into the parts that are searched and read one at a time: at least one."""

    def list_item(self, text: str, span: Span) -> ListItem | None:
        """A span without its bullet, and its heading, if it starts in a list that has one."""

    def dates(self, text: str, at: datetime) -> tuple[Dating, ...]:
        """What the dates in a text meant at the time, and in the zone, that it was said."""

    def asking(self, query: str) -> list[str]:
        """The parts of a query to search by: a short one whole, or a long one's questions."""

    def terms(self, text: str) -> list[str]:
        """The text's terms for a search by words: one for each word that says something."""

    def days_named(self, text: str, today: date) -> list[Days]:
        """Each day or period that a text names, as meant on this day. An unclear one is guessed."""

    def mask(self, text: str, question: str = "") -> str:
        """Hide the credentials in a text, which may answer a question."""

    def new_words(self, text: str, speaker: str | None) -> str:
        """The text with blanks for an e-mail's quoted history, headers and signature."""

    def own_words(self, turn: str, speaker: str | None) -> Words:
        """A turn, with all but its speaker's own words blanked so that offsets stay the same.

        That blanks an e-mail's history, headers and signature, what the turn quotes or pastes, and
        any envelope that an app put around it. The speaker is the one given, or else the envelope's
        sender.
        """

    def last_sentence(self, message: str, most: int, *, question: bool = False) -> str:
        """At `most` so many characters of a message's last sentence of its own, masked.

        With `question`, it is the last question near its end. It is empty if there is none.
        One such as "Is that still so?" comes with the sentence that it points back to.
        """

    def asks(self, question: str) -> Asks:
        """What sort of answer a question wants."""

    def asks_several(self, message: str) -> bool:
        """Whether a message has more than one question near its end."""

    def asks_if_still_so(self, question: str, memory: str, ours: str) -> bool:
        """Whether a question is `ours` about a memory, or plainly asks the same."""

    def short_answer(self, turn: str) -> ShortAnswer | None:
        """The "yes", "no" or "not sure" that a turn opens with, if it does."""

    def choice_to_forget(self, question: str, turn: str, memories: Sequence[str]) -> Choice | None:
        """Which of these memories a turn agrees to have forgotten, if it surely does."""

    def says_one_thing(self, text: str) -> bool:
        """Whether a text has no second clause, sentence or item that could be true by itself."""

    def stance(self, text: str) -> Stance:
        """How settled the words are."""

    def asserted_stance(self, text: str) -> Stance:
        """Like `stance`, but for a correction it covers only the part that is asserted."""

    def corrects(self, text: str) -> bool:
        """Whether the text announces a correction."""

    def wish(self, order: str) -> Wish:
        """What an order to forget names."""

    def may_name(self, subject: str, memory: str) -> bool:
        """Whether a memory is about the same person's thing as an order's subject."""

    def document(self, text: str) -> Document:
        """Read a document once, for any number of statements."""

    def voice(self, memory: Words, epistemic: Epistemic, evidence: Words) -> Voice:
        """Whether the evidence's speaker can speak for the memory."""

    def voice_in_transcript(
        self, memory: Words, epistemic: Epistemic, evidence: Words, span: Span
    ) -> Voice | None:
        """Like `voice`, for whoever says this span of a transcript. `None` for any other text."""

    def with_speaker(self, text: str, span: Span) -> Span:
        """The span, taken back to its speaker's label if it says "I" in a line of a transcript."""

    def needs_speaker(self, text: str, speaker: str | None) -> bool:
        """Whether the text says "I" of someone other than the user, so that it needs their name."""

    def echoes(self, text: str, memory: str) -> bool:
        """Whether a text is the memory's own, but for spacing, its stop and its opening capital."""

    def quotes(self, text: str, memory: str) -> bool:
        """Whether a text contains the memory word for word."""

    def has_particulars_of(self, text: str, memory: str) -> bool:
        """Whether a text has all of a memory's names and numbers, and lists as many things."""
