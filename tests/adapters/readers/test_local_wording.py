import pytest

from stilltrue.adapters.readers.local.models.wording import texts
from stilltrue.application.ports.judge import Pair


def test_a_successor_is_read_with_what_it_replaced():
    pair = Pair(memory="Make that 18:00.", updates="Deploys run at 14:00.", evidence="Hello.")
    assert texts(pair)[0] == "Make that 18:00. [updates: Deploys run at 14:00.]"


@pytest.mark.parametrize(
    ("memory", "earlier", "evidence", "later", "signed"),
    [
        ("Maya lives in Lisbon.", None, "I moved to Porto.", "Maya", (False, True)),
        ("Maya lives in Lisbon.", None, "moved to Porto!", "Maya Reis", (False, True)),
        ("Maya lives in Lisbon.", "Maya", "I moved to Porto.", "Maya", (False, True)),
        ("I live in Lisbon.", "Maya", "I moved to Porto.", "Jon", (True, True)),
        ("I live in Lisbon.", "Maya", "Maya moved to Porto.", None, (True, False)),
        ("User lives in Lisbon.", "Maya", "I moved to Porto.", "maya", (False, False)),
        ("User lives in Lisbon.", None, "I moved to Porto.", "User", (False, False)),
        ("Deploys run at 14:00.", "Maya", "Deploys moved, i.e. to 18:00.", "Jon", (False, False)),
    ],
)
def test_a_speaker_is_shown_only_where_it_says_who_is_meant(
    memory, earlier, evidence, later, signed
):
    pair = Pair(memory=memory, memory_speaker=earlier, evidence=evidence, evidence_speaker=later)
    assert texts(pair) == (
        f"{earlier}: {memory}" if signed[0] else memory,
        f"{later}: {evidence}" if signed[1] else evidence,
    )
