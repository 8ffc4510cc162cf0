"""New words for an instruction line that the user has contradicted."""

import re

from stilltrue.instructions.rules import tools

_NUMBER = re.compile(r"(?<![\w./])\d+(?:\.\d+)*(?![\w/]|\.\w)")


def with_new_value(line: str, said: str) -> str | None:
    """The line with the user's tool or number in place of its own, if it is plain which."""
    if swapped := tools.swapped(said, line):
        return swapped
    old, new = set(_NUMBER.findall(line)), set(_NUMBER.findall(said))
    # With "never port 3000" or "3000, not 4000", the number that the user names may be no new one.
    if len(old) == len(new - old) == 1 and not tools.denies(said):
        return _NUMBER.sub((new - old).pop(), line)
    return None


def as_a_line(said: str) -> str:
    """The user's words as a sentence of an instruction file."""
    text = " ".join(said.split()).rstrip(",;")
    if re.match(r"[a-z']+ ", text) and not tools.is_one(text.split()[0]):
        text = text[0].upper() + text[1:]
    return text if text.endswith((".", "!")) else f"{text}."
