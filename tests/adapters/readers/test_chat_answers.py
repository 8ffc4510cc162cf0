"""An agent asks about a doubt or an order, and `ChatReader` reads the reply."""

import io
import json

import pytest

import stilltrue
from stilltrue.chat import ChatReader
from stilltrue.testing import WordScreen
from tests.adapters.readers.chat_model import Script, field, memories
from tests.adapters.storage.support import SHARED, fresh_database
from tests.world import live

LEEDS, HINT = "I live in Leeds.", "The Avon is lovely."
OURS = 'You said "I live in Leeds". Is that still so?'
RELATIONS = {"yes": "confirmed", "no": "contradicted", "no, bristol": "superseded"}


class Answers:
    """Takes any text for one fact, which needs the question before it."""

    def __init__(self, hint="likely"):
        self.relations, self.sent = {**RELATIONS, HINT.lower().rstrip("."): hint}, []

    def __call__(self, messages):
        self.sent.append(messages[-1]["content"])
        if field(messages, "MEMORY"):
            return '{"answer": "false"}'
        text, number = field(messages, "TEXT"), memories(messages).get(LEEDS)
        relation = self.relations.get(text.lower().rstrip("."))
        statement = {"quote": text, "kind": "fact", "needs": field(messages, "ASSISTANT'S REPLY")}
        findings = [{"memory": number, "relation": relation, "quote": text}]
        return json.dumps(
            {"statements": [statement], "findings": findings * bool(relation and number)}
        )


def doubted(model, db=":memory:", **options):
    store = stilltrue.open(db, reader=ChatReader(model), screen=WordScreen())
    id = store.listen([("user", LEEDS)], **options).memories[0].id
    store.observe(HINT, **options)
    assert store.get(id).status == "needs_review"
    return store, id


def reply(store, question, words, **options):
    return store.listen([("assistant", question), ("user", words)], **options)


@pytest.mark.parametrize("removal", ["retract", "erase"])
@pytest.mark.parametrize("question", [OURS, "Is home Leeds these days?"])
@pytest.mark.parametrize(
    ("words", "status", "left"),
    [
        ("yes", "active", [LEEDS]),
        ("no", "refuted", []),
        ("no, Bristol", "superseded", ["no, Bristol"]),
    ],
)
def test_an_answer_ends_the_doubt(question, words, status, left, removal):
    store, id = doubted(Answers())
    heard = reply(store, question, words)
    assert (heard.error, store.pending(), store.get(id).status) == (None, 0, status)
    assert live(store) == left
    getattr(store, removal)(heard.reports[0].observation_id)
    assert "Bristol" not in store.recall("Where do I live? Bristol?").render()
    assert removal == "erase" or store.get(id).status == "needs_review"
    assert not store.verify()


@pytest.mark.parametrize("words", RELATIONS)
def test_another_speakers_answer_leaves_the_doubt(words):
    store, id = doubted(Answers(), speaker="Al")
    (question,) = store.recall("Leeds").questions
    assert reply(store, question, words, speaker="Bo").error is None
    assert store.get(id).status == "needs_review"


def test_the_question_about_a_forgotten_memory_is_not_sent_with_its_answer():
    model = Answers()
    store, id = doubted(model)
    reply(store, OURS, "no, Bristol")
    store.forget(id)
    store.observe("It rains in Bristol.")
    assert "no, Bristol" in model.sent[-1] and "Leeds" not in model.sent[-1]


@pytest.mark.parametrize(
    ("words", "left"),
    [("Yes please", []), ("Nope. I keep bees.", ["Nope. I keep bees.", "The shed is full."])],
)
def test_the_reply_to_a_question_about_forgetting_may_be_read_as_one_fact(words, left):
    order = "Forget the shed stuff, if you can."
    finding = {"memory": 1, "relation": "possible", "quote": words}
    model = Script(
        {"statements": [{"quote": order, "kind": "forget"}]},
        '{"answer": "forget"}',
        {"statements": [{"quote": words, "kind": "fact"}], "findings": [finding]},
    )
    store = stilltrue.open(":memory:", reader=ChatReader(model), screen=WordScreen())
    store.remember("The shed is full.", check=False)
    (question,) = store.listen([("user", order)], key="chat").questions
    heard = reply(store, question, words, key="chat")
    assert (heard.error, heard.pending, live(store)) == (None, 0, left)


@pytest.mark.parametrize("backend", SHARED)
def test_questions_and_second_readings_outlast_a_rebuild_and_an_export(backend, tmp_path):
    with fresh_database(backend, tmp_path) as db, fresh_database(backend, tmp_path) as copy:
        store, id = doubted(Answers(), db)
        with store:
            reply(store, OURS, "not sure")
            (reread,) = store.review_with(ChatReader(Answers(hint="superseded")))
            store.rebuild()
            assert (reread.outcome, live(store), store.verify()) == ("retired", [HINT], [])
        stilltrue.export_store(db, export := io.BytesIO())
        stilltrue.import_store(copy, io.BytesIO(export.getvalue()))
        with stilltrue.open(copy, reader=ChatReader(Answers()), screen=WordScreen()) as store:
            assert store.undo(id).status == "needs_review"
            assert not store.recall("Leeds").questions and not store.verify()
