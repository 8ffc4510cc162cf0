"""The commands, given files as people save them."""

import os
from pathlib import Path

import pytest

from stilltrue.adapters.files.rows import MAX_BYTES
from tests.adapters.entrypoints.cli.running import finish, start


@pytest.mark.parametrize(
    ("text", "codec", "name"),
    [
        ("Zoë’s café.", "cp1252", "windows-1252"),
        ("Zoë’s café.", "cp1252", "latin1"),
        ("Zoë's café.", "cp850", "cp850"),
        ("東京に住む。", "cp932", "Shift_JIS"),
    ],
)
def test_another_encoding_is_refused_until_it_is_named(cli, text, codec, name):
    Path("a.csv").write_bytes(f"text\n{text}\n".encode(codec))
    refusal = cli("remember", "--file", "a.csv", exit=2).stderr
    assert "a.csv, line 2" in refusal and "--encoding windows-1252" in refusal
    cli("remember", "--file", "a.csv", "--encoding", name)
    assert cli.texts() == [text]


def test_a_byte_order_mark_outranks_the_named_encoding(cli):
    cli("remember", "--file", "-", "--encoding", "cp1252", input="Zoë left.".encode("utf-16"))
    assert cli.texts() == ["Zoë left."]


@pytest.mark.parametrize("name", ["klingon", "hex", "rot13"])
def test_an_unknown_encoding_is_named(cli, name):
    assert name in cli("observe", "--file", "-", "--encoding", name, input="Tea.", exit=2).stderr


def test_a_document_is_the_same_in_any_encoding(cli):
    Path("a.txt").write_text("The café is red.", "utf-16")
    cli.remember("The café is red.", "--document", "a.txt")
    Path("a.txt").write_text("The café is red.", "cp1252")
    assert cli.json("replace-document", "a.txt", "--encoding", "cp1252") == []


@pytest.mark.parametrize(("flag", "day"), [("--day-first", "04-02"), ("--month-first", "02-04")])
def test_an_ambiguous_date_is_refused_until_its_order_is_named(cli, flag, day):
    Path("a.csv").write_text("text,at\nThe door is red.,02/04/2025\nThe car is old.,\n")
    assert flag in cli("remember", "--file", "a.csv", exit=2).stderr
    stored = cli.json("remember", "--file", "a.csv", "--at", "02/04/2025", flag)
    assert [memory["at"][:10] for memory in stored] == [f"2025-{day}"] * 2
    assert len(cli.texts("--as-of", "03/04/2025", flag)) == 2
    assert cli.texts("--as-of", "01/04/2025", flag) == []


@pytest.mark.parametrize(
    "content",
    [
        "text,source\nThe door is red.,café \nThe car is old., cafe\u0301 \n",
        '[{"text": "Tea.", "source": "café "}, {"text": "Hi.", "source": "cafe\\u0301"}]',
    ],
)
def test_no_row_escapes_its_source_by_what_cannot_be_seen(cli, content):
    assert len(cli.json("remember", "--file", "-", input=content)) == 2
    cli("retract", "--source", "café")
    assert cli.texts() == []


def test_a_line_with_a_space_after_it_is_no_second_memory(cli):
    cli("remember", "--file", "-", input="The door is red.\nThe door is red. \n")
    assert cli.texts() == ["The door is red."]


@pytest.mark.subprocess
@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(
    ("size", "cause"), [(0, "no rows"), (MAX_BYTES + 1, "larger than 512 MiB")]
)
def test_the_size_limit_is_kept_in_less_memory_than_the_limit(tmp_path, piped, size, cause):
    (path := tmp_path / "a.txt").touch()
    os.truncate(path, size)
    cap = f"import resource; resource.setrlimit(resource.RLIMIT_DATA, [{MAX_BYTES // 2}] * 2)"
    arguments = "remember", "--file", "-" if piped else path, "--db", tmp_path / "a.db"
    with path.open("rb") as stream:
        process = start(*arguments, before=cap, stdin=stream, env={"OPENBLAS_NUM_THREADS": "1"})
        status, _, err = finish(process)
    assert status == 2 and cause in err
