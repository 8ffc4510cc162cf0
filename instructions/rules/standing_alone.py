"""Whether a statement from an old prompt makes sense, and may still hold, away from its task.

The sorter takes many reports of the moment for lasting facts, as they would be in other chats.
"""

import re

LONGEST = 160
_LEANS = re.compile(
    r"\W*(?:it|that|this(?! (?:project|repo\w*|codebase|app|service))|these|those|he|she|they|you"
    r"|your|because|but|and|so|like|since|which|yes|yeah|no(?=\W*$|,)|hm+|ok(?:ay)?|oh|is|are"
    r"|the (?:issue|problem|point|thing))\b|\w\)",
    re.IGNORECASE,
)
_OF_THE_MOMENT = re.compile(
    r"\b(?:I|we)(?:['’](?:ve|m|re)| am| are| have)? (?:just|did|had|got"
    r"|(?!(?:us|mov|switch|migrat|renam|upgrad|decid|dropp|replac|ne)(?:ed|ing)\b)\w+(?:ed|ing))\b"
    r"|\b(?:again|already|currently|current|yesterday|today|for now|right now|seems?|failing|broken"
    r"|(?:this|the) (?:PR|branch|change|commit)s?)\b|[:?]\W*$",
    re.IGNORECASE,
)


def stands_alone(statement: str, context: str | None) -> bool:
    """Whether it names its own subject, or answers an open question, and is no passing report."""
    if len(statement) > LONGEST or _OF_THE_MOMENT.search(statement):
        return False
    if context:
        return not _LEANS.match(statement) or _is_an_open_question(context)
    return len(statement.split()) > 2 and not _LEANS.match(statement)


def _is_an_open_question(context: str) -> bool:
    return bool(re.match(r"(?is)\W*(?:wh\w+|how)\b.*\?$", context))
