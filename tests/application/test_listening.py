"""`listen`: which turns are new, what of them counts, and how they are erased."""

from datetime import date, timedelta

import pytest

from stilltrue import InvalidInput, NotFound, export_store
from stilltrue.testing import ScriptedJudge, ScriptedSorter
from tests.world import Clock, FlakyJudge, day, live, open_world, read

RED, BLUE, GREEN = (f"The door is {colour}." for colour in ("red", "blue", "green"))
FLAT = "The roof is flat."


def chat(*turns):
    """The user's turns, each after a word from the assistant. A pair brings its own."""
    pairs = (turn if isinstance(turn, tuple) else ("Noted.", turn) for turn in turns)
    return [
        {"role": role, "content": text}
        for pair in pairs
        for role, text in zip(("assistant", "user"), pair, strict=True)
    ]


def texts(memories):
    return [memory.text for memory in memories]


def sorted_as(script=None, dependent=(), **options):
    return open_world(sorter=ScriptedSorter(script, dependent), **options)


def stored_bytes(path):
    return b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*"))


def test_lasting_spans_are_kept_verbatim_and_each_new_turn_has_a_report():
    with sorted_as({"Hello!": "nothing", "I'm hungry.": "passing"}) as store:
        heard = store.listen(chat("Hello!", f"{RED}  What is for lunch? I'm hungry.", FLAT))
        kept = [(memory.text, memory.kind) for memory in heard.memories]
        assert kept == [(RED, "fact"), ("I'm hungry.", "remark"), (FLAT, "fact")]
        assert live(store) == sorted(texts(heard.memories))
        assert (len(heard.reports), heard.pending, heard.error) == (3, 0, None)
        assert {memory.source for memory in heard.memories} == {"chat"}


def test_a_remark_that_is_not_kept_is_evidence_and_becomes_a_memory_only_as_a_successor():
    with sorted_as({BLUE: "passing", FLAT: "passing"}, keep_remarks=timedelta()) as store:
        store.remember(RED)
        heard = store.listen(chat(f"{BLUE} {FLAT}"))
        assert heard.reports[0].verdicts[0].action == "supersede"
        assert texts(heard.memories) == [BLUE] == live(store)


def test_a_successor_that_is_a_lasting_fact_too_is_one_memory(store):
    old = store.remember(RED)
    (new,) = store.listen(chat(BLUE)).memories
    assert (live(store), store.get(old.id).successor_id) == ([BLUE], new.id)


@pytest.mark.parametrize("at", [None, day(3), date(2020, 1, 3)])
def test_turns_and_sentences_with_one_time_count_in_their_order(store, at):
    store.listen(chat(RED, f"{BLUE} {GREEN}"), at=at)
    assert (live(store), store.review()) == ([GREEN], [])


def test_two_calls_with_one_date_count_in_their_order(store):
    store.listen(chat(RED), at=date(2020, 1, 3), key="a")
    store.listen(chat(RED, BLUE), at=date(2020, 1, 3), key="a")
    assert (live(store), store.review()) == ([BLUE], [])


def test_a_message_may_bring_its_own_name_and_time(store):
    said = {"role": "user", "content": RED, "name": "Meg", "timestamp": day(2).timestamp()}
    (memory,) = store.listen([said], speaker="Tom", at=day(5)).memories
    assert (memory.speaker, memory.at) == ("Meg", day(2))


@pytest.mark.parametrize("role", ["assistant", "system", "developer", "tool"])
def test_only_the_user_is_heard(store, role):
    store.remember(RED)
    heard = store.listen([{"role": role, "content": BLUE}])
    assert (heard.reports, live(store)) == ((), [RED])


@pytest.mark.parametrize(
    "turn",
    [
        f'Can you translate this? "{BLUE} It has been for years."',
        f"Is this right?\n```\n{BLUE}\n```",
        f"> {BLUE}\n\nWhat do they mean?",
        f"Any update?\n\nOn 3 Feb 2020, Tom wrote:\n> {BLUE}",
    ],
)
def test_what_is_quoted_or_pasted_is_neither_evidence_nor_memory(store, turn):
    store.remember(RED)
    assert store.listen(chat(turn)).memories == ()
    assert (live(store), store.review()) == ([RED], [])


def test_a_rendered_block_that_comes_back_confirms_and_revives_nothing(store):
    door = store.remember(RED, at=day(0))
    store.remember("The roof may be flat.", at=day(0))
    block = store.recall("door roof").render()
    plain = store.recall("door", limit=1).render()
    store.observe(BLUE, at=day(1))
    for each in (block, plain):
        assert store.listen(chat(f"{each}\n\nWhat colour is it?")).memories == ()
    assert live(store) == [BLUE, "The roof may be flat."]
    assert store.get(door.id).confirmed_at is None


def test_a_list_that_the_user_typed_is_kept_without_its_bullets(store):
    store.remember(RED)
    assert texts(store.listen(chat(f"- {BLUE}\n- {FLAT}")).memories) == [BLUE, FLAT]


def test_a_hedge_keeps_its_stance_and_only_disputes(store):
    store.remember(RED)
    (memory,) = store.listen(chat("The door may be blue.")).memories
    assert live(store) == [RED, "The door may be blue."]
    assert memory.stance != "settled"


def test_an_untrusted_chat_stores_nothing_and_only_sends_to_review(store):
    door = store.remember(RED)
    assert store.listen(chat(BLUE, FLAT), trusted=False).memories == ()
    assert (live(store), store.get(door.id).status) == ([RED], "needs_review")


def test_a_reply_is_judged_found_and_shown_with_its_question():
    def script(pair):
        return "superseded" if "door" in pair.memory and "door" in pair.evidence else "unrelated"

    with sorted_as(dependent=["blue now"], judge=ScriptedJudge(script)) as store:
        store.remember(FLAT)
        store.remember(RED)
        store.listen(chat(("Good. Which colour has the door? Take your time.", "blue now")))
        assert live(store) == [FLAT, "blue now"]
        assert store.recall("colour", limit=1).render(dates=False).splitlines()[:2] == [
            "- blue now",
            '  context: "Which colour has the door?"',
        ]


def test_the_same_reply_to_two_questions_is_two_memories():
    with sorted_as(dependent=["yes"]) as store:
        heard = store.listen(chat(("Do you smoke?", "yes"), ("Do you drive?", "yes")))
        assert [memory.context for memory in heard.memories] == ["Do you smoke?", "Do you drive?"]


def test_a_dependent_sentence_goes_with_the_one_before_it():
    with sorted_as(dependent=["It's 25 now."]) as store:
        heard = store.listen(chat("We grew the team. It's 25 now."))
        assert [memory.context for memory in heard.memories] == [None, "We grew the team."]


def test_a_history_that_is_sent_again_costs_no_model_call_and_stores_nothing():
    sorter, judge = ScriptedSorter(), ScriptedJudge(read)
    with open_world(sorter=sorter, judge=judge) as store:
        store.listen(chat(RED, BLUE), key="a")
        before = len(sorter.asked), len(judge.asked), len(store.log())
        assert store.listen(chat(RED, BLUE), key="a").reports == ()
        assert (len(sorter.asked), len(judge.asked), len(store.log())) == before


@pytest.mark.parametrize(
    ("sent", "new", "door"),
    [
        ([RED, FLAT, BLUE, "Why?"], 1, BLUE),
        ([BLUE, "Why?"], 1, BLUE),
        ([FLAT, BLUE], 0, BLUE),
        ([RED, BLUE, "Why?"], 1, BLUE),
        ([RED, FLAT], 0, BLUE),
        ([RED], 1, RED),
        (["So far we spoke of the house?", BLUE, "Why?"], 2, BLUE),
        ([RED, FLAT, BLUE, RED], 1, RED),
        ([BLUE, RED], 1, RED),
        ([RED, FLAT, GREEN], 1, GREEN),
        ([GREEN, FLAT, BLUE], 1, BLUE),
    ],
    ids=str,
)
def test_a_trimmed_or_edited_history_is_aligned_with_what_was_heard(store, sent, new, door):
    store.listen(chat(RED, FLAT, BLUE), key="a")
    assert len(store.listen(chat(*sent), key="a").reports) == new
    assert live(store) == [door, FLAT]
    assert store.listen(chat(*sent), key="a").reports == ()


def test_turns_that_are_sent_one_by_one_count_again_when_they_are_said_again(store):
    for turn in (FLAT, RED, BLUE, RED):
        assert len(store.listen(chat(turn), key="a").reports) == 1
    assert live(store) == [RED, FLAT]


def test_the_same_words_in_another_conversation_count_again(store):
    store.listen(chat(RED, BLUE), key="a")
    store.listen(chat(RED), key="b")
    assert live(store) == [RED]


def test_with_no_key_a_history_that_is_sent_again_revives_and_retires_nothing(store):
    store.listen(chat(RED))
    store.listen(chat(RED, BLUE))
    store.listen(chat(RED, BLUE))
    store.listen(chat(RED, BLUE, FLAT))
    assert (live(store), store.review()) == ([BLUE, FLAT], [])


def test_a_secret_reaches_no_model_and_no_file(tmp_path):
    sorter, judge, path = ScriptedSorter(), ScriptedJudge(read), tmp_path / "chat.db"
    turns = chat(
        ("Is hunter2-Zq81 the password? Or is the password Xk29-plum-77?", "The door is red."),
        "The door is blue, and its password is Fake-example-4471.",
        "We use postgres://app:s3cr3tPw9@db.example/app for it.",
    )
    with open_world(path, sorter=sorter, judge=judge) as store:
        store.listen(turns, key="a", defer=True)
        unsorted = stored_bytes(path)
        store.catch_up()
        assert store.listen(turns, key="a").reports == ()
    seen = repr([sorter.asked, judge.asked]).encode() + unsorted + stored_bytes(path)
    assert b"door is blue" in seen
    assert not [x for x in (b"Xk29-plum", b"Fake-example", b"s3cr3tPw9") if x in seen]


def test_a_bare_answer_to_a_question_about_a_credential_is_masked_even_once_trimmed(store):
    turns = chat(("What is the wifi password?", "plum-Tree-88"), ("Which order?", "ORD-48231"))
    store.listen(turns, key="a")
    assert store.listen(turns[1:], key="a").reports == ()
    assert live(store) == ["ORD-48231", "[secret]"]


def test_a_request_to_forget_is_no_memory_and_may_only_name_what_it_means():
    with sorted_as({"Forget the door.": "forget"}) as store:
        store.listen(chat(RED, FLAT))
        heard = store.listen(chat("Forget the door."), forget=False)
        assert (heard.memories, texts(heard.forget), live(store)) == ((), [RED], [RED, FLAT])


def test_deferred_turns_call_no_model_and_are_read_by_the_next_recall():
    sorter = ScriptedSorter()
    with open_world(sorter=sorter) as store:
        store.remember(RED)
        heard = store.listen(chat(BLUE), defer=True)
        assert (heard.memories, heard.pending, sorter.asked) == ((), 1, [])
        assert store.recall("door", settle=0).memories[0].unchecked
        assert store.recall("door").render(dates=False).startswith(f"- {BLUE}")


def test_a_failed_model_loses_no_turn_and_is_never_silent():
    def script(text):
        if judge.down and text == FLAT:
            raise MemoryError

    judge = FlakyJudge(read)
    with sorted_as(script, judge=judge) as store:
        store.remember(RED)
        judge.down = True
        heard = store.listen(chat(BLUE, FLAT), key="a")
        assert (heard.pending > 1, bool(heard.error)) == (True, True)
        judge.down = False
        assert store.catch_up().pending == 0
        assert (live(store), store.verify()) == ([BLUE, FLAT], [])


def test_one_bad_message_stores_none(store):
    with pytest.raises(InvalidInput, match="Message 3"):
        store.listen([*chat(RED), {"role": "usr", "content": BLUE}])
    assert store.log() == []


def test_retracting_a_turn_takes_back_all_that_it_did(store):
    store.remember(RED)
    (report,) = store.listen(chat(f"{BLUE} {FLAT}"), key="a").reports
    store.retract(report.observation_id)
    store.listen(chat(f"{BLUE} {FLAT}"), key="a")
    assert live(store) == [RED]


def test_erasing_a_heard_memory_erases_its_words_from_the_turn_for_good(tmp_path):
    path, turns = tmp_path / "chat.db", chat(f"{RED} {FLAT}", "Why?")
    with open_world(path) as store:
        heard = store.listen(turns, key="a")
        assert store.erase(heard.memories[0].id).still_in == ()
        assert store.observation(heard.reports[0].observation_id).text.strip() == FLAT
        assert store.listen(turns, key="a").reports == ()
        assert (live(store), store.verify()) == ([FLAT], [])
    assert b"door is red" not in stored_bytes(path)


def test_erasing_a_memory_erases_it_as_the_context_of_another(tmp_path):
    with sorted_as(dependent=["It's old."], db=tmp_path / "chat.db") as store:
        heard = store.listen(chat(RED, "It's old."), key="a")
        assert heard.memories[1].context == RED
        store.erase(heard.memories[0].id)
    assert b"door is red" not in stored_bytes(tmp_path / "chat.db")


def test_a_conversation_is_erased_by_its_key_and_stays_so_when_sent_again(tmp_path):
    with open_world(tmp_path / "chat.db") as store:
        store.listen(chat(RED, "Why?"), key="ana@example.com")
        store.listen(chat(FLAT), key="b")
        store.erase_conversation("ana@example.com")
        assert texts(store.listen(chat(RED, "Why?", BLUE), key="ana@example.com").memories) == [
            BLUE
        ]
        with pytest.raises(NotFound, match="No conversation"):
            store.erase_conversation("c")
    with (tmp_path / "export").open("wb") as out:
        export_store(tmp_path / "chat.db", out)
    left = stored_bytes(tmp_path / "chat.db") + (tmp_path / "export").read_bytes()
    assert (b"door is red" in left, b"ana@example" in left, b"roof is flat" in left) == (0, 0, 1)


@pytest.mark.parametrize(("keep", "left"), [(timedelta(days=30), 2), (None, 4)])
def test_old_turns_that_changed_nothing_are_erased_by_the_backlog(keep, left):
    clock, passing = (
        Clock(day(0)),
        dict.fromkeys(["The sky is grey.", "The door is gone."], "passing"),
    )
    turns = chat(RED, "Why?", "The sky is grey.", "The door is gone.")
    with sorted_as(passing, clock=clock, keep_turns=keep, keep_remarks=timedelta()) as store:
        ids = [report.observation_id for report in store.listen(turns, key="a").reports]
        for clock.now, whole in ((day(29), 4), (day(32), left)):
            store.catch_up()
            assert sum(not store.observation(id).erased for id in ids) == whole
        assert len(store.listen(turns, key="a").reports) == 4 - left
        assert (store.listen(turns, key="a").reports, store.verify()) == ((), [])
        assert 'ended by: "The door is gone."' in store.recall("door").render()


def test_a_turn_that_still_waits_for_the_judge_is_not_erased():
    clock, judge = Clock(day(0)), FlakyJudge(read)
    with sorted_as({BLUE: "passing"}, clock=clock, judge=judge) as store:
        store.remember(RED)
        judge.down = True
        store.listen(chat(BLUE))
        clock.now, judge.down = day(40), False
        store.catch_up()
        assert live(store) == [BLUE]
