"""`stilltrue check` says where the files of a glob or a folder went, and mends what was renamed."""

from pathlib import Path

import pytest

from tests.instructions.checker.repos import check, commit, move, report, write

pytestmark = pytest.mark.usefixtures("repository")


def start(text, paths, name="AGENTS.md"):
    commit("Start", {name: text, **{path: f"{path.encode().hex()}\n" * 5 for path in paths}})


def shift(went):
    texts = {new: Path(old).read_text() for old, new in went.items() if new}
    commit("Reorganise", {**dict.fromkeys(went), **texts})


def mended(name="AGENTS.md"):
    """What the first stale reference is now, and the file after a fix."""
    return report("--fix")["stale"][0]["references"][0]["now"], Path(name).read_text()


@pytest.mark.parametrize(
    ("old", "new", "went"),
    [
        ("src/*.py", "lib/*.py", {"src/a.py": "lib/a.py", "src/b.py": "lib/b.py"}),
        ("src/**/*.{js,ts}", "a/b/**/*.{js,ts}", {"src/x/a.js": "a/b/x/a.js"}),
        ("src/**", "lib/**", {"src/x/a.js": "lib/x/a.js"}),
        ("*.test.js", "*.spec.js", {"a/a.test.js": "a/a.spec.js", "b/b.test.js": "b/b.spec.js"}),
        ("pk/*/src/*.js", "pk/*/lib/*.js", {"pk/a/src/a.js": "pk/a/lib/a.js"}),
        ("pk/*/", "apps/*/", {"pk/a/a.js": "apps/a/a.js", "pk/b/b.js": "apps/b/b.js"}),
        ("src/*.js", "lib/*.ts", {"src/a.js": "lib/a.ts"}),
        ("src/", "lib/", {**{f"src/{n}": f"lib/{n}" for n in "abcde"}, "src/f": "bin/f"}),
    ],
)
def test_a_glob_or_a_folder_that_moved_is_rewritten(old, new, went):
    start(f"Edit `{old}`.", went)
    shift(went)
    assert mended() == (new, f"Edit `{new}`.")
    assert check().exit_code == 0


def test_a_rules_glob_is_followed_through_several_moves_and_written_from_its_folder():
    rule = "web/.cursor/rules/a.mdc"
    start('---\nglobs: "src/*.ts"\n---\n', [f"web/src/{n}.ts" for n in "abc"], rule)
    shift({"web/src/a.ts": "web/lib/a.ts", "web/src/b.ts": "web/lib/b.ts"})
    shift({"web/src/c.ts": None})
    move("web/lib", "web/app")
    assert mended(rule) == ("web/app/*.ts", '---\nglobs: "app/*.ts"\n---\n')


@pytest.mark.parametrize(
    ("words", "now", "went"),
    [
        ("src/*.py", "in lib/ and web/", {"src/a.py": "lib/a.py", "src/b.py": "web/b.py"}),
        ("src/", "in lib/ and web/", {"src/a.py": "lib/a.py", "src/b.py": "web/b.py"}),
        ("src/", "partly in lib/a.py", {"src/a.py": "lib/a.py", "src/b.py": None}),
        ("src/*.py", "in old/", {"src/a.py": "old/a.py", "src/b.py": "old/b.py"}),
        ("views.py", "partly in b/pages.py", {"a/views.py": None, "b/views.py": "b/pages.py"}),
        ("user_views", "in a/pages.py", {"a/user_views.py": "a/pages.py"}),
    ],
)
def test_files_that_no_one_name_now_fits_are_located_and_the_line_is_left(words, now, went):
    start(f"See `{words}`.", [*went, "old/other.py"])
    shift(went)
    assert mended() == (now, f"See `{words}`.")


@pytest.mark.parametrize(("old", "new"), [("src/app.js", "src/app.ts"), ("a/app.js", "b/app.js")])
def test_a_file_that_was_rewritten_as_it_moved_is_followed(old, new):
    start(f"See `{old}`.", [old])
    commit("Rewrite", {old: None, new: "Nothing is as it was.\n"})
    assert mended() == (new, f"See `{new}`.")


def test_a_common_name_in_another_folder_is_no_rename():
    start("Edit `a/index.js` and be brief.", ["a/index.js", "c/index.js"])
    commit("Replace", {"a/index.js": None, "b/index.js": "Something else.\n"})
    assert mended()[0] is None


def test_a_move_that_is_not_staged_is_followed():
    start("See `app.py`.", ["src/app.py"])
    write({"src/main.py": Path("src/app.py").read_text(), "src/app.py": None})
    assert mended() == ("src/main.py", "See `main.py`.")


def test_a_drawn_folder_takes_its_files_along():
    start("```\nsrc/\n└── a.py\n```", ["src/a.py"])
    move("src", "lib")
    assert "Left for you" not in check("--fix").stderr
    assert Path("AGENTS.md").read_text() == "```\nlib/\n└── a.py\n```"


@pytest.mark.parametrize(
    ("command", "old", "new", "expected"),
    [
        ("npm run lint", "lint", "check", "npm run check"),
        ("npm test", "test", "unit", "npm run unit"),
        ("pnpm lint --fix", "lint", "check", "pnpm check --fix"),
        ("pnpm lint", "lint", "audit", "pnpm run audit"),
        ("lint:js", "lint:js", "check:js", "check:js"),
    ],
)
def test_a_renamed_script_is_rewritten_so_that_it_runs(command, old, new, expected):
    commit("Start", {"AGENTS.md": f"Run `{command}`.", "package.json": {"scripts": {old: "x ."}}})
    commit("Rename", {"package.json": {"scripts": {new: "x ."}}})
    assert mended() == (new, f"Run `{expected}`.")
    assert check().exit_code == 0


def test_a_target_is_followed_through_edits_and_renames():
    rest = f"# {'A long comment. ' * 20}\nall:\n\ttrue\n"
    commit("Start", {"AGENTS.md": "Run `make lint all`.", "Makefile": f"{rest}lint:\n\tflake8\n"})
    for rule in ("lint:\n\truff", "style:\n\truff", "style:\n\truff -q", "tidy:\n\truff -q"):
        commit("Change", {"Makefile": f"{rest}{rule}\n"})
    assert mended() == ("tidy", "Run `make tidy all`.")


def test_a_target_that_moved_to_another_manifest_is_left():
    scripts = {"scripts": {"lint": "x"}}
    commit("Start", {"AGENTS.md": "Run `npm run lint`.", "package.json": scripts})
    commit("Move", {"package.json": {}, "web/package.json": scripts})
    assert mended() == ("lint in web/package.json", "Run `npm run lint`.")
