"""Adds an item to a JSON text, or takes one out, and leaves every other character as it is.

Taking out what was added gives the text back exactly.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

Step = str | int
"""A member's name in an object, or an item's index in an array."""
_BETWEEN = re.compile(r"[\ufeff\s,:]*")
_decode = json.JSONDecoder().raw_decode


class _Item(NamedTuple):
    """Where an item starts, with its name if it has one, where its value starts, and its end."""

    step: Step
    start: int
    value: int
    end: int


def added(text: str, path: Sequence[Step], value: object, name: str | None = None) -> str:
    """The text with one more item in the array at `path`, or in the object if it has a `name`."""
    opening = _find(text, path)
    items = list(_items(text, opening))
    indent, line_end = _layout(text)
    margin = line_end + indent * (len(path) + 1) if line_end else ""
    item = json.dumps(value, indent=indent if line_end else None).replace("\n", margin)
    item = item if name is None else f"{json.dumps(name)}: {item}"
    if items:
        return f"{text[: items[-1].end]},{margin or ' '}{item}{text[items[-1].end :]}"
    return text[: opening + 1] + margin + item + margin.removesuffix(indent) + text[opening + 1 :]


def removed(text: str, path: Sequence[Step]) -> str:
    """The text without the item at `path`, its comma, and the space that leads up to it."""
    opening = _find(text, path[:-1])
    items = list(_items(text, opening))
    index = max(number for number, item in enumerate(items) if item.step == path[-1])
    item = items[index]
    if index:
        return text[: items[index - 1].end] + text[item.end :]
    if len(items) > 1:
        return text[: item.start] + text[items[1].start :]
    margin = text[opening + 1 : item.start]
    one_level = len(margin.lstrip("\r\n")) // len(path)
    closing_margin = margin[: len(margin) - one_level]
    return text[: opening + 1] + text[item.end :].removeprefix(closing_margin)


def _layout(text: str) -> tuple[str, str]:
    """One level of indentation, and the line end. A text that is all on one line stays so."""
    if re.fullmatch(r'[\ufeff\s]*\{[^\n]*"[^\n]*\s*', text):
        return "", ""
    indent = re.search(r'\{\s*\n([ \t]+)"', text)
    return indent[1] if indent else "  ", "\r\n" if "\r\n" in text else "\n"


def _find(text: str, path: Sequence[Step]) -> int:
    """The offset of the value at `path`. Of two members with one name, parsers take the last."""
    position = _next(text, 0)
    for step in path:
        position = {item.step: item.value for item in _items(text, position)}[step]
    return position


def _items(text: str, opening: int) -> Iterator[_Item]:
    """The items of the object or array that opens at this offset."""
    start, index = _next(text, opening + 1), 0
    while text[start] not in "]}":
        step, after = _decode(text, start) if text[opening] == "{" else (index, start)
        value = _next(text, after)
        end = _decode(text, value)[1]
        yield _Item(step, start, value, end)
        start, index = _next(text, end), index + 1


def _next(text: str, position: int) -> int:
    between = _BETWEEN.match(text, position)
    return between.end() if between else position
