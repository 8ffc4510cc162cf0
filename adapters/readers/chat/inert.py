"""Writes users' text as JSON that can't pass for a part of a prompt, or of a chat template."""

import json
import unicodedata

# Servers look for special tokens in the whole prompt, users' text included. Chat templates spell
# them with these characters, or their full-width forms: <|im_end|>, </s>, [INST], ]~b], ◁think▷.
_MARKERS = frozenset("<>[]|◁▷")
_JSON = frozenset('"\\')


def inert_json(value: object) -> str:
    """A string, or a mapping that holds no list, as one line of JSON."""
    return "".join(map(_inert, json.dumps(value, ensure_ascii=False)))


def _inert(character: str) -> str:
    """Return the character, JSON-escaped if it is hidden or could pass for chat or JSON syntax."""
    if character.isascii():
        return f"\\u{ord(character):04x}" if character in _MARKERS else character
    folded = unicodedata.normalize("NFKC", character)
    if character.isprintable() and _MARKERS.isdisjoint(folded) and _JSON.isdisjoint(folded):
        return character
    return json.dumps(character)[1:-1]
