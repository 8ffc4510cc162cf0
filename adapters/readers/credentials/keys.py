"""Decides whether the value after a label such as "API key", "token" or "secret" is a key."""

import re

from stilltrue.adapters.readers.credentials import passwords
from stilltrue.adapters.readers.credentials.labels import Label
from stilltrue.adapters.readers.credentials.links import How, Link
from stilltrue.adapters.readers.credentials.names import Kind
from stilltrue.adapters.readers.credentials.values import (
    UUID,
    Value,
    is_mixed,
    looks_generated,
    whole,
)
from stilltrue.domain.values import Span

# Labels that often mean something else. Unless a neighbour settles it ("API key"), the value after
# one must look machine-generated, or mix letters and digits after a name like `MAPS_KEY`.
_VAGUE = "key", "pat", "bearer"


def extent(text: str, label: Label, link: Link, value: Value) -> Span | None:
    """Return the span of the key that `value` starts, or `None` if it is no key."""
    word = value.text
    if re.fullmatch(r"[A-Z]+-\d+|\(.*", word) or (link.text in (", ", "? ") and len(word) < 24):
        return None
    if " " not in word and _looks_the_part(label, link, value):
        return whole(text, value)
    if label.kind is Kind.LOGIN:
        return None
    in_settings = link.how in (How.SETTING, How.COLON)
    named = label.sure or (label.name == "secret" and in_settings and not word.endswith("-secret"))
    if (
        named
        and (link.direct or label.name.startswith("-") or "_" in label.name)
        and not re.fullmatch(r"\d{1,5}", word)
    ):
        span = passwords.extent(text, label, link, value)
        one_value = span and (value.quoted or " " not in text[slice(*span)])
        remark = link.how is How.VERB and not value.quoted and not word.islower()
        return span if one_value and not remark else None
    return None


def _looks_the_part(label: Label, link: Link, value: Value) -> bool:
    word = value.text
    mixed = link.direct and is_mixed(word)
    if label.kind is Kind.LOGIN:  # What follows "login" alone is mostly a user's name.
        return mixed and label.word.startswith("cred")
    generated = looks_generated(word)
    if label.word in _VAGUE and not label.sure:
        variable = label.name.isupper() and label.name.endswith("_KEY")
        return (generated and not re.fullmatch(UUID, word)) or (variable and mixed)
    long_literal = value.quoted and len(word) > 15 and word.isalnum()
    number = label.sure and bool(re.fullmatch(r"\d[\d-]{5,}", word))
    many_digits = is_mixed(word) and re.fullmatch(r"(?=(?:\D*+\d){3})[\w-]{10,}", word)
    return (
        generated
        or mixed
        or bool(label.sure and many_digits)
        or (link.direct and (long_literal or number))
    )
