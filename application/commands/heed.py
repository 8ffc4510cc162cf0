"""Holds the lines of an agent's instruction files against what its user has said.

The lines are kept in a mirror, so they are never recalled. Its evidence is a copy of each of the
user's live memories, which is retracted when that memory ends, and erased with it.
"""

import sys
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from attrs import evolve, frozen

from stilltrue.application.commands import follow
from stilltrue.application.commands.catch_up import catch_up
from stilltrue.application.commands.erase import COPY_OF, erase
from stilltrue.application.commands.retract import retract
from stilltrue.application.context import Context
from stilltrue.application.inputs import NewObservation
from stilltrue.application.pipeline.record import Place, store_observation
from stilltrue.application.ports.host import Item
from stilltrue.application.ports.judge import Ask, Judge, Pair
from stilltrue.application.ports.storage import Key, Kind, Query, Row
from stilltrue.application.queries.memories import LIVE, seen_at
from stilltrue.application.queries.namespaces import MIRRORED
from stilltrue.application.results import Backlog
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.application.wording import in_context
from stilltrue.domain import events as e
from stilltrue.domain.rules import tools
from stilltrue.domain.rules.disposition import Policy, Votes
from stilltrue.domain.rules.relevance import terms
from stilltrue.domain.sayings import filed_stance
from stilltrue.domain.values import Status, digest

HOST = "instructions"
BATCH = 100
"""How many new lines go into one transaction, which a prompt's own write may have to wait for."""


@frozen
class Objection:
    """What the user said against a line, and when. Unless it is `sure`, the line is in doubt."""

    said: str
    at: datetime
    sure: bool


@frozen
class _Guided:
    """A judge that sees only the pairs with a word or a kind of tool in common."""

    judge: Judge
    policy: Policy

    @property
    def name(self) -> str:
        return self.judge.name

    def vote(self, pairs: Sequence[Pair], ask: Ask) -> Sequence[Votes]:
        near = {
            place: pair
            for place, pair in enumerate(pairs)
            for line in [f"{pair.updates or ''} {pair.memory}"]
            if terms(line) & terms(pair.evidence) or tools.akin(pair.evidence, line)
        }
        votes = [Votes(bears=0, still_true=1, model="words")] * len(pairs)
        voted = self.judge.vote(list(near.values()), ask) if near else []
        for (place, pair), own in zip(near.items(), voted, strict=True):
            votes[place] = tools.doubted(own, self.policy, pair.evidence, pair.memory)
        return votes


def follows_lines(context: Context) -> bool:
    """Whether it has ever been given any."""
    with _mirror(context).reading() as work:
        return work.find(MIRRORED) is not None


def follow_lines(context: Context, lines: Mapping[str, datetime | None]) -> None:
    """Take these as all the lines, each with when it was written. A line keeps its first date."""
    mirror = _mirror(context)
    items = [Item(digest(text), text, at) for text, at in lines.items()]
    with mirror.reading() as work:
        held = work.reader.keyed(Key.ITEM)
    keyed = follow.keyed(HOST, items).items()
    new = [item for key, item in keyed if Key.ITEM.of(key) not in held]
    known = [item for key, item in keyed if Key.ITEM.of(key) in held]
    for count in range(BATCH, len(new) + BATCH + (not new), BATCH):
        follow.follow(mirror, HOST, [*known, *new[:count]], sys.maxsize, check=False)


def weigh(context: Context, *, limit: int | None = None) -> Backlog:
    """Bring the evidence in step with the user's memories, and judge up to `limit` records."""
    if not follows_lines(context):
        return Backlog(done=0, pending=0)
    mirror = _mirror(context)
    with mirror.reading() as work:
        rows = work.reader.rows(Query(kind=Kind.OBSERVATION, readable=True))
        copies = {x.source.removeprefix(COPY_OF): x for x in rows if x.source.startswith(COPY_OF)}
    with context.reading() as work:
        rows = work.reader.rows(Query(kind=Kind.MEMORY, statuses=LIVE))
        live = [row for row in rows if not row.until or row.until > work.now]
        current = {row.id for row in live if _is_copy(work, copies.get(row.id), row)}
    for id in copies.keys() - current:
        retract(mirror, copies[id].id, by=HOST, defer=True)
    for row in live:
        if row.id not in current:
            _copy(context, row.id)
    mirror = evolve(mirror, judge=_Guided(context.judge, context.policy))
    return catch_up(mirror, limit=limit, shared=False, progress=None)


def objections(context: Context) -> dict[str, Objection]:
    """By the text of each line that a live memory of the user's stands against."""
    with _mirror(context).reading() as work:
        retired = Query(kind=Kind.MEMORY, statuses=(Status.SUPERSEDED, Status.REFUTED))
        rows = work.reader.rows(retired) + work.reader.rows(Query(kind=Kind.MEMORY, review=True))
        against = [
            (line, work.text(effect.observation_id, "source").removeprefix(COPY_OF))
            for line in seen_at(work, [row.id for row in rows], None)
            if line.closed_by or line.concerns or line.rivals
            for effect in work.memory(line.id).effects
            if not isinstance(effect, e.Confirmed | e.Paused)
        ]
    with context.reading() as work:
        said = {x.id: x for x in seen_at(work, [id for _, id in against], None) if x.status.live}
    return {
        line.text: Objection(in_context(x.text, x.context), x.at, sure=not line.status.live)
        for line, id in against
        if (x := said.get(id))
    }


def _mirror(context: Context) -> Context:
    return evolve(context, namespace=f"{context.namespace}/{HOST}")


def _is_copy(work: UnitOfWork, copy: Row | None, memory: Row) -> bool:
    """One that is said again counts from then, and so against lines that were written since."""
    if copy is None or memory.changed < copy.changed:
        return copy is not None
    sayings = work.memory(memory.id).sayings
    return not sayings or _last(work, sayings).at <= copy.at


def _last(work: UnitOfWork, sayings: Sequence[e.Saying]) -> e.Saying:
    """The saying that a copy stands for: the latest that is vouched for, if any is."""
    return max(sayings, key=lambda said: (_vouched(work, said), said.moment))


def _vouched(work: UnitOfWork, said: e.Saying) -> bool:
    return not said.observation_id or work.observation(said.observation_id).origin.vouched


def _copy(context: Context, id: str) -> None:
    with context.reading() as work:
        memory, texts = work.memory(id), work.texts(id)
        if memory.erased or not memory.sayings:
            return
        last = _last(work, memory.sayings)
        vouched = _vouched(work, last)
    new = NewObservation(texts["text"], source=COPY_OF + id, speaker=texts.get("speaker"))
    with _mirror(context).writing() as work:
        copy = store_observation(
            context,
            work,
            evolve(new, exhaustive=tools.takes_one_up(new.text)),
            Place(last.moment, last.whole_day, UTC),
            stance=filed_stance(texts["text"], memory.own_stance),
            follows=texts.get("context", ""),
            vouched=vouched,
        )
    with context.reading() as work:
        erased_meanwhile = work.memory(id).erased
    if erased_meanwhile:
        erase(context, [copy])
