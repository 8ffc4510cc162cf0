"""The port to what reads text with no model, and to the small model that sorts a chat."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Protocol

from attrs import frozen

from stilltrue.domain.text.timing import Timing
from stilltrue.domain.values import Span


class Mask(Protocol):
    """Hides the credentials in a text, which may answer a question."""

    def __call__(self, text: str, question: str = "") -> str: ...


@frozen(kw_only=True)
class Language:
    """Finds sentences, dates as of a time, secrets, and what an e-mail only quotes or signs."""

    sentences: Callable[[str], Sequence[Span]]
    timing: Callable[[str, datetime], Timing]
    mask: Mask
    not_new: Callable[[str, str | None], Sequence[Span]]


class Sorter(Protocol):
    """A model that votes on what each span of a user's turn is. It decides nothing."""

    def sort(self, spans: Sequence[tuple[str, str]]) -> Sequence[Mapping[str, float]]:
        """For each pair of what came before and a span, return probabilities by name.

        `lasting`, `instruction`, `forget`, `passing` and `nothing` add up to 1. `dependent` is
        that the span can't be understood alone.
        """
