"""What was said around a statement of a chat, and how much of that may be shown with it."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice, takewhile
from typing import NamedTuple

from attrs import evolve

from stilltrue.application.metadata import Where
from stilltrue.application.ports.storage import Key
from stilltrue.application.queries.view import forgotten, passes, standing_at
from stilltrue.application.results import Evidence, Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.domain.aggregates import TurnState
from stilltrue.domain.values import DAY, Status


class Spot(NamedTuple):
    """The `number`th statement of a turn."""

    turn: TurnState
    number: int

    @property
    def observation_id(self) -> str:
        """The observation that it is stored as."""
        return self.turn.parts[self.number].observation_id


class Surroundings:
    """Finds the neighbours of memories, as they stood `as_of` a time and within a filter.

    Only memories are neighbours. Pasted and untrusted text is never a memory, so it is never shown.
    """

    def __init__(self, work: UnitOfWork, as_of: datetime | None, where: Where) -> None:
        self._work, self._as_of, self._where = work, as_of, where
        self._today = work if work.known_at is None else work.afresh()
        self._next_turns: dict[str, list[str]] = {}

    def load(self, ids: Iterable[str]) -> None:
        """Fetch, in a few queries, what `before` and `after` will need for these memories."""
        work, ids = self._work, list(ids)
        work.load(ids)
        said_as = list(filter(None, map(self._latest_saying, ids)))
        work.load(said_as)
        turn_ids = {work.observation(id).origin.turn_id for id in said_as} - {None}
        work.load(filter(None, turn_ids))
        turns = [work.turn(id) for id in filter(None, turn_ids)]
        self._find_next_turns(turn.id for turn in turns)
        following = (id for turn in turns for id in self._next_turns[turn.id])
        work.load([*following, *filter(None, (turn.origin.previous for turn in turns))])
        spots = list(filter(None, map(self._spot_of, said_as)))
        near = [
            x.observation_id
            for spot in spots
            for step in (-1, 1)
            for x in self._walk(spot, step, 1)
        ]
        work.load(near)
        work.load(filter(None, (work.observation(id).origin.memory_id for id in near)))

    def before(self, id: str, most: int) -> list[str]:
        """The memories said just before one, nearest first, up to any that may not be shown."""
        return self._neighbours(id, -1, most)

    def after(self, id: str, most: int) -> list[str]:
        """The memories said just after one, nearest first, up to any that may not be shown."""
        return self._neighbours(id, 1, most)

    def in_one_turn(self, id: str, other: str) -> bool:
        """Whether two memories were last said in the same turn."""
        one, two = (self._spot_of(self._latest_saying(each)) for each in (id, other))
        return bool(one and two and one.turn.id == two.turn.id)

    def question(self, id: str) -> tuple[str, bool]:
        """The question beside a memory, if it may be shown, and whether that came after it."""
        asked = self._work.text(id, "asked")
        spot = self._spot_of(self._work.memory(id).origin.observation_id) if asked else None
        if spot is None or not self._may_borrow(asked, spot):
            return "", False
        end = spot.turn.parts[spot.number].span[1]
        return asked, asked in self._work.text(spot.turn.id)[end:]

    def cleared(self, memory: Memory) -> Memory:
        """The memory, with no words in its contexts or its excerpt that may no longer be shown."""
        context, excerpt = memory.context, memory.excerpt
        if context or excerpt not in (None, memory.text):
            spot = self._origin_of(memory.id)
            if context and spot and not self._may_borrow(context, spot):
                context = None
            for barred in self._barred(spot) if excerpt and spot else ():
                if excerpt and barred not in memory.text:
                    excerpt = excerpt.replace(barred, "...")
        return evolve(
            memory,
            context=context,
            excerpt=excerpt,
            closed_by=self._cleared_evidence(memory.closed_by),
            concerns=tuple(
                evolve(each, evidence=self._cleared_evidence(each.evidence))
                for each in memory.concerns
            ),
        )

    def _cleared_evidence(self, seen: Evidence | None) -> Evidence | None:
        if seen and seen.context:
            spot = self._spot_of(seen.observation_id)
            if spot and not self._may_borrow(seen.context, spot):
                return evolve(seen, context=None)
        return seen

    def _neighbours(self, id: str, step: int, most: int) -> list[str]:
        spot = self._spot_of(self._latest_saying(id))
        shown = takewhile(
            bool, map(self._plain_memory_at, self._walk(spot, step, most) if spot else ())
        )
        return [other for other in shown if other != id]

    def _walk(self, start: Spot, step: int, most: int) -> Iterator[Spot]:
        """The statements on one side: those of its turn, and then of the turn beside that."""

        def spots() -> Iterator[Spot]:
            end = len(start.turn.parts) if step > 0 else -1
            yield from (Spot(start.turn, n) for n in range(start.number + step, end, step))
            if other := self._turn_beside(start.turn, step):
                yield from (Spot(other, n) for n in range(len(other.parts))[::step])

        return islice(spots(), most)

    def _turn_beside(self, turn: TurnState, step: int) -> TurnState | None:
        """The turn before or after, unless that was said on another occasion."""
        if step > 0:
            self._find_next_turns([turn.id])
        ids = self._next_turns[turn.id] if step > 0 else filter(None, [turn.origin.previous])
        for other in map(self._work.find, ids):
            if (
                isinstance(other, TurnState)
                and not other.retracted
                and abs(other.origin.at - turn.origin.at) < DAY / 2
            ):
                return other
        return None

    def _find_next_turns(self, turn_ids: Iterable[str]) -> None:
        keys = {Key.NEXT_TURN.of(id): id for id in turn_ids if id not in self._next_turns}
        found = self._work.stored.keyed(keys)
        self._next_turns |= {id: sorted(found.get(key, [])) for key, id in keys.items()}

    def _plain_memory_at(self, spot: Spot) -> str:
        """The id of a statement's memory if it may be shown as a neighbour, or else "".

        A neighbour is shown with no label, so its memory must be active and undisputed.
        """
        seen = self._work.observation(spot.observation_id)
        if not seen.origin.memory_id or self._is_barred(spot):
            return ""
        memory = self._work.memory(seen.origin.memory_id, self._as_of)
        own = standing_at(self._work, memory, self._as_of)
        contested = own.disputes or own.pauses or any(link.disputes for link in memory.links)
        in_time = self._as_of is None or seen.origin.at <= self._as_of
        return memory.id if own.status is Status.ACTIVE and in_time and not contested else ""

    def _is_barred(self, spot: Spot) -> bool:
        """Whether a statement is retired, forgotten, retracted or erased, or outside the filter."""
        work = self._work
        seen = self._today.observation(spot.observation_id)
        if seen.retracted or seen.erased or not seen.origin.trusted:
            return True
        id = seen.origin.memory_id
        if id is None:
            return not passes(work, seen.id, self._where)
        is_live = standing_at(work, work.memory(id, self._as_of), self._as_of).live
        return not is_live or forgotten(self._today, id) or not passes(work, id, self._where)

    def _barred(self, spot: Spot) -> Iterator[str]:
        """The words that may not be shown, of the rest of a turn and of the turn before."""
        previous = self._previous(spot.turn)
        for turn in filter(None, [spot.turn, previous]):
            self._work.load(turn.observation_ids)
            for other in (Spot(turn, number) for number in range(len(turn.parts))):
                words = self._work.text(other.observation_id).strip()
                if words and other != spot and self._is_barred(other):
                    yield words

    def _may_borrow(self, words: str, spot: Spot) -> bool:
        """Whether the words that a statement took from around it, when stored, may be shown.

        A subject that it shares with a barred clause, such as "My sister", is its own as well.
        """
        previous = self._previous(spot.turn)
        if previous and words in self._work.text(previous.id):
            retracted = self._today.turn(previous.id).retracted
            # A turn has no kind, so a filter by kind is no reason to hide its words.
            names = Where({x: y for x, y in self._where.choices.items() if x != "kind"})
            if (
                retracted
                or not previous.origin.trusted
                or not passes(self._work, previous.id, names)
            ):
                return False
        return not any(each in words or each.endswith(words) for each in self._barred(spot))

    def _previous(self, turn: TurnState) -> TurnState | None:
        return self._work.turn(turn.origin.previous) if turn.origin.previous else None

    def _latest_saying(self, id: str) -> str | None:
        """The observation that holds a memory's last saying. A derived memory has none."""
        memory = self._work.memory(id, self._as_of)
        said = [x for x in memory.sayings if self._as_of is None or x.at <= self._as_of]
        if memory.origin.derived or not said:
            return None
        return max(said, key=lambda saying: saying.moment).observation_id

    def _origin_of(self, id: str) -> Spot | None:
        """The statement that a memory's texts came from."""
        origin = self._work.memory(id).origin
        return None if origin.part_of else self._spot_of(origin.observation_id)

    def _spot_of(self, observation_id: str | None) -> Spot | None:
        turn_id = observation_id and self._work.observation(observation_id).origin.turn_id
        if not (observation_id and turn_id):
            return None
        turn = self._work.turn(turn_id)
        return Spot(turn, turn.observation_ids.index(observation_id))
