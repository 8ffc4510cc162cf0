"""How texts are put to the models, in training and in use, and the classes that they answer in."""

import re

from stilltrue.application.ports.judge import Pair

LABELS = (
    "unrelated",
    "confirmed",
    "holds",
    "hypothetical",
    "directive",
    "partial",
    "superseded",
    "contradicted",
)
STALE = LABELS[-3:]
KINDS = ("lasting", "instruction", "forget", "passing", "nothing")
"""The classes for a span of a user's turn, read with only the sentence before it."""
OUTPUTS = (*LABELS, "doubt", *KINDS, "dependent")
"""The names of the small model's outputs, in order. The large model has only `LABELS`.

Those after `doubt` are a side task of its training, and are not used.
"""
WORD_KINDS = (*KINDS, "pretended", "pasted", "taken_back")
"""The sorter's classes for a word of a turn."""
STANCES = ("settled", "hedged", "reported")
FLAGS = ("dependent", "asked", "starts")
WORD_OUTPUTS = (*WORD_KINDS, *STANCES, *FLAGS)
"""The names of the sorter's outputs for each token, in order."""

_GENERIC_SPEAKERS = {"", "user", "the user", "human", "me", "self", "unknown", "anonymous"}
_FIRST_PERSON = re.compile(r"\b(?:I|i|[Ii]m|[Ii]ve|[Mm]y|[Mm]e|[Mm]ine|[Mm]yself)\b(?![./]\w)")


def texts(pair: Pair) -> tuple[str, str]:
    """The memory and the evidence, each with what the model needs to tell whom it is about."""
    memory, evidence = pair.memory, pair.evidence
    if pair.updates:
        memory = f"{memory} [updates: {pair.updates}]"
    if pair.due:
        evidence = f"{evidence} [that date has now passed]"
    earlier, later = _name(pair.memory_speaker), _name(pair.evidence_speaker)
    if earlier.casefold() == later.casefold() and not _names(earlier, f"{memory} {evidence}"):
        return memory, evidence  # "I" and "the user" are one person in both.
    return _signed(memory, earlier, evidence), _signed(evidence, later, memory)


def reading(memory: str, evidence: str) -> tuple[str, str]:
    """A pair as the model's premise and hypothesis."""
    return evidence, f"Still true: {memory}"


def sorting(context: str, span: str) -> tuple[str, str]:
    """A span to sort as the model's premise and hypothesis."""
    return context, f"User: {span}"


def _name(speaker: str | None) -> str:
    name = " ".join((speaker or "").split())
    return "" if name.casefold() in _GENERIC_SPEAKERS else name


def _names(speaker: str, text: str) -> bool:
    """Whether the text has the speaker's first name."""
    first = re.findall(r"\w+", speaker.casefold())[:1]
    return bool(first) and first[0] in re.findall(r"\w+", text.casefold())


def _signed(text: str, speaker: str, other: str) -> str:
    """Put the speaker's name before a text, if it says "I" or the `other` text names them."""
    helps = speaker and (_FIRST_PERSON.search(text) or _names(speaker, other))
    return f"{speaker}: {text}" if helps else text
