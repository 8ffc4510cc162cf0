"""What an observation would do, passage by passage, and what in it is worth remembering."""

from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from stilltrue.adapters.readers.english.passages import passages
from stilltrue.adapters.readers.local.first_pass import Ballot
from stilltrue.adapters.readers.local.statements import Use
from stilltrue.application.commands.rehearse import Rehearsal
from stilltrue.application.context import Context
from stilltrue.application.inputs import MAX_MEMORY, NewObservation
from stilltrue.application.pipeline.index import own_words, words
from stilltrue.application.pipeline.read_turn import read
from stilltrue.application.pipeline.recent_votes import RecentVotes
from stilltrue.application.results import Fact, Preview, Report
from stilltrue.domain import sayings
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.rules.settlement import Action
from stilltrue.domain.values import INSTRUCTION, Span

_NEW_WORDS = 1 / 3
"""A sentence that confirms a memory is news too, if more than this share of its words is new."""


def preview(context: Context, new: NewObservation) -> Iterator[Preview]:
    """Nothing is judged until the next step is asked for, so to stop asking is to cancel."""
    context = evolve(context, judge=RecentVotes(context.judge))
    rehearsal = Rehearsal(context, evolve(new, key=None))
    examination = rehearsal.examination
    so_far = Report(observation_id=rehearsal.id, dry_run=True)
    done, total = 0, 1  # The last step is the sorter's.
    for parts in examination.by_passage():
        total += len(parts)
        for asked in parts:
            yield Preview(done=done, total=total, report=so_far)
            answers = examination.hear(asked)
            done += 1
            if set(answers) != {Disposition.UNRELATED}:
                so_far = rehearsal.report([each for each in examination.ballots() if each.judged])
    yield Preview(done=done, total=total, report=so_far)
    report = rehearsal.report(ballots := examination.ballots())
    facts = _facts(context, rehearsal, _Covered(ballots, report)) if new.trusted else ()
    yield Preview(done=total, total=total, report=report, facts=tuple(dict.fromkeys(facts)))


@frozen
class _Covered:
    """What the store would hold already, once the observation is applied."""

    ballots: Sequence[Ballot]
    report: Report

    def has(self, span: Span, sentence: str) -> bool:
        verdicts = {each.memory_id: each for each in self.report.verdicts}
        for asked, judged in self.ballots:
            if judged and judged.span[0] < span[1] and span[0] < judged.span[1]:
                verdict, own = verdicts[asked.memory_id], words(sentence) - {"still"}
                known = len(own - words(verdict.text)) <= _NEW_WORDS * len(own)
                known = known and verdict.disposition is Disposition.CONFIRMED
                # In review, a new value waits for the person who decides on the old one.
                held = (verdict.action, verdict.disposition) == (
                    Action.REVIEW,
                    Disposition.SUPERSEDED,
                )
                if verdict.claim_id or known or held:
                    return True
        return False


def _facts(context: Context, rehearsal: Rehearsal, covered: _Covered) -> Iterator[Fact]:
    """Whole sentences, each under its heading and after any words that it needs."""
    text = own_words(context, rehearsal.observation, rehearsal.texts)
    units = [x for x in read(context, text, "")[0] if x.use in (Use.FACT, Use.INSTRUCTION)]
    parts = passages(text, context.language.sentences(text))
    titles = {x for passage in parts for x in passage.frame if not x.endswith((".", "!"))}
    for passage in parts:
        for run in passage.runs(1):
            (start, end), sentence = run.span, text[slice(*run.span)]
            unit = next((x for x in units if x.span[0] < end and start < x.span[1]), None)
            heads = sentence.startswith("#") or sentence.endswith(":") or sentence in titles
            if unit is None or heads or covered.has(run.span, sentence):
                continue
            needs = "" if unit.context in sentence or unit.context.endswith(":") else unit.context
            said = " ".join(filter(None, [run.heading and f"{run.heading}:", needs, sentence]))
            if len(said) <= MAX_MEMORY:
                kind = INSTRUCTION if unit.use is Use.INSTRUCTION else "fact"
                yield Fact(text=said, kind=kind, stance=sayings.stored_stance(said, unit.stance))
