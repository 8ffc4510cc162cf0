"""Conversations among people, in which only the messages of the user who is named are heard."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime
from typing import NamedTuple

from stilltrue.adapters.files.exported import Conversation, Notes, storable
from stilltrue.adapters.readers.secrets import mask
from stilltrue.application.inputs import YEARS
from stilltrue.application.messages import MAX_MESSAGE, Message, messages_of
from stilltrue.application.pipeline.placing import OPENING
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.values import DAY

LISTED = 10
"""How many writers an error names."""
UNSEEN_QUESTION = "(someone else's question)?"
"""Stands for another person's question, lest the answer take the user's last words as context."""


class Post(NamedTuple):
    """One message. `names` are all that its writer is known by, and the first is the plainest."""

    names: tuple[str, ...]
    text: str
    at: datetime | date | None
    id: str | None = None
    speaker: str | None = None
    """Whose memories it makes, if they are not simply the user's."""


class Thread(NamedTuple):
    """The messages of one chat, in order, and the key that the export gives it."""

    key: str | None
    posts: list[Post]


def is_named(names: tuple[str, ...], user: str) -> bool:
    """Whether `user` is one of these names, whatever its case, spacing and invisible marks."""
    return plain_name(user) in map(plain_name, names)


def conversations_of(
    threads: list[Thread], users: Sequence[str], name: str, notes: Notes
) -> list[Conversation]:
    """A conversation of the user's own messages for each thread of an export."""
    writers = Counter(post.names for each in threads for post in each.posts)
    own = {_writer(writers, user, name) for user in users or [""]}
    found = []
    for thread in threads:
        try:
            messages = own_messages(((x, x.names in own) for x in thread.posts), notes, dated=True)
        except InvalidInput as error:
            raise InvalidInput(f"{name}: {error}") from error
        found.append(Conversation(thread.key, messages, among_people=True))
    return found


def own_messages(posts: Iterable[tuple[Post, bool]], notes: Notes, *, dated: bool) -> list[Message]:
    """The posts that are paired with `True`, which are the user's.

    Another's words are untrusted, so they are not even kept as context. Where posts are `dated`,
    one with no time is left out: taken as said now, it could retire what is true.
    """
    messages, before = list[Message](), ""
    for post, is_users in posts:
        if not is_users:
            notes["Messages of other people, which were not heard"] += 1
            before = post.text
        elif not post.text.strip():
            notes["Messages of the user's left out, since they have no words"] += 1
        elif (dated or post.at) and not is_possible(post.at):
            notes["Messages of the user's left out, as undated or dated in the future"] += 1
        elif len(post.text) > MAX_MESSAGE:
            notes[f"Messages of the user's left out, as over {MAX_MESSAGE:,} characters"] += 1
        else:
            if "?" in before:
                messages.append(Message("assistant", UNSEEN_QUESTION))
            text, before = mask(storable(post.text), before[-OPENING:]), ""
            messages.append(Message("user", text, post.speaker, post.at, post.id))
    return messages_of(messages)


def _writer(writers: Counter[tuple[str, ...]], user: str, name: str) -> tuple[str, ...]:
    """The one writer whom `user` names."""
    if not writers:
        raise InvalidInput(f"{name} has no messages.")
    named = [names for names in writers if user and is_named(names, user)]
    if len(named) == 1:
        return named[0]
    if named:
        choices = "; ".join(" or ".join(names) for names in named[:LISTED])
        raise InvalidInput(f"Several people in {name} are called {user!r:.60}. Choose: {choices}.")
    most = ", ".join(f"{x[0]!r:.60} ({count:,})" for x, count in writers.most_common(LISTED))
    cause = f"Nobody called {user!r:.60} wrote in {name}." if user else f"{name} is among people."
    raise InvalidInput(f"{cause} Name the user with --user NAME. Those who wrote most: {most}.")


def is_possible(at: date | None) -> bool:
    """Whether a message can have been sent at this time."""
    return isinstance(at, datetime) and at.year in YEARS and at <= datetime.now(UTC) + DAY


def plain_name(name: str) -> str:
    """A name without its case, spacing and invisible marks."""
    letters = unicodedata.normalize("NFKC", name).casefold()
    return "".join(x for x in letters if unicodedata.category(x) not in ("Cf", "Zs")).lstrip("~@")
