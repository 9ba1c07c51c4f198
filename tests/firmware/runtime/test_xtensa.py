"""The Xtensa kernels under GCC, and the model of the S3's vector unit."""

import re
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from mcu_gen.harness.engine import Engine
from mcu_gen.targets.cores import LX7
from mcu_gen.toolchains.cross import link_image
from mcu_gen.toolchains.qemu import run_image
from tools import STRICT, require, require_emulator

pytestmark = pytest.mark.emulator

HERE = Path(__file__).with_name("xtensa")
GCC = "xtensa-lx106-elf-gcc"

# What each toolchain's <xtensa/config/core-isa.h> says: the core's number, and its options.
OPTIONS = ("MAC16", "LOOPS", "MUL16", "MUL32_HIGH", "CLAMPS", "MINMAX", "BE")
CHIPS = {
    "esp32": (0x5FE96, (1, 1, 1, 1, 1, 1, 0)),
    "esp32s3": (0x90F1F, (1, 1, 1, 1, 1, 1, 0)),
    "esp32s2": (0x75F76, (0, 0, 1, 1, 1, 1, 0)),
    "esp8266": (0x2B6F6, (0, 0, 1, 0, 0, 0, 0)),
}


def units_used(build, chip, folder, flags):
    """Compile the kernels with GCC as for `chip`, and return the optional units in the result."""
    require(GCC)
    if chip:
        number, options = CHIPS[chip]
        lines = [f"#define XCHAL_HAVE_{n} {v}\n" for n, v in zip(OPTIONS, options, strict=True)]
        header = folder / "xtensa/config/core-isa.h"
        header.parent.mkdir(parents=True)
        header.write_text("".join([*lines, f"#define XCHAL_BUILD_UNIQUE_ID {number}\n"]))
    sources = [*build.src.glob("tts_core_*.c"), build.src / "tts_kernels.c"]
    subprocess.run(
        [GCC, *STRICT, "-ffreestanding", *flags, "-I.", "-S", *sources], cwd=folder, check=True
    )
    assembly = "".join(path.read_text() for path in folder.glob("*.s"))
    assert assembly.count("\ntts_multiply:") == 1
    return set(re.findall(r"^\s*(loopnez|mula|ee)\b", assembly, re.MULTILINE))


@pytest.mark.parametrize("level", ["-O0", "-Og", "-Os", "-O2"])
@pytest.mark.parametrize(("target", "vectors"), [("esp32", set()), ("esp32s3", {"ee"})])
def test_gcc_finds_registers_for_the_assembly(small_build, tmp_path, target, vectors, level):
    flags = [level, "-mabi=windowed", "-fno-omit-frame-pointer"]
    used = units_used(small_build(target), target, tmp_path, flags)
    assert used == {"loopnez", "mula", *vectors}


@pytest.mark.parametrize(
    ("chip", "units"),
    [
        ("esp32", {"loopnez", "mula"}),
        ("esp32s2", set()),
        ("esp8266", set()),
        (None, {"loopnez", "mula"}),
    ],
)
def test_another_chip_gets_only_its_own_instructions(small_build, tmp_path, chip, units):
    assert units_used(small_build("esp32s3"), chip, tmp_path, ["-O1"]) == units


def test_the_model_counts_aligns_and_saturates(tmp_path):
    require_emulator(LX7)
    output = run_image(LX7, link_image(LX7, [HERE / "model.c"], tmp_path / "model.elf"))
    count, copied, apart, *words = (int(word, 16) for word in output.split())
    assert count == 2 + 2 * 100
    assert (copied, apart) == (0x7FFF_FFFF, (6 + 16) - (30 - 32))
    lanes = [2**39 - 1, -(2**39), -32768 * 600]
    packed = sum(lane % 2**40 << 40 * index for index, lane in enumerate(lanes))
    assert words == [*(packed >> 32 * index & 0xFFFF_FFFF for index in range(3)), 32768 * 600 >> 8]


def test_any_wrong_vector_instruction_falls_back_to_the_same_samples(small_build, tmp_path):
    require_emulator(LX7)
    build, ids = small_build("esp32s3"), [1, 5, 9, 2]
    sources = tuple(name for name in LX7.machine.sources if name != "pie.c")
    core = replace(LX7, machine=replace(LX7.machine, sources=sources))
    image = link_image(
        core,
        [*build.sources, HERE / "faulty.c"],
        tmp_path / "faulty.elf",
        flags=["-O2", f"-DIDS={','.join(map(str, ids))}"],
        includes=[build.src],
    )
    kernels, samples = run_image(core, image).split(b"\n", 1)
    assert kernels.split() == [b"pie"] + [b"mac16"] * 9
    assert samples == Engine(build).speak(ids).astype("<i2").tobytes() != b""
