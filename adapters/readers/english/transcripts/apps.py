"""Reads a chat that was copied from the web page of ChatGPT, Claude or Gemini.

Those pages head each turn for screen readers, as in "You said", and a copy keeps the headings.
"""

import re

from stilltrue.adapters.readers.english.transcripts.labels import ASSISTANT, Label, Transcript

_HEADING = re.compile(
    rf"(?m)^(?:#{{1,6}} )?[ \t*]*(?:(?P<name>You|{ASSISTANT}) (?P<verb>said|responded))"
    r"(?:\**:\**)?[^\S\n]*(?P<rest>[^\n]*)"
)
_CLOCK = r"\d\d?:\d\d(?:\s?[APap][Mm])?"
_DAY = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_STAMP = re.compile(rf"\n(?:{_CLOCK}|{_DAY} \d\d?(?:, \d{{4}})?|\d\d? {_DAY}(?: \d{{4}})?)\Z")
_CONTROLS = re.compile(
    r"(?m)^(?:Show thinking|Uploaded (?:an )?image|Skip to content|Conversation with Gemini"
    r"|Claude finished the response|Write a message…|No file chosen(?:No file chosen)?"
    r"|Th(?:ought|inking) for [\dms ]+(?:seconds?)?|ChatGPT)[^\S\n]*$\n?"
)
_FOOTER = re.compile(rf"(?ms)^(?:{ASSISTANT})(?: is AI and)? can make mistakes\b.*")


def read(text: str) -> Transcript | None:
    """The turns under such headings. The same words inside a sentence start no turn."""
    found = list(_HEADING.finditer(text))
    # Only Claude's headings share their line, with the first words of the turn.
    inline = any(x["verb"] == "responded" and ":" in x[0] for x in found)
    found = [x for x in found if not x["rest"].strip("*\r") or (inline and _has_colon(x))]
    assistant = next((x for x in found if x["name"] != "You"), None)
    if not assistant:
        return None
    labels: list[Label] = []
    doubts = []
    own = [x for x in found if x["name"] in ("You", assistant["name"])]
    for heading, following in zip(own, [*own[1:], None], strict=True):
        is_user = heading["name"] == "You"
        label = Label(
            heading["name"],
            "user" if is_user else "assistant",
            heading.start(),
            heading.start("rest"),
        )
        # The page gives every turn a reply, so the first of two is the assistant's own quotation.
        twice = is_user and following and following["name"] == "You"
        in_a_reply = labels and labels[-1].side == "assistant"
        if twice and in_a_reply and heading["rest"].strip() and not _repeats(text, heading):
            doubts.append(label)
        else:
            labels.append(label)
    if labels[0].side == "assistant" and _tidy(text[: labels[0].start]):
        labels.insert(0, Label("You", "user", 0, 0))  # A copy that starts inside the first turn.
    return Transcript(assistant["name"], labels, _tidy_claude if inline else _tidy, doubts)


def _has_colon(heading: re.Match[str]) -> bool:
    return ":" in heading.string[heading.end("verb") : heading.start("rest")]


def _repeats(text: str, heading: re.Match[str]) -> bool:
    return _is_a_preview(heading["rest"], text[heading.end() : heading.end() + 2000])


def _is_a_preview(line: str, rest: str) -> bool:
    return " ".join(line.rstrip("….\r ").split()) in " ".join(rest.split())


def _tidy(words: str) -> str:
    return _CONTROLS.sub("", _FOOTER.sub("", words)).strip()


def _tidy_claude(words: str) -> str:
    """A turn without the time under it, or the heading's copy of its first words."""
    words = _STAMP.sub("", _tidy(words)).strip()
    first, _, rest = words.partition("\n")
    return rest.strip() if rest and _is_a_preview(first, rest) else words
