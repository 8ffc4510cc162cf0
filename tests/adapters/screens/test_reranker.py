"""The reranker with its real weights, and recall and search with it."""

import pytest

import stilltrue
from stilltrue import NewMemory
from stilltrue.adapters.screens import reranker
from stilltrue.testing import ScriptedJudge

pytestmark = pytest.mark.model


def test_it_gives_the_scores_that_its_makers_publish():
    passages = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square "
        "kilometers.",
        "Berlin is well known for its museums.",
    ]
    scores = reranker.rerank("How many people live in Berlin?", passages)
    assert scores == pytest.approx([8.6, -4.3], abs=0.5)


def test_without_its_files_a_recall_still_answers_and_the_log_says_why(
    tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv(reranker.MODEL.variable, str(tmp_path))
    with stilltrue.open(":memory:", judge=ScriptedJudge()) as store:
        store.remember("My cat is called Fig.")
        assert "Fig" in store.recall("What is my cat's name?").render()
    assert reranker.MODEL.variable in caplog.text


def test_a_search_puts_the_rows_with_the_word_first():
    places = ["Bergen", "Norway", "Stockholm", "Trondheim", "Copenhagen", "Helsinki"]
    long = "After a long and rather tiring week of meetings, the whole team flew on to Oslo."
    with stilltrue.open(":memory:", judge=ScriptedJudge()) as store:
        texts = [*(f"I live in {place}." for place in places), long]
        store.remember_all(map(NewMemory, texts), check=False)
        assert store.search("Oslo")[0].text == long
