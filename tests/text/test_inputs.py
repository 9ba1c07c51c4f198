"""Tables as people save and type them."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcu_gen import McuGenError
from mcu_gen.text.inputs import read_table


def rows(folder, data, faults=None):
    (folder / "table.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
    return list(read_table(folder / "table.csv", ("name", "text"), faults))


@pytest.mark.parametrize(
    "row",
    [
        "low,Battery low, please charge.",
        "low,Battery low, please charge",
        "low,Battery low, Anna,",
        "low, Battery low, please charge.",
        "low,“Battery low, please charge.”",
        "low,“Battery low!,please charge.”",
        "low,It is 5 p.m., time to go.",
        "low,You took 1,500 steps.",
    ],
)
def test_a_sentence_that_spills_into_the_next_column_is_refused(tmp_path, row):
    with pytest.raises(McuGenError, match=r"line 3: its text seems to go on in the column 'notes'"):
        rows(tmp_path, f"name,text,notes\nok,Fine.,a note\n{row}\n")


@pytest.mark.parametrize(
    ("row", "text"),
    [
        ("low,Battery low,shown on the display.", "Battery low"),
        ("low,Battery low., a note", "Battery low."),
        ("low, Battery low, a note", "Battery low"),
        ('low,"Battery low", a note.', "Battery low"),
        ('low,Battery low, "a note."', "Battery low"),
        ("low,Level 1,250", "Level 1"),
        ("low,Say “hi”,a note", "Say “hi”"),
        ('low,"Press the\n# key, then\n```\nwait."', "Press the\n# key, then\n```\nwait."),
    ],
)
def test_a_valid_row_reads_whole(tmp_path, row, text):
    assert rows(tmp_path, f'name,text,notes\n# a "comment\n{row}\n') == [(3, "low", text)]


CELL = st.lists(st.sampled_from(["a", "B c", ".", ",", ";", '"', "\n# d", "1"]), min_size=1).map(
    lambda parts: "".join(parts).strip()
)


@given(st.lists(st.tuples(CELL, CELL), max_size=4), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_reads_whole(tmp_path_factory, table, delimiter):
    file = io.StringIO()
    written = [("n", text, "note " + note) for text, note in table]
    csv.writer(file, delimiter=delimiter).writerows([("name", "text", "notes"), *written])
    read = rows(tmp_path_factory.getbasetemp(), file.getvalue())
    assert [text for _, _, text in read] == [text for text, _ in table]


def test_every_bad_row_is_found_in_one_run(tmp_path):
    faults = []
    read = rows(tmp_path, 'name,text\na,One, two\nb,Fine\nc,"Three" four\nd,Good\n', faults)
    assert [line for line, _ in faults] == [2, 4]
    assert read == [(3, "b", "Fine"), (5, "d", "Good")]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("name,text\nwarm,21°C".encode("cp1252"), "line 2: this is not UTF-8"),
        ("name,text\n".encode("utf-16"), "not UTF-8"),
        ("name,text\n".encode("utf-16-le"), "not UTF-8"),
        (b"PK\3\4\x14\0\6\0\x9c", "is a workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "is a workbook"),
    ],
)
def test_the_refusal_says_what_to_do_in_a_spreadsheet(tmp_path, data, cause):
    with pytest.raises(McuGenError, match=f'{cause}.*save it as "CSV UTF-8"'):
        rows(tmp_path, data)
