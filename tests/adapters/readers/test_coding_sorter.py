import re

import pytest

from stilltrue.adapters.readers.local.coding import CodingSorter
from stilltrue.application.ports.judge import WordVote
from tests.world import open_world


class Voting:
    """Gives every word one vote for being a rule."""

    def __init__(self, rule):
        self.votes = dict.fromkeys(("lasting", "forget", "dependent", "starts"), 0.0)
        self.votes |= {"instruction": rule, "passing": 0.1}

    def sort_words(self, before, turn):
        return [WordVote(word.span(), self.votes) for word in re.finditer(r"\S+", turn)]


@pytest.mark.parametrize(
    ("said", "vote", "kind"),
    [
        ("Keep the comments in that file.", 0.6, "fact"),
        ("Keep functions short and pure.", 0.9, "instruction"),
        ("We should always run the formatter.", 0.3, "instruction"),
        ("From now on run the formatter.", 0.3, "instruction"),
        ("The test always fails on Mondays.", 0.3, "remark"),
        ("Never mind the failing build.", 0.3, "remark"),
    ],
)
def test_a_rule_needs_a_sure_vote_or_words_that_say_that_it_stands(said, vote, kind):
    with open_world(sorter=CodingSorter(Voting(vote))) as store:
        assert [x.kind for x in store.listen([("user", said)]).memories] == [kind]


@pytest.mark.parametrize(
    ("said", "forgets"),
    [
        ("Forget that.", True),
        ("Actually, please forget what I just said", True),
        ("Delete that.", False),
        ("Don't forget that.", False),
        ("Forget that, just fix the import.", False),
    ],
)
def test_forget_that_is_an_order_whatever_the_vote(said, forgets):
    with open_world(sorter=CodingSorter(Voting(0.0))) as store:
        store.listen([("user", "The gate is open today.")], key="chat")
        assert bool(store.listen([("user", said)], key="chat").forgotten) is forgets
