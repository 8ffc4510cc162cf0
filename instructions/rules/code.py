"""What counts as code using a name, and as code defining it, in any language.

`uses` and `defines` get the name, and a line of code cut around one of its `spellings`. For
`--dry-run`, the line `if dryRun:` gives `before="if "`, `spelling="dryRun"` and `after=":"`.
"""

import re
from string import ascii_lowercase

_MEDIA = re.compile(r"\.(?:svg|png|jpe?g|gif|webp|ico|pdf|woff2?|ttf|mp[34]|zip|gz|jar|wasm)$")
_SOURCE = frozenset(
    """c cc cjs clj cpp cs cts cxx dart erl ex exs fs go gradle groovy h hpp hs java jl js jsx kt
    kts lua m mjs ml mm mts php pl proto ps1 py pyi r rb rs scala sh svelte swift tf ts tsx vue
    zig""".split()  # noqa: SIM905
)
_NOT_CODE = re.compile(
    rf"{_MEDIA.pattern}|\.(?:mdx?|mdc|markdown|rst|adoc|stale|lockb?|sum|map|log|patch|diff)$"
    r"|-lock\.(?:json|yaml)$"
    r"|(?:^|/)(?:CHANGE(?:S|LOG)|NEWS|HISTORY|LICENSE|NOTICE|README|llms)[\w-]*(?:\.txt)?$"
)
_COMMENT = re.compile(r"\s*(?:#\s|//|/\*|\*\s|--\s|<!--)")
_DECLARES = re.compile(
    r"(?:\b(?:def|class|fn|func|function\*?|struct|enum|trait|interface|type|const|let|var|val|fun"
    r"|module|mod|record|object|protocol|actor|static|define|macro_rules!)|\bfunc \([^()]*\))"
    r" +(?:self\.)?$"
)
_KINDS = "class|struct|interface|module|enum|trait|protocol|extension|object|actor"
BEFORE_CLASS = (
    *(f"{word} ".encode() for word in f"{_KINDS}|impl|for|>".split("|")),
    *(f"({letter} ".encode() for letter in ascii_lowercase),
    b"::",
    b" *",
)
"""What may stand just before the name of a class, in a line that `opens_class` accepts."""
_OPENER = (
    rf"(?:\b(?:{_KINDS}) (?:\w+::)*"
    r"|\bimpl(?:<[^{\n]*?>)? (?:[^{\n]* for )?|\bfunc \(\w+ \*?)"
)
_OPENS = re.compile(f"{_OPENER}$")
_OPENED = re.compile(rf"^[\w \t()]*?{_OPENER}([A-Z]\w*)", re.MULTILINE)
_NAMES_MEMBER = re.compile(r"(?:\b(?:self|this|prototype|cls|Self)\.|\bdef | :|^[A-Z]\w*\.)$")
_FIELD = re.compile(r"(?: {2,4}|\t)(?:(?!const|let)[\w()<>\[\]]+ )*|\s*(?:public|static) .*")
_LOCAL = re.compile(r"\s+(?:const|let|var) +")
_IMPORTS = re.compile(r"\s*(?:import|from|use|using)\b")
_OVERRIDES = re.compile(r"\boverride ")
_MEMBER = re.compile(
    r"\s*(?:(?:pub(?:\(\w+\))?|public|private|protected|readonly|async|export) +)*"
)
_TYPED = re.compile(r"\s*(?:(?:public|private|protected|static)\b[\w<>\[\]?,.@ ]*|int|void) \*?")
_OPTION = re.compile(r"option|argument|flag|\barg\b|\blong\b|\bargv\b", re.IGNORECASE)
_VARIABLE = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")


def is_code(path: str) -> bool:
    """Whether a file is source or settings, and not prose, media or a lock file."""
    return not _NOT_CODE.search(path)


def is_source(path: str) -> bool:
    """Whether a file is in a programming language, and so is no data, however large it is."""
    return path.rpartition(".")[2] in _SOURCE


def is_media(path: str) -> bool:
    """Whether a file is a picture, a font, an archive or the like."""
    return bool(_MEDIA.search(path))


def spellings(name: str) -> set[str]:
    """The ways in which code may spell a name. The flag `--dry-run` may come from a `dryRun`."""
    bare = name.lstrip("-")
    if _VARIABLE.fullmatch(name):
        return {name, name.lower()}
    camel = re.sub(r"-(\w)", lambda letter: letter[1].upper(), bare)
    return {bare, bare.replace("-", "_"), camel}


def uses(name: str, before: str, spelling: str, after: str) -> bool:
    """Whether the line uses the name.

    A comment doesn't count, unless it is a setting that is there to be uncommented.
    """
    return _whole(before, after) and (not _COMMENT.match(before) or after.startswith("="))


def defines(name: str, before: str, spelling: str, after: str) -> bool:
    """Whether the line defines the name.

    A call or an override doesn't count: the name may be a library's, and so outlive this code.
    """
    if not _whole(before, after) or _COMMENT.match(before) or spelling != name.lstrip("-"):
        return False
    if name.startswith("--"):
        alone = re.fullmatch(r"""\s*(?:["']?-\w["']?[,|] ?)?--""", before) and after[:1] == ")"
        return bool(alone or (before[-1:] in "-\"'" and _OPTION.search(before)))
    if _VARIABLE.fullmatch(name):
        return True
    if _OVERRIDES.search(before):
        return False
    if _DECLARES.search(before):
        return not (_IMPORTS.match(before) or _LOCAL.fullmatch(before))
    if _MEMBER.fullmatch(before) and re.match(r" ?:?= |\??: |\(.*\{$", after):
        return True
    if _TYPED.fullmatch(before) and after[:1] == "(":
        return True
    return bool(re.search(r"""(?:\bname\W{1,4}|^\s*)["']$""", before)) and after[:1] == before[-1]


def is_import(line: str) -> bool:
    """Whether a line of code takes names from another module."""
    return bool(_IMPORTS.match(line))


def opens_class(name: str, before: str, spelling: str, after: str) -> bool:
    """Whether the line declares a class of this name, or adds methods to one."""
    return _whole(before, after) and bool(_OPENS.search(before)) and not _COMMENT.match(before)


def may_offer(method: str, text: str) -> bool:
    """Whether a file may give its classes this method, or a field that can be called as one."""
    for match in re.finditer(rf"{method}\b", text):
        before = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
        after = text[match.end() : match.end() + 3]
        if not _whole(before, after) or _COMMENT.match(before):
            continue
        if _NAMES_MEMBER.search(before) or (after.startswith(("(", "<")) and before[-1:] != "."):
            return True
        if _FIELD.fullmatch(before) and not after.startswith("."):
            return True
    return False


def declares_method(owner: str, method: str, text: str) -> bool:
    """Whether a file declares this method, and the last class opened above it is `owner`."""
    if owner not in text or method not in text:
        return False
    keyword = rf"\b(?:def|fn|func|fun|function) (?:self\.|\([^()]*\) )?{method}\b"
    modifiers = r"(?:(?:public|protected|static|async|override) (?:[\w<>\[\]]+ )?)*"
    member = rf"^[ \t]+{modifiers}{method}(?:<.*>)?\((?:.*\{{)?\r?$"
    for match in re.finditer(f"{keyword}|{member}", text, re.MULTILINE):
        if _OPENED.findall(text, 0, match.end())[-1:] == [owner]:
            return True
    return False


def parent_of(owner: str, text: str) -> str | None:
    """A class or a mixin from which a file has `owner` inherit."""
    extends = (
        rf"\bclass {owner}(?:<[^<>]*>|\[.*?\])?(?:\s+extends |\(\s*| < | ?: )([A-Za-z][\w.:]*\w)"
    )
    found = re.search(rf"{extends}|^[ \t]+(?:include|extend|use) ([A-Z][\w:]*)", text, re.MULTILINE)
    return (found[1] or found[2]) if found else None


def _whole(before: str, after: str) -> bool:
    return not re.search(r"\w", before[-1:] + after[:1])
