import json
from pathlib import Path

from stilltrue import Votes


def write(*rows, names=("label", "event", "kind")):
    lines = ({"memory": "The door is red.", **dict(zip(names, row, strict=False))} for row in rows)
    Path("cases.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return "cases.jsonl"


def rates(measures):
    return {name: (rate["count"], rate["total"]) for name, rate in measures.items()}


def test_each_measure_counts_the_cases_that_it_is_about(cli):
    file = write(
        ("superseded", "The door is blue.", "announced"),
        ("superseded", "We painted.", "implied"),
        ("contradicted", "The door is odd.", "Knock on"),
        ("superseded", "The door may be blue.", "hedged"),
        ("superseded", "The door is pink.", "hedged"),
        ("holds", "The door is red, and open."),
        ("holds", "The door is open."),
        ("unrelated", "The door is odd."),
        ("partial", "The door is tweaked."),
    )
    scores = cli.json("eval", "judge", file)
    assert rates(scores["measures"]) == {
        "wrongly_retired": (2, 6),
        "right_disposition": (5, 9),
        "stale_retired": (1, 3),
        "stale_noticed": (4, 5),
        "implied_noticed": (1, 2),
        "needlessly_flagged": (1, 3),
        "hedged_flagged": (1, 2),
    }
    assert rates(scores["by_kind"]["hedged"])["wrongly_retired"] == (1, 2)
    assert {k: n for k, n in scores["confusion"]["superseded"].items() if n} == {
        "unrelated": 1,
        "superseded": 3,
    }
    printed = cli("eval", "judge", file).stdout
    assert printed.count("Wrongly retired: ") == 2
    assert '"The door is pink."' in printed
    assert not Path("stilltrue.db").exists()


def test_a_pair_that_the_screen_drops_counts_as_unrelated(cli, monkeypatch):
    def embed(_, texts):
        return [[1.0, 0.0] if "door" in text else [-1.0, 0.0] for text in texts]

    monkeypatch.setattr("stilltrue.testing.WordScreen.embed", embed)
    cli.judge.script = lambda pair: "superseded"
    scores = cli.json("eval", "judge", write(("superseded", "We painted.")))
    assert (scores["screened_out"], scores["confusion"]["superseded"]["unrelated"]) == (1, 1)


def test_the_second_opinion_is_credited_and_charged(cli):
    cli.judge.second_opinion = lambda pair: "superseded" if "blue" in pair.evidence else "confirmed"
    events = [("superseded", "blue"), ("superseded", "pink"), ("holds", "open"), ("holds", "shut")]
    file = write(*((label, f"The door is {value}.") for label, value in events))
    assert cli.json("eval", "judge", file)["second_opinion"] == {"asked": 4, "caught": 2, "cost": 1}


def test_a_looser_threshold_trades_misses_for_wrong_retirements_at_no_repeated_call(cli):
    cli.judge.script = lambda pair: Votes(bears=1, still_true=float(pair.evidence), replaces=1)
    file = write(
        ("superseded", "0.08"), ("superseded", "0.38"), ("holds", "0.45"), ("holds", "0.9")
    )
    trade = cli.json("eval", "judge", file)["trade_off"]
    errors = {x["threshold"]: (x["wrong"]["count"], x["missed"]["count"]) for x in trade}
    assert [errors[t] for t in (0.05, 0.1, 0.35, 0.4, 0.5)] == [
        (0, 2),
        (0, 1),
        (0, 1),
        (0, 0),
        (1, 0),
    ]
    assert trade[-1]["wrong"]["total"] == 2
    assert len(cli.judge.asked) == 4 + 3


def test_a_failed_judge_gives_no_score(cli):
    cli.judge.down = True
    assert cli("eval", "judge", write(("unrelated", "The door is odd.")), exit=1).stdout == ""


def test_an_unknown_label_is_named_by_its_line(cli):
    file = write(("holds", "Hello."), ("stale", "Hello."))
    assert "line 2: Unknown label 'stale'" in cli("eval", "judge", file, exit=2).stderr


def test_certainty_is_scored_with_and_without_the_comparison(cli):
    Path("cases.csv").write_text(
        "sentence,quote,statement,stance,expect\n"
        "Perhaps the lane is slow.,the lane is slow,The lane is slow.,hedged,reject\n"
        "Perhaps the lane is slow.,the lane is slow,The lane may be slow.,hedged,admit\n"
    )
    scores = cli.json("eval", "certainty", "cases.csv")
    assert rates(scores["with_comparison"]) == {
        "flattening_admitted": (0, 1),
        "faithful_rejected": (0, 1),
        "served_with_excerpt": (1, 1),
        "stance_matches": (2, 2),
    }
    assert rates(scores["without_comparison"])["flattening_admitted"] == (1, 1)


def test_certainty_needs_no_file(cli):
    assert cli.json("eval", "certainty")["with_comparison"]["stance_matches"]["total"] >= 150
