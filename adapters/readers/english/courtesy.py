"""Greetings, thanks and the like, which tell nothing."""

import re

_COURTESY = (
    r"hi|hello|hey|good (?:morning|afternoon|evening|night)|(?:good)?bye|see you|how are you"
    r"|thanks?(?: you| a lot| so much| very much)*|thx|cheers|please|there|go on|continue"
)
_ASSENT = r"ok(?:ay)?|yes|yeah|yep|no|nope|sure|great|cool|nice|perfect|got it|sounds good|lol"


def after_courtesies(text: str, *, assent: bool = False) -> str:
    """The text, less the courtesies that open it. With `assent`, "ok" and "yes" count as those."""
    idle = f"{_COURTESY}|{_ASSENT}" if assent else _COURTESY
    return re.sub(rf"^(?:(?:{idle})\b\W*)+", "", text, flags=re.IGNORECASE)
