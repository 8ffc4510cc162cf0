"""Which place of a document a statement is held against, and how much around it is read."""

import pytest

from stilltrue import InvalidInput, Stance, qualify
from stilltrue.adapters.readers.english.admission import Document
from stilltrue.adapters.readers.english.sentences import split_sentences

QUEUE = "The queue holds 500 jobs."
FILLER = "\n\n" + "Lunch is at noon. " * 6 + "\n\n"


@pytest.mark.parametrize(
    ("document", "statement", "rejection", "stance"),
    [
        (f"{QUEUE} I think the queue holds 500 jobs at night.", QUEUE, None, "settled"),
        (f"{FILLER}{QUEUE}{FILLER}{QUEUE} I may be wrong.{FILLER}", QUEUE, None, "hedged"),
        (f"{FILLER}Rumour has it:\n{QUEUE}{FILLER}{QUEUE}{FILLER}", QUEUE, None, "reported"),
        (f"{FILLER}{QUEUE}{FILLER}Rumour has it:\n{QUEUE}{FILLER}", QUEUE, None, "reported"),
        (f"{QUEUE} I may be wrong.", "It holds 500 jobs.", "stripped_qualifier", "hedged"),
        (f"{QUEUE} I may be wrong.", "It may hold 500 jobs.", None, "hedged"),
        (f"{QUEUE} At least that's what Sam said.", "It holds 500 jobs.", None, "reported"),
    ],
)
def test_a_place_that_is_the_statement_counts_and_the_most_doubtful_decides(
    document, statement, rejection, stance
):
    found = qualify(statement, quote="queue holds 500 jobs", document=document)
    assert (found.rejection, found.stance) == (rejection, stance)


def test_every_dropped_word_is_named_from_an_item_and_from_its_lead_in():
    document = "We don't support:\n- Windows, probably"
    found = qualify("We support Windows.", quote="Windows", document=document)
    assert "probably" in " ".join(found.dropped) and "don't" in " ".join(found.dropped)
    assert found.sentence == document


@pytest.mark.parametrize(
    "document",
    [
        "We don't support:\n\nWe support Windows now.",
        "We don't support Linux.\n- We support Windows now.",
        "- We support Windows now.\n\nWe don't support:",
    ],
)
def test_only_the_lead_in_of_its_own_list_denies_a_sentence(document):
    assert qualify("We support Windows.", quote="Windows", document=document).rejection is None


def test_a_quote_in_too_many_places_for_its_statement_is_refused():
    document = " ".join(f"Job {number} ran." for number in range(3000))
    with pytest.raises(InvalidInput, match="3,000 places"):
        qualify("It ran. " * 490, quote="ran", document=document)


@pytest.mark.parametrize(
    ("document", "excerpt", "stance", "backed"),
    [
        (f"Since May: {QUEUE}", QUEUE, "settled", True),
        (f"It is not true that {QUEUE}", QUEUE, "settled", False),
        ("No queue holds 500 jobs.", "queue holds 500 jobs.", "settled", False),
        (f"{QUEUE} This is false.{FILLER}Since May: {QUEUE}", QUEUE, "settled", False),
        (f"{QUEUE} Lunch is at noon.", f"{QUEUE} Lunch is at noon.", "settled", True),
        (f"{QUEUE} I may be wrong.", f"{QUEUE} I may be wrong.", "hedged", True),
        (f"Rumour has it:\n{QUEUE}", f"Rumour has it:\n{QUEUE}", "reported", True),
        (f"{QUEUE} It is new. I may be wrong.", f"{QUEUE} It is new.", "settled", False),
    ],
)
def test_a_document_backs_an_excerpt_only_as_firmly_as_before(document, excerpt, stance, backed):
    assert Document(document, split_sentences(document)).backs(excerpt, Stance(stance)) == backed


@pytest.mark.parametrize(
    ("document", "stance"),
    [
        (f"I may be wrong. {QUEUE}", "hedged"),
        (f"I may be wrong.\n\n{QUEUE}", "hedged"),
        (f"Lunch is at noon. I may be wrong.\n\n{QUEUE}", "settled"),
        (f"Lunch is at noon. Rumour has it:\n\n{QUEUE}", "reported"),
        (f"Lunch is at noon. Rumour has it:\n{QUEUE}", "reported"),
        (f"{QUEUE} Or so Sam says. That's what Bo said. I may be wrong.", "hedged"),
    ],
)
def test_a_neighbour_lends_its_doubt_unless_it_closes_another_paragraph(document, stance):
    assert qualify(QUEUE, quote=QUEUE, document=document).stance == stance
