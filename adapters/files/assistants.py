"""The conversations in ChatGPT's and Claude's exports, as their owner last saw them."""

import re
from collections.abc import Iterable
from typing import Any

from stilltrue.adapters.files.exported import Conversation, Notes, Turn, messages_from
from stilltrue.application.messages import Message

_Object = dict[str, Any]

_CUSTOM_FIELDS = {"about_user_message": "user_profile", "about_model_message": "user_instructions"}
"""Each box of the custom instructions, by its name in a message's metadata and in its content."""
_IN_A_PROMPT = re.compile(r"The user provided [^`]*```(.*)```\s*", re.S)
_PREAMBLE = re.compile(
    r"^(?:Follow the instructions below naturally|All the following instructions should guide).*",
    re.M,
)
"""What ChatGPT itself puts before the user's instructions."""


def chatgpt(conversation: _Object, notes: Notes) -> list[Message]:
    """The messages of a ChatGPT conversation, unless the user kept it out of memory."""
    if conversation.get("is_do_not_remember"):
        notes['Chats left out, since they are marked "do not remember"'] += 1
        return []
    nodes = conversation["mapping"] or {}
    parents = {id: node.get("parent") for id, node in nodes.items()}
    for id, node in nodes.items():  # A node that is missing may still be listed as a child.
        parents |= {child: id for child in node.get("children") or [] if child not in nodes}
    times = {id: (node.get("message") or {}).get("create_time") or 0 for id, node in nodes.items()}
    branch = _branch(parents, conversation.get("current_node"), times, notes)
    if (
        branch
        and parents[branch[0]]
        and times[branch[0]] > min(filter(None, times.values()), default=0)
    ):
        notes["Chats read only from a gap on, since the export lacks a message"] += 1
    turns: list[Turn] = []
    for id in branch:
        message = nodes.get(id, {}).get("message") or {}
        content, metadata = message.get("content") or {}, message.get("metadata") or {}
        if (
            content.get("content_type") in ("text", "multimodal_text")
            and message.get("recipient") in ("all", None)
            and not metadata.get("is_visually_hidden_from_conversation")
            and not metadata.get("is_user_system_message")
        ):
            texts = [_text_of(part) for part in content.get("parts") or []]
            turns.append((message["author"]["role"], texts, message.get("create_time")))
    return messages_from(turns, conversation.get("create_time"))


def claude(conversation: _Object, notes: Notes) -> list[Message]:
    """The messages of a Claude conversation, without attachments or thinking."""
    messages = conversation["chat_messages"] or []
    turns: list[Turn] = []
    if messages and all(message.get("parent_message_uuid") for message in messages[1:]):
        by_id = {each.get("uuid"): each for each in messages}
        parents = {id: each.get("parent_message_uuid") for id, each in by_id.items()}
        places = {id: place for place, id in enumerate(by_id)}
        leaf = conversation.get("current_leaf_message_uuid")
        messages = [by_id[id] for id in _branch(parents, leaf, places, notes)]
    for message in messages:
        parts = message.get("content") or [{"type": "text", "text": message.get("text")}]
        texts = [part.get("text") for part in parts if part.get("type") in ("text", "voice_note")]
        turns.append((message["sender"], texts, message.get("created_at")))
    return messages_from(turns, conversation.get("created_at"))


class CustomInstructions:
    """Gathers ChatGPT's custom instructions, which its export repeats in each conversation."""

    def __init__(self) -> None:
        self._seen: dict[str, list[Message]] = {field: [] for field in _CUSTOM_FIELDS}

    def add(self, conversation: _Object) -> None:
        """Note those that a conversation had, if it is ChatGPT's."""
        if conversation.get("is_do_not_remember"):
            return
        for node in (conversation.get("mapping") or {}).values():
            message = node.get("message") or {}
            for field, seen in self._seen.items():
                turn = "user", [_typed(message, field)], message.get("create_time")
                seen += messages_from([turn], conversation.get("create_time"))

    def conversations(self, notes: Notes) -> Iterable[Conversation]:
        """The latest wording of each box, as a turn that is dated by its first use.

        Dated by its last use, a profile that was never updated would retire what chats told since.
        """
        for field, seen in self._seen.items():
            if not seen:
                continue
            *earlier, latest = sorted(seen, key=lambda each: str(each.at or ""))
            while earlier and earlier[-1].text == latest.text:
                latest = earlier.pop()
            notes["Custom instructions heard as the user's own words"] += 1
            others = {each.text for each in earlier} - {latest.text}
            notes["Earlier wordings of custom instructions left out"] += len(others)
            yield Conversation(f"chatgpt:{field}", [latest])


def _typed(message: _Object, field: str) -> str:
    """What the user typed into one box of the custom instructions, if the message holds that."""
    metadata, content = message.get("metadata") or {}, message.get("content") or {}
    text = (metadata.get("user_context_message_data") or {}).get(field) or ""
    if not text and content.get("content_type") == "user_editable_context":
        text = content.get(_CUSTOM_FIELDS[field]) or ""
        if prompt := _IN_A_PROMPT.fullmatch(text):
            text = prompt[1]
    return _PREAMBLE.sub("", text).strip()


def _text_of(part: Any) -> Any:
    """The words of one part of a ChatGPT message, typed or spoken. An image has none."""
    if isinstance(part, dict):
        return part.get("text") if part.get("content_type") == "audio_transcription" else None
    return part


def _branch(
    parents: dict[Any, Any], leaf: object, times: dict[Any, Any], notes: Notes
) -> list[Any]:
    """The ids from the root to a leaf. Other branches hold what was edited or regenerated."""
    if times and leaf not in parents:
        if leaf:
            notes["Chats read to their latest message, since the current one is missing"] += 1
        inner = set(parents.values())
        leaves = [id for id in times if id not in inner] or list(times)
        leaf = max(reversed(leaves), key=times.__getitem__)
    found: dict[Any, None] = {}
    while leaf in parents and leaf not in found:  # The parents may form a loop.
        found[leaf] = None
        leaf = parents[leaf]
    return list(reversed(found))
