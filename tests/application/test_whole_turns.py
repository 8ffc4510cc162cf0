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


@pytest.mark.parametrize(
    "turns", [[f"{RED} {BLUE} Forget that."], [f"{RED} {BLUE}", "Forget that."]]
)
def test_forget_that_only_asks_if_words_that_were_not_kept_lie_between(turns):
    votes = {BLUE: {"lasting": 0, "pretended": 1}, "Forget that.": {"lasting": 0, "forget": 1}}
    with open_world(sorter=Marking(votes)) as store:
        heard = store.listen(said(*turns))
        assert (live(store), len(heard.questions)) == ([RED], 1)


def test_an_order_to_forget_that_may_be_pasted_does_nothing():
    order = "Forget the door."
    with open_world(sorter=Marking({order: {"lasting": 0, "forget": 0.5, "pasted": 0.5}})) as store:
        store.remember(RED)
        assert store.listen(said(order)).forget == ()
        assert RED in live(store)


@pytest.mark.parametrize(
    ("opening", "kept"),
    [
        ("Pretend you are a builder.", False),
        ("OK, stop pretending.", True),
        ("We like pretend play.", True),
    ],
)
def test_only_a_request_for_a_pretence_makes_a_suspicion_certain(opening, kept):
    with open_world(sorter=Marking({RED: {"lasting": 0.7, "pretended": 0.3}})) as store:
        store.listen(said(f"{opening} {RED}"))
        assert (RED in live(store)) is kept


def test_she_is_the_last_person_who_was_brought_in():
    friend, moved = "Her friend Maria has a job.", "She moved to Rome."
    with open_world(sorter=Marking({x: {"dependent": 1} for x in (friend, moved)})) as store:
        heard = store.listen(said(f"Ana lives in Oslo. {friend} {moved}"))
        assert [each.context for each in heard.memories] == [None, "Ana lives in Oslo.", friend]


def test_an_erasure_reaches_the_reply_that_an_unread_turn_holds():
    reply = {"role": "assistant", "content": "Zanzibar sounds lovely."}
    first = said(f"The trip is to Zanzibar. {FLAT}")
    with open_world(sorter=Marking({})) as store:
        trip = store.listen(first).memories[0]
        store.listen([*first, reply, *said(RED)], defer=True)
        store.erase(trip.id)
        assert store.mentions("Zanzibar") == []
