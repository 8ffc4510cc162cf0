"""Sorts the spans of a user's turn by whether they are worth keeping."""

from collections.abc import Mapping, Sequence

from stilltrue.adapters.readers.local.models import encoders
from stilltrue.adapters.readers.local.models.files import SMALL
from stilltrue.adapters.readers.local.models.wording import KINDS, sorting

CONTEXT_LENGTH = 200
"""How much of the end of a context is read, in characters."""


class LocalSorter:
    """Sorts with the small model, which is fetched and loaded on first use."""

    def sort(self, spans: Sequence[tuple[str, str]]) -> Sequence[Mapping[str, float]]:
        """For each context and span, the probabilities of `KINDS`, and that of `dependent`.

        The context is the question or sentence before the span, and may be empty. A span is
        dependent if it can't be understood without it. One that is too long for the model, at
        several hundred words, is sorted by its start.
        """
        sequences = [_tokens(context[-CONTEXT_LENGTH:], span) for context, span in spans]
        return [
            encoders.shares(logits, KINDS) | {"dependent": encoders.chance(logits["dependent"])}
            for logits in encoders.run(SMALL, sequences)
        ]


def _tokens(context: str, span: str) -> list[int]:
    """The model's input. Until it fits, the context loses its first half, and the span its last."""
    whole = encoders.tokens(*sorting(context, span))
    return whole or _tokens(context[len(context) // 2 + 1 :], span[: len(span) // 2])
