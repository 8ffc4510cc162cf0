"""Where a text gives an alias, and where it uses one. The cases are model-labelled."""

import pytest

from stilltrue.application.names.giving import aliases_given
from stilltrue.application.names.using import in_the_names_of, may_use
from stilltrue.application.ports.reader import Alias


@pytest.mark.parametrize(
    ("text", "name", "other"),
    [
        ("My coach is Henrietta Voss, but everyone calls her Hetty.", "Henrietta Voss", "Hetty"),
        ("My brother William lives in Leeds and we call him Billy.", "William", "Billy"),
        ("My manager's name is Oluwaseun but he goes by Sean", "Oluwaseun", "Sean"),
        ("Zoë Brandt is my boss, and her nickname is Zed.", "Zoë Brandt", "Zed"),
        ("I'm Alexandra, but please call me Sasha.", "Alexandra", "Sasha"),
        ("Robert Lind goes by Bob at work.", "Robert Lind", "Bob"),
        ("Élodie, who goes by Lo, joined us.", "Élodie", "Lo"),
        ("Dmitri, whom we call Dima, is away.", "Dmitri", "Dima"),
        ("Tom Reed (aka Tank) runs the gym.", "Tom Reed", "Tank"),
        ("Tom's nickname is Tank.", "Tom", "Tank"),
        ('Margaret "Peggy" Osei owns the flat.', "Margaret Osei", "Peggy"),
        ("Kit is short for Katherine.", "Kit", "Katherine"),
        ("Katherine, or Kit for short, is my niece.", "Katherine", "Kit"),
        ("Project Heron is also known as Bluebird.", "Project Heron", "Bluebird"),
        ("The billing service is known as Ledger internally.", "billing service", "Ledger"),
        ("We have a new billing service, we call it Ledger.", "billing service", "Ledger"),
        ('We call the staging cluster "thunderdome".', "staging cluster", "thunderdome"),
        ("I live in Philadelphia, but we call it Philly.", "Philadelphia", "Philly"),
        ("payments-api was renamed to ledger.", "payments-api", "ledger"),
        ("We renamed `auth` to `gatekeeper` last week.", "auth", "gatekeeper"),
        ("I run the customer data platform (CDP).", "customer data platform", "CDP"),
        ("Our DBA is Frederica (Fred).", "Frederica", "Fred"),
    ],
)
def test_the_usual_ways_of_giving_an_alias_are_read(text, name, other):
    assert aliases_given(text) == [(name, other)]


def test_a_pronoun_may_stand_for_a_name_in_the_context():
    assert aliases_given("He goes by Bob.", "I work with Robert Lind.") == [("Robert Lind", "Bob")]
    assert aliases_given("He is 40.", "Robert Lind goes by Bob.") == []


@pytest.mark.parametrize(
    "text",
    [
        "Tom has a dog and we call him Rex.",
        "Tom's wife is a vet, and everyone calls her Doc.",
        "Tom married Sue, and everyone calls her Suzy.",
        "My daughter loves Elsa, and we call her Snowy.",
        "I bought a boat in Leeds and we call it Dolly.",
        "I'm Tom, and everyone calls her Doc.",
        "My friend from Leeds goes by Bob.",
        "Anna goes by train.",
        "Anna goes by Tesco on her way home.",
        "Anna is known as a hard worker.",
        "Anna is known as Tom's best friend.",
        "I call Peggy Smith on Sundays.",
        "Anna is my sister, and I call her Sundays.",
        "Robert never goes by Bob.",
        "Robert no longer goes by Bob.",
        "Robert used to go by Bob.",
        "It's not true that Robert goes by Bob.",
        "Robert goes by Bob, right?",
        "If Atlas is renamed to Orion, tell me.",
        "Atlas will be renamed to Orion.",
        "Anna (Sales) and Priya (HR) met in Paris (France).",
        "My dog is called Rex.",
    ],
)
def test_words_that_only_look_like_it_give_no_alias(text):
    assert aliases_given(text) == []


BOB = Alias("Bob", "Robert Lind", "id", "My boss Robert Lind goes by Bob.")


@pytest.mark.parametrize(
    ("text", "worded"),
    [
        ("Bob has moved.", "Robert Lind has moved."),
        ("Bob Lind has moved.", "Robert Lind has moved."),
        ("My boss Bob has moved.", "My boss Robert Lind has moved."),
        ("Yesterday Bob's lease ended.", "Yesterday Robert Lind's lease ended."),
    ],
)
def test_a_text_is_put_in_the_memorys_names(text, worded):
    assert in_the_names_of("Robert Lind lives in Hove.", text, [BOB]) == worded


@pytest.mark.parametrize(
    ("memory", "text"),
    [
        ("Robert Lind lives in Hove.", "Bob Hill has moved."),
        ("Robert Lind lives in Hove.", "Billy Bob has moved."),
        ("Robert Lind lives in Hove.", "My cousin Bob has moved."),
        ("Robert Lind lives in Hove.", "Bobby has moved."),
        ("Robert Lind lives in Hove.", "The cat is called Bob."),
        ("Robert Lind lives in Hove.", "Robert Lind is no longer Bob."),
        ("Robert Hill lives in Hove.", "Bob has moved."),
        ("Robert lives in Hove.", "Bob has moved."),
        (BOB.said, "Bob has moved."),
    ],
)
def test_someone_else_or_talk_of_the_names_is_left_as_it_is(memory, text):
    assert in_the_names_of(memory, text, [BOB]) == text


def test_a_question_may_use_a_name_without_its_capital():
    bill = Alias("Bill", "William", "id", "William goes by Bill.")
    assert may_use("where does bill live", bill)
    assert not may_use("Did I pay the bill?", bill)
