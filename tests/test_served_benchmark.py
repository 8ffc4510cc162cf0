import json

import pytest

from benchmarks import served_to_agents as served
from benchmarks.outside.sessions import Prompt
from tests.world import day

RULE = "Always sign commits."
LINE = f"- [said 2020-01-01] {RULE}"


def prompt(number, person, session, text="Go on.", rules=()):
    return Prompt(day(number), str(number), person, session, "", text, list(rules))


SAID = [
    prompt(0, "Ann", "one", f"Fix it. {RULE}", [RULE]),
    prompt(1, "Bo", "two", "Never rebase.", ["Never rebase."]),
    prompt(2, "Ann", "three"),
]


@pytest.mark.parametrize(("lines", "count"), [([], 0), ([LINE], 1)])
def test_a_rule_counts_only_if_its_person_had_a_later_session(lines, count):
    expected = {"prompts": 3, "prompts_with_a_line": count, "rules": 1, "rules_served": count}
    assert served.reach(SAID, [[], [], lines]) == expected


def test_every_item_needs_a_grade(tmp_path, capsys):
    lines = [[], [], served.lines_of(f'<tag>\n{LINE}\n  context: "So"\n- [x] Paint it.\n</tag>')]
    items = served.items(SAID, lines)
    (tmp_path / "reach.json").write_text(json.dumps(served.reach(SAID, lines)))
    (tmp_path / "items.jsonl").write_text("\n".join(map(json.dumps, items)))
    grades = [json.dumps({"id": x["id"], "wanted": RULE in x["line"]}) for x in items]
    (file := tmp_path / "grades.jsonl").write_text(grades[0])
    with pytest.raises(SystemExit, match="no grade"):
        served.report(tmp_path, file)
    file.write_text("\n".join(grades))
    served.report(tmp_path, file)
    assert "50.0% of the lines were wanted (1 of 2)" in capsys.readouterr().out
