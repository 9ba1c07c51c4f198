"""Compiled phrases say what the host says for the written-out sentence."""

import calendar
import ctypes
import functools
import json
import re
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcu_gen import phonemize
from mcu_gen.harness.engine import Engine
from mcu_gen.harness.reading import wrong_phrases
from mcu_gen.text import Frontend
from mcu_gen.text.phrases import phrase_pieces
from mcu_gen.toolchains.host import compile_host
from text_rig import DATA, built, compiled, emit, host_pieces, library
from text_voices import config, frontend
from tools import examples, require

ERROR_ARGUMENT, ERROR_COUNT = -1, -2
ENGLISH = [
    "It is {number} degrees.",
    "It is {time}.",
    "You are on the {ordinal} floor.",
    "Service is due on {date}.",
    "Today is {weekday}.",
    "Your PIN is {digits}.",
    "Smoke in the {kitchen|garage|main bedroom}.",
    "Fire! [pause 300ms] Leave now. Close the door.",
    "The front door is open.",
    "The {number} bus is late.",
    "A {number}-minute wait.",
    "Set to {number} V, or else.",
    "{number}%",
    "{number:2} ft to {number:2} box(es)",
    "Built in {number}.",
    'Say "{number}"!',
    "Your code is {number}.",
    "Move to {time} pm.",
    "The {time12} train, {number:2}°C",
    "That will be ${number}.",
    "Error E{number}, at {number}/{number}.",
    "Due on January {number}. [pause 1s] Call {digits:4}. [pause]",
    "Please close it, you are {number} cm too close. Plan A is a record, so record that.",
    "When the kitchen window has been open for a while, " * 5 + "wait {number} s.",
    "When the kitchen window has been open for a while, " * 5 + "wait.",
]
PHRASES = {
    "nano": ENGLISH,
    "en-us": ENGLISH,
    "vi": [
        "Nhiệt độ {number}°C.",
        "Lúc {time}.",
        "{time12}",
        "Mã là {number}.",
        'Tầng "{ordinal}"',
    ],
    "id": [
        "Suhu {number}°C.",
        "Pukul {time}.",
        "{time12}",
        "Kode PIN {number}.",
        "Lantai ({ordinal})",
        "Ya “{number}”; ya?",
    ],
}
AMOUNTS = st.one_of(
    st.sampled_from([0, 1, -1, 8, 11, 1000, 1005, 1900, 2000, 2009, 2099, 10**6 + 1, -(2**31)]),
    st.integers(-130, 2200),
    st.lists(st.sampled_from([0, 1, 5, 18, 100, 105]), max_size=3).map(
        lambda groups: sum(group * 1000**power for power, group in enumerate(groups))
    ),
    st.integers(-(2**31), 2**31 - 1),
)


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    """board(voice): its phrases, compiled with --text none."""
    return functools.cache(
        lambda voice: built(tmp_path_factory.mktemp(voice), frontend(voice), PHRASES[voice])
    )


def value_and_text(slot, voice, draw):
    """Draw a value for `slot`, and write it as a person would."""
    if "time" in slot:
        hour, minute = draw(st.integers(0, 23)), draw(st.sampled_from([0, 5]) | st.integers(0, 59))
        twelve = f"{hour % 12 or 12}:{minute:02} {'am' if hour < 12 else 'pm'}"
        return ("time", hour, minute), twelve if "12" in slot else f"{hour}:{minute:02}"
    if slot == "date":
        year, month, day = draw(st.dates()).timetuple()[:3]
        year = draw(st.sampled_from([0, 1999, 2030, year]))
        return ("date", year, month, day), f"{calendar.month_name[month]} {day}" + f", {year}" * (
            year > 0
        )
    if slot == "digits":
        digits = draw(st.text("0123456789", min_size=1, max_size=12))
        return ("string", digits), " ".join(digits)
    if "|" in slot or slot == "weekday":
        names = slot.split("|") if "|" in slot else ["Sunday", *calendar.day_name]
        index = draw(st.integers(0, len(names) - 1))
        return ("decimal", index, 0), names[index]
    if slot in ("ordinal", "digits:4"):
        number = draw(st.integers(0, 1200))
        ending = (
            "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
        )
        ordinal = {"vi": f"thứ {number}", "id": f"ke-{number}"}.get(voice, f"{number}{ending}")
        return ("decimal", number, 0), ordinal if slot == "ordinal" else " ".join(f"{number:04}")
    amount, places = draw(AMOUNTS), draw(st.sampled_from([0, 0, 0, 1, 2, 3, 9]))
    mark = "," if voice in ("vi", "id") else "."
    return ("decimal", amount, places), f"{amount / 10**places:.{places}f}".replace(".", mark)


@pytest.mark.parametrize("voice", PHRASES)
@settings(max_examples=30)
@given(data=st.data())
def test_a_filled_phrase_equals_the_written_out_sentence(board, voice, data):
    for index, text in enumerate(PHRASES[voice]):
        drawn = [value_and_text(slot, voice, data.draw) for slot in re.findall(r"\{(.*?)\}", text)]
        sentence = re.sub(r"\{.*?\}", "{}", text).format(*(written for _, written in drawn))
        said = board(voice).phrase(index, [value for value, _ in drawn])
        expected = host_pieces(phrase_pieces(frontend(voice), sentence))
        if voice in ("nano", "en-us") or len(expected) == 2:  # their host cuts elsewhere
            assert said == expected, sentence


def test_sentences_share_an_utterance_up_to_a_pause(board):
    first, second = (
        bytes(frontend().ids(each)) for each in ("Fire!", "Leave now. Close the door.")
    )
    assert board("nano").phrase(7, []) == [(0, first), (300, second), (0, b"")]


def test_a_number_is_an_amount_unless_the_words_say_otherwise(tmp_path):
    texts = ["Carbon dioxide is {number}.", "Fan at {number} RPM.", "Built in {number}."]
    reader = built(tmp_path, frontend(), texts)
    said = [
        frontend().alphabet.decode(reader.phrase(n, [("decimal", 1950, 0)])[0][1]) for n in range(3)
    ]
    assert ["θˈWz" in each for each in said] == [True, True, False]


def test_wrong_values_return_errors(board):
    one = ("decimal", 1, 0)
    for phrase, values in [
        (-1, []),
        (len(ENGLISH), []),
        (0, []),
        (0, [one, one]),
        (0, [("time", 1, 0)]),
        (0, [("decimal", 1, 10)]),
        (0, [("string", "1")]),
        (1, [one]),
        (1, [("time", 24, 0)]),
        (1, [("time", 1, -1)]),
        (2, [("decimal", -1, 0)]),
        (2, [("decimal", 15, 1)]),
        (3, [("date", 2027, 13, 1)]),
        (3, [("date", -1, 1, 1)]),
        (4, [("decimal", 8, 0)]),
        (5, [("string", "12a")]),
        (5, [("string", "")]),
        (6, [("decimal", 3, 0)]),
        (7, [one]),
    ]:
        assert board("nano").phrase(phrase, values) == ERROR_ARGUMENT, (phrase, values)
    assert board("nano").phrase(5, [("string", "1" * 21)]) == ERROR_COUNT


@pytest.mark.parametrize("voice", ["nano", "en-us"])
def test_the_ids_of_a_phrase_are_one_utterance(tmp_path, voice):
    texts = ["Fire! [pause 1s] Go.", "again and " * 30]
    reader = frontend(voice)
    phrase_ids = ctypes.CDLL(
        str(library(tmp_path, reader, compiled(tmp_path, reader, texts)))
    ).tts_phrase_ids

    def call(phrase, capacity):
        ids = (ctypes.c_uint8 * capacity)()
        count = phrase_ids(phrase, None, ctypes.c_size_t(0), ids, ctypes.c_size_t(capacity))
        return count if count < 0 else tuple(ids[:count])

    expected = reader.ids("Fire! Go.")
    assert call(0, len(expected)) == expected
    assert (call(0, len(expected) - 1), call(1, 1000)) == (ERROR_COUNT, ERROR_COUNT)


def test_text_and_pronunciations_in_a_slot(tmp_path):
    reader = Frontend(config("nano"), pronunciations={"Ada": "/ˈeɪdə/", "2.4 GHz": "lucky"})
    texts = ["Worcestershire calls {text:12}.", "Ada has {number} GHz."]
    with_reader = built(tmp_path, reader, texts, size=48 * 1024)
    expected = host_pieces(phrase_pieces(reader, "Worcestershire calls Ada at 7:05."))
    assert with_reader.phrase(0, [("string", "Ada at 7:05")]) == expected
    assert with_reader.phrase(0, [("string", "a" * 13)]) == ERROR_COUNT
    (tmp_path / "none").mkdir()
    without = built(tmp_path / "none", reader, texts[1:])
    assert without.phrase(0, [("decimal", 24, 1)])[0][1] == bytes(reader.ids("Ada has lucky."))


def test_the_checks_catch_garbled_ids(tmp_path):
    texts = ["Ready.", "It is {number}°C at {time}."]
    text = compiled(tmp_path, frontend(), texts)
    assert text.phrase_words["p1"].startswith("It is twenty one degrees Celsius at seven")
    checks = json.loads(json.dumps(text.phrase_checks))
    other = compiled(tmp_path, frontend(), ["Steady.", texts[1]])
    assert wrong_phrases(library(tmp_path, frontend(), other), "tts", ["p0", "p1"], checks) == [
        "p0"
    ]


def test_the_documented_example_speaks_from_cpp_beside_a_second_prefix(small_build, tmp_path):
    [table], [example] = (examples("docs/phrases.md", language) for language in ("csv", "c"))
    (tmp_path / "example.h").write_text(example, "utf-8")
    (tmp_path / "phrases.csv").write_text(table, "utf-8")
    builds = [small_build(phrases=tmp_path / "phrases.csv", prefix=each) for each in ("tts", "alt")]
    folders = [build.path / "src" for build in builds]
    sources = [DATA / "speak.cpp", *(path for each in folders for path in each.glob("*.c"))]
    program = compile_host(sources, tmp_path / "speak", includes=[tmp_path, *folders])
    subprocess.run([program, tmp_path / "pcm"], check=True)
    expected = Engine(builds[0]).speak(phonemize("It is -21.5°C at 7:05.", builds[0])[0].ids)
    assert (tmp_path / "pcm").read_bytes() == expected.tobytes()


def test_text_stays_text_in_the_c(tmp_path):
    hostile = ["a */ #error /* b", "why??/", "a \\", "tts_x \u202e a /*/ b {on|*/}"]
    library(tmp_path, frontend(), compiled(tmp_path, frontend(), hostile))
    header = (tmp_path / "tts_phrases.h").read_text("utf-8")
    assert "/* a * / #error / * b */" in header
    assert "\u202e" not in header


@pytest.mark.emulator
def test_any_values_are_safe_under_sanitizers(tmp_path):
    require("clang-22")
    text = compiled(tmp_path, frontend(), [*ENGLISH, "Hello, {text:30}!"], size=48 * 1024)
    sources, flags = emit(tmp_path, frontend(), text)
    checks = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    command = ["clang-22", *flags, *checks, *sources, DATA / "fuzz.c", "-o", tmp_path / "fuzz"]
    subprocess.run(command, check=True)
    assert int(subprocess.check_output([tmp_path / "fuzz", "20000"])) > 500
