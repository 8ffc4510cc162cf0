"""Which sentences of a text are changed by what it goes on to say."""

from collections.abc import Mapping, Sequence

from attrs import evolve

from stilltrue.application.context import Context
from stilltrue.application.pipeline.read import read
from stilltrue.application.pipeline.shortlist import Only
from stilltrue.application.ports.language import Passage
from stilltrue.application.ports.reader import Candidate, Finding, Request
from stilltrue.application.wording import words
from stilltrue.domain.dates import temporary
from stilltrue.domain.rules.settlement import Voice
from stilltrue.domain.values import Span

_CLOSEST = 3
"""Each sentence is read against at most this many later ones: those that share the most words."""


def outdated(context: Context, request: Request, said: Mapping[Span, str]) -> set[Span]:
    """Those of these sentences that a later one surely makes false. Each is given with its words.

    Nothing said at one moment can retire the rest, so to store them all would serve every value.
    """
    runs = [run for passage in context.language.passages(request.text) for run in passage.runs(1)]
    sentences = {evolve(run, number=n): words(run.read(request.text)) for n, run in enumerate(runs)}
    spans: dict[Candidate, Span] = {}
    for span, text in said.items():
        if later := _closest_after(span, words(text), sentences):
            candidate = Candidate(
                memory_id=f"sentence-{span[0]}",
                text=text,
                at=request.at,
                source=request.source,
                speaker=request.speaker,
                organisation=request.organisation,
                passages=tuple(later),
            )
            spans[candidate] = span
    if not spans:
        return set()
    reading = read(context, evolve(request, candidates=Only(list(spans))))
    by_id = {candidate.memory_id: span for candidate, span in spans.items()}
    ends = [x for x in reading.findings if _surely_ends(x, request)]
    # A reader that takes in the whole text may cite words that come before the sentence.
    cited = ((by_id[x.candidate.memory_id], x.span) for x in ends)
    return {span for span, deciding in cited if deciding and deciding[0] >= span[1]}


def _closest_after(
    span: Span, own: frozenset[str], sentences: Mapping[Passage, frozenset[str]]
) -> Sequence[Passage]:
    shared = {x: len(own & its) for x, its in sentences.items() if x.span[0] >= span[1]}
    closest = sorted(filter(shared.__getitem__, shared), key=lambda x: (shared[x], x.number))
    return sorted(closest[-_CLOSEST:], key=lambda x: x.number)


def _surely_ends(finding: Finding, request: Request) -> bool:
    """Whether all of a sentence is false now and for good, with nothing that says otherwise."""
    second = finding.second_opinion
    return (
        finding.opinion.disposition.falsifies
        and finding.stance.decisive
        and finding.voice in (None, Voice.ENTITLED)
        and (second is None or second.disposition.falsifies)
        and not (finding.dissent or finding.due or finding.stale or finding.taken_back)
        and not (finding.span and temporary(request.dates, finding.span))
    )
