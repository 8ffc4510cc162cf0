"""What a chat channel's gateway puts around a message: its sender, ids and time stamp."""

import re
from typing import NamedTuple

from stilltrue.domain.values import Span

_CHANNELS = (
    "telegram|whatsapp|signal|slack|discord|imessage|bluebubbles|webchat|matrix|(?:ms ?)?teams"
    "|google ?chat|mattermost|zalo|feishu|line|irc|sms|messenger|wechat|viber"
)
_STAMP = (
    r"\d{4}-\d\d-\d\d[T ,]+\d\d?:\d\d|\d\d?[/.]\d\d?[/.]\d{2,4},? \d\d?:\d\d"
    r"|\d\d?:\d\d(?: ?[AP]M)?, \d"
)
_ID = r"\b(?:\w+_|(?:user|chat|channel) )?id ?[:=] ?\S"
_HEADER = re.compile(r"^[ \t]*\[([^\[\]\n]{1,300})\](?!\()[ \t]*", re.MULTILINE)
_CHANNEL = re.compile(rf"(?:{_CHANNELS})\b", re.IGNORECASE)
_ONLY_A_STAMP = re.compile(rf"(?:[A-Z][a-z]{{2}},? )?(?:{_STAMP})[\d:./+\- A-Z]*")
_AFTER_SENDER = re.compile(
    rf"{_ID}|\(@|\+\d+[smhd]\b|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? \d|{_STAMP}", re.IGNORECASE
)
_GROUP = re.compile(r"\bid:-\d|#\w|@g\.us|\b(?:group|guild|channel)\b", re.IGNORECASE)
_LABEL = re.compile(r"([^\s:()][^:()\n]{0,60}?)(?: \([^()\n]{1,60}\))?: +")
_LOGGED = re.compile(r"\W*(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL)\b")
_FOOTER = re.compile(r"\[(?:message_id|msg_id|from): ?([^\[\]\n]{1,200})\][ \t]*$", re.MULTILINE)
_METADATA = re.compile(
    r"^[\w ]{1,40} \(untrusted[^()\n]{0,40}\):\s{0,4}```json\n[^`]{0,4000}```", re.MULTILINE
)


class Envelope(NamedTuple):
    """The spans that a chat gateway added around a message, and the sender that they name."""

    spans: list[Span]
    sender: str | None

    def removed(self, text: str) -> str:
        """Return the text with these spans turned to line breaks. Spaces would read as code."""
        for start, end in self.spans:
            text = text[:start] + "\n" * (end - start) + text[end:]
        return text


def envelope(text: str) -> Envelope:
    """Find headers such as `[Telegram Mira id:55 2025-04-08 09:14]`, and notes of ids.

    A header that names no channel counts only if it is the one in the text, since the lines of a
    pasted log or chat start in the same way.
    """
    spans = [each.span() for pattern in (_METADATA, _FOOTER) for each in pattern.finditer(text)]
    headers = [
        header
        for header in _HEADER.finditer(text)
        if _is_header(header[1]) and not _FOOTER.match(text, header.start(1) - 1)
    ]
    opening = max((end for start, end in spans if headers and end <= headers[0].start()), default=0)
    if not headers or text[opening : headers[0].start()].strip():
        return Envelope(spans, None)
    on_a_channel = [header for header in headers if _CHANNEL.match(header[1])]
    if not on_a_channel and (len(headers) > 1 or _LOGGED.match(text, headers[0].end())):
        return Envelope(spans, None)
    read = [_read(text, header) for header in on_a_channel or headers]
    # A gateway may put a group's earlier messages first. Only the last sender's are this turn's.
    sender = read[-1][1]
    ends = [span[0] for span, _ in read[1:]] + [len(text)]
    for (span, name), end in zip(read, ends, strict=True):
        spans.append(span if name == sender else (span[0], end))
    return Envelope(spans, sender)


def _is_header(inside: str) -> bool:
    """Whether the words in a bracket are a header: an id, a time stamp, or a channel's details."""
    if re.search(_ID, inside, re.IGNORECASE) or _ONLY_A_STAMP.fullmatch(inside):
        return True
    channel = _CHANNEL.match(inside)
    rest = inside[channel.end() :].strip() if channel else ""
    return not rest[:1].islower() and bool(re.search(rf"{_STAMP}|[@#+]\w|\d{{5}}", rest))


def _read(text: str, header: re.Match[str]) -> tuple[Span, str | None]:
    """A header's span and its sender. A group's header names the room, and the sender follows."""
    inside, label = header[1], _LABEL.match(text, header.end())
    channel = _CHANNEL.match(inside)
    named = _AFTER_SENDER.split(inside[channel.end() :])[0].strip(" ,:|") if channel else ""
    if label and (label[1] == named or _GROUP.search(inside)):
        return (header.start(), label.end()), label[1].strip()
    return header.span(), named or None
