"""Files as people save them give the rows of a clean file, or a message that names the cause."""

import io
from datetime import UTC, datetime, timedelta

import pytest

from stilltrue.adapters.files import rows
from stilltrue.adapters.files.rows import Row, read_rows
from stilltrue.domain.errors import InvalidInput

CLEAN = 'text,source\n"Ana, Zoë: ""hi""\nthere",wiki\nTea.,chat\n'
JSON = (
    '{"text": "Ana, Zoë: \\"hi\\"\\nthere", "source": "wiki"}\n{"text": "Tea.", "source": "chat"}\n'
)
VALUES = [{"text": 'Ana, Zoë: "hi"\nthere', "source": "wiki"}, {"text": "Tea.", "source": "chat"}]
SAVED = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "semicolons": 'sep=;\ntext;source\n"Ana, Zoë: ""hi""\nthere";wiki\nTea.;chat',
    "tabs": 'text\tsource\n"Ana, Zoë: ""hi""\nthere"\twiki\nTea.\tchat',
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
}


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
    assert [row.line for row in read("Title\n\n" + CLEAN)] == [4, 6]


@pytest.mark.parametrize(
    "lines",
    [
        ["Ana, Bo and Cy left.", "Tea, not coffee."],
        ["Call, text, or email Ana.", '  "Quoted" and\u2028spaced '],
        ["The budget is 1,000.", "The cap is 2,500."],
        ["[ops] Deploys moved.", "{name} is a placeholder."],
    ],
)
def test_a_plain_line_stays_whole(read, lines):
    assert [row.text("text") for row in read("\n".join(lines))] == lines


def test_a_table_of_one_column_is_not_split_at_commas(read):
    found = read('Text\nTea, not coffee.\n"A, b"\n', "a.csv")
    assert [row.text("text") for row in found] == ["Tea, not coffee.", "A, b"]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("text,trustd\nA.,no", "-", "line 2: Unknown column 'trustd'. Did you mean trusted"),
        ('{"text": "A.", "date": "2026-01-01"}', "-", "line 1: Unknown column 'date'"),
        ('{"text": "A.", "text": "B."}', "-", "appears twice"),
        ("text,Text\nA.,B.", "a.csv", "appears twice"),
        ("txt,source\nAna left, then Bo.,wiki", "-", "looks like a table"),
        ("Ana left.,wiki\nBo left.,chat", "a.txt", "looks like a table"),
        ("Title\ntext\nAna left.", "-", "looks like a table"),
        ("Ana left.\nBo left.", "a.csv", "needs a header row that names text"),
        ("text,source\nAna left,sadly,wiki", "-", "line 2: Cell 3, 'wiki', has no column name"),
        ("text,source\nAna left, says Bo", "-", "line 2: ' says Bo' .* rest of the cell"),
        ('text,source\n"Ana left.,wiki\nBo left.,chat', "-", "line 2: A quoted cell"),
        ("text,source\nA.,wiki\n ,chat", "a.csv", "a.csv, line 3, column text"),
        ('{"text": "A."}\n{"text": ', "-", "line 2: This is not valid JSON"),
        ('Export\n{"text": "A."}', "-", "line 1: This is not valid JSON"),
        ('[\n  {"text": "A."}\n]', "-", "JSON array"),
        pytest.param('{"text":' + "[" * 100_000, "-", "too long or deep", id="deep"),
        ("A.\nZoë".encode("cp1252"), "-", "line 2: This is not UTF-8"),
        ("Ana".encode("utf-16-le"), "-", "not UTF-8"),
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


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_BYTES"])
def test_a_file_past_a_limit_is_refused(read, monkeypatch, limit):
    monkeypatch.setattr(rows, limit, 2)
    with pytest.raises(InvalidInput, match="split it"):
        read("A.\nB.\nC.")


def test_a_cell_can_hold_a_long_document(read):
    assert len(read("text,source\nA.," + "x" * 2_000_000)[0].text("source")) == 2_000_000


def test_accessors_give_typed_values():
    row = Row(1, {"key": 7, "at": "2026-03-14", "a": " NO ", "b": True, "ttl": "2d"})
    assert (row.text("key"), row.flag("a"), row.flag("b")) == ("7", False, True)
    assert row.time("at") == datetime(2026, 3, 14, tzinfo=UTC)
    assert row.duration("ttl") == timedelta(days=2)


@pytest.mark.parametrize("accessor", [Row.text, Row.time, Row.flag, Row.duration])
def test_accessors_give_none_for_blanks_and_place_a_bad_value(accessor):
    row = Row(4, {"blank": " ", "null": None, "bad": ["x"]}, "a.jsonl")
    assert [accessor(row, name) for name in ("blank", "null", "absent")] == [None] * 3
    with pytest.raises(InvalidInput, match=r"a\.jsonl, line 4, column bad"):
        accessor(row, "bad")


def test_an_unclear_flag_is_never_guessed():
    with pytest.raises(InvalidInput, match="yes or no"):
        Row(1, {"trusted": "maybe"}).flag("trusted")
