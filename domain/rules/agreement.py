"""When one memory says all that another does, so that a reader needs only the one."""

import re
from collections.abc import Mapping

from stilltrue.domain.aggregates import MemoryState
from stilltrue.domain.rules.disposition import Disposition, dispose
from stilltrue.domain.rules.settlement import Voice

_PARTICULAR = re.compile(r"(?<=[\w,;:] )[A-Z]\w*|\w*\d\w*")
_SEVERAL = re.compile(r"\b(?:and|or|but|except)\b|;|[.!?] \w")


def restaters(memory: MemoryState, text: str, others: Mapping[str, str]) -> list[str]:
    """Those of the other memories, given with their texts, that the judge found to assert this.

    It may find that of a part too, so each must also have this one's names and numbers, and list as
    many things.
    """
    particulars = {word.casefold() for word in _PARTICULAR.findall(text)}
    return [
        judged.claim_id
        for judged in memory.judgments
        if (other := others.get(judged.claim_id)) is not None
        and dispose(judged.votes, judged.policy) is Disposition.CONFIRMED
        and judged.policy.asserted(judged.votes)
        and judged.voice is Voice.ENTITLED
        and particulars <= set(re.findall(r"\w+", other.casefold()))
        and len(_SEVERAL.findall(other)) >= len(_SEVERAL.findall(text))
    ]
