"""Compiled phrases give the ids of the written-out sentence."""

import csv
import ctypes
import functools
import json
import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcu_gen.emit.phrases import compile_phrases
from mcu_gen.errors import McuGenError
from mcu_gen.harness.engine import Engine
from mcu_gen.harness.phrases import wrong_phrases
from mcu_gen.text import Frontend
from mcu_gen.toolchains.host import compile_host
from text_voices import config, frontend
from tools import STRICT, examples, require

DATA = Path(__file__).parents[2] / "data/phrases"
ERROR_ARGUMENT, ERROR_COUNT = -1, -2
ENGLISH = [
    "It is {number} degrees.",
    "The front door is open.",
    "The {number} bus is late.",
    "A {number}-minute wait.",
    "Set to {number} V, or else.",
    "{number}%",
    "{number:2} ft to {number:2} box(es)",
    "Built in {number}.",
    'Say "{number}"!',
    "Your code is {number}.",
    "It is {time}.",
    "Move to {time} pm.",
    "The {time12} train, {number:2}°C",
]
PHRASES = {
    "nano": ENGLISH,
    "en-us": ENGLISH,
    "vi": ["Nhiệt độ {number}°C.", "Lúc {time}.", "{time12}", "Mã là {number}."],
    "id": ["Suhu {number}°C.", "Pukul {time}.", "{time12}", "Kode {number}."],
}
AMOUNTS = st.one_of(
    st.sampled_from([0, 1, -1, 8, 11, 1000, 1005, 1900, 2000, 2009, 2099, 10**6 + 1, -(2**31)]),
    st.integers(-130, 2200),
    st.lists(st.sampled_from([0, 1, 5, 18, 100, 105]), max_size=3).map(
        lambda groups: sum(group * 1000**power for power, group in enumerate(groups))
    ),
    st.integers(-(2**31), 2**31 - 1),
)


class Value(ctypes.Structure):
    _fields_ = (("amount", ctypes.c_int32), ("places", ctypes.c_int32), ("is_time", ctypes.c_uint8))


def write_phrases(folder, texts):
    path = folder / "phrases.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("name", "text"), *((f"p{i}", t) for i, t in enumerate(texts))])
    return path


def emit(folder, texts, reader):
    """Write the C, and return its source file and the flags that compile it alone."""
    for name, data in compile_phrases(write_phrases(folder, texts), reader, "tts").files.items():
        (folder / Path(name).name).write_bytes(data)
    flags = [f"-I{folder}", f"-I{DATA}", f"-DTTS_MAX_TOKENS={reader.alphabet.max_tokens}"]
    return folder / "tts_phrases.c", flags


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    """board(voice)(phrase, values): the ids that the compiled C gives, or its error."""

    @functools.cache
    def load(voice):
        folder = tmp_path_factory.mktemp(voice)
        source, flags = emit(folder, PHRASES[voice], frontend(voice))
        path = compile_host([source], folder / "phrases", shared=True, flags=[*flags, *STRICT])
        library = ctypes.CDLL(str(path))

        def fill(phrase, values, capacity=1000):
            ids, array = (ctypes.c_uint8 * capacity)(), (Value * len(values))(*values)
            sizes = map(ctypes.c_size_t, (len(values), capacity))
            length = library.tts_phrase_ids(phrase, array, next(sizes), ids, next(sizes))
            return length if length < 0 else tuple(ids[:length])

        return fill

    return load


@pytest.mark.parametrize("voice", PHRASES)
@settings(max_examples=60)
@given(
    numbers=st.lists(
        st.tuples(AMOUNTS, st.sampled_from([0, 0, 0, 1, 2, 3, 9])), min_size=2, max_size=2
    ),
    hour=st.integers(0, 23),
    minute=st.sampled_from([0, 0, 5]) | st.integers(0, 59),
)
def test_a_filled_phrase_equals_the_written_out_sentence(board, voice, numbers, hour, minute):
    for index, text in enumerate(PHRASES[voice]):
        values, unused = [], iter(numbers)

        def write(slot, values=values, unused=unused):
            if "time" in slot[0]:
                values.append(Value(hour, minute, 1))
                half = "am" if hour < 12 else "pm"
                return (
                    f"{hour % 12 or 12}:{minute:02} {half}"
                    if "12" in slot[0]
                    else f"{hour}:{minute:02}"
                )
            amount, places = next(unused)
            values.append(Value(amount, places, 0))
            return f"{amount / 10**places:.{places}f}".replace(
                ".", "," if voice in ("vi", "id") else "."
            )

        sentence = re.sub(r"\{.*?\}", write, text)
        expected = frontend(voice).ids(sentence)
        if len(expected) <= frontend(voice).alphabet.max_tokens:
            assert [each.ids for each in frontend(voice).utterances(sentence)] == [expected]
        else:
            expected = ERROR_COUNT
        assert board(voice)(index, values) == expected, sentence


def test_wrong_calls_return_errors(board):
    fill, one, clock = board("nano"), Value(1, 0, 0), ENGLISH.index("It is {time}.")
    for phrase, values in [
        (-1, []),
        (len(ENGLISH), []),
        (0, []),
        (0, [one, one]),
        (0, [Value(1, 0, 1)]),
        (0, [Value(1, 10, 0)]),
        (clock, [one]),
        (clock, [Value(24, 0, 1)]),
        (clock, [Value(1, -1, 1)]),
    ]:
        assert fill(phrase, values) == ERROR_ARGUMENT
    length = len(fill(0, [one]))
    assert (fill(0, [one], length - 1), len(fill(0, [one], length))) == (ERROR_COUNT, length)


@pytest.mark.parametrize("voice", ["en-us", "vi", "id"])
def test_numbers_of_the_promised_size_fit(board, voice, tmp_path, caplog):
    compile_phrases(write_phrases(tmp_path, PHRASES[voice][:1]), frontend(voice), "tts")
    digits = int(re.search(r"over (\d) digits", caplog.text)[1])
    for digit in "123456789":
        for places in range(digits):
            assert board(voice)(0, [Value(-int(digit * digits), places, 0)]) != ERROR_COUNT


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("It costs ${number}.", "cannot fill"),
        ("January {number}", "cannot fill"),
        ("The {number}th", "cannot fill"),
        ("{number}rooms", "cannot fill"),
        ("{time} km/h", "cannot fill"),
        ("{number}-{number}", "Two slots touch"),
        ("{temperature}", "not a slot"),
        ("{number", "not a slot"),
        ("Wait [pause] now", "cannot pause"),
        ("", "nothing to say"),
        ("again and " * 30, "at most 205"),
        ("again and " * 17 + "{number}", "fewer digits"),
        ("a " * 600, "over 1,000 characters"),
        ("{number:1}, " * 9, "limit is 8"),
    ],
)
def test_refused_phrases(tmp_path, text, message):
    with pytest.raises(McuGenError, match=f"line 3.*{message}"):
        compile_phrases(write_phrases(tmp_path, ["Fine.", text]), frontend(), "tts")


@pytest.mark.parametrize(("word", "text"), [("2.4 GHz", "{number} GHz"), ("9:41", "At {time}")])
def test_a_pronunciation_for_one_value_is_refused(tmp_path, word, text):
    reader = Frontend(config("nano"), pronunciations={word: "lucky"})
    with pytest.raises(McuGenError, match="cannot fill"):
        compile_phrases(write_phrases(tmp_path, [text]), reader, "tts")


def compile_text(folder, text):
    (folder / "phrases.csv").write_text(text, "utf-8", newline="")
    return compile_phrases(folder / "phrases.csv", frontend(), "tts")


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
    clean = compile_text(tmp_path, 'name,text\nhi_there,"Hi, you."\nlow,Low.\n')
    assert list(clean.slots) == ["hi_there", "low"]
    assert compile_text(tmp_path, text) == clean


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
        compile_text(tmp_path, text)


def test_every_bad_row_is_reported_at_once(tmp_path):
    with pytest.raises(McuGenError) as refusal:
        compile_text(tmp_path, "name,text\na,{x}\nb,Fine.\nb,Twice.\n*,Hi\nc,\n")
    assert re.findall(r"csv, line (\d)", str(refusal.value)) == ["2", "4", "5", "6"]


def test_the_checks_catch_garbled_ids(tmp_path):
    texts = ["Ready.", "It is {number}°C at {time}."]
    compiled = compile_phrases(write_phrases(tmp_path, texts), frontend(), "tts")
    assert compiled.words["p1"].startswith("It is seventy three degrees Celsius at seven")
    source, flags = emit(tmp_path, texts, frontend())
    checks = json.loads(json.dumps(compiled.checks))
    library = compile_host([source], tmp_path / "good", shared=True, flags=flags)
    assert wrong_phrases(library, "tts", list(compiled.slots), checks) == []
    emit(tmp_path, ["Steady.", texts[1]], frontend())
    library = compile_host([source], tmp_path / "bad", shared=True, flags=flags)
    assert wrong_phrases(library, "tts", list(compiled.slots), checks) == ["p0"]


@settings(max_examples=100)
@given(pieces=st.lists(st.sampled_from([*'a,;" \n\r{}#1$-', "{number}", "{time}", "\nb,"])))
def test_any_file_compiles_or_gets_a_clear_error(tmp_path_factory, pieces):
    try:
        assert compile_text(tmp_path_factory.getbasetemp(), "name,text\na," + "".join(pieces)).slots
    except McuGenError as error:
        assert "phrases.csv" in str(error)


def test_the_documented_example_speaks_from_cpp_beside_a_second_prefix(small_build, tmp_path):
    [table], [example] = (examples("docs/phrases.md", language) for language in ("csv", "c"))
    (tmp_path / "example.h").write_text(example, "utf-8")
    (tmp_path / "phrases.csv").write_text(table, "utf-8")
    builds = [small_build(phrases=tmp_path / "phrases.csv", prefix=each) for each in ("tts", "alt")]
    folders = [build.path / "src" for build in builds]
    sources = [DATA / "speak.cpp", *(path for each in folders for path in each.glob("*.c"))]
    program = compile_host(sources, tmp_path / "speak", includes=[tmp_path, *folders])
    subprocess.run([program, tmp_path / "pcm"], check=True)
    expected = Engine(builds[0]).speak(frontend().ids("It is -21.5°C at 7:05."))
    assert (tmp_path / "pcm").read_bytes() == expected.tobytes()


def test_text_stays_text_in_the_c(tmp_path):
    hostile = ["a */ #error /* b", "why??/", "a \\", "tts_x \u202e a /*/ b"]
    source, flags = emit(tmp_path, hostile, frontend())
    compile_host([source], tmp_path / "phrases", shared=True, flags=[*flags, *STRICT])
    header = (tmp_path / "tts_phrases.h").read_text("utf-8")
    assert "/* a * / #error / * b */" in header
    assert "\u202e" not in header


@pytest.mark.emulator
def test_any_values_are_safe_under_sanitizers(tmp_path):
    require("clang-22")
    source, flags = emit(tmp_path, ENGLISH, frontend())
    checks = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    command = ["clang-22", *flags, *checks, source, DATA / "fuzz.c", "-o", tmp_path / "fuzz"]
    subprocess.run(command, check=True)
    assert int(subprocess.check_output([tmp_path / "fuzz", "100000"])) > 1000


@pytest.mark.emulator
@pytest.mark.parametrize("voice", ["nano", "en-us"])
def test_slots_take_under_6_kb_of_flash_and_no_ram(tmp_path, voice):
    require("arm-none-eabi-gcc", "arm-none-eabi-size")
    source, flags = emit(tmp_path, ["{number}"], frontend(voice))
    out = tmp_path / "phrases.o"
    command = ["arm-none-eabi-gcc", "-mcpu=cortex-m0plus", "-O2", *STRICT, *flags, "-c", source]
    subprocess.run([*command, "-o", out], check=True)
    flash, data, bss = map(int, subprocess.check_output(["arm-none-eabi-size", out]).split()[6:9])
    assert (flash < 6000, data, bss) == (True, 0, 0)
