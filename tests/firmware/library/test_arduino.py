"""The C++ classes and the sketches, run on a mock of each core."""

import re
import subprocess

import numpy as np
import pytest

import mcu_gen
from library_rig import DATA, DOOR_OPEN, compile_engine, holds, said, speech
from link_rig import sounding
from mcu_gen.devices.emulator import serving
from mcu_gen.emit.audio import i2s_filter
from mcu_gen.host_tools.board import Board
from mcu_gen.verification.board import check_board
from tools import WARNINGS, examples, require, run

pytestmark = pytest.mark.emulator

CORES = {
    "esp32": ["-DESP_PLATFORM", "-DCONFIG_IDF_TARGET_ESP32"],
    "pico": ["-DARDUINO_ARCH_RP2040"],
    "other": [],
}
CPP = ["g++", "-std=c++11", *WARNINGS, "-fsanitize=address,undefined", f"-I{DATA / 'mock'}"]
CPP += ["-fno-sanitize-recover=all"]
HELLO = "Hello, I can speak."


@pytest.fixture(scope="module")
def objects(first, second, tmp_path_factory):
    """objects[prefix]: the engine. objects["mock"]: the board."""
    require("gcc", "g++")
    folder = tmp_path_factory.mktemp("objects")
    run(*CPP, "-c", DATA / "mock" / "arduino.cpp", "-o", folder / "mock.o")
    engines = {build.manifest.prefix: compile_engine(build, folder) for build in (first, second)}
    return engines | {"mock": folder / "mock.o"}


@pytest.fixture
def sketch(objects, tmp_path):
    """sketch(build, core, an example's name or a sketch's text): its program."""

    def program(build, core, source, *options):
        path = build.path / "examples" / source.split()[0] / f"{source.split()[0]}.ino"
        if "\n" in source:
            path = tmp_path / "sketch.ino"
            path.write_text(source)
        parts = [objects["mock"], objects[build.manifest.prefix]]
        if beside := sorted(path.parent.glob("*.c")):
            parts.append(tmp_path / "beside.o")
            run("gcc", "-r", "-nostdlib", f"-I{build.src}", *beside, "-o", parts[-1])
        flags = [*CORES[core], f"-I{build.src}", "-include", "Arduino.h", *options]
        run(*CPP, *flags, *parts, "-xc++", path, "-o", tmp_path / "sketch")
        return tmp_path / "sketch"

    return program


def heard(path):
    """The recording's frames, which must be the same in both slots."""
    left, right = np.fromfile(path, np.int16).reshape(-1, 2).T
    assert np.array_equal(left, right)
    return left


def play(program, loops=1):
    printed = run(program, program.with_suffix(".raw"), str(loops))
    return printed, heard(program.with_suffix(".raw"))


@pytest.mark.parametrize(("core", "pins"), [("esp32", "26 25 22"), ("pico", "2 3 4")])
def test_hello_plays_at_twice_the_rate_on_the_builds_own_pins_or_the_usual(
    first, sketch, core, pins
):
    printed, frames = play(sketch(first, core, "Hello"))
    assert printed == f"I2S {pins} 48000\n"
    assert holds(frames[::2], speech(first, HELLO))
    assert holds(frames, i2s_filter(24000).apply(speech(first, HELLO)))


def test_hello_needs_no_phrases_and_takes_the_prefix(second, sketch):
    printed, frames = play(sketch(second, "pico", "Hello"))
    assert printed == f"I2S 10 11 9 {2 * second.manifest.sample_rate}\n"
    assert holds(frames[::2], speech(second, HELLO))


@pytest.mark.parametrize(("rate", "i2s_rate"), [(11025, 44100), (48000, 48000)])
def test_another_rate_reaches_the_protocol_and_the_amplifier(
    small_build, objects, sketch, tmp_path, monkeypatch, rate, i2s_rate
):
    build, ids = small_build("cortex-m4", rate=rate), [1, *range(3, 20), 2]
    monkeypatch.setitem(objects, "tts", compile_engine(build, tmp_path))
    program = sketch(build, "esp32", "SerialVoice")
    with serving([str(program), str(tmp_path / "raw"), "0"]) as url, Board.open(url) as board:
        assert np.array_equal(board.render(ids), speech(build, ids))
        assert (board.info.sample_rate, board.speak(ids).underruns) == (rate, 0)
    assert i2s_filter(rate).rate == i2s_rate
    assert holds(heard(tmp_path / "raw"), i2s_filter(rate).apply(speech(build, ids)))


def test_the_phrases_sketch_fills_each_slot(first, sketch):
    _, frames = play(sketch(first, "pico", "Phrases"))
    for text in (DOOR_OPEN, "Battery low, 7% left.", "It is 7°C at 18:30."):
        assert holds(frames[::2], speech(first, text))


def test_samples_runs_on_any_board(first, sketch):
    printed, _ = play(sketch(first, "other", "Samples"))
    assert re.match(rf"{len(speech(first, HELLO)) // 24} ms of speech took .*: portable", printed)


def test_the_sketches_in_the_docs_speak(first, sketch):
    waiting, polling = examples("docs/arduino.md", "cpp")
    _, frames = play(sketch(first, "esp32", waiting))
    assert holds(frames[::2], speech(first, "Battery low, 15% left."))
    assert holds(frames[::2], said(first, "Hello. It is 21 degrees."))
    _, frames = play(sketch(first, "pico", polling), loops=10_000)
    ending = [speech(first, text, speed=120) for text in ("Smoke!", "It is 21.5°C at 18:30.")]
    assert holds(sounding(frames[::2]), sounding(np.concatenate(ending)))


def test_text_for_a_build_with_no_reader_does_not_compile_and_names_the_fix(second):
    source = b'#include <my_voice_player.hpp>\nmy_voice_player p; int error = p.queue("Hello");'
    command = ["g++", f"-I{second.src}", "-xc++", "-S", "-o-", "-"]
    result = subprocess.run(command, input=source, capture_output=True)
    assert result.returncode != 0
    assert b"--text all" in result.stderr


def test_a_speaker_that_did_not_begin_returns_an_error_and_does_not_hang(first, sketch):
    source = """#include <tts_speaker.hpp>
    tts_speaker speaker;
    void setup() { Serial.println(speaker.begin(2, 7, 4) ? "began" : "refused"); }
    void loop() { Serial.println(speaker.say(TTS_PHRASE_DOOR_OPEN) < 0 ? "error" : "spoke"); }
    """
    assert play(sketch(first, "pico", source))[0] == "refused\nerror\n"


def test_a_board_slower_than_real_time_still_rests_for_the_watchdog(first, sketch):
    source = """#include <tts_speaker.hpp>
    tts_speaker speaker;
    extern "C" int __real_tts_read(tts_t *, int16_t *, size_t);
    extern "C" int __wrap_tts_read(tts_t *engine, int16_t *pcm, size_t capacity) {
        mock_compute(5); // as long as 320 samples play
        return __real_tts_read(engine, pcm, capacity);
    }
    void setup() { speaker.begin(2, 3, 4, 0); }
    void loop() {
        uint8_t ids[TTS_MAX_TOKENS];
        for (size_t i = 0; i < sizeof ids; i++) ids[i] = uint8_t(3 + i % 50);
        speaker.voice.options.speed = 50;
        speaker.say(ids);
        printf("%lu %lu", millis(), mock_longest_computing);
    }
    """
    printed, _ = play(sketch(first, "esp32", source, "-Wl,--wrap=tts_read"))
    assert printed.startswith("I2S 2 3 4 48000\nMCLK 0\n")
    in_all, without_rest = map(int, printed.split()[-2:])
    assert without_rest < 1.1 * 24000 / 64 < in_all / 3  # a tick of the mock plays 64 samples


@pytest.mark.parametrize("core", ["pico", "other"])
def test_the_serial_sketch_answers_a_host(first, sketch, core, tmp_path):
    program, ids = sketch(first, core, "SerialVoice"), [1, *range(3, 60), *range(3, 30), 2]
    with serving([str(program), str(tmp_path / "raw"), "0"]) as url, Board.open(url) as board:
        assert board.info.build_id == first.manifest.build_id
        assert check_board(board, first, [ids]).passed
        assert np.array_equal(board.render(ids[:9]), speech(first, ids[:9]))
        if core == "pico":
            assert board.speak(ids[:9]).underruns == 0
            assert holds(heard(tmp_path / "raw")[::2], speech(first, ids[:9]))


def test_a_player_loses_nothing_and_fills_its_buffer_after_an_underrun(first, objects, tmp_path):
    run(*CPP, f"-I{first.src}", DATA / "player.cpp", objects["tts"], "-o", tmp_path / "player")
    ids = [3 + index % 50 for index in range(first.manifest.max_tokens)]
    expected = mcu_gen.Engine(first).speak(ids, mcu_gen.Options(speed=80))
    assert len(expected) > 4 * 8192
    for pull in (7, 256, 1000):  # over 256, the voice is slower than its output
        *runs, _ = map(int, run(tmp_path / "player", tmp_path / "raw", str(pull)).split())
        assert np.array_equal(np.fromfile(tmp_path / "raw", np.int16), expected)
        assert bool(runs) == (pull > 256)
        assert all(length >= 8192 - 256 for length in runs[1:])
