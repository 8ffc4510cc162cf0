"""The stance that a memory is stored with, and what it then is as evidence."""

import pytest

from stilltrue import NewMemory
from stilltrue.application.commands.remember import admit
from stilltrue.application.pipeline import record
from stilltrue.application.store import context_of

PLAIN, GUESS = "The door is red.", "The door may be red."


@pytest.mark.parametrize(
    ("text", "proposed", "stored", "contests", "filed"),
    [
        (PLAIN, "settled", "settled", False, None),
        (PLAIN, "hedged", "hedged", False, "hedged"),
        (PLAIN, "disputed", "disputed", True, "disputed"),
        (PLAIN, "refuted", "refuted", True, "refuted"),
        (GUESS, "settled", "hedged", False, None),
        ("That's wrong, it is 18:00.", "settled", "settled", True, None),
    ],
)
def test_a_memory_is_as_unsettled_as_its_words_or_its_filing(
    store, text, proposed, stored, contests, filed
):
    context = context_of(store)
    (memory,) = admit(context, [NewMemory(text, stance=proposed)])
    assert memory.stance == stored
    assert record.contests(context, memory) == contests
    assert record.filed_stance(context, text, memory.stance) == filed
