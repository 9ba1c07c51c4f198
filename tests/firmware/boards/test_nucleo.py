"""The Nucleo's image: its speech, its RAM and its clocks."""

import re
from dataclasses import replace

import numpy as np
import pytest

from mcu_gen.emit.firmware import IMAGE, firmware_files, firmware_images
from mcu_gen.emit.writer import write_files
from mcu_gen.errors import McuGenError
from mcu_gen.harness.engine import Engine
from mcu_gen.host_tools.board import Board
from mcu_gen.targets import TARGETS
from mcu_gen.targets.settings import resolve_settings
from nucleo_rig import running
from tools import require

NUCLEO = "nucleo-f411re"
IDS = (1, 22, 42, 30, 15, 44, 20, 2)


def with_ram(build, size):
    script = build.path / "firmware" / "link.ld"
    script.write_text(re.sub(r"(RAM .* LENGTH =) \w+", rf"\1 {size}", script.read_text()))
    return firmware_images(build.path, build.manifest)[IMAGE]


@pytest.mark.emulator
def test_the_image_in_the_build_gives_the_hosts_samples(starter_build):
    require("qemu-system-arm")
    build = starter_build(NUCLEO)
    with running(build.path / IMAGE) as url, Board.open(url, timeout=30) as board:
        assert (board.info.build_id, board.info.output) == (build.manifest.build_id, "i2s")
        np.testing.assert_array_equal(board.render(IDS), Engine(build).speak(IDS))


def test_the_same_image_links_elsewhere_into_64_kib_of_ram(starter_build, copy_build):
    build = copy_build(starter_build(NUCLEO))
    assert with_ram(build, "64K") == (build.path / IMAGE).read_bytes()
    with pytest.raises(McuGenError, match="will not fit in region 'RAM'"):
        with_ram(build, "32K")


def register_writes(image, log):
    """The bits ever written to each register, up to the first answer."""
    trace = ["-trace", "memory_region_ops_write", "-D", str(log)]
    with running(image, *trace) as url:
        Board.open(url, timeout=30).close()
    registers = {}
    for address, value in re.findall(r"addr (0x\w+) value (0x\w+) size", log.read_text()):
        registers[int(address, 16)] = registers.get(int(address, 16), 0) | int(value, 16)
    return registers


@pytest.mark.emulator
@pytest.mark.parametrize(("audio", "rate"), [("i2s", 24000), ("i2s", 22050), ("pwm", 22050)])
def test_the_registers_give_the_voices_rate_and_the_baud(small_build, copy_build, audio, rate):
    require("qemu-system-arm")
    build, target = copy_build(small_build()), TARGETS[NUCLEO]
    header = build.src / "tts.h"
    header.write_text(re.sub(r"(SAMPLE_RATE) \d+", rf"\1 {rate}", header.read_text()))
    settings = resolve_settings(target, {"audio": audio, "baud": 921600}, rate)
    manifest = replace(build.manifest, target=NUCLEO, settings=settings)
    write_files(build.path, firmware_files(manifest))
    write_files(build.path, firmware_images(build.path, manifest))
    written = register_writes(build.path / IMAGE, build.path / "log")

    def field(address, shift, bits):
        return written[address] >> shift & (2**bits - 1)

    def vco(address):  # QEMU has no ST-Link, so the PLLs take the internal 16 MHz
        return 16e6 / field(address, 0, 6) * field(address, 6, 9)

    pll, i2s_pll, i2s_divider = 0x40023804, 0x40023884, 0x40003820
    core = vco(pll) / (2 * field(pll, 16, 2) + 2)
    assert core == target.clock_mhz * 1e6
    assert core / 2 / written[0x40004408] == pytest.approx(921600, rel=0.005)
    if audio == "i2s":
        divider = 2 * field(i2s_divider, 0, 8) + field(i2s_divider, 8, 1)
        played = vco(i2s_pll) / field(i2s_pll, 28, 3) / divider / 32 / 2
    else:
        played = core / (written[0x4001002C] + 1) / (written[0x40010030] + 1)
    assert played == pytest.approx(rate, rel=0.0005)
