"""The promises about samples and memory, under build options drawn at random.

MCU_GEN_COMBINATIONS=FIRST:LAST runs those seeds in place of the usual three.
"""

import os
import random
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import mcu_gen
import synthetic
from mcu_gen.compiler.resampling import RATES
from mcu_gen.emit.render import with_prefix
from mcu_gen.targets import TARGETS
from mcu_gen.toolchains.cross import EMULATOR, compile_objects, link_image
from mcu_gen.toolchains.elf import section_sizes
from mcu_gen.toolchains.host import compile_host
from mcu_gen.toolchains.qemu import run_image
from tools import HELLO, require_emulator, run

SEEDS = [723, 169, 227]  # one for each graph; the first draws every option
if span := os.environ.get("MCU_GEN_COMBINATIONS"):
    first, last = map(int, span.split(":"))
    SEEDS = range(first, last + 1)
GRAPHS = [synthetic.nano_voice, synthetic.piperlite_voice, synthetic.vocos_voice]
CORES = [name for name in TARGETS if name.startswith("cortex")] + ["esp32", "esp32s3", "esp32c3"]
UNPACKING_BYTES = 3000  # the most RAM that compressed weights add
PROGRAM = Path(__file__).with_name("every_input.c")


def voice_of(seed):
    """Each graph in turn."""
    return synthetic.brisk(GRAPHS[seed % len(GRAPHS)](seed))


class Draw(NamedTuple):
    target: str
    compiler: str
    rate: int | None
    prefix: str
    text: str
    has_phrases: bool
    spare_ram: int | None  # beyond the least that works
    compressed: bool


def draw(seed):
    choose = random.Random(seed).choice
    target = choose(CORES)
    return Draw(
        target,
        choose(TARGETS[target].core.compilers).name,
        choose([None, *RATES]),
        choose(["tts", "bell", "my_voice2"]),
        choose(["none", "48K", "100K", "all"]),  # on Xtensa, no reader fits 40K
        choose([False, True]),
        choose([None, 0, 1500, 9000]),
        choose([False, False, True]),
    )


def exact_options(drawn, voice, folder):
    options = {"rate": drawn.rate, "prefix": drawn.prefix}
    if voice.config["graph"] != "vocos":
        options["text"] = drawn.text
        if drawn.has_phrases:
            options["phrases"] = folder / "phrases.csv"
            options["phrases"].write_text("name,text\nlevel,At {number}.\n")
    if drawn.spare_ram is not None:
        with pytest.raises(mcu_gen.McuGenError, match=r"--ram \d+") as refusal:
            mcu_gen.build(drawn.target, voice, folder / "build", **options, ram=1)
        options["ram"] = int(re.search(r"--ram (\d+)", str(refusal.value))[1]) + drawn.spare_ram
    return options


def some_samples(build):
    engine = mcu_gen.Engine(build)
    if build.manifest.is_vocoder:
        return engine.vocode(np.random.default_rng(0).normal(-2, 1, (build.manifest.mels, 40)))
    return engine.speak(HELLO, mcu_gen.Options(speed=80, volume=300))


def printed_on_host(build, source, flags):
    sources = [*build.sources, source, EMULATOR / "host.c"]
    program = compile_host(
        sources,
        source.with_name("host"),
        flags=[*flags, "-O0", "-DON_HOST"],
        includes=[build.src, EMULATOR],
    )
    return run(program).splitlines()[:-1]


@pytest.mark.emulator
@pytest.mark.parametrize("seed", SEEDS)
def test_any_options_keep_the_samples_and_the_memory_bounds(tmp_path, seed):
    voice, drawn = voice_of(seed), draw(seed)
    print(drawn)
    core, compiler = TARGETS[drawn.target].core, drawn.compiler
    require_emulator(core, compiler)
    options = exact_options(drawn, voice, tmp_path)
    build = mcu_gen.build(drawn.target, voice, tmp_path / "build", **options)
    if drawn.compressed:
        exact = build.manifest
        options["flash"] = exact.estimates["flash_bytes"] - exact.weight_bytes // 12
        if "ram" in options:
            options["ram"] += UNPACKING_BYTES
        # A generated voice is noise, and need not sound the same once it is compressed.
        build = mcu_gen.build(drawn.target, voice, build.path, **options, accept_inaccurate=True)
        assert build.manifest.compression
    else:  # only the rate may change the samples
        plain = mcu_gen.build("host", voice, tmp_path / "plain", rate=drawn.rate, text="none")
        np.testing.assert_array_equal(some_samples(build), some_samples(plain))

    manifest, source = build.manifest, tmp_path / "main.c"
    source.write_text(with_prefix(PROGRAM.read_text(), drawn.prefix))
    flags = ["-O2", *["-DWITH_PHRASES"] * ("phrases" in options)]
    expected = printed_on_host(build, source, flags)
    assert len(expected) == 1 + bool(manifest.text) + ("phrases" in options)
    assert all(int(word, 16) for line in expected for word in line.split())

    objects = compile_objects(core, build.sources, tmp_path, compiler=compiler)
    image = tmp_path / "image.elf"
    link_image(
        core, [*objects, source], image, compiler=compiler, flags=flags, includes=[build.src]
    )
    *printed, stack = run_image(core, image, timeout=600).decode().splitlines()
    assert printed == expected

    sizes = section_sizes(objects)
    assert sizes.data == sizes.bss == 0
    assert 64 < int(stack, 16) <= manifest.estimates["stack_bytes"]
    assert sizes.code + sizes.constants <= manifest.estimates["flash_bytes"]
    if "flash" in options:
        assert manifest.estimates["flash_bytes"] <= options["flash"]
    if "ram" in options:
        assert manifest.arena_bytes + manifest.estimates["stack_bytes"] <= options["ram"]
