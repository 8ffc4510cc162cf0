"""What a statement leaves out of the sentence that it was drawn from."""

from collections.abc import Iterator
from functools import cache

from stilltrue.adapters.readers.english.certainty.clauses import Clause
from stilltrue.adapters.readers.english.certainty.lexicon.hedge import HEDGE
from stilltrue.adapters.readers.english.certainty.marker import Form, Marker
from stilltrue.adapters.readers.english.certainty.negation import dropped_negations
from stilltrue.adapters.readers.english.certainty.neighbours import ABOUT_CLAIMS
from stilltrue.adapters.readers.english.certainty.qualifiers import WEAKNESS
from stilltrue.adapters.readers.english.certainty.scope import Parse
from stilltrue.adapters.readers.english.certainty.words import Phrases, content
from stilltrue.domain.values import Stance

_FURTHER_POINT = Phrases(
    "and|so|because|since|while|whereas|which|who|suggesting|indicating|implying|raising",
    "(?:possibly|probably|perhaps|maybe|likely|presumably|apparently) (?:because|due|owing|by|as)",
)
_POINTS_BACK = Phrases("this|that|these|it|they|however|but|though")
_LOCAL = Phrases("may|might|could|should \\w+|probably|possibly|likely|unclear|unknown")
_TYING = Phrases("when|whenever|once|after|with|without|only|upon|until|requires?|needs?|depends?")


def dropped(source: Parse, statement: Parse) -> Iterator[str]:
    """Yield the source's hedges, limits and negations that the statement should have kept."""
    if not source.clauses:
        return
    covered = 0
    for marker in sorted(_dropped_markers(source, statement), key=lambda m: (m.start, -m.end)):
        if marker.end > covered:
            covered = marker.end
            yield source.wording(marker)
    # "The claim that it leaks is false" keeps the negation of "it does not leak".
    if statement.stance not in (Stance.DISPUTED, Stance.REFUTED):
        yield from dropped_negations(source, statement)


def _dropped_markers(source: Parse, statement: Parse) -> Iterator[Marker]:
    said, own = statement.content, statement.stance
    tied = any(_TYING.within(clause.line) for clause in statement.clauses) or any(
        marker.form is not Form.WORD for marker in statement.markers
    )
    # The clause of the source that the statement was mostly drawn from.
    home = max(range(len(source.clauses)), key=lambda at: len(source.clauses[at].content & said))
    beyond = said - source.clauses[home].content
    spoken = {word.text for clause in statement.clauses for word in clause.words}

    @cache
    def apart(at: int) -> bool:
        return at != home and _stands_apart(source.clauses, at, home, beyond)

    @cache
    def kept(at: int) -> bool:
        """Whether the statement has at least two thirds of this clause's words."""
        stems = source.clauses[at].content
        return bool(stems) and 3 * len(stems & said) >= 2 * len(stems)

    for marker in (*source.markers, *(each for each in source.set_aside if each.clause == home)):
        if marker.stance is Stance.REPORTED:
            continue
        if marker.stance is Stance.SETTLED:
            missing = not (tied or own.distorting) and marker.clause >= home
            missing = missing and not (marker.clause > home and kept(marker.clause))
        elif own is Stance.REFUTED and source.stance is Stance.DISPUTED:
            missing = True  # The source only disputes what the statement calls false.
        elif own.at_least(marker.stance) is own:
            missing = False
        elif marker.form is Form.QUALIFIER:
            missing = not (kept(marker.clause) and _limits_kept(source, marker, spoken))
        elif marker.form is Form.CONDITION:
            missing = not (
                tied and kept(marker.clause) and not said <= source.clauses[marker.clause].content
            )
        else:
            local = marker.clause > home or _LOCAL.opens(source.wording(marker))
            missing = not (marker.stance is Stance.HEDGED and local and apart(marker.clause))
        if missing:
            yield marker


def _limits_kept(source: Parse, marker: Marker, spoken: set[str]) -> bool:
    """Whether a statement with the words `spoken` keeps the sense of an "except" at `marker`.

    "Except on Windows" must not become "on Windows". Any other marker passes.
    """
    return source.clauses[marker.clause].link != "except" or bool(
        spoken & {"except", "not", "but", "apart", "excluding", "other", "outside"}
    )


def _stands_apart(clauses: tuple[Clause, ...], at: int, home: int, beyond: frozenset[str]) -> bool:
    """Whether clause `at` makes a point of its own, which the statement doesn't draw on.

    `home` is the clause that the statement mostly came from, and `beyond` holds the statement's
    words that are not in that clause.
    """
    clause = clauses[at]
    subject = content(HEDGE.blank(clause.line).replace("_", "").split()) - ABOUT_CLAIMS
    if clause.content & beyond or not subject or WEAKNESS.within(clause.line):
        return False
    if at < home:
        main = clauses[home]
        conceded = clause.link in ("although", "though", "while")
        return conceded or main.after in (";", ".") or main.link in ("and", "but")
    if clause.after in (";", "."):
        return len(subject) > 1 and not _POINTS_BACK.opens(clause.line)
    return bool(_FURTHER_POINT.opens(clause.line))
