"""What tts_spoken_step promises its caller."""

import subprocess
from pathlib import Path

import pytest

from mcu_gen.text.spoken.tables import LANGUAGES, Flag, compile_rules
from spoken_rig import FORMS, IN_CONTEXT, SOURCE, spoken, steps
from tools import STRICT, fuzz, require


@pytest.fixture(scope="module")
def english():
    return compile_rules("en")


@pytest.mark.parametrize(
    ("raw", "plain"),
    [
        ("Zoë’s cafe\u0301 in Łódź, Straße, Œuvre", "Zoe's cafe in Lodz, Strasse, oeuvre"),
        ("–3 ℃, 5–10 µg/m³, 2½ kΩ…", "-3°C, 5-10 ug/m3, 2 1/2 kΩ..."),
        ("12\u202f500\u00a0km, 5\u00a010", "12500 km, 5 10"),
        ("\ufeff5 \t\r\n km\u200b" + " " * 999 + "on", "5 km on"),
    ],
)
def test_raw_characters_need_no_host(english, raw, plain):
    assert spoken(english, raw) == spoken(english, plain)
    assert not any(Flag.SKIPPED in step.flags for step in steps(english, raw))


def test_what_no_rule_reads_is_flagged(english):
    found = steps(english, "a 北京\x07 b ^ c")
    assert [step.source for step in found if Flag.SKIPPED in step.flags] == [" 北京\x07", " ^"]


@pytest.mark.parametrize(
    ("text", "ms"),
    [
        ("[pause]", 500),
        ("[PAUSE 20 ms]", 20),
        ("[pause=.25s]", 250),
        ("[pause 1.5 seconds]", 1500),
        ("[pause 99999s]", 60_000),
        ('<break time="2s"/>', 2000),
    ],
)
def test_pauses(english, text, ms):
    [step] = steps(english, text)
    assert (step.text, step.pause_ms, Flag.PAUSE in step.flags) == ("", ms, True)


def test_what_is_too_long_is_read_digit_by_digit(english):
    assert spoken(english, "777,777,777", capacity=48) == ", ".join(["seven seven seven"] * 3)


def test_a_fence_hides_a_word_or_ends_the_text(english):
    def ends_sentence(text, fence):
        return Flag.SENTENCE in steps(english, text, fence=fence)[-1].flags

    assert spoken(english, "5 kWh", fence=2) == "five"
    assert not ends_sentence("Dr. Siobhan", 4)
    assert ends_sentence("etc.\nmore", 4)


def test_a_step_that_did_not_see_the_end_is_final(english):
    for _, text, _ in IN_CONTEXT:
        whole = steps(english, text + " ")
        for cut in range(1, len(text)):
            for early, final in zip(steps(english, text[:cut]), whole, strict=False):
                if Flag.SAW_END in early.flags:
                    break
                assert early == final


@pytest.mark.parametrize(
    ("text", "is_certain"),
    [("Hello there. ", True), ("Is it 5? ", True), ("Hello there.", False), ("Ask Dr. ", False)],
)
def test_a_space_settles_an_ordinary_stop(english, text, is_certain):
    found = [step for step in steps(english, text) if step.source != " "]
    assert is_certain == (not any(Flag.SAW_END in step.flags for step in found))


@pytest.mark.emulator
def test_no_bytes_upset_the_sanitizers(tmp_path):
    """For a long run: MCU_GEN_FUZZ_SECONDS=600 pytest -s -k sanitizers tests/firmware/text"""
    require("clang-22")
    tables = [*map(compile_rules, LANGUAGES), compile_rules("en", rare=False)]
    arrays = ", ".join(f"(const uint8_t[]){{{','.join(map(str, each.table))}}}" for each in tables)
    (tmp_path / "tables.h").write_text(f"static const uint8_t *const tables[] = {{{arrays}}};\n")
    (tmp_path / "corpus").mkdir()
    for index, (_, written, _) in enumerate([*FORMS, *IN_CONTEXT]):
        (tmp_path / "corpus" / str(index)).write_bytes(bytes([index % 256, 0]) + written.encode())
    flags = [*STRICT, "-O1", "-g", "-fsanitize=fuzzer,address,undefined"]
    flags += ["-fno-sanitize-recover=all", "-fno-sanitize-coverage=trace-cmp"]
    sources = [Path(__file__).with_name("spoken_fuzzer.c"), SOURCE]
    subprocess.run(
        ["clang-22", *flags, "-I.", f"-I{SOURCE.parent}", *sources], cwd=tmp_path, check=True
    )
    assert fuzz(tmp_path, 3000, "-max_len=600", "-timeout=20", "corpus") == 0
