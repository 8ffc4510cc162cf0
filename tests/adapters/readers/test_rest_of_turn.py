"""The local reader reads a statement with what follows it in its turn."""

import pytest

from stilltrue.testing import ScriptedJudge, ScriptedSorter
from tests.world import day, live, open_world, read

RED, BLUE, OOPS = "The door is red.", "The door is blue.", "Oops."


def world(together, sort="lasting"):
    """`together` is how BLUE and OOPS bear on RED. They always make BLUE itself false."""

    def judge(pair):
        if pair.evidence == f"{BLUE} {OOPS}":
            return {BLUE: "contradicted", RED: together}[pair.memory]
        return read(pair)

    return open_world(
        judge=ScriptedJudge(judge), sorter=ScriptedSorter({OOPS: "nothing", BLUE: sort})
    )


def hear(store, text, **options):
    return store.listen([("user", text)], **options)


def test_a_statement_that_is_taken_back_goes_to_review_and_says_why():
    with world("confirmed") as store:
        (memory,) = hear(store, f"{BLUE} {OOPS}").memories
        assert store.recall("door").render(dates=False).splitlines()[-2:] == [
            f"- [needs review] {BLUE}",
            "  in review: the rest of its turn takes those words back",
        ]
        kept = store.keep(memory.id)
        assert (kept.status, kept.rivals, store.verify()) == ("active", (), [])


@pytest.mark.parametrize("sort", ["lasting", "passing"])
@pytest.mark.parametrize("late", [False, True])
def test_it_counts_against_no_memory_that_the_whole_leaves_standing(sort, late):
    with world("confirmed", sort) as store:
        steps = [
            lambda: store.remember(RED, at=day(0)),
            lambda: hear(store, f"{BLUE} {OOPS}", at=day(1)),
        ]
        for step in reversed(steps) if late else steps:
            step()
        assert live(store, status="active") == [RED]


def test_if_the_whole_is_against_the_memory_too_a_person_decides():
    with world("superseded") as store:
        door = store.remember(RED)
        hear(store, f"{BLUE} {OOPS}")
        (step,) = (step for step in store.why(door.id).steps if step.event == "Judged")
        assert (store.get(door.id).status, step.dissent) == ("needs_review", "taken_back")


@pytest.mark.parametrize(
    "turn", [f"{OOPS} {BLUE}", f"{BLUE}\n\n> {OOPS}", f"{BLUE} The roof is flat."]
)
def test_what_comes_before_is_quoted_or_is_beside_the_point_takes_nothing_back(turn):
    with world("confirmed") as store:
        door = store.remember(RED)
        heard = hear(store, turn)
        assert (heard.reports[0].changes, store.review()) == ({door.id: "supersede"}, [])


def test_it_costs_one_pair_for_each_kept_statement_but_the_last(store):
    hear(store, "The door is red. The roof is flat. The gate is shut.")
    own = [pair.memory for pair in store.judge.asked if pair.evidence.startswith(pair.memory)]
    assert own == ["The door is red.", "The roof is flat."]
