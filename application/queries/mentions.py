"""Finds every record that holds some words, in any letter case, spacing or punctuation."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

from stilltrue.application.context import Context
from stilltrue.application.pipeline.slots import LISTED
from stilltrue.application.ports.storage import Query
from stilltrue.application.results import Mention
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.application.wording import BORROWED
from stilltrue.domain.errors import InvalidInput

PAGE = 5_000

_BETWEEN = re.compile(r"[\W_]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_PIECE = re.compile(r"\d|[^\W\d_]+")
_SPACED = re.compile(r"[\da-z\u0370-\u052f]")
"""Matches a digit or a Latin, Greek or Cyrillic letter, where only whole words should match.

A script such as Chinese has no spaces, so a name in it may be found anywhere.
"""


def mentions(contexts: Iterable[Context], name: str) -> list[Mention]:
    """The records with these whole words in a text, or as a speaker, source or other name."""
    pieces = _PIECE.findall(_folded(name))
    if not pieces:
        raise InvalidInput(f"There is no letter or digit in {name!r:.60} to look for.")
    edges = pieces[0][0], pieces[-1][-1]
    before, after = (r"\d" if x.isdigit() else r"[^\W\d_]" for x in edges)
    pattern = re.compile(
        (rf"(?<!{before})" if _SPACED.match(edges[0]) else "")
        + r"[\W_]*".join(map(re.escape, pieces))
        + (rf"(?!{after})" if _SPACED.match(edges[1]) else "")
    )
    found = []
    for context in contexts:
        with context.reading() as work:
            found += _matching(work, pattern)
    return found


def _matching(work: UnitOfWork, pattern: re.Pattern[str]) -> list[Mention]:
    places: dict[str, dict[str, None]] = defaultdict(dict)
    for id, slot, text in _texts(work):
        if pattern.search(_folded(text)):
            places[id][slot.partition(":")[0]] = None
    work.load(places)
    rows = [row for id in places for row in work.stored.rows(Query(prefix=id))]
    return [
        Mention(
            id=row.id,
            namespace=work.stored.namespace,
            record=row.kind.value,
            text=work.text(row.id),
            speaker=work.text(row.id, "speaker") or None,
            source=row.source,
            at=row.at,
            found_in=tuple(places[row.id]),
        )
        for row in sorted(rows, key=lambda row: (row.at, row.kind, row.id))
    ]


def holding(contexts: Iterable[Context], texts: Iterable[str]) -> list[str]:
    """The records with a text that contains one of these."""
    wanted = {_squeezed(text) for text in texts} - {""}
    found = set[str]()
    for context in contexts if wanted else ():
        with context.reading() as work:
            held = ((id, _squeezed(text)) for id, _, text in _texts(work))
            found |= {id for id, text in held if any(each in text for each in wanted)}
    return sorted(found)


def leaning_on(work: UnitOfWork, texts: Iterable[str]) -> list[tuple[str, str]]:
    """The record and slot of each `context` or `asked` that was copied from one of these texts.

    An erasure must clear those too. A bare subject, such as "My sister", doesn't count as a copy.
    """
    whole = {_squeezed(text): len(text.split()) > 1 for text in texts if _squeezed(text)}
    phrases = [text for text, several_words in whole.items() if several_words]

    def taken(context: str) -> bool:
        own = _squeezed(context)
        if len(context.split()) > 2:
            return own in whole or any(own in text or text in own for text in phrases)
        sentence = bool(own) and context.rstrip().endswith((".", "!", "?"))
        return own in whole or (sentence and any(own in text for text in phrases))

    contexts = (each for each in _texts(work) if each[1] in BORROWED) if whole else ()
    return [(id, slot) for id, slot, context in contexts if taken(context)]


def _texts(work: UnitOfWork) -> Iterator[tuple[str, str, str]]:
    after = "", ""
    while page := work.stored.all_texts(after, PAGE):
        yield from (each for each in page if each[1] not in ("question", "whole", LISTED))
        after = page[-1][:2]


def _folded(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()


def _squeezed(text: str) -> str:
    return _BETWEEN.sub("", _folded(text))
