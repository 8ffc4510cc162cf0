"""A bare `stilltrue check`: which files it reads, what it prints, and what it keeps in a store."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import stilltrue
from stilltrue import instructions
from tests.instructions.checker.repos import (
    check,
    commit,
    enter_clone,
    git,
    move,
    report,
    stale,
    write,
)

pytestmark = pytest.mark.usefixtures("repository")

LINE = "- Start at `src/app.py`.\n"
APP = {"src/app.py": "print('a program')\n"}


def break_it(files=None):
    commit("Start", {**APP, **(files or {"AGENTS.md": LINE})})
    return commit("Drop the app", {"src/app.py": None})


def test_it_names_the_line_the_commit_and_the_new_name_and_leaves_nothing_behind():
    commit("Start", {"AGENTS.md": "# Shop\n\nIt is small, and\nstarts at `src/app.py`.\n", **APP})
    assert check().exit_code == 0
    first = move("src/app.py", "src/main.py")
    move("src/main.py", "lib/main.py")
    before = {path: path.stat().st_mtime_ns for path in Path().rglob("*")}
    run = check()
    place, reason, _ = run.stdout.splitlines()
    assert (run.exit_code, place) == (
        1,
        "AGENTS.md:4: stale: It is small, and starts at `src/app.py`.",
    )
    assert reason.startswith(f"  src/app.py is now lib/main.py (commit {first[:8]}, ")
    assert {path: path.stat().st_mtime_ns for path in Path().rglob("*")} == before


def test_it_loads_no_model_and_no_numpy():
    break_it()
    program = (
        "import atexit, sys; from stilltrue.adapters.entrypoints.cli.main import main; "
        "atexit.register(lambda: print(*sys.modules)); main()"
    )
    run = subprocess.run([sys.executable, "-c", program, "check"], capture_output=True, text=True)
    assert run.returncode == 1 and "1 stale" in run.stdout
    assert not {"numpy", "onnxruntime", "tokenizers", "huggingface_hub"} & set(run.stdout.split())


def test_it_finds_every_file_that_an_agent_loads_once(tmp_path):
    loaded = [
        *("AGENTS.md", "CLAUDE.local.md", "web/CLAUDE.md", ".claude/rules/a/b.md", ".cursorrules"),
        *(".cursor/rules/a.mdc", ".github/copilot-instructions.md", "docs/one.md", "docs/two.md"),
    ]
    write(dict.fromkeys([*loaded, "README.md", "vendor/x/AGENTS.md", "build/AGENTS.md"], LINE))
    write({"../AGENTS.md": LINE, ".gitignore": "*.local.md\n.claude/\nbuild/\n"})
    write({"AGENTS.md": f"{LINE}\n@docs/one.md `@README.md` @../AGENTS.md\n"})
    write({"docs/one.md": f"{LINE}\nAlso @two.md and @../AGENTS.md.\n"})
    Path("CLAUDE.md").symlink_to("AGENTS.md")
    Path("GEMINI.md").symlink_to(tmp_path / "AGENTS.md")
    break_it(APP)
    assert sorted(stale()) == sorted(f"{name}:1" for name in loaded)
    assert stale("web", "README.md") == ["web/CLAUDE.md:1", "README.md:1"]
    os.chdir("web")
    assert {"CLAUDE.md:1", "../AGENTS.md:1"} < set(stale())


def test_memories_kept_elsewhere_are_checked_whatever_their_date(tmp_path):
    break_it({"a.py": "def load_user(): pass"})
    commit("Tidy", {"a.py": ""})
    write(
        {
            "../memory/MEMORY.md": "- [Users](users.md)\n",
            "../memory/users.md": f"{LINE}- Use `load_user`.\n",
        }
    )
    found = instructions.findings(".", [tmp_path / "memory"])
    assert [(Path(x.path).name, x.line) for x in found] == [("users.md", 1), ("users.md", 2)]
    write({"MEMORY.md": LINE})
    assert stale() == ["MEMORY.md:1"]


def test_statements_come_with_their_headings_and_dates():
    commit("Start", "# Shop\n\n- Use npm.\n\n```sh\nnpm ci\n```\n")
    (found,) = instructions.statements()
    assert (found.path, found.line, found.reading) == ("AGENTS.md", 3, "Shop: Use npm.")
    assert int(found.at.timestamp()) == int(git("log", "--format=%ct"))


def test_a_change_that_is_not_committed_counts():
    commit("Start", {"AGENTS.md": LINE, **APP})
    git("mv", "src/app.py", "src/main.py")
    assert "src/app.py is now src/main.py (not committed yet)" in check().stdout
    write({"src/app.py": "untracked"})
    assert stale() == []


def test_a_merge_is_traced_to_the_commit_that_made_the_change():
    commit("Start", {"AGENTS.md": LINE + "- Run `make lint`.\n", "Makefile": "lint:\n", **APP})
    git("switch", "-c", "work")
    ids = [commit("One", {"src/app.py": None}), commit("Two", {"Makefile": "all:\n"})]
    commit("Three", {"Makefile": "all:\n\ttrue\n"})
    git("switch", "main")
    git("merge", "--no-ff", "--no-edit", "work")
    assert [each["references"][0]["commit"] for each in report()["stale"]] == ids


def test_a_sparse_checkout_and_a_submodule_hide_nothing_and_lose_nothing(tmp_path):
    text = "Call `load_user` in `src/app.py`, and see `lib/core/a.c`.\n"
    commit("Start", {"AGENTS.md": text, "src/app.py": "def load_user(): 1", "lib/core/a.c": ""})
    id = commit("Edit", {"src/app.py": "def load_user(): 2"})
    git("rm", "-r", "lib")
    git("update-index", "--add", "--cacheinfo", f"160000,{id},lib/core")
    git("commit", "-m", "Use a submodule")
    git("sparse-checkout", "set", "docs")
    assert not Path("src").exists() and stale() == []


@pytest.mark.parametrize(("depth", "code"), [(1, 2), (2, 2), (3, 1), (9, 1)])
def test_too_little_history_is_never_a_pass(tmp_path, monkeypatch, depth, code):
    commit("First")
    commit("Second")
    break_it()
    enter_clone(monkeypatch, tmp_path, depth)
    run = check()
    assert (run.exit_code, "fetch-depth: 0" in run.stderr) == (code, code == 2)


def test_nothing_to_check_is_no_pass(tmp_path):
    assert (check().exit_code, "no instruction file" in check().stderr) == (2, True)
    write({"AGENTS.md": LINE, "../AGENTS.md": LINE})
    assert check().exit_code == 0
    os.chdir(tmp_path)
    assert (check("AGENTS.md").exit_code, "git repository" in check().stderr) == (2, True)


def test_an_annotation_cannot_be_forged_by_a_name_or_a_message():
    commit("Start", {"a,b:c/AGENTS.md": LINE, **APP})
    commit("100%0A::warning::forged", {"src/app.py": None})
    line, _ = check("--format", "github").stdout.splitlines()
    assert line.startswith(
        "::error file=a%2Cb%3Ac/AGENTS.md,line=1,title=Stale::src/app.py is gone"
    )
    assert line.endswith("100%250A::warning::forged)")


@pytest.fixture
def db(tmp_path):
    return "--db", str(tmp_path / "memory.db")


def opened(db):
    return stilltrue.open(db[1], namespace="default/check")


def test_a_finding_has_its_story_in_a_store_and_is_recorded_once(db):
    id = break_it()
    (found,) = report(*db)["stale"]
    with opened(db) as store:
        story, log = store.why(found["memory"]["id"]), store.log()
        assert story.memory.status == "refuted" and id[:8] in story.memory.closed_by.text
        assert [step.judge for step in story.steps if step.judge] == ["repository"]
        assert (stale(*db), store.log()) == (["AGENTS.md:1"], log)


def test_a_finding_holds_for_its_own_tree_only(db):
    commit("Start", {"AGENTS.md": LINE + "- Be brief.\n", **APP})
    git("switch", "-c", "work")
    commit("Drop the app", {"src/app.py": None})
    for _ in range(2):
        git("switch", "work")
        assert stale(*db) == ["AGENTS.md:1"]
        git("switch", "main")
        assert stale(*db) == []
        with opened(db) as store:
            assert [(x.status, x.unchecked) for x in store.memories()] == [("active", False)] * 2


@pytest.mark.model
@pytest.mark.parametrize("overrule", ["retract", "restore"])
def test_a_person_can_overrule_the_tree_for_good(db, overrule):
    break_it()
    (found,) = report(*db)["stale"]
    id = found["evidence"][0]["observation_id"] if overrule == "retract" else found["memory"]["id"]
    with opened(db) as store:
        getattr(store, overrule)(id)
    for revision in ("main", "main~1", "main"):
        git("checkout", revision)
        assert stale(*db) == []


def test_a_stale_line_stays_so_when_it_is_committed_or_has_a_true_twin(db):
    commit("Start", {"a/src/app.py": "a", "b/src/app.py": "b", "b/AGENTS.md": LINE})
    write({"a/AGENTS.md": LINE, "a/src/app.py": None})
    assert stale(*db) == ["a/AGENTS.md:1"]
    commit("Save")
    assert stale(*db) == ["a/AGENTS.md:1"]


def test_the_hook_that_ships_passes_and_fails_a_commit_under_pre_commit(tmp_path):
    hooks = (Path(__file__).parents[3] / ".pre-commit-hooks.yaml").read_text()
    local = hooks.replace("language: python", "language: system").replace("\n", "\n  ")
    commit(
        "Start",
        {
            "AGENTS.md": LINE,
            ".pre-commit-config.yaml": f"repos:\n- repo: local\n  hooks:\n  {local}",
            **APP,
        },
    )
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "cache"), "PATH": path}
    command = [sys.executable, "-m", "pre_commit", "run"]
    assert subprocess.run(command, env=env, capture_output=True).returncode == 0
    git("rm", "src/app.py")
    run = subprocess.run(command, env=env, capture_output=True, text=True)
    assert run.returncode == 1 and "src/app.py is gone" in run.stdout
