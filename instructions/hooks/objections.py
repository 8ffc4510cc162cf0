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
from stilltrue.application.pipeline.record import Place, filed_stance, store_observation
from stilltrue.application.ports.host import Item
from stilltrue.application.ports.reader import Candidate, Finding, Reader, Reading, Request
from stilltrue.application.ports.storage import Key, Kind, Query, Row
from stilltrue.application.queries.memories import LIVE, seen_at
from stilltrue.application.queries.namespaces import MIRRORED
from stilltrue.application.results import Backlog
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.application.wording import in_context
from stilltrue.domain import events as e
from stilltrue.domain.opinions import Opinion
from stilltrue.domain.rules import tools
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.rules.relevance import terms
from stilltrue.domain.values import Status, digest

HOST = "instructions"
BATCH = 100
"""How many new lines go into one transaction, which a prompt's own write may have to wait for."""
RIVAL_TOOLS = "rival tools"
"""Who finds that the user has taken up a tool in place of the one that a line names."""
_HARMLESS = (Disposition.UNRELATED, Disposition.CONFIRMED)


@frozen
class Objection:
    """What the user said against a line, and when. Unless it is `sure`, the line is in doubt."""

    said: str
    at: datetime
    sure: bool


@frozen
class _LineReader:
    """Has only the pairs read that share a word or a kind of tool, and adds what `tools` finds."""

    reader: Reader

    @property
    def name(self) -> str:
        return self.reader.name

    def read(self, request: Request) -> Reading:
        reading = self.reader.read(evolve(request, could_bear=_could_bear))
        said = in_context(request.text, request.before)
        findings = {x.candidate.key: x for x in reading.findings if _could_bear(x.candidate, said)}
        for line in request.candidates.offered:
            found = findings.get(line.key)
            lets_it_stand = not found or found.opinion.disposition in _HARMLESS
            if lets_it_stand and tools.displaces(said, in_context(line.text, line.context)):
                doubt = Opinion(Disposition.UNCERTAIN)
                findings[line.key] = Finding(candidate=line, opinion=doubt, found_by=RIVAL_TOOLS)
        return evolve(reading, findings=list(findings.values()))


def _could_bear(line: Candidate, said: str) -> bool:
    words = f"{line.replaced or ''} {in_context(line.text, line.context)}"
    return bool(terms(words) & terms(said)) or tools.akin(said, words)


def follows_lines(context: Context) -> bool:
    """Whether it has ever been given any."""
    with _mirror(context).reading() as work:
        return work.find(MIRRORED) is not None


def follow_lines(context: Context, lines: Mapping[str, datetime | None]) -> None:
    """Take these as all the lines, each with when it was written. A line keeps its first date."""
    mirror = _mirror(context)
    items = [Item(digest(text), text, at) for text, at in lines.items()]
    with mirror.reading() as work:
        held = work.stored.keyed(Key.ITEM)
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
        rows = work.stored.rows(Query(kind=Kind.OBSERVATION, readable=True))
        copies = {x.source.removeprefix(COPY_OF): x for x in rows if x.source.startswith(COPY_OF)}
    with context.reading() as work:
        rows = work.stored.rows(Query(kind=Kind.MEMORY, statuses=LIVE))
        live = [row for row in rows if not row.until or row.until > work.now]
        current = {row.id for row in live if _is_copy(work, copies.get(row.id), row)}
    for id in copies.keys() - current:
        retract(mirror, copies[id].id, by=HOST, defer=True)
    for row in live:
        if row.id not in current:
            _copy(context, row.id)
    mirror = evolve(mirror, reader=_LineReader(context.reader), chosen_policy=context.policy)
    return catch_up(mirror, limit=limit, shared=False, progress=None)


def objections(context: Context) -> dict[str, Objection]:
    """By the text of each line that a live memory of the user's stands against."""
    with _mirror(context).reading() as work:
        retired = Query(kind=Kind.MEMORY, statuses=(Status.SUPERSEDED, Status.REFUTED))
        rows = work.stored.rows(retired) + work.stored.rows(Query(kind=Kind.MEMORY, review=True))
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
            stance=filed_stance(context, texts["text"], memory.own_stance),
            follows=texts.get("context", ""),
            vouched=vouched,
        )
    with context.reading() as work:
        erased_meanwhile = work.memory(id).erased
    if erased_meanwhile:
        erase(context, [copy])
