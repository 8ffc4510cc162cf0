"""What an observation would do, passage by passage, and what in it is worth remembering."""

from collections.abc import Iterator

from attrs import evolve

from stilltrue.application.commands.rehearse import Rehearsal
from stilltrue.application.context import Context
from stilltrue.application.inputs import MAX_MEMORY, NewObservation
from stilltrue.application.pipeline.apply import Check
from stilltrue.application.pipeline.read import failures_reported, read, usable
from stilltrue.application.pipeline.shortlist import Only
from stilltrue.application.ports.reader import (
    PreviewingReader,
    Reading,
    ReadingStep,
    Request,
    StatementKind,
)
from stilltrue.application.queries.outdated import outdated
from stilltrue.application.results import Fact, Preview, Report
from stilltrue.application.wording import words
from stilltrue.domain import events as e
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.rules.settlement import Action
from stilltrue.domain.values import INSTRUCTION, Span, overlap

_NEW_WORDS = 1 / 3
"""A sentence that confirms a memory is news too, if more than this share of its words is new."""


def preview(context: Context, new: NewObservation) -> Iterator[Preview]:
    """Yield what an observation would do, step by step, and store nothing.

    Nothing is read until the next step is asked for, so to stop iterating is to cancel.
    """
    rehearsal = Rehearsal(context, evolve(new, key=None))
    request, reading = rehearsal.examination.request, Reading()
    so_far, done = Report(observation_id=rehearsal.id, dry_run=True), 0
    for step in _steps(context, request):
        if step.reading != reading:
            bearing = [x for x in step.reading.findings if x.bears]
            so_far = rehearsal.report(Check(request.text, bearing, e.Checked(complete=False)))
        reading, done = step.reading, step.done
        # The total has one more step than the reading: the search for new facts.
        yield Preview(done=done, total=step.total + 1, report=so_far)
    report = rehearsal.report(rehearsal.examination.check(reading))
    found = dict(_facts(context, request, reading, report)) if new.trusted else {}
    changed = outdated(context, request, {span: fact.text for span, fact in found.items()})
    facts = dict.fromkeys(fact for span, fact in found.items() if span not in changed)
    earlier = dict.fromkeys(fact for fact in found.values() if fact not in facts)
    yield Preview(
        done=done + 1, total=done + 1, report=report, facts=tuple(facts), outdated=tuple(earlier)
    )


def _steps(context: Context, request: Request) -> Iterator[ReadingStep]:
    if isinstance(context.reader, PreviewingReader) and request.text.strip():
        with failures_reported(context):
            for step in context.reader.read_in_steps(request):
                yield step._replace(reading=usable(step.reading, request))
    else:
        yield ReadingStep(0, 1, Reading())
        yield ReadingStep(1, 1, read(context, request))


def _facts(
    context: Context, request: Request, reading: Reading, report: Report
) -> Iterator[tuple[Span, Fact]]:
    """The lasting sentences of an observation that applying it would not store as memories.

    Each comes with its heading and context, so that a person can choose to remember it.
    """
    text, language = request.text, context.language
    statements = read(context, evolve(request, wants_statements=True, candidates=Only())).statements
    lasting = [x for x in statements if x.kind in (StatementKind.FACT, StatementKind.INSTRUCTION)]
    passages = language.passages(text)
    titles = {x for passage in passages for x in passage.frame if not x.endswith((".", "!"))}
    runs = [run for passage in passages for run in passage.runs(1)]
    items = [language.list_item(text, run.span) for run in runs]
    headings = {item.heading for item in items if item}
    for run, item in zip(runs, items, strict=True):
        sentence = text[slice(*(item.span if item else run.span))]
        heading = text[slice(*item.heading)] if item else run.heading
        statement = next((x for x in lasting if overlap(x.span, run.span)), None)
        heads = sentence.startswith("#") or sentence.endswith(":") or sentence in titles
        heads = heads or any(overlap(each, run.span) for each in headings)
        if statement is None or heads or _is_covered(sentence, run.span, reading, report):
            continue
        needs = statement.context
        if needs in sentence or needs.endswith(":") or needs.strip("#*_- ") == heading:
            needs = ""
        said = " ".join(filter(None, [heading and f"{heading}:", needs, sentence]))
        if len(said) <= MAX_MEMORY:
            kind = INSTRUCTION if statement.kind is StatementKind.INSTRUCTION else "fact"
            stance = statement.stance.at_least(language.asserted_stance(said))
            yield run.span, Fact(text=said, kind=kind, stance=stance)


def _is_covered(sentence: str, span: Span, reading: Reading, report: Report) -> bool:
    """Whether the store would hold a sentence already, once the observation is applied."""
    verdicts = {verdict.memory_id: verdict for verdict in report.verdicts}
    own = words(sentence) - {"still"}
    for finding in reading.findings:
        if finding.bears and overlap(finding.span or span, span):
            verdict = verdicts[finding.candidate.memory_id]
            little_new = len(own - words(verdict.text)) <= _NEW_WORDS * len(own)
            repeats = little_new and verdict.disposition is Disposition.CONFIRMED
            # In review, a new value waits for the person who decides on the old one.
            waits = (
                verdict.action is Action.REVIEW and verdict.disposition is Disposition.SUPERSEDED
            )
            if verdict.claim_id or repeats or waits:
                return True
    return False
