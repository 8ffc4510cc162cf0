"""What each layout's reader finds: the labels at which turns start."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from stilltrue.domain.values import blanked

Side = Literal["user", "assistant", "person", "nobody"]
"""`user` is a label such as "You", `person` a name, and `nobody` a system's or a tool's line."""

USERS = ("user", "human", "you", "me", "prompt")
ASSISTANT = (
    r"(?i:(?:ai )?assistant|(?:chat ?)?bot|chat ?gpt|gpt|claude|gemini|bard|(?:github )?copilot"
    r"|grok|deepseek|perplexity|meta ai)(?:[ -]?\d[\w.]*)?|AI|ai"  # "Ai" is a given name.
)
ORDINARY = ("model", "agent", "response")
"""Labels that may be an assistant's, but are as often a field's, as in "Model: Corolla"."""
MACHINES = ("system", "developer", "tool")

_FENCED = re.compile(r"(?ms)^```.*?^```")


class Stamp(NamedTuple):
    """A message's time. The `date` is as written, since it may have its day or its month first."""

    date: str
    hour: int
    minute: int
    second: int


class Label(NamedTuple):
    """The mark that starts a turn, which runs from `end` to the next label."""

    speaker: str
    side: Side
    start: int
    end: int
    stamp: Stamp | None = None
    """When it was said, if the label has a whole date."""


class Transcript(NamedTuple):
    """A text's layout and labels. `tidy` takes from a turn what the app put around its words."""

    layout: str
    labels: Sequence[Label]
    tidy: Callable[[str], str] = str.strip
    doubts: Sequence[Label] = ()
    """Labels like the user's own that were taken to lie inside an assistant's turn."""


def side_of(speaker: str) -> Side:
    """Whose label this is, going by its words alone."""
    if speaker.lower() in USERS:
        return "user"
    if re.fullmatch(ASSISTANT, speaker) or speaker.lower() in ORDINARY:
        return "assistant"
    return "nobody" if speaker.lower() in MACHINES else "person"


def at_line_starts(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """The pattern's match on each line that starts with one, outside fenced code.

    A fence around the whole text doesn't count.
    """
    outside = blanked(text, [found.span() for found in _FENCED.finditer(text)])
    for row in re.finditer(r"(?m)^[^\r\n]*\S", outside if outside.strip() else text):
        if found := pattern.match(text, *row.span()):
            yield found


def is_a_value(text: str, label: Label) -> bool:
    """Whether the rest of a label's line is like a form's value: a few words, and no sentence."""
    rest = text[label.end : label.end + 80].partition("\n")[0].strip()
    spoken = re.search(r"(?i)[.!?…:,]$|\b(?:i|my|we|you|hi|hello|yes|no|ok|okay|thanks)\b", rest)
    return 0 < len(rest.split()) <= 3 and not spoken
