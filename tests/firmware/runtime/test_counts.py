"""Emulated counts are deterministic, so they can be held to limits as times cannot."""

import pytest

import counts
from mcu_gen.bench import bench
from mcu_gen.compiler.cost import STACK_BYTES
from tools import require_emulator

pytestmark = pytest.mark.emulator

MILLIONS = {
    "esp32": 48,
    "esp32s3": 24,
    "esp32c3": 72,
    "cortex-m0plus": 88,
    "cortex-m3": 60,
    "cortex-m4": 28,
    "cortex-m7": 28,
    "cortex-m33": 28,
    "cortex-m55": 11,
}


def require_compilers(build):
    core = build.target.core
    for compiler in core.compilers:
        require_emulator(core, compiler.name)


@pytest.mark.parametrize("target", counts.TARGETS)
def test_counts_are_within_their_limits_and_have_not_grown(starter_build, target):
    build = starter_build(target)
    require_compilers(build)
    row, recorded, manifest = counts.measure(build), counts.recorded(target), build.manifest

    assert row["O2"] <= MILLIONS[target]
    assert max(row["Os"], row.get("zig", 0)) <= 1.2 * MILLIONS[target]
    assert row["ram"] <= 48 * 1024
    if target == "cortex-m4":
        assert row["ram"] <= 32 * 1024
        assert row["flash"] <= 350_000
        assert row["first_sample"] <= 10
        assert row["weights_read"] <= 3

    assert row.keys() == recorded.keys()
    assert {name: row[name] for name in row if row[name] > 1.03 * recorded[name]} == {}

    # What `build` prints without an emulator.
    assert row["ram"] <= manifest.arena_bytes + STACK_BYTES
    assert row["flash"] <= manifest.estimates["flash_bytes"]
    assert manifest.estimates["instructions_per_second"] == pytest.approx(row["O2"] * 1e6, rel=0.1)


def test_twenty_kilobytes(starter_build):
    build = starter_build("cortex-m4", ram="20K")
    require_compilers(build)
    assert bench(build, utterances=["short"]).memory.ram <= 20 * 1024


@pytest.mark.parametrize(("target", "limit"), [("cortex-m55", 0.45), ("cortex-m7", 1.1)])
def test_piperlite_instructions_per_product(piper_build, target, limit):
    build = piper_build("vi-vais1000-1p46m", target)  # the narrowest, and so the hardest
    require_compilers(build)
    assert bench(build, utterances=["short"]).utterances["short"].per_mac <= limit
