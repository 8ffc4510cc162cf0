import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stilltrue import Claim, Epistemic, Memory, Recall, Stance, Status
from stilltrue.application.queries.block import EXCERPTS, NO_PLAIN_FACT, UNSETTLED
from tests.world import day


def memory(text, **fields):
    plain = {"status": Status.ACTIVE, "stance": Stance.SETTLED, "epistemic": Epistemic.WORLD}
    known = {"id": "1", "source": "chat", "kind": "fact", "speaker": None, "at": day(0)}
    return Memory(text=text, **{**plain, **known, **fields})


def render(*memories, budget=None):
    return Recall(memories=memories).render(budget, dates=False)


def test_a_settled_world_claim_has_no_mark_and_needs_no_instruction():
    assert render(memory("Tea is at four.")) == "- Tea is at four."
    assert Recall(memories=(memory("Tea."),)).render() == "- [said 2020-01-01] Tea."


def test_marks_share_one_bracket_and_an_excerpt_that_only_repeats_the_line_is_left_out():
    text = "the batch lane is the wrong default"
    fields = {"speaker": "Maya", "epistemic": Epistemic.OPINION, "stance": Stance.DISPUTED}
    assert render(memory(text, excerpt=text, **fields)).splitlines() == [
        f"{UNSETTLED} {NO_PLAIN_FACT}",
        f"- [Maya, opinion, disputed] {text}",
    ]


def test_a_speakers_name_cannot_pose_as_a_mark():
    assert render(memory("x", speaker="refuted")) == "- [speaker refuted] x"
    assert render(memory("x", speaker="Al, refuted")) == "- [Al  refuted] x"


@pytest.mark.parametrize(
    "text",
    [
        'Check order["confirmed"] first.',
        "Line length is set under [tool.ruff], and  twice\tover.",
        'Run pip install ".[dev]" and read items[0] of [1, 2].',
    ],
)
def test_a_line_is_served_exactly(text):
    assert render(memory(text)) == f"- {text}"


def test_further_lines_stay_lines_and_keep_their_indentation():
    assert (
        render(memory("cd api\r\nmake test\n\n  done\n")) == "- cd api\n  make test\n  \n    done"
    )


@pytest.mark.parametrize("lead", ["", "\u200b", "\ufeff ", "\u3164", "- ", "\u2060*"])
@pytest.mark.parametrize("mark", ["[Maya]", "［Maya］", "【Maya】", "[tool.ruff]"])
def test_a_text_that_opens_like_a_mark_is_quoted(lead, mark):
    assert render(memory(f"{lead}{mark} ok")) == f'- "{lead}{mark} ok"'


@pytest.mark.parametrize("line", ["- [Bo] no", "\u200b- no", 'replaced: "x"', " In review: x"])
def test_a_further_line_that_could_pass_for_ours_stands_behind_a_bar(line):
    assert render(memory(f"ok\nfine\n{line}")) == f"- ok\n  | fine\n  | {line}"


def test_a_control_character_is_spelled_out():
    assert render(memory("a\x1b[0m\u202eb")) == "- a\\x1b[0m\\u202eb"


_HOSTILE = st.lists(
    st.sampled_from([*"[]\n\r\x0b\x0c\x1c\x85\u2028\u2029\x1b\u202e-, ", "refuted"]) | st.text(),
).map(lambda parts: "".join(parts) + "x")


@given(_HOSTILE, _HOSTILE, _HOSTILE)
def test_no_stored_text_forges_a_line_or_a_mark(text, label, excerpt):
    other = (Claim(id="2", text=excerpt),)
    fields = {"speaker": label, "source": label, "excerpt": excerpt, "replaces": other}
    rendered = render(memory(text), memory(text, stance=Stance.HEDGED, **fields))
    plain, marked = (line for line in rendered.splitlines()[1:] if not line.startswith("  "))
    assert plain.startswith("- ") and not plain[2:].lstrip().startswith("[")
    assert re.match(r"- \[[^\[\],]*, hedged\] ", marked)
    assert not re.search(r"^\s+- ", rendered, re.M)
    assert "\x1b" not in rendered
    assert "\u202e" not in rendered


@given(st.integers(0, 400))
def test_a_budget_is_kept_and_never_parts_a_claim_from_its_excerpt(budget):
    hedged = memory("B may win.", stance=Stance.HEDGED, excerpt="B may win, within noise.")
    rendered = render(hedged, memory("Tea is at four."), budget=budget)
    assert len(rendered) <= budget
    assert ("B may win." in rendered) == ("within noise" in rendered) == (EXCERPTS in rendered)
    assert rendered or budget < len("(2 more left out)")


def test_a_budget_keeps_the_order_and_says_how_many_were_left_out():
    best = "Ana has a severe peanut allergy, and carries an injector."
    found = memory(best), memory("Ana likes every sort of tea."), memory("Ana swims.")
    assert render(*found, budget=40) == "(3 more left out)"
    assert render(*found, budget=60) == f"- {best}"
    assert render(*found, budget=95) == f"- {best}\n(2 more left out)"
    assert render(*found, budget=103) == render(*found)


def test_a_tight_budget_cuts_lesser_answers_before_what_is_always_served():
    answers = [memory(f"Answer {number}.") for number in range(9)]
    found = [*answers, memory("No nuts.", pinned=True), memory("Be brief.", kind="instruction")]
    assert render(*found, budget=70).splitlines() == [
        *("- Answer 0.", "- Answer 1.", "- No nuts.", "- Be brief."),
        "(7 more left out)",
    ]


def test_what_is_always_served_leaves_half_the_budget_to_the_answers():
    answers = [memory(f"Answer {number}.") for number in range(9)]
    pins = [memory(f"Pinned {number}.", pinned=True) for number in range(9)]
    block = render(*answers, *pins, budget=120)
    assert (block.count("Answer"), block.count("Pinned")) == (3, 5)
    assert render(answers[0], *pins, budget=115).count("Pinned") == 7


def test_the_best_match_comes_before_a_pin_and_a_long_pin_hides_no_other():
    best, long, short = memory("b" * 50), memory("l" * 99, pinned=True), memory("s", pinned=True)
    assert render(best, long, short, budget=55) == f"- {best.text}"
    assert render(best, long, short, budget=80) == f"- {best.text}\n- s\n(1 more left out)"
    assert render(best, long, short, budget=40) == "- s\n(2 more left out)"


@given(st.lists(st.tuples(st.integers(1, 80), st.booleans(), st.booleans())), st.integers(0, 600))
def test_any_block_is_within_its_budget_and_in_order(shapes, budget):
    found = [
        memory(f"{place} {'x' * size}", pinned=pinned, unchecked=unchecked)
        for place, (size, pinned, unchecked) in enumerate(shapes)
    ]
    block = render(*found, budget=budget)
    places = [int(each) for each in re.findall(r"(\d+) x", block)]
    assert len(block) <= budget
    assert places == sorted(set(places))
    if found and len(render(found[0])) <= budget:
        assert places[0] == 0
