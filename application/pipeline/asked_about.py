"""Finds the doubted memories that an assistant's question may be about. No reader is called."""

from typing import NamedTuple

from stilltrue.application.context import Context
from stilltrue.application.pipeline import index
from stilltrue.application.pipeline.forget import is_filed_elsewhere
from stilltrue.application.pipeline.shortlist import owed
from stilltrue.application.ports.language import Words
from stilltrue.application.ports.reader import Candidate, Request
from stilltrue.application.ports.storage import Kind, Query
from stilltrue.application.queries.to_ask import wording
from stilltrue.application.queries.view import open_rivals
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import ObservationState, TurnState
from stilltrue.domain.rules import doubts
from stilltrue.domain.rules.settlement import Voice
from stilltrue.domain.rules.validity import standing_before

SEARCHED, READ = 12, 4
"""How many of the closest doubted memories are looked at, and the most that a reader is given."""
CLOSE = 0.3
"""The cosine from which a question may be about a memory with which it shares no word."""

_IN_DOUBT = Query(kind=Kind.MEMORY, review=True, readable=True)


class Doubted(NamedTuple):
    """A memory that was in review or in a dispute when the question was answered."""

    id: str
    topics: list[Candidate]
    voice: Voice
    could_settle: bool
    """Whether this turn may end the doubt."""
    plainly: bool
    """The question is ours about this memory, or plainly asks the same."""
    shares_a_word: bool


def doubted_near(context: Context, turn: TurnState, request: Request) -> list[Doubted]:
    """The one doubted memory that a turn's question plainly asks about, or else the closest."""
    with context.reading() as work:
        if not work.stored.count(_IN_DOUBT, 1):
            return []
    index.index_memories(context)
    (probe,) = index.probes(context, [[request.reply]])
    with context.reading() as work:
        ids = [hit.id for hit in work.stored.search(probe, _IN_DOUBT, SEARCHED)]
        work.load(ids)
        cosines = work.stored.cosines(probe, ids)
        found = list(filter(None, (_doubted(context, work, turn, request, id) for id in ids)))
    plain = [each for each in found if each.plainly]
    plain = [each for each in plain if each.voice is Voice.ENTITLED] or plain
    if len(plain) == 1:
        return plain
    near = (x for x in found if x.shares_a_word or cosines.get(x.id, 0.0) >= CLOSE)
    return [each._replace(plainly=False) for each in near][:READ]


def _doubted(
    context: Context, work: UnitOfWork, turn: TurnState, request: Request, id: str
) -> Doubted | None:
    heard, language, memory = turn.origin, context.language, work.history(id)
    at_its_time = e.Observed(moment=heard.moment, whole_day=heard.whole_day)
    topics = owed(work, ObservationState(turn.id, at_its_time), [id])
    own = standing_before(memory, heard.moment)
    rival_ids = open_rivals(work, memory, own, heard.at)
    # A claim that only disputes another memory has no doubt of its own for an answer to end.
    disputed = own.challenged or any(each.claim_id in rival_ids for each in own.disputes)
    if not (topics and (own.reviews or disputed)) or is_filed_elsewhere(work, turn, id):
        return None
    # To answer is to affirm or deny the memory's own words, so those are what the speaker says.
    text = topics[0].text
    believed = Words(text, topics[0].speaker, topics[0].organisation)
    said = Words(text, request.speaker, request.organisation)
    voice = language.voice(believed, topics[0].epistemic, said)
    entitled = heard.trusted and turn.vouched and voice is Voice.ENTITLED
    against = (x.observation_id for x in (*own.reviews, *own.disputes) if isinstance(x, e.Effect))
    about = " ".join([text, topics[0].context or "", *(work.text(x)[:400] for x in against)])
    return Doubted(
        id,
        topics,
        voice,
        could_settle=entitled and bool(doubts.answerable(memory, own, rival_ids, heard.authority)),
        plainly=language.asks_if_still_so(request.reply, text, wording(work, id)),
        shares_a_word=not set(language.terms(about)).isdisjoint(language.terms(request.reply)),
    )
