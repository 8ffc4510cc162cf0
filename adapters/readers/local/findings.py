"""What an observation says about one memory: which reading counts, and whose word it is.

The judge is a function that is passed in. It only votes on the passages that these rules choose.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import NamedTuple, Protocol
from unicodedata import normalize

from attrs import evolve, frozen

from stilltrue.adapters.readers.english.admission import stance_in_context
from stilltrue.adapters.readers.english.certainty import first_person, read_stance
from stilltrue.adapters.readers.english.certainty.neighbours import leading, trailing
from stilltrue.adapters.readers.english.certainty.words import content
from stilltrue.adapters.readers.english.clauses import Clause
from stilltrue.adapters.readers.english.passages import Passage
from stilltrue.application.wording import in_context, says_we
from stilltrue.domain import events as e
from stilltrue.domain.dates import due_in, temporary
from stilltrue.domain.rules.disposition import Disposition, Policy, Votes
from stilltrue.domain.rules.settlement import Voice
from stilltrue.domain.sayings import CONTESTING, claim_of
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
    **dict.fromkeys(("ai", "ai assistant", "bot", "chatbot", "model"), ASSISTANT),
}
_WORD = re.compile(r"[^\W_]+")


class Reading(NamedTuple):
    """The judge's votes on one passage, and what they mean."""

    passage: Passage
    votes: Votes
    disposition: Disposition


class Read(Protocol):
    """Has the judge vote on one memory against each of these passages.

    It can be asked for a `second` opinion, on one `clause` of the memory, or as if the passage's
    date were `due`.
    """

    def __call__(
        self,
        passages: Sequence[Passage],
        *,
        second: bool = False,
        due: bool = False,
        clause: str | None = None,
    ) -> list[Reading]: ...


@frozen(kw_only=True)
class Witness:
    """An observation, with its own words: what it only quotes or signs is blank."""

    id: str
    origin: e.Observed
    text: str
    sentences: Sequence[Span]
    speaker: str | None
    organisation: str | None = None
    context: str | None = None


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
    organisation: str | None = None
    context: str | None = None
    dated: bool = False
    ends: bool = False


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
    parts: Callable[[], Sequence[Clause]] = tuple,
) -> e.Judged | None:
    """What is recorded of a pair, given a first reading of some passages. `None` if unrelated.

    `parts` gives the memory's clauses.
    """
    main = weightiest(readings)
    if main.disposition is Disposition.UNRELATED:
        return None
    origin, text = witness.origin, witness.text
    main, ahead = _when_due(witness, main, readings, read)
    read = partial(read, due=True) if ahead else read
    main, dissent = _unmasked(main, read)
    whose = _whose(subject, witness, main.passage.read(text))
    counts = main.disposition.against and whose is not Voice.ANOTHER and main.votes.readable
    split = _by_clause(witness, subject, parts() if counts else (), main, read)
    main, read = split.reading, partial(read, clause=split.clause) if split.clause else read
    deciding = _deciding(main, read) if main.disposition.against else main.passage
    stance, context = _stance(witness, deciding, main.disposition)
    second = None
    if main.disposition.falsifies and origin.trusted and stance.decisive and whose != Voice.ANOTHER:
        second = (
            dissent
            or split.dissent
            or _supposed(main.passage, read)
            or _reaffirmed(main, readings, policy)
            or read([main.passage], second=True)[0].votes
        )
    falsifies = main.disposition.falsifies
    due = _due(witness, subject, deciding, read, ahead=ahead) if falsifies else None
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
        claim_id=partner or origin.memory_id or claim_of(witness.id, deciding.span),
        second_opinion=second,
        stance=stance,
        trusted=origin.trusted,
        vouched=origin.vouched,
        voice=whose,
        echo=echoes(in_context(text, witness.context), in_context(subject.text, subject.context)),
        quotes=_bare(subject.text).casefold() in _bare(text).casefold(),
        denies=origin.stance in CONTESTING,
        authority=origin.authority,
        due=due,
        temporary=temporary(origin.dates, deciding.span) and not subject.ends,
        stale=split.stale,
        survivors=split.survivors,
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
        return _strangers(owner, other)
    if USER in (owner, other):
        return Voice.ENTITLED
    about_owner = not first_person(said) and (not owner or _names(said, owner))
    return Voice.ENTITLED if about_owner else Voice.UNCLEAR


def person(speaker: str | None) -> str:
    """A speaker's name in the one spelling that is compared. Empty if nobody is named."""
    name = " ".join(_unaccented(speaker or "").split()).removeprefix("the ").removeprefix("@")
    is_a_given_name = name == "ai" and "AI" not in (speaker or "") and speaker != "ai"
    return name if is_a_given_name else _ROLES.get(name, name)


def echoes(text: str, memory: str) -> bool:
    """Whether a text is the memory's own. Letter case counts, except in opening a sentence."""
    return _bare(text) == _bare(memory)


def _whose(subject: Subject, witness: Witness, said: str) -> Voice:
    """One organisation's "we" is not another's, and speaks of the other only by naming it."""
    own = voice(subject.text, subject.epistemic, subject.speaker, witness.speaker, said)
    ours, theirs = person(subject.organisation), person(witness.organisation)
    we = says_we(subject.text), says_we(said)
    if own is Voice.ANOTHER or not (ours and theirs and any(we)) or ours == theirs:
        return own
    if _names(said, ours) or _names(subject.text, theirs):
        return Voice.UNCLEAR if all(we) else own
    return _strangers(ours, theirs) if all(we) else Voice.UNCLEAR


def _strangers(one: str, other: str) -> Voice:
    """Two names that differ may yet be one's: "Dana" and "Dana Whitfield"."""
    shorter, longer = sorted((set(one.split()), set(other.split())), key=len)
    return Voice.UNCLEAR if shorter < longer else Voice.ANOTHER


def _when_due(
    witness: Witness, now: Reading, readings: Sequence[Reading], read: Read
) -> tuple[Reading, bool]:
    """What changes nothing today may do so once its date has come. Say if that reading counts.

    The dated words may be in any passage that bears, and its other sentences may hide them.
    """
    if now.disposition.falsifies:
        return now, False

    def change_in(passages: Sequence[Passage]) -> Reading | None:
        datings = ((each, due_in(witness.origin.dates, each.span)) for each in passages)
        dated = [each for each, dating in datings if dating and not dating.timing.ends]
        changes = [x for x in read(dated, due=True) if x.disposition.stale] if dated else []
        return weightiest(changes) if changes else None

    bearing = [x.passage for x in readings if x.disposition is not Disposition.UNRELATED]
    if change := change_in(bearing):
        return change, True
    for passage in bearing:
        if len(passage.sentences) > 1 and (change := change_in(passage.runs(1))):
            # If the other sentences make it a mere proposal, `_unmasked` has a person decide.
            (whole,) = read([passage], due=True)
            return whole if whole.disposition in _MASKING else change, True
    return now, False


def _due(
    witness: Witness, subject: Subject, deciding: Passage, read: Read, *, ahead: bool
) -> datetime | None:
    """When a change counts from, if not at once.

    A judge has no calendar, and may take "From 1 July it costs 30" for today's price. A new date
    for a dated memory counts at once, and so does a change that is told beside an announcement.
    """
    dating = due_in(witness.origin.dates, deciding.span)
    if dating is None or not (ahead or (dating.announces and not subject.dated)):
        return None
    (start, end), (first, last) = deciding.span, dating.span
    rest = [
        span
        for span in ((start, first), (last, end))
        if content(_WORD.findall(witness.text[slice(*span)].lower()))
    ]
    beside = [] if ahead else read([evolve(deciding, sentences=(span,)) for span in rest])
    return None if any(each.disposition.falsifies for each in beside) else dating.timing.due


class _Split(NamedTuple):
    """The reading that counts for a memory. If only some clauses are stale, it is of one such."""

    reading: Reading
    clause: str | None = None
    stale: tuple[Span, ...] = ()
    survivors: tuple[e.Survivor, ...] = ()
    dissent: Votes | None = None


def _by_clause(
    witness: Witness, subject: Subject, parts: Sequence[Clause], whole: Reading, read: Read
) -> _Split:
    """A memory that says several things is retired only as far as each is stale by itself."""
    if len(parts) < 2:
        return _Split(whole)
    text = subject.text
    words = [in_context(text[slice(*x.span)], x.lead and text[slice(*x.lead)]) for x in parts]
    each = [read([whole.passage], clause=clause)[0] for clause in words]
    stale = [number for number, one in enumerate(each) if one.disposition.falsifies]
    true = [part for part, one in zip(parts, each, strict=True) if not one.disposition.against]
    if len(stale) == len(parts):
        return _Split(whole if whole.disposition.falsifies else weightiest(each))
    if not stale or len(stale) + len(true) < len(parts) or not all(x.stands for x in true):
        holding = next(one.votes for one in each if not one.disposition.falsifies)
        return _Split(whole, dissent=holding)
    main = weightiest([each[number] for number in stale])
    survivors = (
        e.Survivor(digest("part", subject.id, *witness.origin.moment, *x.span), x.span, x.lead)
        for x in true
    )
    return _Split(
        main, words[each.index(main)], tuple(parts[n].span for n in stale), tuple(survivors)
    )


def _bare(text: str) -> str:
    opening, _, rest = " ".join(text.split()).partition(" ")
    if opening.replace("'", "").isalpha() and (len(opening) > 1 or opening in "AI"):
        opening = opening[0].lower() + opening[1:]
    return re.sub(r"[.!]$", "", f"{opening} {rest}".rstrip())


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
