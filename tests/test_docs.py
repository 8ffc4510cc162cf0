"""Every example in the README and the manual is run, with the real models where it uses them."""

import doctest
import os
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

_ID = r"\b[0-9a-f]{8}(?:[0-9a-f]{16})?\b"
_VARIES = re.compile(rf"({_ID}|\d{{4}}-\d\d-\d\d|\s*\.\.\.\s*|\s+)")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


def match_output(shown, printed):
    """The ids shown, each with the one printed in its place; `None` if the two differ."""
    pattern, ids = "", []
    for number, part in enumerate(_VARIES.split(shown.strip())):
        if number % 2 == 0:
            pattern += re.escape(part)
        elif re.fullmatch(_ID, part):
            pattern += f"({_ID})"
            ids.append(part)
        else:
            pattern += {"": r"\s+", "...": ".*?"}.get(part.strip(), r"\d{4}-\d\d-\d\d")
    found = re.fullmatch(pattern, printed.strip(), re.S)
    return found and dict(zip(ids, found.groups(), strict=True))


def test_only_ids_dates_and_elisions_may_differ():
    assert match_output("a 0123abcd ... z", "a  89abcdef b\nc z") == {"0123abcd": "89abcdef"}
    assert match_output("kept 0123abcd", "retired 89abcdef") is None


@pytest.mark.model
@pytest.mark.subprocess
@pytest.mark.parametrize("page", pages_with("pycon"))
def test_python_examples_give_what_they_show(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = "\n".join(blocks(page, "pycon"))
    test = doctest.DocTestParser().get_doctest(source, {"__name__": "docs"}, page.name, None, 0)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    result = runner.run(test)
    assert result.attempted
    assert not result.failed


@pytest.mark.model
@pytest.mark.subprocess
@pytest.mark.parametrize("page", pages_with("console"))
def test_commands_print_what_they_show(page, tmp_path):
    env = {name: value for name, value in os.environ.items() if name != "STILLTRUE_DB"}
    env["PATH"] = sysconfig.get_path("scripts") + os.pathsep + env["PATH"]
    ids = {}
    for step in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.M)[1:]:
        command, shown = re.split(r"(?<!\\)\n", step, maxsplit=1)
        command = re.sub(_ID, lambda id: ids.get(id[0], id[0]), command)
        run = subprocess.run(
            ["bash", "-c", command], cwd=tmp_path, env=env, capture_output=True, text=True
        )
        outputs = run.stdout, run.stdout + run.stderr, run.stderr + run.stdout
        found = [match_output(shown, each) for each in outputs[bool(run.returncode) :]]
        assert found.count(None) < len(found), f"$ {command}\n{run.stdout}{run.stderr}"
        ids.update(next(each for each in found if each is not None))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_within_the_project_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
