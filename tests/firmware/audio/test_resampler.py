"""The filters' responses, and the C against the same sums in numpy."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mcu_gen.compiler.resampling import RATES, design, exact_resample
from mcu_gen.emit.resampler import filter_files
from mcu_gen.errors import McuGenError
from mcu_gen.targets.cores import M0PLUS, M4
from mcu_gen.toolchains.cross import EMULATOR, link_image
from mcu_gen.toolchains.qemu import run_image
from tools import WARNINGS, require, require_emulator, run

PROGRAM = Path(__file__).with_name("resample.c")
PAIRS = [pair for pair in product((12000, 16000, 22050, 24000), RATES) if pair[0] != pair[1]]
# Noise at full scale, which overshoots and so must saturate.
NOISE = np.random.default_rng(1).choice([-32768, 32767, 0, 12345], 2400).astype(np.int16)


def response(filter):
    """The gain in dB at each frequency, before every `down`-th sample is taken."""
    impulse = filter.coefficients[:, ::-1].T.ravel() / (filter.up * 2**14)
    size = 8 << len(impulse).bit_length()
    gains = 20 * np.log10(np.abs(np.fft.rfft(impulse, size)) + 1e-12)
    return np.fft.rfftfreq(size, 1 / (filter.source_rate * filter.up)), gains


@pytest.mark.parametrize("share", [0.5, 0.485, 0.45, None])
def test_every_filter_is_flat_and_stops_images_and_aliases(share):
    for source, rate in PAIRS:
        lower = min(source, rate)
        bandwidth = share * lower if share else source / 2
        hertz, gains = response(design(source, rate, bandwidth))
        unwanted = rate / 2 if bandwidth > rate / 2 else source - bandwidth
        assert np.abs(gains[hertz <= 0.4 * lower]).max() < 0.02, (source, rate)
        assert gains[hertz >= unwanted].max(initial=-99) < -60, (source, rate)


@pytest.mark.parametrize(("source", "rate"), [(24000, 44100), (22050, 8000), (24000, 48000)])
def test_a_tone_comes_out_on_time_from_the_integer_and_the_exact_filter(source, rate):
    def tone(at_rate, count):
        seconds = np.arange(count) / at_rate
        return 20000 * np.sin(2 * np.pi * 3000 * seconds) * np.sin(np.pi * seconds * 10) ** 2

    samples = tone(source, source // 10)
    expected = tone(rate, rate // 10)
    assert np.abs(exact_resample(samples, source, rate) - expected).max() < 1
    assert np.abs(design(source, rate).apply(samples.astype(np.int16)) - expected).max() < 30


def test_rates_in_no_simple_ratio_are_refused():
    with pytest.raises(McuGenError, match="simple ratio"):
        design(23999, 48000)


def prepare(folder, filter):
    numbers = ",".join(map(str, NOISE))
    header = f"#include <stdint.h>\nstatic const int16_t input[] = {{{numbers}}};\n".encode()
    for name, content in (filter_files(filter, "test", ".", "tts") | {"input.h": header}).items():
        (folder / name).write_bytes(content)


def check(printed, filter):
    """Return the instructions for a second of audio."""
    *samples, instructions = (int(line, 16) for line in printed.split())
    assert_array_equal(np.uint16(samples).view(np.int16), np.tile(filter.apply(NOISE), 2))
    return instructions * filter.source_rate / len(NOISE)


@pytest.mark.parametrize(
    "rates", [(24000, 48000, 10800), (22050, 8000), (12000, 11025, 5300), (24000, 8000)]
)
def test_the_c_gives_the_same_samples_however_they_are_cut(tmp_path, rates):
    require("gcc")
    prepare(tmp_path, filter := design(*rates))
    flags = [*WARNINGS, "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    sources = [PROGRAM, EMULATOR / "host.c"]
    run("gcc", *flags, f"-I{tmp_path}", f"-I{EMULATOR}", *sources, "-o", tmp_path / "resample")
    check(run(tmp_path / "resample"), filter)


@pytest.mark.emulator
@pytest.mark.parametrize(
    ("core", "compiler", "rates", "most"),
    [
        (M4, "zig", (24000, 48000, 10800), 2.4e6),
        (M4, "gcc", (24000, 48000, 10800), 2.4e6),
        (M4, "zig", (24000, 16000, 7760), 0.7e6),
        (M0PLUS, "zig", (24000, 48000, 8000), 2.6e6),
    ],
)
def test_a_core_gives_the_same_samples_within_its_budget(tmp_path, core, compiler, rates, most):
    require_emulator(core, compiler)
    prepare(tmp_path, filter := design(*rates))
    image = link_image(core, [PROGRAM], tmp_path / "a.elf", compiler=compiler, includes=[tmp_path])
    assert check(run_image(core, image), filter) <= most
