"""Text in scripts that have no spaces, or many combining marks, with no model."""

import pytest

from stilltrue import NewMemory
from stilltrue.adapters.readers.english.sentences import split_sentences
from tests.adapters.storage.support import SHARED, fresh_database
from tests.world import open_world

FOUND_BY = {
    "我养了一只猫。": ["猫", "我的猫叫什么？"],
    "订单ORD-48231用api-gateway发出了。": ["ORD-48231", "api-gateway", "订单"],
    "私は大阪でガスの仕事をしています。": ["大阪", "ガス", "ｶﾞｽ"],
    "저는 서울에서 집을 샀어요.": ["서울", "집", "서울은 어때"],
    "ฉันแพ้ปูและกุ้ง": ["ปู", "กุ้ง"],
    "ຂ້ອຍຢູ່ວຽງຈັນ": ["ວຽງຈັນ"],
    "ខ្ញុំមានឆ្មាមួយ": ["ឆ្មា"],
    "ကျွန်တော်ခွေးရှိတယ်": ["ခွေး"],
    "मैं दिल्ली में रहता हूँ।": ["दिल्ली"],
    "أَسْكُنُ في القاهرة": ["اسكن"],
}


class Blind:
    """Finds no question close to any memory, so that only words can match."""

    name = "blind"

    def embed(self, texts):
        return [[1.0, 0.0] if text in FOUND_BY else [0.0, 1.0] for text in texts]


@pytest.mark.parametrize("backend", SHARED)
def test_a_word_finds_its_memory_and_no_other(backend, tmp_path):
    with fresh_database(backend, tmp_path) as db, open_world(db, screen=Blind()) as store:
        store.remember_all(map(NewMemory, FOUND_BY), check=False)
        store.catch_up()
        for text, queries in FOUND_BY.items():
            for query in queries:
                assert [x.text for x in store.search(query)] == [text], query
                assert [x.text for x in store.recall(query, by_words=True).memories] == [text]
        assert store.search("दाल") == store.search("我的") == []


@pytest.mark.parametrize(
    "sentences",
    [
        ["我妈说：“你该结婚了。”", "可我不想。", "真的吗？！", "好"],
        ["大阪に住んでいます。", "猫を飼っています。"],
        ["मैं दिल्ली में रहता हूँ। ", "आप कहाँ रहते हैं?"],
        ["Am 3. Mai fliege ich nach Rom. ", "Ich wohne in der 2. Etage."],
        ["I am 25. ", "Maybe that is old."],
    ],
)
def test_sentences_end_as_their_script_ends_them(sentences):
    text = "".join(sentences)
    assert [text[a:b] for a, b in split_sentences(text)] == [x.strip() for x in sentences]


def test_a_turn_is_heard_by_sentence_and_an_answer_is_served_with_its_question():
    with open_world() as store:
        chat = [("assistant", "好的。你住在哪里？"), ("user", "上海。我对海鲜过敏。")]
        heard = store.listen([{"role": role, "content": text} for role, text in chat])
        assert [x.text for x in heard.memories] == ["上海。", "我对海鲜过敏。"]
        block = store.recall("住在哪里", by_words=True).render()
        assert "上海。" in block
        assert "你住在哪里？" in block
