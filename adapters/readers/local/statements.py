"""Cuts a turn into spans, has the sorter vote on each, and keeps those that state something."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from attrs import evolve

from stilltrue.adapters.readers.english.admission import stance_in_context
from stilltrue.adapters.readers.english.clauses import Clause, clauses
from stilltrue.adapters.readers.english.grammar import Words, words_in
from stilltrue.adapters.readers.english.search_terms import search_terms
from stilltrue.adapters.readers.english.sentences import split_sentences
from stilltrue.application.ports.judge import Sorter
from stilltrue.application.ports.reader import Reading, Statement, StatementKind
from stilltrue.application.wording import in_context
from stilltrue.domain.errors import Error, ModelError
from stilltrue.domain.values import Span

KEEP = 0.5
"""A span with at least this probability of being a lasting fact or instruction is kept as one."""
ASSERTS = 0.35
"""A span at least this likely to be the speaker's own assertion is evidence about memories."""
TELLS = 0.02
"""A span below `ASSERTS` but at least this likely to assert is kept as a remark, not evidence."""
TELLS_PLAINLY = 0.0005
"""Replaces `TELLS` for a span that grammar shows to be informative, so it is nearly always kept."""
FEWEST_TERMS = 3
"""The search terms that a clause needs for `TELLS_PLAINLY`. "That sounds great" has too few."""
FEWEST_TERMS_ASKED = 5
"""The search terms that a span with "my" or "our", even a question, needs for `TELLS_PLAINLY`."""
DEPENDENT = 0.5
"""A span at least this likely to need the words before it is stored with them as its context."""
LONGEST_QUESTION = 150
"""A longer question is not kept with the statement beside it."""
MOST_SPANS = 5_000
"""The most spans of a turn that are read. A longer turn is read only at its start and its end."""
LONGEST_SPAN = 1_000
"""A longer sentence is read in pieces, since a model sees only the start of a long one."""
PIECE = 400

_BULLET = re.compile(r"(?:[-*+•]|\d{1,2}[.)])\s+(?=\S)")
_PRETENCE = re.compile(
    r"\b(?:pretend|role-?\s?play|in character|act as|hypothetical)"
    r"|^\W*(?:\w+,? )?(?:imagine|suppose|let'?s say|say I)\b",
    re.IGNORECASE,
)
"""Words that start role-play or a supposition, which the sorter can't tell from small talk."""
_PIECE = re.compile(
    rf"\S.{{0,{PIECE}}}(?<=\S)\s*\Z|\S.{{{PIECE // 4},{PIECE}}}[,;](?=\s)"
    rf"|\S(?:.{{0,{PIECE}}}\S)?(?=\s)|\S{{1,{PIECE}}}",
    re.DOTALL,
)
"""Up to about `PIECE` characters of a long sentence, cut at a comma or a space if possible."""


Vote = Mapping[str, float]
"""The sorter's probabilities for one span."""


class _Piece(NamedTuple):
    """A sentence or clause of a turn.

    `before` is the text of the previous piece. `lead` is the earlier words that its grammar needs:
    "Ana", for the second clause of "Ana lives in Oslo and works at Acme".
    """

    span: Span
    before: str
    lead: str


def read_statements(sorter: Sorter, text: str, opening: str) -> Reading:
    """The statements in a speaker's own words. `opening` is what was said just before."""
    pieces, unread = _cut(text, opening), list[Span]()
    if len(pieces) > MOST_SPANS:
        half = MOST_SPANS // 2
        unread.append((pieces[half].span[0], pieces[-half - 1].span[1]))
        pieces = [*pieces[:half], *pieces[-half:]]
    votes = _votes(sorter, text, pieces)
    statements = _statements(text, pieces, votes, _kinds(text, pieces, votes, opening), opening)
    return Reading(statements=statements, unread=tuple(unread))


def _cut(text: str, opening: str) -> list[_Piece]:
    found, before = [], opening
    for start, end in split_sentences(text):
        sentence = (bullet.end() if (bullet := _BULLET.match(text, start, end)) else start), end
        for clause, lead in _apart(clauses(text, sentence)):
            for span in _short_enough(text, clause):
                found.append(_Piece(span, before, text[slice(*lead)] if lead else ""))
                before, lead = text[slice(*span)], None
    return found


def _votes(sorter: Sorter, text: str, pieces: Sequence[_Piece]) -> Sequence[Vote]:
    asks = [(each.before, in_context(text[slice(*each.span)], each.lead)) for each in pieces]
    try:
        votes = sorter.sort(asks) if asks else []
    except Exception as error:
        cause = error if isinstance(error, Error) else repr(error)
        raise ModelError(f"The sorter failed: {cause}") from error
    if len(votes) != len(asks):
        raise ModelError(f"The sorter gave {len(votes)} answers for {len(asks)} spans.")
    return votes


def _kinds(
    text: str, pieces: Sequence[_Piece], votes: Sequence[Vote], opening: str
) -> list[StatementKind | None]:
    """Return the kind of statement that each piece is, or `None` if it isn't worth keeping.

    After words such as "pretend", a remark is kept only if the sorter takes it for an assertion.
    """
    kinds, pretending = [], bool(_PRETENCE.search(opening))
    for piece, vote in zip(pieces, votes, strict=True):
        words = text[slice(*piece.span)]
        pretending = pretending or bool(_PRETENCE.search(words))
        kind = _kind(words, vote, answers=_is_question(piece.before))
        unasserted = kind is StatementKind.REMARK and _asserts(vote) < ASSERTS
        kinds.append(None if pretending and unasserted else kind)
    return kinds


def _statements(
    text: str,
    pieces: Sequence[_Piece],
    votes: Sequence[Vote],
    kinds: Sequence[StatementKind | None],
    opening: str,
) -> list[Statement]:
    """Make a `Statement` of each piece that has a kind.

    One that can't be understood alone gets a context: its `lead`, or else the last assertion that
    could.
    """
    found, last_alone, spans = [], opening, [piece.span for piece in pieces]
    for number, (piece, vote, kind) in enumerate(zip(pieces, votes, kinds, strict=True)):
        if kind is None:
            continue
        context = piece.lead or (last_alone if vote["dependent"] >= DEPENDENT else "")
        question = _question_beside(text, pieces, kinds, number)
        statement = Statement(
            piece.span,
            kind,
            context=context,
            question="" if question == context else question,
            asserted=_asserts(vote) >= ASSERTS,
        )
        stance, around = stance_in_context(text, spans, number, number)
        if not stance.decisive:
            excerpt = None if around == piece.span else around
            statement = evolve(statement, stance=stance, excerpt=excerpt)
        found.append(statement)
        if statement.asserted and not context and kind is not StatementKind.FORGET:
            last_alone = text[slice(*piece.span)]
    return found


def _question_beside(
    text: str, pieces: Sequence[_Piece], kinds: Sequence[StatementKind | None], number: int
) -> str:
    """The question just before a span, or else just after it, unless that is a statement itself.

    It often names the subject: "Is alcohol safe with sertraline? I'm on 50mg."
    """
    beside = []
    if number == 0 or kinds[number - 1] is None:
        beside.append(pieces[number].before)
    if number + 1 < len(pieces) and kinds[number + 1] is None:
        beside.append(text[slice(*pieces[number + 1].span)])
    return next((x for x in beside if _is_question(x) and len(x) <= LONGEST_QUESTION), "")


def _is_question(words: str) -> bool:
    return words.rstrip().endswith("?")


def _apart(parts: Sequence[Clause]) -> list[tuple[Span, Span | None]]:
    """Return each clause's span and lead. One that can't stand alone joins its neighbours."""
    found = [(part.span, part.lead) for part in parts[:1]]
    for before, part in pairwise(parts):
        if before.stands and part.stands:
            found.append((part.span, part.lead))
        else:
            found[-1] = (found[-1][0][0], part.span[1]), found[-1][1]
    return found


def _short_enough(text: str, span: Span) -> list[Span]:
    if span[1] - span[0] <= LONGEST_SPAN:
        return [span]
    return [piece.span() for piece in _PIECE.finditer(text, *span)]


def _asserts(vote: Vote) -> float:
    """The probability that a span is its speaker's own assertion."""
    return vote["lasting"] + vote["instruction"] + vote["passing"]


def _kind(words: str, vote: Vote, *, answers: bool) -> StatementKind | None:
    lasting = vote["lasting"] + vote["instruction"]
    if vote["forget"] >= max(lasting, vote["passing"], vote["nothing"]):
        return StatementKind.FORGET
    if lasting >= KEEP:
        instructs = vote["instruction"] > vote["lasting"]
        return StatementKind.INSTRUCTION if instructs else StatementKind.FACT
    return StatementKind.REMARK if _tells(words, _asserts(vote), answers) else None


def _tells(text: str, chance: float, answers: bool) -> bool:
    """Whether a span with no lasting fact is still worth keeping as a remark.

    `chance` is the sorter's probability that it asserts something, and `answers` is whether it
    follows a question. The sorter was trained to find lasting facts and is less sure of the rest,
    so grammar helps it here.
    """
    words = Words(words_in(text, (0, len(text))))
    chatter = words.past_chatter()
    words = Words(words[chatter:])
    terms = len(search_terms(text[words[0].start :])) if words else 0
    has_subject = not words.asks() and words.verb_after(words.past_phrase()) is not None
    if chance >= ASSERTS:
        only_greets = chatter and len(words) == 1 and words[0].capital  # As in "Thanks, Ana!"
        return answers or not only_greets
    of_own_things = terms >= FEWEST_TERMS_ASKED and bool(words.texts() & {"my", "our"})
    if of_own_things or (has_subject and terms >= FEWEST_TERMS):
        return chance >= TELLS_PLAINLY
    return terms > 1 and chance >= TELLS
