"""`stilltrue check --fix` changes only what is certain."""

from pathlib import Path

import pytest

from tests.instructions.checker.repos import check, commit, git, move, write

pytestmark = pytest.mark.usefixtures("repository")

FILES = {"src/app.py": "print('app')\n", "src/db.py": "print('db')\n", "Makefile": "lint:\nall:\n"}
DROP = {"src/app.py": None, "Makefile": "all:\n"}


def fixed(path="AGENTS.md"):
    assert check("--fix").exit_code == 1
    return Path(path).read_bytes().decode()


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        (
            "Edit `src/app.py:3`, and be brief.\r\n",
            "src/app.py",
            "lib/a.py",
            "Edit `lib/a.py:3`, and be brief.\r\n",
        ),
        ("[src/app.py](../src/app.py#top)", "src/app.py", "web/a.py", "[web/a.py](a.py#top)"),
        ("`/src/` and `python ./src/db.py`", "src", "lib", "`/lib/` and `python ./lib/db.py`"),
        ("Edit `app.py`.", "src/app.py", "src/main.py", "Edit `main.py`."),
        (
            "```sh\ncd src\npython app.py\n```",
            "src/app.py",
            "src/a/b.py",
            "```sh\ncd src\npython a/b.py\n```",
        ),
        ("```\nsrc/\n└── app.py\n```", "src/app.py", "src/main.py", "```\nsrc/\n└── main.py\n```"),
        ("```\nsrc/\n└── app.py\n```", "src/app.py", "lib/app.py", None),
        ("Run `python src/app.py`.", "src/app.py", "src/my app.py", None),
        ("Import `src.app`.", "src/app.py", "src/main.py", None),
    ],
)
def test_a_renamed_path_is_rewritten_as_it_was_written_or_else_left(text, old, new, expected):
    commit("Start", {"web/AGENTS.md": text, **FILES})
    move(old, new)
    assert fixed("web/AGENTS.md") == (expected or text)
    assert check().exit_code == (0 if expected else 1)
    assert not Path("web/AGENTS.md.stale").exists()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- `src/app.py`: the entry point\n- Be brief.\n", "- Be brief.\n"),
        ("Run `make lint` before a commit. Be brief.\n", "Be brief.\n"),
        ("Be brief. The entry point is in `src/app.py`.\n", "Be brief.\n"),
        ("- **Lint**: `make lint`\n- See [the app](src/app.py).\n", ""),
        ("|A|B|\n|-|-|\n| `src/app.py` | Starts it |\n|c|d|\n", "|A|B|\n|-|-|\n|c|d|\n"),
        ("```sh\nmake lint  # lints\nmake all\n```\n", "```sh\nmake all\n```\n"),
        ("```\nsrc/\n├── app.py\n└── db.py\n```\n", "```\nsrc/\n└── db.py\n```\n"),
        ("See `src/app.py`. # of workers is 4.\n", "\\# of workers is 4.\n"),
    ],
)
def test_what_the_tree_proves_gone_is_moved_out(text, expected):
    commit("Start", {"AGENTS.md": text, **FILES})
    id = commit("Tidy", DROP)
    assert fixed() == expected
    assert f"is gone (commit {id[:8]}" in Path("AGENTS.md.stale").read_text()


@pytest.mark.parametrize(
    "text",
    [
        "Edit `src/app.py` and `src/db.py`.",
        "Run `make lint` and keep functions short.",
        "Run `make lint all`.",
        "Run `make lint && make all`.",
        "Run `ruff check src/app.py src/db.py`.",
        "Timestamps are in UTC (see `src/app.py`).",
        "Timestamps are in UTC, as `src/app.py` shows.",
        "`src/app.py` starts it; never commit secrets.",
        "`src/app.py` startet alles und Geheimnisse bleiben geheim.",
        "`src/app.py` 是入口但不要提交密钥",
        "This is the app.\n\n`src/app.py` startet alles und Geheimnisse bleiben geheim.",
        "See `src/app.py`. It keeps time in UTC.",
        "- `src/app.py`\n  - Be brief.",
        "## `src/app.py`",
        "```sh\nmake lint && make all\n```",
        "```sh\nruff check \\\n  src/app.py\n```",
    ],
)
def test_a_line_with_a_true_part_is_shown_and_left(text):
    commit("Start", {"AGENTS.md": text, **FILES})
    commit("Tidy", DROP)
    assert fixed() == text


def test_a_line_that_was_reworded_after_the_loss_is_left():
    commit("Start", {"AGENTS.md": "See `src/app.py`.", **FILES})
    commit("Tidy", {"AGENTS.md": "`src/app.py` has had its day.", **DROP})
    assert fixed() == "`src/app.py` has had its day."


def test_nothing_is_moved_out_for_a_deletion_that_is_not_committed():
    commit("Start", {"AGENTS.md": "See `src/app.py`.", **FILES})
    write(DROP)
    assert fixed() == "See `src/app.py`."


@pytest.mark.parametrize("name", ["CLAUDE.local.md", "a [b]/CLAUDE.local.md"])
def test_the_archive_of_an_ignored_file_is_ignored_too(name):
    commit("Start", {name: "See `src/app.py`.\n", ".gitignore": "*.local.md\n", **FILES})
    commit("Tidy", DROP)
    assert fixed(name) == "" and Path(f"{name}.stale").exists()
    git("add", "-A")
    assert git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("link", "exists"), [("symlink_to", True), ("symlink_to", False), ("hardlink_to", True)]
)
def test_an_archive_that_is_a_link_is_refused(tmp_path, link, exists):
    commit("Start", {"AGENTS.md": "See `src/app.py`.", **FILES})
    commit("Tidy", DROP)
    outside = tmp_path / "outside"
    write({outside: "" if exists else None})
    getattr(Path("AGENTS.md.stale"), link)(outside)
    assert "is a link" in check("--fix").stderr
    assert Path("AGENTS.md").read_text() == "See `src/app.py`."
    assert outside.read_text() == "" if exists else not outside.exists()
