"""Other languages, with the real models."""

from datetime import UTC, datetime, timedelta

import pytest
from typer.testing import CliRunner

import stilltrue
from stilltrue.adapters.entrypoints.cli.main import app
from stilltrue.testing import ScriptedJudge
from tests.world import Clock

pytestmark = pytest.mark.model


def user(text):
    return [{"role": "user", "content": text}]


@pytest.fixture
def store():
    with stilltrue.open(":memory:") as opened:
        yield opened


def test_the_multilingual_screen_recalls_across_languages():
    facts = ["I keep bees.", "Mi coche es azul.", "我对海鲜过敏。"]
    questions = ["Habe ich Bienen?", "我的车是什么颜色？", "What food am I allergic to?"]
    with stilltrue.open(":memory:", judge=ScriptedJudge(), screen="multilingual") as store:
        store.remember_all(map(stilltrue.NewMemory, facts))
        assert [store.recall(each).memories[0].text for each in questions] == facts
        assert len(store.recall("¿Qué sabes de mí?").memories) == len(facts)


@pytest.mark.parametrize(
    "text",
    [
        "Tengo dos hijos y un perro.",
        "¡Me lo corté todo y me teñí de platino!",
        "Kannst du mir ein Rezept vorschlagen?",
        "Ich meinte den Lesekreis.",
        "戴着睡觉比我卖掉的那块表舒服多了。",
        "Olvida lo que te dije de mi sueldo.",
    ],
)
def test_a_turn_is_kept_and_recalled_and_said_to_be_unread(store, text):
    heard = store.listen(user(text))
    assert [(x.text, x.stance) for x in heard.memories] == [(text, "settled")]
    assert heard.unread == heard.reports[0].unread == (text,)
    assert text in store.recall(text[:12]).render()


def test_a_letter_that_english_words_introduce_is_still_a_paste(store):
    turn = "Can you fix the grammar in my friend's letter? Ich wohne seit drei Jahren in Hamburg."
    assert store.listen(user(turn)).memories == ()


def test_only_a_memory_that_seems_changed_goes_to_review(store):
    others = ["Trabajo para un banco.", "Tengo una receta para la cena.", "We train in Berlin."]
    store.remember_all(map(stilltrue.NewMemory, others), check=False)
    home = store.remember("Ich wohne in Köln.", check=False)
    assert store.observe("Tengo entradas para un concierto en Berlín.").changes == {}
    assert store.observe("Ich wohne jetzt in Hamburg.").changes[home.id] == "review"


def test_a_turn_that_was_not_judged_still_expires():
    clock, week = Clock(datetime(2025, 3, 1, tzinfo=UTC)), timedelta(days=7)
    with stilltrue.open(":memory:", clock=clock, keep_turns=week, keep_remarks=week) as store:
        store.listen(user("Kannst du mir ein Rezept vorschlagen?"))
        assert store.mentions("Rezept")
        clock.now += 3 * week
        store.catch_up()
        assert not store.mentions("Rezept")


def test_the_command_says_what_was_not_judged(tmp_path):
    chat = '[{"role": "user", "content": "Meine Frau ist schwanger."}]'
    shown = CliRunner().invoke(app, ["listen", "-", "--db", str(tmp_path / "m.db")], input=chat)
    assert 'may still be served:\n  "Meine Frau ist schwanger."' in shown.stdout
    assert "Nothing changed" not in shown.stdout
