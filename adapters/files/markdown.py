"""Reads the statements of a Markdown file, each with its exact place, and cuts them out."""

import re
from bisect import bisect
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from attrs import frozen
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.front_matter import front_matter_plugin

from stilltrue.adapters.files.blocks import Form
from stilltrue.adapters.files.text import MIB
from stilltrue.adapters.readers.english.sentences import split_sentences
from stilltrue.domain.errors import InvalidInput
from stilltrue.domain.values import Span

SUFFIXES = (".md", ".mdc", ".markdown")
MAX_DEPTH = 30
MAX_NOTES = 8 * MIB
LABEL_WORDS = 5
PLACEHOLDER = "(removed as stale)"

_GAP = "\u2060"  # Stands in for markup, so that every other character keeps its offset.
_LINE_END = re.compile(r"\r\n|\r|\n")
# A web page or a word processor leaves other spaces and bullets, which CommonMark doesn't know.
_MARKER = re.compile(r"(?<![^\r\n\ufeff])(?:[^\S\r\n]|>)*+(?:[-*+•◦‣]|\d{1,9}[.)]|#{1,6})[^\S\r\n]")
_PLAIN_MARKS = str.maketrans("•◦‣\xa0\u2002\u2003\u2009\u202f\u3000", "---      ")
_KEEP = re.compile(r"(?:<!--|#|//)\s*stilltrue:\s*keep\b", re.IGNORECASE)
_COMMENT = r"<!--(?:(?!<!--).)*?-->"  # Stopping at the next opener keeps unclosed ones cheap.
_RAW = r"<(script|style|pre)\b(?:(?!<\1\b).)*?</\1>"
_HTML = re.compile(rf"{_COMMENT}|{_RAW}|</?[A-Za-z][^<>]*>", re.DOTALL | re.IGNORECASE)
_ONLY_GAPS = re.compile(rf"(?<![^\r\n])[ \t]*{_GAP}[ \t{_GAP}]*(?![^\r\n])")
_CODE = r"(?P<code>(?<!`)(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`))"
# What isn't read: comments, struck text and the marks of bold. Code is matched only to be spared.
_UNREAD = re.compile(rf"{_CODE}|{_COMMENT}|~~.+?~~|\*\*", re.DOTALL)
# What no sentence ends inside: code, bold text and links.
_UNSPLIT = re.compile(rf"{_CODE}|\*\*.+?\*\*|\[[^\[\]]*\]\([^()]*\)", re.DOTALL)
_STOP = re.compile(r"[.:!?][^\w\n]{0,4}$", re.MULTILINE)
_LEANS_BACK = re.compile(r"(?:It|Its|They|Their|This|That|These|Those|Otherwise|Then)\b")
# What would open another kind of block if it came to start a line. It ends where a backslash goes.
_OPENER = re.compile(
    r"\d{1,9}(?=[.)]\s)|(?=(?:#{1,6}|[-+*])\s|>|<[A-Za-z/!?]|```|~~~|[-=_*]{3}|\[[^\]\n]+\]:)"
)
_NO_CLAIM = re.compile(rf"@\S+|[\W_]*|{re.escape(PLACEHOLDER)}")
_VERBATIM = {
    "fence": Form.CODE,
    "code_block": Form.CODE,
    "front_matter": Form.FRONT_MATTER,
    "definition": Form.HEADING,
}


@frozen(cache_hash=True)
class Block:
    """A paragraph, a table row or the like.

    `lines` is the span of its whole lines. They can be removed along with its last sentence,
    unless it `holds_more`: then they carry the marker of a list item that has other content.
    The `sentences` of code are its lines.
    """

    lines: Span
    sentences: tuple[Span, ...]
    holds_more: bool = False
    form: Form = Form.PARAGRAPH
    language: str = ""


@frozen
class Statement:
    """A sentence or a table row. `context` is its headings and the labels that it stands under."""

    line: int
    text: str
    context: tuple[str, ...]
    span: Span
    block: Block
    asserts: bool = True
    """False for what no judge should read: code, a heading, a label, an import."""

    @property
    def reading(self) -> str:
        """The text with its headings and labels in front, as a judge is shown it."""
        return ": ".join([*self.context, self.text])


class _Edit(NamedTuple):
    """Puts `text` in the place of `source[start:end]`."""

    start: int
    end: int
    text: str = ""


def statements(source: str, name: str = "The file") -> list[Statement]:
    """All that a file states. Front matter, code, comments and struck text state nothing."""
    return [each for each in everything(source, name) if each.asserts]


def everything(source: str, name: str = "The file") -> list[Statement]:
    """The statements, and all else that can refer to something: lines of code, headings, labels."""
    return list(_Reader(source, name, skip_kept=True).read())


def as_code(source: str, language: str) -> list[Statement]:
    """The lines of a file that isn't prose, as those of one block of code."""
    starts = [0, *(end.end() for end in _LINE_END.finditer(source))]
    lines = zip(starts, map(str.rstrip, _LINE_END.split(source)), strict=True)
    places = {
        number: (start, start + len(line))
        for number, (start, line) in enumerate(lines, 1)
        if line and not _KEEP.search(line)
    }
    block = Block((0, len(source)), tuple(places.values()), form=Form.CODE, language=language)
    return [
        Statement(number, source[slice(*span)].strip(), (), span, block, asserts=False)
        for number, span in places.items()
    ]


def notes(source: str, name: str) -> list[tuple[int, str]]:
    """Split Markdown into notes: a (line, text) for each list item, table row and paragraph.

    Each text has its headings in front. A sentence that starts an unindented line starts a new
    note, so that a file with one fact to a line gives one note for each.
    """
    if len(source) > MAX_NOTES:
        raise InvalidInput(f"{name} has over {MAX_NOTES:,} characters of Markdown: split it.")
    found: list[tuple[int, str]] = []
    block = None
    for each in _Reader(source, name, skip_kept=False).read():
        if not each.asserts:
            continue
        starts_line = source[each.span[0] - 1] in "\r\n"
        if each.block is block and not starts_line:
            line, note = found[-1]
            found[-1] = line, f"{note} {each.text}"
        else:
            found.append((each.line, each.reading))
        block = each.block
    return found


def marks(text: str) -> dict[int, str]:
    """The headings, list items and table rows near the top of a text, by their line from 0."""
    nodes = _parser().disable("lheading").parse(_with_plain_marks(text[:65536].lstrip()))
    kinds = {"heading_open": "heading", "list_item_open": "list_item", "tr_open": "row"}
    return {node.map[0]: kinds[node.type] for node in nodes if node.map and node.type in kinds}


def without(
    source: str, stale: Collection[Statement], rewrites: Mapping[Span, str] | None = None
) -> str:
    """The source less these statements. A placeholder stays where others need the structure.

    `rewrites` are new words for places in the statements that stay.
    """

    def texts(found: Iterable[Statement]) -> list[str]:
        return [each.text.replace("\\", "") for each in found]

    spans = {each.span for each in stale}
    blocks = {each.block for each in stale}
    cuts = [cut for block in blocks for cut in _cuts(source, block, spans, whole_lines=True)]
    kept = (each for each in statements(source) if each.span not in spans)
    if texts(statements(_edited(source, cuts))) != texts(kept):
        # Removing whole lines would change how the other statements read, so leave placeholders.
        cuts = [cut for block in blocks for cut in _cuts(source, block, spans, whole_lines=False)]
    rewordings = [_Edit(start, end, text) for (start, end), text in (rewrites or {}).items()]
    return _edited(source, cuts + rewordings)


def _edited(source: str, edits: Iterable[_Edit]) -> str:
    pieces: list[str] = []
    done = 0
    for edit in sorted(edits):
        pieces += [source[done : edit.start], edit.text]
        done = edit.end
    return "".join([*pieces, source[done:]])


def _cuts(source: str, block: Block, stale: set[Span], whole_lines: bool) -> Iterator[_Edit]:
    """The edits that take a block's stale sentences out: one for each run of them."""
    spans = block.sentences
    if block.form is Form.CODE:
        for start, end in sorted(stale.intersection(spans)):
            line_start = max(source.rfind("\n", 0, start), source.rfind("\r", 0, start)) + 1
            line_end = _LINE_END.search(source, end)
            yield _Edit(line_start, line_end.end() if line_end else end)
        return
    for is_stale, run in groupby(range(len(spans)), lambda index: spans[index] in stale):
        if not is_stale:
            continue
        indexes = list(run)
        first, last = indexes[0], indexes[-1]
        start, end = spans[first][0], spans[last][1]
        if last + 1 < len(spans):  # The next sentence moves up into the place of the run.
            next_start = spans[last + 1][0]
            if opener := _OPENER.match(source, next_start):
                yield _Edit(start, opener.end(), f"{opener[0]}\\")
            else:
                yield _Edit(start, next_start)
        elif first > 0:  # The run ends the block, and goes with the space before it.
            yield _Edit(spans[first - 1][1], end)
        elif whole_lines and not block.holds_more:
            yield _Edit(*block.lines)
        else:
            yield _Edit(start, end, PLACEHOLDER)


class _Reader:
    """Reads one file. With `skip_kept`, it leaves out what is marked `stilltrue: keep`."""

    def __init__(self, source: str, name: str, *, skip_kept: bool) -> None:
        self._source = source
        self._name = name
        self._skip_kept = skip_kept
        first = 1 if source.startswith("\ufeff") else 0
        self._starts = [first, *(end.end() for end in _LINE_END.finditer(source)), len(source)]
        """The offset at which each line starts, and then that of the end."""
        self._headings: dict[str, str] = {}
        """The headings above the node that is being read, by their tag."""
        self._text = _with_plain_marks(source)
        """What the parser is given. Each character has the same offset as in the source."""
        # A first parse finds the HTML to blank out, and a second reads what is left.
        self._root = self._parse(_parser())
        if any(node.type == "html_block" for node in self._root.walk()):
            self._text = self._without_html(self._root)
            self._root = self._parse(_parser().disable("html_block"))
        headings = [node for node in self._root.children if node.type == "heading"]
        self._has_one_title = sum(node.tag == "h1" for node in headings) == 1

    def read(self) -> Iterator[Statement]:
        return self._children(self._root, ())

    def _parse(self, parser: MarkdownIt) -> SyntaxTreeNode:
        tokens = parser.parse(self._text[self._starts[0] :])
        for token in tokens:
            nests = token.type in ("list_item_open", "blockquote_open")
            # A list and its item each count as a level.
            if nests and token.level > 2 * MAX_DEPTH and token.map:
                place = f"{self._name}, line {token.map[0] + 1}"
                raise InvalidInput(f"{place}: This is nested over {MAX_DEPTH} deep.")
        return SyntaxTreeNode(tokens)

    def _without_html(self, root: SyntaxTreeNode) -> str:
        """Blank out tags and comments, so that the Markdown within `<rules>` is read as such."""
        edits = []
        for node in root.walk():
            if node.type == "html_block":
                start, end = self._lines(node)
                html = self._text[start:end]
                gapped = _HTML.sub(lambda tag: re.sub(r"[^\r\n]", _GAP, tag[0]), html)
                # A line that held only markup becomes a blank one.
                edits.append(_Edit(start, end, _ONLY_GAPS.sub(_as_spaces, gapped)))
        return _edited(self._text, edits)

    def _lines(self, node: SyntaxTreeNode) -> Span:
        assert node.map is not None
        return self._starts[node.map[0]], self._starts[node.map[1]]

    def _children(self, parent: SyntaxTreeNode, labels: tuple[str, ...]) -> Iterator[Statement]:
        """The statements under a node. `labels` are the lines that led in to it, like "Never:"."""
        lead_in: tuple[str, ...] = ()  # The label that the paragraph just read gives the next node.
        for node, after in zip_longest(parent.children, parent.children[1:]):
            if node.type == "heading":
                above = {tag: text for tag, text in self._headings.items() if tag < node.tag}
                self._headings = above
                yield from self._verbatim(node, Form.HEADING, ())
                self._headings = {**above, node.tag: _plain(node.children[0].content)}
            elif node.type in _VERBATIM:
                yield from self._verbatim(node, _VERBATIM[node.type], (*labels, *lead_in))
            elif node.type == "paragraph":
                found, lead_in = self._paragraph(node, after, labels)
                yield from found
                continue
            elif node.type == "table":
                yield from self._table(node, (*labels, *lead_in))
            else:
                yield from self._children(node, (*labels, *lead_in))
            lead_in = ()

    def _verbatim(
        self, node: SyntaxTreeNode, form: Form, labels: Sequence[str]
    ) -> Iterator[Statement]:
        """Each line of a block that holds no sentences, less any fence."""
        assert node.map is not None
        first, last = node.map
        if node.type == "fence":
            first += 1
            last = min(first + len(node.content.split("\n")), last)
        places = {}
        for number in range(first, last):
            start, end = self._starts[number : number + 2]
            line = self._source[start:end].rstrip()
            if line.strip("> \t`~-=") and not self._kept((start, end)):
                places[number + 1] = start, start + len(line)
        info = node.info.lower().split() if node.type == "fence" else []
        language = info[0] if info else ""
        block = Block(self._lines(node), tuple(places.values()), form=form, language=language)
        context = self._context(labels)
        for number, span in places.items():
            text = self._source[slice(*span)].strip()
            yield Statement(number, text, context, span, block, asserts=False)

    def _context(self, labels: Sequence[str]) -> tuple[str, ...]:
        """The current headings and these labels. In a section, a file's one title is left out."""
        skip = "h1" if self._has_one_title and len(self._headings) > 1 else None
        headings = (text for tag, text in self._headings.items() if tag != skip)
        return tuple(filter(None, (each.rstrip(": ") for each in (*headings, *labels))))

    def _paragraph(
        self, node: SyntaxTreeNode, after: SyntaxTreeNode | None, labels: Sequence[str]
    ) -> tuple[list[Statement], tuple[str, ...]]:
        """A paragraph's statements, and any label, like "Never:", that it gives what follows."""
        lines = self._lines(node)
        flat, offsets = self._flatten(node.children[0].content, lines[1])
        parts = _sentences(flat)
        spans = tuple((offsets[start], offsets[end - 1] + 1) for start, end in parts)
        texts = [_plain(flat[start:end]) for start, end in parts]
        block = Block(lines, spans, _holds_more(node))
        introduces = is_title = False
        if texts and after and after.type not in ("paragraph", "heading", "hr"):
            # "Never do these:", or a word alone, only introduces what follows. A few words with no
            # stop, such as "Use tabs", are its title and may state something too.
            introduces = texts[-1].endswith(":") or "".join(texts).isalnum()
            is_short = len(texts) == 1 and len(texts[0].split()) <= LABEL_WORDS
            is_title = is_short and texts[0][-1:] not in ".!?"
        lead_in = (texts[-1],) if introduces or is_title else ()
        if self._kept(lines):
            return [], lead_in
        context = self._context(labels)
        found = []
        for text, span in zip(texts, spans, strict=True):
            is_introduction = introduces and span is spans[-1]
            asserts = not (is_introduction or _NO_CLAIM.fullmatch(text))
            line = bisect(self._starts, span[0])
            found.append(Statement(line, text, context, span, block, asserts))
        return found, lead_in

    def _table(self, node: SyntaxTreeNode, labels: Sequence[str]) -> Iterator[Statement]:
        header, *rows = (row for section in node.children for row in section.children)
        for row in (header, *rows):
            assert row.map is not None
            cells = zip(_cells(header), _cells(row), strict=True)
            text = "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)
            lines = self._lines(row)
            start, end = lines
            asserts = not (row is header or _NO_CLAIM.fullmatch("".join(_cells(row))))
            if not asserts:
                text = "; ".join(filter(None, _cells(row)))
            if (asserts or "@" in text) and not self._kept(lines):
                line = self._text[start:end].rstrip()
                span = start + len(line) - len(line.lstrip("> \t")), start + len(line)
                block = Block(lines, (span,), holds_more=row is header, form=Form.ROW)
                yield Statement(row.map[0] + 1, text, self._context(labels), span, block, asserts)

    def _flatten(self, content: str, end: int) -> tuple[str, list[int]]:
        """A paragraph without its markers, and the offset in the source of each character.

        Lines with no indent and no stops may be a fact each, so they keep their breaks.
        """
        lines = [line.strip() for line in content.split("\n")]
        places: list[range] = []
        for line in reversed(lines):  # Sought from the end, so that no marker is taken for text.
            end = self._text.rindex(line, 0, end)
            places.append(range(end, end + len(line) + 1))
        places.reverse()
        is_flush = all(self._text[place.start - 1] in "\r\n" for place in places[1:])
        joint = "\n" if is_flush and not _STOP.search(content) else " "
        return joint.join(lines), [offset for place in places for offset in place]

    def _kept(self, lines: Span) -> bool:
        return self._skip_kept and bool(_KEEP.search(self._source, *lines))


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * MAX_DEPTH + 4, "inline_definitions": True})
    return parser.enable("table").use(front_matter_plugin).disable("inline")


def _with_plain_marks(text: str) -> str:
    return _MARKER.sub(lambda marker: marker[0].translate(_PLAIN_MARKS), text)


def _cells(row: SyntaxTreeNode) -> list[str]:
    return [_plain(cell.children[0].content) for cell in row.children]


def _holds_more(node: SyntaxTreeNode) -> bool:
    """Whether the paragraph's line carries the marker of an item that has other content."""
    has_siblings = False
    while node.parent and node.parent.children[0] is node:
        node = node.parent
        if len(node.children) > 1:
            has_siblings = True
        if has_siblings and node.type == "list_item":
            return True
    return False


def _sentences(flat: str) -> list[Span]:
    """The spans of a paragraph's sentences.

    None ends inside markup. One that starts with a word such as "It" is joined to the one before.
    """

    def blank(match: re.Match[str]) -> str:
        return match[0] if match["code"] or match[0] == "**" else _as_spaces(match)

    read = _UNREAD.sub(blank, flat).replace(_GAP, " ")
    inside: set[int] = set()
    for markup in _UNSPLIT.finditer(read):
        inside.update(range(markup.start() + 1, markup.end()))
    found: list[Span] = []
    for start, end in split_sentences(read):
        if found and (start in inside or _LEANS_BACK.match(read, start)):
            start = found.pop()[0]
        found.append((start, end))
    return found


def _as_spaces(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _plain(text: str) -> str:
    """The text on one line, without comments, struck-out text and the marks of bold."""
    read = _UNREAD.sub(lambda match: match["code"] or "", text)
    return " ".join(read.replace(_GAP, "").split())
