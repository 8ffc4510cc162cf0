"""Files as people save them give the rows of a clean file, or a message that names the cause."""

import io
import json

import pytest

from stilltrue.adapters.files import markdown, rows
from stilltrue.adapters.files.parsing import parse_flag
from stilltrue.adapters.files.rows import Row, read_rows
from stilltrue.domain.errors import InvalidInput

CLEAN = 'text,source\n"Ana, Zoë: ""hi""\nthere",wiki\nTea.,chat\n'
TABS = 'text\tsource\n"Ana, Zoë: ""hi""\nthere"\twiki\nTea.\tchat'
JSON = (
    '{"text": "Ana, Zoë: \\"hi\\"\\nthere", "source": "wiki"}\n{"text": "Tea.", "source": "chat"}\n'
)
VALUES = [{"text": 'Ana, Zoë: "hi"\nthere', "source": "wiki"}, {"text": "Tea.", "source": "chat"}]
SAVED = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "semicolons": 'sep=;\ntext;source\n"Ana, Zoë: ""hi""\nthere";wiki\nTea.;chat',
    "tabs": TABS,
    "padded": 'source, text\nwiki, "Ana, Zoë: ""hi""\nthere"\nchat, Tea.',
    "header case": CLEAN.replace("text,source", " Text ,SOURCE"),
    "title": "Memories, March\n,\n" + CLEAN,
    "empty rows": CLEAN.replace("Tea", "\n,\nTea") + "\n\n",
    "empty columns": 'text,source,,\n"Ana, Zoë: ""hi""\nthere",wiki,,\nTea.,chat,,',
    "annotated": ',text,source,Notes,_x\n0,"Ana, Zoë: ""hi""\nthere",wiki,a,b\n1,Tea.,chat,c,d',
    "repeated header": CLEAN.replace("Tea", "text,source\nTea"),
    "fenced": f"```csv\n{CLEAN}```\n",
    "json": JSON,
    "windows json": "\ufeff" + JSON.replace("\n", "\r\n\r\n"),
    "joined json": "".join("\ufeff" + line for line in JSON.splitlines(keepends=True)),
    "array": json.dumps(VALUES),
    "indented array": json.dumps(VALUES, indent=2),
    "spaces after cells": CLEAN.replace("Tea.,chat", "Tea. , chat ").replace("wiki", "wiki\xa0"),
    "excel's unicode text": ("\ufeff" + TABS.replace("\n", "\r\n")).encode("utf-16-le"),
    "big-endian": ("\ufeff" + JSON).encode("utf-16-be"),
}
NOTES = """\
# Notes

## Deploys
- They run at 14:00 UTC,
  every day. Or so Bo says.
- The office is in Oslo. <!-- stilltrue: keep -->

| Key | Port |
|---|---|
| api | 8080 |

```json
{"text": "Only an example."}
```

Backups run nightly, and are kept for thirty days in the bucket that
Ana owns. Restores are tested.
The cat is called Tom.

Ana likes tea
Bo likes coffee
"""
READ = [
    ("line 4", "Deploys: They run at 14:00 UTC, every day. Or so Bo says."),
    ("line 6", "Deploys: The office is in Oslo."),
    ("line 10", "Deploys: Key: api; Port: 8080"),
    (
        "line 16",
        "Deploys: Backups run nightly, and are kept for thirty days in the bucket that Ana owns. "
        "Restores are tested.",
    ),
    ("line 18", "Deploys: The cat is called Tom."),
    ("line 20", "Deploys: Ana likes tea"),
    ("line 21", "Deploys: Bo likes coffee"),
]


@pytest.fixture
def read(tmp_path, monkeypatch):
    def read(content, name="-", required=("text",), optional=("source", "at", "trusted")):
        data = content if isinstance(content, bytes) else content.encode()
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        if name != "-":
            (tmp_path / name).write_bytes(data)
        return read_rows(name, required=required, optional=optional)

    return read


@pytest.mark.parametrize("name", ["-", "a.CSV", "a.txt"])
@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, form, name):
    assert [row.values for row in read(SAVED[form], name)] == VALUES


def test_a_row_knows_the_line_that_it_starts_on(read):
    assert [row.label for row in read("Title\n\n" + CLEAN)] == ["line 4", "line 6"]


@pytest.mark.parametrize("name", ["-", "a.md", "a.txt"])
@pytest.mark.parametrize(
    "saved",
    [
        NOTES,
        NOTES.replace("\n", " \r\n"),
        NOTES.replace("- ", "-\xa0"),
        NOTES.replace("\n- ", "\n• "),
    ],
    ids=["clean", "windows", "no-break spaces", "round bullets"],
)
def test_markdown_gives_each_item_whole_under_its_headings(read, saved, name):
    assert [(row.label, row.get("text")) for row in read(saved, name)] == READ


@pytest.mark.parametrize("name", ["-", "a.md"])
@pytest.mark.parametrize("title", ["", "# Facts\n\nAs of March\n\n"])
def test_a_markdown_table_of_columns_gives_its_rows(read, title, name):
    table = '| Text | Source |\n|:--|--:|\n| "Hi" is a \\| b | wiki |\n| Tea. | |\n'
    assert [row.values for row in read(title + table, name)] == [
        {"text": '"Hi" is a | b', "source": "wiki"},
        {"text": "Tea."},
    ]


def test_a_list_above_a_table_is_no_title(read):
    found = read("- Ana left.\n\n| text | source |\n|---|---|\n| Tea. | chat |", "a.md")
    assert [row.get("text") for row in found] == ["Ana left.", "Tea."]


def test_a_table_in_a_code_block_of_notes_is_not_read(read):
    found = read("Ana left.\n\n```\ntext,source\nTea.,chat\n```\n", "a.md")
    assert [row.get("text") for row in found] == ["Ana left."]


@pytest.mark.parametrize(
    "texts",
    [
        ['"Ship it" is our motto', "Tea."],
        ['"Go, she said', "Tea.", 'The screen is 27"'],
        ['"Never closed', "Tea."],
    ],
)
@pytest.mark.parametrize("form", ["{0}\t{1}", "{1}\t{0}", "{0}|{1}"])
def test_quotes_are_text_in_a_table_that_quotes_nothing(read, form, texts):
    lines = [form.format("text", "source"), *(form.format(text, "wiki") for text in texts)]
    found = read("\n".join(lines), "a.tsv")
    assert [row.values for row in found] == [{"text": text, "source": "wiki"} for text in texts]
    assert found[-1].label == f"line {len(lines)}"


def test_a_quoted_cell_may_hold_tabs_and_lines_beside_one_that_is_not_quoted(read):
    found = read('text\tsource\n"Hi" all\twiki\n"One\ntwo\tthree"\tchat', "a.tsv")
    assert [row.get("text") for row in found] == ['"Hi" all', "One\ntwo\tthree"]


def test_json_keeps_its_text_exactly_and_may_be_one_indented_object(read):
    assert read('{\n  "text": " Tea. "\n}', "a.json")[0].values == {"text": " Tea. "}


def test_a_plain_line_loses_only_the_space_around_it(read):
    assert [row.get("text") for row in read("Tea. \n\n---\n\tTea.\xa0")] == ["Tea.", "Tea."]


@pytest.mark.parametrize(
    "lines",
    [
        ["Ana, Bo and Cy left.", "Tea, not coffee."],
        ["Call, text, or email Ana.", '"Quoted" and\u2028no-break\xa0spaced'],
        ["The budget is 1,000.", "The cap is 2,500."],
        ["[ops] Deploys moved.", "{name} is a placeholder."],
        ["ana likes tea", "- 5 is the lowest", "bo likes **coffee**"],
    ],
)
def test_a_plain_line_stays_whole(read, lines):
    assert [row.get("text") for row in read("\n".join(lines))] == lines


def test_a_table_of_one_column_is_not_split_at_commas(read):
    found = read('Text\nTea, not coffee.\n"A, b"\n', "a.csv")
    assert [row.get("text") for row in found] == ["Tea, not coffee.", "A, b"]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("text,trustd\nA.,no", "-", "line 2: Unknown column 'trustd'. Did you mean trusted"),
        ('{"text": "A.", "date": "2026-01-01"}', "-", "line 1: Unknown column 'date'"),
        ('{"text": "A.", "text": "B."}', "-", "appears twice"),
        ("text,Text\nA.,B.", "a.csv", "appears twice"),
        ("txt,source\nAna left, then Bo.,wiki", "-", "taken for a table"),
        ("Ana left.,wiki\nBo left.,chat", "a.txt", "taken for a table"),
        ("Title\ntext\nAna left.", "-", "taken for a table"),
        ("Ana left.\nBo left.", "a.csv", "header row that names text"),
        ("text,source\nAna left,sadly,wiki", "-", "line 2: Cell 3, 'wiki', has no column name"),
        ("text,source\nAna left, says Bo", "-", "line 2: Cell 2, ' says Bo', .* rest of the cell"),
        ('text,source\n"Ana left.,wiki\nBo left.,chat', "-", "line 2: A quoted cell"),
        ("text,source\nA.,wiki\n ,chat", "a.csv", "a.csv, line 3, column text"),
        ('{"text": "A."}\n{"text": ', "-", "line 2, character 9: This is not valid JSON"),
        ('Export\n{"text": "A."}', "-", "line 1, character 1: This is not valid JSON"),
        ('[\n  {"text": "A."},\n', "-", "line 3, character 1: This is not valid JSON"),
        ('[{"text": "A."}, {"source": "x"}]', "a.json", "item 2, column text"),
        ('["A."]', "a.json", "item 1: This is not a JSON object"),
        ('text\tsource\tat\n"A\twiki\nB"\tchat\t2026-01-01', "-", "line 2: .* runs into the next"),
        ('text\tsource\n"One\ntwo', "a.tsv", "line 2: A quoted cell"),
        ("# Export\ntxt,source\nAna left.,wiki", "-", "taken for a table"),
        ("| text | source |\n|---|---|\n| A | B | wiki |", "a.md", "line 3: Cell 4"),
        ("", "a.csv", "no rows"),
        pytest.param('{"text":' + "[" * 100_000, "-", "too long or deep", id="deep"),
        ("A.\nZoë".encode("cp1252"), "-", "line 2: This is not utf-8 text. Save it as UTF-8"),
        ("Ana".encode("utf-16-le"), "-", "NUL characters"),
        ("\n", "-", "no rows"),
        ("text,source\n", "a.csv", "no rows"),
    ],
)
def test_an_unclear_file_is_refused_with_its_cause(read, content, name, message):
    with pytest.raises(InvalidInput, match=message):
        read(content, name)


def test_plain_lines_cannot_fill_several_columns(read):
    with pytest.raises(InvalidInput, match="names memory, event"):
        read("Ana left.", required=["memory", "event"])


def test_other_columns_are_left_out_where_none_is_optional(read):
    [row] = read("memory,event,topic\nA.,B.,c", required=["memory", "event"], optional=[])
    assert row.values == {"memory": "A.", "event": "B."}


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InvalidInput, match=r"absent\.csv: No such file"):
        read_rows(str(tmp_path / "absent.csv"), required=["text"])


@pytest.mark.parametrize(
    ("module", "limit", "content"),
    [
        (rows, "MAX_ROWS", "A.\nB.\nC."),
        (rows, "MAX_ROWS", json.dumps([{"text": "A."}] * 3)),
        (rows, "MAX_BYTES", "Tea"),
        (markdown, "MAX_NOTES", "- A"),
    ],
)
def test_a_file_past_a_limit_is_refused(read, monkeypatch, module, limit, content):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(InvalidInput, match="split it"):
        read(content)


def test_blank_lines_do_not_count_as_rows(read, monkeypatch):
    monkeypatch.setattr(rows, "MAX_ROWS", 2)
    assert len(read("A.\n\n\nB.\n")) == 2


def test_a_cell_can_hold_a_long_document(read):
    assert len(read("text,source\nA.," + "x" * 2_000_000)[0].get("source")) == 2_000_000


def test_a_cell_is_parsed_as_text_and_a_bad_one_is_placed():
    row = Row("a.jsonl", "line 4", {"key": 7, "yes": True, "list": ["x"]})
    assert (row.get("key"), row.get("yes", parse_flag), row.get("absent")) == ("7", True, None)
    for column in ("yes", "list"):
        with pytest.raises(InvalidInput, match=rf"a\.jsonl, line 4, column {column}"):
            row.get(column)
