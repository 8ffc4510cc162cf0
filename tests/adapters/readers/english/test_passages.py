import textwrap
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stilltrue.adapters.readers.english.passages import HEADING_LENGTH, SENTENCE_LENGTH, passages
from stilltrue.adapters.readers.english.sentences import split_sentences


def shown(text):
    return [passage.read(text) for passage in passages(text, split_sentences(text))]


def test_a_short_message_stays_whole():
    text = "Quick one. Deploys moved to 18:00.\nCan you tell the team?"
    assert shown(text) == [text]


def test_list_items_stand_alone_under_their_heading():
    text = "## Removed\n\n- Support for Python 3.8\n- The `--fast` flag\n\n## Added\n\n- A pager\n"
    assert [line for line in shown(text) if not line.startswith("#")] == [
        "Removed: Support for Python 3.8",
        "Removed: The `--fast` flag",
        "Added: A pager",
    ]


def test_a_lists_lead_in_ends_with_the_list():
    text = "Proposals:\n- Move standup\n- Drop the retro\n\nDeploys moved to 18:00."
    assert shown(text)[1:] == [
        "Proposals: Move standup",
        "Proposals: Drop the retro",
        "Deploys moved to 18:00.",
    ]


NOTE = [
    "The billing service deploys at 18:00 UTC from now on, not at 14:00",
    "Priya is out on Friday",
    "The orders database was upgraded to PostgreSQL 16 over the weekend",
    "Marcus took over the payments team",
    "Refunds over $500 still need approval from a manager in finance",
    "We hired two engineers",
    "Standup stays where it was",
]


@pytest.mark.parametrize("title", ["", "Weekly sync\n", "Decisions:\n", "# Sync\n\n"])
@pytest.mark.parametrize(
    "lines",
    [
        NOTE,
        NOTE[:4],
        [f"{line}." for line in NOTE],
        [f"{line}." for line in NOTE[:3]],
        [line + "." * (number % 2) for number, line in enumerate(NOTE)],
        [line.lower() for line in NOTE],
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_plain_lines_are_read_as_bullets_are(title, lines, end):
    def read(bullet):
        text = (title + "\n".join(bullet + line for line in lines)).replace("\n", end)
        return [(x.read(text), x.frame) for x in passages(text, split_sentences(text))]

    assert read("") == read("- ")


def test_a_line_stays_with_the_one_that_it_answers_or_leans_on():
    pairs = ["Bo: Still at two?\nAl: Six now.", "The retro ran long.\nIt is cancelled."]
    lines = [*pairs, "Priya is out on Friday."]
    assert shown("\n".join(lines)) == lines


def test_what_opens_and_closes_plain_lines_bears_on_them_all():
    lines = ["These are only ideas.", *(f"{x}." for x in NOTE[:3]), "This is all unconfirmed."]
    text = "\n".join(lines)
    items = passages(text, split_sentences(text))[1:-1]
    assert [(x.frame, x.closing) for x in items] == [((lines[0],), lines[-1])] * 3


@pytest.mark.parametrize("width", range(30, 100, 10))
def test_wrapped_prose_is_no_list(width):
    text = " ".join(f"{line}." for line in NOTE)
    assert [" ".join(x.split()) for x in shown(textwrap.fill(text, width))] == shown(text)


def test_neighbouring_passages_share_a_sentence():
    sentences = [f"This is the sentence numbered {n} in a long note." for n in range(20)]
    found = shown(" ".join(sentences))
    assert len(found) > 1
    assert all(any(f"{a} {b}" in p for p in found) for a, b in pairwise(sentences))


_PIECES = ["word", "Word.", " ", "\n", "\n\n", "- item", "# Head", "x" * 700, "long " * 150, "End:"]


@given(st.lists(st.sampled_from(_PIECES), min_size=1, max_size=30).map(" ".join))
def test_no_letter_is_cut_off_and_no_passage_is_too_long(text):
    found = passages(text, split_sentences(text))
    covered = {i for passage in found for i in range(*passage.span)}
    assert all(i in covered for i, letter in enumerate(text) if letter.isalpha())
    assert all(len(p.read(text)) <= SENTENCE_LENGTH + HEADING_LENGTH + 2 for p in found)
