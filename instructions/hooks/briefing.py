"""The text that the hooks add to an agent's context: stale instructions and memories.

All of it is wrapped in tags, so that if it comes back in a prompt it isn't taken for the user's.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from stilltrue import Recall
from stilltrue.application.wording import one_line
from stilltrue.instructions.hooks.inspection import Inspection
from stilltrue.instructions.hooks.objections import Objection
from stilltrue.instructions.hooks.suggestions import Suggestion

BUDGET = 3_000
"""The most characters of stale lines, and of memories. All parts stay under every agent's limit."""
_ORDERS_BUDGET, _PERSONAL_BUDGET = 700, 1_000
_LONGEST = 300
_CLOSING = re.compile(r"<(?=\s*/\s*(?:stilltrue|system))", re.IGNORECASE)


def stale_lines(found: Inspection, objections: Mapping[str, Objection]) -> list[str]:
    """One entry for each stale line.

    Those that the user objects to come first, since nothing else will show them to the agent.
    """
    reasons = defaultdict[tuple[str, str], list[str]](list)
    for said in found["stated"] if objections else ():
        if each := objections.get(said["reading"]):
            verdict = "stale" if each.sure else "in doubt"
            reasons[said["place"], said["text"]].append(
                f'{verdict}: on {each.at.astimezone():%Y-%m-%d} the user said "{_cut(each.said)}"'
            )
    for line in found["stale"]:
        reasons[line["place"], line["text"]] += (f"stale: {_cut(x)}" for x in line["reasons"][:3])
    return [
        "\n  ".join([f'- [{one_line(place)}] "{_cut(text)}"', *some])
        for (place, text), some in reasons.items()
    ]


def about_instructions(entries: Sequence[str]) -> str:
    """The tagged part that lists stale lines: the entries that fit, and a count of the rest."""
    shown, room = [], BUDGET
    for entry in entries:
        room -= len(entry) + 1
        if room < 0:
            break
        shown.append(entry)
    left = len(entries) - len(shown)
    about = "Lines of the instruction files that are out of date"
    if left:
        about += f". `stilltrue init --status` lists {left:,} more"
    return _tagged("instructions", about, "\n".join(shown))


def not_checked(reason: str) -> str:
    """The part that says why there was no check, since silence would mean that nothing is stale."""
    return _tagged("instructions", "The instruction files were not checked", _cut(reason))


def about_memories(recall: Recall) -> str:
    """The tagged part that gives the agent these recalled memories."""
    about = "What the user said earlier in this repository. The current prompt overrides it"
    return _tagged("memories", about, recall.render(BUDGET))


def about_personal_rules(recall: Recall) -> str:
    """The tagged part that gives the agent the rules that hold in all the user's repositories."""
    about = "The user's rules for all repositories. This repository's own rules override them"
    return _tagged("personal", about, recall.render(_PERSONAL_BUDGET))


def about_suggestion(suggestion: Suggestion) -> str:
    """The tagged part that has the agent offer the user an edit."""
    about = (
        "An edit to the instruction files. Offer it once, when the task is done. Only if the user "
        f"agrees, make it or run `stilltrue suggest --apply {suggestion.id}`. If they refuse, run "
        f"`stilltrue suggest --decline {suggestion.id}`"
    )
    return _tagged("suggestion", about, offer(suggestion))


def offer(suggestion: Suggestion) -> str:
    """A suggestion in one line, with the words that it rests on."""
    path, new = one_line(suggestion.path), _cut(suggestion.new)
    edit = f'add "{new}" to {path}'
    if suggestion.old:
        edit = f'in {path}:{suggestion.line}, change "{_cut(suggestion.old)}" to "{new}"'
    return f'{suggestion.id}: {edit}, since the user said "{_cut(suggestion.said)}"'


def about_orders(lines: Sequence[str]) -> str:
    """The tagged part that says what came of the user's orders to forget."""
    about = "What came of the user's earlier requests to forget"
    return _tagged("forgetting", about, "\n".join(lines)[:_ORDERS_BUDGET])


def joined(parts: Iterable[str]) -> str:
    """The parts that aren't empty, as one text."""
    return "\n".join(filter(None, parts))


def _tagged(name: str, about: str, body: str) -> str:
    """`body` wrapped in a `<stilltrue-NAME>` tag, or nothing if it is empty.

    Any `</stilltrue` or `</system` in it is escaped, so that its text can't break out of the tag.
    """
    body = _CLOSING.sub("&lt;", body)
    return body and f'<stilltrue-{name} about="{about}.">\n{body}\n</stilltrue-{name}>'


def _cut(text: str) -> str:
    text = one_line(text)
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}..."
