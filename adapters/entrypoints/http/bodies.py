"""What requests carry. Only types are checked here; the store checks the values."""

from datetime import date, datetime, timedelta
from typing import Annotated, Any

import attrs
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    WithJsonSchema,
    create_model,
    model_validator,
)

from stilltrue.adapters.files.parsing import parse_duration, parse_said, parse_time
from stilltrue.application.metadata import Value
from stilltrue.domain.rules.disposition import Policy
from stilltrue.domain.values import Epistemic, Stance

MAX_BATCH = 1_000
MAX_PAGE = 1_000
MAX_MESSAGES = 10_000


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("Input should be a string")
    return value


Time = Annotated[
    datetime,
    PlainValidator(lambda value: parse_time(_text(value))),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]
Said = Annotated[
    date,
    PlainValidator(lambda value: parse_said(_text(value))),
    WithJsonSchema({"type": "string", "examples": ["2025-03-02", "2025-03-02T14:00+01:00"]}),
]
Duration = Annotated[
    timedelta,
    PlainValidator(lambda value: parse_duration(_text(value))),
    WithJsonSchema({"type": "string", "examples": ["30d", "90 minutes"]}),
]


class Body(BaseModel):
    """A misspelt field is an error: `"trused": false` must not pass as trusted."""

    model_config = ConfigDict(extra="forbid", strict=True)

    @model_validator(mode="before")
    @classmethod
    def _with_one_unknown_field(cls, data: object) -> object:
        """Drop all unknown fields but the first. Each costs an error, and only one is reported."""
        if isinstance(data, dict) and len(data) > len(fields := cls.model_fields):
            unknown = next(name for name in data if name not in fields)
            return {name: data[name] for name in (*fields, unknown) if name in data}
        return data

    def given(self, *but: str) -> dict[str, Any]:
        """The fields as keyword arguments, leaving some out."""
        return {name: value for name, value in self if name not in but}


class Attributed(Body):
    """What every write may say about whose word it is, and whom it is for."""

    authority: float = Field(default=0, description="Evidence retires nothing that outranks it.")
    organisation: str | None = Field(default=None, description='Whom the speaker means by "we".')
    metadata: dict[str, Value | None] | None = Field(
        default=None, examples=[{"audience": "customer"}]
    )


class MemoryItem(Attributed):
    """A memory to store."""

    text: str = Field(examples=["Deploys run at 14:00 UTC."])
    source: str = "user"
    kind: str = "fact"
    at: Said | None = None
    speaker: str | None = None
    epistemic: Epistemic | None = Field(default=None, strict=False)
    stance: Stance | None = Field(default=None, strict=False)
    document: str | None = None
    document_name: str | None = None
    quote: str | None = None
    ttl: Duration | None = None
    slot: str | None = Field(default=None, description="It replaces the one before in this slot.")


class Remember(MemoryItem):
    """A memory, and whether older ones are checked against it now, later or never."""

    check: bool = True
    defer: bool = False


class RememberAll(Body):
    """Memories to store together, or not at all."""

    memories: list[MemoryItem] = Field(max_length=MAX_BATCH)
    check: bool | None = Field(default=None, description="By default, checks are queued.")
    defer: bool = False


class ObservationItem(Attributed):
    """Evidence to store."""

    text: str = Field(examples=["Deploys moved to 18:00 UTC."])
    source: str = "user"
    at: Said | None = None
    speaker: str | None = None
    trusted: bool = True
    key: str | None = None
    exhaustive: bool = False


class Observe(ObservationItem):
    """Evidence, and whether it is judged now, later, or without being stored."""

    defer: bool = False
    dry_run: bool = False
    expect: dict[str, str] | None = Field(
        default=None, description="A preview's action for each memory that it changed, by id."
    )


class Draft(Body):
    """Evidence to try out."""

    text: str = Field(examples=["Deploys moved to 18:00 UTC."])
    source: str = "user"
    at: Said | None = None
    speaker: str | None = None
    trusted: bool = True
    authority: float = 0
    organisation: str | None = None


class ObserveAll(Body):
    """Observations to store together, or not at all."""

    observations: list[ObservationItem] = Field(max_length=MAX_BATCH)
    defer: bool = False


class Listen(Attributed):
    """A chat's messages. With a `key`, the whole history may be sent each time."""

    # The store decides what a message is, and skips what it never reads, so none is checked here.
    messages: list[Any] = Field(
        max_length=MAX_MESSAGES, examples=[[{"role": "user", "content": "I live in Leeds."}]]
    )
    source: str = "chat"
    at: Said | None = None
    speaker: str | None = None
    key: str | None = None
    trusted: bool = True
    forget: bool = Field(default=True, description="Carry out the user's orders to forget.")
    instructions: bool = Field(default=True, description="Keep standing instructions as such.")
    defer: bool = False
    again: bool = Field(default=False, description="Hear anew the turns that were retracted.")


class ReadChat(Body):
    """A pasted chat. `users` are the speakers to hear, if not those that its labels suggest."""

    text: str = Field(examples=["User: I live in Leeds.\nAssistant: Noted."])
    users: list[str] = Field(default=[], max_length=MAX_BATCH)
    day_first: bool | None = None


class ListenChat(ReadChat, Attributed):
    """A pasted chat to hear."""

    turns: list[int] | None = Field(
        default=None,
        max_length=MAX_MESSAGES,
        description="The turns to hear, counted from 0, if not those of `users`.",
    )
    source: str = "chat"
    at: Said | None = None
    key: str | None = None
    defer: bool = False
    again: bool = Field(default=False, description="Hear anew the turns that were retracted.")


class Search(Body):
    """A query. `settle` is the most pending pairs to judge before answering."""

    query: str = Field(examples=["when do we deploy?"])
    limit: int = Field(default=10, ge=1, le=MAX_PAGE)
    as_of: Time | None = None
    known_at: Time | None = None
    settle: int = Field(default=50, ge=0, le=MAX_PAGE)
    floor: bool = Field(default=True, description="Leave out what is too far from the query.")
    where: dict[str, Value | list[Value]] | None = None
    namespaces: list[str] | None = Field(default=None, description="Search these, together.")
    budget: int | None = Field(default=None, ge=0, description="The most characters to render.")
    dates: bool = Field(default=True, description="Render when each was said and confirmed.")


class Find(Body):
    """A person's search. It is in the body so that no log of addresses has it."""

    query: str = Field(examples=["deploys"])
    limit: int = Field(default=20, ge=1, le=MAX_PAGE)
    status: list[str] | None = Field(default=None, description="By default, all but forgotten.")
    stance: Stance | None = Field(default=None, strict=False)
    kind: str | None = Field(default=None, examples=["remark"])
    source_contains: str | None = None
    as_of: Time | None = None


class Signed(Body):
    """Who decided, and why."""

    by: str = "user"
    why: str | None = None


class Dismiss(Signed):
    """The source whose reviews end: those of its untrusted evidence, or else of its `trusted`."""

    source: str
    trusted: bool = False


class Reread(Body):
    """The page of the review queue that the reader is to go through."""

    dry_run: bool = Field(default=False, description="Say what would happen, and change nothing.")
    limit: int = Field(default=100, ge=1, le=MAX_PAGE, description="The most memories to read.")
    after: str | None = Field(default=None, description="The last id of the page before.")


class Decide(Signed):
    """Who decided, why, and on what. If that has changed since, the answer is a 409."""

    version: int | dict[str, int] | None = Field(
        default=None, description="The version that they saw, or that of each memory by its id."
    )


class Keep(Decide):
    """Who kept it, why, and whether its rivals are true as well."""

    both: bool = False


class Retract(Body):
    """Who takes it back, and whether what that reopens is judged later."""

    by: str = "user"
    defer: bool = False


class RetractSource(Retract):
    """The source whose every record is taken back."""

    source: str


class ReplaceDocument(Body):
    """A named document's new text."""

    name: str
    text: str


class Qualify(Body):
    """A statement, and the quote of a document that it was drawn from."""

    statement: str
    quote: str
    document: str
    stance: Stance = Field(default=Stance.SETTLED, strict=False)


class Mentions(Body):
    """A name, an address or other words. It is in the body so that no log of addresses has it."""

    name: str


class Erase(Body):
    """Records to erase together."""

    ids: list[str] = Field(min_length=1, max_length=MAX_BATCH)


class EraseConversation(Body):
    """The key that a conversation was heard under."""

    key: str


class EraseNamespace(Body):
    """The namespace's name again, since there is no undo."""

    confirm: str


class CatchUp(Body):
    """The most records to judge, and from which end."""

    limit: int | None = Field(default=None, ge=1)
    newest_first: bool = False


class Rebuild(Body):
    """Whether the vectors are made again too."""

    reindex: bool = False


_THRESHOLDS: dict[str, Any] = {
    field.name: (float | None, Field(default=None, ge=0, le=1)) for field in attrs.fields(Policy)
}
_Thresholds: Any = create_model("Thresholds", __base__=Body, **_THRESHOLDS)


class WhatIf(_Thresholds):  # type: ignore[misc]
    """The thresholds to change. The others stay as they are."""
