"""Which turn is which: no new turn is lost, and no erased one comes back."""

import random
from datetime import timedelta
from uuid import uuid4

import pytest
from langchain_core.messages import HumanMessage

from stilltrue import Skipped
from stilltrue.adapters.readers.local import pieces
from stilltrue.application.commands.listen import listen, vouch
from stilltrue.application.inputs import ChatOptions
from stilltrue.application.messages import messages_of
from stilltrue.application.store import context_of
from stilltrue.testing import ScriptedSorter
from tests.adapters.storage.support import SHARED, fresh_database, stored_bytes
from tests.world import Clock, day, live, open_world

RED, BLUE, GREEN = (f"The door is {colour}." for colour in ("red", "blue", "green"))
FLAT = "The roof is flat."
THANKS, PEANUTS = "Thanks, that helps a lot.", "I am allergic to peanuts."
LUPUS, WINTER = "I was diagnosed with lupus.", "It gets worse every winter."

with_and_without_a_key = pytest.mark.parametrize("key", ["a", None])


def user(text, **fields):
    return {"role": "user", "content": text, **fields}


def users(*texts):
    return [user(text) for text in texts]


def skipped(heard):
    return [(each.index, each.reason) for each in heard.skipped]


@pytest.fixture
def clock():
    return Clock(day(0))


@pytest.fixture
def store(clock):
    sorter = ScriptedSorter({THANKS: "nothing", "The sky is grey.": "passing"}, [WINTER])
    with open_world(clock=clock, sorter=sorter) as opened:
        yield opened
        assert opened.verify() == []


def expire(store, clock):
    clock.now += timedelta(days=32)
    store.catch_up()


@with_and_without_a_key
@pytest.mark.parametrize("sent", [[PEANUTS], [PEANUTS, "Why?"]])
def test_an_expired_turn_blocks_no_other_of_its_length(store, clock, key, sent):
    (report,) = store.listen(users(THANKS), key=key).reports
    expire(store, clock)
    assert store.observation(report.observation_id).erased
    store.listen(users(*sent), key=key)
    assert live(store) == [PEANUTS]


@with_and_without_a_key
@pytest.mark.parametrize("heard", [[FLAT, "The sky is grey."], ["The sky is grey.", FLAT]])
def test_an_expired_turn_that_is_sent_again_retires_nothing(store, clock, key, heard):
    store.listen(users(*heard), key=key)
    expire(store, clock)
    store.remember("The sky is blue.")
    store.listen(users(*heard, RED), key=key)
    assert live(store) == [RED, FLAT, "The sky is blue."]


def test_an_export_with_times_adds_nothing_after_its_turns_have_expired(store, clock):
    export = [user(THANKS, at=day(-2)), user(RED, at=day(-1))]
    store.listen(export, key="a")
    expire(store, clock)
    assert store.listen(export, key="a").reports == ()


@with_and_without_a_key
@pytest.mark.parametrize("by_name", [True, False])
def test_the_same_words_from_two_people_are_both_kept(store, key, by_name):
    for name in ("Ana", "Ben"):
        message = user("I'm vegetarian.", name=name if by_name else None)
        store.listen([message], key=key, speaker=None if by_name else name)
    assert sorted(memory.speaker for memory in store.memories()) == ["Ana", "Ben"]


@with_and_without_a_key
@pytest.mark.parametrize("at", [None, day(-1), day(-1).date()])
def test_a_value_that_returns_in_a_call_of_its_own_is_the_newest(store, key, at):
    for text in (RED, BLUE, RED):
        store.listen(users(text), key=key, at=at)
    assert (live(store), store.review()) == ([RED], [])


@with_and_without_a_key
def test_the_latest_turn_alone_is_a_retry_and_the_result_says_so(store, key):
    store.listen(users(RED), key=key)
    heard = store.listen(users(RED), key=key)
    assert (heard.reports, heard.skipped) == ((), (Skipped(index=0, reason="retry"),))


@with_and_without_a_key
def test_the_same_words_at_another_time_are_another_turn(store, key):
    store.listen(users(RED), key=key, at=day(-3))
    store.observe(BLUE, at=day(-2))
    store.listen(users(RED), key=key, at=day(-1))
    assert live(store) == [RED]


@with_and_without_a_key
@pytest.mark.parametrize("named", ["id", "at"])
def test_an_earlier_message_with_its_id_or_time_is_not_heard_again(store, key, named):
    first, second = ({"id": f"m{n}"} if named == "id" else {"at": day(n - 9)} for n in (1, 2))
    for message in (user(RED, **first), user(BLUE, **second), user(RED, **first)):
        heard = store.listen([message], key=key)
    assert (heard.reports, heard.skipped, live(store)) == ((), (), [BLUE])


@with_and_without_a_key
def test_the_same_words_on_other_terms_are_heard(store, key):
    store.listen(users(RED), key=key, trusted=False)
    store.listen(users(RED), key=key, metadata={"team": "a"})
    store.listen(users(RED), key=key, metadata={"team": "b"})
    assert sorted(memory.metadata["team"] for memory in store.memories()) == ["a", "b"]


@with_and_without_a_key
def test_a_history_on_other_terms_revives_nothing(store, key):
    store.listen(users(RED, FLAT), key=key)
    store.observe(BLUE)
    store.listen(users(RED, FLAT, "Why?"), key=key, metadata={"request": 2})
    assert (live(store), store.review()) == ([BLUE, FLAT, FLAT], [])


@with_and_without_a_key
def test_an_earlier_turn_that_has_no_place_revives_nothing(store, key):
    store.listen(users(FLAT, RED, BLUE), key=key)
    assert len(store.listen(users("Hello?", RED, "Why?"), key=key).reports) == 3
    assert (live(store), store.review()) == ([BLUE, FLAT], [])


@pytest.mark.parametrize(("key", "id"), [("a", "m7"), ("a", 7), (None, str(uuid4()))], ids=type)
def test_an_edit_retracts_the_old_wording_and_can_be_edited_back(store, key, id):
    store.remember(RED)
    wordings = [f"{BLUE} {FLAT}", f"{PEANUTS} {FLAT}"]
    for text, expected in zip(wordings * 2, [[BLUE, FLAT], [PEANUTS, RED, FLAT]] * 2, strict=True):
        store.listen([user(text, id=id)], key=key)
        assert live(store) == expected


@with_and_without_a_key
def test_an_edit_within_a_history_keeps_its_place(store, key):
    later = [user(BLUE, id="2"), user("Why?", id="3")]
    store.listen([user(PEANUTS, id="1"), *later], key=key)
    store.listen([user(RED, id="1"), *later, user(FLAT, id="4")], key=key)
    assert (live(store), store.review()) == ([BLUE, FLAT], [])


@pytest.mark.parametrize(
    "other", [{"key": "b"}, {"speaker": "Ben"}, {"trusted": False}, {"authority": -1}], ids=str
)
def test_an_id_edits_only_within_its_conversation_speaker_and_trust(store, other):
    store.listen([user(FLAT, id="m1")], key="a")
    store.listen([user(RED, id="m1")], **{"key": "a", **other})
    assert FLAT in live(store)


def test_with_no_key_two_chats_that_count_their_ids_do_not_edit_each_other(store):
    for text in (FLAT, RED):
        store.listen([user("Hello?", id="1"), user("Ready?", id="2"), user(text, id="3")])
        store.listen([user(text.replace("The", "My"), id="1")])
    assert live(store) == ["My door is red.", "My roof is flat.", RED, FLAT]


@with_and_without_a_key
@pytest.mark.parametrize("build", [HumanMessage, lambda text: user(text, id=str(uuid4()))])
def test_a_history_that_gets_new_ids_on_each_call_is_still_that_history(store, key, build):
    store.listen([*map(build, [RED, FLAT])], key=key)
    store.observe(BLUE)
    assert len(store.listen([*map(build, [RED, FLAT, "Why?"])], key=key).reports) == 1
    assert live(store) == [BLUE, FLAT]


def test_every_fact_of_a_long_turn_is_kept(store):
    facts = [f"Shelf {number} holds jars." for number in range(300)]
    store.listen(users(" ".join(facts)), defer=True)
    store.recall("jars", settle=1)
    assert live(store) == sorted(facts)


@pytest.mark.parametrize("joint", [", ", " ", ""])
def test_every_word_of_a_long_sentence_is_kept(store, joint):
    sentence = "I stock " + joint.join(f"part{number}" for number in range(800))
    heard = store.listen(users(sentence))
    assert "".join(x.text for x in heard.memories).replace(" ", "") == sentence.replace(" ", "")


def test_what_lies_past_the_limit_is_reported_and_never_expires(store, clock, monkeypatch):
    monkeypatch.setattr(pieces, "MOST_SPANS", 2)
    (report,) = store.listen(users(f"Why? {RED} {FLAT} How?")).reports
    expire(store, clock)
    assert report.unread == store.report(report.observation_id).unread == (f"{RED} {FLAT}",)


def test_an_item_of_an_unknown_kind_is_reported(store):
    heard = store.listen([{"type": "program", "text": BLUE}, user(RED)])
    assert (live(store), skipped(heard)) == ([RED], [(0, "unknown_kind")])


@pytest.mark.parametrize("chat_first", [True, False])
def test_erasing_a_chat_leaves_a_memory_that_was_also_said_elsewhere(store, chat_first):
    steps = [
        lambda: store.remember(RED, source="wiki"),
        lambda: store.listen(users(f"{RED} {FLAT}"), key="a", source="ana@example.com"),
    ]
    for step in reversed(steps) if chat_first else steps:
        step()
    store.erase_conversation("a")
    (memory,) = store.memories()
    assert (memory.text, memory.source) == (RED, "wiki")
    assert store.mentions("ana") == store.mentions("roof") == []


def test_a_memory_of_two_chats_goes_with_the_second(store):
    for key in "ab":
        store.listen(users(RED), key=key)
    assert store.erase_conversation("a").still_in and live(store) == [RED]
    assert store.erase_conversation("b").still_in == () and store.mentions("red") == []


@with_and_without_a_key
@pytest.mark.parametrize("reply", ["", "I'm sorry.", "How long have you had lupus?"])
@pytest.mark.parametrize("what", ["turn", "memory"])
@pytest.mark.parametrize("backend", SHARED)
def test_an_erased_turn_returns_neither_as_a_memory_nor_as_context(
    tmp_path, key, reply, what, backend
):
    history = [user(LUPUS), {"role": "assistant", "content": reply}, user(WINTER)]
    sorter = ScriptedSorter(None, [WINTER])
    with fresh_database(backend, tmp_path) as db, open_world(db, sorter=sorter) as store:
        first = store.listen(history[:1], key=key)
        store.erase(first.reports[0].observation_id if what == "turn" else first.memories[0].id)
        assert skipped(store.listen(history[:1], key=key)) == [(0, "erased")]
        assert skipped(store.listen(history, key=key)) == [(0, "erased")]
        assert (live(store), b"lupus" in stored_bytes(db)) == ([WINTER], False)


def test_an_erased_turn_is_known_by_its_place_even_if_it_was_reworded(store):
    store.erase(store.listen(users(RED, LUPUS, FLAT), key="a").reports[1].observation_id)
    heard = store.listen(users(RED, "I have lupus.", FLAT, BLUE), key="a")
    assert (skipped(heard), live(store)) == ([(1, "erased")], [BLUE, FLAT])


def test_a_turn_that_was_erased_after_it_had_expired_stays_out(store, clock):
    store.listen(users("Is it lupus?"), key="a")
    expire(store, clock)
    store.erase_conversation("a")
    store.listen(users("Is it lupus?", RED), key="a")
    assert (live(store), store.mentions("lupus")) == ([RED], [])


def test_erased_words_leave_the_excerpt_of_the_sentence_beside_them(store):
    heard = store.listen(users(f"{LUPUS} But I may be wrong about that."))
    assert "wrong" in heard.memories[0].excerpt
    store.erase(heard.memories[1].id)
    assert store.mentions("wrong") == []


@pytest.mark.parametrize("turn", ["Lupus.", "Hello there. Got lupus."])
def test_a_short_sentence_is_erased_as_context_too(store, turn):
    store.erase(store.listen(users(turn, WINTER)).reports[0].observation_id)
    assert (live(store), store.mentions("lupus")) == ([WINTER], [])


def test_erasing_a_chat_brings_back_nothing_that_its_shared_memory_replaced(store):
    store.remember(RED)
    store.listen(users(BLUE), key="a")
    store.remember(BLUE, source="wiki")
    store.erase_conversation("a")
    assert live(store) == [BLUE]
    store.retract_source("wiki")
    assert BLUE not in live(store)


def test_erasing_an_edited_turn_erases_its_earlier_wordings(store):
    store.listen([user("Is it lupus or teh flu?", id="m1")], key="a")
    (report,) = store.listen([user("Is it lupus or the flu?", id="m1")], key="a").reports
    store.erase(report.observation_id)
    assert store.mentions("lupus") == []


def test_an_edit_reports_what_it_retracted_and_revives_nothing(store):
    store.listen([user(f"{RED} {PEANUTS}", id="m1")], key="a")
    store.observe(BLUE)
    heard = store.listen([user(f"{RED} {FLAT}", id="m1")], key="a")
    assert ([x.text for x in heard.retracted], live(store)) == ([PEANUTS], [BLUE, FLAT])


@with_and_without_a_key
@pytest.mark.parametrize("field", ["id", "at"])
def test_an_erased_turn_stays_out_of_a_history_that_is_named_anew(store, key, field):
    def named(text, number):
        return user(text, **{field: str(uuid4()) if field == "id" else day(number - 9)})

    store.erase(store.listen([named(LUPUS, 1)], key=key).reports[0].observation_id)
    store.listen([named(LUPUS, 2), named(WINTER, 3)], key=key)
    assert (live(store), store.mentions("lupus")) == ([WINTER], [])


def test_a_history_revives_nothing_once_its_speaker_is_named(store):
    store.listen(users(RED), key="a")
    store.observe(BLUE)
    store.listen(users(RED, FLAT), key="a", speaker="Ana")
    assert live(store) == [BLUE, FLAT]


@with_and_without_a_key
def test_a_stretch_that_was_heard_earlier_is_reported_as_a_retry(store, key):
    for text in (RED, BLUE, RED):
        heard = store.listen(users("Hello?", text), key=key)
    assert skipped(heard) == [(1, "retry")]


@with_and_without_a_key
def test_a_conversation_that_has_wholly_expired_retires_nothing(store, clock, key):
    store.listen(users("The sky is grey."), key=key)
    expire(store, clock)
    store.remember("The sky is blue.")
    store.listen(users("The sky is grey.", FLAT), key=key)
    assert live(store) == [FLAT, "The sky is blue."]


def test_an_old_request_to_forget_names_nothing_that_was_said_after_it(clock):
    history = users(FLAT, "Forget the door.", PEANUTS)
    with open_world(clock=clock, sorter=ScriptedSorter({"Forget the door.": "forget"})) as store:
        store.listen(history, key="a")
        expire(store, clock)
        store.remember(RED)
        heard = store.listen([*history, user("Why?")], key="a")
        assert (len(heard.reports), RED in [x.text for x in heard.forget]) == (2, False)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        (f"[Telegram Ben id:56] {RED}\n[Telegram Mira id:55] {FLAT}", [FLAT]),
        (f"[Telegram Mira id:55] {RED}\n[Telegram Mira id:55] {FLAT}", [RED, FLAT]),
        ("[Telegram Mira id:55] Zoe (age 7): fond of nuts.", ["Zoe (age 7): fond of nuts."]),
    ],
)
def test_an_envelope_gives_its_senders_words_and_name(store, text, kept):
    assert [(x.text, x.speaker) for x in store.listen(users(text)).memories] == [
        (each, "Mira") for each in kept
    ]


def unvouched(store, text):
    options = ChatOptions(vouched=False)
    heard = listen(context_of(store), messages_of(user(text)), options, defer=True)
    return heard.reports[0].observation_id


@pytest.mark.parametrize("vouched", [True, False])
def test_only_a_turn_that_is_vouched_for_retires_revives_or_instructs(vouched):
    with open_world(sorter=ScriptedSorter({"Be brief.": "instruction"})) as store:
        store.remember(RED)
        store.remember(BLUE)
        turn = unvouched(store, f"{RED} Be brief.")
        if vouched:
            vouch(context_of(store), turn)
        store.catch_up()
        assert sorted((x.text, x.kind, x.status) for x in store.memories()) == (
            [("Be brief.", "instruction", "active"), (RED, "fact", "active")]
            if vouched
            else [("Be brief.", "fact", "active"), (BLUE, "fact", "needs_review")]
        )


def test_with_no_key_a_call_reads_no_more_of_the_store_than_with_one(store, monkeypatch):
    from stilltrue.adapters.storage.sqlite_tables import SQLiteTables

    history, statements = users(*(f"Is box {number} full?" for number in range(300))), []
    execute = SQLiteTables.execute
    monkeypatch.setattr(SQLiteTables, "execute", lambda *x: statements.append(1) or execute(*x))
    cost = {}
    for key in ("a", None):
        own = store.within(str(key))
        own.listen(history, key=key, defer=True)
        statements.clear()
        own.listen([*history, user(RED)], key=key, defer=True)
        cost[key] = len(statements)
    assert cost[None] <= cost["a"] + 10


class Chat:
    """One conversation of a random play. Each fact has a word that no other turn has."""

    def __init__(self, number, chance):
        self.key = f"chat-{number}" if chance.random() < 0.5 else None
        self.ids = chance.choice([None, "counted", "unique"])
        self.speakers = chance.choice([[None], ["Ana", "Ben"]])
        self.number, self.messages, self.calls = number, [], []

    def say(self, chance):
        word = f"w{self.number}x{len(self.messages):02}" + "z" * chance.randrange(3)
        text = chance.choice([f"I keep {word}.", f"I keep {word}.", f"Is it {word}?", "Go on?"])
        ids = {"counted": str(len(self.messages)), "unique": word.ljust(20, "-"), None: None}
        self.messages.append(user(text, name=chance.choice(self.speakers), id=ids[self.ids]))
        return word if word in text else None


@pytest.mark.parametrize("seed", range(150))
def test_random_conversations_lose_no_turn_unreported_and_bring_back_no_erased_word(seed):
    chance, clock = random.Random(seed), Clock(day(0))
    chats, heard_words, erased = [Chat(number, chance) for number in range(3)], {}, set()
    sorter = ScriptedSorter(None, [f"I keep w{n}x{m:02}." for n in range(3) for m in range(40)])
    with open_world(clock=clock, sorter=sorter) as store:
        for _ in range(25):
            chat, step = chance.choice(chats), chance.random()
            if step < 0.1 and heard_words:
                word = chance.choice(sorted(heard_words))
                if found := [x.id for x in store.mentions(word) if word in x.text.split(".")[0]]:
                    store.erase(*found)
                    erased.add(word)
            elif step < 0.15 and chat.key and chat.calls:
                store.erase_conversation(chat.key)
                erased |= {word for word, home in heard_words.items() if home is chat}
            elif step < 0.22:
                expire(store, clock)
            elif step < 0.35 and chat.calls and (chat.key or len(chat.calls[-1]) > 1):
                store.listen(chat.calls[-1], key=chat.key)
            else:
                count = chance.choice([1, 1, 1, 2])
                words = [chat.say(chance) for _ in range(count)]
                size = count + chance.choice([0, 1, 2, 100])
                chat.calls.append(sent := chat.messages[-size:])
                reported = {each.index for each in store.listen(sent, key=chat.key).skipped}
                for index, word in enumerate(words, len(sent) - count):
                    if word and index not in reported:
                        assert store.mentions(word), f"{word} was lost"
                        heard_words[word] = chat
                        if "keep" in sent[index]["content"]:
                            assert sent[index]["content"] in live(store)
            assert [word for word in erased if store.mentions(word)] == []
        assert store.verify() == []


def test_a_fact_that_is_said_again_as_an_instruction_becomes_one():
    with open_world(sorter=ScriptedSorter({"Be brief.": "instruction"})) as store:
        unvouched(store, "Be brief.")
        store.catch_up()
        store.listen(users("Be brief."), key="a")
        assert [x.text for x in store.memories(where={"kind": "instruction"})] == ["Be brief."]
        assert (len(store.memories()), store.verify()) == (1, [])
