"""Model-labelled stories, told to the real models. Never train on these.

`tests/stories.py` says what each field of a story asserts.
"""

import pytest

import stilltrue
from tests.stories import STORIES, faults, moment, tell

pytestmark = pytest.mark.model

# What the product lacks for each story that it gets wrong. One that starts to pass fails the run,
# until its line here is deleted.
MISSING = {
    "v05a": "A correction that leans on the turn before only sends the old date to review.",
}


def case(story):
    missing = MISSING.get(story["id"])
    marks = (
        [pytest.mark.xfail(reason=missing, raises=AssertionError, strict=True)] if missing else []
    )
    return pytest.param(story, id=story["id"], marks=marks)


@pytest.fixture(scope="module")
def root():
    with stilltrue.open(":memory:") as store:
        yield store


@pytest.mark.parametrize("story", [case(story) for story in STORIES])
def test_recall_serves_what_is_true_after_the_story(root, story):
    store = root.within(story["id"])
    tell(store, story)
    assert faults(store, story) == []


@pytest.mark.parametrize(
    "note",
    [
        "- Tom is off sick until Monday.\n- From 1 February the standup will be at 11:00.",
        "From 1 February the standup will be at 11:00. The audit starts on 3 March.",
        "Tom is off sick until Monday. The standup moves to 11:00 on 1 February.",
    ],
)
def test_a_dated_change_counts_from_its_day_whatever_is_beside_it(root, note):
    store = root.within(note)
    old = store.remember("The standup is at 9:30 every weekday.", at=moment("2025-01-05"))
    store.observe(note, at=moment("2025-01-20"))
    statuses = [store.get(old.id, as_of=moment(day)).status for day in ("2025-01-25", "2025-02-10")]
    assert statuses == ["active", "superseded"]
