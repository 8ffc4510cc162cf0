"""The `eval` commands, which score a judge or the certainty check on labelled cases."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from stilltrue.adapters import wiring
from stilltrue.adapters.entrypoints.cli import common as c
from stilltrue.adapters.entrypoints.cli.inputs import Encoding, from_row
from stilltrue.adapters.entrypoints.cli.showing import headings, quoted, table
from stilltrue.adapters.entrypoints.evaluation import certainty as certainty_eval
from stilltrue.adapters.entrypoints.evaluation import judge as judge_eval
from stilltrue.adapters.entrypoints.evaluation.certainty import Expect, Rate
from stilltrue.adapters.files.rows import read_rows
from stilltrue.adapters.readers.english.sentences import qualify
from stilltrue.adapters.screens.tuned import TunedScreen
from stilltrue.adapters.storage.sqlite import MEMORY
from stilltrue.adapters.testing.scripted import ScriptedJudge, WordScreen
from stilltrue.application.inputs import MAX_DOCUMENT, MAX_MEMORY, checked_choice, checked_text
from stilltrue.domain.rules.disposition import Disposition
from stilltrue.domain.values import Stance

CORPUS = Path(certainty_eval.__file__).with_name("certainty-test.jsonl")

Unused = Annotated[str | None, typer.Option(hidden=True)]
"""A hidden option: every command accepts --db and --namespace, but `eval` ignores them."""

_JUDGE_MEASURES = {
    "wrongly_retired": "True memories wrongly retired",
    "right_disposition": "Right disposition",
    "stale_retired": "Stale memories retired",
    "stale_noticed": "Stale memories retired, disputed or in review",
    "implied_noticed": "The same, where the change is only implied",
    "needlessly_flagged": "True memories needlessly disputed or in review",
    "hedged_flagged": "Hedged changes disputed or in review",
}
_CERTAINTY_MEASURES = {
    "flattening_admitted": "Flattening proposals admitted",
    "faithful_rejected": "Faithful proposals rejected",
    "served_with_excerpt": "Unsettled claims served with their excerpt",
    "stance_matches": "Stance read matches the label",
}

app = typer.Typer(
    no_args_is_help=True,
    help="Score a reader, a judge or the certainty detector on labelled cases.\n\n"
    "Example: stilltrue eval judge pairs.jsonl",
)


@app.command("judge")
def score_judge(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="Rows of label, memory, event and perhaps kind.")
    ],
    judge: c.JudgeName = None,
    encoding: Encoding = "utf-8",
    as_json: c.Json = False,
    db: Unused = None,
    namespace: Unused = None,
) -> None:
    """Score a judge on labelled pairs, each put through the whole pipeline.

    Example: stilltrue eval judge pairs.jsonl --judge local
    """
    cases = labelled_pairs(file, encoding)
    voter = wiring.choose_judge(c.ALL_LOCAL.judge if judge is None else judge)
    with c.progress("Judging") as tick:
        scores = judge_eval.evaluate(
            cases,
            partial(wiring.open, MEMORY),
            judge=voter,
            screen=TunedScreen(),
            progress=tick,
        )
    c.note_usage(voter)
    if as_json:
        c.say_json(scores)
    else:
        c.say(*judge_report(scores))


def labelled_pairs(file: str, encoding: str) -> list[judge_eval.Case]:
    """The cases in a file's rows."""
    names = ["label", "memory", "event"]
    return [
        from_row(row, judge_eval.Case, **{name: row.get(name) for name in (*names, "kind")})
        for row in read_rows(file, required=names, optional=["kind"], encoding=encoding)
    ]


def judge_report(scores: judge_eval.Scores) -> list[str]:
    """The scores as tables."""
    pairs, second = c.count(len(scores.outcomes), "pair"), scores.second_opinion
    sections = [
        [f"{c.paint(scores.judge)} on {pairs}; {scores.screened_out:,} screened out as unrelated."],
        table(
            [[label, percent(getattr(scores.measures, x))] for x, label in _JUDGE_MEASURES.items()]
        ),
        _by_kind(scores),
        table(
            [headings("LABEL \\ JUDGED", *Disposition)]
            + [[x, *(str(n or ".") for n in row.values())] for x, row in scores.confusion.items()]
        ),
        [
            f"The second opinion made {c.count(second.asked, 'extra reading')}. It stopped "
            f"{c.count(second.caught, 'wrong retirement')}, and sent "
            f"{c.count(second.cost, 'right one')} to review."
        ],
        _trade_off(scores),
        _wrong_retirements(scores),
    ]
    return [line for section in sections if section for line in ("", *section)][1:]


def percent(rate: Rate) -> str:
    """A rate as "12.5% (1/8)"."""
    return "-" if rate.value is None else f"{rate.value:.1%} ({rate.count}/{rate.total})"


def _by_kind(scores: judge_eval.Scores) -> list[str]:
    rows = [
        [c.paint(kind), *(f"{r.count}/{r.total}" if r.total else "-" for r in rates)]
        for kind, m in scores.by_kind.items()
        for rates in [
            (
                m.right_disposition,
                m.wrongly_retired,
                m.stale_retired,
                m.stale_noticed,
                m.needlessly_flagged,
            )
        ]
    ]
    names = headings("KIND", "RIGHT", "WRONGLY RETIRED", "STALE RETIRED", "NOTICED", "NEEDLESS")
    return table([names, *rows]) if rows else []


def _trade_off(scores: judge_eval.Scores) -> list[str]:
    rows = [headings("RETIRE AT STILL-TRUE UP TO", "WRONGLY RETIRED", "STALE NOT RETIRED")]
    for each in scores.trade_off:
        own = " (in use)" if each.threshold == scores.policy.contradicts_to else ""
        rows.append([f"{each.threshold:.2f}{own}", percent(each.wrong), percent(each.missed)])
    return table(rows)


def _wrong_retirements(scores: judge_eval.Scores) -> list[str]:
    lines = []
    for wrong in scores.wrong_retirements:
        case = wrong.case
        kind = f" ({c.paint(case.kind)})" if case.kind else ""
        lines.append(f"Wrongly retired: labelled {case.label}{kind}, judged {wrong.disposition}")
        lines += [f"  memory  {quoted(case.memory)}", f"  event   {quoted(case.event)}"]
    return lines


@app.command("certainty")
def score_certainty(
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="FILE",
            help="Rows of sentence, quote, statement, stance and expect (admit or reject). "
            "Without it, the corpus that comes with stilltrue.",
        ),
    ] = None,
    encoding: Encoding = "utf-8",
    as_json: c.Json = False,
    db: Unused = None,
    namespace: Unused = None,
) -> None:
    """Score admission, with the comparison of stances and with only a quote check.

    Example: stilltrue eval certainty
    """
    names = ["sentence", "quote", "statement", "stance", "expect"]
    rows = read_rows(str(CORPUS) if file is None else file, required=names, encoding=encoding)
    cases = [from_row(row, _case, **{name: row.get(name) for name in names}) for row in rows]
    scores = certainty_eval.score(cases, qualify=qualify, served_with_excerpt=_served_with_excerpt)
    if as_json:
        c.say_json(scores)
        return
    both = scores.with_comparison, scores.without_comparison
    figures = [[y, *(str(getattr(m, x)) for m in both)] for x, y in _CERTAINTY_MEASURES.items()]
    names = headings(c.count(len(cases), "case"), "WITH COMPARISON", "QUOTE CHECK ONLY")
    c.say(*table([names, *figures]))
    for miss in scores.misses:
        case, did = miss.case, "reject" if miss.rejection else "admit"
        c.say(
            f"\nLabelled {case.stance}, {case.expect}; got {miss.stance}, {did}",
            f"  sentence   {quoted(case.sentence)}",
            f"  statement  {quoted(case.statement)}",
        )


def _case(
    sentence: str, quote: str, statement: str, stance: str, expect: str
) -> certainty_eval.Case:
    return certainty_eval.Case(
        checked_text("sentence", sentence, MAX_DOCUMENT),
        checked_text("quote", quote, MAX_MEMORY),
        checked_text("statement", statement, MAX_MEMORY),
        checked_choice(Stance, stance),
        checked_choice(Expect, expect),
    )


def _served_with_excerpt(case: certainty_eval.Case) -> bool:
    """Whether recalling a case's statement from a real store shows its whole source sentence."""
    with wiring.open(MEMORY, judge=ScriptedJudge(), screen=WordScreen()) as store:
        store.remember(case.statement, document=case.sentence, quote=case.quote)
        excerpt = store.recall(case.statement).render().partition("\n  excerpt")[2]
    return all(line in excerpt for line in case.sentence.strip().splitlines())
