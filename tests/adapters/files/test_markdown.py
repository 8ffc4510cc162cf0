import pytest
from hypothesis import given
from hypothesis import strategies as st

import stilltrue
from stilltrue.adapters.files.markdown import statements, without

SAMPLE = """\
---
globs: **/*.py
description: Not a memory.
---
# Project

## Testing
- Run tests with `make test`.
- Backend
  - Uses **Postgres** 14,
    behind a pool.
  - Owned by Zoë.\u2028Ask first.

```sh
- not a bullet
```

Ports:

| Service | Port |
|---|---|
| api | 8080 |
| a \\| b | |

### Slow tests
They run nightly. Reports go to S3. It takes an hour. <!-- Private. Really. -->

<rules>
- Never push to main.
</rules>
<!--
- Commented out.
-->

- <!-- note --> Tag releases.
- ~~Use Python 2.~~
- The office is in Oslo. <!-- stilltrue: keep -->

> Quoted advice
> over two lines.

    indented code

@docs/more.md
"""
READ = [
    (8, "Testing: Run tests with `make test`."),
    (10, "Testing: Backend: Uses Postgres 14, behind a pool."),
    (12, "Testing: Backend: Owned by Zoë."),
    (12, "Testing: Backend: Ask first."),
    (22, "Testing: Ports: Service: api; Port: 8080"),
    (23, "Testing: Ports: Service: a | b"),
    (26, "Testing: Slow tests: They run nightly."),
    (26, "Testing: Slow tests: Reports go to S3. It takes an hour."),
    (29, "Testing: Slow tests: Never push to main."),
    (35, "Testing: Slow tests: Tag releases."),
    (39, "Testing: Slow tests: Quoted advice over two lines."),
]
SAVED = pytest.mark.parametrize(
    ("bom", "newline"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")], ids=["lf", "windows", "cr"]
)


def cut(source, *words):
    return without(source, [s for s in statements(source) if any(w in s.text for w in words)])


@SAVED
def test_statements_come_with_their_line_and_context(bom, newline):
    found = statements(bom + SAMPLE.replace("\n", newline))
    assert [(each.line, each.reading) for each in found] == READ


@SAVED
def test_a_cut_keeps_every_other_byte(bom, newline):
    expected = SAMPLE
    for gone in (
        "  - Uses **Postgres** 14,\n    behind a pool.\n",
        "| api | 8080 |\n",
        "They run nightly. ",
        "- Never push to main.\n",
    ):
        expected = expected.replace(gone, "")
    fixed = cut(bom + SAMPLE.replace("\n", newline), "Postgres", "8080", "nightly", "push")
    assert fixed == bom + expected.replace("\n", newline)


@pytest.mark.parametrize(
    ("source", "fixed"),
    [
        ("\ufeff- Old one.\n- Fine.", "\ufeff- Fine."),
        ("- Fine.\n- Old one.", "- Fine.\n"),
        ("Fine here. Old one. Fine too.\n", "Fine here. Fine too.\n"),
        ("- Fine here.\n  Old one.\n", "- Fine here.\n"),
        ("- Old one.\n  - Fine.\n", "- (removed as stale)\n  - Fine.\n"),
        ("Steps:\n1. Old one.\n2. Fine.\n", "Steps:\n1. (removed as stale)\n2. Fine.\n"),
        ("**Old one. Same bold.** Fine.\n", "Fine.\n"),
        ("Fine.\n- Old one.\n---\n", "Fine.\n- (removed as stale)\n---\n"),
    ],
)
def test_a_cut_leaves_the_structure_around_it(source, fixed):
    assert cut(source, "Old") == fixed


@pytest.mark.parametrize("before", ["", "- ", "Fine here.\n"])
@pytest.mark.parametrize(
    ("rest", "escaped"),
    [
        ("# Of workers is 4.", "\\# Of workers is 4."),
        ("# of workers is 4.", "\\# of workers is 4."),
        ("+ Means more.", "\\+ Means more."),
        ("<Div> wraps it.", "\\<Div> wraps it."),
        ("[Key]: value", "\\[Key]: value"),
    ],
)
def test_what_a_cut_brings_to_the_start_of_a_line_opens_no_block(before, rest, escaped):
    assert cut(f"{before}Old one. {rest}\n", "Old") == f"{before}{escaped}\n"


def test_a_heading_after_a_bom_is_a_heading():
    assert statements("\ufeff# Deploys\n- At noon.")[0].reading == "Deploys: At noon."


def test_nesting_past_the_limit_is_refused_rather_than_skipped():
    def nested(depth):
        return "".join(f"{'  ' * n}- Level {n}.\n" for n in range(depth))

    assert len(statements(nested(30))) == 30
    for depth in (31, 500):
        with pytest.raises(stilltrue.InvalidInput, match=r"a\.md, line 31: .* over 30 deep"):
            statements(nested(depth), "a.md")


@pytest.mark.parametrize("marker", ["-\xa0", "•\t", "1.\xa0", "-\xa0\xa0\xa0\xa0\xa0\xa0 "])
def test_a_pasted_list_is_a_list_and_keeps_its_marks_when_cut(marker):
    source = f"#\xa0Ops\n{marker}Old one\n{marker}fine here\n"
    assert [each.reading for each in statements(source)] == ["Ops: Old one", "Ops: fine here"]
    assert cut(source, "Old") == f"#\xa0Ops\n{marker}fine here\n"


def test_a_wrapped_lead_in_stays_one_label():
    source = "To build it from the source, you will need these tools from\nDebian:\n\n- Make 4.\n"
    assert [each.text for each in statements(source)] == ["Make 4."]


_LINES = st.tuples(
    st.sampled_from(["", "", "- ", "  - ", "1. ", "2. ", "> ", "\t", "- - ", "> - ", "## ", "  "]),
    st.sampled_from(
        ["Fact N is so.", "Fact N holds. Rule N too.", "Label N:", "", "```", "---", "<b>", "\xa0"]
    )
    | st.sampled_from(["| a | N |", "|---|---|", "<!-- c -->", "<!-- c --> Fact N."]),
    st.sampled_from(["\n", "\n\n", "\r\n"]),
)


@given(st.lists(_LINES, max_size=10), st.data())
def test_a_cut_takes_no_word_of_another_statement(lines, data):
    source = "".join("".join(line).replace("N", f"n{n}x") for n, line in enumerate(lines))
    found = statements(source)
    stale = [each for each in found if data.draw(st.booleans())]
    fixed = without(source, stale)
    assert all(source[slice(*each.span)] in fixed for each in found if each not in stale)
    assert not {s.text for s in stale if "n" in s.text} & {s.text for s in statements(fixed)}
