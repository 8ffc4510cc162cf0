"""What an observation says about one memory: which reading counts, and whose word it is.

The judge is a function that is passed in. It only votes on the passages that these rules choose.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from attrs import frozen

from stilltrue.domain import events as e
from stilltrue.domain.rules.admission import stance_in_context
from stilltrue.domain.rules.disposition import Disposition, Policy, Votes
from stilltrue.domain.rules.sayings import CONTESTING
from stilltrue.domain.rules.settlement import Voice
from stilltrue.domain.text.certainty import first_person, read_stance
from stilltrue.domain.text.certainty.neighbours import leading, trailing
from stilltrue.domain.text.certainty.words import content
from stilltrue.domain.text.passages import Passage
from stilltrue.domain.values import Epistemic, Span, Stance, digest

BY_WEIGHT = (
    Disposition.UNRELATED,
    Disposition.DIRECTIVE,
    Disposition.HYPOTHETICAL,
    Disposition.CONFIRMED,
    Disposition.UNCERTAIN,
    Disposition.PARTIAL,
    Disposition.CONTRADICTED,
    Disposition.SUPERSEDED,
)
USER, ASSISTANT = "user", "assistant"

_MASKING = (Disposition.DIRECTIVE, Disposition.HYPOTHETICAL)
_ROLES = {
    **dict.fromkeys(("human", "me", "self"), USER),
    **dict.fromkeys(("unknown", "anonymous"), ""),
    "ai assistant": ASSISTANT,
}
_WORD = re.compile(r"[^\W_]+")


class Reading(NamedTuple):
    """The judge's votes on one passage, and what they mean."""

    passage: Passage
    votes: Votes
    disposition: Disposition


class Read(Protocol):
    """Has the judge vote on one memory against each of these passages."""

    def __call__(self, passages: Sequence[Passage], *, second: bool = False) -> list[Reading]: ...


@frozen(kw_only=True)
class Witness:
    """An observation, with its words."""

    id: str
    origin: e.Observed
    text: str
    sentences: Sequence[Span]
    speaker: str | None


@frozen(kw_only=True)
class Subject:
    """One topic of one memory, with its words.

    `partners` has the text of each memory that a person found to be true beside it, by id.
    """

    id: str
    topic: str | None
    text: str
    updates: str | None
    speaker: str | None
    epistemic: Epistemic
    kind: str
    source: str
    partners: Mapping[str, str]


def weightiest(readings: Sequence[Reading]) -> Reading:
    """Among equals the surer reading wins, then one that needs no heading, then the later."""

    def weight(reading: Reading) -> tuple[int, float, bool, int]:
        sureness = round(reading.votes.bears - reading.votes.still_true, 1)
        passage = reading.passage
        return BY_WEIGHT.index(reading.disposition), sureness, not passage.heading, passage.span[0]

    return max(readings, key=weight)


def judgment(
    witness: Witness,
    subject: Subject,
    readings: Sequence[Reading],
    read: Read,
    judge: str,
    policy: Policy,
) -> e.Judged | None:
    """What is recorded of a pair, given a first reading of some passages. `None` if unrelated."""
    main = weightiest(readings)
    if main.disposition is Disposition.UNRELATED:
        return None
    main, dissent = _unmasked(main, read)
    origin, text = witness.origin, witness.text
    said = main.passage.read(text)
    whose = voice(subject.text, subject.epistemic, subject.speaker, witness.speaker, said)
    deciding = _deciding(main, read) if main.disposition.against else main.passage
    stance, context = _stance(witness, deciding, main.disposition)
    second = None
    if main.disposition.falsifies and origin.trusted and stance.decisive and whose != Voice.ANOTHER:
        second = (
            dissent
            or _supposed(main.passage, read)
            or _reaffirmed(main, readings, policy)
            or read([main.passage], second=True)[0].votes
        )
    sentence = text[slice(*deciding.span)]
    partner = next((id for id, x in subject.partners.items() if echoes(sentence, x)), None)
    return e.Judged(
        moment=origin.moment,
        whole_day=origin.whole_day,
        observation_id=witness.id,
        topic=subject.topic,
        votes=main.votes,
        judge=judge,
        policy=policy,
        span=deciding.span,
        context=context,
        # The same for every order of delivery, so that each arrives at the same successor.
        claim_id=partner or origin.memory_id or digest("claim", witness.id, *deciding.span),
        second_opinion=second,
        stance=stance,
        trusted=origin.trusted,
        voice=whose,
        echo=echoes(text, subject.text),
        quotes=_bare(subject.text).casefold() in _bare(text).casefold(),
        denies=origin.stance in CONTESTING,
    )


def voice(
    memory: str, epistemic: Epistemic, its_speaker: str | None, speaker: str | None, said: str
) -> Voice:
    """Whether a speaker can speak for a memory.

    Anyone can for a fact about the world, but an assistant only repeats or invents. A memory that
    is personal, or in the first person, is its own speaker's.
    """
    owner, other = person(its_speaker), person(speaker)
    if owner == other:
        return Voice.ENTITLED
    if other == ASSISTANT:
        return Voice.ANOTHER
    if not (epistemic.personal or first_person(memory)):
        return Voice.ENTITLED
    if owner and other:
        shorter, longer = sorted((set(owner.split()), set(other.split())), key=len)
        return Voice.UNCLEAR if shorter < longer else Voice.ANOTHER  # "Dana", "Dana Whitfield"
    if USER in (owner, other):
        return Voice.ENTITLED
    about_owner = _names(said, owner) if owner else not first_person(said)
    return Voice.ENTITLED if about_owner else Voice.UNCLEAR


def person(speaker: str | None) -> str:
    """A speaker's name in the one spelling that is compared. Empty if nobody is named."""
    name = " ".join((speaker or "").casefold().split()).removeprefix("the ")
    return _ROLES.get(name, name)


def echoes(text: str, memory: str) -> bool:
    """Whether a text is the memory's own. Letter case counts, except in opening a sentence."""
    return _bare(text) == _bare(memory)


def _bare(text: str) -> str:
    opening, _, rest = " ".join(text.split()).partition(" ")
    if opening.replace("'", "").isalpha() and (len(opening) > 1 or opening in "AI"):
        opening = opening[0].lower() + opening[1:]
    return re.sub(r"[.!]$", "", f"{opening} {rest}".rstrip())


def _names(text: str, owner: str) -> bool:
    """A name is told from a word, as Will is from will, by its capital, if the text has any."""
    names = set(_WORD.findall(owner))
    return any(
        not word.islower() or (text.islower() and content([word]))
        for word in _WORD.findall(text)
        if word.casefold() in names
    )


def _unmasked(whole: Reading, read: Read) -> tuple[Reading, Votes | None]:
    """Find a report beside a question or an order.

    The sentence alone can't tell whether its neighbours only supposed it, so the reading of the
    whole passage counts as a dissenting second opinion, and a person gets to look.
    """
    if whole.disposition not in _MASKING or len(whole.passage.sentences) == 1:
        return whole, None
    best = weightiest(read(whole.passage.runs(1)))
    return (best, whole.votes) if best.disposition.falsifies else (whole, None)


def _deciding(whole: Reading, read: Read) -> Passage:
    """The shortest run of sentences that alone gives the change."""
    for length in range(1, len(whole.passage.sentences)):
        best = weightiest(read(whole.passage.runs(length)))
        if best.disposition in (whole.disposition, Disposition.SUPERSEDED):
            return best.passage
    return whole.passage


def _stance(witness: Witness, deciding: Passage, disposition: Disposition) -> tuple[Stance, Span]:
    """The least settled of the sentence, its qualifiers and what introduces it; and their span."""
    start, end = deciding.span
    inside = [i for i, (a, b) in enumerate(witness.sentences) if a < end and b > start] or [0]
    own, context = stance_in_context(witness.text, witness.sentences, inside[0], inside[-1])
    filed = witness.origin.stance or Stance.SETTLED
    if filed is Stance.REFUTED and disposition is Disposition.SUPERSEDED:
        filed = Stance.DISPUTED  # A new value that is itself marked false replaces nothing.
    frame = (leading(x.rstrip(".") + ":", True) for x in deciding.frame if not x.endswith("?"))
    stances = [own, filed, read_stance(deciding.heading), trailing(deciding.closing), *frame]
    doubts = [each for each in stances if not each.decisive]
    return max(doubts or stances, key=list(Stance).index), context


def _supposed(passage: Passage, read: Read) -> Votes | None:
    """The votes, if what introduces a passage shows it to be only a proposal or an order."""
    if not passage.frame:
        return None
    (framed,) = read([passage.framed()])
    return framed.votes if framed.disposition in _MASKING else None


def _reaffirmed(change: Reading, readings: Sequence[Reading], policy: Policy) -> Votes | None:
    """The votes of a later passage that takes the change back."""
    later = (each for each in readings if each.passage.span[0] >= change.passage.span[1])
    confirming = (each.votes for each in later if each.disposition is Disposition.CONFIRMED)
    return next(filter(policy.asserted, confirming), None)
