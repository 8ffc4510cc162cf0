"""What counts as a stale reference: each case is a line, a tree, and a commit that changes it."""

import pytest

from stilltrue import instructions
from tests.instructions.checker.repos import commit

pytestmark = pytest.mark.usefixtures("repository")

CODE = "def main():\n    return 'a program long enough to be known again'\n"
APP, GONE = {"src/app.py": CODE}, {"src/app.py": None}
MOVED = {**GONE, "lib/main.py": CODE}
TREE = "```\nshop/\n├── src/\n│   ├── app.py  # starts it\n│   └── db.py\n└── README.md\n```"


def scripts(path="package.json", **named):
    return {path: {"scripts": named}}


def needs(**named):
    return {"package.json": {"dependencies": named}}


def project(*requirements, python=">=3.10"):
    listed = f'requires-python = "{python}"\ndependencies = {list(requirements)}'
    return {"pyproject.toml": f"[project]\n{listed}\n"}


def found(text, before, after, path="AGENTS.md"):
    commit("Start", {path: text, **before})
    assert instructions.findings() == []
    commit("Change", after)
    return [(x.name, x.now) for each in instructions.findings() for x in each.references]


@pytest.mark.parametrize(
    "text",
    [
        "Start at `src/app.py`.",
        "Start at src/app.py.",
        "Start at `./src/app.py:12`.",
        "Start at `src\\app.py`.",
        "Start at `app.py`.",
        "Start at `src.app`.",
        "Never edit `src/app.py` by hand.",
        "The legacy entry is `src/app.py`.",
        "It has moved to `src/app.py`.",
        "See [the app](src/app.py#L3).",
        "See [the app].\n\n[the app]: src/app.py",
        "@src/app.py",
        "## The app (`src/app.py`)",
        "In `src/app.py`:\n\n- Be brief.",
        "| File | Job |\n|---|---|\n| `src/app.py` | Starts it |",
        "Run `pytest src/app.py::test_one -q`.",
        "```sh\ncd src\npython app.py\n```",
        "    python src/app.py",
        "```python\n# src/app.py\nmain()\n```",
        "```\nsrc/\n  app.py    Starts it\n  db.py     Keeps it\n```",
        "<rules>\nStart at `src/app.py`.\n</rules>",
        TREE,
    ],
)
def test_a_moved_file_is_found_however_it_is_written(text):
    assert found(text, {**APP, "src/db.py": ""}, MOVED) == [("src/app.py", "lib/main.py")]


@pytest.mark.parametrize(
    ("text", "before", "after", "name", "now"),
    [
        ("Code is in `src/`.", APP, {**GONE, "lib/app.py": CODE}, "src/", "lib/"),
        (
            "Build `src/app.py` into `out/`.",
            {**APP, ".gitignore": "out/"},
            GONE,
            "src/app.py",
            None,
        ),
        ("Read `src/app.py`.", APP, {**GONE, "a/src/app.py": CODE}, "src/app.py", "a/src/app.py"),
        (
            "Tests match `src/**/*.py`.",
            APP,
            {**GONE, "src/app.ts": ""},
            "src/**/*.py",
            "src/**/*.ts",
        ),
        ("---\nglobs: src/*.{py,pyi}\n---\n", APP, GONE, "src/*.{py,pyi}", None),
        ("Read [it](a%20b/é.md).", {"a b/é.md": "x"}, {"a b/é.md": None}, "a b/é.md", None),
        ("Run `npm run unit`.", scripts(unit="jest"), scripts(test="jest"), "unit", "test"),
        ("Run npm run unit first.", scripts(unit="jest"), scripts(), "unit", None),
        ("Run `pnpm test:e2e`.", scripts(**{"test:e2e": "x"}), scripts(), "test:e2e", None),
        (
            "`yarn dev`",
            scripts(dev="x"),
            scripts() | scripts("a/package.json", dev="x"),
            "dev",
            "dev in a/package.json",
        ),
        ("`make -j 4 all lint`", {"Makefile": "all lint:\n"}, {"Makefile": "all:\n"}, "lint", None),
        ("`just fmt`", {"justfile": "fmt a='b':\n  x\n"}, {"justfile": "x := 1\n"}, "fmt", None),
        ("`task gen`", {"Taskfile.yml": "tasks:\n  gen:\n"}, {"Taskfile.yml": None}, "gen", None),
        ("`mise run ci`", {"mise.toml": "[tasks.ci]\n"}, {"mise.toml": "[tasks]\n"}, "ci", None),
        ("Dates use `moment`.", needs(moment="2"), needs(dayjs="1"), "moment", None),
        ("Tests run with Jest.", needs(jest="29"), needs(vitest="1"), "jest", None),
        ("`uv run mypy .`", project("mypy"), {**project("ty"), "a.py": "mypy = 1"}, "mypy", None),
        (
            "We are on React 18.",
            needs(react="^18.2.0"),
            needs(react="^19.0.0"),
            "react 18",
            "^19.0.0",
        ),
        ("It needs Python 3.10+.", project(), project(python=">=3.12"), "python 3.10", ">=3.12"),
        (
            "Use `Django>=4.2`.",
            project("django>=4.2,<5"),
            project("django==5.1"),
            "django 4.2",
            "==5.1",
        ),
        (
            "Go 1.22 is needed.",
            {"go.mod": "go 1.22.3\n"},
            {"go.mod": "go 1.24\n"},
            "go 1.22",
            "1.24",
        ),
        (
            "Errors use `anyhow`.",
            {"Cargo.toml": '[dependencies]\nanyhow = { version = "1" }'},
            {"Cargo.toml": "[dependencies]"},
            "anyhow",
            None,
        ),
        (
            "Run `npm install`.",
            {"package-lock.json": "{}"},
            {"package-lock.json": None, "pnpm-lock.yaml": "x"},
            "npm",
            "pnpm",
        ),
        (
            "Call `load_user()`.",
            {"a.py": "def load_user(id: int):\n  pass"},
            {"a.py": "def find_user(id: int):\n  pass  ", "CHANGELOG.md": "Renamed load_user."},
            "load_user",
            "find_user",
        ),
        (
            "Use `Db.openPool`.",
            {"a.go": "func (d Db) openPool() {"},
            {"a.go": "// openPool"},
            "openPool",
            None,
        ),
        ("`cargo test it_is_fast`", {"a.rs": "fn it_is_fast()"}, {"a.rs": ""}, "it_is_fast", None),
        (
            "Pass `--dry-run`.",
            {"a.py": 'p.add_argument("--dry-run")'},
            {"a.py": ""},
            "--dry-run",
            None,
        ),
        ("Set `API_TOKEN`.", {"a.js": "process.env.API_TOKEN"}, {"a.js": ""}, "API_TOKEN", None),
        (
            "```sh\nLOG_LEVEL=1 go run .\n```",
            {"a.go": '"LOG_LEVEL"'},
            {"a.go": ""},
            "LOG_LEVEL",
            None,
        ),
    ],
)
def test_each_kind_of_reference_goes_stale(text, before, after, name, now):
    assert found(text, before, after) == [(name, now)]


@pytest.mark.parametrize(
    "text",
    [
        "Don't use `src/app.py`; we removed it.",
        "`src/app.py` was deleted in May.",
        "There is no `src/app.py` any more.",
        "Use the library, not `src/app.py`.",
        "Prefer the library over `src/app.py`.",
        "Do not recreate `src/app.py`.",
        "Read `src/app.py` if it exists.",
        "## Removed\n\n- `src/app.py`",
        "Name files plainly, e.g. `app.py`.",
        "Follow the naming conventions, like `app.py`.",
        "Example naming: `db.py`, `app.py`",
        "```sh\n# Wrong\npython src/app.py\n```",
        "Add `src/<name>.py`, `src/example.py` or `path/to/app.py`.",
        "See https://example.com/src/app.py and `other/src/app.py` and `../src/app.py`.",
        "<!-- `src/app.py` -->\n\n~~`src/app.py`~~ Hello.",
        "Start at `src/app.py`. <!-- stilltrue: keep -->",
        "```sh\npython src/app.py  # stilltrue: keep\n```",
    ],
)
def test_a_line_that_does_not_need_the_file_is_no_finding(text):
    assert found(text, APP, GONE) == []


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("Edit `src/app.py`.", APP, {**GONE, ".gitignore": "app.py"}),
        (
            "Output is in `dist`, `dist/`.",
            {"dist/a.js": ""},
            {"dist/a.js": None, ".gitignore": "/dist/"},
        ),
        ("Read the file.", {"file/a": ""}, {"file/a": None}),
        ("See your profile.", {"profile/a.js": ""}, {"profile/a.js": None}),
        ("Edit `config.go`.", {"vendor/x/config.go": ""}, {"vendor/x/config.go": None}),
        ("Call `NewClient`.", {"vendor/a.go": "func NewClient() {"}, {"vendor/a.go": None}),
        (
            "```js\nshowTask(1)\nfunction showTask(id) {}\n```",
            {"a.js": "function showTask() {"},
            {"a.js": ""},
        ),
        ("```js\nmockRun()\n```", {"a.test.js": "const mockRun = f()"}, {"a.test.js": ""}),
        ("Edit `app.py`.", APP, {**GONE, "lib/app.py": CODE}),
        ("`pnpm -r test`", scripts(test="x"), scripts() | scripts("a/package.json", test="x")),
        ("`cd a && npm test`", scripts(test="x"), scripts() | scripts("a/package.json", test="x")),
        ("`npm test`", scripts(test="x"), {"package.json": "<<<<<<< ours"}),
        ("`make lint`", {"Makefile": "lint:\n"}, {"Makefile": "include a/b.mk", "a/b.mk": "lint:"}),
        ("`make test-a`", {"Makefile": "test-a:\n"}, {"Makefile": "test-%:\n"}),
        ("Lint with `ruff`.", project("ruff"), {**project(), "ci.yml": "run: uvx ruff"}),
        ("At the moment it is slow.", needs(moment="2"), needs()),
        ("We are on React 18.", needs(react="18.2.0"), needs(react="18.3.1")),
        ("We are on React 18.", needs(react="18.2.0"), needs(react="catalog:")),
        (
            "`npm install -g x`",
            {"package-lock.json": ""},
            {"package-lock.json": None, "yarn.lock": ""},
        ),
        ("Run `npm ci`.", {"package-lock.json": "{}"}, {"package-lock.json": None}),
        ("Check `isReady`.", {"a.js": "f(() => {\n  const isReady = 1"}, {"a.js": ""}),
        ('Call `log({ name: "jobName" })`.', {"a.js": "function jobName() {"}, {"a.js": ""}),
        ("Use `useEffect` sparingly.", {"a.js": "useEffect(f)"}, {"a.js": ""}),
        (
            "Call `load_user`.",
            {"a.py": "def load_user(): 1"},
            {"a.py": "", "b.py": "def load_user(): 2"},
        ),
        ("Pass `--dry-run`.", {"a.rs": 'long("dry-run")'}, {"a.rs": "dry_run: bool"}),
        ("`cargo test --no-fail-fast`", {"ci.yml": "cargo test --no-fail-fast"}, {"ci.yml": ""}),
    ],
)
def test_what_is_still_there_or_was_never_ours_is_no_finding(text, before, after):
    assert found(text, before, after) == []


@pytest.mark.parametrize(
    "text",
    ["`src/app.py` wurde entfernt.", "N'utilisez plus `src/app.py`.", "`src/app.py` 已被删除。"],
)
def test_a_line_in_another_language_that_came_with_the_loss_may_speak_of_it(text):
    assert found("Start at `src/app.py`.", APP, {**GONE, "AGENTS.md": text}) == []


def test_a_line_in_another_language_that_came_before_the_loss_is_stale():
    assert found("Alles beginnt in `src/app.py`.", APP, GONE) == [("src/app.py", None)]


def test_a_nested_file_speaks_for_its_own_folder():
    before = {"a/types.ts": "a", "b/types.ts": "b", "docs/x.md": "x"}
    text = "Types are in `types.ts`. See [x](../docs/x.md)."
    assert found(text, before, {"a/types.ts": None}, "a/AGENTS.md") == [("a/types.ts", None)]


@pytest.mark.parametrize(("before", "during", "count"), [(3, 0, 0), (0, 3, 1)])
def test_a_path_that_came_after_its_line_counts_only_if_it_stayed(before, during, count):
    commit("Start", "Drafts go in `drafts/`.")
    for files in [*[{}] * before, {"drafts/a.md": "a"}, *[{}] * during, {"drafts/a.md": None}]:
        commit("Work", files)
    assert len(instructions.findings()) == count


def test_a_folder_that_comes_and_goes_is_no_finding():
    commit("Start", "Notes go in `changes/next/`.")
    for _ in range(3):
        commit("Note", {"changes/next/a.md": "a"})
        commit("Release", {"changes/next/a.md": None})
    assert instructions.findings() == []


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Start at `src/app.py`.", 1),
        ("This is the stack.\n\n- Server: Flask, Gunicorn, Redis, Celery (`src/app.py`)", 1),
        ("The legacy entry is `src/app.py`.", 0),
        ("Put it in `app.py`.", 0),
        ("Lint `src/*.py`.", 0),
        ("Try `src/example.py`.", 0),
    ],
)
def test_a_line_written_after_the_removal_is_stale_only_if_it_plainly_means_that_file(text, count):
    commit("Start", {**APP, "src/example.py": ""})
    commit("Remove", {**GONE, "src/example.py": None})
    commit("Write", text)
    assert len(instructions.findings()) == count
