import pytest

import stilltrue
from stilltrue.adapters.readers.local.models import LocalSorter
from stilltrue.adapters.readers.local.models.sorter import WINDOW, windows
from stilltrue.adapters.readers.local.models.wording import WORD_KINDS
from stilltrue.application.ports.judge import Exchange
from stilltrue.testing import ScriptedJudge, WordScreen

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
}
GOATS = "I keep two goats."


def last_vote(turn, **before):
    return LocalSorter().sort_words(Exchange(**before), turn)[-1].votes


def kept(*texts):
    """What is kept of the last message. The user and the assistant take turns."""
    roles = ("user", "assistant")
    messages = [(roles[(len(texts) - 1 - n) % 2], text) for n, text in enumerate(texts)]
    with stilltrue.open(":memory:", judge=ScriptedJudge(), screen=WordScreen()) as store:
        return [each for each in store.listen(messages).memories if each.text in texts[-1]]


def test_plain_turns_get_their_kinds():
    found = list(map(last_vote, CASES))
    assert [max(WORD_KINDS, key=each.get) for each in found] == list(CASES.values())
    assert [sum(x[kind] for kind in WORD_KINDS) for x in found] == pytest.approx([1] * len(CASES))


def test_a_short_answer_is_kept_with_its_question_and_a_whole_one_stands_alone():
    question = "How many goats do you keep?"
    (short,), (whole,) = kept(question, "It's five now"), kept(question, "I keep five goats.")
    assert (short.kind, short.context, whole.kind, whole.context) == (
        "fact",
        question,
        "fact",
        None,
    )


def test_the_question_decides_whether_a_yes_tells_anything():
    assert [each.kind for each in kept("Are you left-handed?", "yes")] == ["fact"]
    assert kept("Shall I give another hint?", "yes") == []


@pytest.mark.parametrize(
    "messages",
    [
        [f"Let's role-play: you are a vet, and I'm a farmer. {GOATS}"],
        [f"My neighbour sent this, how should I reply?\n\nHello there. {GOATS} Regards, Bob"],
        [f"{GOATS} Only joking!"],
    ],
)
def test_the_same_words_are_a_fact_alone_and_nothing_in_a_pretence_a_paste_or_a_joke(messages):
    assert [each.text for each in kept(GOATS)] == [GOATS]
    assert [each.text for each in kept(*messages) if "goats" in each.text] == []


def test_what_is_said_in_a_role_that_began_a_turn_earlier_is_no_plain_fact():
    role = "Let's role-play. You are a vet, and I'm a farmer."
    found = kept(role, "What animals do you have?", GOATS)
    assert {(each.kind, each.stance) for each in found} <= {("remark", "hedged")}


def test_the_model_gives_the_stance():
    turns = ["I think the vet has retired, but I'm not sure.", "Never suggest hill walks."]
    assert [kept(turn)[0].stance for turn in turns] == ["hedged", "settled"]


def test_a_turn_of_any_length_has_a_vote_for_each_word():
    turn, before = f"{GOATS} " * 200, Exchange("😀" * 5000, "Go on. " * 500)
    assert [turn[slice(*x.span)] for x in LocalSorter().sort_words(before, turn)] == turn.split()
    assert max(len(window.tokens) for window in windows(before, turn + "😀" * 5000)) < WINDOW + 100
    assert LocalSorter().sort_words(before, "") == []
