"""Masks credentials: tokens of a known form, card numbers, and whatever a text labels as one."""

from collections.abc import Iterable
from itertools import pairwise

from stilltrue.adapters.readers.credentials.answers import answered
from stilltrue.adapters.readers.credentials.cards import cards
from stilltrue.adapters.readers.credentials.pairs import unlabelled
from stilltrue.adapters.readers.credentials.places import placed
from stilltrue.adapters.readers.credentials.stated import stated
from stilltrue.adapters.readers.credentials.tokens import tokens
from stilltrue.adapters.readers.credentials.values import MASK
from stilltrue.adapters.readers.english.quoted import merged
from stilltrue.domain.values import Span

_FINDERS = tokens, stated, placed, unlabelled, cards


def mask(text: str, question: str = "") -> str:
    """Return the text with `[secret]` in place of each credential.

    `question` is what the text answers, if anything: after "What's your PIN?", "4471" is masked.
    """
    text = _masked(text, answered(question, text))
    while (masked := _once(text)) != text:  # A mask can bring a label and a value nearer together.
        text = masked
    return text


def _once(text: str) -> str:
    return _masked(text, [span for find in _FINDERS for span in find(text)])


def _masked(text: str, found: Iterable[Span]) -> str:
    edges = [(0, 0), *merged(found), (len(text), 0)]
    return MASK.join(text[before[1] : after[0]] for before, after in pairwise(edges))
