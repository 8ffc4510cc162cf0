import pytest

from stilltrue.instructions.rules.standing_alone import stands_alone


@pytest.mark.parametrize(
    ("statement", "context", "expected"),
    [
        ("The API runs on port 4000.", None, True),
        ("We moved to Fly.", None, True),
        ("This project targets Python 3.12.", None, True),
        ("It's 4000", "Which port does the API use?", True),
        ("yes, that one", "Shall I take the first?", False),
        ("That's why the cache is cleared.", None, False),
        ("I've just restarted the server.", None, False),
        ("The build is broken again.", None, False),
        ("lgtm", None, False),
    ],
)
def test_a_statement_stands_alone_if_it_has_a_subject_and_lasts(statement, context, expected):
    assert stands_alone(statement, context) is expected
