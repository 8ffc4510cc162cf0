"""Memora's simulated conversations, in which preferences, goals and tasks come and go."""

import io
import json
import tarfile
from collections.abc import Iterator
from typing import Any, NamedTuple

from benchmarks.outside import prose
from benchmarks.outside.clones import Clone

TEST = ("content_writer", "sales_manager")
DEV = ("creative_designer",)
TRAIN = (
    "academic_researcher",
    "business_executive",
    "financial_analyst",
    "management_consultant",
    "marketing_manager",
    "software_engineer",
    "startup_founder",
)


class Told(NamedTuple):
    """The turn in which the user told one thing.

    `memory` is its sentence that holds the new fact, and `ends` the earlier one that it makes
    false. `key` says what it is about: turns with different keys leave each other true.
    """

    kind: str
    key: tuple[str, ...]
    text: str
    memory: str | None
    ends: str | None


def sessions(clone: Clone, period: str, persona: str) -> list[dict[str, Any]]:
    """One persona's sessions, in order."""
    folder = f"data/{period}/{persona}/conversations"
    archive = io.BytesIO(clone.run("archive", f"{clone.source['commit']}:{folder}"))
    with tarfile.open(fileobj=archive) as files:
        return [json.load(files.extractfile(name)) for name in sorted(files.getnames())]


def story(found: list[dict[str, Any]]) -> Iterator[Told]:
    """What the user told, as far as the data's own notes of each change can be found in it."""
    held: dict[tuple[str, ...], str] = {}
    for session in found:
        shared = [turn["message"] for turn in session["conversation"] if turn["share_memory"]]
        if not shared or not (change := _change(session)):
            continue
        kind, key, named, old_key, old_named = change
        text, ends = shared[0], held.pop(old_key, None)
        if old_named.casefold() not in text.casefold():
            ends = None
        stating = [s for s in prose.split(text) if named and named.casefold() in s.casefold()]
        memory = next((sentence for sentence in stating if sentence[-1] != "?"), None)
        if memory:
            held[key] = memory
        yield Told(kind, key, text, memory, ends)


def _change(
    session: dict[str, Any],
) -> tuple[str, tuple[str, ...], str, tuple[str, ...], str] | None:
    """Its kind; the key and a word of what it states; and the same of what it ends."""
    details, operation = session["operation_details"], session["operation"]
    item, kind = details.get("item"), details.get("category") or session["session_type"]
    if kind == "preference":
        old = details.get("old_item", item)
        new = "" if operation == "delete" else item
        return kind, (kind, item), new, () if operation == "add" else (kind, old), old
    if kind == "goal":
        key, same = (kind, details["subcategory"]), details.get("old_value") in (None, item)
        return kind, key, f"{item:,}", () if same else key, f"{item:,}"
    if kind == "todo_list":
        key, word = (kind, item["description"]), item["description"].split()[-1]
        return (kind, key, word, (), "") if operation == "add" else (kind, key, "", key, word)
    if kind in ("food_expenses", "step_tracker"):
        amount = f"{item.get('amount') or item['step_count']:,}"
        return kind, (kind, str(session["session_id"])), amount, (), ""
    return None
