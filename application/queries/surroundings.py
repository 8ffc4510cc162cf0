"""What was said around a statement of a chat, and how much of that may be shown with it."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice, takewhile
from typing import NamedTuple

from attrs import evolve

from stilltrue.application.metadata import Where
from stilltrue.application.ports.storage import Key
from stilltrue.application.queries.view import faded, forgotten, passes, standing_at
from stilltrue.application.queries.withdrawn import is_withdrawn, memories_of
from stilltrue.application.results import Evidence, Memory
from stilltrue.application.unit_of_work import UnitOfWork
from stilltrue.application.wording import words
from stilltrue.domain.aggregates import TurnState
from stilltrue.domain.values import DAY, Status, blanked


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
        # A kind hides no words, so a filter by kind leaves a line the context that it needs.
        self._names = Where({x: y for x, y in where.choices.items() if x != "kind"})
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
            closed_by=memory.closed_by and self.cleared_evidence(memory.closed_by),
            concerns=tuple(
                evolve(each, evidence=each.evidence and self.cleared_evidence(each.evidence))
                for each in memory.concerns
            ),
        )

    def cleared_evidence(self, seen: Evidence) -> Evidence:
        """The evidence, without its context if that may no longer be shown."""
        if seen.context:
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
        if not passes(self._work, seen.origin.memory_id, self._where):
            return ""
        memory = self._work.memory(seen.origin.memory_id, self._as_of)
        own = standing_at(self._work, memory, self._as_of)
        contested = own.disputes or own.pauses or any(link.disputes for link in memory.links)
        in_time = self._as_of is None or seen.origin.at <= self._as_of
        return memory.id if own.status is Status.ACTIVE and in_time and not contested else ""

    def _is_barred(self, spot: Spot) -> bool:
        """Whether a statement is withdrawn or retired, or outside the filter.

        A remark that has only outlived `keep_remarks` is not barred, since it may still be true.
        """
        work = self._work
        seen = work.observation(spot.observation_id)
        if is_withdrawn(work, seen.id) or not seen.origin.trusted:
            return True
        for id in memories_of(work, seen):
            memory = work.memory(id, self._as_of)
            status = standing_at(work, memory, self._as_of).status
            if not (status.live or (status is Status.EXPIRED and faded(work, memory))):
                return True
        return not passes(work, seen.origin.memory_id or seen.id, self._names)

    def _barred(self, spot: Spot) -> Iterator[str]:
        """The words that may not be shown, of the rest of a turn and of the turn before."""
        for turn in filter(None, [spot.turn, self._previous(spot.turn)]):
            others = (other for other in self._spots(turn) if other != spot)
            texts = [self._work.text(x.observation_id) for x in others if self._is_barred(x)]
            yield from filter(None, map(str.strip, [*texts, *self._orders_to_forget(turn)]))

    def _may_borrow(self, borrowed: str, spot: Spot) -> bool:
        """Whether the words that a statement took from around it, when stored, may be shown.

        A subject that it shares with a barred clause, such as "My sister", is its own as well.
        """
        work, previous = self._work, self._previous(spot.turn)
        from_before = borrowed not in work.text(spot.turn.id)
        for id in spot.turn.asked_about if from_before else ():  # The question repeats these.
            if forgotten(work.today, id) or not passes(work, id, self._names):
                return False
        if previous and from_before and not self._lends(previous, borrowed, spot.turn):
            return False
        return not any(each in borrowed or each.endswith(borrowed) for each in self._barred(spot))

    def _lends(self, previous: TurnState, borrowed: str, turn: TurnState) -> bool:
        """Whether a turn may show words of the one before it, or of the reply between them."""
        work = self._work
        if turn.origin.quotes_previous:
            shown = previous.origin.trusted and not work.today.turn(previous.id).retracted
            text = work.text(previous.id)  # It is empty once the turn has expired.
            is_own = not text or borrowed in blanked(text, previous.disowned)
            return shown and is_own and passes(work, previous.id, self._names)
        # A reply repeats what it was told in words of its own.
        withdrawn = (x for x in self._spots(previous) if is_withdrawn(work, x.observation_id))
        told = [
            *(work.text(x.observation_id) for x in withdrawn),
            *self._orders_to_forget(previous),
        ]
        return words(borrowed).isdisjoint(words(" ".join(told)))

    def _spots(self, turn: TurnState) -> list[Spot]:
        self._work.load(turn.observation_ids)
        return [Spot(turn, number) for number in range(len(turn.parts))]

    def _orders_to_forget(self, turn: TurnState) -> list[str]:
        """Such an order often repeats what is to be forgotten."""
        return [self._work.text(turn.id)[slice(*span)] for span in turn.forget]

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
        """The statement that a memory's texts came from. A surviving clause has its whole's."""
        origin = self._work.memory(id).origin
        return (
            self._origin_of(origin.part_of)
            if origin.part_of
            else self._spot_of(origin.observation_id)
        )

    def _spot_of(self, observation_id: str | None) -> Spot | None:
        turn_id = observation_id and self._work.observation(observation_id).origin.turn_id
        if not (observation_id and turn_id):
            return None
        turn = self._work.turn(turn_id)
        return Spot(turn, turn.observation_ids.index(observation_id))
