"""What `listen` does with the votes of a sorter that reads the whole turn."""

import re

import pytest

from stilltrue.adapters.readers.local.models.wording import FLAGS, STANCES, WORD_KINDS
from stilltrue.application.ports.judge import Exchange, WordVote
from tests.world import Clock, day, live, open_world

RED, BLUE, FLAT = "The door is red.", "The door is blue.", "The roof is flat."


class Marking:
    """Finds every word a settled fact, but for those of the phrases that are given other votes."""

    def __init__(self, votes):
        self.votes, self.before = votes, []

    def sort_words(self, before, turn):
        self.before.append(before)
        return [WordVote(x.span(), self.vote(turn, x.start())) for x in re.finditer(r"\S+", turn)]

    def vote(self, turn, at):
        vote = dict.fromkeys([*WORD_KINDS, *STANCES, *FLAGS], 0.0) | {"lasting": 1, "settled": 1}
        for phrase, own in self.votes.items():
            if phrase in turn and turn.index(phrase) <= at < turn.index(phrase) + len(phrase):
                vote |= own | {"starts": float(at == turn.index(phrase))}
        return vote


def said(*texts):
    return [{"role": "user", "content": text} for text in texts]


@pytest.mark.parametrize("kind", ["pretended", "pasted", "taken_back"])
def test_insincere_words_change_nothing_are_no_context_and_are_blanked_in_time(kind):
    clock, wet = Clock(day(1)), "The lawn is wet."
    sorter = Marking({BLUE: {"lasting": 0, kind: 1}, wet: {"dependent": 1}})
    with open_world(sorter=sorter, clock=clock) as store:
        store.remember(RED, at=day(0))
        store.listen(said(f"{FLAT} {BLUE}", wet))
        assert live(store) == [RED, wet, FLAT]
        assert "blue" not in store.recall("lawn roof door").render()
        clock.now = day(40)
        store.catch_up()
        assert (store.mentions("blue"), store.verify()) == ([], [])


@pytest.mark.parametrize(("kind", "mark"), [("pretended", "hedged"), ("pasted", "reported")])
def test_words_that_may_be_insincere_are_kept_with_a_mark_and_change_nothing(kind, mark):
    with open_world(sorter=Marking({BLUE: {"lasting": 0.4, kind: 0.6}})) as store:
        red = store.remember(RED)
        (kept,) = store.listen(said(BLUE)).memories
        assert (kept.kind, kept.stance, store.get(red.id)) == ("remark", mark, red)


def test_a_turn_is_cut_where_the_sorter_sees_a_statement_start():
    votes = {
        "would you note that": {"lasting": 0, "nothing": 1},
        "the door is red": {},
        "plus gate ajar": {},
    }
    with open_world(sorter=Marking(votes)) as store:
        store.listen(said("would you note that the door is red, plus gate ajar"))
        assert live(store) == ["gate ajar", "the door is red"]


def test_the_sorter_gives_the_stance_whatever_the_words_seem_to_say():
    seems_hedged = "I suggest that the door is blue."
    with open_world(sorter=Marking({FLAT: {"settled": 0, "reported": 1}})) as store:
        store.remember(RED)
        heard = store.listen(said(FLAT, seems_hedged))
        assert [each.stance for each in heard.memories] == ["reported", "settled"]
        assert RED not in live(store)


def test_the_sorter_is_given_the_exchange_before_and_the_store_keeps_none_of_the_reply():
    sorter, reply = Marking({}), {"role": "assistant", "content": "Fine. Zanzibar is next."}
    with open_world(sorter=sorter) as store:
        store.listen([*said(RED), reply, *said(FLAT)])
        assert sorter.before == [Exchange(), Exchange(RED, "Zanzibar is next.")]
        assert store.mentions("Zanzibar") == []
