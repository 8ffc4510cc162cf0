"""Finds a credential in a short reply to a question that names it: "Your PIN?", "4471"."""

import re
from collections.abc import Iterator

from stilltrue.adapters.readers.credentials.labels import Label, labels
from stilltrue.adapters.readers.credentials.names import Kind
from stilltrue.adapters.readers.credentials.values import MASK, is_mixed, stands_in
from stilltrue.adapters.readers.credentials.words import is_talk, is_verb
from stilltrue.domain.values import Span

_ASKS = (
    r"(?i)(?:^|[.?!] |\b(?:what|whats|enter|give|tell|send|paste|provide|share|type|need|and"
    r"|wie|quel|cuál|qual|какой)\b[^.?!]{0,40})$"
)
_ASKED = r"\s*(?:[?:.]|$)|,? (?:for|to|of|on|please|should|would|do|did|so)\b"
_PLAIN_REPLY = (
    r"(?i)(?:(?:sure|ok|yes|yeah),? )?(?:it['’]?s |it is |try |use )?"
    r"[\"'`]?([^\W\d][\w-]{3,}+(?: [^\W\d]++){0,7})[\"'`.!]*"
)
_MOST_WORDS = 8


def answered(question: str, reply: str) -> Iterator[Span]:
    """Yield the span of each credential in `reply`, if `question` names one.

    A value needs digits, a symbol or an inner capital. Plain words such as "walnut" count only if
    the question asks for a password or passphrase outright.
    """
    if MASK in reply or len(reply.split(maxsplit=_MOST_WORDS)) > _MOST_WORDS:
        return
    named = list(labels(question))
    wanted = [label for label in named if _is_asked_for(question, label)]
    mentioned = (x.kind is Kind.KEY or (x.sure and x.kind is not Kind.LOGIN) for x in named)
    if not any(mentioned) and not any(x.sure or x.kind is Kind.CODE for x in wanted):
        return
    digits = r"\d{3,12}" if any(label.sure for label in wanted) else r"\d{4,12}"
    for word in re.finditer(r"[^\s\"'`]+", reply):
        value = word[0].rstrip(".,;?")
        marked = re.fullmatch(digits, value) or re.search(r"[a-z][A-Z@#$%^&*].{3}", value)
        if (marked or is_mixed(value)) and not stands_in(value[:200]):
            yield word.start(), word.start() + len(value)
    if any(label.sure and label.kind in (Kind.PASSWORD, Kind.PHRASE) for label in wanted):
        plain = re.fullmatch(_PLAIN_REPLY, reply) if len(reply) < 200 else None
        if plain and not any(is_talk(x) or is_verb(x) or stands_in(x) for x in plain[1].split()):
            yield plain.span(1)


def _is_asked_for(question: str, label: Label) -> bool:
    return bool(re.search(_ASKS, label.before) and re.compile(_ASKED).match(question, label.end))
