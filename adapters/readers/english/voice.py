"""Whose words are whose, and who may speak for a memory."""

import re
from unicodedata import normalize

from stilltrue.adapters.readers.english.certainty import first_person
from stilltrue.adapters.readers.english.certainty.words import content
from stilltrue.application.ports.language import Words
from stilltrue.application.wording import says_we
from stilltrue.domain.rules.settlement import Voice
from stilltrue.domain.values import Epistemic

USER, ASSISTANT = "user", "assistant"

_ROLES = {
    **dict.fromkeys(("human", "me", "self"), USER),
    **dict.fromkeys(("unknown", "anonymous"), ""),
    **dict.fromkeys(("ai", "ai assistant", "bot", "chatbot", "model"), ASSISTANT),
}
_WORD = re.compile(r"[^\W_]+")


def voice(memory: Words, epistemic: Epistemic, evidence: Words) -> Voice:
    """Whether the evidence's speaker can speak for a memory.

    One organisation's "we" is not another's, and speaks of the other only by naming it.
    """
    personally = _as_a_person(memory, epistemic, evidence)
    ours, theirs = person(memory.organisation), person(evidence.organisation)
    we = says_we(memory.text), says_we(evidence.text)
    if personally is Voice.ANOTHER or not (ours and theirs and any(we)) or ours == theirs:
        return personally
    if _names(evidence.text, ours) or _names(memory.text, theirs):
        return Voice.UNCLEAR if all(we) else personally
    return _strangers(ours, theirs) if all(we) else Voice.UNCLEAR


def needs_speaker(text: str, speaker: str | None) -> bool:
    """Whether the text says "I" of someone other than the user."""
    return bool(speaker) and person(speaker) not in ("", USER) and first_person(text)


def person(speaker: str | None) -> str:
    """A speaker's name in the one spelling that is compared. Empty if nobody is named."""
    name = " ".join(_unaccented(speaker or "").split()).removeprefix("the ").removeprefix("@")
    is_a_given_name = name == "ai" and "AI" not in (speaker or "") and speaker != "ai"
    return name if is_a_given_name else _ROLES.get(name, name)


def _as_a_person(memory: Words, epistemic: Epistemic, evidence: Words) -> Voice:
    """Anyone can speak for a fact about the world, but an assistant only repeats or invents.

    A memory that is personal, or in the first person, is its own speaker's.
    """
    owner, other = person(memory.speaker), person(evidence.speaker)
    if owner == other:
        return Voice.ENTITLED
    if other == ASSISTANT:
        return Voice.ANOTHER
    if not (epistemic.personal or first_person(memory.text)):
        return Voice.ENTITLED
    if owner and other:
        return _strangers(owner, other)
    if USER in (owner, other):
        return Voice.ENTITLED
    about_owner = not first_person(evidence.text) and (not owner or _names(evidence.text, owner))
    return Voice.ENTITLED if about_owner else Voice.UNCLEAR


def _strangers(one: str, other: str) -> Voice:
    """Two names that differ may yet be one's: "Dana" and "Dana Whitfield"."""
    shorter, longer = sorted((set(one.split()), set(other.split())), key=len)
    return Voice.UNCLEAR if shorter < longer else Voice.ANOTHER


def _unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", normalize("NFD", text.casefold()))


def _names(text: str, owner: str) -> bool:
    """A name is told from a word, as Will is from will, by its capital, if the text has any.

    With another surname after it, it is someone else's.
    """
    names = set(_WORD.findall(owner))
    return any(
        not word.islower() or (text.islower() and content([word]))
        for word, following in re.findall(r"([^\W_]+)(?=(?: ([A-Z][^\W_]+))?)", text)
        if _unaccented(word) in names
        and (len(names) == 1 or not following or _unaccented(following) in names)
    )
