"""`stilltrue check` in a clone without blobs, and beside large data files."""

import json
from pathlib import Path

import pytest

from stilltrue import instructions
from stilltrue.instructions.repository import partial, timeline
from stilltrue.instructions.repository.git import Git
from tests.instructions.checker.repos import check, commit, git, report, stale

pytestmark = pytest.mark.usefixtures("repository")

TEXT = "- See `src/app.py`.\n- Run `make lint`.\n- Call `load_user`.\n"
BODY = "".join(f"line_{n} = {n}\n" for n in range(20))


@pytest.fixture
def clone(monkeypatch, tmp_path):
    """Enters a partial clone of a repository with three stale lines, and counts its fetches."""
    files = {"src/app.py": BODY, "db.py": "def load_user(): pass\n", "Makefile": "lint:\n"}
    commit("Start", {"AGENTS.md": TEXT, "a.png": "\0a", "data.csv": "1,2\n", **files})
    for n in range(5):
        commit("Grow", {"AGENTS.md": f"{TEXT}- Rule {n}.\n", "Makefile": f"lint:\nx{n}:\n"})
    git("checkout", "-b", "side")
    commit("Drop", {"Makefile": "all:\n", "db.py": "pass\n"})
    commit("More", {"Makefile": "all:\nmore:\n"})
    git("checkout", "main")
    git("merge", "--no-ff", "side", "-m", "Merge")
    moved = {"src/app.py": None, "lib/main.py": f"{BODY}x = 1\n", "a.png": None, "b.png": "\0b"}
    commit("Move", {**moved, "data.csv": None})
    git("config", "uploadpack.allowFilter", "true")
    trace = tmp_path / "trace"

    def enter(filter="blob:none"):
        git("clone", f"--filter={filter}", Path.cwd().as_uri(), str(tmp_path / "clone"))
        monkeypatch.chdir(tmp_path / "clone")
        monkeypatch.setenv("GIT_TRACE", str(trace))
        return lambda: trace.read_text().count("built-in: git upload-pack")

    return enter


def said(found):
    return [(x["line"], y["name"], y["now"]) for x in found["stale"] for y in x["references"]]


@pytest.mark.parametrize(("filter", "requests"), [("blob:none", 1), ("tree:0", 2)])
def test_what_is_needed_comes_in_one_request_and_only_once(clone, filter, requests):
    whole, data = said(report()), git("rev-parse", "HEAD~:data.csv")
    fetches = clone(filter)
    run = check("--json")
    assert said(json.loads(run.stdout)) == whole and len(whole) == 3
    assert "from origin, in one request" in run.stderr
    assert not check().stderr and instructions.statements()
    assert fetches() == requests
    assert Git(Path.cwd()).lacks(data)


def test_a_remote_that_is_gone_is_no_answer(clone, tmp_path):
    clone()
    git("remote", "set-url", "origin", str(tmp_path / "nowhere"))
    run = check()
    assert run.exit_code == 2 and "Nothing was checked" in run.stderr


def test_a_user_who_forbids_lazy_fetches_gets_none(clone, monkeypatch):
    fetches = clone()
    monkeypatch.setenv("GIT_NO_LAZY_FETCH", "1")
    assert (check().exit_code, fetches()) == (2, 0)


def test_with_too_much_code_to_fetch_the_rest_is_checked(clone, monkeypatch):
    fetches = clone()
    monkeypatch.setattr(partial, "MOST_CODE", 0)
    run = check("--json")
    assert [x["line"] for x in json.loads(run.stdout)["stale"]] == [1, 2]
    assert "too many to fetch" in run.stderr and fetches() == 1


def test_no_large_data_file_is_opened_but_large_source_is(monkeypatch):
    filler = "1,2\n" * 300_000
    code = "def load_user(): pass\ndef save_user(): pass\n"
    commit("Start", {"AGENTS.md": "- `load_user`\n- `save_user`\n", "a.py": code, "a.json": filler})
    old = git("rev-parse", "HEAD:a.json")
    commit("Tidy", {"a.py": f"{filler}def save_user(): pass\n", "a.json": f"{filler}1"})
    read, opened, objects = [], timeline.opened, Git.objects
    monkeypatch.setattr(timeline, "opened", lambda x: read.append(Path(x).name) or opened(x))
    monkeypatch.setattr(Git, "objects", lambda git, ids: read.extend(ids) or objects(git, ids))
    assert stale() == ["AGENTS.md:1"]
    assert "a.py" in read and not {"a.json", old} & set(read)
