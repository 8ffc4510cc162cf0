"""Results as JSON: the one shape that the command line, the server and MCP all give."""

from collections.abc import Mapping
from datetime import date
from enum import Enum
from typing import Any

import attrs

from stilltrue.application.ports.storage import Entry
from stilltrue.domain.values import Moment


def to_json(value: Any) -> Any:
    """Plain lists, dicts, strings and numbers. Times are ISO 8601."""
    if isinstance(value, Entry):
        return {**_fields(value), "type": type(value.event).__name__}
    if attrs.has(type(value)):
        return _fields(value)
    match value:
        case Moment():
            return value.at.isoformat()
        case date():
            return value.isoformat()
        case Enum():
            return value.value
        case Mapping():
            return {key: to_json(item) for key, item in value.items()}
        case list() | tuple():
            return [to_json(item) for item in value]
    return value


def _fields(value: Any) -> dict[str, Any]:
    return {field.name: to_json(getattr(value, field.name)) for field in attrs.fields(type(value))}
