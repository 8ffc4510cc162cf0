"""Handles evidence that announces a change for a later day: "From 1 July it costs 30"."""

import re
from collections.abc import Sequence
from datetime import datetime

from attrs import evolve

from stilltrue.adapters.readers.english.certainty.words import content
from stilltrue.adapters.readers.local.asking import Answer, Question, weightiest
from stilltrue.adapters.readers.local.possible import outright
from stilltrue.application.ports.language import Passage
from stilltrue.domain.dates import due_in
from stilltrue.domain.rules.disposition import Disposition

_WORD = re.compile(r"[^\W_]+")


def change_once_due(question: Question, answers: Sequence[Answer]) -> Answer | None:
    """The answer that shows a change once a date in the text has come, if there is one.

    Each passage that is related to the memory is tried whole, and then a sentence at a time, since
    the judge may miss a dated sentence among others.
    """
    once_due = question._replace(due=True)
    answers = [outright(question, answer) for answer in answers]
    bearing = [x.passage for x in answers if x.disposition is not Disposition.UNRELATED]
    if change := _dated_change(once_due, bearing):
        return change
    for passage in bearing:
        if len(passage.sentences) > 1 and (change := _dated_change(once_due, passage.runs(1))):
            # The other sentences may make it a mere proposal. Then the whole passage's answer is
            # returned, so that the dated sentence alone can't retire the memory.
            (whole,) = once_due.ask([passage])
            return whole if outright(question, whole).disposition.reports_nothing else change
    return None


def due_date(question: Question, deciding: Passage) -> datetime | None:
    """Return when the change in the `deciding` words takes effect, or `None` for at once.

    A judge has no calendar, and may take "From 1 July it costs 30" for today's price. So such a
    change waits for its date, with two exceptions. If the memory has a date itself, the evidence
    reschedules it now. And the words beside the dated clause may show a change that has already
    happened, as in "I quit Acme, and I will start at Beta on Monday".
    """
    request = question.asker.request
    dating = due_in(request.dates, deciding.span)
    if dating is None:
        return None
    if question.due:
        return dating.timing.due
    if question.memory.dates or not dating.announces:
        return None
    (start, end), (dated_start, dated_end) = deciding.span, dating.span
    beside = [
        evolve(deciding, sentences=(span,))
        for span in ((start, dated_start), (dated_end, end))
        if content(_WORD.findall(request.text[slice(*span)].lower()))
    ]
    changed_already = any(answer.disposition.falsifies for answer in question.ask(beside))
    return None if changed_already else dating.timing.due


def _dated_change(question: Question, passages: Sequence[Passage]) -> Answer | None:
    """Return the strongest answer that the memory is stale, or `None` if there is none.

    Only the passages that name a future start date and no end date are asked about.
    """
    datings = ((each, due_in(question.asker.request.dates, each.span)) for each in passages)
    dated = [passage for passage, dating in datings if dating and not dating.timing.ends]
    changes = [answer for answer in question.ask(dated) if answer.disposition.stale]
    return weightiest(changes) if changes else None
