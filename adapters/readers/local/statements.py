"""Says which pieces of a turn state something, of what kind, and how surely."""

import re
from collections.abc import Iterator, Sequence

from attrs import evolve

from stilltrue.adapters.readers.english.admission import stance_in_context
from stilltrue.adapters.readers.english.certainty import asserted_stance
from stilltrue.adapters.readers.english.search_terms import search_terms
from stilltrue.adapters.readers.local.pieces import Piece, Vote, sorted_pieces
from stilltrue.application.ports.judge import Exchange, Sorter, TurnSorter
from stilltrue.application.ports.reader import Reading, Request, Statement, StatementKind
from stilltrue.application.wording import QUESTION_MARKS
from stilltrue.domain.values import Span, Stance

# Each threshold is the least probability, by the sorter's vote, from which a piece...
LASTING = 0.4
"""...is kept as a fact or an instruction."""
INSTRUCTS = 0.5
"""...is kept as a standing instruction, which is served whatever is asked."""
FORGETS = 0.45
"""...is an order to forget."""
ASSERTS = 0.35
"""...is its speaker's own assertion, and so is evidence about memories."""
TELLS = 0.05
"""...is kept at all. To keep a needless remark costs far less than to lose a fact."""
ASKED = 0.5
"""...sits inside a question, and so is evidence against nothing."""
MAYBE_INSINCERE = 0.2
"""...may be pretended, pasted or taken back. It is kept as a marked remark, and changes nothing."""
INSINCERE = 0.9
"""...is pretended, pasted or taken back, and is not kept."""
FOREIGN_QUOTED = 0.5
"""...is marked as second-hand, if it is in another language and seems pasted or pretended."""
UNSETTLED = 0.4
"""...is hedged or second-hand."""
DEPENDENT = 0.5
"""...needs the words before it, and is stored with them as its context."""
DEPENDENT_BY_A_PRONOUN = 0.1
"""...does so, if it says "he" or "she". A statement about nobody could retire the wrong memory."""

LONGEST_QUESTION = 150
"""A longer question is not kept with the statement beside it."""
FEWEST_TERMS = 3
"""The search terms that a piece below `ASSERTS` needs to be kept, unless it is `DEPENDENT`."""

_HE_OR_SHE = re.compile(r"\b(?:he|him|his|she|her)\b", re.IGNORECASE)
_OF_ANOTHER = re.compile(r"(?:his|her)\b", re.IGNORECASE)
"""The start of "Her friend Maria has a new job", which a later "she" may mean."""
_PRETENCE = re.compile(
    r"(?:^|[.!?:]\s+)(?:(?:ok(?:ay)?|now|please|let'?s),? )*(?:pretend|role-?\s?play)\b",
    re.IGNORECASE | re.MULTILINE,
)
"""A sentence that asks for a pretence, and doesn't merely speak of one."""


def read_statements(sorter: Sorter | TurnSorter, request: Request) -> Reading:
    """The statements in a speaker's own words."""
    text, before = request.text, Exchange(request.earlier, request.reply)
    found, unread = sorted_pieces(sorter, text, request.before, before)
    pieces = list(_with_announced_pretences(found, text, request.earlier))
    reads = getattr(sorter, "reads", None)
    foreign = {x.span for x in pieces if reads and not reads(text[slice(*x.span)])}
    introduced = _is_introduced(text, pieces, foreign) or _PRETENCE.search(request.earlier)
    pieces = [_kept(x, bool(introduced)) if x.span in foreign else x for x in pieces]
    statements = _statements(text, pieces, request.before)
    # An assertion is reported as unread by its own check. The other statements get no check.
    unchecked = (x.span for x in statements if x.span in foreign and not x.asserted)
    return Reading(
        statements=statements,
        unread=(*unread, *unchecked),
        disowned=tuple(each.span for each in pieces if _insincere(each.vote) >= INSINCERE),
    )


def _with_announced_pretences(pieces: Sequence[Piece], text: str, earlier: str) -> Iterator[Piece]:
    """The pieces, with a suspicion of role-play made certain if the user has announced one.

    After a turn that announced one, whatever is told is at least suspect, since a line in a role
    often has no sign of that.
    """
    announced = _PRETENCE.search(f"{earlier}\n{text}")
    since = announced.end() - len(earlier) - 1 if announced else len(text)
    for piece in pieces:
        if piece.span[1] > since and piece.vote.get("pretended", 0.0) >= MAYBE_INSINCERE:
            piece = piece._replace(vote={**piece.vote, "pretended": 1.0})
        elif since < 0 and _is_asserted(piece.vote):
            piece = piece._replace(vote={**piece.vote, "pretended": MAYBE_INSINCERE})
        yield piece


def _is_introduced(text: str, pieces: Sequence[Piece], foreign: set[Span]) -> bool:
    """Whether a turn has words that the sorter can read, as in "Translate this letter: ..."."""
    readable = (text[slice(*each.span)] for each in pieces if each.span not in foreign)
    return any(len(words.split()) > 1 for words in readable)


def _kept(piece: Piece, introduced: bool) -> Piece:
    """A piece in a language that the sorter can't be trusted with, voted on so that it is kept.

    Unless the sorter takes it for an assertion, it becomes a remark that changes nothing. It is
    taken for pasted or pretended only if readable words have `introduced` it.
    """
    vote = piece.vote
    if _is_asserted(vote) and vote["forget"] < FORGETS:
        return piece
    if introduced and _insincere(vote) >= MAYBE_INSINCERE:
        return piece
    remark = {"lasting": 0.0, "instruction": 0.0, "forget": 0.0, "passing": 1.0, "asked": 1.0}
    remark |= {"dependent": vote["dependent"], "settled": 1.0}
    if vote.get("pasted", 0.0) + vote.get("pretended", 0.0) >= FOREIGN_QUOTED:
        remark |= {"settled": 0.0, "reported": 1.0, "hedged": 0.0}
    return piece._replace(vote=remark)


def _statements(text: str, pieces: Sequence[Piece], opening: str) -> list[Statement]:
    """Make a `Statement` of each piece that is worth keeping.

    One that can't be understood alone gets a context: its `lead`, or else the last assertion that
    could.
    """
    found, last_alone, spans = [], opening, [piece.span for piece in pieces]
    for number, piece in enumerate(pieces):
        vote, kind = piece.vote, _kind(text, piece)
        if kind is None:
            continue
        context = piece.lead or (last_alone if _is_dependent(text, piece) else "")
        question = _question_beside(text, pieces, number, opening)
        statement = Statement(
            piece.span,
            kind,
            context=context,
            question="" if question == context else question,
            asserted=kind is StatementKind.FORGET or _is_asserted(vote),
        )
        found.append(_with_stance(statement, vote, text, spans, number))
        has_a_subject = not context or _OF_ANOTHER.match(text, *piece.span)
        if statement.asserted and has_a_subject and kind is not StatementKind.FORGET:
            last_alone = text[slice(*piece.span)]
    return found


def _kind(text: str, piece: Piece) -> StatementKind | None:
    """The kind of statement that a piece is, or `None` if it isn't worth keeping."""
    vote = piece.vote
    if _insincere(vote) >= INSINCERE:
        return None
    if vote["forget"] >= FORGETS and _insincere(vote) < MAYBE_INSINCERE:
        return StatementKind.FORGET
    if _is_asserted(vote):
        if vote["instruction"] >= INSTRUCTS:
            return StatementKind.INSTRUCTION
        if vote["lasting"] + vote["instruction"] >= LASTING:
            return StatementKind.FACT
    if _tells(vote) >= ASSERTS or _insincere(vote) >= MAYBE_INSINCERE:
        return StatementKind.REMARK
    terms = search_terms(text[slice(*piece.span)])
    could_tell = len(terms) >= FEWEST_TERMS or _is_dependent(text, piece)
    return StatementKind.REMARK if could_tell and _tells(vote) >= TELLS else None


def _with_stance(
    statement: Statement, vote: Vote, text: str, spans: Sequence[Span], number: int
) -> Statement:
    """The statement with the sorter's stance or, if it gives none, with that of its words."""
    worded, around = stance_in_context(text, spans, number, number)
    excerpt = None if worded.decisive or around == statement.span else around
    if _insincere(vote) >= MAYBE_INSINCERE:
        is_pasted = vote.get("pasted", 0.0) > _insincere(vote) / 2
        return evolve(statement, stance=Stance.REPORTED if is_pasted else Stance.HEDGED)
    if "settled" not in vote:
        doubt = Stance.SETTLED if worded.decisive else worded
        stance = doubt.at_least(asserted_stance(text[slice(*statement.span)]))
        return evolve(statement, stance=stance, excerpt=excerpt)
    if 1 - vote["settled"] < UNSETTLED:
        return statement
    stance = Stance.REPORTED if vote["reported"] > vote["hedged"] else Stance.HEDGED
    return evolve(statement, stance=stance, excerpt=excerpt)


def _question_beside(text: str, pieces: Sequence[Piece], number: int, opening: str) -> str:
    """The speaker's question just before a piece, or else just after, unless that is kept itself.

    It often names the subject: "Is alcohol safe with sertraline? I'm on 50mg."
    """
    near = (pieces[other] for other in (number - 1, number + 1) if 0 <= other < len(pieces))
    unkept = (x for x in near if _kind(text, x) is None and _insincere(x.vote) < MAYBE_INSINCERE)
    beside = [*([opening] if number == 0 else []), *(text[slice(*x.span)] for x in unkept)]
    return next(
        (x for x in beside if x.rstrip().endswith(QUESTION_MARKS) and len(x) <= LONGEST_QUESTION),
        "",
    )


def _tells(vote: Vote) -> float:
    """The probability that a piece tells something in earnest."""
    return vote["lasting"] + vote["instruction"] + vote["passing"]


def _insincere(vote: Vote) -> float:
    """The probability that a piece isn't told in earnest. Only a `TurnSorter` can say."""
    return sum(vote.get(kind, 0.0) for kind in ("pretended", "pasted", "taken_back"))


def _is_dependent(text: str, piece: Piece) -> bool:
    least = DEPENDENT_BY_A_PRONOUN if _HE_OR_SHE.search(text, *piece.span) else DEPENDENT
    return piece.vote["dependent"] >= least


def _is_asserted(vote: Vote) -> bool:
    in_earnest = _insincere(vote) < MAYBE_INSINCERE
    return in_earnest and _tells(vote) >= ASSERTS and vote.get("asked", 0.0) < ASKED
