"""Phrase files as people write them, and the faults in them."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcu_gen.emit.text import compile_text
from mcu_gen.errors import McuGenError
from mcu_gen.targets.cores import M4
from mcu_gen.text.phrases import read_phrases
from text_rig import compiled
from text_voices import frontend


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{number}{number}", "Two slots touch"),
        ("{temperature}", "not a slot"),
        ("{number", "not a slot"),
        ("{time:2}", "not a slot"),
        ("{digits:21}", "from 1 to 20"),
        ("Hello, {text}.", "needs a build that reads text"),
        ("Wait [pause 5] now", "is not a pause"),
        ("", "nothing to say"),
        ("a " * 600, "over 1,000 characters"),
        ("{number:1}, " * 9, "limit is 8"),
    ],
)
def test_refused_phrases(tmp_path, text, message):
    with pytest.raises(McuGenError, match=f"line 3.*{message}"):
        compiled(tmp_path, frontend(), ["Fine.", text])


def compile_file(folder, text):
    (folder / "phrases.csv").write_text(text, "utf-8", newline="")
    return compile_text(
        frontend(), "none", read_phrases(folder / "phrases.csv", frontend()), M4, "tts"
    )


@pytest.mark.parametrize(
    "text",
    [
        '\ufeffName,Text\r\nhi_there,"Hi, you."\r\n,\r\nlow,Low.',
        "sep=;\nname;text;\nHi there;Hi, you.;\n\nLOW;Low.;\n",
        "My phrases\n```\ntext\tnote\tname\nHi, you.\tx\thi-there\nLow.\t\tlow\n```",
        '"name", "text"\r# It is 5" long\rhi_there, "Hi,\ryou." \rname,text\r low , Low. \r',
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    clean = compile_file(tmp_path, 'name,text\nhi_there,"Hi, you."\nlow,Low.\n')
    assert list(clean.slots) == ["hi_there", "low"]
    assert compile_file(tmp_path, text) == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("hi,Hi.\n", "no header"),
        ("name,text\n", "no phrases"),
        ("name,text\nhi,Hi, you.\n", "line 2: .*double quotes"),
        ('name,text\nhi,"Hi\nlow,Low.\n', "line 2: .*double quotes"),
        ("name,text\na b,Hi\nA-B,Ho\n", "line 3: the name a_b is taken"),
        ("name,text\n*/,Hi\n", "line 2: give the phrase a name"),
    ],
)
def test_refused_files(tmp_path, text, message):
    with pytest.raises(McuGenError, match=message):
        compile_file(tmp_path, text)


def test_every_bad_row_is_reported_at_once(tmp_path):
    with pytest.raises(McuGenError) as refusal:
        compile_file(tmp_path, "name,text\na,{x}\nb,Fine.\nb,Twice.\n*,Hi\nc,\n")
    assert re.findall(r"csv, line (\d)", str(refusal.value)) == ["2", "4", "5", "6"]


@settings(max_examples=40)
@given(pieces=st.lists(st.sampled_from([*'a,;" \n\r{}#1$-', "|", "{number}", "{time}", "\nb,"])))
def test_any_file_compiles_or_gets_a_clear_error(tmp_path_factory, pieces):
    try:
        assert compile_file(tmp_path_factory.getbasetemp(), "name,text\na," + "".join(pieces)).slots
    except McuGenError as error:
        assert "phrases.csv" in str(error)
