"""A record's metadata, and the filters that choose records by it or by kind, source and speaker."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from unicodedata import normalize

from attrs import evolve, frozen

from stilltrue.application.ports.storage import Key, Kind, Query, Rows, Texts
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.values import digest

MAX_FIELDS = 64
MAX_VALUE = 2_000
MAX_CHOICES = 100
BUILT_IN = ("kind", "source", "speaker")

Value = str | int | float | bool
Metadata = Mapping[str, Value]
Filter = Mapping[str, Value | Sequence[Value]]

_NO_FILTERS = ("slot", "organisation", "authority", "namespace", "stance", "epistemic", "metadata")
_FIELD = re.compile(r"\w[\w .-]{0,99}")


def checked_metadata(metadata: Metadata | None) -> Metadata:
    """Return flat metadata that can be stored, or say what is wrong with it. `None` is no value."""
    fields = _fields("metadata", metadata)
    if taken := [name for name in fields if name.casefold() in BUILT_IN]:
        raise InvalidInput(f"{taken[0]} is an argument of its own, and can't be in metadata.")
    return {
        name: _checked(name, fields[name]) for name in sorted(fields) if fields[name] is not None
    }


def encoded(metadata: Metadata) -> str:
    """Metadata as it is kept beside the log: empty if there is none."""
    return json.dumps(metadata, ensure_ascii=False, sort_keys=True) if metadata else ""


def decoded(text: str | None) -> Metadata:
    """The metadata that `encoded` turned into this text."""
    found: Metadata = json.loads(text) if text else {}
    return found


def tags(texts: Texts) -> set[str]:
    """The keys that a filter finds a memory by, with one for the source of each saying."""
    found = {_tag(name, value) for name, value in decoded(texts.get("metadata")).items()}
    for slot, text in texts.items():
        name = slot.partition(":")[0]  # The source of a later saying is in the slot `source:N`.
        if name in BUILT_IN:
            found.add(_tag(name, text))
    return found


def same_fields(one: Metadata, other: Metadata) -> bool:
    """Whether two sets of metadata are equal to a filter, which takes 3 and "3" to be the same."""
    return one == other or {_tag(*x) for x in one.items()} == {_tag(*x) for x in other.items()}


@frozen
class Where:
    """A `where=` filter: for each field, the values of which a record must have one.

    3 and "3" are the same value. Letter case counts in a value, and not in a field's name.
    """

    choices: Mapping[str, frozenset[str]]

    @classmethod
    def of(cls, where: Filter | None) -> "Where":
        """Check a caller's filter."""
        choices = {}
        for name, wanted in _fields("where", where).items():
            values = wanted if isinstance(wanted, list | tuple | set | frozenset) else [wanted]
            if len(values) > MAX_CHOICES:
                raise InvalidInput(f"{name} has over {MAX_CHOICES} values to choose from.")
            choices[name.casefold()] = frozenset(_plain(_checked(name, value)) for value in values)
        return cls(choices)

    def narrowing(self, query: Query) -> Query:
        """The same query, for only the memories that match. A source is the first saying's."""
        keys = tuple(_tags(name, values) for name, values in self.choices.items())
        sources = self.choices.get("source")
        return evolve(query, keys=keys, sources=None if sources is None else tuple(sorted(sources)))

    def passes(self, texts: Texts, source: str) -> bool:
        """Whether a record with these texts matches."""
        own: dict[str, Value] = {name: texts[name] for name in BUILT_IN if name in texts}
        fields = {x.casefold(): value for x, value in decoded(texts.get("metadata")).items()}
        fields |= own | {"source": source}
        return all(x in fields and _plain(fields[x]) in self.choices[x] for x in self.choices)

    def slips(self, stored: Rows) -> dict[str, str | None]:
        """The filter's fields that no memory has, each with the field that it may be a typo for.

        A field that is merely unused matches nothing, since a young namespace has few.
        """
        if self.choices.keys() <= set(BUILT_IN):
            return {}
        known = sorted({*stored.tag_names(), *BUILT_IN})

        def meant(name: str, other: str) -> bool:
            typed, right = (re.sub(r"[\W_]", "", x) for x in (name, other))
            likeness = SequenceMatcher(None, typed, right).ratio()
            if likeness >= 0.75 and abs(len(typed) - len(right)) < 2:
                return True
            holders = Query(kind=Kind.MEMORY, keys=(_tags(other, self.choices[name]),))
            return likeness >= 0.5 and bool(stored.count(holders, 1))

        unknown = sorted(self.choices.keys() - set(known))
        return {name: next((x for x in known if meant(name, x)), None) for name in unknown}


def check_spelling(slips: Sequence[Mapping[str, str | None]]) -> None:
    """Refuse a misspelt filter, given its `slips` in each namespace that is read."""
    for name in (name for name in slips[0] if all(name in each for each in slips)):
        if name in _NO_FILTERS:
            raise InvalidInput(
                f"A filter takes kind, source, speaker or a field of metadata, not {name!r}."
            )
        meant = next(filter(None, (each[name] for each in slips)), None)
        if meant:
            raise InvalidInput(f"No memory has the field {name!r}. Did you mean {meant!r}?")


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
    if len({name.casefold() for name in given}) < len(given):
        raise InvalidInput(f"Two fields of {what} differ only in letter case.")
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
    """One spelling for the values that a filter takes to be equal, such as 3, 3.0 and "3"."""
    if isinstance(value, str):
        text = re.sub(r"^(-?\d+)\.0+$", r"\1", normalize("NFC", value.strip()))
        return text.lower() if text.lower() in ("true", "false") else text  # A spreadsheet's TRUE.
    return json.dumps(int(value) if isinstance(value, float) and value.is_integer() else value)


@lru_cache(maxsize=1024, typed=True)
def _tag(name: str, value: Value) -> str:
    return Key.TAG.of(f"{name.casefold()}:{digest(_plain(value))}")


def _tags(name: str, values: frozenset[str]) -> tuple[str, ...]:
    return tuple(_tag(name, value) for value in sorted(values))
