"""A Slack workspace's export: `users.json`, and a folder for each channel with a file a day."""

import html
import re
from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any

from stilltrue.adapters.files.archives import File
from stilltrue.adapters.files.people import Post, Thread
from stilltrue.domain.errors import InvalidInput

DAY = re.compile(r"(?:.*/)?\d{4}-\d\d-\d\d\.json")
LISTS = re.compile(r"(?:.*/)?(?:users|org_users|channels|groups|mpims)\.json")

_TYPED = (None, "thread_broadcast", "me_message", "file_share")
"""The subtypes of message that a person wrote. The others are Slack's notices, and bots'."""
_MARKUP = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")
_QUOTED_TO_THE_END = re.compile(r"^>>>(.*)", re.MULTILINE | re.DOTALL)

_Object = dict[str, Any]
_Names = dict[str, tuple[str, ...]]


def slack(files: list[File], items: Callable[[File], list[Any]]) -> list[Thread]:
    """Each channel's own messages, and each of its threads. `items` reads a file's JSON."""
    people: _Names = {}
    channel_ids: dict[str, str] = {}
    threads: dict[str, list[tuple[float, Post]]] = defaultdict(list)
    for file in sorted(files, key=lambda each: not LISTS.fullmatch(each.path)):
        path = PurePosixPath(file.path)
        try:
            if path.stem.endswith("users"):
                people |= {each["id"]: _names(each["id"], each) for each in items(file)}
            elif LISTS.fullmatch(file.path):
                channel_ids |= {each["name"]: each["id"] for each in items(file)}
            else:
                channel = channel_ids.get(path.parent.name, path.parent.name)
                for message in filter(_is_typed, items(file)):
                    # A thread's first message was said in the channel, and stays there.
                    parent = message.get("thread_ts") or message["ts"]
                    key = f"slack:{channel}" + ("" if parent == message["ts"] else f":{parent}")
                    threads[key].append((float(message["ts"]), _post(message, people)))
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as error:
            if isinstance(error, InvalidInput):
                raise
            cause = f"This isn't laid out as Slack's export is ({error!r:.80})."
            raise InvalidInput(f"{file.name}: {cause}") from error
    return [
        Thread(key, [post for _, post in sorted(dict(posts).items())])
        for key, posts in threads.items()
    ]


def _is_typed(message: _Object) -> bool:
    # In old exports, a message with a "file" has Slack's own "uploaded a file" for its text.
    by_a_program = message.get("bot_id") or message.get("file")
    return message.get("subtype") in _TYPED and "user" in message and not by_a_program


def _names(id: str, user: _Object) -> tuple[str, ...]:
    profile = user.get("profile") or user
    known = (
        profile.get("real_name"),
        profile.get("display_name"),
        user.get("name"),
        profile.get("email"),
        id,
    )
    return tuple(dict.fromkeys(filter(None, known)))


def _post(message: _Object, people: _Names) -> Post:
    writer = message["user"]
    if writer not in people:  # A guest from another workspace is described only in its messages.
        people[writer] = _names(writer, message.get("user_profile") or {})

    def spelled(markup: re.Match[str]) -> str:
        sign, target, label = markup.groups()
        if sign == "@":
            return people.get(target, (label or target,))[0]
        return sign.replace("!", "@") + (label or target).lstrip("@")

    text = html.unescape(_MARKUP.sub(spelled, message.get("text") or ""))
    text = _QUOTED_TO_THE_END.sub(lambda quote: re.sub(r"(?m)^", "> ", quote[1]), text)
    at = datetime.fromtimestamp(float(message["ts"]), UTC)
    return Post(people[writer], text, at, str(message["ts"]))
