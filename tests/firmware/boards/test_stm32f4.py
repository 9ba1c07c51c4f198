"""The images of the STM32F4 boards: their speech, their memory and their clocks."""

import re

import numpy as np
import pytest

from board_rig import for_board, running
from mcu_gen.emit.firmware import IMAGE, firmware_images
from mcu_gen.errors import McuGenError
from mcu_gen.harness.engine import Engine
from mcu_gen.host_tools.board import Board
from mcu_gen.targets import TARGETS
from mcu_gen.toolchains.cross import compile_objects
from mcu_gen.toolchains.elf import section_sizes
from tools import examples, require

NUCLEO, BLACKPILL = "nucleo-f411re", "blackpill-f401cc"
IDS = (1, 22, 42, 30, 15, 44, 20, 2)


def edit(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text())
    assert count == 1
    path.write_text(text)


def linked(build, **lengths):
    """The image, with other lengths for the linker's regions."""
    for region, length in lengths.items():
        edit(build.path / "firmware/link.ld", rf"({region} .* LENGTH =) \w+", rf"\1 {length}")
    return firmware_images(build.path, build.manifest)[IMAGE]


@pytest.mark.emulator
@pytest.mark.parametrize(("target", "voice"), [(NUCLEO, "starter"), (BLACKPILL, "nano")])
def test_the_image_in_the_build_gives_the_hosts_samples(family_build, target, voice):
    require("qemu-system-arm")
    build = family_build(voice, target)
    with running(build.path / IMAGE, target) as url, Board.open(url, timeout=30) as board:
        assert (board.info.build_id, board.info.output) == (build.manifest.build_id, "i2s")
        np.testing.assert_array_equal(board.render(IDS), Engine(build).speak(IDS))
        for check in build.manifest.text["checks"] if build.manifest.text else []:
            # Reading takes the deepest stack, and an overflow would fault.
            assert [bytes(ids).hex() for ids in board.text_ids(check["text"])] == check["ids"]


def test_the_same_image_links_elsewhere_into_64_kib_of_ram(starter_build, copy_build):
    build = copy_build(starter_build(NUCLEO))
    (build.src / "tts_layers 2.c").write_bytes((build.src / "tts_layers.c").read_bytes())
    (build.src / "tts_glue.c").write_text("#error a stray file")
    assert linked(build, RAM="64K") == (build.path / IMAGE).read_bytes()
    with pytest.raises(McuGenError, match=r"\d more bytes of RAM than nucleo-f411re has.* --ram"):
        linked(build, RAM="32K")


@pytest.mark.parametrize("name", [NUCLEO, BLACKPILL])
def test_the_firmware_fits_beside_a_voice_at_the_boards_limits(small_build, name, tmp_path):
    target = TARGETS[name]
    build = for_board(small_build(BLACKPILL), name, tmp_path / "build")
    edit(build.path / "src/tts_player_config.h", r"(PLAYER_SAMPLES) \d+", r"\1 8192")
    voice = section_sizes(compile_objects(target.core, build.sources, tmp_path))
    flash = target.memory.flash_bytes - target.flash_bytes + voice.code + voice.constants
    ram = target.memory.ram_bytes - target.ram_bytes + build.manifest.arena_bytes
    assert len(linked(build, FLASH=flash, RAM=ram)) <= flash


@pytest.mark.emulator
def test_the_weights_can_be_in_external_flash_as_the_docs_show(starter_build, tmp_path):
    require("qemu-system-arm")
    build = for_board(starter_build(NUCLEO), BLACKPILL, tmp_path / "build")
    with pytest.raises(McuGenError, match=r"\d more bytes of flash than blackpill.* --flash"):
        linked(build)
    (addition,) = examples("docs/boards.md", "ld")
    addition = addition.replace("0x90000000", "0x08080000")  # the upper half of QEMU's flash
    edit(build.path / "firmware/link.ld", "(?=SECTIONS)", addition)
    (tmp_path / "image.bin").write_bytes(linked(build))
    with running(tmp_path / "image.bin", BLACKPILL) as url, Board.open(url, timeout=30) as board:
        np.testing.assert_array_equal(board.render(IDS), Engine(build).speak(IDS))


def register_writes(build, tmp_path):
    """The bits ever written to each register, up to the first answer."""
    image, log = tmp_path / "image.bin", tmp_path / "log"
    image.write_bytes(linked(build))
    trace = ["-trace", "memory_region_ops_write", "-D", str(log)]
    with running(image, build.target.name, *trace) as url:
        Board.open(url, timeout=30).close()
    registers = {}
    for address, value in re.findall(r"addr (0x\w+) value (0x\w+) size", log.read_text()):
        registers[int(address, 16)] = registers.get(int(address, 16), 0) | int(value, 16)
    return registers


@pytest.mark.emulator
@pytest.mark.parametrize(
    ("target", "settings", "rate"),
    [
        (NUCLEO, {}, 22050),
        (NUCLEO, {"mclk": "PC6"}, 24000),
        (NUCLEO, {"audio": "pwm"}, 22050),
        (BLACKPILL, {}, 24000),
    ],
)
def test_the_registers_give_the_voices_rate_and_the_baud(
    small_build, tmp_path, target, settings, rate
):
    require("qemu-system-arm")
    build = for_board(small_build("cortex-m4"), target, tmp_path / "build", baud=921600, **settings)
    edit(build.src / "tts.h", r"(define TTS_SAMPLE_RATE) \d+", rf"\1 {rate}")
    written = register_writes(build, tmp_path)

    def field(address, shift, bits):
        return written[address] >> shift & (2**bits - 1)

    def vco(address):  # QEMU has no external clock, so the PLLs take the internal 16 MHz
        hertz = 16e6 / field(address, 0, 6) * field(address, 6, 9)
        assert 192e6 <= hertz <= 432e6
        return hertz

    pll, i2s_pll, i2s_divider, flash_access = 0x40023804, 0x40023884, 0x40003820, 0x40023C00
    core = vco(pll) / (2 * field(pll, 16, 2) + 2)
    assert (core, field(flash_access, 0, 4)) == ((96e6, 3) if target == NUCLEO else (84e6, 2))
    baud = core / 2 / written[0x40004408] if target == NUCLEO else core / written[0x40011008]
    assert baud == pytest.approx(921600, rel=0.005)
    if "audio" in settings:
        played = core / (written[0x4001002C] + 1) / (written[0x40010030] + 1)
    else:
        assert field(i2s_divider, 9, 1) == ("mclk" in settings)
        divider = 2 * field(i2s_divider, 0, 8) + field(i2s_divider, 8, 1)
        clocks_a_frame = 256 if "mclk" in settings else 32
        played = vco(i2s_pll) / field(i2s_pll, 28, 3) / divider / clocks_a_frame / 2
    assert played == pytest.approx(rate, rel=0.0005)
