"""Sentences and changelog entries out of Markdown and reStructuredText.

Labels name what these functions return, so they use no library that could change under them.
"""

import re
from collections.abc import Iterator

_FENCED = re.compile(r"^[ \t]*(```|~~~).*?^[ \t]*\1", re.M | re.S)
_OPENS_CODE = re.compile(r"::$|^\.\. (?:code|sourcecode|testcode|doctest|testoutput|toctree)")
_DIRECTIVE = re.compile(r"\.\. (?!code|sourcecode|test|doctest|toctree|parsed)[\w:-]+::")
_NOT_PROSE = re.compile(r"\.\. |[#|<>$!{]|\[.*\]:|:[\w -]+:(?: |$)|[-=~^*+.\"`:_ ]{3,}$")
_BULLET = re.compile(r"[-*+] +")
_LINK = re.compile(r"\[([^\]]*)\](?:\([^)]*\)|\[[^\]]*\])|`([^`<]*?) *<http[^>]*>`_+")
_BREAK = re.compile(r"(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?<=[.!?]) (?=[A-Z`:])")


def paragraphs(page: str) -> Iterator[tuple[bool, str]]:
    """Each paragraph or list item on one line, and whether it is an item. Code is left out."""
    lines: list[str] = []
    code_below: int | None = None
    for raw in [*_FENCED.sub("", page).expandtabs(4).splitlines(), ""]:
        line, indent = raw.strip(), len(raw) - len(raw.lstrip())
        if line and code_below is not None and indent > code_below:
            continue
        if line:
            opens = _OPENS_CODE.search(line) and not _DIRECTIVE.match(line)
            code_below = indent if opens else None
        skipped = not line or _NOT_PROSE.match(line)
        if lines and (skipped or _BULLET.match(line)):
            text = _LINK.sub(lambda link: link[1] or link[2] or "", " ".join(lines))
            bullet = _BULLET.match(text)
            yield bool(bullet), " ".join(text[bullet.end() if bullet else 0 :].split())
            lines = []
        if not skipped:
            lines.append(line)


def split(text: str) -> list[str]:
    """The sentences of one paragraph."""
    return _BREAK.split(" ".join(text.split()))


def sentences(page: str) -> list[str]:
    """The whole sentences of a manual's page."""
    found = (sentence for _, text in paragraphs(page) for sentence in split(text))
    return [s for s in found if 30 <= len(s) <= 300 and s[-1] == "." and re.match("[A-Z`:]", s)]


def entries(changelog: str) -> list[str]:
    """The items of a changelog."""
    return [text for listed, text in paragraphs(changelog) if listed and 20 <= len(text) <= 600]
