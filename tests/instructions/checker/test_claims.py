"""Claims that the configuration decides, lost methods, and paths that never resolved."""

from pathlib import Path

import pytest

from tests.instructions.checker.repos import check, commit, git, move, report, stale

pytestmark = pytest.mark.usefixtures("repository")

WEB = {"src/app.ts": "export {}\n"}
PYTHON = {"src/app.py": "pass\n"}
FOUR = {**WEB, ".prettierrc": {"tabWidth": 4, "singleQuote": True, "semi": False}}
RUFF = {
    **PYTHON,
    "pyproject.toml": '[project]\nrequires-python = ">=3.11"\n[tool.ruff]\nline-length = 100\n',
}


def doubts():
    return [each["line"] for each in report()["in_doubt"]]


@pytest.mark.parametrize(
    ("files", "line", "mended"),
    [
        (FOUR, "Use 2-space indentation.", "Use 4-space indentation."),
        (FOUR, "Two spaces for indentation.", "Four spaces for indentation."),
        (FOUR, "Style: double quotes.", "Style: single quotes."),
        (FOUR, "Style: semicolons required.", None),
        (FOUR, "Indent with tabs.", None),
        (RUFF, "**Line length**: 88 characters", "**Line length**: 100 characters"),
        (RUFF, "Requires Python 3.9+.", "Requires Python 3.11+."),
        (
            {**WEB, ".editorconfig": "[*]\nindent_size = 2\n[*.{js,ts}]\nindent_size = 4\n"},
            "Indent by 2 spaces.",
            "Indent by 4 spaces.",
        ),
        (
            {**FOUR, ".editorconfig": "[*]\nindent_size = 2\n"},
            "Indent by 2 spaces.",
            "Indent by 4 spaces.",
        ),
        (
            {"a.rb": "", ".rubocop.yml": "Layout/LineLength:\n  Max: 120\n"},
            "Max line length: 80",
            "Max line length: 120",
        ),
        (
            {"a.rs": "", "Cargo.toml": '[package]\nedition = "2024"\n'},
            "Rust edition 2021",
            "Rust edition 2024",
        ),
        (WEB, "Open PRs against `master`.", "Open PRs against `main`."),
        (WEB, "Run `git diff origin/master`.", "Run `git diff origin/main`."),
    ],
)
def test_a_claim_that_the_configuration_contradicts_is_stale(files, line, mended):
    commit("Start", {**files, "AGENTS.md": line})
    git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert stale() == ["AGENTS.md:1"]
    check("--fix")
    assert Path("AGENTS.md").read_text() == (mended or line)
    assert stale() == ([] if mended else ["AGENTS.md:1"])


@pytest.mark.parametrize(
    ("files", "line"),
    [
        (FOUR, "Use 4-space indentation and single quotes, with no semicolons."),
        (FOUR, "Indent YAML by 2 spaces."),
        (FOUR, "Never use 2-space indentation."),
        (FOUR, "Style: use double quotes in JSX."),
        ({**FOUR, "a.py": "", "b.py": ""}, "Use 2-space indentation."),
        ({**PYTHON, ".editorconfig": "[*]\nindent_size = 2\n"}, "Use 4-space indentation."),
        ({**WEB, "tests/fixtures/.prettierrc": {"tabWidth": 4}}, "Use 2-space indentation."),
        ({**WEB, ".prettierrc": "{{{\0 tabWidth"}, "Use 2-space indentation."),
        (RUFF, "Commit messages have a line length of 72."),
        (RUFF, "Requires Python 3.12."),
        (RUFF, "Prefer `match` (Python 3.10+)."),
        (WEB, "The tool's first step is `git diff master`."),
        (WEB, "It detects the default branch (master, trunk)."),
        (WEB, "Ollama listens on port 11434."),
        (WEB, "Rebase onto the `master` branch of upstream."),
    ],
)
def test_a_claim_that_nothing_decides_against_is_no_finding(files, line):
    commit("Start", {**files, "AGENTS.md": line})
    assert (stale(), doubts()) == ([], [])


def test_a_changed_value_names_its_file_and_commit():
    commit("Start", {**WEB, ".prettierrc": {"tabWidth": 2}, "AGENTS.md": "Indent by 2 spaces."})
    id = commit("Widen", {".prettierrc": {"tabWidth": 4}})
    commit("Drop semicolons", {".prettierrc": {"tabWidth": 4, "semi": False}})
    assert f"indentation 2 is now 4 in .prettierrc (commit {id[:8]}" in check().stdout


def test_a_port_is_stale_once_no_configuration_has_it():
    files = {"vite.config.ts": "port: 3000,\n", "compose.yaml": '- "3000:3000"\n'}
    commit("Start", {**files, "AGENTS.md": "Open http://localhost:3000."})
    commit("Move", {"vite.config.ts": "port: 5173,\n"})
    assert stale() == []
    commit("Drop Docker", {"compose.yaml": None})
    check("--fix")
    assert Path("AGENTS.md").read_text() == "Open http://localhost:5173."


def test_a_default_branch_that_only_origin_denies_is_in_doubt():
    commit("Start", "The default branch is `develop`.")
    git("update-ref", "refs/remotes/origin/main", "HEAD")
    git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
    assert (stale(), doubts()) == ([], [1])
    assert "default branch develop seems now main, but only" in check().stdout


@pytest.mark.parametrize(
    ("name", "rest", "method", "is_stale"),
    [
        (
            "a.ts",
            "class Server {\n  run() {\n    const tool = 1;\n  }\n",
            "  tool() {\n  }\n",
            True,
        ),
        ("a.py", "class Server:\n    pass\n", "    def tool(self): ...\n", True),
        ("a.go", "func (s *Server) run() {}\n", "func (s *Server) tool() {}\n", True),
        ("a.py", "class Server(Base):\n    pass\n", "    def tool(self): ...\n", False),
    ],
)
def test_a_method_is_lost_though_its_name_lives_on(name, rest, method, is_stale):
    other = {"b.py": "class Other:\n    def tool(self): ...\n"}
    commit("Start", {name: rest + method, **other, "AGENTS.md": "Call `Server.tool()`."})
    assert (stale(), doubts()) == ([], [])
    commit("Drop it", {name: rest})
    assert (stale(), doubts()) == ((["AGENTS.md:1"], []) if is_stale else ([], [1]))


def test_a_method_that_moved_to_another_file_of_its_class_holds():
    block = "impl Server {{\n    fn {}() {{}}\n}}\n".format
    commit("Start", {"a.rs": block("tool"), "AGENTS.md": "Call `Server::tool()`."})
    commit("Split", {"a.rs": block("run"), "b.rs": block("tool")})
    assert (stale(), doubts()) == ([], [])


def test_only_a_path_that_is_plainly_ours_is_in_doubt():
    lines = [
        "`src/auth.ts` signs the user in",
        "`src/my-page.ts`",
        "`lib/auth.ts`",
        "`src/out.js`",
        "Create `src/b.ts`",
    ]
    commit(
        "Start",
        {**WEB, ".gitignore": "out.js\n", "AGENTS.md": "".join(f"- {x}\n\n" for x in lines)},
    )
    assert (stale(), doubts()) == ([], [1])
    assert "src/auth.ts is not there, but no commit had it" in check().stdout


def test_a_path_beneath_a_moved_folder_moves_with_it():
    commit(
        "Start",
        {
            "cli/main.go": "package main\n",
            "AGENTS.md": "Run `./cli/.build/app`, or add `cli/<name>.go`.",
        },
    )
    move("cli", "apps/tool")
    check("--fix")
    assert (
        Path("AGENTS.md").read_text()
        == "Run `./apps/tool/.build/app`, or add `apps/tool/<name>.go`."
    )


def test_a_path_that_only_a_merged_branch_had_is_stale():
    commit("Start", WEB)
    git("checkout", "-b", "work")
    commit("Add", {"front/a.ts": "1\n", "AGENTS.md": "Edit `front/a.ts`."})
    id = move("front", "web")
    git("checkout", "main")
    git("merge", "--no-ff", "work", "-m", "Merge")
    assert f"front/a.ts is gone (commit {id[:8]}" in check().stdout


def test_ignoring_the_old_place_of_a_moved_folder_hides_nothing():
    commit("Start", {"spec/app/a.rb": "1\n", "AGENTS.md": "Test in `spec/app/`."})
    move("spec", "gem/spec")
    commit("Ignore leftovers", {".gitignore": "/spec/\n"})
    assert stale() == ["AGENTS.md:1"]


def test_a_file_that_came_back_twice_is_stale_once_it_stays_away():
    commit("Start", {**WEB, "src/db.ts": "1\n", "AGENTS.md": "Edit `src/db.ts`."})
    for text in (None, "1\n", None, "1\n", None):
        commit("Change", {"src/db.ts": text})
    assert stale() == []
    commit("Go on")
    assert stale() == ["AGENTS.md:1"]


def test_an_import_of_a_lost_package_is_stale():
    line = "Write `import { A } from '@old/sdk/server.js'`."
    commit("Start", {"package.json": {"dependencies": {"@old/sdk": "1"}}, "AGENTS.md": line})
    commit("Swap", {"package.json": {"dependencies": {"@new/sdk": "1"}}})
    assert stale() == ["AGENTS.md:1"]


@pytest.mark.parametrize(
    ("excused", "relied_on"),
    [
        ("```python\nMAX_TRIES = 3\nrun(MAX_TRIES)\n```", "```python\nrun(MAX_TRIES)\n```"),
        ("```sh\nMAX_TRIES=3\nrun $MAX_TRIES\n```", "```sh\nMAX_TRIES=3 run\n```"),
        ("Acme's models: `acme-4o`, `acme-5`", "The default is `acme-4o`."),
        ("## Migrating from v1\n\nv1 has `MAX_TRIES`.", "## Migrating from v1\n\nUse `MAX_TRIES`."),
    ],
)
def test_a_name_that_a_line_does_not_rely_on_is_no_finding(excused, relied_on):
    code = 'MAX_TRIES = 1\nCHOICES = [\n    "acme-4o",\n]\n'
    commit("Start", {"a.py": code, "AGENTS.md": excused, "CLAUDE.md": relied_on})
    commit("Drop them", {"a.py": "pass\n"})
    assert [each["path"] for each in report()["stale"]] == ["CLAUDE.md"]


def test_an_archived_file_is_read_only_if_it_is_named():
    commit(
        "Start", {**WEB, "AGENTS.md": "Be brief.", "docs/archive/CLAUDE.md": "Edit `src/app.ts`."}
    )
    commit("Drop it", {"src/app.ts": None})
    assert stale() == []
    assert stale("docs/archive/CLAUDE.md") == ["docs/archive/CLAUDE.md:1"]


SKILL = ".claude/skills/web/SKILL.md"


@pytest.mark.parametrize(
    "line",
    [
        "Use 2-space indentation.",
        "Requires Python 3.9+.",
        "Run `git rebase origin/trunk`.",
        "See `src/routes.ts`.",
        "See `old/routes.ts`.",
    ],
)
def test_a_skill_that_never_agreed_with_the_repository_gives_an_example(line):
    commit("Start", {**FOUR, **RUFF, "src/b.ts": "", "old/a.ts": "export {}\n"})
    commit("Write", {SKILL: f"{line}\n", "AGENTS.md": f"{line}\n"})
    commit("Tidy", {"old/a.ts": None})
    found = report()
    assert [each["path"] for each in found["stale"] + found["in_doubt"]] == ["AGENTS.md"]


def test_a_skill_is_stale_once_its_setting_changes():
    commit("Start", {**WEB, ".prettierrc": {"tabWidth": 2}, SKILL: "Use 2-space indentation.\n"})
    commit("Widen", FOUR)
    assert stale() == [f"{SKILL}:1"]


def test_an_import_from_a_moved_folder_that_never_had_it_is_one_finding_and_is_left():
    commit("Start", {"old/a.md": "A.\n", "old/b.md": "B.\n"})
    move("old", "docs/new")
    commit("Import", {"CLAUDE.md": "See @old/c.md now.\n"})
    (found,) = report()["stale"]
    assert [each["kind"] for each in found["references"]] == ["import"]
    check("--fix")
    assert Path("CLAUDE.md").read_text() == "See @old/c.md now.\n"
