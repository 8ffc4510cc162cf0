"""Judges each clause of a memory, so that only the clauses that are out of date are retired."""

from typing import NamedTuple

from attrs import evolve

from stilltrue.adapters.readers.english.clauses import Clause, clauses
from stilltrue.adapters.readers.english.sentences import split_sentences
from stilltrue.adapters.readers.local.asking import Answer, Question, weightiest
from stilltrue.application.ports.reader import MemoryClause
from stilltrue.application.wording import in_context
from stilltrue.domain.opinions import Dissent, DissentReason
from stilltrue.domain.values import Span


class Split(NamedTuple):
    """The question and the answer that the finding is made from.

    They are about the whole memory, unless it has `survivors`. Then they are about a stale clause.
    """

    question: Question
    answer: Answer
    stale: tuple[Span, ...] = ()
    survivors: tuple[MemoryClause, ...] = ()
    dissent: Dissent | None = None


def by_clause(question: Question, whole: Answer) -> Split:
    """Ask the judge about each clause of a memory that the answer `whole` speaks against.

    If some clauses are false and the others can be served alone, those become `survivors`. If a
    clause may hold but can't be split off, the result has a dissent.
    """
    memory = question.memory
    # A memory that needs its context is read only whole.
    sentences = [] if memory.context else split_sentences(memory.text)
    parts = [clause for sentence in sentences for clause in clauses(memory.text, sentence)]
    if len(parts) < 2:
        return Split(question, whole)
    questions = [_about(question, part) for part in parts]
    answers = [each.ask([whole.passage])[0] for each in questions]
    stale = [number for number, answer in enumerate(answers) if answer.disposition.falsifies]
    still_true = [
        part for part, answer in zip(parts, answers, strict=True) if not answer.disposition.against
    ]
    if len(stale) == len(parts):
        return Split(question, whole if whole.disposition.falsifies else weightiest(answers))
    # The memory is split only if each clause is plainly stale, or is true and can be served alone.
    some_unsure = len(stale) + len(still_true) < len(parts)
    if not stale or some_unsure or not all(part.stands for part in still_true):
        holding = next(answer for answer in answers if not answer.disposition.falsifies)
        return Split(question, whole, dissent=Dissent(DissentReason.CLAUSE_HOLDS, holding.opinion))
    main = weightiest([answers[number] for number in stale])
    return Split(
        questions[answers.index(main)],
        main,
        stale=tuple(parts[number].span for number in stale),
        survivors=tuple(MemoryClause(part.span, part.lead) for part in still_true),
    )


def _about(question: Question, clause: Clause) -> Question:
    text = question.memory.text
    words = in_context(text[slice(*clause.span)], clause.lead and text[slice(*clause.lead)])
    return question._replace(memory=evolve(question.memory, text=words, replaced=None))
