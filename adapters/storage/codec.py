"""Events as stored: a stable name and version, and JSON."""

from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from typing import Any

import orjson
from cattrs import Converter

from stilltrue.adapters.storage.format_2 import UPCASTS
from stilltrue.application.ports.storage import Entry
from stilltrue.domain import events as e
from stilltrue.domain.errors import StorageError
from stilltrue.domain.rules.disposition import Policy
from stilltrue.domain.values import Moment

FORMAT = 3

TOPICS: dict[str, type[e.Event]] = {
    "memory.remembered/2": e.Remembered,
    "memory.repeated/2": e.Repeated,
    "memory.unsaid/2": e.Unsaid,
    "memory.absent/2": e.Absent,
    "memory.returned/2": e.Returned,
    "memory.written_back/2": e.WrittenBack,
    "memory.taken_out/2": e.TakenOut,
    "memory.withheld/2": e.Withheld,
    "memory.linked/2": e.Linked,
    "memory.unlinked/2": e.Unlinked,
    "memory.judged/3": e.Judged,
    "memory.held/2": e.Held,
    "memory.rescheduled/2": e.Rescheduled,
    "memory.disregarded/2": e.Disregarded,
    "memory.confirmed/2": e.Confirmed,
    "memory.noted/3": e.Noted,
    "memory.disputed/2": e.Disputed,
    "memory.sent_to_review/2": e.SentToReview,
    "memory.paused/2": e.Paused,
    "memory.superseded/2": e.Superseded,
    "memory.refuted/2": e.Refuted,
    "memory.undone/2": e.Undone,
    "memory.kept/2": e.Kept,
    "memory.overruled/2": e.Overruled,
    "memory.reconciled/2": e.Reconciled,
    "memory.challenged/2": e.Challenged,
    "memory.retired/2": e.Retired,
    "memory.restored/2": e.Restored,
    "memory.frozen/2": e.Frozen,
    "memory.unfrozen/2": e.Unfrozen,
    "memory.pinned/3": e.Pinned,
    "memory.unpinned/3": e.Unpinned,
    "memory.forgotten/2": e.Forgotten,
    "memory.dismissed/2": e.Dismissed,
    "memory.reread/3": e.Reread,
    "memory.asked/3": e.Asked,
    "memory.decision_undone/2": e.DecisionUndone,
    "memory.expired/2": e.Expired,
    "memory.flagged/2": e.Flagged,
    "memory.queued/2": e.Queued,
    "memory.caught_up/2": e.CaughtUp,
    "observation.observed/2": e.Observed,
    "observation.checked/3": e.Checked,
    "observation.retracted/2": e.Retracted,
    "record.redacted/2": e.Redacted,
    "record.context_erased/2": e.ContextErased,
    "turn.heard/2": e.Heard,
    "turn.vouched/3": e.Vouched,
    "turn.sorted/2": e.Sorted,
    "turn.ordered/3": e.Ordered,
    "turn.retained/2": e.Retained,
    "note.requested/2": e.Requested,
    "note.mirrored/2": e.Mirrored,
    "statement.refused/2": e.Refused,
    "record.erased/2": e.Erased,
}
NAMES = {kind: topic for topic, kind in TOPICS.items()}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)


def to_micros(time: datetime) -> int:
    """A time as microseconds since 1970, which is how the tables hold it."""
    return (time - _EPOCH) // _TICK


def from_micros(micros: int) -> datetime:
    """The UTC time for a column's count of microseconds since 1970."""
    return _EPOCH + _TICK * micros


@lru_cache(maxsize=64)
def _policy(items: tuple[tuple[str, float], ...]) -> Policy:
    return Policy(**dict(items))


def new_converter() -> Converter:
    """A converter between events and JSON values.

    It writes every field, so that changing a default never changes what an old log means.
    """
    converter = Converter(detailed_validation=False)
    converter.register_structure_hook(date, lambda text, _: date.fromisoformat(text))
    converter.register_structure_hook(datetime, lambda text, _: datetime.fromisoformat(text))
    converter.register_unstructure_hook(float, float)
    converter.register_unstructure_hook(Moment, list)
    converter.register_structure_hook(
        Moment, lambda v, _: Moment(datetime.fromisoformat(v[0]), v[1], v[2])
    )
    converter.register_structure_hook(Policy, lambda fields, _: _policy(tuple(fields.items())))
    return converter


_CONVERTER = new_converter()


def encode(entry: Entry) -> tuple[str, bytes]:
    """An event as it is stored: its topic, such as `memory.kept/2`, and its fields as JSON."""
    fields: dict[str, Any] = _CONVERTER.unstructure(entry.event)
    return NAMES[type(entry.event)], orjson.dumps({"recorded_at": entry.recorded_at, **fields})


def is_known(topic: str) -> bool:
    """Whether an event with this name can be read."""
    return topic in TOPICS or topic in UPCASTS


def decode(id: str, version: int, topic: str, state: bytes, position: int) -> Entry:
    """The log entry for a stored event. One of an older version is given today's shape."""
    if not is_known(topic):
        raise StorageError(f"The event {topic!r} is from a newer stilltrue. Upgrade to read it.")
    try:
        fields = orjson.loads(state)
        today, upcast = UPCASTS.get(topic, (topic, None))
        event = _CONVERTER.structure(upcast(fields) if upcast else fields, TOPICS[today])
        return Entry(id, version, datetime.fromisoformat(fields["recorded_at"]), event, position)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise StorageError(f"Event {version} of {id} ({topic}) is damaged: {error!r}") from error


def check_format(found: int, name: str) -> None:
    """Raise if the store or export `name` is in a newer format than this release can read."""
    if found > FORMAT:
        raise StorageError(
            f"{name} is in format {found}, and this stilltrue reads up to format {FORMAT}. "
            "Upgrade stilltrue to open it."
        )
