"""A command whose name has left its manifest is stale only if its runner can't find it another way.

Each case is a command, and the tree after a commit has taken its name out of the plain manifest.
"""

import json
import re
from pathlib import Path

import pytest

from stilltrue import instructions
from tests.instructions.checker.repos import check, commit, git, report

pytestmark = pytest.mark.usefixtures("repository")

RUN = "\n\t@echo ran\n"
TASK = "version: '3'\n"
PROJECT = '[project]\nname = "shop"\nversion = "1"\n'


def make(text, **others):
    return {"Makefile": text, **others}


def package(**fields):
    return {"package.json": {"name": "shop", "version": "1.0.0", **fields}}


def plain(command):
    """The manifest that defines a command's last word in the plainest way."""
    program, name = command.split()[0], command.split()[-1]
    body = "echo ran"
    if program in ("uv", "poetry"):
        return {"pyproject.toml": f'{PROJECT}[project.scripts]\n{name} = "shop:main"\n'}
    if program in ("poe", "pdm", "hatch"):
        table = {"poe": "poe.tasks", "pdm": "pdm.scripts", "hatch": "hatch.envs.default.scripts"}
        return {"pyproject.toml": f'{PROJECT}[tool.{table[program]}]\n{name} = "{body}"\n'}
    return {
        "make": {"Makefile": f"{name}:{RUN}"},
        "just": {"justfile": f"{name}:{RUN}"},
        "task": {"Taskfile.yml": f"{TASK}tasks:\n  {name}: {body}\n"},
        "rake": {"Rakefile": f"task '{name}' do\nend\n"},
        "mise": {"mise.toml": f'[tasks]\n"{name}" = "{body}"\n'},
        "deno": {"deno.json": {"tasks": {name: body}}},
        "composer": {"composer.json": {"scripts": {name: body}}},
    }.get(program, package(scripts={name: body}))


TYPESCRIPT = package(devDependencies={"typescript": "5"})
IGNORED = {".gitignore": "node_modules/\n.venv/\n*.local.*\n"}
PNPM_LOCK = "lockfileVersion: '9.0'\n\npackages:\n\n  typescript@5.0.0:\n    resolution: {}\n"
YARN_LOCK = '\n__metadata:\n  version: 8\n\n"typescript@npm:5":\n  bin:\n    tsc: bin/tsc\n'
BUN_LOCK = '{\n  "packages": {\n    "typescript": ["typescript@5", "", { "bin": { "tsc": "x" } }],'
NPM_LOCK = {"packages": {"node_modules/typescript": {"bin": {"tsc": "bin/tsc"}}}}
INSTALLED = {"node_modules/typescript/package.json": {"bin": {"tsc": "bin/tsc"}}, **IGNORED}

STILL_RUN = [
    ("make lint", make(f"TASKS = lint test\n$(TASKS):{RUN}")),
    ("make lint", make(f"A := test\nA += lint\nB = ${{A}}\n$(B): ## x=1{RUN}")),
    ("make lint", make(f"test \\\n  lint \\\n  docs:{RUN}")),
    ("make lint", make(f"lint \\\n  test:{RUN}")),
    ("make lint", make(f"ifndef CI\n  lint:{RUN}endif\n")),
    ("make lint", make(f"ifdef NOPE\nT = a\nelse\nT = lint\nendif\n$(T):{RUN}")),
    ("make lint", make(f"ifdef NOPE\nT = a\nendif\nT ?= lint\n$(T):{RUN}")),
    ("make lint", make(f"lint test &:{RUN}")),
    ("make lint", make(f"./lint::{RUN}")),
    ("make lint", make("lint: ; @A=1 echo ran\r\n")),
    ("make lint", make(".RECIPEPREFIX = >\nall:\n>echo a\nlint:\n>echo ran\n")),
    ("make lint", make("include build/rules\n", **{"build/rules": f"lint:{RUN}"})),
    ("make lint", make("D = a\n-include $(D)/*.inc\n", **{"a/b.inc": f"lint:{RUN}"})),
    ("make lint", make("include $(wildcard a/*)\n", **{"a/b": "include c", "c": f"lint:{RUN}"})),
    ("make lint", make("include $(CURDIR)/rules\n", rules=f"lint:{RUN}")),
    (
        "make lint",
        make(
            "include a/first\n",
            **{"a/first": "include $(dir $(lastword $(MAKEFILE_LIST)))b", "a/b": f"lint:{RUN}"},
        ),
    ),
    ("make lint", make("-include a.local.x\n", **{"a.local.x": f"lint:{RUN}"}, **IGNORED)),
    ("make lint", make(f"define rule\n$(1):{RUN}endef\n$(eval $(call rule,lint))\n")),
    ("make lint-a", make("$(foreach x,a b,$(eval lint-$(x): ; @echo ran))\n")),
    ("make lint-a", make(f"$(addprefix lint-,a b): lint-%:{RUN}")),
    ("make lint-a", make(f"P = a b\n$(P:%=lint-%):{RUN}")),
    ("make api", make(f"$(notdir $(wildcard cmd/*)):{RUN}", **{"cmd/api/main.go": ""})),
    ("make a.html", make(f".SUFFIXES: .md .html\n.md.html:{RUN}", **{"a.md": ""})),
    ("make -f ci.rules lint", {"ci.rules": f"lint:{RUN}"}),
    ("make -Ca lint", {"a/Makefile": f"T = lint\n$(T):{RUN}"}),
    ("make -I lint", make(f"all:{RUN}")),
    ("npm start", {**package(), "server.js": ""}),
    ("npm run start", {**package(), "server.js": ""}),
    ("pnpm start", {**package(), "server.js": ""}),
    ("npm restart", package(scripts={"start": "echo ran"})),
    ("npm run env", package()),
    ("npm run --if-present lint", package()),
    ("npm version", package()),
    ("pnpm list", package()),
    ("pnpm lint", {"package.yaml": "scripts:\n  lint: echo ran\n"}),
    ("pnpm lint", {"package.json5": "{scripts: {lint: 'echo ran'}}"}),
    ("pnpm exec tsc", TYPESCRIPT),
    ("pnpm tsc", {**TYPESCRIPT, **INSTALLED}),
    ("yarn tsc", {**TYPESCRIPT, "yarn.lock": YARN_LOCK}),
    ("bun run tsc", {**TYPESCRIPT, "bun.lock": BUN_LOCK}),
    ("nr tsc", {**TYPESCRIPT, "package-lock.json": NPM_LOCK}),
    (
        "pnpm lint",
        {
            **package(devDependencies={"tools": "workspace:*"}),
            "tools/package.json": {"name": "tools", "bin": {"lint": "a.js"}},
        },
    ),
    (
        "yarn lint:css",
        {
            **package(workspaces=["a"]),
            ".yarnrc.yml": "",
            "a/package.json": {"scripts": {"lint:css": "echo ran"}},
        },
    ),
    ("bun run seed", {**package(), "seed.ts": ""}),
    ("deno task lint", {"deno.jsonc": '{\n// Tasks.\n"tasks": {"lint": "echo ran",},\n}'}),
    ("deno task lint", {"deno.json": '{/* Tasks. */ "tasks": {"lint": "echo ran"}}'}),
    ("deno task lint", package(scripts={"lint": "echo ran"})),
    ("deno task -c ci.json lint", {"ci.json": {"tasks": {"lint": "echo ran"}}}),
    ("just docs", {"justfile": "mod docs\n", "docs/mod.just": f"build:{RUN}"}),
    ("just docs", {"justfile": "mod? docs 'a/b'\n", "a/b": f"build:{RUN}"}),
    ("just lint", {"justfile": "import 'a/b'\n", "a/b": "import? 'c'\n", "a/c": f"lint:{RUN}"}),
    ("just lint", {"JUSTFILE": f"lint:{RUN}"}),
    ("just lint", {"justfile": f"lint a='x' \\\n  b=('y' +\n'z'):{RUN}"}),
    ("just lint", {"justfile": f"a:\n  echo it's\n[group('x')]\n@lint *b:{RUN}"}),
    ("just -f ci lint", {"ci": f"lint:{RUN}"}),
    ("task lint", {"Taskfile.yml": f"{TASK}tasks: {{lint: echo ran}}\n"}),
    ("task lint", {"Taskfile.yml": f"{TASK}tasks:\n      lint: echo ran\n"}),
    ("task lint-a", {"Taskfile.yml": f"{TASK}tasks:\n  lint-*: echo ran\n"}),
    (
        "task d:lint",
        {
            "Taskfile.yml": f"{TASK}includes:\n  docs: {{taskfile: a/b.yml, aliases: [d]}}\n",
            "a/b.yml": f"{TASK}tasks:\n  check: {{aliases: [lint], cmd: echo ran}}\n",
        },
    ),
    (
        "task lint",
        {
            "Taskfile.yml": f"{TASK}includes:\n  a: {{taskfile: a.yml, flatten: true}}\n",
            "a.yml": f"{TASK}tasks:\n  lint: echo ran\n",
        },
    ),
    (
        "task docs",
        {
            "Taskfile.yml": f"{TASK}includes:\n  docs: ./a\n",
            "a/Taskfile.yml": f"{TASK}tasks:\n  default: echo ran\n",
        },
    ),
    *(
        ("mise run lint", {path: '[tasks.lint]\nrun = "echo ran"\n', **IGNORED})
        for path in (
            *(".config/mise/config.toml", ".config/mise.toml", ".config/mise/conf.d/a.toml"),
            *(".mise/config.toml", "mise/config.toml", "mise.local.toml"),
        )
    ),
    ("mise -E ci run lint", {"mise.ci.toml": '[tasks]\nlint = "echo ran"\n'}),
    ("mise run lint", {"mise.toml": 'task_config.includes = ["a.toml"]', "a.toml": 'lint = "ls"'}),
    ("mise run a:b", {"mise.toml": 'task_config.includes = ["bin"]', "bin/a/b.sh": "#!/bin/sh"}),
    ("mise run lint", {".mise/tasks/lint/_default": "#!/bin/sh\n"}),
    ("mise run lint", {"mise-tasks/check": '#!/bin/sh\n#MISE alias="lint"\n'}),
    ("mise fmt", {"mise.toml": ""}),
    ("rake lint", {"rakefile.rb": "multitask lint: [] do\nend\n"}),
    ("rake -f ci.rb db:seed", {"ci.rb": "namespace :db do\n  task :seed\nend\n"}),
    (
        "composer lint",
        {"composer.json": {"scripts": {"cs": "echo ran"}, "scripts-aliases": {"cs": ["lint"]}}},
    ),
    ("composer show", {"composer.json": {"require": {"php": "*"}}}),
    ("poe lint", {"poe_tasks.yaml": "tasks:\n  lint: echo ran\n"}),
    (
        "poe lint",
        {"pyproject.toml": 'tool.poe.include = "a.json"', "a.json": {"tasks": {"lint": "ls"}}},
    ),
    ("hatch run lint", {"pyproject.toml": PROJECT, "hatch.toml": 'envs.default.scripts.lint="ls"'}),
    ("hatch version", {"pyproject.toml": PROJECT}),
    ("uv run shop-ui", {"pyproject.toml": f'{PROJECT}gui-scripts.shop-ui = "shop:main"'}),
    ("uv run --with cowsay cowsay", {"pyproject.toml": PROJECT}),
]

MAY_RUN = [
    ("make lint", make(f"$(shell echo lint):{RUN}"), "Makefile:1"),
    ("make lint", make(f"T != echo lint\n$(T):{RUN}"), "Makefile:2"),
    ("make lint", make(f"$(FROM_THE_ENVIRONMENT):{RUN}"), "Makefile:1"),
    ("make T=lint lint", make(f"T = a\n$(T):{RUN}"), "Makefile:2"),
    ("make lint-a", make(f"$(addprefix lint-,$(shell echo a)):{RUN}"), "Makefile:1"),
    ("make lint", make("$(eval $(shell echo lint:))\n"), "Makefile:1"),
    ("make lint", make(f"all:\n.DEFAULT:{RUN}"), "Makefile:2"),
    ("make lint", make("include ../shared/rules\n"), "Makefile:1"),
    ("make lint", make("include $(shell echo rules)\n"), "Makefile:1"),
    ("make lint", make("-include node_modules/a/rules\n", **IGNORED), "Makefile:1"),
    ("make lint", make("-include rules\nrules:\n\techo lint: > $@\n"), "Makefile:1"),
    ("make lint", make("all:\n<<<<<<< ours\n"), "Makefile:2"),
    ("make lint", make("A = $(A) $(A)\n$(A):\n"), "Makefile:2"),
    ("make lint", make("A := aa\n" + "A := $(A) $(A)\n" * 60 + "$(A):\n"), "Makefile:"),
    ("make lint", make("all:\n", **{"lint.sh": "echo ran"}), "lint.sh"),
    ("make test", {"CMakeLists.txt": "enable_testing()"}, "CMakeLists.txt"),
    ("make lint", {".gitignore": "Makefile"}, "generated"),
    ("make -C build test", make("all:\n"), "folder"),
    ("make -f ../other.mk lint", make("all:\n"), "can't be read|isn't here"),
    ("npm run --loglevel verbose", package(), "--loglevel"),
    ("pnpm tsc", TYPESCRIPT, "dependency"),
    ("yarn tsc", {**TYPESCRIPT, "yarn.lock": "# yarn lockfile v1\n"}, "dependency"),
    ("pnpm tsc", {**TYPESCRIPT, "pnpm-lock.yaml": f"{PNPM_LOCK}    hasBin: true\n"}, "dependency"),
    ("pnpm lint", {**package(), "node_modules/.bin/lint": "", **IGNORED}, "installed"),
    ("yarn tsc", {**package(), "yarn.lock": YARN_LOCK}, "typescript"),
    ("yarn outdo", {**package(), ".yarnrc.yml": "plugins:\n  - path: a.cjs\n"}, "plugin"),
    ("deno task lint", {"deno.jsonc": '{"tasks": {'}, "deno.jsonc can't be read"),
    ("just lint", {"justfile": "import x'$HOME/a'\n"}, "justfile:1"),
    ("just lint", {"justfile": "a:\n  b\n\nimport? '~/a'\n"}, "justfile:4"),
    ("just lint", {"justfile": "set fallback\n"}, "justfile:1"),
    ("just lint", {"justfile": "a := (\nb:\n"}, "justfile:1"),
    ("task a:lint", {"Taskfile.yml": f"{TASK}includes:\n  a: '{{{{.A}}}}/b.yml'\n"}, "includes"),
    ("task a:lint", {"Taskfile.yml": f"{TASK}includes:\n  a: https://a.invalid/b\n"}, "includes"),
    ("task lint", {"Taskfile.yml": f"{TASK}a: &a\n  lint: ls\ntasks:\n  <<: *a\n"}, "Taskfile"),
    ("mise run lint", {"mise.toml": 'task_config.includes = ["git::a"]'}, "includes"),
    ("mise run lint", {".config/mise.toml": "[tasks"}, "mise.toml can't be read"),
    ("rake lint", {"Rakefile": "%w[lint test].each { |name| task name }\n"}, "Rakefile:1"),
    ("rake lint-a", {"Rakefile": 'A = "a"\ntask "lint-#{A}"\n'}, "Rakefile:2"),
    ("rake build", {"Rakefile": 'require "bundler/gem_tasks"\n'}, "Rakefile:1"),
    ("rake db:seed", {"Rakefile": "Rails.application.load_tasks\n"}, "Rakefile:1"),
    ("composer test", {"composer.json": {"scripts": {"test-all": "echo ran"}}}, "test-all"),
    ("composer normalize", {"composer.json": {"config": {"allow-plugins": True}}}, "plugin"),
    ("poe lint", {"pyproject.toml": 'tool.poe.include_script = "a:tasks"'}, "pyproject.toml"),
    ("pdm run pytest", {"pyproject.toml": f'{PROJECT}dependencies = ["a"]'}, "dependency"),
    ("uv run shop-cli", {"pyproject.toml": f'{PROJECT}dependencies = ["a"]'}, "dependency"),
    ("uv run shop-cli", {"pyproject.toml": f'{PROJECT}dynamic = ["scripts"]'}, "backend"),
    ("uv run shop-cli", {"setup.cfg": "console_scripts =\n  shop-cli = a:b"}, "setup.cfg"),
]

GONE = [
    ("make lint", make(f".PHONY: lint test\ntest:{RUN}")),
    ("make lint", make(f"TASKS = test docs\n$(TASKS):{RUN}")),
    ("make lint", make("# lint:\nall:\n\techo lint: \\\nlint: a\n")),
    ("make lint", make("define help\nlint: checks\nendef\nexport help\nall:\n")),
    ("make lint", make(f"lint: A = 1\nall:{RUN}")),
    ("make lint", make("-include .env local.mk\ninclude a\n", a="all:\n")),
    ("make lint", make(f"BIN ?= $(shell go env GOPATH)/bin\n$(BIN)/a $(BIN):{RUN}")),
    ("make lint", make(f"V := $(shell date)\nifeq ($(V),)\n$(error No date)\nendif\nall:{RUN}")),
    ("make lint", make(f"S = $(wildcard *.c)\n$(S:.c=.o) test-%:{RUN}", **{"a.c": ""})),
    ("make -s lint", make("all:\n", **{"a/Makefile": "$(shell ls):\n"})),
    ("npm start", package()),
    ("npm run tsc", {**TYPESCRIPT, **INSTALLED}),
    ("pnpm lint", TYPESCRIPT),
    (
        "pnpm test",
        {
            **package(devDependencies={"@playwright/test": "1"}),
            "pnpm-lock.yaml": "packages:\n  '@playwright/test@1.0.0':\n    hasBin: true\n",
        },
    ),
    ("pnpm -w lint", TYPESCRIPT),
    ("pnpm docs:api", TYPESCRIPT),
    ("pnpm storybook", package()),
    ("pnpm storybook", {**TYPESCRIPT, **INSTALLED}),
    ("pnpm storybook", {**TYPESCRIPT, "pnpm-lock.yaml": PNPM_LOCK}),
    ("yarn storybook", {**TYPESCRIPT, "yarn.lock": YARN_LOCK}),
    ("bun run storybook", {**TYPESCRIPT, "bun.lock": BUN_LOCK}),
    ("npm run lint", {**package(), "tests/broken/package.json": "{"}),
    ("deno task lint", {"deno.jsonc": '{"tasks": {\n// "lint": "ls"\n}}'}),
    ("just lint", {"justfile": "set shell := ['sh', '-c']\nmod a\nimport? 'b'\n", "a.just": ""}),
    ("just lint", {"justfile": "export A := '''\nlint:\n'''\n# lint:\nall:\n  lint: a\n"}),
    ("task lint", {"Taskfile.yml": f"{TASK}tasks:\n  a:\n    vars:\n      lint: b\n"}),
    ("task lint", {"Taskfile.yml": f"{TASK}includes:\n  a: {{taskfile: $A, optional: true}}\n"}),
    ("mise run lint", {".config/mise/config.toml": '[tasks]\na = "ls"', "mise-tasks/b": ""}),
    ("rake lint", {"Rakefile": "require 'json'\ndesc 'Tests'\ntask :test do\n  sh 'a'\nend\n"}),
    ("rake lint", {"Rakefile": "namespace :a do\n  [:b].each { |x| task x }\nend\n"}),
    ("composer lint", {"composer.json": {"scripts": {"test": "ls"}}}),
    ("poe lint", {"pyproject.toml": f'{PROJECT}tool.poe.tasks.a = "ls"\n[tool.ruff.lint]'}),
    ("uv run shop-cli", {"pyproject.toml": PROJECT}),
]


def change(command, after, before=None):
    """Returns the line that gives the command."""
    line, before = f"- Run `{command}`.\n", before or plain(command)
    commit("Start", {"AGENTS.md": line, **before})
    commit("Change", {**dict.fromkeys(before), **after})
    return line


def outcome(line):
    """What `check --fix` says of the line, whether it left the line, and the doubt that it gave."""
    found = report("--fix")
    verdict = "stale" if found["stale"] else "in doubt" if found["in_doubt"] else "true"
    doubts = [x["doubt"] for each in found["in_doubt"] for x in each["references"]]
    return verdict, Path("AGENTS.md").read_text() == line, "".join(doubts)


@pytest.mark.parametrize(("command", "after"), STILL_RUN)
def test_a_command_that_its_runner_still_resolves_is_no_finding(command, after):
    assert outcome(change(command, after)) == ("true", True, "")


@pytest.mark.parametrize(("command", "after", "reason"), MAY_RUN)
def test_what_is_not_understood_leaves_a_line_in_doubt_and_in_place(command, after, reason):
    verdict, left, doubt = outcome(change(command, after))
    assert (verdict, left) == ("in doubt", True)
    assert re.search(reason, doubt)


@pytest.mark.parametrize(("command", "after"), GONE)
def test_a_command_that_nothing_can_resolve_is_stale(command, after):
    change(command, after)
    (found,) = instructions.findings()
    assert [each.name for each in found.references] == [command.split()[-1]]


@pytest.mark.parametrize("command", ["npm run lint", "task lint", "mise run lint", "poe lint"])
def test_a_manifest_that_breaks_after_the_removal_leaves_the_line_in_doubt(command):
    (manifest,) = plain(command)
    line = change(command, plain(command.replace("lint", "test")))
    commit("Break it", {manifest: "{[: <<<<<<< ours"})
    assert outcome(line) == ("in doubt", True, f"{manifest} can't be read")


def test_a_manifest_of_the_wrong_shape_leaves_the_line_in_doubt():
    line = change("mise run lint", {"mise.toml": "task_config = 1"})
    assert outcome(line)[:2] == ("in doubt", True)


@pytest.mark.parametrize(("home", "verdict"), [("rules", "true"), ("../rules", "in doubt")])
def test_a_linked_manifest_is_followed_only_inside_the_repository(home, verdict):
    line = change("make lint", {home: f"lint:{RUN}"})
    Path("Makefile").symlink_to(home)
    commit("Link it")
    assert outcome(line)[:2] == (verdict, True)


def test_an_include_from_a_submodule_that_is_not_checked_out_leaves_doubt():
    line = change("make lint", make("-include shared/rules\n"))
    git("update-index", "--add", "--cacheinfo", f"160000,{git('rev-parse', 'HEAD')},shared")
    git("commit", "-m", "Share the rules")
    Path("shared").mkdir()
    assert outcome(line) == ("in doubt", True, "Makefile:1 may define it")


def test_an_include_that_a_sparse_checkout_holds_back_is_read():
    line = change("make lint", make("include a/rules\n", **{"a/rules": f"lint:{RUN}"}))
    git("sparse-checkout", "set", "docs")
    assert not Path("a").exists() and outcome(line) == ("true", True, "")


def test_a_recipe_of_a_module_is_found_under_its_name():
    before = {"justfile": "mod a\n", "a.just": f"lint:{RUN}"}
    line = change("just a::lint", {"justfile": "mod a 'b'\n", "b": f"lint:{RUN}"}, before)
    assert outcome(line) == ("true", True, "")
    commit("Drop it", {"b": f"test:{RUN}"})
    assert outcome(line)[0] == "stale"


@pytest.mark.parametrize("first", ["cd api && make all", "cd repo"])
def test_an_earlier_change_of_folder_does_not_hide_a_removal(first):
    text = f"```sh\n{first}\ncd web && make lint\n```\n"
    commit("Start", {"AGENTS.md": text, "api/Makefile": "all:\n", "web/Makefile": "lint:\n"})
    commit("Change", {"web/Makefile": "all:\n"})
    assert [each.line for each in instructions.findings()] == [3]


def test_an_argument_of_a_recipe_is_not_taken_for_the_justfile():
    after = {"justfile": "import 'a'\n", "a": f"lint *args:{RUN}", "b": ""}
    assert outcome(change("just lint -f b", after, plain("just lint"))) == ("true", True, "")


def test_a_script_that_only_ran_its_namesake_leaves_doubt():
    line = change("pnpm test", package(), package(scripts={"test": "test --all"}))
    assert outcome(line)[:2] == ("in doubt", True)


@pytest.mark.parametrize(
    ("left", "others", "verdict"),
    [
        ("ruff", {}, "stale"),
        ("pytest-cov", {}, "in doubt"),
        ("ruff", {"uv.lock": '[[package]]\nname = "pytest"\n'}, "in doubt"),
        ("ruff", {".venv/bin/pytest": "", **IGNORED}, "in doubt"),
    ],
)
def test_a_dependency_that_is_run_may_still_come_with_another(left, others, verdict):
    before, after = (
        {"pyproject.toml": f"{PROJECT}dependencies = {json.dumps(each)}"}
        for each in ([left, "pytest"], [left])
    )
    assert outcome(change("uv run pytest", after | others, before))[0] == verdict


def test_a_dependency_that_stood_beside_an_entry_point_does_not_provide_it():
    after = {"pyproject.toml": f'{PROJECT}dependencies = ["click"]\n'}
    before = {"pyproject.toml": f'{after["pyproject.toml"]}scripts.shop-cli = "shop:main"\n'}
    assert outcome(change("uv run shop-cli", after, before))[:2] == ("stale", False)


def test_a_name_in_no_command_is_looked_up_too():
    line = change("lint:css", {"package.yaml": "scripts:\n  lint:css: ls\n"})
    assert outcome(line) == ("true", True, "")


def test_a_target_that_a_variable_named_is_stale_once_it_leaves_the_variable():
    before, after = (make(f"TASKS = {names}\n$(TASKS):{RUN}") for names in ("lint test", "test"))
    assert outcome(change("make lint", after, before))[:2] == ("stale", False)


def test_no_code_of_the_repository_is_run():
    line = change("make lint", make("A := $(shell touch ran)\n$(file >ran)\n$(A):\n"))
    assert outcome(line)[0] == "in doubt" and not Path("ran").exists()


def test_a_doubt_is_shown_with_its_reason_and_fails_nothing(tmp_path):
    change("make lint", make("$(shell cat names):\n"))
    for options in ([], ["--db", str(tmp_path / "lines.db")]):
        run = check(*options)
        place, reason, summary = run.stdout.splitlines()
        assert (run.exit_code, place) == (0, "AGENTS.md:1: in doubt: Run `make lint`.")
        assert re.fullmatch(
            r"  target lint seems gone \(.*\), but Makefile:1 may define it", reason
        )
        assert summary.startswith("0 stale and 1 in doubt")
    assert instructions.findings() == []


def test_a_line_in_doubt_is_not_moved_on_the_word_of_the_judge(judge):
    line = "- The door is red after `make paint`.\n"
    commit("Start", {"AGENTS.md": line, **plain("make paint")})
    commit("The door is blue.", make("$(shell cat names):\n"))
    (found,) = report("--fix", "--yes", "--git-log", "HEAD")["stale"]
    assert found["references"][0]["doubt"] and Path("AGENTS.md").read_text() == line
