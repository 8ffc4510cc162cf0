"""The figures that need no grader."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from benchmarks.answers.served import Transcript, lines
from benchmarks.answers.work import Block
from benchmarks.outside.talk import Conversation

FEW_LINES = 3
SERVED = "An answering turn is served"

Outcome = tuple[str, bool]
"""A measure, and whether one case of it counts."""


def outcomes(
    conversation: Conversation, unrelated: Iterable[str], blocks: Mapping[str, Block]
) -> Iterator[Outcome]:
    """The outcomes of the questions that have a block."""
    transcript = Transcript(conversation.turns)
    for question in (each for each in conversation.questions if each.text in blocks):
        block = blocks[question.text]
        if served := transcript.served(question, block.text):
            yield SERVED, any(served)
            yield f"{SERVED}: {question.kind}", any(served)
            yield "Every answering turn is served", all(served)
            if (has_words := transcript.has_answer_words(question, block.text)) is not None:
                yield "The answer's own words are served", has_words
            yield "The block is empty", not (block.chosen and lines(block.text))
        if change := question.change:
            yield "Changed: the new value is served", transcript.has_new_value(change, block.text)
            yield "Changed: only the old, plainly", transcript.misleads(change, block.text)
    for text in (text for text in unrelated if text in blocks):
        yield f"Unrelated: at most {FEW_LINES} lines", blocks[text].chosen <= FEW_LINES


def table(title: str, columns: Mapping[str, Iterable[Outcome]]) -> Iterator[str]:
    """A row for each measure and a column for each memory, as Markdown."""
    cases: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for column, found in columns.items():
        for measure, counts in found:
            cases[measure][column].append(counts)
    yield f"| {title} | {' | '.join(columns)} |"
    yield "|---" * (len(columns) + 1) + "|"
    for measure, row in sorted(cases.items()):
        yield f"| {measure} | {' | '.join(_share(row[column]) for column in columns)} |"


def _share(cases: list[bool]) -> str:
    return f"{sum(cases) / len(cases):.1%} ({sum(cases)} of {len(cases)})" if cases else ""
