"""What a configuration file sets: a formatter's style, a Rust edition, or ports.

The files are searched and not parsed, since many are programs, such as `prettier.config.js`.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache

from stilltrue.instructions.references.conventions import TABS, Topic

Values = Iterator[tuple[Topic, str, str]]
"""Each topic that a file sets, with the language that it is set for, and its value."""
Reader = Callable[[str], Values]

_COMMENT = re.compile(r"^[ \t]*(?:#|//|;).*|[ \t](?:#|//) .*", re.MULTILINE)
_SUFFIXES = {
    "js": "js jsx mjs cjs ts tsx mts vue svelte",
    "python": "py",
    "rust": "rs",
    "ruby": "rb",
    "swift": "swift",
    "go": "go",
    "c": "c h cc cpp hpp",
    "java": "java",
    "kotlin": "kt kts",
    "php": "php",
    "csharp": "cs",
}
LANGUAGE_OF = {suffix: name for name, some in _SUFFIXES.items() for suffix in some.split()}
_OWN_FORMATTER = {"python", "rust", "go", "swift", "c"}
"""Languages whose formatters ignore `.editorconfig`, so that its `[*]` doesn't decide for them."""
_PORT_FILE = re.compile(
    r"package\.json|(?:Docker|Proc|Make|[Jj]ust)file[\w.]*|\.env\.[\w.]+|[\w.-]+\.config\.[cm]?[jt]s"
    r"|(?:docker-)?compose[\w.-]*\.ya?ml|application[\w-]*\.(?:ya?ml|properties)|tauri\.conf\.json"
    r"|(?:puma|server|main|config|settings|constants|app)\.(?:rb|[cm]?[jt]s|py|go|rs|toml|ya?ml)"
)
_PORT = re.compile(
    r"(?:(?:(?<![a-z])(?:port|PORT)|Port|EXPOSE| -p)\b(?:[^\w\n]|int|u16|number){1,12}?"
    r"|(?:localhost|127\.0\.0\.1|0\.0\.0\.0|[\"']):|- [\"']?(?=\d+:\d)|(?<=\d\d):)(\d{4,5})(?=\b)"
)


def values(name: str, data: bytes) -> set[tuple[Topic, str, str]]:
    """What a file of this base name sets."""
    text = _COMMENT.sub("", data.decode("utf-8-sig", "replace"))
    reader = style_reader(name)
    return set(reader(text)) if reader else set()


def ports(data: bytes) -> set[str]:
    """The port numbers that a file has."""
    return set(_PORT.findall(_COMMENT.sub("", data.decode(errors="replace"))))


def may_set_ports(name: str) -> bool:
    """Whether a file of this base name is one in which projects choose their ports."""
    return bool(_PORT_FILE.fullmatch(name))


@cache
def style_reader(name: str) -> Reader | None:
    """The function that reads a file of this base name, if it can set a style or an edition."""
    return next((reader for pattern, reader in _READERS if re.fullmatch(pattern, name)), None)


def _set(keys: str, text: str) -> list[str]:
    """Each value that is given to one of these keys."""
    return re.findall(rf"""(?<![\w-])(?:{keys})["']?[ \t]*[:= ][ \t]*["']?(\w+)""", text)


def _formatter(language: str, *, width: str, tabs: str, length: str, quotes: str = "$^") -> Reader:
    """A reader for a formatter, given its keys."""

    def read(text: str) -> Values:
        has_tabs = {"true", "tab", "tabs", "always"} & {x.lower() for x in _set(tabs, text)}
        for each in [TABS] if has_tabs else filter(str.isdigit, _set(width, text)):
            yield Topic.INDENTATION, language, each
        yield from ((Topic.LINE_LENGTH, language, x) for x in _set(length, text) if x.isdigit())
        for each in _set(quotes, text):
            if style := {"true": "single", "false": "double"}.get(each, each.split("_")[0]):
                yield from [(Topic.QUOTES, language, style)] if style in _QUOTES else []

    return read


_QUOTES = "single", "double"
_WEB = _formatter(
    "js",
    width="tabWidth|indentWidth",
    tabs="useTabs|indentStyle",
    length="printWidth|lineWidth",
    quotes="singleQuote|quoteStyle",
)
_PYTHON = _formatter(
    "python",
    width="indent-width",
    tabs="indent-style",
    length="(?:max[_-])?line[_-]length",
    quotes="quote-style",
)


def _web(text: str) -> Values:
    yield from _WEB(text)
    for each in _set("semi|semicolons", text):
        yield Topic.SEMICOLONS, "js", "on" if each in ("true", "always") else "off"


def _package(text: str) -> Values:
    yield from _web("".join(re.findall(r'"prettier"\s*:\s*\{[^}]*', text)))


def _cargo(text: str) -> Values:
    return ((Topic.EDITION, "rust", x) for x in _set("edition", text) if x.isdigit())


def _rubocop(text: str) -> Values:
    for cop, body in re.findall(r"^\w+/(\w+):.*((?:\n(?:[ \t].*)?)*)", text, re.MULTILINE):
        if "false" in _set("Enabled", body):
            continue
        if cop == "LineLength":
            yield from ((Topic.LINE_LENGTH, "ruby", x) for x in _set("Max", body))
        elif cop == "IndentationWidth":
            yield from ((Topic.INDENTATION, "ruby", x) for x in _set("Width", body))
        elif cop == "StringLiterals":
            styles = _set("EnforcedStyle", body)
            yield from ((Topic.QUOTES, "ruby", x.removesuffix("_quotes")) for x in styles)


def _editorconfig(text: str) -> Values:
    """A later section overrides an earlier one. One for a single folder or file is left out."""
    settings: dict[str, dict[str, str]] = {}
    for glob, body in re.findall(r"^\[(.*)\]\s*((?:^(?!\[).*\n?)*)", text, re.MULTILINE):
        named = {LANGUAGE_OF.get(x, "") for x in re.findall(r"\w+", glob)} - {""}
        if glob in ("*", "**"):
            named = _SUFFIXES.keys() - _OWN_FORMATTER
        for language in named if re.match(r"[*{]", glob) else ():
            settings.setdefault(language, {}).update(re.findall(r"(\w+) *= *(\w+)", body))
    for language, keys in settings.items():
        read = _formatter(
            language, width="indent_size", tabs="indent_style", length="max_line_length"
        )
        yield from read("\n".join(map("=".join, keys.items())))


_READERS: list[tuple[str, Reader]] = [
    (r"\.prettierrc(?:\.\w+)?|prettier\.config\.\w+|biome\.jsonc?|\.oxfmtrc\.jsonc?", _web),
    (r"package\.json", _package),
    (r"pyproject\.toml|\.?ruff\.toml|\.flake8|setup\.cfg", _PYTHON),
    (r"Cargo\.toml", _cargo),
    (
        r"\.?rustfmt\.toml",
        _formatter("rust", width="tab_spaces", tabs="hard_tabs", length="max_width"),
    ),
    (r"\.rubocop\.yml", _rubocop),
    (
        r"\.swiftformat",
        _formatter("swift", width="--indent", tabs="--indent", length="--max-?width"),
    ),
    (r"\.clang-format", _formatter("c", width="IndentWidth", tabs="UseTab", length="ColumnLimit")),
    (r"\.editorconfig", _editorconfig),
]
