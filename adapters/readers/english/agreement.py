"""When one memory says all that another does, so that a reader needs only the one."""

import re
from collections.abc import Mapping

from stilltrue.domain import events as e
from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.rules.effects import answers
from stilltrue.domain.rules.settlement import Voice

_PARTICULAR = re.compile(r"(?<=[\w,;:] )[A-Z]\w*|\w*\d\w*")
_SEVERAL = re.compile(r"\b(?:and|or|but|except)\b|;|[.!?] \w")


def restaters(memory: MemoryState, text: str, others: Mapping[str, str]) -> list[str]:
    """Those of the other memories, given with their texts, that the judge found to assert this.

    It may find that of a part too, so each must also have this one's names and numbers, and list as
    many things.
    """
    particulars = {word.casefold() for word in _PARTICULAR.findall(text)}
    claims = [judged.claim_id for judged in restatements(memory)]
    claims += memory.checkpoint.restated_by if memory.checkpoint else ()
    return [
        id
        for id in sorted(others.keys() & claims)
        if particulars <= set(re.findall(r"\w+", others[id].casefold()))
        and len(_SEVERAL.findall(others[id])) >= len(_SEVERAL.findall(text))
    ]


def restatements(memory: MemoryState) -> list[e.Judged]:
    """The judgments in which someone who may speak for the memory asserts it."""
    return [x for x in memory.judgments if answers(x, x.policy) and x.voice is Voice.ENTITLED]
