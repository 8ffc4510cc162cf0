"""Works out what a query asks for: its terms and vectors, and the people and days that it names."""

import re
from collections.abc import Sequence
from datetime import datetime

from attrs import frozen

from stilltrue.application.context import Context
from stilltrue.application.metadata import Where
from stilltrue.application.pipeline.index import probes
from stilltrue.application.ports.storage import Kind, Probe, Query
from stilltrue.application.queries.aliases import other_names
from stilltrue.application.queries.view import passes
from stilltrue.application.scripts import UNSPACED, spaced_only
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.values import Days

ASIDE = 0.5
"""The weight of a term that is in a long query, but not in the sentences of it that ask."""
LONGEST_EMBEDDED = 2_000
"""How many characters of a long query are embedded, beside its sentences that ask."""
SPEAKERS_AMONG = 40
"""How many memories with a query's terms are looked at, to find the speakers that it names."""

_IDENTIFIER = re.compile(r"(?<![\w./-])(?=[\w./-]*(?:\d|\w[_/.]\w))[\w./-]{3,}(?<![./-])")


@frozen(kw_only=True)
class Question:
    """What is asked. With no `probe`, it is searched for by its terms alone."""

    text: str
    """The query, or of a long one only the sentences that ask."""
    terms: dict[str, float]
    """Each term, and what it counts for: 1, or `ASIDE`."""
    identifiers: set[str]
    speakers: set[str]
    days: list[Days]
    probe: Probe | None
    floor: float | None
    """The cosine under which a memory is no answer, if the embedding model gives one.

    It is -inf if the question names no subject, so that any memory may answer.
    """


def understand(
    contexts: Sequence[Context], query: str, as_of: datetime | None, where: Where, *, embed: bool
) -> Question:
    """Read a query against the aliases and the speakers of some namespaces."""
    first = contexts[0]
    asking = first.language.asking(query)
    text = " ".join(asking)
    aliases, speakers = list[str](), set[str]()
    for context in contexts:
        with context.reading() as work:
            known = other_names(work, text, as_of)
            aliases += (each.other for each in known if passes(work, each.memory_id, where))
            speakers |= _speakers_named(context, work, " ".join([text, *aliases]))
    also = f" ({', '.join(dict.fromkeys(aliases))})" if aliases else ""

    probe = floor = None
    if embed:
        parts = [text, *asking, query[:LONGEST_EMBEDDED]]
        wordings = [_without_names(first, each, speakers) + also for each in parts]
        (probe,) = probes(first, [[*dict.fromkeys(wordings)]])
        probe = Probe(probe.vectors)
        floor = first.floor(text, probe)
    terms = dict.fromkeys(first.language.terms(query), ASIDE)
    terms |= dict.fromkeys(first.language.terms(text + also), 1.0)
    return Question(
        text=text + also,
        terms=terms,
        identifiers=identifiers_in(text),
        speakers=speakers,
        days=first.language.days_named(text, (as_of or first.clock().astimezone()).date()),
        probe=probe,
        floor=floor,
    )


def identifiers_in(text: str) -> set[str]:
    """The identifiers in a text, such as `ORD-48231`, `3.4.3` or a path, but no year or count."""
    found = (each.casefold() for each in _IDENTIFIER.findall(spaced_only(text)))
    return {each for each in found if not each.isdigit() or len(each) > 4}


def _speakers_named(context: Context, work: UnitOfWork, text: str) -> set[str]:
    """The speakers whose first name is in a text. A memory has its speaker among its terms."""
    if "speaker" not in work.stored.tag_names():
        return set()
    terms = set(context.language.terms(text))
    ids = work.stored.match(terms, Query(kind=Kind.MEMORY, readable=True), SPEAKERS_AMONG).ids
    speakers = {texts.get("speaker", "") for texts in work.stored.texts(ids).values()}
    words = set(re.findall(r"\w+", spaced_only(text).casefold()))

    def is_named(speaker: str) -> bool:
        first_name = re.findall(r"\w+", speaker.casefold())[:1]
        return any(x in (text if UNSPACED.search(x) else words) for x in first_name)

    return {x for x in speakers if context.language.terms(x) and is_named(x)}


def _without_names(context: Context, text: str, speakers: set[str]) -> str:
    """The text without these speakers' names, for embedding, unless nothing else is left.

    A name would bring all that its speaker said close, whatever that is about.
    """
    names = {name for speaker in speakers for name in re.findall(r"\w+", speaker)}
    if not names:
        return text
    rest = re.sub(rf"(?i)\b(?:{'|'.join(sorted(names))})(?:['’]s)?\b ?", "", text)
    return rest if context.language.terms(rest) else text
