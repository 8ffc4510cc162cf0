"""A name that was given as an alias leads to the other name's memories."""

import re

import pytest

import stilltrue
from stilltrue.application.ports.storage import Key
from stilltrue.application.queries.aliases import other_names
from stilltrue.testing import ScriptedJudge
from tests.world import day, live, open_world

ALIAS = "Henrietta Voss goes by Hetty."
OLD, NEW = "Henrietta Voss lives in Hove.", "Hetty lives in Lewes."


def same_name_only(pair):
    """A judge that knows of no nickname."""
    old, new = (re.fullmatch(r"(.+) lives in (\w+)\.", x) for x in (pair.memory, pair.evidence))
    return "superseded" if old and new and old[1] == new[1] and old[2] != new[2] else "unrelated"


@pytest.fixture
def store():
    with open_world(judge=ScriptedJudge(same_name_only)) as store:
        yield store


@pytest.fixture(scope="module")
def root():
    with stilltrue.open(":memory:") as root:
        yield root


def others(store, text, as_of=None):
    with store._context.reading() as work:
        return [alias.other for alias in other_names(work, text, as_of)]


def alias_keys(store):
    with store._context.reading() as work:
        return work.stored.keyed(Key.ALIAS)


def crowd(store):
    """Hundreds of memories that are closer to the new words than the stale one is."""
    for number in range(200):
        store.remember(f"Tenant{number} lives in Lewes.", at=day(number - 200))


def test_each_name_gives_the_other_and_the_memory_that_says_so(store):
    memory = store.remember(ALIAS)
    with store._context.reading() as work:
        (alias,) = other_names(work, "Where does Hetty live?")
    assert (alias.name, alias.other, alias.memory_id) == ("Hetty", "Henrietta Voss", memory.id)
    assert others(store, "where does henrietta voss live") == ["Hetty"]
    assert others(store, "Where does Henrietta Cole live?") == []


@pytest.mark.parametrize("late", [False, True])
def test_words_under_one_name_retire_a_memory_under_the_other_among_hundreds(store, late):
    crowd(store)
    store.remember(ALIAS, at=day(1))
    if late:
        store.observe(NEW, at=day(3))
    old = store.remember(OLD, at=day(2))
    if not late:
        store.observe(NEW, at=day(3))
    old = store.get(old.id)
    assert (old.status, old.text, store.get(old.successor_id).text) == ("superseded", OLD, NEW)


def test_a_dry_run_knows_the_alias_too(store):
    crowd(store)
    store.remember(ALIAS, at=day(1))
    old = store.remember(OLD, at=day(2))
    assert list(store.observe(NEW, dry_run=True).changes) == [old.id]


def test_a_nickname_that_two_people_have_retires_nothing(store):
    for text in (ALIAS, "Harriet Cole goes by Hetty.", OLD):
        store.remember(text, at=day(1))
    store.observe(NEW, at=day(2))
    assert OLD in live(store)
    assert sorted(others(store, NEW)) == ["Harriet Cole", "Henrietta Voss"]


def test_a_full_name_may_have_two_nicknames(store):
    for text in (ALIAS, "Henrietta Voss is also known as Etta.", OLD):
        store.remember(text, at=day(1))
    store.observe(NEW, at=day(2))
    assert OLD not in live(store)


@pytest.mark.parametrize("end", ["forget", "erase"])
def test_an_alias_that_is_forgotten_or_erased_counts_at_no_time(store, end):
    getattr(store, end)(store.remember(ALIAS, at=day(1)).id)
    assert others(store, NEW) == others(store, NEW, day(2)) == []


def test_a_retired_alias_counts_only_for_the_time_that_it_held():
    with open_world(judge=ScriptedJudge(lambda _: "contradicted")) as store:
        store.remember(ALIAS, at=day(1))
        store.observe("Henrietta Voss no longer goes by Hetty.", at=day(3))
        found = [others(store, NEW, as_of) for as_of in (day(0), day(2), day(4), None)]
        assert found == [[], ["Henrietta Voss"], [], []]


def test_an_alias_that_is_hedged_untrusted_or_elsewhere_does_not_count(store):
    store.remember(f"I think {ALIAS}")
    store.observe(ALIAS, trusted=False)
    store.listen([{"role": "user", "content": ALIAS}], trusted=False)
    store.within("other").remember(ALIAS)
    assert others(store, NEW) == []
    assert others(store.within("other"), NEW) == ["Henrietta Voss"]


def test_erasure_leaves_no_key_and_a_rebuild_makes_the_same_ones(store):
    memory = store.remember(ALIAS)
    keys = alias_keys(store)
    store.rebuild()
    assert alias_keys(store) == keys != {}
    store.erase(memory.id)
    assert (alias_keys(store), store.verify()) == ({}, [])


@pytest.mark.model
class TestWithTheRealModels:
    def told(self, root, *turns):
        store = root.within(turns[0] + turns[-1])
        for number, turn in enumerate(turns):
            store.listen([{"role": "user", "content": turn}], at=day(30 * number))
        return store

    @pytest.mark.parametrize(
        ("alias", "old", "new", "same_name"),
        [
            (
                "I work with Robert Lind. He goes by Bob.",
                "Bob drives a Volvo.",
                "Robert Lind sold the Volvo and drives a Kia now.",
                "Bob sold the Volvo and drives a Kia now.",
            ),
            (
                "My trainer is Tom Reed, aka Tank.",
                "Tom Reed works at PureGym.",
                "Tank now works at Virgin Active.",
                "Tom Reed now works at Virgin Active.",
            ),
            (
                "We have a billing service, we call it Ledger.",
                "The billing service runs on Heroku.",
                "Ledger now runs on AWS.",
                "The billing service now runs on AWS.",
            ),
            (
                "payments-api was renamed to cashbox.",
                "payments-api listens on port 8080.",
                "cashbox now listens on port 9090.",
                "payments-api now listens on port 9090.",
            ),
        ],
    )
    def test_a_change_does_the_same_under_either_name(self, root, alias, old, new, same_name):
        def changed(last):
            store = self.told(root, alias, old, last)
            statuses = ("needs_review", "superseded", "refuted")
            return {x.text: status for status in statuses for x in store.memories(status=status)}

        under_the_other = changed(new)
        assert under_the_other == changed(same_name)
        assert list(under_the_other) == [old]

    @pytest.mark.parametrize(
        ("old", "new"),
        [
            ("Margaret Hill lives in Hove.", "Peggy has moved to Lewes."),
            ("Margaret Osei lives in Hove.", "Peggy Lane has moved to Lewes."),
            ("Margaret Osei lives in Hove.", "My cousin Peggy has moved to Lewes."),
        ],
    )
    def test_two_people_who_share_a_first_name_stay_two(self, root, old, new):
        assert old in live(self.told(root, "My landlady Margaret Osei goes by Peggy.", old, new))

    def test_erasing_the_sentence_with_the_name_ends_an_alias_that_leans_on_it(self, root):
        store = self.told(root, "My sister is Katherine Doyle. Everyone calls her Kit.")
        assert others(store, "Kit") == ["Katherine Doyle"]
        store.erase(next(x.id for x in store.memories() if "Doyle" in x.text))
        assert (alias_keys(store), store.verify()) == ({}, [])
