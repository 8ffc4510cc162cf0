"""How well the speaker's memories match what an order such as "Forget my address" names.

The thresholds were fitted by `benchmarks/forgetting.py`.
"""

from typing import NamedTuple

from stilltrue.application.context import Context
from stilltrue.application.pipeline.index import index_memories, probes
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.values import Moment

SEARCHED, RERANKED = 500, 12
"""How many of the closest memories are looked through for the speaker's, and how many are kept."""
MEANING, RERANKER, TERMS = 10.0, 0.3, 2.0
"""The weights of the cosine, the reranker's log odds and the share of the subject's terms."""
LIKELY = 1.0
"""The score from which a memory may be meant, and is worth asking about."""
SURE_BY_TERMS, SURE_BY_MEANING, SURE_IN_PART = 3.0, 5.5, 10.0
"""The score from which a memory is meant, if it has all, none or some of the subject's terms.

Some is the most suspect: "my passport number" shares a word with the phone number.
"""
MARGIN = 4.0
"""A memory that scores within this of the best may be meant as well."""


class Match(NamedTuple):
    """A memory that an order may mean. One that is `likely` but not `sure` is asked about."""

    id: str
    score: float
    likely: bool
    sure: bool
    has_all_terms: bool


def matches(context: Context, turn_id: str, subject: str, before: Moment) -> list[Match]:
    """The closest memories that a turn's speaker said before a moment, live or not, best first."""
    index_memories(context)
    (probe,) = probes(context, [[subject]])
    said = Query(kind=Kind.MEMORY, readable=True, through=before.at)
    with context.reading() as work:
        hits = work.stored.search(probe, said, SEARCHED)
        work.load(hit.id for hit in hits)
        own = [x.id for x in hits if is_own(work, turn_id, x.id, before)][:RERANKED]
        cosines = work.stored.cosines(probe, own)
        texts = [work.text(id) for id in own]
        passages = [f"{work.text(id, 'context')} {work.text(id)}".strip() for id in own]
    rerank, language = getattr(context.screen, "rerank", None), context.language
    log_odds = rerank(subject, passages) if rerank and own else None
    asked, found = set(language.terms(subject)), []
    for place, (id, text, passage) in enumerate(zip(own, texts, passages, strict=True)):
        share = len(asked.intersection(language.terms(passage))) / max(len(asked), 1)
        score = MEANING * cosines.get(id, 0.0) + TERMS * share
        if log_odds:
            score += RERANKER * log_odds[place]
            needed = {1.0: SURE_BY_TERMS, 0.0: SURE_BY_MEANING}.get(share, SURE_IN_PART)
            likely, sure = score >= LIKELY, score >= needed
        else:  # The thresholds mean nothing without the reranker, so only the words count.
            likely, sure = share > 0, share == 1
        fits = language.may_name(subject, text) and language.has_particulars_of(passage, subject)
        if likely or log_odds:
            found.append(Match(id, score, likely or share == 1, sure and fits, share == 1))
    return sorted(found, key=lambda each: (-each.score, each.id))


def is_own(work: UnitOfWork, turn_id: str, memory_id: str, before: Moment) -> bool:
    """Whether a turn's speaker said a memory before a moment. A document's words are nobody's."""
    memory = work.memory(memory_id)
    said = not memory.erased and memory.first.moment < before
    return said and same_speaker(work, turn_id, memory_id) and not work.text(memory_id, "document")


def same_speaker(work: UnitOfWork, one: str, other: str) -> bool:
    """Whether two records have one speaker. A record that names none is the user's."""

    def speaker(id: str) -> tuple[str, str]:
        name, organisation = work.text(id, "speaker") or "user", work.text(id, "organisation")
        return name.casefold(), organisation.casefold()

    return speaker(one) == speaker(other)
