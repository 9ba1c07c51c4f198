"""The promises about samples and memory, under build options drawn at random.

MCU_GEN_COMBINATIONS=FIRST:LAST runs other seeds than the usual few.
"""

import os
import random
import re
from pathlib import Path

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
from tools import require_emulator, run

FIRST, LAST = map(int, os.environ.get("MCU_GEN_COMBINATIONS", "0:2").split(":"))
GRAPHS = [synthetic.nano_voice, synthetic.piperlite_voice, synthetic.vocos_voice]
CORES = [name for name in TARGETS if name.startswith("cortex")] + ["esp32", "esp32s3", "esp32c3"]
PROGRAM = Path(__file__).with_name("every_input.c")


def voice_of(seed):
    """Each graph in turn. It speaks fast, since a build's time grows with the frames."""
    voice = GRAPHS[seed % len(GRAPHS)](seed)
    if "duration.output.bias" in voice.tensors:
        voice.tensors["duration.output.bias"][:] = 0.25
    return voice


def draw(seed, voice, folder):
    """A build of the voice, and the options that it was given."""
    choose, out = random.Random(seed).choice, folder / "build"
    target = choose(CORES)
    options = {"rate": choose([None, *RATES]), "prefix": choose(["tts", "bell", "my_voice2"])}
    if voice.config["graph"] != "vocos":
        options["text"] = choose(["none", "40K", "100K", "all"])
        if choose([False, True]):
            options["phrases"] = folder / "phrases.csv"
            options["phrases"].write_text("name,text\nlevel,At {number}.\n")
    if (spare := choose([None, 0, 1500, 9000])) is not None:
        with pytest.raises(mcu_gen.McuGenError, match=r"--ram \d+") as refusal:
            mcu_gen.build(target, voice, out, **options, ram=1)
        options["ram"] = int(re.search(r"--ram (\d+)", str(refusal.value))[1]) + spare
    build = mcu_gen.build(target, voice, out, **options)
    if choose([False, True]):
        exact = build.manifest
        options["flash"] = exact.estimates["flash_bytes"] - exact.weight_bytes // 12
        # A generated voice is noise, and need not sound the same once it is compressed.
        build = mcu_gen.build(target, voice, out, **options, accept_inaccurate=True)
        assert build.manifest.compression
    return build, options


def printed_on_host(build, folder, flags):
    source = folder / f"{build.manifest.prefix}-main.c"
    source.write_text(with_prefix(PROGRAM.read_text(), build.manifest.prefix))
    sources = [*build.sources, source, EMULATOR / "host.c"]
    includes = [build.src, EMULATOR]
    program = compile_host(sources, folder / "host", flags=[*flags, "-DON_HOST"], includes=includes)
    return source, run(program).splitlines()[:-1]


@pytest.mark.emulator
@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_any_options_keep_the_samples_and_the_memory_bounds(tmp_path, seed):
    voice = voice_of(seed)
    build, options = draw(seed, voice, tmp_path)
    manifest, core = build.manifest, build.target.core
    compiler = random.Random(seed).choice(core.compilers).name
    print(manifest.target, compiler, options)
    require_emulator(core, compiler)
    flags = ["-O2", *["-DWITH_PHRASES"] * ("phrases" in options)]
    source, expected = printed_on_host(build, tmp_path, flags)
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
    if "flash" not in options:  # then only the rate may change the samples of ids or frames
        plain = mcu_gen.build("host", voice, tmp_path / "plain", rate=options["rate"], text="none")
        assert printed_on_host(plain, tmp_path, [])[1][0] == printed[0]
