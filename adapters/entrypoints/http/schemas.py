"""Models for the OpenAPI document, derived from the attrs classes that `to_json` writes.

They only describe the replies, and validate nothing.
"""

import operator
from datetime import datetime
from functools import cache, reduce
from types import GenericAlias, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import attrs
from pydantic import ConfigDict, create_model

from stilltrue.application.ports.storage import Entry
from stilltrue.domain.events import Event
from stilltrue.domain.values import Moment


def shape(kind: Any) -> Any:
    """The type that a value of this type has as JSON, with a model for each attrs class."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return reduce(operator.or_, map(shape, parts))
    if origin is list or (origin is tuple and parts[-1] is ...):
        return GenericAlias(list, shape(parts[0]))
    if kind is Moment:
        return datetime
    return _model(kind) if isinstance(kind, type) and attrs.has(kind) else kind


@cache
def _model(kind: type) -> Any:
    hints = get_type_hints(kind)
    fields: dict[str, Any] = {
        field.name: (shape(hints[field.name]), ...)  # To pydantic, `...` means that it is required.
        for field in attrs.fields(kind)
    }
    if kind is Entry:
        names = dict.fromkeys(event.__name__ for event in get_args(Event))
        fields["type"] = (Literal[tuple(names)], ...)
    config = ConfigDict(extra="forbid")
    return create_model(kind.__name__, __doc__=kind.__doc__, __config__=config, **fields)
