"""Mail, as `.eml` files and mailboxes in the mbox format. Each mail is a conversation of its own.

A reply's quoted history and its signature stay in the text: `listen` knows them for what they are.
"""

import email.policy
import mailbox
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime
from email.message import EmailMessage, Message
from email.parser import BytesHeaderParser
from email.utils import getaddresses, parsedate_to_datetime
from html.parser import HTMLParser
from pathlib import Path
from typing import IO, Any

import webencodings

from stilltrue.adapters.files.exported import Notes
from stilltrue.adapters.files.people import Post, Thread, is_named
from stilltrue.adapters.files.text import MIB, with_plain_newlines
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.values import digest

MAX_MAIL = 64 * MIB
"""The largest mail that is read, with its attachments."""

_MOST_HEADERS = MIB // 4
_BOM = b"\xef\xbb\xbf"
_MBOX = re.compile(r"From \S+ +(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b")
_HEADERS = re.compile(r"(?:[A-Za-z][\w-]*:.*\n(?:[ \t].*\n)*)+")
_BLOCKS = frozenset(("br", "p", "div", "li", "tr", "hr", "h1", "h2", "h3", "blockquote", "pre"))


def is_mbox(opening: str) -> bool:
    """Whether a text starts as a mailbox does."""
    return _MBOX.match(opening) is not None


def is_mail(opening: str) -> bool:
    """Whether a text starts with a mail's headers."""
    headers = _HEADERS.match(with_plain_newlines(opening))
    return bool(headers and re.search(r"(?im)^from:.*(?:\n[ \t].*)?@", headers[0]))


def mbox(path: Path, name: str, users: Sequence[str], notes: Notes) -> Iterator[Thread]:
    """Each mail of a mailbox, which is never held in memory whole."""
    try:
        with closing(mailbox.mbox(path, create=False)) as box:
            for key in box.iterkeys():
                stream: Any = box.get_file(key)
                for thread in eml(stream, users, notes):
                    (post,) = thread.posts
                    text = re.sub(r"(?m)^>From ", "From ", post.text)  # The format escapes these.
                    yield Thread(thread.key, [post._replace(text=text)])
    except OSError as error:
        raise InvalidInput(f"Can't read {name}: {error.strerror}.") from error


def eml(stream: IO[bytes], users: Sequence[str], notes: Notes) -> Iterator[Thread]:
    """One mail, unless it is left out. Only the user's is read past its headers.

    The user is known by address alone, since notices and strangers often carry the user's name.
    """
    opening = stream.read(_MOST_HEADERS).removeprefix(_BOM)
    headers = BytesHeaderParser().parsebytes(re.split(rb"\n\r?\n", opening, maxsplit=1)[0])
    senders = [
        address for _, address in getaddresses([str(headers.get("From", ""))]) if "@" in address
    ]
    names = (senders[0].lower() if len(senders) == 1 else "no single sender",)
    if not any(is_named(names, user) for user in users):
        yield Thread(None, [Post(names, "", None)])
    elif _is_unsent(headers):
        notes["Mails left out as drafts, spam or automatic replies"] += 1
    elif len(whole := opening + stream.read(MAX_MAIL)) > MAX_MAIL:
        notes[f"Mails left out, as over {MAX_MAIL // MIB} MiB"] += 1
    else:
        try:
            text = _text(email.message_from_bytes(whole, policy=email.policy.default))
        except (ValueError, LookupError, AttributeError, RecursionError, AssertionError):
            notes["Mails left out, since they can't be decoded"] += 1
            return
        id = str(headers.get("Message-ID", "")).strip().strip("<>")
        key = f"mail:{id if id.isascii() and len(id) < 150 else digest(ascii(id))}" if id else None
        yield Thread(key, [Post(names, text, _sent_at(headers))])


def _is_unsent(headers: Message) -> bool:
    """Whether a mail bears the user's address, but shows that the user didn't send it."""
    labels = {each.strip() for each in str(headers.get("X-Gmail-Labels", "")).lower().split(",")}
    return (
        bool(labels & {"spam", "draft", "drafts"})
        or str(headers.get("X-Spam-Flag", "")).strip().lower() == "yes"
        or str(headers.get("Auto-Submitted", "no")).strip().lower() != "no"
        or str(headers.get("X-Unsent", "")).strip() == "1"
    )


def _sent_at(headers: Message) -> datetime | None:
    with suppress(ValueError, OverflowError):
        at = parsedate_to_datetime(str(headers.get("Date", "")))
        return at.replace(tzinfo=at.tzinfo or UTC)
    return None


def _text(mail: EmailMessage) -> str:
    """A mail's body, in plain text if it has that. With none, a subject of the writer's own."""
    for kind in ("plain", "html"):
        if (body := mail.get_body((kind,))) is None:
            continue
        data: Any = body.get_payload(decode=True)
        encoding = webencodings.lookup(body.get_content_charset("utf-8")) or webencodings.UTF8
        text = with_plain_newlines(webencodings.decode(data, encoding, errors="replace")[0])
        if kind == "html":
            text = _Page().text_of(text)
        elif str(body.get_param("format")).lower() == "flowed":
            joint = "" if str(body.get_param("delsp")).lower() == "yes" else " "
            text = re.sub(r"(?m)^(?!>|-- $)(.+) \n(?![>\n])", rf"\1{joint}", text)
        if text.strip():
            return text.strip()
    subject = str(mail.get("Subject", ""))
    return "" if re.match(r"\w{1,4}:", subject) else subject


class _Page(HTMLParser):
    """Turns a mail's HTML into text, with ">" before each line that it quotes."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: list[list[str]] = [[]]
        self._quotes = 0
        self._hidden = False

    def text_of(self, page: str) -> str:
        self.feed(page)
        self.close()
        return "\n".join(" ".join("".join(line).split()) for line in self._lines)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._quotes += tag == "blockquote"
        self._hidden = tag in ("style", "script", "title")
        if tag == "br" or (tag in _BLOCKS and self._lines[-1]):
            self._lines.append([])

    def handle_endtag(self, tag: str) -> None:
        self._quotes -= tag == "blockquote" and self._quotes > 0
        self._hidden = False
        if tag in _BLOCKS and self._lines[-1]:
            self._lines.append([])
            if tag == "blockquote":  # Without a blank line, Markdown would quote the next one too.
                self._lines.append([])

    def handle_data(self, data: str) -> None:
        line = self._lines[-1]
        if not self._hidden and (line or data.strip()):
            line.append(f"> {data}" if self._quotes and not line else data)
