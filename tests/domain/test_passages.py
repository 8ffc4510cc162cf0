from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from stilltrue.adapters.sentences import split_sentences
from stilltrue.domain.text.passages import HEADING_LENGTH, SENTENCE_LENGTH, passages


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
