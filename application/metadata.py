"""A record's metadata, and the filters that choose records by it or by kind, source and speaker."""

import json
import math
import re
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches

from attrs import evolve, frozen

from stilltrue.application.ports.storage import Key, Query, Texts
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.values import digest

MAX_FIELDS = 64
MAX_VALUE = 2_000
MAX_CHOICES = 100
BUILT_IN = ("kind", "source", "speaker")

Value = str | int | float | bool
Metadata = Mapping[str, Value]
Filter = Mapping[str, Value | Sequence[Value]]

_FIELD = re.compile(r"\w[\w .-]{0,99}")


def checked_metadata(metadata: Metadata | None) -> Metadata:
    """Return flat metadata that can be stored, or say what is wrong with it."""
    fields = _fields("metadata", metadata)
    if taken := [name for name in BUILT_IN if name in fields]:
        raise InvalidInput(f"{taken[0]} is an argument of its own, and can't be in metadata.")
    return {name: _checked(name, fields[name]) for name in sorted(fields)}


def encoded(metadata: Metadata) -> str:
    """Metadata as it is kept beside the log: empty if there is none."""
    return json.dumps(metadata, ensure_ascii=False, sort_keys=True) if metadata else ""


def decoded(text: str | None) -> Metadata:
    """The metadata that was kept this way."""
    found: Metadata = json.loads(text) if text else {}
    return found


def tags(texts: Texts) -> set[str]:
    """The keys that a filter finds a memory by. Its source is in its row."""
    own = {name: texts[name] for name in ("kind", "speaker") if name in texts}
    return {_tag(*field) for field in {**decoded(texts.get("metadata")), **own}.items()}


@frozen
class Where:
    """For each field, the values of which a record must have one. 3 and "3" are the same value."""

    choices: Mapping[str, frozenset[str]]

    @classmethod
    def of(cls, where: Filter | None) -> "Where":
        """Check a caller's filter."""
        choices = {}
        for name, wanted in _fields("where", where).items():
            values = wanted if isinstance(wanted, list | tuple | set | frozenset) else [wanted]
            if len(values) > MAX_CHOICES:
                raise InvalidInput(f"{name} has over {MAX_CHOICES} values to choose from.")
            choices[name] = frozenset(_plain(_checked(name, value)) for value in values)
        return cls(choices)

    def narrowing(self, query: Query) -> Query:
        """The same query, for only the memories that match."""
        others = ((name, values) for name, values in self.choices.items() if name != "source")
        keys = tuple(tuple(_tag(name, x) for x in sorted(values)) for name, values in others)
        sources = self.choices.get("source")
        return evolve(query, keys=keys, sources=None if sources is None else tuple(sorted(sources)))

    def passes(self, texts: Texts, source: str) -> bool:
        """Whether a record with these texts matches. An observation is of every kind."""
        own: dict[str, Value] = {name: texts[name] for name in BUILT_IN if name in texts}
        fields = {**decoded(texts.get("metadata")), **own, "source": source}
        return all(
            _plain(fields[name]) in values if name in fields else name == "kind"
            for name, values in self.choices.items()
        )

    def check_spelling(self, names: Collection[str]) -> None:
        """Refuse a field that is none of these, which memories have, but is nearly one."""
        by_folded = {name.casefold(): name for name in (*names, *BUILT_IN)}
        for name in sorted(self.choices.keys() - {*names, *BUILT_IN}):
            for near in get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.75):
                raise InvalidInput(f"No memory has {name!r}. Did you mean {by_folded[near]!r}?")


def _fields(what: str, given: object) -> Mapping[str, object]:
    if given is None:
        return {}
    if not isinstance(given, Mapping) or len(given) > MAX_FIELDS:
        raise InvalidInput(f"{what} must be a mapping of up to {MAX_FIELDS} names to values.")
    for name in given:
        if not isinstance(name, str) or not _FIELD.fullmatch(name):
            raise InvalidInput(
                f"{name!r:.60} can't name a field of {what}: use up to 100 letters, digits, "
                "spaces, dots and dashes."
            )
    return given


def _checked(name: str, value: object) -> Value:
    if (
        isinstance(value, str)
        and len(value) <= MAX_VALUE
        and not re.search("[\0\ud800-\udfff]", value)
    ):
        return value
    if isinstance(value, int | float) and abs(value) < 2**63 and math.isfinite(value):
        return value
    raise InvalidInput(
        f"The value of {name} must be a number, true or false, or plain text of up to "
        f"{MAX_VALUE:,} characters."
    )


def _plain(value: Value) -> str:
    if isinstance(value, str):
        return value.strip()
    return json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value)


def _tag(name: str, value: Value) -> str:
    return Key.TAG.of(f"{name}:{digest(_plain(value))}")
