"""The days and periods that a question or a statement names."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stilltrue.adapters.readers.english.periods import days_named

THURSDAY = date(2023, 5, 25)


def named(text: str, today: date = THURSDAY) -> str:
    days = days_named(text, today)
    return ", ".join(f"{first}" if first == last else f"{first} {last}" for first, last in days)


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("What did I eat yesterday?", "2023-05-24"),
        ("What happened on 10 March?", "2023-03-10"),
        ("What happened on June 10th?", "2022-06-10"),
        ("Where will I be on June 10th?", "2023-06-10"),
        ("Who called on October 13, 2021?", "2021-10-13"),
        ("I ran a race last Saturday.", "2023-05-20"),
        ("We met last Monday.", "2023-05-22"),
        ("I'm flying out next Friday.", "2023-05-26"),
        ("What did we do between 3 and 9 May?", "2023-05-03 2023-05-09"),
        ("I was away May 3-9.", "2023-05-03 2023-05-09"),
        ("I was away 3-9 May.", "2023-05-03 2023-05-09"),
        ("Where was I between August 11 and August 15 2021?", "2021-08-11 2021-08-15"),
        ("I was there from December to February.", "2022-12-01 2023-02-28"),
        ("What did she do the week before 9 June 2023?", "2023-06-02 2023-06-08"),
        ("Who came the Friday before 15 July 2022?", "2022-07-08"),
        ("Who came two days after 1 May?", "2023-05-03"),
        ("Where was he in the first week of October?", "2022-10-01 2022-10-07"),
        ("Where was he in the last week of August 2022?", "2022-08-25 2022-08-31"),
        ("And the first weekend of April?", "2023-04-01 2023-04-02"),
        ("What broke in early March?", "2023-03-01 2023-03-10"),
        ("What broke in mid-April?", "2023-04-11 2023-04-20"),
        ("What broke at the end of April?", "2023-04-21 2023-04-30"),
        ("what did i buy in may", "2023-05-01 2023-05-31"),
        ("What did I buy in July, 2021?", "2021-07-01 2021-07-31"),
        ("What did I buy in March last year?", "2022-03-01 2022-03-31"),
        ("What has changed since April?", "2023-04-01 2023-05-25"),
        ("Where did I live in 2019?", "2019-01-01 2019-12-31"),
        ("Where did we go last summer?", "2022-06-01 2022-08-31"),
        ("What are my plans for the summer?", "2023-06-01 2023-08-31"),
        ("What did I read in the fall of 2020?", "2020-09-01 2020-11-30"),
        ("It snowed last winter.", "2022-12-01 2023-02-28"),
        ("We camped last weekend.", "2023-05-20 2023-05-21"),
        ("We camped over the weekend.", "2023-05-20 2023-05-21"),
        ("We camped two weekends ago.", "2023-05-13 2023-05-14"),
        ("What did I say last week?", "2023-05-15 2023-05-21"),
        ("What did I say last month?", "2023-04-01 2023-04-30"),
        ("What did I say last year?", "2022-01-01 2022-12-31"),
        ("What did I say in the past two weeks?", "2023-05-11 2023-05-25"),
        ("I fell two weeks ago.", "2023-05-08 2023-05-14"),
        ("I fell a few days ago.", "2023-05-20 2023-05-23"),
        ("What shipped on 2023-02-01?", "2023-02-01"),
        ("What shipped on 3/4/2023, and on 25/12/2022?", "2023-03-04, 2022-12-25"),
        ("What shipped on 3.4.2023?", "2023-04-03"),
        ("I left on Monday. I'll be back on Monday.", "2023-05-22, 2023-05-29"),
    ],
)
def test_a_named_time_is_reckoned_from_the_day_it_was_said(text: str, days: str) -> None:
    assert named(text) == days


@pytest.mark.parametrize(
    "text",
    [
        "May I ask what you may know?",
        "Those 3 may be wrong.",
        "Summer is my niece, and I had lunch with Summer.",
        "What did I get from Summer?",
        "What did April say about June's dog?",
        "We run Python 3.11.2 and version 2023.1.",
        "We use Spring Boot.",
        "I had a bad fall.",
        "I read it in two days.",
        "It costs 2000.",
        "It comes in 2000 colours.",
        "Add 1/2 a cup.",
        "I swim on Mondays.",
        "It was on 31 February.",
    ],
)
def test_a_word_that_only_looks_like_a_date_names_none(text: str) -> None:
    assert named(text) == ""


PIECES = (
    "between|and|to|the week before|999 years ago|last|next|early|first week of|since|in|on|May|3"
    "|31|29 February|0000|9999|2023|Friday|weekend|summer|13/13/13|the end of|-|will|days after"
)


@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=8), st.dates())
def test_any_words_give_only_periods_that_run_forwards(words: list[str], today: date) -> None:
    assert all(first <= last for first, last in days_named(" ".join(words), today))
