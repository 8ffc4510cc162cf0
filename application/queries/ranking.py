"""How well memories answer a question. The weights were fitted by `benchmarks/answers`."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import MAXYEAR, MINYEAR, UTC, datetime, time

from attrs import evolve, frozen

from stilltrue.application.bm25 import bm25
from stilltrue.application.context import Context
from stilltrue.application.pipeline.index import terms_of
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.queries.question import Question, identifiers_in
from stilltrue.application.queries.surroundings import Surroundings
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.values import DAY, Days

MEANING, UNRELATED = 15.0, 0.2
"""A memory scores `MEANING` times its cosine above `UNRELATED`, which unrelated texts have."""
OWN_TERMS = 0.5
"""The weight of the BM25 score of a memory's own terms."""
PASSAGE_TERMS = 0.5
"""The weight of the BM25 score of a memory together with the statement on either side of it."""
BEFORE, AFTER = 0.15, 0.1
"""The shares that a memory gets of the scores of the statements before and after it."""
LENGTH = 1.5
"""The weight of the logarithm of a memory's length, in terms."""
SPEAKER = 4.0
"""The bonus for a memory whose speaker the question names."""
PERIOD, ONE_DAY = 4.0, 8.0
"""The bonus for a memory that is of a period that the question names, or of the very day.

It is of the day on which it was said, and of any that it names. `ONE_DAY` allows three days.
"""
LASTING = 3.0
"""The bonus for a memory that is no passing remark, if the question names no subject."""
IDENTIFIER, COMMON_IDENTIFIER, FEW_HOLDERS = 100.0, 3.0, 3
"""The bonus for having an identifier of the question's, such as `ORD-48231`.

One that more than `FEW_HOLDERS` memories have, as a version may, gets only `COMMON_IDENTIFIER`.
"""
RERANKER = 0.8
"""The weight of the reranker's log odds."""
RERANKED = 20
"""How many of the best-scoring memories are read by the reranker."""
WITH_NEIGHBOURS = 15
"""How many of the best-scoring memories have the statements beside them scored too."""
TOLD_LATER = 14 * DAY
"""How long after a named day the memories are searched for an account of it."""
UNEMBEDDED = 0.4
"""The cosine that is assumed of a memory with no vectors, which was found by its terms."""


@frozen(kw_only=True)
class Score:
    """How well one memory answers, and the signs that it answers at all."""

    id: str
    value: float
    cosine: float
    shares_terms: bool
    has_all_terms: bool
    named: bool
    """The memory has an identifier that the question has, or is of a day that it names."""
    passage: str = ""
    """What the reranker reads: the memory, after its speaker and what was said just before."""


def scores(
    context: Context,
    work: UnitOfWork,
    question: Question,
    query: Query,
    depth: int,
    surroundings: Surroundings | None = None,
) -> tuple[list[Score], bool]:
    """About `depth` of a query's memories, best first, and whether there may be more.

    With `surroundings`, each is scored as part of its passage, and its neighbours are found too.
    """
    scorer = _Scorer(context, work, question)
    ids, more = scorer.candidates(query, depth)
    found = _best_first(scorer.alone(ids))[:depth]
    if surroundings:
        found = _best_first(scorer.in_passages(found, surroundings))
    return found, more or len(ids) > depth


class Reranker:
    """Adds the judgement of the screen's `rerank` model, if any, to one question's best scores."""

    def __init__(self, context: Context, question: Question) -> None:
        self._rerank = getattr(context.screen, "rerank", None) if question.probe else None
        self._question = question
        self._log_odds: dict[str, float] = {}
        self.used = False
        """Whether the reranking model contributed to the scores that were last returned."""

    def log_odds(self, score: Score) -> float | None:
        """The model's log odds that a memory answers, if it has read that one."""
        return self._log_odds.get(score.passage)

    def __call__(self, found: Sequence[Score]) -> list[Score]:
        """The scores, best first. It calls a model, so no transaction may be open."""
        ordered, self.used = _best_first(found), False
        if not (self._rerank and ordered):
            return ordered
        passages = [score.passage for score in ordered[:RERANKED]]
        new = [passage for passage in dict.fromkeys(passages) if passage not in self._log_odds]
        log_odds = self._rerank(self._question.text, new) if new else []
        if log_odds is None:
            return ordered
        self._log_odds |= zip(new, log_odds, strict=True)
        self.used = True
        worst = min(self._log_odds[passage] for passage in passages)
        looks = (self._log_odds.get(score.passage, worst) for score in ordered)
        pairs = zip(ordered, looks, strict=True)
        return _best_first([evolve(x, value=x.value + RERANKER * look) for x, look in pairs])


class _Scorer:
    def __init__(self, context: Context, work: UnitOfWork, question: Question) -> None:
        self._context, self._work, self._question = context, work, question
        comparable = work.stored.screen() == context.screen.name
        self._probe = question.probe if comparable else None
        self._weights: dict[str, float] = {}
        self._terms: dict[str, list[str]] = {}
        self._holders = Counter[str]()
        """How many of the memories scored have each of the question's identifiers."""
        self._matches: dict[str, float] = {}
        """What each memory scores by its own meaning and terms."""

    def candidates(self, query: Query, depth: int) -> tuple[list[str], bool]:
        """The ids of the memories worth scoring, and whether a deeper search may find more.

        They are close in meaning to the question, share its terms, or are of the days that it
        names.
        """
        stored, question = self._work.stored, self._question
        rarity, by_terms = stored.match(question.terms, query, depth)
        self._weights = {term: rarity[term] * question.terms[term] for term in rarity}
        searches = [by_terms, self._unindexed(query)]
        if self._probe:
            for each in [query, *_on_the_days(query, question.days)]:
                searches.append([hit.id for hit in stored.search(self._probe, each, depth)])
        ids = list(dict.fromkeys(id for found in searches for id in found))
        return ids, any(len(found) >= depth for found in searches)

    def alone(self, ids: Collection[str]) -> list[Score]:
        """Score memories without their neighbours."""
        work, question = self._work, self._question
        work.load(ids)
        ids = [id for id in ids if work.find_memory(id)]
        cosines = work.stored.cosines(self._probe, ids) if self._probe else {}
        identifiers = {id: self._identifiers_shared(id) for id in ids}
        self._holders.update(each for id in ids for each in identifiers[id])
        found = []
        for id in ids:
            terms, cosine = self._terms_of(id), cosines.get(id, UNEMBEDDED)
            by_terms = bm25(self._weights, terms)
            if not (by_terms or id in cosines):
                continue
            self._matches[id] = MEANING * (cosine - UNRELATED) + OWN_TERMS * by_terms
            named = self._for_its_day(id)
            for each in identifiers[id]:
                named += IDENTIFIER if self._holders[each] <= FEW_HOLDERS else COMMON_IDENTIFIER
            found.append(
                Score(
                    id=id,
                    value=self._matches[id] + named + self._for_what_it_is(id),
                    cosine=cosine,
                    shares_terms=by_terms > 0,
                    has_all_terms=by_terms > 0 and question.terms.keys() <= set(terms),
                    named=named > 0,
                    passage=work.text(id),
                )
            )
        return found

    def in_passages(self, found: list[Score], surroundings: Surroundings) -> list[Score]:
        """Score each memory again with its neighbours, and score those of the best as well."""
        surroundings.load(score.id for score in found)
        best = [score.id for score in found[:WITH_NEIGHBOURS]]
        beside = {
            *(x for id in best for x in surroundings.before(id, 1) + surroundings.after(id, 1))
        }
        new = self.alone(sorted(beside.difference(score.id for score in found)))
        surroundings.load(score.id for score in new)
        return [self._in_passage(score, surroundings) for score in [*found, *new]]

    def _in_passage(self, score: Score, surroundings: Surroundings) -> Score:
        work, id = self._work, score.id
        before, after = surroundings.before(id, 1), surroundings.after(id, 1)
        beside = (self._context.language.terms(work.text(other)) for other in before + after)
        terms = [*self._terms_of(id), *(term for each in beside for term in each)]
        value = score.value + PASSAGE_TERMS * bm25(self._weights, terms)
        for share, others in ((BEFORE, before), (AFTER, after)):
            value += sum(share * max(self._matches.get(other, 0), 0) for other in others)

        earlier = "".join(work.text(other)[-150:] for other in before)
        borrowed = [
            x for x in (work.text(id, "asked"), work.text(id, "context")) if x not in earlier
        ]
        speaker = work.text(id, "speaker")
        parts = [speaker and f"{speaker}:", *borrowed, earlier, work.text(id), *self._replaced(id)]
        return evolve(score, value=value, passage=" ".join(filter(None, parts)))

    def _replaced(self, id: str) -> list[str]:
        """What a successor took the place of, which may be all that names its subject."""
        topics = sorted(filter(None, self._work.memory(id).topics()))
        return [f"(Before: {self._work.text(topic)})" for topic in topics[:1]]

    def _for_what_it_is(self, id: str) -> float:
        """The part of a memory's score that comes from its speaker, its kind and its length.

        Length counts because a statement of few words seldom answers.
        """
        value = LENGTH * math.log1p(min(len(self._context.language.terms(self._work.text(id))), 15))
        if self._work.text(id, "speaker") in self._question.speakers:
            value += SPEAKER
        if self._question.floor == -math.inf and not self._work.memory(id).minor:
            value += LASTING
        return value

    def _for_its_day(self, id: str) -> float:
        if not self._question.days:
            return 0.0
        its_days = []
        for said in self._work.memory(id).sayings:
            its_days.append(Days(said.day, said.day))
            its_days += self._context.language.days_named(self._work.text(id), said.day)
        weights = [
            ONE_DAY if max(asked.length, own.length) <= 3 else PERIOD
            for asked in self._question.days
            for own in its_days
            if asked.overlaps(own)
        ]
        return max(weights, default=0.0)

    def _identifiers_shared(self, id: str) -> set[str]:
        wanted = self._question.identifiers
        return wanted and wanted & identifiers_in(self._work.text(id))

    def _terms_of(self, id: str) -> list[str]:
        if id not in self._terms:
            self._terms[id] = terms_of(self._context.language, self._work, id)
        return self._terms[id]

    def _unindexed(self, query: Query) -> list[str]:
        """The memories that wait to be embedded and match the question's terms, best first.

        The index lacks them, so their texts are all read.
        """
        stored, terms = self._work.stored, self._context.language.terms
        if not stored.unindexed(Kind.MEMORY, 1):
            return []
        ids = [row.id for row in stored.rows(query)]
        matches = {
            id: bm25(self._weights, terms(f"{texts.get('context', '')} {texts.get('text', '')}"))
            for id, texts in stored.texts(stored.unindexed(Kind.MEMORY, len(ids), ids)).items()
        }
        return sorted(filter(matches.get, matches), key=lambda id: (-matches[id], id))[:200]


def _on_the_days(query: Query, named: Sequence[Days]) -> Iterator[Query]:
    """The query for what was said on the days named, and for what was said soon after."""
    # The calendar's first and last years leave no room for the margins.
    for days in [x for x in named if x.first.year > MINYEAR and x.last.year < MAXYEAR][:2]:
        first, end = (datetime.combine(day, time(), UTC) for day in (days.first, days.last + DAY))
        for since, through in ((first - DAY / 2, end + DAY / 2), (end, end + TOLD_LATER)):
            yield evolve(query, since=since, through=min(through, query.through or through))


def _best_first(found: Sequence[Score]) -> list[Score]:
    return sorted(found, key=lambda score: (-score.value, score.id))
