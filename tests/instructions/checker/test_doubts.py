"""Where `stilltrue check` can't be sure, a line is in doubt or no finding, and is never edited."""

from pathlib import Path

import pytest

from tests.instructions.checker.repos import check, commit, git, move, report

pytestmark = pytest.mark.usefixtures("repository")

SKILL = ".claude/skills/a/SKILL.md"
APP = {"src/app.py": "print('app')\n", "src/db.py": "print('db')\n"}


def verdicts():
    """How many lines are stale and how many in doubt. With none stale, a fix must edit nothing."""
    found = report("--fix")
    assert found["stale"] or not found["edits"]
    return len(found["stale"]), len(found["in_doubt"])


def test_a_subagents_general_folder_is_no_finding():
    commit("Start", {".claude/agents/a.md": "Look in src/, lib/ and pkg/.\n", **APP})
    move("src", "packages/core/src")
    assert verdicts() == (0, 0)


def test_a_path_in_a_skills_sample_is_in_doubt():
    commit("Start", {SKILL: "```python\n# See src/app.py\n```\n", **APP})
    move("src/app.py", "src/main.py")
    assert verdicts() == (0, 1)


@pytest.mark.parametrize(
    ("path", "expected"), [("src/chat.py", (0, 1)), ("packages/web/src/chat.py", (1, 0))]
)
def test_a_deleted_file_makes_a_skill_stale_only_if_its_path_is_deep(path, expected):
    commit("Start", {SKILL: f"Read `{path}`.\n", path: "chat = 1\n", **APP})
    commit("Tidy", {path: None})
    assert verdicts() == expected


@pytest.mark.parametrize("line", ["Run `bin/ship.sh --all`.", "See [it](../../../bin/ship.sh)."])
def test_a_skills_link_or_script_that_moved_is_stale_and_mended(line):
    commit("Start", {SKILL: line, "bin/ship.sh": "echo ship\n"})
    move("bin/ship.sh", "tools/ship.sh")
    assert verdicts() == (1, 0)
    assert Path(SKILL).read_text() == line.replace("bin/", "tools/")


def test_a_skill_that_installs_a_file_is_no_finding():
    own = ".claude/skills/a/add/src/slack.py"
    commit("Start", {own: "slack = 1\n", "src/chat.py": "def send_chat(): pass\n", **APP})
    commit("Write", {SKILL: "You get `src/slack.py`.\n"})
    commit("Keep them on branches", {"src/chat.py": None, own: None})
    commit("Say so", {SKILL: "You get `src/slack.py`.\n\nAnd `src/chat.py`, with `send_chat`.\n"})
    assert verdicts() == (0, 0)


def test_a_document_that_a_command_imports_is_checked_in_full_but_a_changelog_is_not():
    files = dict.fromkeys(["docs/a.md", "CHANGELOG.md"], "We have `src/app.py`.\n")
    commit("Start", {".claude/commands/a.md": "Read @docs/a.md and @CHANGELOG.md.", **files, **APP})
    commit("Tidy", {"src/app.py": None})
    assert [each["path"] for each in report()["stale"]] == ["docs/a.md"]


def test_a_drawing_of_a_home_folder_is_no_finding():
    text = "```\n~/.tool/\n├── work/\n└── config.yaml\n```\n\nEdit `~/.tool/config.yaml`.\n"
    commit("Start", {"CLAUDE.md": text, ".tool/config.yaml": "a: 1\n", **APP})
    commit("Tidy", {".tool/config.yaml": None})
    assert verdicts() == (0, 0)


@pytest.mark.parametrize(
    ("source", "expected"), [("open(join('.tool', name))\n", (0, 1)), ("pass\n", (1, 0))]
)
def test_a_deleted_file_that_the_code_still_names_is_in_doubt(source, expected):
    text = "```\n.tool/\n├── work/\n└── config.yaml\n```\n"
    commit("Start", {"CLAUDE.md": text, ".tool/config.yaml": "a: 1\n", "a.py": source})
    commit("Work", {".tool/work/a": "a"})
    commit("Tidy", {".tool/config.yaml": None})
    assert verdicts() == expected


def test_a_file_whose_name_starts_with_an_at_is_no_import():
    commit("Start", {"CLAUDE.md": "Update @plan.md.\n", "setup.sh": 'touch "@plan.md"\n'})
    assert verdicts() == (0, 0)


def test_a_templates_import_is_in_doubt():
    commit("Start", {"kit/core/CLAUDE.md": "@MODES.md\n", "kit/modes/MODES.md": "Be brief.\n"})
    assert verdicts() == (0, 1)
    assert "may be a template" in check().stdout


def test_a_branch_that_was_renamed_only_in_this_clone_is_in_doubt():
    commit("Start", "Open PRs against `master`.")
    assert verdicts() == (0, 1)
    git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert verdicts() == (1, 0)
    assert Path("AGENTS.md").read_text() == "Open PRs against `main`."


@pytest.mark.parametrize(
    ("line", "name", "before", "after", "expected"),
    [
        ("Clean up in `tearDown()`.", "a.swift", "override func tearDown() {\n}\n", "", (0, 0)),
        ("Guard with `TYPE_CHECKING`.", "a.py", "from typing import TYPE_CHECKING\n", "", (0, 1)),
        ("Requires Node 16 or higher.", ".nvmrc", "16\n", "22\n", (0, 1)),
        (
            "It is written in TypeScript.",
            "package.json",
            {"devDependencies": {"typescript": "5"}},
            {"devDependencies": {}},
            (0, 1),
        ),
    ],
)
def test_what_outlives_the_repositorys_use_of_it_is_not_stale(line, name, before, after, expected):
    commit("Start", {"AGENTS.md": line, name: before, "b.ts": "export {}\n"})
    commit("Change", {name: after})
    assert verdicts() == expected


def test_the_label_of_a_sound_link_is_in_doubt():
    commit("Start", {"AGENTS.md": "See [docs/a.md](docs/a.md).", "docs/a.md": "Be brief.\n"})
    move("docs/a.md", "docs/b.md")
    commit("Mend the link", "See [docs/a.md](docs/b.md).")
    assert verdicts() == (0, 1)


def test_a_package_managers_name_for_its_registry_is_in_doubt():
    commit("Start", {"AGENTS.md": "It is an NPM package.", "package-lock.json": "{}"})
    commit("Switch", {"package-lock.json": None, "bun.lock": "[]\n"})
    assert verdicts() == (0, 1)


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ('dev = ["pytest>=8"]', (0, 1)),
        ('[tool.other]\nwants = ["PyTest"]', (0, 1)),
        ("[tool.pytest.ini_options]", (0, 1)),
        ('dev = ["pytest-cov"]', (1, 0)),
        ("", (1, 0)),
    ],
)
def test_a_dependency_that_its_manifest_still_names_is_in_doubt(rest, expected):
    undeclare_pytest("Run `uv run pytest`.", rest)
    assert verdicts() == expected


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ('dev = ["pytest>=8"]', (0, 0)),
        ("[tool.pytest.ini_options]", (0, 0)),
        ('[tool.other]\nwants = ["PyTest"]', (0, 1)),
        ('dependencies = ["pytest>=9"]', (1, 0)),
        ("", (1, 0)),
    ],
)
def test_a_version_is_stale_only_if_it_changed_or_the_manifest_lost_the_name(rest, expected):
    undeclare_pytest("We test with pytest 8.", rest)
    assert verdicts() == expected


def undeclare_pytest(line, rest):
    """Commits a line while pytest 8 is declared, then replaces the declaration with `rest`."""
    project = '[project]\nname = "app"\n'
    declared = project + 'dependencies = ["pytest>=8"]\n'
    commit("Start", {"AGENTS.md": line, "pyproject.toml": declared})
    commit("Change", {"pyproject.toml": project + rest})


def test_a_folder_that_came_later_and_went_is_not_the_one_that_a_line_means():
    commit("Start", {"AGENTS.md": "Each domain has a file in `tools/`.", "src/tools/a.py": "a = 1"})
    commit("Add scripts", {"tools/run.sh": "echo run"})
    commit("Tidy", {"tools/run.sh": None})
    assert verdicts() == (0, 0)


@pytest.mark.parametrize(
    ("gone", "expected"), [("tools/run.sh", (0, 0)), ("src/app/mcp/tools/a.py", (1, 0))]
)
def test_a_folder_in_a_nested_list_means_the_one_in_its_parent(gone, expected):
    text = (
        "- `src/app/`\n    - `mcp/`: The server (a thin wrapper)\n        - `tools/`: Its tools\n"
    )
    files = {"src/app/mcp/tools/a.py": "a = 1", "src/app/mcp/b.py": "b = 1"}
    commit("Start", {"AGENTS.md": text, gone: "run", **files})
    commit("Tidy", {gone: None})
    assert verdicts() == expected
