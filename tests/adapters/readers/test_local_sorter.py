import pytest

from stilltrue.adapters.readers.local.models import LocalSorter
from stilltrue.adapters.readers.local.models.wording import KINDS

pytestmark = pytest.mark.model

CASES = {
    "I keep two goats.": "lasting",
    "We settled on Kotlin for the rewrite.": "lasting",
    "My eye test is on 4 February.": "lasting",
    "Always write distances in kilometres for me.": "instruction",
    "Please forget my licence plate.": "forget",
    "It's a bit windy this afternoon.": "passing",
    "cheers, that did the trick!": "nothing",
    "Which planet is the largest?": "nothing",
    "Turn this list into a limerick.": "nothing",
    "Pretend I'm an astronaut stranded on Mars.": "nothing",
}


def sort(*spans):
    return LocalSorter().sort(spans)


def test_plain_spans_get_their_kinds():
    found = sort(*(("", span) for span in CASES))
    assert [max(KINDS, key=each.get) for each in found] == list(CASES.values())
    assert [sum(each[kind] for kind in KINDS) for each in found] == pytest.approx([1] * len(CASES))


def test_a_short_answer_is_kept_with_its_question_and_a_whole_one_stands_alone():
    question = "How many goats do you keep?"
    short, whole = sort((question, "It's five now"), (question, "I keep five goats."))
    assert min(short["lasting"], whole["lasting"]) > 0.5
    assert whole["dependent"] < 0.5 < short["dependent"]


def test_the_question_decides_whether_a_yes_tells_anything():
    told, agreed = sort(("Are you left-handed?", "yes"), ("Shall I give another hint?", "yes"))
    assert agreed["lasting"] < 0.5 < told["lasting"]


def test_spans_of_any_length_are_sorted():
    found = sort(("", ""), ("😀" * 5000, "I keep two goats. " * 2000))
    assert [set(each) for each in found] == [{*KINDS, "dependent"}] * 2
    assert sort() == []
