"""Each core's tuned kernels against the portable ones."""

import re
from pathlib import Path

import numpy as np
import pytest

import mcu_gen
import synthetic
from mcu_gen.compiler.tables import runtime_defines, runtime_tables
from mcu_gen.graph import accuracy, reference
from mcu_gen.graph.families import build_graph
from mcu_gen.toolchains import programs
from mcu_gen.toolchains.cross import EMULATOR, compile_objects, link_image
from mcu_gen.toolchains.host import compile_host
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


def kernel_sources(build):
    return [path for path in build.sources if re.search("core|kernels|spectral|tables", path.name)]


def work_sizes(kernels):
    return [
        f"-DCOLUMN_MULTIPLE={kernels.column_multiple}",
        f"-DWORK_PER_COLUMN={kernels.work_per_column}",
        f"-DWORK_PER_DEPTH={kernels.work_per_depth}",
    ]


def compare(build, folder, compiler, flags):
    core = build.target.core
    require_emulator(core, compiler)
    sources = kernel_sources(build)
    objects = compile_objects(core, sources, folder, compiler=compiler, flags=[*flags, *STRICT])
    image = link_image(
        core,
        [*objects, *HERE.glob("*.c")],
        folder / IMAGE,
        compiler=compiler,
        flags=[*flags, *work_sizes(core.kernels)],
        includes=[build.src],
    )
    return run_image(core, image).decode().split()


def skewed_vocoder():
    """Its window is not symmetric, so it is stored whole."""
    voice = synthetic.vocos_voice(1)
    voice.tensors["decoder.window"] = np.roll(voice.tensors["decoder.window"], 9)
    return voice


def give_transform(build, graph):
    """Swap the inverse STFT's constants for another graph's, which is quicker than a build."""
    header = build.src / "tts_model.h"
    text, tables = header.read_text(), '#include "tts_model.h"\n'
    for name, value in runtime_defines(graph).items():
        text, count = re.subn(rf"(#define TTS_{name}) \S+", rf"\1 {value}", text)
        assert count == 1
    for name, table in runtime_tables(graph).items():
        text = re.sub(rf"tts_{name}\[\d+\]", f"tts_{name}[]", text)
        values = ",".join(map(str, table))
        tables += f"const {table.dtype}_t tts_{name}[] TTS_ALIGNED = {{{values}}};\n"
    header.write_text(text)
    (build.src / "tts_tables.c").write_text(tables)


@pytest.mark.parametrize(("target", "compiler", "level"), CASES)
def test_tuned_kernels_equal_portable_ones(small_build, tmp_path, target, compiler, level):
    build = small_build(target, text="none")
    assert compare(build, tmp_path, compiler, LEVELS[level]) == [build.target.core.kernels.name]


TRANSFORMS = {
    "half rate": lambda: build_graph(synthetic.nano_voice(1), 12000),
    "every bin, whole window": lambda: build_graph(skewed_vocoder()),
    "few bins": lambda: build_graph(synthetic.vocos_voice(1, sample_rate=48000), 8000),
}


@pytest.mark.parametrize(
    ("target", "transform"),
    [
        *((target, "half rate") for target in TARGETS[:-1]),
        *(
            (t, "every bin, whole window")
            for t in TARGETS[:-1]
            if t not in ("cortex-m3", "esp32c3")
        ),
        ("cortex-m55", "few bins"),
    ],
)
def test_other_transforms_equal_portable_ones(small_build, copy_build, tmp_path, target, transform):
    build = copy_build(small_build(target, text="none"))
    give_transform(build, TRANSFORMS[transform]())
    compiler = "clang" if target == "esp32" else "gcc"
    flags = ["-O2", "-DONLY_SYNTHESIS"]
    assert compare(build, tmp_path, compiler, flags) == [build.target.core.kernels.name]


def test_the_hosts_two_products_agree_and_nothing_overflows(small_build, tmp_path, monkeypatch):
    require("clang-22")
    monkeypatch.setenv("CC", "clang-22")
    build = small_build("host", text="none")
    sources = [*kernel_sources(build), *HERE.glob("*.c"), EMULATOR / "host.c"]
    flags = ["-O1", "-march=native", "-fsanitize=signed-integer-overflow,bounds"]
    flags += ["-fsanitize-trap=all", *work_sizes(build.target.core.kernels)]
    program = compile_host(sources, tmp_path / "a", flags=flags, includes=[build.src, EMULATOR])
    assert programs.run([program]).split() == ["portable"]


@pytest.mark.parametrize("rate", [24000, 12000])
def test_a_skewed_window_is_right_in_every_block(tmp_path, rate):
    voice = skewed_vocoder()
    voice.tensors["decoder.head.weight"] *= 0.05  # so that the layers add little error
    engine = mcu_gen.Engine(mcu_gen.build("host", voice, tmp_path / "voice", rate=rate))
    graph = build_graph(voice, rate)
    for frames in 2, 3, 6:  # one block that is both first and last, then two, then more
        mel = np.random.default_rng(frames).normal(-2, 2, (100, frames))
        blocks = reference.vocode(graph, mel), engine.vocode(mel) / 32768
        pairs = zip(*(samples.reshape(-1, graph.hop) for samples in blocks), strict=True)
        assert min(accuracy.snr(*pair) for pair in pairs) > 45


@pytest.mark.parametrize("target", ARM)
def test_position_independent_kernels_are_right_and_never_borrow_r9(small_build, tmp_path, target):
    build = small_build(target, text="none")
    flags = ["-O2", "-fPIC", "-msingle-pic-base"]
    assert compare(build, tmp_path, "gcc", flags) == [build.target.core.kernels.name]
    require("arm-none-eabi-objdump")
    listing = programs.run(["arm-none-eabi-objdump", "-d", "-Mreg-names-raw", tmp_path / IMAGE])
    kernels = re.findall(r"<tts_[\w.]+>:\n(.*?)\n\n", listing, re.DOTALL)
    assert len(kernels) > 10
    assert re.findall(r"\t(?!str|cmp)\S+\tr9,.*|\tldrd\t\w+, r9.*", "\n".join(kernels)) == []


@pytest.mark.parametrize("target", ARM[:3])
def test_kernels_need_nothing_that_gcc_7_lacks(small_build, tmp_path, target):
    build = small_build(target, text="none")
    require_emulator(build.target.core, "gcc")
    old = tmp_path / "old.h"
    old.write_text(
        "#pragma GCC system_header\n#undef __GNUC__\n#define __GNUC__ 7\n#pragma GCC poison "
        "__builtin_arm_ssat __builtin_arm_usat __builtin_arm_smlad __builtin_arm_smlald noipa"
    )
    flags = [*STRICT, "-E", "-include", str(old)]
    kernels = kernel_sources(build)
    texts = compile_objects(build.target.core, kernels, tmp_path, compiler="gcc", flags=flags)
    text = "".join(path.read_text() for path in texts)
    assert "GCC unroll" not in text
    assert text.count("naked") == text.count('"no-ipa-ra"') > 0


def test_the_comparison_notices_a_wrong_kernel(small_build, copy_build, tmp_path):
    build = copy_build(small_build("cortex-m4", text="none"))
    kernel = build.src / "tts_core_dsp.c"
    kernel.write_text(kernel.read_text().replace("ror #8", "ror #16"))
    assert compare(build, tmp_path, "gcc", ["-O2"]) == ["dsp", "multiply"]
