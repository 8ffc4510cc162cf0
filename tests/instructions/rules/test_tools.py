import pytest

from stilltrue.instructions.rules.tools import displaces


@pytest.mark.parametrize(
    ("said", "line"),
    [
        ("We use pnpm now.", "Commands: Use npm to install dependencies."),
        ("we switched from pip to uv last week", "Run `pip install -e .` first."),
        ("Always use `bun`, not npm.", "Build with `yarn build`."),
        ("We're on Gradle these days", "Run `mvn verify`."),
    ],
)
def test_taking_up_a_tool_displaces_its_rival(said, line):
    assert displaces(said, line)


@pytest.mark.parametrize(
    ("said", "line"),
    [
        ("We use pnpm now.", "Use pnpm, which is faster than npm."),
        ("We use pnpm now.", "Never run yarn."),
        ("We use pnpm now.", "Releases go to the npm registry."),
        ("We use pnpm now.", "Logs are in npm-debug.log and docs/npm.md."),
        ("We use pnpm now.", "Tests run on Jest."),
        ("We use yarn for the docs site.", "Install with npm."),
        ("We use yarn now for the docs site.", "Install with npm."),
        ("We don't use pnpm.", "Install with npm."),
        ("We used to use yarn.", "Install with npm."),
        ("We use uv.", "Run `uv pip install`."),
        ("We use Postgres.", "The database is PostgreSQL."),
    ],
)
def test_other_mentions_displace_nothing(said, line):
    assert not displaces(said, line)
