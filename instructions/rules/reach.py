"""Whether the user says that a rule holds in all of their repositories.

"Everywhere" and "globally" don't say so: to a coding agent they mostly mean "in every file".
"""

import re

_PLACE = r"(?:project|repo|repositor(?:y|ie)|code ?base)s?"
_EVERYWHERE = re.compile(
    rf"\b(?:(?:in|for|across|on|to|throughout) (?:all|every|any|each)(?: one)?(?: of)?(?: my)?"
    rf"(?: other)? {_PLACE}(?: of mine| (?:that )?I (?:work (?:on|in)|own|have))?"
    rf"|across (?:my )?{_PLACE}"
    rf"|(?:whatever|whichever|no matter (?:which|what|the)|regardless of(?: the| which)?) {_PLACE}"
    rf"|not (?:just|only) (?:in|for) this {_PLACE})"
    # "Every project in this solution" and "any project file" are about one repository.
    r"(?=\s*(?:$|[,.;:!)—–-])|\s+(?:I|we|you|use|always|never|please|don['’]t|do|too|from now)\b)",
    re.IGNORECASE,
)
_LIMITED = re.compile(
    r"(?:\bnot|n['’]t(?: \w+)? (?:apply|hold|go))\s*\0|\b(?:except|apart from|other than)\b"
    r"|\b(?:in|of) (?:this|the|our) (?:monorepo|workspace|solution)\b",
    re.IGNORECASE,
)
_POINTS_BACK = re.compile(
    r"(?:and )?(?:(?:do )?(?:that|this|it)(?:['’]s| is| goes| applies| holds)?"
    r"|(?:the )?same(?: goes)?)\W*",
    re.IGNORECASE,
)


def points_back(said: str) -> bool:
    """Whether the words only widen the rule before them: "That goes for all my projects"."""
    return holds_everywhere(said) and bool(_POINTS_BACK.fullmatch(without_reach(said)))


def holds_everywhere(said: str) -> bool:
    """Whether the words say, with no exception, that they hold in every repository."""
    marked, count = _EVERYWHERE.subn("\0", said)
    return bool(count) and not _LIMITED.search(marked)


def without_reach(said: str) -> str:
    """The rule itself: "Use pnpm" for "Use pnpm in all my projects"."""
    return re.sub(r"[\s,]*\0[\s,:]*", " ", _EVERYWHERE.sub("\0", said)).strip().replace(" .", ".")
