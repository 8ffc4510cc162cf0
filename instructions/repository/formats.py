"""Parses the data formats that manifests are written in."""

import json
import posixpath
import tomllib
from typing import Any

MALFORMED = (ValueError, AttributeError, TypeError, KeyError, RecursionError)
"""What reading a manifest raises if its syntax is wrong, or its values have the wrong shape."""


def parsed(path: str, text: str) -> Any:
    """The data of a file, whose name says its format. Every scalar of YAML is a string."""
    name = posixpath.basename(path)
    if name.endswith((".yml", ".yaml")):
        return from_yaml(text)
    if name.endswith((".toml", "Pipfile")):
        return tomllib.loads(text)
    try:
        return json.loads(text)
    except ValueError:
        if not name.endswith((".jsonc", ".json5", "deno.json")):
            raise
    import json5  # Few repositories need it, and a check should start quickly.

    return json5.loads(text)


def from_yaml(text: str) -> Any:
    """Mappings, lists and strings. No tag is acted on, and `<<` stays an ordinary key."""
    import yaml  # Few repositories need it, and a check should start quickly.

    try:
        return yaml.load(text, yaml.BaseLoader) or {}
    except yaml.YAMLError as error:
        raise ValueError("This is not YAML.") from error


def listed(value: Any) -> list[Any]:
    """The items of a setting that may hold one item or a list."""
    return value if isinstance(value, list) else [value] if value else []
