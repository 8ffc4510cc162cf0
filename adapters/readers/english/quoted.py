"""The parts of a user's turn that, by their form, are not the user's own assertion."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from stilltrue.domain.values import Span

_FENCED = r"(?s)(`{3,}+|(?<![^\n])~{3,}+|\"{3}|'{3}).*?(?:\1|\Z)"
_TAG = r"<(/?)([A-Za-z][\w:-]{0,40})(?:\s[^<>]{0,300})?>"
_QUOTATION = (
    r"(?<!\w)(?:\"(?!\s)[^\"]+\"|“[^“”]+”|«[^«»]+»|['‘](?:[^'‘’\n]|(?<=\w)['’](?=\w))+['’](?!\w))"
)
_SAYS_SOMETHING = (
    r"(?i)\b(?:i|we|you|he|she|they|it|is|are|was|were|am|has|have|had|will|can|does|did"
    r"|\w{3,}ed)\b"
)
_NAMES_IT = r"(?i)\b(?:called|named|titled|song|book|film|movie|album|show|novel|is|was)[ ,]+$"

_BLOCK_QUOTE = r" {0,3}>(?![=<.:_]|\d)"
_INDENTED = r"(?: {4}|\t)\s*+(?![-*+•] |\d+[.)] )\S"
_LEVEL = "(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|ERR!|FATAL|CRITICAL)"
_LOG = (
    rf"\s*+(?:\[?(?:\d{{4}}[-/]\d\d[-/]\d\d[T ]|\w{{3}} [ \d]\d )?\d\d:\d\d:\d\d|\[{_LEVEL}\]"
    rf"|(?:npm )?{_LEVEL}[: ]|\[ *\d+\.\d{{3,}}\]|Traceback \(|File \".*\", line \d"
    r"|at [\w.$<>]+ ?\(.*\)$|[\w.]*[a-z](?:Error|Exception): |(?:error|fatal|panic)(?:\[\w+\])?: "
    r"|\$ [a-z.]|[\w.-]+@[\w.-]+:\S*[$#] |[\w./-]+\.\w+:\d+:|diff --git |@@ -\d)"
)

# This and `_OUR_LINE` match what `Recall.render()` writes, so that recalled memories which are
# pasted back into a chat aren't taken for the user's own words.
_OUR_SENTENCES = (
    r"Some of these memories are not settled\.(?:.{0,200}? as plain fact\.)?"
    r"|Some checks are unfinished, so this list may be incomplete\.|\(\d+ more left out\)"
    r"|If it fits the conversation, you may ask the user: .{0,600}?\"\. Is that still so\?"
)
_OUR_LINE = (
    r"- \[(?![ xX]\])[^\]]+\] |\s+(?:(?:excerpt from .*|evidence against, from .*|replaced"
    r"|disputed by|context|ended by|for now): \"|in review: |date: \d{4}-\d\d-\d\d$"
    r"|namespace: \S+$|questioned by an untrusted source|and \d+ more$)"
)

_REWRITES = "translate|proof-?read|summari[sz]e|re-?write|re-?phrase|re-?word|paraphrase"
_WORKS_ON_TEXT = (
    rf"(?:{_REWRITES}|edit|correct(?! th\w+:)"
    r"|fix|improve|polish|shorten|simplify|expand|review|check|critique|analy[sz]e|explain|classify"
    r"|convert|(?:re)?format|extract|continue|complete|finish|grade|rate|answer|reply to|respond to"
    r"|debug|read|make|turn|identify|solve|compare|tidy|clean up|look (?:at|over)|tl;?dr)"
)
_MATERIAL = (
    r"(?:text|e-?mail|message|letter|sentence|paragraph|passage|article|essay|draft|post|tweet"
    r"|story|poem|review|comment|transcript|document|excerpt|quote|snippet|code|log|output|error"
    r"|reply|response|script|lyrics|dialogue|conversation|thread|ticket)s?"
)
_OPENS = r"(?:^\W*|, |\b(?:please|pls|you|me|to|and|now|just|also) )"
_ASKS = rf"{_OPENS}{_WORKS_ON_TEXT}\b(?! sure| a note| (?:\w+ )?(?:mind|memory))"
_POINTS = r"\b(?:this|these|following|below|given)\b(?! (?:week|month|year|morning|evening|time))"
_NAMES_MATERIAL = rf"^(?!(?:i|we|my)\b).*(?:{_POINTS}|\bthe (?:\w+ )?{_MATERIAL}\b)"
_HANDS_OVER = (
    rf"(?i){_ASKS}.*(?:{_POINTS}|\b(?:{_MATERIAL}|grammar|spelling|typos)\b)"
    rf"|{_OPENS}(?:{_REWRITES})\b"
    rf"|(?:{_POINTS}|\bhere(?:['’]?s| is| are)) (?:[\w'’]+ ){{0,3}}{_MATERIAL}\b"
    r"|(?<!\bI )\b(?:wrote|writes|reads|(?:sent|texted|e-?mailed|posted|got|received) "
    r"(?:me |us )?this)\b"
    r"|\b(?:how (?:do|would) (?:you|I) say|what does this (?:mean|say))\b"
)
_ABOUT_THE_USER = (
    r"(?i)\b(?:remember|keep in mind|from now on|always|never|about (?:me|myself)|my story)\b"
)
_SENTENCE = r"((?:[^.!?:\n]|[.!?:](?=[^\s\"“]))++[.!?:]*)(\s*)"


def not_own(text: str) -> list[Span]:
    """Return the sorted, merged spans of code, quotations, pasted material and pasted recalls."""
    found = [each.span() for each in re.finditer(_FENCED, text)]
    found += [*_tagged(text), *_lines(text), *_quotations(text)]
    found += [each.span() for each in re.finditer(_OUR_SENTENCES, text)]
    found = _joined(text, merged(found))
    return merged([*found, *_handed_over(text, found)])


def merged(spans: Iterable[Span]) -> list[Span]:
    """Return the spans in order, with those that overlap joined."""
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and start <= found[-1][1]:
            found[-1] = found[-1][0], max(end, found[-1][1])
        else:
            found.append((start, end))
    return found


def _joined(text: str, spans: list[Span]) -> list[Span]:
    """Merge the spans that have only a line break between them."""
    gaps = ((a[1], b[0]) for a, b in pairwise(spans) if text[a[1] : b[0]] in ("\n", "\r\n"))
    return merged([*spans, *gaps])


def _tagged(text: str) -> Iterator[Span]:
    """Whatever lies between a pair of tags, such as `<document>` and `</document>`.

    Tags for emphasis don't count, nor do those in which an app wraps the user's own words.
    """
    opened: dict[str, int] = {}
    for tag in re.finditer(_TAG, text):
        name = tag[2].lower()
        if re.fullmatch(
            r"[biu]|em|strong|user(?:[_-](?:query|message|input))?|query|question", name
        ):
            continue
        if not tag[1]:
            opened.setdefault(name, tag.start())
        elif name in opened:
            yield opened.pop(name), tag.end()


def _lines(text: str) -> Iterator[Span]:
    """Indented code, block quotes, logs, and lines of a recall that were pasted back."""
    lines = list(re.finditer(r"[^\r\n]+|(?<=\n)(?=\r?\n)", text))
    pasted, listed = False, False
    for at, line in enumerate(lines):
        indented = bool(re.match(_INDENTED, line[0])) and not listed
        if line[0].strip() and not line[0][0].isspace():
            listed = bool(re.match(r"[-*+•] |\d+[.)] ", line[0]))
        code = indented and (pasted or not _prose(line[0]) or (at and not lines[at - 1][0].strip()))
        if pasted := bool(code or re.match(_BLOCK_QUOTE, line[0]) or re.match(_LOG, line[0])):
            yield line.span()
    ours = False
    for bulleted, group in groupby(lines, lambda line: line[0].startswith(("- ", "  "))):
        run = list(group)
        if bulleted and (
            ours
            or any(re.match(_OUR_LINE, line[0]) for line in run)
            or re.compile(rf"\s{{1,2}}(?:{_OUR_SENTENCES})").match(text, run[-1].end())
        ):
            yield run[0].start(), run[-1].end()
        ours = bool(re.search(_OUR_SENTENCES, run[-1][0]))


def _prose(line: str) -> bool:
    return not re.search(r"[={}]|\w\(|[;:]$", line)


def _quotations(text: str) -> Iterator[Span]:
    """The quotations that state something. A quoted title or term is part of the user's words."""
    for quote in re.finditer(_QUOTATION, text):
        inside, before = quote[0][1:-1].strip(), text[max(quote.start() - 20, 0) : quote.start()]
        words = inside.split()
        title = all(word[0].isupper() for word in words if len(word) > 3) and len(words) < 12
        title = title and (sum(word[0].isupper() for word in words) * 2 > len(words))
        whole = inside.endswith(tuple(".!?")) and inside[:1].isupper() and len(words) > 3
        if len(words) < 3 or title or (re.search(_NAMES_IT, before) and len(words) < 8):
            continue
        if whole or len(words) >= 12 or re.search(_SAYS_SOMETHING, inside):
            yield quote.span()


def _handed_over(text: str, marked: list[Span]) -> Iterator[Span]:
    """All that follows a request such as "Translate this:".

    If quotes or a fence already show where the material is, only that is someone else's.
    """
    starts, asked = [start for start, _ in marked], False
    blocks = [start for start in starts if text[start] in "\"“«'‘`~<>"]
    for sentence in re.finditer(_SENTENCE, text):
        words, gap = sentence[1][-200:].strip(), sentence[2]
        before = bisect_left(starts, sentence.end(1))
        if sentence.end() == len(text) or (before and marked[before - 1][1] >= sentence.end(1)):
            continue
        colon, following = words.endswith(":"), bisect_left(blocks, sentence.end(1))
        named = colon or re.search(_NAMES_MATERIAL, words, re.I)
        leads = bool(named and re.search(_HANDS_OVER, words))
        asked = (asked or leads) and not re.search(_ABOUT_THE_USER, words)
        if asked and ((colon and leads) or "\n" in gap):
            if following == len(blocks) or (colon and blocks[following] > sentence.end()):
                yield sentence.end(), len(text)
                return
            asked = False
