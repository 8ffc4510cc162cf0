import pytest

from stilltrue.instructions.rules.reach import holds_everywhere, without_reach
from stilltrue.instructions.rules.rewording import with_new_value


@pytest.mark.parametrize(
    ("said", "rule"),
    [
        ("Use pnpm in all my projects.", "Use pnpm."),
        ("In every repo, never push to main.", "never push to main."),
        ("For all of my repositories: sign commits.", "sign commits."),
        ("I want tabs in any project I work on.", "I want tabs."),
        ("No matter which codebase, write tests first.", "write tests first."),
        ("Be brief, not just in this repo.", "Be brief."),
    ],
)
def test_words_that_reach_every_repository(said, rule):
    assert (holds_everywhere(said), without_reach(said)) == (True, rule)


@pytest.mark.parametrize(
    "said",
    [
        "Use pnpm everywhere.",
        "Always install it globally.",
        "Use tabs in every project in this monorepo.",
        "In this solution, set the version in all projects.",
        "Put a licence header in every project file.",
        "Use tabs here, but not in all my projects.",
        "In all my repos, except this one, use tabs.",
    ],
)
def test_words_that_may_mean_one_repository(said):
    assert not holds_everywhere(said)


@pytest.mark.parametrize(
    ("line", "said", "new"),
    [
        ("Run `npm install`, see npm.md.", "We use pnpm now.", "Run `pnpm install`, see npm.md."),
        ("Use npm.", 'Asked "Do you use npm or pnpm?", the user said: pnpm', "Use pnpm."),
        ("Use npm.", 'Asked "Which should I uninstall?", the user said: pnpm', None),
        ("Use npm.", 'Asked "Shall we use pnpm?", the user said: no', None),
        ("Use npm or yarn.", "We use pnpm now.", None),
        ("It needs Node 18.", "We moved from Node 18 to 22.", "It needs Node 22."),
        ("It has ports 80 and 443.", "The port is 8080.", None),
        ("The port is 3000.", "Never use port 4000.", None),
    ],
)
def test_a_line_gets_the_users_value_only_if_it_is_plain_which(line, said, new):
    assert with_new_value(line, said) == new
