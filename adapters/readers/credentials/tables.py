"""The cells under a heading that labels credentials: in Markdown, CSV, columns of text or SQL."""

import re

from stilltrue.adapters.readers.credentials.labels import Label
from stilltrue.adapters.readers.credentials.names import Kind
from stilltrue.adapters.readers.credentials.values import MASK, is_mixed, stands_in
from stilltrue.adapters.readers.credentials.words import is_talk
from stilltrue.domain.values import Span

_WIDEST = 400
_SEPARATORS = r"\|", r"\t", ",", ";", r" {2,}"
_HEADING = r"[\"'`*]{0,2}(?:[^\W\d][\w /.()-]{0,30}|#)?[\"'`*]{0,2}"
_CELL_END = r"[\"'`*]{0,2}(?: ?[|\t,;)\r\n]|  )"
_RESULTS = "pass", "fail"  # A column of a test report may be headed "pass" too.
_RULE = r"[-=+:| \t\r]+"
_ENTRY = (
    r"[-*• \t]{0,6}\w[\w .@'-]{0,30}?(?::| [-–=]) (\S{1,100}(?: / \S{1,100})?)[ \t]*(?:\r?\n|$)"
)
_INSERT = r"(?i)\(([\w\s,`\"]{1,300})\)\s{0,20}values"
_ROW = r"[\s,]{0,20}\(((?:'[^'\n]{0,200}'|[^()'\n]|\(\)){1,400})\)"


def column(text: str, label: Label) -> list[Span]:
    """Return the span of each cell in the column or list that the label heads, if it heads one."""
    if listed := _listed(text, label):
        return listed
    if label.kind is Kind.LOGIN or not re.compile(_CELL_END).match(text, label.end):
        return []
    return _inserted(text, label) or _below(text, label)


def _listed(text: str, label: Label) -> list[Span]:
    """The values of lines such as "- bank: walnut", under a heading such as "Passwords:"."""
    heading = re.compile(r"(?: [a-z]{1,12}){0,3}:?[ \t]*\r?\n(?=.)|:\n\n").match(text, label.end)
    if not heading or label.word not in ("passwords", "pins", "codes"):
        return []
    end, found = heading.end(), []
    while entry := re.compile(_ENTRY).match(text, end):
        end = entry.end()
        found.append(entry.span(1))
    return found


def is_value(label: Label, cell: str) -> bool:
    """Whether the cell holds a credential, or a mask in its place."""
    if cell == MASK:
        return True
    if len(cell) < 3 or stands_in(cell) or cell.lower() in _RESULTS:
        return False
    if label.kind is Kind.CODE:
        return label.sure and cell.isdigit() and (len(cell) > 3 or label.word.startswith("cv"))
    if label.kind is Kind.KEY and not label.sure:
        return label.word != "key" and is_mixed(cell)
    if label.word == "pass" and cell.isdigit():
        return len(cell) > 4
    words = cell.split()
    return not any(map(is_talk, words)) and (
        label.sure or label.word in ("pass", "passwords") or is_mixed(cell)
    )


def _cells(text: str, start: int, end: int, separator: str) -> list[Span]:
    edges = [
        start,
        *(at for x in re.compile(separator).finditer(text, start, end) for at in x.span()),
        end,
    ]
    found = []
    for left, right in zip(edges[::2], edges[1::2], strict=True):
        cell = text[left:right]
        inner = cell.strip().strip("\"'`")
        found.append((left + cell.find(inner), left + cell.find(inner) + len(inner)))
    return found


def _below(text: str, label: Label) -> list[Span]:
    start = text.rfind("\n", max(label.start - _WIDEST, 0), label.start) + 1
    end = text.find("\n", label.end, label.end + _WIDEST)
    if end < 0 or label.start - start > _WIDEST or label.before.endswith("("):
        return []
    for separator in _SEPARATORS:
        headings = _cells(text, start, end, separator)
        names = [text[slice(*span)] for span in headings]
        if sum(map(bool, names)) < 2 or not all(
            re.fullmatch(_HEADING, x) and x.count(" ") < 3 for x in names
        ):
            continue
        place = sum(left <= label.start for left, _ in headings) - 1
        found: list[Span] = []
        ruled = False
        while row := re.compile(rf"\n([^\n]{{1,{_WIDEST}}})(?=\n|$)").match(text, end):
            end = row.end()
            if re.fullmatch(_RULE, row[1]):
                ruled = True
                continue
            cells = _cells(text, *row.span(1), separator)
            if len(cells) != len(headings) or text[slice(*cells[place])] == names[place]:
                break
            found.append(cells[place])
        # Two rows of "name | value" are a table too, but its first column holds no values.
        first = place == next(at for at, name in enumerate(names) if name)
        return found if ruled or not first else []
    return []


def _inserted(text: str, label: Label) -> list[Span]:
    start = text.rfind("(", max(label.start - _WIDEST, 0), label.start)
    if (
        start < 0
        or not (insert := re.compile(_INSERT).match(text, start))
        or insert.end(1) < label.end
    ):
        return []
    place, end, found = text.count(",", start, label.start), insert.end(), []
    while row := re.compile(_ROW).match(text, end):
        end, cells = row.end(), _cells(text, *row.span(1), ",")
        found += [span for span in cells[place : place + 1] if text[span[0] - 1] in "'\""]
    return found
