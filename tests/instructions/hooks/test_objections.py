import pytest

from stilltrue import Disposition
from stilltrue.instructions.hooks import objections
from tests.world import day

LINES = {"The door is red.": day(1), "The roof is flat.": day(1)}


def flagged(store, lines=LINES):
    objections.follow_lines(store, lines)
    assert objections.weigh(store).pending == 0
    return told(store)


def told(store):
    return {line: (x.said, x.sure) for line, x in objections.objections(store).items()}


def say(store, text, **options):
    return store.listen([{"role": "user", "content": text}], **options).memories[0]


def test_what_the_user_says_flags_a_line_which_is_never_recalled(store):
    assert flagged(store) == {}
    say(store, "The door is blue.")
    assert flagged(store) == {"The door is red.": ("The door is blue.", True)}
    assert store.recall("door roof").render(dates=False) == "- The door is blue."


def test_a_hedge_only_puts_a_line_in_doubt(store):
    say(store, "The door may be blue.")
    assert flagged(store) == {"The door is red.": ("The door may be blue.", False)}


def test_a_rival_tool_puts_a_line_in_doubt_though_the_judge_sees_nothing(store):
    say(store, "We use pnpm now.")
    closer = {f"We use pnpm now, in package {n}.": day(1) for n in range(30)}
    found = flagged(store, {"Install with npm.": day(1), **closer})
    assert found == {"Install with npm.": ("We use pnpm now.", False)}


@pytest.mark.parametrize("voted", Disposition)
def test_the_table_of_rivals_only_adds_doubt_where_the_judge_saw_no_conflict(store, voted):
    store.judge.script = lambda pair: voted
    say(store, "We use pnpm now.")
    flagged(store, {"Use npm.": day(1)})
    mirror = store.within("default/instructions")
    line = mirror.memories(["active", "needs_review", "superseded", "refuted"])[0]
    (step,) = (step for step in mirror.why(line.id).steps if step.event == "Judged")
    if voted in ("unrelated", "confirmed", "possible"):
        assert (step.disposition, step.judge, step.votes) == ("uncertain", "rival tools", None)
    else:
        assert (step.disposition, step.judge) == (voted, "scripted")


def test_words_with_nothing_in_common_with_a_line_are_not_held_against_it(store):
    store.judge.script = lambda pair: "contradicted"
    say(store, "The login test is failing again.")
    assert flagged(store) == {}


def test_a_line_follows_the_users_latest_word(store):
    for key, colour in enumerate(["blue", "green", "red", "blue"]):
        say(store, said := f"The door is {colour}.", key=str(key))
        assert list(flagged(store).values()) == [(said, True)] * (colour != "red")


def test_a_line_written_later_stands_until_the_user_says_it_again(store):
    say(store, "The door is blue.", at=day(0), key="one")
    assert flagged(store) == {}
    say(store, "The door is blue.", key="two")
    assert list(flagged(store)) == ["The door is red."]


@pytest.mark.parametrize("action", ["forget", "retire", "retract", "erase"])
def test_a_flag_goes_at_once_with_its_memory(store, action):
    memory = say(store, "The door is blue.")
    assert flagged(store)
    getattr(store, action)(memory.id)
    assert told(store) == flagged(store) == {}


def test_erasing_a_conversation_leaves_no_copy_beside_the_lines(store):
    say(store, "The door is turquoise.", key="chat")
    assert flagged(store)
    assert store.erase_conversation("chat").still_in == ()
    assert store.mentions("turquoise") == []


def test_a_person_can_restore_a_line_and_nothing_is_judged_twice(store):
    say(store, "The door is blue.")
    flagged(store)
    mirror = store.within("default/instructions")
    mirror.restore(mirror.memories("superseded")[0].id)
    mirror.catch_up()
    asked = len(store.judge.asked)
    assert flagged(store) == {}
    assert len(store.judge.asked) == asked


def test_many_lines_are_taken_in_batches(store, monkeypatch):
    monkeypatch.setattr(objections, "BATCH", 2)
    lines = {f"The thing{n} is fine.": day(1) for n in range(5)}
    for some in (lines, {**lines, **LINES}, LINES):
        flagged(store, some)
        assert {x.text for x in store.within("default/instructions").memories()} == set(some)


def test_words_that_nobody_vouches_for_only_put_a_line_in_doubt_until_the_user_says_them(store):
    store.receive("The door is blue.", id="one", vouched=False)
    store.catch_up()
    assert flagged(store) == {"The door is red.": ("The door is blue.", False)}
    say(store, "The door is blue.", key="typed")
    assert flagged(store) == {"The door is red.": ("The door is blue.", True)}
