"""Text as plain words, and the patterns that are matched against them."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple


class Word(NamedTuple):
    """A word or a mark in its plain spelling, and where it stands in the text."""

    text: str
    start: int
    end: int


class Phrases:
    """Regular expressions over plain words, one space apart. Each matches whole words only.

    Every gap in a phrase must be bounded, which keeps a search linear in the text's length.
    """

    def __init__(self, *phrases: str) -> None:
        self.phrases = phrases

    @cached_property
    def _pattern(self) -> re.Pattern[str]:  # Compiled on first use, to keep the import quick.
        return re.compile(f"(?<![^ ])(?:{'|'.join(self.phrases)})(?![^ ])")

    def opens(self, line: str) -> re.Match[str] | None:
        return self._pattern.match(line)

    def within(self, line: str) -> re.Match[str] | None:
        return self._pattern.search(line)

    def each(self, line: str) -> Iterator[re.Match[str]]:
        return self._pattern.finditer(line)

    def blank(self, line: str) -> str:
        """Overwrite each match with underscores, keeping every word's offset."""
        return self._pattern.sub(lambda found: re.sub(r"[^ ]", "_", found[0]), line)


def gap(most: int) -> str:
    """Return a pattern for up to so many words, with no punctuation among them."""
    return rf"(?:\w[^ ]{{0,40}} |'s ){{0,{most}}}?"


def vocabulary(words: str) -> frozenset[str]:
    return frozenset(words.split())


_TOKEN = re.compile(
    r"(?P<code>`[^`\n]{1,80}`|https?://\S*[\w/])"
    r"|(?P<word>(?i:e\.g|i\.e|vs|cf|al|approx|figs?|dr|mrs?|prof)\.(?!\w)"
    r"|\w+(?:(?:[-'’ʼ./]|(?<=\d)[:,](?=\d))\w+)*)"
    r"|(?P<stop>[.!?…]+|\n[^\S\n]*(?:\n|[-*•] ))"
    r"|(?P<pause>[,()\[\]—]|(?<!\S)(?:--?|–)(?!\S))"
    r"|[;:🤷🤔]"
)
_CONTRACTION = re.compile(r"(.+?)(n't|'s|'re|'ve|'m|'ll|'d)")
_ENDINGS = {"n't": "not", "'re": "are", "'ve": "have", "'m": "am", "'ll": "will", "'d": "would"}
_TAKES_IS = vocabulary("it that this there here he she what who how where everything nothing")
_SPELLINGS = {
    **{
        f"{verb}nt": f"{verb} not"
        for verb in vocabulary("do does did is are was were has have had could would should")
    },
    **dict.fromkeys(("can't", "cant", "cannot"), "can not"),
    **dict.fromkeys(("won't", "wont"), "will not"),
    **dict.fromkeys(("prob", "probs", "prolly"), "probably"),
    **dict.fromkeys(("tho", "altho"), "though"),
    **dict.fromkeys(("idk", "dunno"), "i do not know"),
    **dict.fromkeys(("pls", "plz"), "please"),
    "shan't": "shall not",
    "ain't": "is not",
    "let's": "let us",
    "im": "i am",
    "ive": "i have",
    "thats": "that is",
    "u": "you",
    "w/o": "without",
}
_BEFORE_A_MONTH = vocabulary("in on of since until till by from to for last next early late mid")


def words_of(text: str) -> list[Word]:
    """Lower the case, spell out contractions, and reduce punctuation to `. ? , ; :`."""
    words: list[Word] = []
    for token in _TOKEN.finditer(text):
        start, end = token.span()
        before = words[-1].text if words else "."
        if token.lastgroup == "word":
            if _is_the_name_may(token[0], before, text[end : end + 12]):
                words.append(Word("may_", start, end))
            else:
                words.extend(Word(part, start, end) for part in _spelled_out(token[0]))
        elif token.lastgroup == "code":
            words.append(Word("_" + re.sub(r"\W", "", token[0].lower()), start, end))
        elif token.lastgroup == "stop":
            words.append(Word(_stop(token[0]), start, end))
        else:
            words.append(Word("," if token.lastgroup else token[0], start, end))
    return words


def _stop(marks: str) -> str:
    if "?" in marks:
        return "?"
    return "," if marks in ("...", "..", "…") else "."


def _spelled_out(token: str) -> list[str]:
    word = token.lower().replace("’", "'").replace("ʼ", "'")
    if word in _SPELLINGS:
        return _SPELLINGS[word].split()
    if "'" in word and (parts := _CONTRACTION.fullmatch(word)):
        stem, ending = parts.groups()
        if ending == "'d" and stem not in _FUNCTION_WORDS:  # A past tense, as in "DM'd".
            return [f"{stem}ed"]
        return [stem, _ENDINGS.get(ending, "is" if stem in _TAKES_IS else ending)]
    return [word]


def _is_the_name_may(token: str, before: str, after: str) -> bool:
    """Whether `token` is May, the month or a person, and not the "may" that hedges."""
    if token.lower() != "may":
        return False
    if before in _BEFORE_A_MONTH and not re.match(r"\s+(?:be|have|not)\b", after):
        return True
    if re.match(r"\s+(?:\d|(?:is|was|has|and|will|the|\w+[^e]ed|\w+[^su]s)\b)|\s*,", after):
        return True
    if token == "May" and re.match(r"\s+[A-Z][a-z]+\s", after):
        return True
    return token == "May" and before not in ".?,;:" and not re.match(r"\s+[A-Z]|\s+be\b", after)


_FUNCTION_WORDS = vocabulary(
    """a an the this that these those it its they them their he she his her him i me my we us our
    you your 's is are was were be been being am do does did done have has had having will would
    shall should can could may might must of to in on at by for from with as into about than then
    and or but so if though although albeit however yet because while which who whom what when
    where there here not no never nor any some also just only very too now still even both either
    neither all each more longer anymore ever except unless least provided assuming user"""
)
_SUFFIX = re.compile(r"(?<=\w{3})(?:ations?|ions?|ments?|ing|ie[sd]|e[sd]|ly|[sey])$|(?<=^us)\w$")
_IRREGULAR = dict(
    pair.split(":")
    for pair in vocabulary(
        """ran:run went:go gone:go goes:go took:take taken:take made:make sent:send paid:pay
        got:get gave:give given:give found:find saw:see seen:see came:come ate:eat met:meet
        bought:buy sold:sell built:build wrote:write written:write broke:break broken:break
        kept:keep held:hold won:win lost:lose left:leave spoke:speak drove:drive grew:grow
        rose:rise fell:fall bound:bind used:use uses:use using:use shown:show chose:choose"""
    )
)


def content(words: Iterable[str]) -> frozenset[str]:
    """Return rough stems of the words that carry meaning, to tell what two texts share."""
    return frozenset(
        _SUFFIX.sub("", _IRREGULAR.get(word, word).strip("_")[:30])[:6].rstrip("s")
        for word in words
        if word not in _FUNCTION_WORDS and word not in ".?,;:"
    )
