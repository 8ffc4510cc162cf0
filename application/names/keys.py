"""The keys that lead from a name to the memories that give it an alias."""

import re

from stilltrue.application.names.giving import aliases_given
from stilltrue.application.ports.storage import Key, Texts
from stilltrue.domain.values import digest

_WORD = re.compile(r"\w+")


def aliases_of(texts: Texts) -> list[tuple[str, str]]:
    """The pairs of names that a memory with these texts says are one."""
    return aliases_given(texts.get("text", ""), texts.get("context", ""))


def alias_keys(texts: Texts) -> set[str]:
    """The keys that find a memory which gives aliases: one for the first word of each name."""
    return {_key(_WORD.findall(name)[0]) for pair in aliases_of(texts) for name in pair}


def keys_to_try(text: str) -> set[str]:
    """The keys that any name in a text would have."""
    return set(map(_key, set(_WORD.findall(text))))


def _key(word: str) -> str:
    return Key.ALIAS.of(digest(word.casefold()))
