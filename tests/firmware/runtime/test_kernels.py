"""Each core's tuned kernels against the portable ones."""

import re
from pathlib import Path

import pytest

from mcu_gen.toolchains import programs
from mcu_gen.toolchains.cross import compile_objects, link_image
from mcu_gen.toolchains.qemu import run_image
from tools import STRICT, require, require_emulator

pytestmark = pytest.mark.emulator

HERE = Path(__file__).with_name("kernels")
IMAGE = "compare.elf"
ARM = ["cortex-m0plus", "cortex-m3", "cortex-m4", "cortex-m55"]
TARGETS = [*ARM, "esp32c3", "esp32", "esp32s3"]
LEVELS = {"O0": ["-O0", "-fno-omit-frame-pointer"], "O2": ["-O2"], "Os": ["-Os"], "O3": ["-O3"]}
CASES = [
    (target, compiler, level)
    for target in TARGETS
    for compiler in (["clang"] if target in ("esp32", "esp32s3") else ["gcc", "zig"])
    for level in (["O0", "O2"] if compiler == "zig" else LEVELS)
]


def compare(build, folder, compiler, flags):
    core = build.target.core
    require_emulator(core, compiler)
    work = [
        f"-DWORK_PER_COLUMN={core.kernels.work_per_column}",
        f"-DWORK_PER_DEPTH={core.kernels.work_per_depth}",
    ]
    image = link_image(
        core,
        [*build.sources, *HERE.glob("*.c")],
        folder / IMAGE,
        compiler=compiler,
        flags=[*flags, *work],
        includes=[build.src],
    )
    return run_image(core, image).decode().split()


@pytest.mark.parametrize(("target", "compiler", "level"), CASES)
def test_tuned_kernels_equal_portable_ones(small_build, tmp_path, target, compiler, level):
    build = small_build(target)
    assert compare(build, tmp_path, compiler, LEVELS[level]) == [build.target.core.kernels.name]


@pytest.mark.parametrize("target", ARM)
def test_position_independent_kernels_are_right_and_never_borrow_r9(small_build, tmp_path, target):
    build = small_build(target)
    flags = ["-O2", "-fPIC", "-msingle-pic-base"]
    assert compare(build, tmp_path, "gcc", flags) == [build.target.core.kernels.name]
    require("arm-none-eabi-objdump")
    listing = programs.run(["arm-none-eabi-objdump", "-d", "-Mreg-names-raw", tmp_path / IMAGE])
    kernels = re.findall(r"<tts_[\w.]+>:\n(.*?)\n\n", listing, re.DOTALL)
    assert len(kernels) > 10
    assert re.findall(r"\t(?!str|cmp)\S+\tr9,.*|\tldrd\t\w+, r9.*", "\n".join(kernels)) == []


@pytest.mark.parametrize("target", ARM[:3])
def test_kernels_need_nothing_that_gcc_7_lacks(small_build, tmp_path, target):
    build = small_build(target)
    require_emulator(build.target.core, "gcc")
    old = tmp_path / "old.h"
    old.write_text(
        "#pragma GCC system_header\n#undef __GNUC__\n#define __GNUC__ 7\n#pragma GCC poison "
        "__builtin_arm_ssat __builtin_arm_usat __builtin_arm_smlad __builtin_arm_smlald noipa"
    )
    flags = [*STRICT, "-E", "-include", str(old)]
    kernels = [path for path in build.sources if re.search("core|kernels|spectral", path.name)]
    texts = compile_objects(build.target.core, kernels, tmp_path, compiler="gcc", flags=flags)
    text = "".join(path.read_text() for path in texts)
    assert "GCC unroll" not in text
    assert text.count("naked") == text.count('"no-ipa-ra"') > 0


def test_the_comparison_notices_a_wrong_kernel(small_build, copy_build, tmp_path):
    build = copy_build(small_build("cortex-m4"))
    kernel = build.src / "tts_core_dsp.c"
    kernel.write_text(kernel.read_text().replace("ror #8", "ror #16"))
    assert compare(build, tmp_path, "gcc", ["-O2"]) == ["dsp", "multiply"]
