"""Each core's tuned kernels against the portable ones."""

from pathlib import Path

import pytest

from mcu_gen.toolchains.cross import link_image
from mcu_gen.toolchains.qemu import run_image
from tools import require_emulator

pytestmark = pytest.mark.emulator

HERE = Path(__file__).with_name("kernels")
TARGETS = ["cortex-m0plus", "cortex-m3", "cortex-m4", "cortex-m55", "esp32c3", "esp32", "esp32s3"]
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
        folder / "compare.elf",
        compiler=compiler,
        flags=[*flags, *work],
        includes=[build.src],
    )
    return run_image(core, image).decode().split()


@pytest.mark.parametrize(("target", "compiler", "level"), CASES)
def test_tuned_kernels_equal_portable_ones(small_build, tmp_path, target, compiler, level):
    build = small_build(target)
    assert compare(build, tmp_path, compiler, LEVELS[level]) == [build.target.core.kernels.name]


def test_the_comparison_notices_a_wrong_kernel(small_build, copy_build, tmp_path):
    build = copy_build(small_build("cortex-m4"))
    kernel = build.src / "tts_core_dsp.c"
    kernel.write_text(kernel.read_text().replace("ror #8", "ror #16"))
    assert compare(build, tmp_path, "gcc", ["-O2"]) == ["dsp", "multiply"]
