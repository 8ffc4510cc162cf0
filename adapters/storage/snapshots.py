"""Converts a snapshot, the saved state of a memory with many events, to and from JSON.

Like an event, a snapshot holds no text.
"""

from datetime import datetime
from functools import cache
from typing import Any, get_args

import attrs
import orjson
from cattrs import Converter

from stilltrue.adapters.storage.codec import NAMES, TOPICS, new_converter
from stilltrue.application.ports.storage import Snapshot
from stilltrue.domain import events as e
from stilltrue.domain.aggregates import Checkpoint, MemoryState
from stilltrue.domain.errors import StorageError
from stilltrue.domain.rules.validity import Standing


def encode_snapshot(snapshot: Snapshot) -> str:
    fields = [_converter().unstructure(snapshot.state), snapshot.changed]
    return orjson.dumps(fields, default=list).decode()


def decode_snapshot(id: str, stored: str) -> Snapshot:
    try:
        state, changed = orjson.loads(stored)
        return Snapshot(_converter().structure(state, MemoryState), datetime.fromisoformat(changed))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise StorageError(f"The snapshot of {id} is damaged. Rebuild the store.") from error


@cache
def _converter() -> Converter:
    """The converter for snapshots. Where a field may hold several sorts of event, it tags each."""

    def several(kind: Any) -> bool:
        return kind in (e.Saying, e.Effect) or NAMES.keys() >= set(get_args(kind) or [None])

    attrs.resolve_types(Checkpoint, localns={"Standing": Standing})
    converter = new_converter()
    converter.register_unstructure_hook_func(
        several, lambda event: [NAMES[type(event)], converter.unstructure(event)]
    )
    converter.register_structure_hook_func(
        several, lambda pair, _: converter.structure(pair[1], TOPICS[pair[0]])
    )
    return converter
