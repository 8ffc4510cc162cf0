"""Splits text into sentences and clauses, which limit how far a word such as "maybe" reaches."""

from collections.abc import Iterator

from attrs import frozen

from stilltrue.adapters.readers.english.certainty.words import Word, content, vocabulary, words_of

_LINKS = vocabulary(
    """and but though although albeit however yet because so while whereas which who if unless
    except since despite"""
)
_SUBJECTS = vocabulary("i we you he she they it the there my our this that")
_NO_LINK_AFTER = {
    "if": vocabulary("even as only"),
    "though": vocabulary("even as"),
    "but": vocabulary("nothing anything everything all none"),
    "because": vocabulary("probably possibly perhaps maybe likely presumably apparently"),
    "which": vocabulary("in of by to for on at with"),
}


@frozen
class Clause:
    words: tuple[Word, ...]
    after: str  # The punctuation before it, if any: "." at the start of a sentence.
    line: str
    content: frozenset[str]

    @property
    def link(self) -> str:
        """The conjunction that opens it, if any."""
        return self.words[0].text if self.words[0].text in _LINKS else ""


@frozen
class Sentence:
    words: tuple[Word, ...]  # With its inner punctuation.
    clauses: tuple[Clause, ...]
    question_mark: Word | None


def sentences_of(text: str) -> list[Sentence]:
    sentences: list[Sentence] = []
    run: list[Word] = []
    for word in [*words_of(text), Word(".", len(text), len(text))]:
        if word.text not in ".?":
            run.append(word)
            continue
        if clauses := tuple(_clauses(run)):
            sentences.append(Sentence(tuple(run), clauses, word if word.text == "?" else None))
        run = []
    return sentences


def _clauses(words: list[Word]) -> Iterator[Clause]:
    run: list[Word] = []
    after = "."
    for at, word in enumerate(words):
        mark = word.text in ",;:"
        if run and (mark or _opens_clause(words, at)):
            yield _clause(run, after)
            run, after = [], ""
        if mark:
            after = after or word.text
        else:
            run.append(word)
    if run:
        yield _clause(run, after)


def _clause(words: list[Word], after: str) -> Clause:
    plain = [word.text for word in words]
    return Clause(tuple(words), after, " ".join(plain), content(plain))


def _opens_clause(words: list[Word], at: int) -> bool:
    word, before = words[at].text, words[at - 1].text
    following = words[at + 1].text if at + 1 < len(words) else ","
    if following in ",;:":  # A closing "though" or "yet" is an adverb.
        return False
    if word in ("even", "only"):
        return following in ("if", "though") and before not in _LINKS
    if word in ("so", "yet", "since"):
        return following in _SUBJECTS
    return word in _LINKS and before not in _NO_LINK_AFTER.get(word, ())
