import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stilltrue.adapters.readers.english.certainty import (
    announces_correction,
    asserted_stance,
    first_person,
    read_stance,
)
from stilltrue.adapters.readers.english.certainty.clauses import sentences_of
from stilltrue.adapters.readers.english.certainty.lexicon import (
    disagreement,
    hearsay,
    hedge,
    lookalikes,
    refutation,
)
from stilltrue.adapters.readers.english.certainty.words import Phrases
from stilltrue.domain.values import Stance

quick = settings(derandomize=True, deadline=None, max_examples=150)
stances = st.sampled_from(Stance)


def _examples():
    text = Path(__file__).with_name("stances.txt").read_text(encoding="utf-8")
    sections = (section.splitlines() for section in text.split("\n\n"))
    return {Stance(heading.strip("[]")): lines for heading, *lines in sections}


EXAMPLES = _examples()
REFUTATIONS = [
    "that is false",
    "the theory was debunked",
    "the claim that the cache leaks has been refuted",
    "DNS was ruled out",
    "the hypothesis turned out to be wrong",
    "the report of a breach is untrue",
    "it's a myth",
]
DOUBTS = [
    "Sam says {}.",
    "Sam claims that {}.",
    "The vendor reports that {}.",
    "People are saying {}.",
    "Sam's saying {}.",
    "The user thinks {}.",
    "The article claims {}.",
    "The rumour is that {}.",
    "The suspicion is {}.",
    "Reports suggest {}.",
    "Rumour: {}.",
    "I heard a rumour that {}.",
    "The vendor's claim is that {}.",
    "I heard {}.",
    "According to the vendor, {}.",
    "Rumour has it {}.",
    "There's a rumour that {}.",
    "Maybe {}.",
    "I think {}.",
    "It seems that {}.",
    "I may be wrong, but {}.",
    "Not sure, but {}.",
    "Apparently {}.",
    "{}, I think.",
    "{}, Sam says.",
    "{}, Sam texted.",
    "{}, or so I hear.",
    "{}?",
    "{}. Not sure though.",
    "If the logs are right, {}.",
]


@pytest.mark.parametrize("stance", Stance)
def test_each_example_reads_as_its_rung(stance):
    assert len(EXAMPLES[stance]) > 30
    assert {text: read_stance(text) for text in EXAMPLES[stance]} == dict.fromkeys(
        EXAMPLES[stance], stance
    )


def entries(phrase):
    """The alternatives of a pattern that no bracket encloses."""
    depth = start = 0
    for mark in re.finditer(r"\\.|\[.*?\]|[()|]", phrase + "|"):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if mark[0] == "|" and not depth:
            yield phrase[start : mark.start()]
            start = mark.end()


@pytest.mark.parametrize("register", [disagreement, hearsay, hedge, lookalikes, refutation])
def test_an_example_exercises_each_entry_of_the_lexicon(register):
    sentences = (each for texts in EXAMPLES.values() for t in texts for each in sentences_of(t))
    lines = [" ".join(word.text for word in sentence.words) for sentence in sentences]
    listed = [each for each in vars(register).values() if isinstance(each, Phrases)]
    found = [Phrases(entry) for each in listed for p in each.phrases for entry in entries(p)]
    assert found
    assert [each.phrases for each in found if not any(map(each.within, lines))] == []


@pytest.mark.parametrize("denial", REFUTATIONS)
def test_a_doubted_refutation_can_close_nothing(denial):
    assert read_stance(denial) is Stance.REFUTED
    doubted = [doubt.format(denial) for doubt in DOUBTS]
    assert [text for text in doubted if read_stance(text).decisive] == []


def test_wrapping_and_curly_apostrophes_change_no_reading():
    for stance, texts in EXAMPLES.items():
        for text in texts[::5]:
            assert read_stance(text.replace("'", "’").replace(" ", "\r\n  ")) is stance, text


@pytest.mark.parametrize(
    ("text", "stored_as"),
    [
        ("That's wrong, it is 18:00.", Stance.SETTLED),
        ("No, that’s not right. The port is 8080.", Stance.SETTLED),
        ("Correction: that's wrong, the port is 8080.", Stance.SETTLED),
        ("I was wrong about the port, it's 8080.", Stance.SETTLED),
        ("scratch that, we meet on friday", Stance.SETTLED),
        ("Actually, it might be 18:00.", Stance.HEDGED),
        ("That's wrong, Sam says it is 18:00.", Stance.REPORTED),
        ("That's wrong.", Stance.REFUTED),
        ("That's wrong, I think.", Stance.DISPUTED),
        ("I was wrong when I said the port is 80.", Stance.REFUTED),
    ],
)
def test_a_correction_is_stored_with_the_stance_of_what_it_asserts(text, stored_as):
    assert announces_correction(text)
    assert asserted_stance(text) is stored_as


@pytest.mark.parametrize(
    "text",
    ["Error correction is on.", "Correction fluid is banned.", "No pets are allowed.", "", "..."],
)
def test_a_plain_statement_is_no_correction(text):
    assert not announces_correction(text)


@pytest.mark.parametrize("text", ["I live in Porto.", "i’ve moved", "My desk is new.", "Ask me."])
def test_i_my_and_me_are_the_first_person(text):
    assert first_person(text)


@pytest.mark.parametrize(
    "text",
    ["We deploy daily.", "Disk I/O is slow.", "Phase I ended.", "The mine shut, i.e. closed."],
)
def test_we_and_lookalikes_are_not_the_first_person(text):
    assert not first_person(text)


@quick
@given(stances, stances, stances)
def test_at_least_is_commutative_associative_and_idempotent(a, b, c):
    assert a.at_least(b) is b.at_least(a)
    assert a.at_least(b).at_least(c) is a.at_least(b.at_least(c))
    assert a.at_least(a) is a


@quick
@given(st.sampled_from(EXAMPLES[Stance.SETTLED]), st.sampled_from(EXAMPLES[Stance.REPORTED]))
def test_a_plain_sentence_never_makes_hearsay_decisive(plain, hearsay):
    assert not read_stance(f"{plain}\n\n{hearsay}").decisive


FRAGMENTS = "that is false|may|not|,|?|.|;|:|but|though|if|Sam says|refuted|the claim that|İ|\n\n|`"


@quick
@given(st.lists(st.sampled_from(FRAGMENTS.split("|")) | st.text(max_size=4)).map(" ".join))
def test_only_a_correction_is_stored_with_another_stance_than_it_reads(text):
    assert asserted_stance(text) is read_stance(text) or announces_correction(text)
