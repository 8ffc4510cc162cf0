"""Turns the events of format 1 into today's, one for one. No other file knows what they held.

Format 1 kept names in events, broke ties in time by a checksum of the text, let a date lie in the
future, and stored what older rules made of a speaker and an echo.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import datetime, timedelta
from itertools import groupby
from typing import Any

import attrs
import orjson

from stilltrue.adapters.readers.english.agreement import echoes
from stilltrue.adapters.readers.english.passages import passages
from stilltrue.adapters.readers.english.sentences import split_sentences
from stilltrue.adapters.readers.english.voice import ASSISTANT, person, voice
from stilltrue.adapters.storage.codec import decode, is_known
from stilltrue.adapters.storage.tables import RawEntry
from stilltrue.application.commands.follow import item_of, source_of
from stilltrue.application.inputs import checked_name
from stilltrue.application.ports.language import Words
from stilltrue.application.ports.storage import Entry, Texts
from stilltrue.application.unit_of_work import slot_of
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState, State, evolve
from stilltrue.domain.errors import StorageError
from stilltrue.domain.rules import decisions, validity
from stilltrue.domain.rules.settlement import Rule, Voice
from stilltrue.domain.values import Tier

AHEAD = timedelta(hours=1)
"""How far past its recording an event must be dated to count as in the future.

The events of a large import are dated a little later than the transaction that records them.
"""

_NAMES = ("source", "speaker", "kind", "document", "by")
_OldMoment = tuple[str, int, int]
_Fields = dict[str, Any]


class Converted:
    """One namespace's log in today's format, and what the migration has yet to act on."""

    def __init__(
        self,
        namespace: str,
        log: Iterable[RawEntry],
        texts: Callable[[Collection[str]], Mapping[str, Texts]],
        now: datetime | None,
    ) -> None:
        """Convert a format 1 log. With `now`, future dates are moved back to when they were stored.

        Without it they stay, so the states are those that the first release served.
        """
        self.entries: list[Entry] = []
        self.states: dict[str, State] = {}
        self.names: dict[str, dict[str, str]] = defaultdict(dict)
        """The names, such as speakers, to move from events to `texts`, by record and slot."""
        self.redated: dict[str, datetime] = {}
        """The new date of each memory that was dated in the future, and so missed evidence."""
        self.backings: list[tuple[str, e.Kept | e.Restored, list[str]]] = []
        """Each keep or restore, as (memory id, event, ids of the memories that it contradicted).

        Those are a keep's rivals, or the memories that had ended a restored one. Format 1 left them
        as they were.
        """
        self.unretracted: set[str] = set()
        """The frozen memories that a retraction had withdrawn."""
        self.lapsing: set[str] = set()
        """The redated memories that keep their expiry, since moving it would expire them now."""
        self.host = ""
        """The host, if the namespace is a mirror's."""
        self._namespace, self._texts, self._now = namespace, texts, now
        self._stored_at: dict[str, datetime] = {}
        self._said: dict[str, list[tuple[_OldMoment, int]]] = defaultdict(list)
        raws = list(log)
        self._moments = _moments(raws, redating=now is not None)
        self.ahead = any(datetime.fromisoformat(x[0]) != y[0] for x, y in self._moments.items())
        """Whether anything was dated in the future."""
        for raw in raws:
            try:
                self._add(raw)
            except (ValueError, LookupError, TypeError, AssertionError) as error:
                raise _damage(raw, error) from error
        for id in [id for id in self.names if self.states[id].erased]:
            del self.names[id]

    def _add(self, raw: RawEntry) -> None:
        fields, topic = orjson.loads(raw.state), raw.topic.removesuffix("/1")
        recorded_at = datetime.fromisoformat(fields["recorded_at"])
        self._stored_at.setdefault(raw.id, recorded_at)
        source = fields.get("source", "")
        for name in _NAMES:
            if value := fields.pop(name, None):
                self.names[raw.id][slot_of(name, raw.version)] = checked_name(name, value)
        topic = self._reshape(raw, topic, fields, source, recorded_at)
        for dated in (fields, fields.get("link", {})):
            if "moment" in dated:
                dated["moment"] = self._moments[tuple(dated["moment"])]
        if not is_known(f"{topic}/2"):
            raise ValueError("format 1 has no such event")
        entry = decode(raw.id, raw.version, f"{topic}/2", orjson.dumps(fields), raw.position)
        if memory := self._memory(raw.id):
            entry = attrs.evolve(entry, event=self._rethought(memory, entry))
        self.states[raw.id] = evolve(raw.id, self.states.get(raw.id), entry.event)
        self.entries.append(entry)

    def _reshape(
        self, raw: RawEntry, topic: str, fields: _Fields, source: str, recorded_at: datetime
    ) -> str:
        """Give the fields today's shape, and return today's topic."""
        match topic:
            case "memory.remembered" | "memory.repeated":
                self._saying(raw, fields, source)
            case "memory.unsaid":
                said = next(x for x in self._said[raw.id] if x[0] == tuple(fields["moment"]))
                self._said[raw.id].remove(said)
                fields["number"] = said[1]
            case "memory.decision_undone":
                at, tier, rank = self.memory(raw.id).decisions[-1].moment
                fields["decided"] = [at, tier, rank]
            case "memory.unsourced":
                fields["rule"] = Rule.DOCUMENT
                return "memory.flagged"
            case "memory.queued":
                fields["since"] = min(datetime.fromisoformat(fields["since"]), recorded_at)
            case "observation.checked":
                fields["reach"] = len(fields["pairs"]) if fields["complete"] else 0
        return topic

    def _saying(self, raw: RawEntry, fields: _Fields, source: str) -> None:
        old = tuple(fields["moment"])
        self._said[raw.id].append((old, raw.version))
        fields["number"] = raw.version
        hosts = (source[:place] for place, letter in enumerate(source) if letter == "#")
        host = max((x for x in hosts if self._namespace.endswith(f"/{x}")), key=len, default="")
        if host and not fields.get("derived"):
            self.host = host
            fields["item"] = item_of(source_of(host, source[len(host) + 1 :]))
        at = self._moments[old][0]
        if ahead := datetime.fromisoformat(old[0]) - at:
            self.redated.setdefault(raw.id, at)
            if fields["expires_at"] and self._now:
                ends = datetime.fromisoformat(fields["expires_at"])
                if ends - ahead <= self._now < ends:
                    self.lapsing.add(raw.id)
                else:
                    fields["expires_at"] = ends - ahead

    def _rethought(self, memory: MemoryState, entry: Entry) -> e.Event:
        """An event as today's rules would have recorded it. Keeps and restores go in `backings`."""
        match event := entry.event:
            case e.Judged():
                unseen = decisions.unseen_by(memory, self._stored_at[event.observation_id])
                return attrs.evolve(self._reread(memory, event), unseen_by=unseen)
            case e.Unsaid() if len(memory.sayings) == 1:
                then = validity.standing(memory)
                if then.frozen and then.live:
                    self.unretracted.add(memory.id)
                    moment = decisions.moment_of(entry.recorded_at, [memory])
                    return e.Flagged(moment=moment, rule=Rule.RETRACTED)
            case e.Kept():
                others = {id: validity.standing(self.memory(id)) for id in memory.rivals()}
                rivals = validity.rivals(memory, validity.standing(memory), others)
                self.backings.append((memory.id, event, rivals))
            case e.Restored():
                enders = decisions.enders(memory, self._memory)
                self.backings.append((memory.id, event, [ender.id for ender in enders]))
        return event

    def _reread(self, memory: MemoryState, judged: e.Judged) -> e.Judged:
        """A finding with its `voice` and `echo` worked out again, from the texts not yet erased.

        `voice` is whether the evidence is the word of the memory's own speaker, and `echo` whether
        it only repeats the memory.
        """
        ids = memory.id, judged.observation_id
        texts = self._texts(ids)
        claim, said = (texts.get(id, {}).get("text") for id in ids)
        owner, speaker = (self.names.get(id, {}).get("speaker") for id in ids)
        if claim is None or said is None:
            assistant = person(speaker) == ASSISTANT != person(owner)
            return attrs.evolve(judged, voice=Voice.ANOTHER) if assistant else judged
        passage = said
        if owner != speaker:
            around = (
                x for x in passages(said, split_sentences(said)) if x.span[1] >= judged.span[1]
            )
            passage = next((each.read(said) for each in around), said)
        whose = voice(Words(claim, owner), memory.origin.epistemic, Words(passage, speaker))
        return attrs.evolve(judged, voice=whose, echo=echoes(said, claim))

    def _memory(self, id: str) -> MemoryState | None:
        return state if isinstance(state := self.states.get(id), MemoryState) else None

    def memory(self, id: str) -> MemoryState:
        """The memory with this id, as far as the log has been read."""
        memory = self._memory(id)
        assert memory is not None, f"{id} is no memory"
        return memory


def _moments(
    log: Iterable[RawEntry], *, redating: bool
) -> dict[tuple[Any, ...], tuple[datetime, int, int]]:
    """Map each `Moment` of a format 1 log to today's.

    With `redating`, a future date becomes the time of recording. Format 1 broke ties by a checksum,
    which becomes a rank that keeps the same order.
    """
    times: dict[tuple[Any, ...], datetime] = {}
    for raw in log:
        try:
            fields = orjson.loads(raw.state)
            if "moment" in fields and (old := tuple(fields["moment"])) not in times:
                at, recorded = map(datetime.fromisoformat, (old[0], fields["recorded_at"]))
                times[old] = recorded if redating and at > recorded + AHEAD else at
        except (ValueError, LookupError, TypeError) as error:
            raise _damage(raw, error) from error

    def tie(old: tuple[Any, ...]) -> tuple[datetime, int]:
        return times[old], old[1]

    in_order = sorted(times, key=lambda old: (tie(old), datetime.fromisoformat(old[0]), old[2]))
    return {
        old: (at, tier, old[2] if tier == Tier.DECISION else -rank)
        for (at, tier), tied in groupby(reversed(in_order), tie)
        for rank, old in enumerate(tied)
    }


def _damage(raw: RawEntry, error: Exception) -> StorageError:
    return StorageError(f"Event {raw.version} of {raw.id} ({raw.topic}) is damaged: {error!r}")
