"""Each board's settings and project files."""

import configparser
import json
import re
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from board_rig import for_board
from mcu_gen.devices.flashers import flasher_for
from mcu_gen.emit.audio import i2s_filter
from mcu_gen.emit.firmware import firmware_files, firmware_images
from mcu_gen.emit.render import with_prefix
from mcu_gen.errors import McuGenError
from mcu_gen.targets import TARGETS
from mcu_gen.targets.settings import resolve_settings
from mcu_gen.targets.target import ChipMemory
from mcu_gen.toolchains.host import compile_host
from tools import cli

BOARDS = [name for name, target in TARGETS.items() if target.port]


def resolve(target, rate=24000, **settings):
    return resolve_settings(TARGETS[target], settings, rate)


@pytest.fixture
def project(small_build):
    """project(target, settings, **manifest fields): the firmware's files as text."""

    def files(target, settings=None, **fields):
        resolved = resolve(target, **settings or {})
        manifest = replace(small_build().manifest, target=target, settings=resolved, **fields)
        names = [with_prefix(name, manifest.prefix) for name in manifest.files]
        return {name: content.decode() for name, content in firmware_files(manifest, names).items()}

    return files


@pytest.mark.parametrize("spelling", ["27", "GPIO27", " gpio 27", "IO27", "GPIO_027", 27])
def test_a_pin_may_be_typed_as_boards_print_it(spelling):
    assert resolve("esp32", Audio="I2S", DATA=spelling) == {
        "audio": "i2s",
        "bclk": "GPIO26",
        "ws": "GPIO25",
        "data": "GPIO27",
        "baud": "115200",
    }


def test_the_picos_word_select_follows_its_bit_clock():
    assert resolve("pico", bclk="gp26")["ws"] == "GP27"


@pytest.mark.parametrize(
    ("target", "settings", "cause"),
    [
        ("esp32", {"data": 6}, "data=6: on esp32, that pin is wired to the flash chip"),
        ("esp32", {"ws": 34}, "ws=34: .* input only"),
        ("esp32", {"bclk": 1}, "serial console"),
        ("esp32", {"bclk": 24}, "does not exist"),
        ("esp32", {"bclk": "26 */ int x;"}, "does not exist"),
        ("esp32", {"bclk": "9" * 5000}, "does not exist"),
        ("esp32", {"data": 26}, "bclk and data are both on GPIO26"),
        ("esp32", {"audio": "dac", "pin": 27}, "Choose one of: GPIO25, GPIO26"),
        ("esp32", {"audio": "dac", "ws": 4}, "audio=dac has no setting 'ws'"),
        ("esp32", {"audio": "dac", "rate": 7000}, "8000 to 48000 Hz, and the voice is at 7000"),
        ("esp32s3", {"audio": "dac"}, "esp32s3 has no audio=dac"),
        ("esp32s3", {"data": 19}, "carries USB"),
        ("esp32c3", {"data": 14}, "flash chip"),
        ("esp32", {"mclk": 4}, "mclk=4: .* cannot carry it. Choose one of: GPIO0"),
        ("esp32c3", {"mclk": 5}, "bclk and mclk are both on GPIO5"),
        ("esp32c6", {"data": 12}, "carries USB"),
        ("pico", {"ws": 12}, "ws must be the pin after bclk"),
        ("pico", {"bclk": 22}, "ws=GP23: .* inside the board"),
        ("pico2", {"baud": 1200}, "no baud=1200"),
        ("nucleo-f411re", {"data": "PA2"}, "Choose one of: PB15, PC3"),
        ("nucleo-f411re", {"data": 15}, "Choose one of: PB15, PC3"),
        ("cortex-m4", {"audio": "i2s"}, "cortex-m4 has no settings"),
    ],
)
def test_what_the_chip_lacks_is_refused_by_name(target, settings, cause):
    with pytest.raises(McuGenError, match=cause):
        resolve(target, **settings)


def test_targets_lists_defaults_that_build_accepts_at_every_voices_rate():
    listed = json.loads(cli("targets", "--json").stdout)
    assert [target["name"] for target in listed if target["settings"]] == BOARDS
    table = cli("targets").stdout
    for target in listed:
        for audio, settings in target["settings"].items():
            defaults = {key: pin for key in settings if (pin := settings[key]["default"])}
            defaults = {"audio": audio} | defaults
            for rate in (22050, 24000):
                assert resolve(target["name"], rate, audio=audio) == defaults
            assert " ".join(f"{k}={v}" for k, v in defaults.items() if k != "baud") in table


@pytest.mark.parametrize(
    ("target", "settings", "line"),
    [
        ("esp32", {"audio": "dac", "pin": 26}, "#define TTS_PORT_PIN 26 "),
        ("esp32", {"mclk": 0}, "#define TTS_PORT_MCLK 0 "),
        ("esp32c3", {"baud": 921600}, "#define TTS_PORT_BAUD 921600\n"),
        ("nucleo-f411re", {"data": "pc3"}, "#define TTS_PORT_DATA 35 "),
        ("pico2", {"audio": "pwm"}, "#define TTS_PORT_PWM 1\n"),
    ],
)
def test_settings_reach_the_c(project, target, settings, line):
    assert any(line in text for text in project(target, settings).values())


@pytest.mark.parametrize("target", [*BOARDS, "cortex-m4"])
def test_a_project_takes_the_prefix_and_copies_no_weights(project, target):
    files = project(target, prefix="doorbell")
    assert not [name for name, text in files.items() if re.search(r"\btts", text, re.IGNORECASE)]
    assert not [name for name in files if "doorbell" in name]
    assert any(name.endswith("/app.c") for name in files)
    assert ("firmware/README.md" in files) == (target not in BOARDS)


def test_a_vocoder_has_no_firmware(small_build, tmp_path):
    manifest = replace(
        small_build().manifest, target="nucleo-f411re", voice_config={"graph": "vocos"}
    )
    assert firmware_files(manifest) == firmware_images(tmp_path, manifest) == {}


@pytest.mark.parametrize("target", [name for name in BOARDS if TARGETS[name].port == "esp_idf"])
def test_esp_projects_agree_with_the_target(project, target):
    limits = TARGETS[target]
    for weights, module_kib in ((330_000, 2048), (limits.flash_bytes, 4096)):
        files = project(target, estimates={"flash_bytes": weights})
        app_kib = int(re.search(r"factory, 0x10000, (\d+)K", files["firmware/partitions.csv"])[1])
        assert weights / 1024 + 400 <= app_kib <= module_kib - 64
    assert f"CPU_FREQ_MHZ_{limits.clock_mhz}=y" in files["firmware/sdkconfig.defaults"]
    platformio = configparser.ConfigParser()
    platformio.read_string(files["firmware/platformio.ini"])
    assert platformio[f"env:{target}"]["board"].replace("-", "").startswith(target)


@pytest.mark.parametrize("like", ["esp32c3", "pico2", "blackpill-f401cc"])
def test_an_invented_board_is_only_a_row(project, monkeypatch, like):
    model = TARGETS[like]
    facts = {"chip": "z80", "sdk_board": "zx_spectrum", "defines": {"BEEPER": "48"}}
    invented = replace(model, name="invented", clock_mhz=35, **facts)
    if model.memory:
        invented = replace(invented, memory=ChipMemory(1024 * 1024, 48 * 1024))
    monkeypatch.setitem(TARGETS, "invented", invented)
    written = "".join(project("invented").values())
    expected = {
        "esp_idf": ['IDF_TARGET="z80"', "board = zx_spectrum", "BEEPER=48", "FREQ_MHZ_35=y"],
        "pico_sdk": ["PICO_BOARD zx_spectrum", "BEEPER=48"],
        "stm32f4": ["TTS_PORT_BEEPER 48", "CLOCK_MHZ 35", "LENGTH = 1024K", "LENGTH = 48K"],
    }
    assert [line for line in expected[model.port] if line not in written] == []
    assert [word for word in (like, model.chip, *model.defines) if f"{word}=" in written] == []
    assert flasher_for(invented) is flasher_for(model)


@pytest.mark.parametrize("target", ["esp32", "esp32c3", "pico-w"])
def test_a_project_names_each_of_its_sources_once(project, small_build, target):
    files = project(target)
    lists = "".join(text for name, text in files.items() if name.endswith("CMakeLists.txt"))
    listed = [Path(word).name for word in lists.split() if word.endswith(".c")]
    own = [Path(name).name for name in files if name.endswith(".c")]
    assert sorted(listed) == sorted(own + [path.name for path in small_build().sources])
    assert not re.search("GLOB|SRC_DIRS", lists)


def test_a_small_flash_cache_keeps_the_engine_in_ram_and_the_weights_out(project):
    fragment = "firmware/components/voice/linker.lf"
    assert "(noflash)" not in project("esp32")[fragment]
    pico = project("pico")["firmware/CMakeLists.txt"].partition("add_library(engine")[2]
    for in_ram in (project("esp32c3")[fragment], pico):
        assert "tts_kernels" in in_ram
        assert "tts_weights" not in in_ram


I2S_PIPE = """
#include <stdio.h>
#include "port_audio.h"
static FILE *input;
void tts_app_pull(tts_app_t *app, int16_t *pcm, size_t count) { fread(pcm, 2, count, input); }
int main(int argc, char **argv) {
    input = fopen(argv[1], "rb");
    FILE *output = fopen(argv[2], "wb");
    for (uint32_t frames[TTS_I2S_FRAMES]; tts_i2s_pull(NULL, frames), !feof(input);)
        fwrite(frames, sizeof frames, 1, output);
    return fclose(output);
}
"""


def test_i2s_doubles_the_rate_cleanly(project, small_build, tmp_path):
    for_board(small_build(), "pico", tmp_path)
    (tmp_path / "pipe.c").write_text(I2S_PIPE)
    sources = [tmp_path / "pipe.c", tmp_path / "firmware" / "port_i2s.c"]
    pipe = compile_host(sources, tmp_path / "pipe", includes=[sources[1].parent, small_build().src])

    lag = i2s_filter(24000).taps  # half of the taps, at twice the rate

    def doubled(samples):
        samples.round().astype("<i2").tofile(tmp_path / "in")
        subprocess.run([pipe, tmp_path / "in", tmp_path / "out"], check=True)
        left, right = np.fromfile(tmp_path / "out", "<i2").reshape(-1, 2).T
        np.testing.assert_array_equal(left, right)
        return left[lag:]

    for hertz in (100, 1000, 3000, 5000, 7000):
        ideal = 30000 * np.sin(2 * np.pi * hertz / 48000 * np.arange(2048))
        error = (doubled(ideal[::2]) - ideal[:-lag])[lag:]
        assert np.abs(error).max() < 30000 * 10 ** (-50 / 20)
    square = np.tile(np.repeat([32767.0, -32768.0], 32), 4)
    assert (doubled(square)[:63] > 0).all()  # the overshoot clips, and does not wrap
