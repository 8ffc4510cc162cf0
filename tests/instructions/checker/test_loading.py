"""`stilltrue check` reads all that an agent loads, and reports an import that loads nothing."""

from pathlib import Path

import pytest

from tests.instructions.checker.repos import check, commit, move, report, stale, write

pytestmark = pytest.mark.usefixtures("repository")

LINE = "Start at `src/app.py`.\n"
APP = {"src/app.py": "print('app')\n", "src/db.py": "print('db')\n"}
STYLE = {"docs/style.md": "Be brief.\n"}


def doubted():
    return [f"{each['path']}:{each['line']}" for each in report()["in_doubt"]]


@pytest.mark.parametrize("ignored", ["", ".claude/\n.agents/\n"])
def test_skills_subagents_and_commands_are_read(ignored):
    loaded = [
        *(".claude/skills/a/SKILL.md", ".claude/skills/a/references/b.md", ".claude/agents/a.md"),
        *(".claude/commands/git/a.md", "web/.agents/skills/a/SKILL.md", ".cursor/commands/a.md"),
        ".github/prompts/a.prompt.md",
    ]
    others = ["plugin/skills/a/SKILL.md", "src/commands/a.md", ".claude/worktrees/a/CLAUDE.txt"]
    commit("Start", {**dict.fromkeys(loaded + others, LINE), ".gitignore": ignored, **APP})
    move("src/app.py", "src/main.py")
    assert sorted(doubted()) == sorted(f"{name}:1" for name in loaded)


def test_a_linked_folder_of_skills_is_read_once_and_no_link_leads_out(tmp_path):
    write({"skills/a/SKILL.md": LINE, "../other/SKILL.md": LINE, ".claude/x": "", ".codex/x": ""})
    Path(".claude/skills").symlink_to("../skills")
    Path(".codex/skills").symlink_to("../skills")
    Path("skills/loop").symlink_to(".")
    Path("skills/out").symlink_to(tmp_path / "other")
    commit("Start", APP)
    move("src/app.py", "src/main.py")
    assert doubted() == ["skills/a/SKILL.md:1"]


def test_a_skills_general_words_are_not_held_against_chance_namesakes():
    text = "Merge `origin/main`, edit `index.ts` and use `deploy-tool`. Try @src/your-file.ts.\n"
    files = ["tests/git/origin/main", "old/ui/index.ts", "old/deploy-tool/a"]
    commit("Start", {".claude/commands/a.md": text, **dict.fromkeys(files, "x"), **APP})
    commit("Tidy", dict.fromkeys(files))
    assert (stale(), doubted()) == ([], [])


def test_a_skill_is_held_to_the_names_that_source_code_declared():
    text = "- Set `IMAGE_TAG` and `model_list`.\n- Call `load_user`.\n"
    files = {"a.sh": "echo $IMAGE_TAG", "a.yml": "model_list: 1", "a.py": "def load_user(): pass"}
    commit("Start", {".claude/commands/a.md": text, **files})
    commit("Tidy", dict.fromkeys(files))
    assert (stale(), doubted()) == ([], [".claude/commands/a.md:2"])


def test_a_skill_imports_from_the_root_too():
    commit("Start", {".claude/commands/a.md": "Read @docs/a.md.", "docs/a.md": LINE, **APP})
    move("src/app.py", "src/main.py")
    assert stale() == ["docs/a.md:1"]


@pytest.mark.parametrize("name", ["docs/a.md", "docs/notes.txt", "docs/GUIDE"])
@pytest.mark.parametrize(
    "form", ["# See @{}", "|A|B|\n|-|-|\n|a|@{}|", "|A|\n|-|\n|@{}|", "|@{}|\n|-|\n|a|", "**@{}**"]
)
def test_any_text_is_imported_from_anywhere_and_mended(form, name):
    commit("Start", {"CLAUDE.md": form.format(name), name: LINE, **APP})
    move("src/app.py", "src/main.py")
    assert [x["path"] for x in report("--fix")["stale"]] == [name]
    assert Path(name).read_text() == "Start at `src/main.py`.\n"


@pytest.mark.parametrize("name", ["package.json", "Makefile", "requirements.txt", "bin/setup"])
def test_an_import_that_is_not_prose_is_never_edited(name):
    text = "#!/bin/sh\n# See src/app.py\n"
    commit("Start", {"CLAUDE.md": f"@{name}", name: text, **APP})
    move("src/app.py", "src/main.py")
    found = report("--fix")
    assert ([x["path"] for x in found["stale"]], found["edits"]) == ([name], {})
    assert Path(name).read_text() == text


def test_an_imported_image_or_mass_of_data_is_passed_over():
    commit("Start", {"CLAUDE.md": "@a.png @a.csv", "a.png": "\0", "a.csv": "1,2\n" * 300_000})
    assert report()["files"] == ["CLAUDE.md"]


def test_an_import_breaks_when_its_own_file_moves():
    commit("Start", {"CLAUDE.md": "See @docs/style.md.\n", **STYLE})
    move("CLAUDE.md", ".claude/CLAUDE.md")
    run = check("--fix")
    assert "there is no .claude/docs/style.md; the file is at docs/style.md" in run.stdout
    assert run.exit_code == 1 and "0 references still true" in run.stdout
    assert Path(".claude/CLAUDE.md").read_text() == "See @../docs/style.md.\n"
    assert (report()["files"], stale()) == ([".claude/CLAUDE.md", "docs/style.md"], [])


def test_an_ignored_file_is_told_of_an_import_that_it_meant_from_the_root():
    commit("Start", {".claude/CLAUDE.md": "@docs/style.md", ".gitignore": ".claude/", **STYLE})
    assert stale() == [".claude/CLAUDE.md:1"]


def test_an_import_whose_file_was_renamed_has_that_commit():
    commit("Start", {"CLAUDE.md": "@docs/style.md\n", **STYLE})
    id = move("docs/style.md", "guide/style.md")
    assert report("--fix")["stale"][0]["references"][0]["commit"] == id
    assert Path("CLAUDE.md").read_text() == "@guide/style.md\n"


@pytest.mark.parametrize("path", ["docs/stlye.md", "NOTES.md", "./notes", "docs/GUIDE", "src/x.py"])
def test_an_import_that_never_resolved_is_stale_and_left(path):
    commit("Start", {"CLAUDE.md": f"# Avoid\n\n@{path}\n", **STYLE, **APP})
    found = report("--fix")
    assert [x["references"][0]["kind"] for x in found["stale"]] == ["import"]
    assert not found["edits"]


@pytest.mark.parametrize(
    "text",
    [
        "Ask @alice, @alice.smith or @docs/reviewers.",
        "Use @types/node and @pytest.fixture.",
        "@~/docs/gone.md @/etc/notes.md @../outside.md",
        "Write to ana@example.md.",
        "`@docs/no.md`\n\n```\n@docs/no.md\n```\n<!-- @docs/no.md -->",
        "@mine.local.md",
        "Read @docs/extra.md if it exists.",
        "Import a file with @path/to/file.md.",
        "@docs/style.md#names and @docs",
    ],
)
def test_what_is_no_import_of_this_repository_is_no_finding(text):
    files = {".gitignore": "*.local.md", "types/a.py": "", "docs/gone.md": "a", **STYLE}
    commit("Start", {"CLAUDE.md": text, **files})
    commit("Tidy", {"docs/gone.md": None})
    assert stale() == []
