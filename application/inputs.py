"""What callers hand in, checked at the door so that nothing bad is half stored."""

from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, timedelta
from enum import StrEnum
from functools import lru_cache
from typing import Any, TypeVar
from unicodedata import normalize

from attrs import Attribute, field, frozen

from stilltrue.application.metadata import Metadata, checked_metadata
from stilltrue.application.ports.reader import LONGEST_STATEMENT
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.values import Epistemic, Stance

MAX_MEMORY = LONGEST_STATEMENT
MAX_OBSERVATION = 100_000
MAX_DOCUMENT = 2_000_000
MAX_LABEL = 500
MAX_TTL = timedelta(days=365_000)
YEARS = range(1000, 8000)

_T = TypeVar("_T")
_E = TypeVar("_E", bound=StrEnum)
_Validator = Callable[[object, "Attribute[Any]", Any], None]


def checked_text(name: str, value: object, limit: int = MAX_LABEL) -> str:
    """Return text that can be stored, or say what is wrong with it."""
    if not isinstance(value, str):
        raise InvalidInput(f"The {name} must be text, not {type(value).__name__}.")
    if len(value) > limit:
        raise InvalidInput(f"The {name} has {len(value):,} characters; the limit is {limit:,}.")
    if not value.strip():
        raise InvalidInput(f"The {name} is empty.")
    if "\0" in value:
        raise InvalidInput(f"The {name} holds a NUL character, so it isn't plain text.")
    try:
        value.encode()
    except UnicodeEncodeError as error:
        raise InvalidInput(f"The {name} isn't valid Unicode at offset {error.start}.") from error
    return value


def checked_name(name: str, value: object) -> str:
    """Return a name in one spelling, whatever the space around it or an accent's coding."""
    return normalize("NFC", checked_text(name, value).strip())


def checked_said(value: date | None) -> date | None:
    """Return when something was said: a date alone, or a time in its own offset."""
    if isinstance(value, date) and not isinstance(value, datetime):
        checked_time(datetime(value.year, 1, 1, tzinfo=UTC))
    else:
        checked_time(value)
    return value


def checked_time(value: datetime | None) -> datetime | None:
    """Return the time in UTC, or say what is wrong with it."""
    if value is None:
        return None
    if not isinstance(value, datetime) or value.utcoffset() is None:
        raise InvalidInput(f"A time must be a timezone-aware datetime, not {value!r:.80}.")
    if value.year not in YEARS:
        raise InvalidInput(f"The year {value.year} isn't from {YEARS[0]} to {YEARS[-1]}.")
    return value.astimezone(UTC)


def checked_choice(kind: type[_E], value: str) -> _E:
    """Return the member with this name, in any letter case."""
    try:
        return kind(str(value).strip().lower().replace(" ", "_").replace("-", "_"))
    except ValueError as error:
        choices = ", ".join(kind)
        raise InvalidInput(
            f"Unknown {kind.__name__.lower()} {value!r:.60}; use {choices}."
        ) from error


def checked_count(name: str, value: int, least: int = 1) -> int:
    """Return a whole number that a database can hold."""
    if not isinstance(value, int) or not least <= value < 2**62:
        raise InvalidInput(f"The {name} must be a whole number from {least} up, not {value!r:.40}.")
    return value


def checked_all(kind: type[_T], values: Iterable[_T]) -> list[_T]:
    """Return the values, if each is of this class."""
    items = list(values)
    for item in items:
        if not isinstance(item, kind):
            raise InvalidInput(f"Expected a {kind.__name__}, not {item!r:.60}.")
    return items


def _text(limit: int = MAX_LABEL) -> _Validator:
    def validate(_: object, attribute: "Attribute[Any]", value: object) -> None:
        if value is not None or attribute.default is not None:
            checked_text(attribute.name.replace("_", " "), value, limit)

    return validate


def _document(_: object, __: "Attribute[Any]", value: Any) -> None:
    if isinstance(value, str):
        _checked_once("document", value, MAX_DOCUMENT)
    elif value is not None:
        checked_text("document", value, MAX_DOCUMENT)


_checked_once = lru_cache(maxsize=4)(checked_text)
"""`checked_text`, cached, because many rows of an import may share one long document."""


def _stripped(value: Any) -> Any:
    return normalize("NFC", value.strip()) if isinstance(value, str) else value


def _flag(_: object, attribute: "Attribute[Any]", value: object) -> None:
    if not isinstance(value, bool):
        raise InvalidInput(f"{attribute.name} must be True or False, not {value!r:.40}.")


def _authority(value: float) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= 1e15:
        raise InvalidInput(f"The authority must be a number, not {value!r:.40}.")
    return float(value) + 0.0  # Adding zero turns -0.0 into 0.0.


def _stance(value: str | None) -> Stance:
    return Stance.SETTLED if value is None else checked_choice(Stance, value)


def _epistemic(value: str | None) -> Epistemic:
    return Epistemic.WORLD if value is None else checked_choice(Epistemic, value)


@frozen
class NewMemory:
    """A memory to store. The fields are those of `Store.remember`."""

    text: str = field(validator=_text(MAX_MEMORY))
    source: str = field(default="user", converter=_stripped, validator=_text(), kw_only=True)
    kind: str = field(default="fact", converter=_stripped, validator=_text(), kw_only=True)
    at: date | None = field(default=None, converter=checked_said, kw_only=True)
    speaker: str | None = field(default=None, converter=_stripped, validator=_text(), kw_only=True)
    epistemic: Epistemic = field(default=None, converter=_epistemic, kw_only=True)
    stance: Stance = field(default=None, converter=_stance, kw_only=True)
    document: str | None = field(default=None, validator=_document, kw_only=True)
    document_name: str | None = field(
        default=None, converter=_stripped, validator=_text(), kw_only=True
    )
    quote: str | None = field(default=None, validator=_text(MAX_OBSERVATION), kw_only=True)
    ttl: timedelta | None = field(default=None, kw_only=True)
    slot: str | None = field(default=None, converter=_stripped, validator=_text(), kw_only=True)
    authority: float = field(default=0.0, converter=_authority, kw_only=True)
    organisation: str | None = field(
        default=None, converter=_stripped, validator=_text(), kw_only=True
    )
    metadata: Metadata = field(default=None, converter=checked_metadata, kw_only=True, hash=False)

    def __attrs_post_init__(self) -> None:
        if self.document is None and (self.quote or self.document_name):
            raise InvalidInput("A quote or a document name needs the document's text too.")
        ttl = self.ttl
        if ttl is not None and not (isinstance(ttl, timedelta) and timedelta() < ttl <= MAX_TTL):
            raise InvalidInput(f"A ttl must be a timedelta above 0 and up to 1,000 years: {ttl!r}.")


@frozen
class NewObservation:
    """An observation to store. The fields are those of `Store.observe`."""

    text: str = field(validator=_text(MAX_OBSERVATION))
    source: str = field(default="user", converter=_stripped, validator=_text(), kw_only=True)
    at: date | None = field(default=None, converter=checked_said, kw_only=True)
    speaker: str | None = field(default=None, converter=_stripped, validator=_text(), kw_only=True)
    trusted: bool = field(default=True, validator=_flag, kw_only=True)
    key: str | None = field(default=None, validator=_text(), kw_only=True)
    exhaustive: bool = field(default=False, validator=_flag, kw_only=True)
    authority: float = field(default=0.0, converter=_authority, kw_only=True)
    organisation: str | None = field(
        default=None, converter=_stripped, validator=_text(), kw_only=True
    )
    metadata: Metadata = field(default=None, converter=checked_metadata, kw_only=True, hash=False)


@frozen(kw_only=True)
class ChatOptions:
    """The options that apply to every turn of one call. Most are arguments of `Store.listen`."""

    source: str = field(default="chat", converter=_stripped, validator=_text())
    at: date | None = field(default=None, converter=checked_said)
    speaker: str | None = field(default=None, converter=_stripped, validator=_text())
    key: str | None = field(default=None, validator=_text())
    trusted: bool = field(default=True, validator=_flag)
    authority: float = field(default=0.0, converter=_authority)
    organisation: str | None = field(default=None, converter=_stripped, validator=_text())
    metadata: Metadata = field(default=None, converter=checked_metadata, hash=False)
    forget: bool = field(default=True, validator=_flag)
    instructions: bool = field(default=True, validator=_flag)
    all_new: bool = False
    """The caller never sends a turn twice, so words that were heard before are said again."""
    again: bool = field(default=False, validator=_flag)
    """Whether a turn that was retracted is heard anew."""
    vouched: bool = True
    """False if a program may have written the turns: see `events.Heard`."""
