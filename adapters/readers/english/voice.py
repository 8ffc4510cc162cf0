"""Decides whether the speaker of some evidence is entitled to change a given memory."""

import re
from unicodedata import normalize

from stilltrue.adapters.readers.english.certainty import first_person
from stilltrue.adapters.readers.english.certainty.words import content
from stilltrue.adapters.readers.english.transcripts.spoken import spoken_lines
from stilltrue.application.ports.language import Words
from stilltrue.application.wording import says_we
from stilltrue.domain.rules.settlement import Voice
from stilltrue.domain.values import Epistemic, Span

USER, ASSISTANT = "user", "assistant"

_ROLES = {
    **dict.fromkeys(("human", "me", "self"), USER),
    **dict.fromkeys(("unknown", "anonymous"), ""),
    **dict.fromkeys(("ai", "ai assistant", "bot", "chatbot", "model"), ASSISTANT),
}
_OF_THE_USER = re.compile(r"(?i)\bthe user\b|^user\b")
_WORD = re.compile(r"[^\W_]+")


def voice(memory: Words, epistemic: Epistemic, evidence: Words) -> Voice:
    """Whether the evidence's speaker can speak for a memory.

    Organisations count too. One customer's "We moved to Oslo" says nothing of another's "We are in
    Rome". If either text names the other's organisation, it may be about that after all.
    """
    personally = _as_a_person(memory, epistemic, evidence)
    ours, theirs = person(memory.organisation), person(evidence.organisation)
    we = says_we(memory.text), says_we(evidence.text)
    if personally is Voice.ANOTHER or not (ours and theirs and any(we)) or ours == theirs:
        return personally
    if _names(evidence.text, ours) or _names(memory.text, theirs):
        return Voice.UNCLEAR if all(we) else personally
    return _strangers(ours, theirs) if all(we) else Voice.UNCLEAR


def voice_in_transcript(
    memory: Words, epistemic: Epistemic, evidence: Words, span: Span
) -> Voice | None:
    """Whether those who say a span of a transcript can speak for a memory. `None` for other text.

    A question doesn't count beside its answer. If the speakers differ in this, it is unclear.
    """
    lines = spoken_lines(evidence.text)
    inside = [line for line in lines if line.span[0] < span[1] and line.span[1] > span[0]]
    if not inside:
        return None
    owner = person(memory.speaker)
    is_the_users = owner in ("", USER) and (
        epistemic.personal or first_person(memory.text) or _OF_THE_USER.search(memory.text)
    )
    user_is_labelled = any(person(line.speaker) == USER for line in lines)
    voices = set()
    for line in [x for x in inside if not x.words.endswith("?")] or inside:
        speaker = person(line.speaker)
        if is_the_users and speaker not in (USER, ASSISTANT, person(evidence.speaker)):
            # Unless a label says which speaker the user is, it may be any of them.
            known = user_is_labelled or person(evidence.speaker) not in ("", USER)
            voices.add(Voice.ANOTHER if known and first_person(line.words) else Voice.UNCLEAR)
        else:
            name = (evidence.speaker or USER) if speaker == USER else line.speaker
            voices.add(voice(memory, epistemic, Words(line.words, name, evidence.organisation)))
    return voices.pop() if len(voices) == 1 else Voice.UNCLEAR


def with_speaker(text: str, span: Span) -> Span:
    """The span, taken back to its speaker's label if it says "I" in a line of a transcript."""
    start, end = span
    if first_person(text[start:end]):
        start = next(
            (x.span[0] for x in spoken_lines(text) if x.span[0] < start < x.span[1]), start
        )
    return start, end


def needs_speaker(text: str, speaker: str | None) -> bool:
    """Whether the text says "I" of someone other than the user."""
    return bool(speaker) and person(speaker) not in ("", USER) and first_person(text)


def person(speaker: str | None) -> str:
    """A speaker's name in the one spelling that is compared. Empty if nobody is named."""
    name = " ".join(_unaccented(speaker or "").split()).removeprefix("the ").removeprefix("@")
    # "Ai" is a person's name, while "AI" and "ai" are the assistant.
    is_a_given_name = name == "ai" and "AI" not in (speaker or "") and speaker != "ai"
    return name if is_a_given_name else _ROLES.get(name, name)


def _as_a_person(memory: Words, epistemic: Epistemic, evidence: Words) -> Voice:
    """Whether the evidence's speaker can speak for a memory, leaving organisations aside.

    Anyone can for a fact about the world, except an assistant, which only repeats or invents. A
    memory that is personal, or in the first person, can be changed only by its own speaker.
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
    """Compare two unequal names: `UNCLEAR` for "Dana" and "Dana Whitfield", else `ANOTHER`.

    One name may be short for the other if all of its words are in it.
    """
    shorter, longer = sorted((set(one.split()), set(other.split())), key=len)
    return Voice.UNCLEAR if shorter < longer else Voice.ANOTHER


def _unaccented(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", normalize("NFD", text.casefold()))


def _names(text: str, owner: str) -> bool:
    """Whether the text has the owner's name.

    "Will" counts and "will" doesn't, though in a text with no capitals any uncommon word may be a
    name. "Dana Smith" doesn't name Dana Whitfield.
    """
    names = set(_WORD.findall(owner))
    return any(
        not word.islower() or (text.islower() and content([word]))
        for word, following in re.findall(r"([^\W_]+)(?=(?: ([A-Z][^\W_]+))?)", text)
        if _unaccented(word) in names
        and (len(names) == 1 or not following or _unaccented(following) in names)
    )
