import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stilltrue.adapters.readers.english.sentences import MAX_CHARACTERS, qualify, split_sentences
from stilltrue.domain.errors import InvalidInput


def split(text):
    return [text[start:end] for start, end in split_sentences(text)]


@pytest.mark.parametrize(
    ("between", "sentences"),
    [
        (" ", ["Dr. Lee met Prof. Ito, e.g. on Monday.", "Fig. 2 shows it."]),
        (" ", ["It takes approx. 3.5 s vs. 4.1 s on v1.2.3.", "Smith et al. agree."]),
        (" ", ["It runs at 5 p.m. on weekdays, we think.", "The U.S. office may close."]),
        (" ", ["See config.yaml and Foo.Bar now.", "Go to https://example.com/a?b=1 next."]),
        (" ", ["It's Sam's.", "That's the dogs' bowl (a stray mark.", "Zoë 😀 left."]),
        (" ", ['He said "go."', '"Why?"', "(Nobody knew.)", "We left."]),
        (" ", ["B is faster (see Sec. 3, p. 12), though the gap is small.", "We ship."]),
        (" ", ["B is faster (we were surprised!) but only on small inputs.", "We ship."]),
        (" ", ["it works.", "i think so!", "ok?"]),
        (" ", ["It takes 20 ms.", "The answer was no.", "We left."]),
        ("\n", ["moved to porto", "maybe lunch tomorrow"]),
        ("\n", ["sam: it moved", "dana: maybe"]),
        ("\r\n", ["# Notes", "- one may fail", "- two", "1. First step", "2. Second step"]),
        ("\n", ["- B is faster,\n  though only just", "- C is slow"]),
        ("\n", ["Results", "The cache may be the cause of the outage that we saw."]),
        ("\r\n\r\n", ["No stop here", "Nor here"]),
        (" ", ["Model B is faster\r\nthan A, though the gap\r\nis within noise.", "We ship."]),
        (" ", ["The count may have risen to\n12.", "We ship."]),
    ],
)
def test_bounds_fall_between_sentences_and_nowhere_else(between, sentences):
    assert split(between.join(sentences)) == sentences


@pytest.mark.parametrize("first", ["No more veg for me.", "It was in May.", "That is ok."])
def test_a_whole_word_is_not_taken_for_an_abbreviation(first):
    assert split(f"{first} Bo may leave.") == [first, "Bo may leave."]


@pytest.mark.parametrize("width", range(24, 100, 5))
def test_hard_wrapping_moves_no_bound(width):
    sentences = [
        "On Monday Dr. Lee compared Model B with Model A on version 2.4.1, and B was faster.",
        "The Berlin team saw a gain of 3.5 percent, though Ana Silva thinks it is within noise.",
    ]
    wrapped = textwrap.fill(" ".join(sentences), width)
    assert [" ".join(each.split()) for each in split(wrapped)] == sentences


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from([*'.?"( \n\r', "- ", "1. ", "A", "b. ", "\ud800"]) | st.text()))
def test_spans_are_ordered_trimmed_and_cover_all_that_is_not_blank(pieces):
    text = "".join(pieces)
    sentences = split(text)
    assert all(each and each == each.strip() for each in sentences)
    assert " ".join(sentences).split() == text.split()


@pytest.mark.parametrize("name", ["statement", "quote", "document"])
@pytest.mark.parametrize("bad", ["", " \n", None, "a" * (MAX_CHARACTERS + 1)], ids=range(4))
def test_qualify_names_the_argument_that_it_cannot_use(name, bad):
    arguments = {"statement": "A b.", "quote": "A b", "document": "A b.", name: bad}
    with pytest.raises(InvalidInput, match=name):
        qualify(**arguments)


def test_qualify_refuses_an_unknown_stance():
    with pytest.raises(InvalidInput, match="hedged"):
        qualify("A b.", quote="A b", document="A b.", stance="unsure")


def test_qualify_refuses_to_compare_a_long_statement_in_thousands_of_places():
    document = " ".join(f"Job {number} ran." for number in range(3000))
    with pytest.raises(InvalidInput, match="longer quote"):
        qualify("It ran. " * 500, quote="ran", document=document)
