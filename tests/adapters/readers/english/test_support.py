import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stilltrue.adapters.readers.english.admission import Rejection
from stilltrue.adapters.readers.english.sentences import qualify

QUEUE = "The queue holds 500 jobs."


@pytest.mark.parametrize(
    ("sentence", "statement", "words"),
    [
        (QUEUE, "The queue holds 9,000 jobs.", ("9,000",)),
        (QUEUE, "The CEO has resigned.", ("CEO", "resigned")),
        (QUEUE, "The queue holds 500 emails.", ("emails",)),
        (QUEUE, "The queue holds 500 jobs and is encrypted at rest.", ("encrypted", "rest")),
        (QUEUE, "The queue does not hold 500 jobs.", ("not",)),
        ("Logs are kept for 7 days.", "Logs are kept for seven weeks.", ("seven weeks",)),
        ("A seat costs $30.", "A seat costs €30.", ("€30",)),
        ("We need Python 3.10.", "We need Python 3.1.", ("3.1",)),
        ("It opens at 9 am.", "It opens at 21:00.", ("21:00",)),
        ("We have 4 vans and 9 cars.", "We have 9 vans.", ("9",)),
        ("The office is in Leeds.", "The office is located in York.", ("York",)),
        ("we meet on tuesday", "we meet on friday", ("friday",)),
        ("Set `max_rows` to 5.", "Set `max_bytes` to 5.", ("bytes",)),
        ("I live in Leeds.", "The user is pregnant.", ("pregnant",)),
        ("Model B is faster.", "Model A is faster.", ("A",)),
        ("Sales rose in spring.", "Sales fell in spring.", ("fell",)),
        ("We moved from Jira to Linear.", "We moved from Linear to Jira.", ("Jira",)),
        ("Die Halle fasst 500 Leute.", "Die Halle fasst 900 Leute.", ("900",)),
    ],
)
def test_a_statement_is_rejected_with_the_words_that_have_no_support(sentence, statement, words):
    verdict = qualify(statement, quote=sentence, document=sentence)
    assert (verdict.rejection, verdict.dropped) == (Rejection.UNSUPPORTED, words)


@pytest.mark.parametrize(
    ("sentence", "statement"),
    [
        (QUEUE, "Up to five hundred jobs fit in the queue."),
        ("We have 9,000 users.", "There are 9k users."),
        ("It cost £3.4 million.", "The price was 3,400,000 pounds."),
        ("Logs are kept for a fortnight.", "Logs are retained for 14 days."),
        ("The shop shuts at 6 pm.", "The shop closes at 18:00."),
        ("The shop shuts at six.", "The shop closes at 6pm."),
        ("Half of the tests are slow.", "50% of the tests are slow."),
        ("It was signed on 3 April 2024.", "It was signed on 2024-04-03."),
        ("It was signed on 2024-04-03.", "It was signed on Apr 3rd, 2024."),
        ("I moved yesterday.", "The user moved on 7 May 2024."),
        ("I live in Gdańsk.", "Maya Lin resides in Gdansk."),
        ("Ana is our chief financial officer.", "The CFO is Ana."),
        ("I teach third grade.", "I am a school teacher."),
        ("Ana is the CFO.", "Ana is the chief financial officer."),
        ("Billing runs on PostgreSQL.", "Billing uses Postgres."),
        ("Model B is faster than A.", "A is slower than Model B."),
        ("The museum is closed on Mondays.", "The museum is not open on Mondays."),
    ],
)
def test_a_paraphrase_is_admitted(sentence, statement):
    assert qualify(statement, quote=sentence, document=sentence).rejection is None


@pytest.mark.parametrize(
    ("document", "quote", "resolved", "wrong"),
    [
        (
            "Ana Silva joined in May. She runs payroll.",
            "runs payroll",
            "Ana Silva runs payroll.",
            "Bo Chen runs payroll.",
        ),
        (
            "Ana runs search. Bo runs payroll.",
            "runs payroll",
            "Payroll is run by Bo.",
            "Ana runs payroll.",
        ),
        (
            "# Kestrel\n\n" + "Some words. " * 9 + "\n\n## Limits\n\n- Port: 7070",
            "7070",
            "The port of Kestrel is 7070.",
            "The port of Osprey is 7070.",
        ),
        (
            "Kestrel\n=======\n\n" + "Some words. " * 9 + "The port is 7070.",
            "7070",
            "The port of Kestrel is 7070.",
            "The port of Kestrel is 7007.",
        ),
        (
            "| Plan | Seats |\n|---|---|\n| Solo | 1 |\n| Duo | 5 |\n| Team | 50 |",
            "Team",
            "The Team plan has 50 seats.",
            "The Team plan has 5 seats.",
        ),
    ],
)
def test_context_fills_in_a_sentence_and_never_replaces_it(document, quote, resolved, wrong):
    assert qualify(resolved, quote=quote, document=document).rejection is None
    assert qualify(wrong, quote=quote, document=document).rejection is Rejection.UNSUPPORTED


def test_a_repeated_quote_is_judged_where_it_supports_the_statement():
    document = "The inbox holds 20 jobs. The queue holds 500 jobs."
    verdict = qualify("500 jobs fit in the queue.", quote="holds", document=document)
    assert (verdict.rejection, verdict.sentence) == (None, QUEUE)


PIECES = "1|20|,000|.5|:30|pm|k|$|%|one|and|hundred|a|day|May|'s|I|not|-|`|.| | | |İ|ſix|٣|\n"
texts = st.lists(st.sampled_from(PIECES.split("|")) | st.text(max_size=3)).map("".join)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(texts.filter(str.strip), texts.filter(str.strip))
def test_the_unsupported_words_are_the_statements_own(statement, sentence):
    verdict = qualify(statement, quote=sentence, document=sentence)
    assert verdict.rejection is not Rejection.QUOTE_NOT_FOUND
    if verdict.rejection is Rejection.UNSUPPORTED:
        assert verdict.dropped
        assert all(words and words in statement for words in verdict.dropped)
