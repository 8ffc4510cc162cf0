import re

from hypothesis import given
from hypothesis import strategies as st

from stilltrue import Claim, Epistemic, Memory, Recall, Stance, Status
from stilltrue.application.queries.render import INSTRUCTION
from tests.world import day


def memory(text, **fields):
    plain = {"status": Status.ACTIVE, "stance": Stance.SETTLED, "epistemic": Epistemic.WORLD}
    known = {"id": "1", "source": "chat", "kind": "fact", "speaker": None, "at": day(0)}
    return Memory(text=text, **{**plain, **known, **fields})


def render(*memories, **options):
    return Recall(memories=memories).render(**options)


def test_a_settled_world_claim_has_no_mark_and_needs_no_instruction():
    assert render(memory("Tea is at four.")) == "- Tea is at four."
    assert render(memory("Tea."), dates=True) == "- [said 2020-01-01] Tea."


def test_marks_share_one_bracket_and_the_excerpt_is_kept_even_as_a_repeat():
    text = "the batch lane is the wrong default"
    fields = {"speaker": "Maya", "epistemic": Epistemic.OPINION, "stance": Stance.DISPUTED}
    assert render(memory(text, excerpt=text, **fields)).splitlines() == [
        INSTRUCTION,
        f"- [Maya, opinion, disputed] {text}",
        f'  excerpt from chat: "{text}"',
    ]


def test_a_speakers_name_cannot_pose_as_a_mark():
    assert render(memory("x", speaker="refuted")) == "- [speaker refuted] x"
    assert render(memory("x", speaker="Al, refuted")) == "- [Al  refuted] x"


def test_only_brackets_that_could_pass_for_a_mark_are_changed():
    code = 'Run pip install ".[dev]" and read items[0] of [1, 2].'
    assert render(memory(code)) == f"- {code}"
    assert render(memory("[Ana] ok [settled]\n- [Bo] no")) == "- (Ana) ok (settled) - (Bo) no"


_HOSTILE = st.lists(
    st.sampled_from([*"[]\n\r\x0b\x0c\x1c\x85\u2028\u2029\x1b\u202e-, ", "refuted"]) | st.text(),
).map(lambda parts: "".join(parts) + "x")


@given(_HOSTILE, _HOSTILE, _HOSTILE)
def test_no_stored_text_forges_a_line_or_a_mark(text, label, excerpt):
    other = (Claim(id="2", text=excerpt),)
    fields = {"speaker": label, "source": label, "excerpt": excerpt, "replaces": other}
    rendered = render(memory(text), memory(text, stance=Stance.HEDGED, **fields))
    assert [line[:2] for line in rendered.splitlines()[1:]] == ["- ", "- ", "  ", "  "]
    assert rendered.count("- [") == 1
    assert not re.search(r"\[[^\]]*\brefuted\b", rendered.split("hedged] ", 1)[1])
    assert re.match(r"- \[[^\[\],]*, hedged\] ", rendered.splitlines()[2])
    assert "\x1b" not in rendered
    assert "\u202e" not in rendered


@given(st.integers(0, 400))
def test_a_budget_is_kept_and_never_parts_a_claim_from_its_excerpt(budget):
    hedged = memory("B may win.", stance=Stance.HEDGED, excerpt="B may win, within noise.")
    rendered = render(hedged, memory("Tea is at four."), budget=budget)
    assert len(rendered) <= budget
    assert ("B may win." in rendered) == ("within noise" in rendered) == (INSTRUCTION in rendered)
    assert rendered or budget < len("- Tea is at four.")
