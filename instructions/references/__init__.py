"""Finds the words of an instruction file that may refer to something in its repository.

It is generous: only the repository's history can say which of them ever did.
"""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from attrs import frozen

from stilltrue.adapters.files.blocks import Form
from stilltrue.domain.values import Span
from stilltrue.instructions.references.commands import RIVALS, in_command, module
from stilltrue.instructions.references.conventions import claims
from stilltrue.instructions.references.drawings import in_drawing, is_drawing
from stilltrue.instructions.references.runners import RUNNERS
from stilltrue.instructions.references.terms import (
    Kind,
    Reference,
    Setting,
    Thing,
    as_package,
    coined,
    folder_before_placeholder,
    names,
    package,
    path_in,
    plainly_path,
)


@frozen(eq=False)
class Excerpt:
    """A block of a file. `parts` are its sentences or lines, as spans of the file's `source`.

    `context` has the headings and labels that it stands under.
    """

    source: str
    form: Form
    parts: tuple[Span, ...]
    context: tuple[str, ...] = ()
    language: str = ""

    @property
    def drawn(self) -> bool:
        """Whether the block is a drawing of a directory tree."""
        return self.form is Form.CODE and is_drawing([self.source[a:b] for a, b in self.parts])

    @property
    def is_shell(self) -> bool:
        """Whether the block is read as commands: code in a shell's language, or in none."""
        return self.form is Form.CODE and self.language in _SHELLS


REACH = 4_000
"""How many characters of a sentence or a line are read. Anything longer is taken to be data."""
TICKS = re.compile(r"(?<!`)(`+)(?!`) ?(.+?) ?(?<!`)\1(?!`)", re.DOTALL)

_SHELLS = {"", "sh", "bash", "zsh", "fish", "shell", "console", "text", "txt", "powershell", "cmd"}
_LINK = re.compile(r"\]\((?:mdc:)?(?:<([^<>\n]+)>|((?:[^\s()]|\([^\s()]*\))+))(?:\s+\"[^\"]*\")?\)")
_DEFINED = re.compile(r"^ {0,3}\[[^\]\n]+\]:[ \t]*(?:<([^<>\n]+)>|(\S+))")
_HIDDEN = re.compile(r"<!--(?:(?!<!--).)*?-->|~~.+?~~", re.DOTALL)
_UNREAD = re.compile(rf"{_HIDDEN.pattern}|\b[a-z]{{2,10}}://\S+", re.DOTALL)
_IMPORT = re.compile(r"(?<![^\s|*])@((?:[\w.~/-]|\\ )*[\w/])")
_BARE = re.compile(r"(?<![\w./<>{}$~@-])[\w.][\w./-]*(?:\*+[./][\w./*-]*)?(?<![.])(?![\w<{/])")
_VERSIONED = re.compile(
    r"(?<![\w./-])([A-Za-z][\w.-]{1,40})[*`]{0,3}(?:\]\([^()\s]*\))?(?: version)?[*:]{0,3}"
    r"(?: \(| \| | |(?=[>@]))(?:>=|≥|@)? ?[*`]{0,2}[v^~]?(\d+(?:\.\d+)*)(?:\.x)?(?![\w%]|\.\d)"
)
_NAMED = re.compile(
    r"\b(?:(?:[Uu]s(?:e|es|ing)|with|via|through)\s+([a-z][\w.-]*\w)|([A-Z][\w.-]*\w))"
)
_GLOBS = re.compile(r"^(?:globs|paths|applyTo):(.*(?:\r?\n[ \t]*-.*)*)", re.MULTILINE)
_GLOB = re.compile(r"(?:[\w.@*/][\w.@*/-]*|\{[^{}]*\})+")
# What a code sample has that is not one of the project's identifiers: a path, a lower-case word in
# quotes, or a variable that the sample declares itself.
_NOT_OURS = re.compile(
    r"""(?<![\w.@~/-])[\w.@~-]*/[\w./-]+|(["'])[a-z]\w*\1|\b(?:const|let|var) [a-z]\w*"""
)
_OWN = re.compile(
    r"\b(?:function|def|func|fn) ([a-z]\w*)|\b(?:const|let|var|val|for|as)(?: mut)? ([a-z]\w*)"
    r"|^\s*(?:(?:const|let|var) )?(\w+)(?:: [\w\[\], |.]+)? :?= (?!.*\b\3\b)"
)
_DATA = {"toml", "ini", "env", "dotenv", "properties", "cfg", "conf", "hcl", "yaml", "yml", "json"}
_SET_IN_SHELL = re.compile(r"\s*(?:export |local )?(\w+)=")
_METHOD = re.compile(r"(?<![\w.])([A-Z]\w+|[a-z]+[A-Z]\w+)(?:\(\))?(?:\.|::|#)([A-Za-z_]\w+)(\(|$)")
_NOTE = re.compile(r"\(|(?:^|\s)(?:#|//) |[Ss]ee |in ")
_FILE_IN_NOTE = re.compile(r"(?<![^\s(`])((?:[\w.-]+/)+[\w\[\]-]+(?:\.[a-z]+)+)(?![\w/])")
_FILE_NAME = re.compile(
    r"[*]|^[^A-Z].*\.[a-z]{1,5}$|\.[a-z]{1,3}$|\.(?:json|ya?ml|toml|swift|java)$"
)
_REQUIRED = re.compile(
    r"""(?:\bfrom |\brequire\(|\bimport[ (])["']((?:@[\w.-]+/)?\w[\w.-]*)[/"']"""
)
_FROM = re.compile(r"(?:from|import) ([\w.]+)")


def references(excerpt: Excerpt) -> list[Reference]:
    """Every reference in a block, in the order written."""
    parts = [
        (start, excerpt.source[start : min(end, start + REACH)]) for start, end in excerpt.parts
    ]
    if excerpt.form is Form.CODE:
        found = list(_in_code(excerpt, parts))
    elif excerpt.form is Form.FRONT_MATTER:
        found = list(_in_front_matter(excerpt))
    else:
        found = [each for start, text in parts for each in _in_prose(text, start)]
    if excerpt.form is not Form.FRONT_MATTER and (excerpt.is_shell or not excerpt.language):
        setting = Setting.COMMAND if excerpt.is_shell else Setting.PROSE
        for start, text in parts:
            found += claims(_blank(_HIDDEN, text), start, excerpt.context, setting)
    return sorted((each for each in found if each.things), key=lambda each: each.span)


def imports(excerpt: Excerpt) -> list[str]:
    """The paths that a block imports with `@path`."""
    if not excerpt.parts or "@" not in excerpt.source[excerpt.parts[0][0] : excerpt.parts[-1][1]]:
        return []
    return [each.things[0].name for each in references(excerpt) if each.imported]


def _in_prose(text: str, start: int) -> Iterator[Reference]:
    def at(match: re.Match[str], group: int, length: int = 0) -> Span:
        first = start + match.start(group)
        return first, first + (length or len(match[group]))

    hidden = [each.span() for each in _UNREAD.finditer(_blank(TICKS, text))]
    for first, last in hidden:
        text = text[:first] + " " * (last - first) + text[last:]
    for match in _VERSIONED.finditer(text):
        thing = Thing(Kind.VERSION, package(match[1]), match[2])
        yield Reference((start + match.start(), start + match.end()), (thing,), Setting.PROSE)
    for match in TICKS.finditer(text):
        yield from _in_ticks(match[2], start + match.start(2))
    text = _blank(TICKS, text)
    for match in (*_LINK.finditer(text), *_DEFINED.finditer(text)):
        group = 1 if match[1] else 2
        target = re.split(r"[#?]", match[group])[0]
        if target and ":" not in target:
            thing = Thing(Kind.PATH, unquote(target))
            yield Reference(at(match, group, len(target)), (thing,), Setting.LINK)
    text = _blank(_DEFINED, _blank(_LINK, text))
    for match in _IMPORT.finditer(text):
        thing = Thing(Kind.PATH, match[1].replace("\\ ", " "))
        if not thing.name.startswith("~"):
            things = thing, *as_package(match[0])
            yield Reference(at(match, 1), things, Setting.LINK, imported=True)
    for match in _BARE.finditer(text):
        if (path := path_in(match[0])) and plainly_path(path):
            yield Reference(
                at(match, 0), (Thing(Kind.PATH, path), *as_package(path)), Setting.PROSE
            )
        elif match[0] in RUNNERS:
            command = re.match(r"\w+(?: run)? [\w:-]+", text[match.start() :])
            if command and (" run " in command[0] or match[0] in RIVALS[0]):
                yield from in_command(command[0], start + match.start())[0][1:]
    for match in _NAMED.finditer(text):
        group = 1 if match[1] else 2
        yield Reference(at(match, group), _product(match[group]), Setting.PROSE)


def _in_ticks(code: str, start: int) -> Iterator[Reference]:
    def reference(*things: Thing, length: int = len(code)) -> Reference:
        return Reference((start, start + length), things, Setting.TICKS)

    first, space, _ = code.partition(" ")
    is_call = re.match(r"[\w.:]+[(<]", code)
    path = None if is_call else path_in(code)
    yield from _methods(code, start, Setting.TICKS)
    yield from _packages(code, start, Setting.TICKS)
    if folder := folder_before_placeholder(code):
        yield reference(Thing(Kind.PATH, folder), length=len(folder))
    elif re.fullmatch(r"[\w-]+(?::[\w-]+)+", code):
        yield reference(Thing(Kind.TARGET, code))
    elif word := re.fullmatch(r"(\w[\w-]*)(\(\))?", code):
        name = Thing(Kind.NAME, word[1])
        if word[2]:
            if len(word[1]) > 3:
                yield reference(name, length=len(word[1]))
        elif coined(code) or re.fullmatch(r"[A-Z][a-z]{4,}", code):
            files = Thing(Kind.PATH, code), Thing(Kind.PATH, f"{code}.*")
            yield reference(name, *files, *_product(code), Thing(Kind.TARGET, code))
        else:
            yield reference(Thing(Kind.PATH, code), *_product(code))
    elif path and (not space or ("/" in first and plainly_path(code.rsplit(" ", 1)[1]))):
        yield reference(Thing(Kind.PATH, path), *as_package(path), *module(path), length=len(path))
        is_member = "/" not in path and not _FILE_NAME.search(path)
        skip = 0 if is_member else len(path)
        yield from names(code[skip:], start + skip, Setting.TICKS)
    elif space and re.fullmatch(r"[a-z$./][\w./-]*|\w+=\S*", first) and not re.search("[({]", code):
        yield from in_command(code, start)[0]
    elif pinned := as_package(code):
        yield reference(*pinned)
    elif is_call or "/" not in code:
        yield from names(_blank(_NOT_OURS, code), start, Setting.TICKS)


def _methods(code: str, start: int, setting: Setting) -> Iterator[Reference]:
    """The methods that are named with their class, or with a variable that is named after it."""
    for match in _METHOD.finditer(code):
        if match[3] or (setting is Setting.TICKS and not _FILE_NAME.search(match[0])):
            thing = Thing(Kind.METHOD, f"{match[1][0].upper()}{match[1][1:]}.{match[2]}")
            yield Reference((start + match.start(2), start + match.end(2)), (thing,), setting)


def _packages(code: str, start: int, setting: Setting) -> Iterator[Reference]:
    """The packages that JavaScript imports."""
    for match in _REQUIRED.finditer(code):
        span = start + match.start(1), start + match.end(1)
        yield Reference(span, as_package(match[1]), setting)


def _shell_variables(lines: list[tuple[int, str]]) -> set[str]:
    """The variables that a script sets and then reads itself."""
    script = "\n".join(text for _, text in lines)
    assigned = {found[1] for _, text in lines if (found := _SET_IN_SHELL.match(text))}
    return assigned & set(re.findall(r"\$\{?(\w+)", script))


def _product(word: str) -> tuple[Thing, ...]:
    tool = any(word.lower() in group for group in RIVALS)
    return (Thing(Kind.TOOL, word.lower()),) if tool else as_package(word)


def _in_code(excerpt: Excerpt, lines: list[tuple[int, str]]) -> Iterator[Reference]:
    found: list[Reference] = []
    if excerpt.drawn:
        found += in_drawing(lines)
    elif excerpt.is_shell:
        folder, own = "", _shell_variables(lines)
        for start, text in lines:
            more, folder = in_command(text, start, folder)
            found += (x for x in more if not any(thing.name in own for thing in x.things))
    else:
        declared = (x for _, text in lines for x in _OWN.findall(text))
        own = set() if excerpt.language in _DATA else {"".join(groups) for groups in declared}
        for start, text in lines:
            used = names(_blank(_NOT_OURS, text), start, Setting.EXAMPLE)
            found += (each for each in used if each.things[0].name not in own)
            found += _methods(text, start, Setting.EXAMPLE)
            found += _packages(text, start, Setting.EXAMPLE)
            for match in _FROM.finditer(text):
                span = start + match.start(1), start + match.end(1)
                found.append(Reference(span, module(match[1]), Setting.EXAMPLE))
    yield from found
    taken = {each.span[1] for each in found}
    for start, text in lines:
        note = _NOTE.search(text) if "/" in text else None
        for match in _FILE_IN_NOTE.finditer(text, note.end()) if note else ():
            if start + match.end(1) not in taken:
                span = start + match.start(1), start + match.end(1)
                yield Reference(span, (Thing(Kind.PATH, match[1]),), Setting.EXAMPLE)


def _in_front_matter(excerpt: Excerpt) -> Iterator[Reference]:
    """The globs that say which files a rule is for. If none matches, the rule is never loaded."""
    for key in _GLOBS.finditer(excerpt.source, excerpt.parts[0][0], excerpt.parts[-1][1]):
        for match in _GLOB.finditer(excerpt.source, *key.span(1)):
            yield Reference(match.span(), (Thing(Kind.PATH, match[0]),), Setting.TICKS)


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: " " * len(match[0]), text)
