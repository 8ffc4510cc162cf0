"""A sentence is cut into what it says, and each part keeps what it needs in order to stand."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stilltrue.adapters.readers.english.clauses import Clause, clauses

# Each clause as it reads, with its lead in <>. One that doesn't stand starts with "!".
SPLIT = """
Priya lives in Leeds and drives a Fiesta. = Priya lives in Leeds | <Priya> drives a Fiesta.
I live in Leeds and I'm allergic to peanuts. = I live in Leeds | I'm allergic to peanuts.
I moved to Bristol, can you suggest a dentist? = I moved to Bristol | can you suggest a dentist?
No, I’m 34 and live in Leeds. = No, I’m 34 | <I> live in Leeds.
i have two cats and im vegan = i have two cats | im vegan
The user is a nurse and has two sons. = The user is a nurse | <The user> has two sons.
Acme is on the Team plan; it has 300 seats. = Acme is on the Team plan | !it has 300 seats.
The API runs on port 8080 and uses Postgres. = The API runs on port 8080 | <The API> uses Postgres.
Deploys run at 14:00 and take ten minutes. = Deploys run at 14:00 | <Deploys> take ten minutes.
Lives in Leeds and drives a Fiesta. = Lives in Leeds | drives a Fiesta.
Tom chairs the board and mentors the interns. = Tom chairs the board | <Tom> mentors the interns.
Tom and Ann live in York and have a dog. = Tom and Ann live in York | <Tom and Ann> have a dog.
I live in Ely, work at Acme and own a van. = I live in Ely | <I> work at Acme | <I> own a van.
I'm allergic to nuts and live in Ely. = I'm allergic to nuts | <I> live in Ely.
Acme has 300 seats and pays in June. = Acme has 300 seats | <Acme> pays in June.
I quit Acme and joined Globex. = I quit Acme | <I> joined Globex.
Ann lives in Ely and her son is 5. = Ann lives in Ely | <Ann> her son is 5.
My son is 10 and my daughter is 8. = My son is 10 | my daughter is 8.
I like tea but at work I drink coffee. = I like tea | at work I drink coffee.
I'm vegetarian and allergic to peanuts. = I'm vegetarian | <I'm> allergic to peanuts.
I am living in York and working at Acme. = I am living in York | <I am> working at Acme.
I've sold the car and bought a bike. = I've sold the car | <I've> bought a bike.
Ann can drive a bus and speak Welsh. = Ann can drive a bus | <Ann can> speak Welsh.
Ann doesn't eat meat or drink wine. = Ann doesn't eat meat | <Ann doesn't> drink wine.
Ann owns a car but doesn't drive it. = Ann owns a car | !<Ann> doesn't drive it.
Ann lives in Ely and doesn't own a car. = Ann lives in Ely | <Ann> doesn't own a car.
Ann doesn't smoke and runs every day. = Ann doesn't smoke | <Ann> runs every day.
My sister lives in Ely and she drives a van. = My sister lives in Ely | <My sister> drives a van.
I love my job and it pays well. = I love my job | <my job> pays well.
Ann works with Meg and she drives a van. = Ann works with Meg | !she drives a van.
Prod: the cache is off and the log is on. = Prod: the cache is off | <Prod:> the log is on.
In 2019 Ann lived in Ely and drove a van. = In 2019 Ann lived in Ely | <In 2019 Ann> drove a van.
Always answer in English and never use emoji. = Always answer in English | never use emoji.
I think Tom is in Ely and Sam is in York. = I think Tom is in Ely | !Sam is in York.
Sam said the build is red and the deploy failed. = Sam said the build is red | !the deploy failed.
I think Ann lives in Ely and owns a van. = I think Ann lives in Ely | !<I think Ann> owns a van.
Maybe the disk is full and the job is stuck. = Maybe the disk is full | !the job is stuck.
Tom is in Ely and Sam is in York, I think. = !Tom is in Ely | Sam is in York, I think.
Ann lived in Ely and drove a van until 2019. = !Ann lived in Ely | <Ann> drove a van until 2019.
I no longer live in Ely and work at Acme. = I no longer live in Ely | !<I> work at Acme.
On Mondays I work at home and Tom takes the car. = On Mondays I work at home | !Tom takes the car.
"""
WHOLE = """
I like salt and pepper.
I work in Research and Development.
The desk is staffed between 9 and 5.
I like jazz and live music.
I own a laptop and work boots.
Ann likes books and plays.
Ann likes books and walks in the hills.
I cover billing and support for Acme.
My brother and I live in Leeds.
I think Tom and I are late.
It was designed and built in Leeds.
I don't drink and drive.
I want to move to Bristol and buy a house.
If it rains and the pitch is wet, we cancel.
We ship on Friday unless the build is red and Tom is away.
I left because it rained and I was cold.
I cycle to work, although it takes an hour.
It isn't true that Tom left and Sam resigned.
Run `make build and make test` first.
The sign says "we are closed and we are sorry".
The sign says, "we are closed and we are sorry.
No, I live in Leeds.
By the way, I'm vegetarian.
Thank you, I live in Leeds.
I live in Leeds, thanks.
I live in Leeds, I think.
My sister, Anna, lives in Leeds.
Do you and your dad get along?
Either Tom has the key or Sam has it.
"""


def shown(text, span=None):
    return " | ".join(
        "!" * (not clause.stands)
        + (f"<{text[slice(*clause.lead)]}> " if clause.lead else "")
        + text[slice(*clause.span)]
        for clause in clauses(text, span or (0, len(text)))
    )


@pytest.mark.parametrize("row", SPLIT.strip().splitlines())
def test_each_thing_said_is_a_clause(row):
    sentence, expected = row.split(" = ")
    assert shown(sentence) == expected


@pytest.mark.parametrize("sentence", WHOLE.strip().splitlines())
def test_one_thing_said_stays_whole(sentence):
    assert clauses(sentence, (0, len(sentence))) == [Clause((0, len(sentence)))]


def test_only_the_span_is_read():
    text = "If so, say. Ann lives in Ely and owns a van. Maybe, I think."
    assert shown(text, (12, 44)) == "Ann lives in Ely | <Ann> owns a van."


@given(st.lists(st.sampled_from(sorted({*(SPLIT + WHOLE).split(), "and", ","})), max_size=25))
def test_clauses_are_in_order_and_drop_only_joining_words(words):
    text = " ".join(words)
    found, end = clauses(text, (0, len(text))), 0
    for clause in found:
        dropped = text[end : clause.span[0]].replace(",", " ").replace(";", " ").lower().split()
        assert {*dropped} <= {"and", "but", "or", "so", "he", "she", "it", "they", "|", "="}
        assert end <= clause.span[0] < clause.span[1] or not text
        assert clause.lead is None or clause.lead[0] < clause.lead[1] <= clause.span[0]
        end = clause.span[1]
    assert end == len(text)
