"""Handles a possible change: words that leave a memory standing, but hint that it has ended."""

from attrs import evolve

from stilltrue.adapters.readers.local.asking import Answer, Question
from stilltrue.application.ports.language import Passage
from stilltrue.domain.rules.disposition import Disposition


def outright(question: Question, answer: Answer) -> Answer:
    """The answer as it would be if the policy had no `possible_below`.

    A question or a proposal that hints at a change is `possible`. It must still hold back a
    retirement as any other question does, so the checks for one look at this answer.
    """
    if answer.disposition is not Disposition.POSSIBLE:
        return answer
    policy = evolve(question.asker.request.policy, possible_below=0.0)
    return answer._replace(opinion=answer.opinion.under(policy))


def suspicion(answer: Answer) -> float:
    """The judge's chance that the memory no longer holds."""
    return 1 - answer.opinion.votes.still_true if answer.opinion.votes else 0.0


def most_suspicious(question: Question, passage: Passage) -> Passage:
    """The sentence that casts the most doubt on the memory, or the passage if all cast the same."""
    if len(passage.sentences) == 1:
        return passage
    answers = question.ask(passage.runs(1))
    if len(set(map(suspicion, answers))) == 1:
        return passage
    return max(answers, key=suspicion).passage
